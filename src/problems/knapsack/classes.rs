//! The shortcut for few distinct weights: sort each weight class by value, and choose how many to take of each.

use std::cell::Cell;
use std::ops::Range;

use super::selection::tie_order;
use crate::piecewise::{NOISE, Number, Real, fits};

/// An item's number shares a sort key with its value, in bits that are below the noise.
const MAX_ITEMS: usize = 256;
const MAX_CLASSES: usize = 4;
/// Past this many ways to fill the knapsack, the general solver is faster.
const MAX_FILLS: usize = 600;

thread_local! {
    /// Instances mostly have the same weights, so the last classes usually serve again.
    static LAST: Cell<Option<Box<Classes>>> = const { Cell::new(None) };
}

pub(super) struct Classes {
    weights: Vec<f64>,
    limit: f64,
    /// Each class's part of `keys`. Missing classes are empty.
    ranges: [Range<usize>; MAX_CLASSES],
    /// The items class by class, in the order of the last solve, each in the low byte of its sort key.
    keys: Vec<u64>,
    /// The counts that fit and leave no room for another item.
    fills: Vec<[u8; MAX_CLASSES]>,
    /// For each class, what its best k items are worth.
    worth: [[f64; MAX_ITEMS]; MAX_CLASSES],
    totals: Vec<f64>,
}

impl Classes {
    /// The classes of plain `weights`, if there are few and all are positive.
    pub fn of<N: Number>(weights: &[N], limit: f64) -> Option<Box<Self>> {
        let weights = weights.iter().map(|weight| weight.estimate());
        match LAST.take() {
            Some(last) if last.limit == limit && last.weights.iter().copied().eq(weights.clone()) => return Some(last),
            last => LAST.set(last),
        }
        let (mut distinct, mut classes) = ([0.0; MAX_CLASSES], 0);
        for weight in weights.clone() {
            if weight <= 0.0 || !distinct[..classes].contains(&weight) {
                *distinct.get_mut(classes).filter(|_| weight > 0.0)? = weight;
                classes += 1;
            }
        }
        let weights: Vec<f64> = weights.collect();
        // With a class for nearly every item, there is nothing to gain.
        if weights.len() >= MAX_ITEMS || weights.len() < 4 * classes {
            return None;
        }
        let mut keys = Vec::with_capacity(weights.len());
        let ranges = distinct.map(|class| {
            let start = keys.len();
            keys.extend((0..weights.len()).filter(|&item| weights[item] == class).map(|item| item as u64));
            start..keys.len()
        });
        let mut fills = Vec::new();
        let sizes = ranges.clone().map(|range| range.len());
        let most = |class: usize| sizes[class].min((limit / distinct[class]) as usize) + 1;
        if (0..classes.saturating_sub(1)).map(most).product::<usize>() > MAX_FILLS {
            return None;
        }
        list_fills(&distinct[..classes], &sizes, limit, [0; MAX_CLASSES], 0, &mut fills);
        let worth = [[0.0; MAX_ITEMS]; MAX_CLASSES];
        Some(Box::new(Self { weights, limit, ranges, keys, fills, worth, totals: Vec::new() }))
    }

    /// Keeps these classes for this thread's next instance.
    pub fn keep(self: Box<Self>) {
        LAST.set(Some(self));
    }

    /// The most valuable items that fit.
    pub fn solve(&mut self, value: impl Fn(usize) -> f64) -> Vec<usize> {
        let item = |key: u64| usize::from(key as u8);
        let worth_of = |key: u64| if value(item(key)) > 0.0 { value(item(key)) } else { 0.0 };
        let mut useful = [0; MAX_CLASSES];
        for (class, range) in self.ranges.iter().enumerate() {
            let keys = &mut self.keys[range.clone()];
            keys.iter_mut().for_each(|key| *key = !worth_of(*key).to_bits() & !0xff | *key & 0xff);
            keys.sort_unstable();
            let mut sum = 0.0;
            for at in 0..keys.len() {
                let worth = worth_of(keys[at]);
                // Values that differ by rounding alone go in the order of their items.
                let mut place = at;
                while place > 0
                    && worth > (1.0 - NOISE) * worth_of(keys[place - 1])
                    && item(keys[place]) < item(keys[place - 1])
                {
                    keys.swap(place, place - 1);
                    place -= 1;
                }
                useful[class] += usize::from(worth > NOISE * sum);
                sum += worth;
                self.worth[class][at + 1] = sum;
            }
        }

        let total = |fill: &[u8; MAX_CLASSES]| {
            (0..MAX_CLASSES).map(|class| self.worth[class][usize::from(fill[class])]).sum::<f64>()
        };
        self.totals.clear();
        self.totals.extend(self.fills.iter().map(total));
        // Sums that are not negative compare as their bits do, which is faster.
        let best = f64::from_bits(self.totals.iter().map(|total| total.to_bits()).max().unwrap_or(0));

        let mut chosen: Option<([usize; MAX_CLASSES], Vec<usize>)> = None;
        for (fill, _) in self.fills.iter().zip(&self.totals).filter(|&(_, &total)| total >= (1.0 - NOISE) * best) {
            let counts = std::array::from_fn(|class| useful[class].min(fill[class].into()));
            if chosen.as_ref().is_none_or(|(known, _)| *known != counts) {
                let items = self.select(counts);
                if chosen.as_ref().is_none_or(|(_, known)| tie_order(&items, known).is_lt()) {
                    chosen = Some((counts, items));
                }
            }
        }
        chosen.map(|(_, items)| items).unwrap_or_default()
    }

    /// The first `counts` items of each class, in increasing order.
    fn select(&self, counts: [usize; MAX_CLASSES]) -> Vec<usize> {
        let mut taken = [0_u64; MAX_ITEMS / 64];
        for (range, count) in self.ranges.iter().zip(counts) {
            self.keys[range.start..range.start + count]
                .iter()
                .for_each(|&key| taken[usize::from(key as u8 / 64)] |= 1 << (key % 64));
        }
        let mut items = Vec::with_capacity(counts.iter().sum());
        for (word, mut bits) in taken.into_iter().enumerate() {
            while bits != 0 {
                items.push(64 * word + bits.trailing_zeros() as usize);
                bits &= bits - 1;
            }
        }
        items
    }
}

/// Lists the ways to complete `fill` from `class` on, such that no further item fits.
fn list_fills(
    weights: &[f64],
    sizes: &[usize],
    limit: f64,
    mut fill: [u8; MAX_CLASSES],
    class: usize,
    fills: &mut Vec<[u8; MAX_CLASSES]>,
) {
    let load: f64 = weights.iter().zip(fill).map(|(weight, count)| weight * f64::from(count)).sum();
    let room_for = |class: usize, count: usize| fits(Real(load + weights[class] * count as f64), limit);
    if class == weights.len() {
        if (0..class).all(|class| usize::from(fill[class]) == sizes[class] || !room_for(class, 1)) {
            fills.push(fill);
        }
        return;
    }
    let most = (1..=sizes[class]).take_while(|&count| room_for(class, count)).count();
    for count in if class + 1 == weights.len() { most..=most } else { 0..=most } {
        fill[class] = count as u8;
        list_fills(weights, sizes, limit, fill, class + 1, fills);
    }
}
