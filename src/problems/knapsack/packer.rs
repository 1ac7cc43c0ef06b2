//! The exact knapsack solver, for real values and weights of any sign.
//!
//! Put a price on weight, and the best selection is simply every item worth more than its weight costs. That
//! gives an upper bound, and each item a loss for being flipped in or out. Dynamic programming over the
//! undominated selections then flips items by increasing loss, until none can pay. Any price gives the same answer;
//! that of the LP relaxation leaves the fewest items in doubt.

use std::hint::select_unpredictable;

use crate::budget::Budget;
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
    /// The most that it can be worth after further flips.
    bound: N,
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
    flipped: Vec<State<N>>,
    merged: Vec<State<N>>,
    /// The link before, and the item flipped.
    links: Vec<(u32, u32)>,
    budget: Option<Budget>,
}

/// Room enough that a small knapsack allocates only once.
fn buffer<T>() -> Vec<T> {
    Vec::with_capacity(24)
}

/// `Vec::retain` without a branch, which would be mispredicted half the time.
#[inline]
fn keep<T: Copy>(list: &mut Vec<T>, wanted: impl Fn(&T) -> bool) {
    let mut kept = 0;
    for at in 0..list.len() {
        let entry = list[at];
        list[kept] = entry;
        kept += usize::from(wanted(&entry));
    }
    list.truncate(kept);
}

impl<N> Default for Packer<N> {
    fn default() -> Self {
        Self {
            order: buffer(),
            in_base: buffer(),
            losses: buffer(),
            states: buffer(),
            flipped: buffer(),
            merged: buffer(),
            links: buffer(),
            budget: None,
        }
    }
}

impl<N: Number> Packer<N> {
    /// A solver that gives up a long solve when `budget` runs out.
    pub fn within(budget: &Budget) -> Self {
        Self { budget: Some(budget.clone()), ..Self::default() }
    }

    /// The most valuable items that together weigh at most `limit`, which is not negative.
    pub fn solve(&mut self, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        self.solve_hoping(N::zero(), values, weights, limit)
    }

    /// The same, and faster if they are worth a little more than `hope`.
    pub fn solve_hoping(&mut self, hope: N, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        let price = self.price(values, weights, limit);
        match self.search(price, hope.max(N::zero()), values, weights, limit)? {
            None if hope > N::zero() => self.solve_at(price, values, weights, limit),
            found => Ok(found.unwrap_or_default()),
        }
    }

    /// The same, with any `price` that is not negative.
    pub fn solve_at(&mut self, price: f64, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        // The empty selection fits, so the optimum is at least zero.
        Ok(self.search(price, N::zero(), values, weights, limit)?.unwrap_or_default())
    }

    /// The optimum, if it is worth at least `floor`.
    fn search(
        &mut self,
        price: f64,
        mut floor: N,
        values: &[N],
        weights: &[N],
        limit: N,
    ) -> Result<Option<Vec<usize>>> {
        let base = self.base(price, values, weights, limit);
        let mut best = (base.weight <= limit && base.value >= floor).then_some(base);
        floor = best.map_or(floor, |best| best.value);
        self.order.clear();
        let in_doubt = self.losses.iter().enumerate().filter(|&(_, &loss)| base.bound >= floor + loss);
        self.order.extend(in_doubt.map(|(item, loss)| (loss.estimate(), item)));
        self.order.sort_unstable_by_key(|&(loss, _)| loss.to_bits() << 1);

        self.links.clear();
        self.states.clear();
        self.states.push(base);
        for at in 0..self.order.len() {
            let item = self.order[at].1;
            let sign = if self.in_base[item] { -1.0 } else { 1.0 };
            let (weight, value, loss) = (weights[item] * sign, values[item] * sign, self.losses[item]);
            let flip = |(state, link): (&State<N>, u32)| State {
                weight: state.weight + weight,
                value: state.value + value,
                bound: state.bound - loss,
                link,
            };
            self.flipped.clear();
            self.flipped.extend(self.states.iter().zip(self.links.len() as u32..).map(flip));
            self.links.extend(self.states.iter().map(|state| (state.link, item as u32)));
            self.check_effort()?;
            for state in &self.flipped {
                if (state.value >= floor) & (state.weight <= limit) && best.is_none_or(|best| self.beats(state, &best))
                {
                    (best, floor) = (Some(*state), state.value);
                }
            }

            // Only a selection that can afford another flip is of further use. Traced losses are only roughly in order.
            let Some(&(_, next)) = self.order.get(at + 1) else { break };
            let needed = if N::TRACED { floor } else { floor + self.losses[next] };
            for states in [&mut self.states, &mut self.flipped] {
                keep(states, |state| state.bound >= needed);
            }
            self.merge();
            if self.states.is_empty() {
                break;
            }
        }

        let Some(State { mut link, .. }) = best else { return Ok(None) };
        while link != BASE {
            let (before, item) = self.links[link as usize];
            self.in_base[item as usize] ^= true;
            link = before;
        }
        let mut chosen: Vec<usize> = (0..values.len()).collect();
        keep(&mut chosen, |&item| self.in_base[item]);
        Ok(Some(chosen))
    }

    #[inline]
    fn check_effort(&self) -> Result<()> {
        let what = "partial selections in one knapsack, too hard to solve exactly";
        limits::check(self.links.len(), limits::KNAPSACK_STATES, what)?;
        limits::check(self.states.len(), limits::KNAPSACK_LIVE_STATES, what)?;
        self.budget.iter().filter(|_| self.states.len() > 1000).try_for_each(Budget::check)
    }

    /// The selection of every item that is worth more than its weight costs at `price`.
    fn base(&mut self, price: f64, values: &[N], weights: &[N], limit: N) -> State<N> {
        let (mut load, mut worth) = (N::zero(), N::zero());
        self.in_base.clear();
        self.losses.clear();
        for (&value, &weight) in values.iter().zip(weights) {
            let gain = value - weight * price;
            let taken = gain > N::zero();
            let share = f64::from(taken);
            load += weight * share;
            worth += value * share;
            self.in_base.push(taken);
            self.losses.push(gain * (2.0 * share - 1.0));
        }
        // A little high, so that the rounding of many flips never prunes the optimum.
        let bound = (worth + (limit - load) * price) * if N::TRACED { 1.0 } else { 1.0 + 1e-10 };
        State { weight: load, value: worth, bound, link: BASE }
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

    /// Merges `flipped` into `states`, without the selections that a lighter one beats.
    fn merge(&mut self) {
        if self.flipped.is_empty() {
            return;
        }
        let mut merged = std::mem::take(&mut self.merged);
        merged.clear();
        let (mut kept, mut flipped) = (self.states.as_slice(), self.flipped.as_slice());
        while let (Some(a), Some(b)) = (kept.first().or(flipped.first()), flipped.first().or(kept.first())) {
            let from_kept = flipped.is_empty() | (!kept.is_empty() & (a.weight <= b.weight));
            let state = *select_unpredictable(from_kept, a, b);
            (kept, flipped) = (&kept[usize::from(from_kept)..], &flipped[usize::from(!from_kept)..]);
            match merged.last_mut() {
                Some(last) if !self.beats(&state, last) => {}
                Some(last) if state.weight <= last.weight => *last = state,
                _ => merged.push(state),
            }
        }
        self.merged = std::mem::replace(&mut self.states, merged);
    }

    /// Whether `a` is worth more than `b`, or as much and wins the tie.
    #[inline]
    fn beats(&self, a: &State<N>, b: &State<N>) -> bool {
        a.value > b.value || (a.value >= b.value && self.wins_tie(a.link, b.link))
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
