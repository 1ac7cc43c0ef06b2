//! The exact knapsack solver, for real values and weights of any sign.
//!
//! Put a price on weight, and the best selection is simply every item worth more than its weight costs. That
//! gives an upper bound, and each item a loss for being flipped in or out. Dynamic programming over the
//! undominated selections then flips items by increasing loss, until none can pay. Any price gives the same answer;
//! that of the LP relaxation leaves the fewest items in doubt.

use std::cmp::Ordering;

use crate::error::Result;
use crate::limits;
use crate::piecewise::Number;

/// The link of the selection in which nothing is flipped.
const BASE: u32 = u32::MAX;

/// A selection, as the base with some items flipped.
#[derive(Clone, Copy)]
struct State<N> {
    weight: N,
    value: N,
    link: u32,
}

/// The solver's buffers, which one line's many solves share.
pub(super) struct Packer<N> {
    /// Items with a key to sort them by.
    order: Vec<(f64, usize)>,
    in_base: Vec<bool>,
    losses: Vec<N>,
    /// By increasing weight, and so by increasing value.
    states: Vec<State<N>>,
    merged: Vec<State<N>>,
    /// The link before, and the item flipped.
    links: Vec<(u32, u32)>,
}

impl<N> Default for Packer<N> {
    fn default() -> Self {
        Self { order: vec![], in_base: vec![], losses: vec![], states: vec![], merged: vec![], links: vec![] }
    }
}

impl<N: Number> Packer<N> {
    /// The most valuable items that together weigh at most `limit`, which is not negative.
    pub fn solve(&mut self, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        let price = self.price(values, weights, limit);
        self.solve_at(price, values, weights, limit)
    }

    /// The same, with any `price` that is not negative.
    pub fn solve_at(&mut self, price: f64, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        let mut base = State { weight: N::zero(), value: N::zero(), link: BASE };
        self.in_base.clear();
        self.losses.clear();
        for (&value, &weight) in values.iter().zip(weights) {
            let gain = value - weight * price;
            let taken = gain > N::zero();
            let share = f64::from(taken);
            base.weight += weight * share;
            base.value += value * share;
            self.in_base.push(taken);
            self.losses.push(gain * (2.0 * share - 1.0));
        }
        let bound = |state: &State<N>| state.value + (limit - state.weight) * price;

        // The empty selection fits, so the optimum is at least zero.
        let mut floor = if base.weight <= limit { base.value.max(N::zero()) } else { N::zero() };
        let ceiling = bound(&base);
        self.order.clear();
        let in_doubt = self.losses.iter().enumerate().filter(|&(_, &loss)| ceiling >= floor + loss);
        self.order.extend(in_doubt.map(|(item, loss)| (loss.estimate(), item)));
        self.order.sort_unstable_by_key(|&(loss, _)| loss.to_bits() << 1);

        self.links.clear();
        self.states.clear();
        self.states.push(base);
        for at in 0..self.order.len() {
            let item = self.order[at].1;
            let loss = self.losses[item];
            if ceiling < floor + loss {
                // Traced losses are only roughly in order.
                if N::TRACED { continue } else { break }
            }
            let sign = if self.in_base[item] { -1.0 } else { 1.0 };
            let (weight, value) = (weights[item] * sign, values[item] * sign);

            self.merged.clear();
            let mut kept = 0;
            for from in 0..self.states.len() {
                let source = self.states[from];
                if bound(&source) < floor + loss {
                    continue;
                }
                let flipped = State {
                    weight: source.weight + weight,
                    value: source.value + value,
                    link: self.links.len() as u32,
                };
                self.links.push((source.link, item as u32));
                while kept < self.states.len() && self.states[kept].weight <= flipped.weight {
                    self.admit(self.states[kept], floor, bound);
                    kept += 1;
                }
                self.admit(flipped, floor, bound);
                if flipped.weight <= limit {
                    floor = floor.max(flipped.value);
                }
            }
            for rest in kept..self.states.len() {
                self.admit(self.states[rest], floor, bound);
            }
            std::mem::swap(&mut self.states, &mut self.merged);
            limits::check(
                self.links.len(),
                limits::KNAPSACK_STATES,
                "partial selections in one knapsack, too hard to solve exactly",
            )?;
        }

        let Some(best) = self.states.iter().rev().find(|state| state.weight <= limit) else { return Ok(Vec::new()) };
        let mut link = best.link;
        while link != BASE {
            let (before, item) = self.links[link as usize];
            self.in_base[item as usize] ^= true;
            link = before;
        }
        let mut chosen = Vec::with_capacity(values.len());
        chosen.extend((0..values.len()).filter(|&item| self.in_base[item]));
        Ok(chosen)
    }

    /// The least price at which the items worth their weight fit: the LP relaxation's dual value.
    fn price(&mut self, values: &[N], weights: &[N], limit: N) -> f64 {
        let mut excess = -limit.estimate();
        self.order.clear();
        for (item, (value, weight)) in values.iter().zip(weights).enumerate() {
            let (value, weight) = (value.estimate(), weight.estimate());
            if value > 0.0 || (value == 0.0 && weight < 0.0) {
                excess += weight;
            }
            // At this price the item goes out or, if it frees room, comes in.
            let ratio = value / weight;
            if ratio > 0.0 && ratio.is_finite() {
                self.order.push((ratio, item));
            }
        }
        if excess <= 0.0 {
            return 0.0;
        }
        // Positive floats sort as their bits do.
        self.order.sort_unstable_by_key(|&(ratio, _)| ratio.to_bits());
        let fitting = self.order.iter().find(|&&(_, item)| {
            excess -= weights[item].estimate().abs();
            excess <= 0.0
        });
        // A hair above the critical ratio, so that rounding cannot leave the critical item in the base.
        fitting.or(self.order.last()).map_or(0.0, |&(ratio, _)| ratio * (1.0 + 1e-9))
    }

    /// Appends `state`, which is no lighter than those before it, unless it is dominated or cannot reach `floor`.
    #[inline]
    fn admit(&mut self, state: State<N>, floor: N, bound: impl Fn(&State<N>) -> N) {
        if bound(&state) < floor {
            return;
        }
        if let Some(&last) = self.merged.last() {
            let better = match state.value.partial_cmp(&last.value) {
                Some(Ordering::Equal) => self.wins_tie(state.link, last.link),
                order => order == Some(Ordering::Greater),
            };
            if !better {
                return;
            }
            if state.weight == last.weight {
                self.merged.pop();
            }
        }
        self.merged.push(state);
    }

    /// Whether selection `a` is without the last item on which it differs from `b`.
    #[cold]
    fn wins_tie(&self, mut a: u32, mut b: u32) -> bool {
        // Later flips have higher links, so both lists can be followed in step to the link that they share.
        let mut last: Option<(u32, bool)> = None;
        while a != b {
            let item = |link: u32| (link != BASE).then(|| self.links[link as usize].1);
            let (in_a, in_b) = match item(a) == item(b) {
                true => (true, true),
                false => (a.wrapping_add(1) > b.wrapping_add(1), a.wrapping_add(1) < b.wrapping_add(1)),
            };
            if in_a != in_b {
                last = last.max(item(if in_a { a } else { b }).map(|item| (item, in_a)));
            }
            a = if in_a { self.links[a as usize].0 } else { a };
            b = if in_b { self.links[b as usize].0 } else { b };
        }
        last.is_some_and(|(item, flipped_in_a)| self.in_base[item as usize] == flipped_in_a)
    }
}
