//! A tighter start for a knapsack on which the plain search grows large (after Martello, Pisinger and Toth, 1999).
//!
//! That happens where many items have nearly the same ratio of value to weight. Then it matters that whole weights
//! cannot fill every capacity, that only so many items can fit, and that a selection which reaches the bound is final.

use itertools::Itertools;

use crate::problem::total;

/// A selection counts as optimal if no other can be worth this share more.
const GAP: f64 = 5e-10;
/// The most decimals of numbers that count as whole in some unit.
const DECIMALS: i32 = 4;

/// The largest unit in which all `numbers` are whole, if they have few decimals.
fn grain(numbers: &[f64]) -> Option<f64> {
    let is_whole = |number: f64| (number - number.round()).abs() <= 1e-13 * number.abs() && number.abs() < 1e11;
    let scale = (0..=DECIMALS)
        .map(|decimals| 10_f64.powi(decimals))
        .find(|scale| numbers.iter().all(|own| is_whole(own * scale)))?;
    let divisor = numbers.iter().fold(0, |mut divisor, number| {
        let mut rest = (number * scale).abs().round() as u64;
        while rest > 0 {
            (divisor, rest) = (rest, divisor % rest);
        }
        divisor
    });
    (divisor > 0).then(|| divisor as f64 / scale)
}

/// A knapsack whose weights are all above zero and fit. An item of negative weight starts inside, and its place here
/// is taken by leaving it out.
pub(super) struct Hard {
    pub values: Vec<f64>,
    pub weights: Vec<f64>,
    pub limit: f64,
    /// Whether the weights and the limit are whole.
    pub is_whole: bool,
    /// The item that each stands for, and whether each item of the whole knapsack starts inside.
    items: Vec<usize>,
    inside: Vec<bool>,
}

/// A selection that fits, and how far each flip of it lowers the bound.
pub(super) struct Start {
    pub taken: Vec<bool>,
    pub losses: Vec<f64>,
    pub bound: f64,
    /// The least by which one selection can beat another.
    pub gain: f64,
    /// The items by decreasing ratio, up to the first that does not fit. The bound holds only for what beats these.
    pub greedy: Vec<usize>,
}

impl Hard {
    pub fn new(values: &[f64], weights: &[f64], limit: f64) -> Self {
        let inside = values
            .iter()
            .zip(weights)
            .map(|(&value, &weight)| weight < 0.0 || (weight == 0.0 && value > 0.0))
            .collect_vec();
        let room = limit - weights.iter().filter(|&&weight| weight < 0.0).sum::<f64>();
        let is_open = |&item: &usize| values[item] * weights[item] > 0.0 && weights[item].abs() <= room;
        let items = (0..values.len()).filter(is_open).collect_vec();
        let [values, mut weights] =
            [values, weights].map(|all| items.iter().map(|&item| all[item].abs()).collect_vec());
        let grain = grain(&weights).filter(|grain| room / grain < 1e11);
        grain.into_iter().for_each(|grain| weights.iter_mut().for_each(|weight| *weight = (*weight / grain).round()));
        let limit = grain.map_or(room, |grain| (room / grain * (1.0 + 1e-13)).floor());
        Self { values, weights, limit, is_whole: grain.is_some(), items, inside }
    }

    /// The items of the whole knapsack, where these are `chosen`.
    pub fn items(mut self, chosen: Vec<usize>) -> Vec<usize> {
        chosen.into_iter().for_each(|own| self.inside[self.items[own]] ^= true);
        self.inside.into_iter().positions(|inside| inside).collect()
    }

    /// With a `fee` on each item: the items by decreasing ratio, how many of the first fit, and the price of weight.
    pub fn greedy(&self, fee: f64) -> (Vec<usize>, usize, f64) {
        let ratio = |item: usize| (self.values[item] - fee) / self.weights[item];
        let keyed = (0..self.values.len()).map(|item| (ratio(item), item));
        let order =
            keyed.sorted_unstable_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1))).map(|own| own.1).collect_vec();
        let count =
            prefix(order.iter().take_while(|&&item| ratio(item) > 0.0).map(|&item| self.weights[item]), self.limit);
        let price = order.get(count).map_or(0.0, |&item| ratio(item).max(0.0));
        (order, count, price)
    }

    /// The fee on each item that brings the count of the `greedy` selection within what an optimum can have, and that
    /// count.
    fn fee(&self, greedy: &[usize]) -> (f64, usize) {
        let most = most_items(self.weights.iter().copied(), self.limit);
        // Of the items that tie, those then come first which make the selection hard to beat.
        let hair = 1e-10 * self.values.iter().copied().fold(0.0, f64::max);
        if most > 0 && greedy.len() >= most {
            return ((self.least_gain(most) - hair).max(0.0), most);
        }
        let known = total::<f64>(greedy, &self.values) * (1.0 + GAP / 2.0);
        let fewest = 1 + prefix(self.values.iter().copied().sorted_unstable_by(|a, b| b.total_cmp(a)), known);
        if greedy.len() < fewest && fewest <= most {
            ((self.least_gain(fewest) + hair).min(0.0), fewest)
        } else {
            (0.0, 0)
        }
    }

    /// The least that one of the best `count` items gains, at the lowest price of weight at which those fit.
    fn least_gain(&self, count: usize) -> f64 {
        let mut gains = Vec::new();
        let mut best = |by_value: f64, price: f64| {
            let each = self.values.iter().zip(&self.weights).map(|(value, weight)| by_value * value - price * weight);
            gains.splice(.., each.zip(0..));
            let least = gains.select_nth_unstable_by(count - 1, |a, b| b.0.total_cmp(&a.0)).1.0;
            let sum =
                |numbers: &[f64]| gains[..count].iter().map(|&(_, item): &(f64, usize)| numbers[item]).sum::<f64>();
            (sum(&self.values), sum(&self.weights), least)
        };
        // Each selection's gain is a line in the price. Where a heavy and a light one cross, a third is better or none is.
        let (mut heavy, mut light) = (best(1.0, 0.0), best(0.0, 1.0));
        while heavy.1 > self.limit.max(light.1) {
            let price = (heavy.0 - light.0) / (heavy.1 - light.1);
            let own = best(1.0, price);
            let is_better = own.0 - light.0 - price * (own.1 - light.1) > 1e-13 * own.0;
            if !(is_better && light.1 < own.1 && own.1 < heavy.1) {
                return own.2;
            }
            *if own.1 > self.limit { &mut heavy } else { &mut light } = own;
        }
        heavy.2
    }

    /// The least by which one selection can beat another, if the best is worth about `value`.
    pub fn gain(&self, value: f64) -> f64 {
        grain(&self.values).map_or(0.0, |grain| grain * (1.0 - 1e-3)).max(GAP * value)
    }

    /// The starts to try in turn. A fee tightens the bound, but may leave all items the same loss. Where no
    /// selection reaches the bound, the losses without it rule out more.
    pub fn starts(&self) -> impl Iterator<Item = Start> {
        let (mut greedy, count, _) = self.greedy(0.0);
        greedy.truncate(count);
        [self.fee(&greedy), (0.0, 0)]
            .into_iter()
            .dedup_by(|a, b| a.0 == b.0)
            .map(move |fee| self.start(fee, greedy.clone()))
    }

    fn start(&self, (fee, target): (f64, usize), greedy: Vec<usize>) -> Start {
        let (order, count, price) = self.greedy(fee);
        let gains =
            self.values.iter().zip(&self.weights).map(|(value, weight)| value - fee - price * weight).collect_vec();
        let relaxed = fee * target as f64 + price * self.limit + gains.iter().map(|gain| gain.max(0.0)).sum::<f64>();
        let (mut taken, mut losses) = (vec![false; order.len()], vec![0.0; order.len()]);
        for (place, &item) in order.iter().enumerate() {
            // Of items that lose alike, those next to the last one taken are flipped first, from both sides.
            let distance = 1e-13 * relaxed * (place as f64 + 0.3 - count as f64).abs() / order.len() as f64;
            taken[item] = place < count;
            losses[item] = if taken[item] { gains[item] } else { -gains[item] }.max(0.0) + distance;
        }
        Start { taken, losses, bound: relaxed * (1.0 + 1e-10), gain: self.gain(relaxed), greedy }
    }
}

/// The most items with these `weights` that fit in `limit`.
pub(super) fn most_items(weights: impl Iterator<Item = f64>, limit: f64) -> usize {
    prefix(weights.sorted_unstable_by(f64::total_cmp), limit)
}

/// How many of the first `numbers` sum to at most `limit`.
fn prefix(numbers: impl Iterator<Item = f64>, limit: f64) -> usize {
    numbers
        .scan(0.0, |sum, number| Some(std::mem::replace(sum, *sum + number) + number))
        .take_while(|&sum| sum <= limit)
        .count()
}
