//! The exact knapsack solver, for real values and weights of any sign.
//!
//! Put a price on weight, and the best selection is simply every item worth more than its weight costs. That
//! gives an upper bound, and each item a loss for being flipped in or out. Dynamic programming over the
//! undominated selections then flips items by increasing loss, until none can pay. Any price gives the same answer;
//! that of the LP relaxation leaves the fewest items in doubt.
//!
//! The flips are shared between two halves, and each new selection of one is paired with the best of the other that
//! fits beside it (Horowitz and Sahni). Two short lists then stand for one of about their product's length.

use std::cell::Cell;

use itertools::Itertools;

use super::fallback;
use super::frontier::{BASE, Flip, Selections, State};
use super::hard::{Hard, Start, most_items};
use super::relaxation::Relaxation;
use super::selection::keep;
use crate::budget::Budget;
use crate::error::{ErrorKind, Result};
use crate::limits;
use crate::piecewise::{Number, Real, fits};
use crate::problem::total;

/// The flips that are made before the other items are sorted. Their best selection rules most of those out.
const FIRST: usize = 7;
/// A knapsack counts as [`Hard`] past so many partial selections, and so many more for each item.
const EASY: (usize, usize) = (2_000, 16);
/// So does one with this many items in doubt after the first flips, if no more items can fit than the base has.
const IN_DOUBT: usize = 32;

/// The solver's buffers, which many solves share.
pub(super) struct Packer<N> {
    /// Items with a key to sort them by.
    order: Vec<(f64, usize)>,
    /// The item whose ratio was the last price. Along a line of knapsacks it is mostly the next one's too.
    critical: usize,
    losses: Vec<N>,
    selections: Selections,
    halves: [Vec<State<N>>; 2],
    flipped: Vec<State<N>>,
    merged: Vec<State<N>>,
    budget: Option<Budget>,
    /// The most partial selections that the present search may create.
    effort: usize,
}

impl<N> Default for Packer<N> {
    fn default() -> Self {
        let (order, losses, selections, halves, flipped, merged) = Default::default();
        Self {
            order,
            critical: 0,
            losses,
            selections,
            halves,
            flipped,
            merged,
            budget: None,
            effort: limits::KNAPSACK_STATES,
        }
    }
}

thread_local! {
    static SPARE: Cell<Packer<Real>> = Cell::default();
}

impl Packer<Real> {
    /// Runs `work` with this thread's solver, which gives up a long solve when `budget` runs out.
    pub fn lend<T>(budget: Option<&Budget>, work: impl FnOnce(&mut Self) -> T) -> T {
        // Nothing of the thread's earlier work may sway a result.
        let mut packer = Self { budget: budget.cloned(), critical: 0, ..SPARE.take() };
        let result = work(&mut packer);
        // The memory of a very hard knapsack is not worth holding on to.
        if packer.selections.links.capacity() < 1 << 20 {
            SPARE.set(packer);
        }
        result
    }

    /// The most valuable items that [`fits`] allows in `capacity`, which is not negative.
    pub fn pack(&mut self, values: &[Real], weights: &[Real], capacity: f64) -> Result<Vec<usize>> {
        // The search takes nearly equal weights for equal, so it must look a little too far.
        let chosen = self.solve(values, weights, Real(capacity * (1.0 + 1e-11)))?;
        if fits(chosen.iter().map(|&item| weights[item]).sum::<Real>(), capacity) {
            return Ok(chosen);
        }
        let bare = |numbers: &[Real]| -> Vec<f64> { numbers.iter().map(|number| number.0).collect() };
        let limit = Some(capacity * (1.0 + 1e-13)).filter(|&limit| fits(Real(limit), capacity)).unwrap_or(capacity);
        Packer { budget: self.budget.clone(), ..Packer::default() }.solve(&bare(values), &bare(weights), limit)
    }
}

impl Packer<f64> {
    fn solve_hard(&mut self, hard: &Hard) -> Result<Vec<usize>> {
        let is_limit = |found: &Result<Vec<usize>>| found.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit);
        let attempts = hard.starts().map(|start| self.search_from(start, hard));
        let found = attempts.find_or_last(|found| !is_limit(found)).expect("there is a start");
        // A search that can do without this knapsack should not wait for the last resorts.
        match is_limit(&found) && !self.budget.as_ref().is_some_and(Budget::is_rough) {
            true => fallback::solve(hard, &self.budget.take().unwrap_or_default()),
            false => found,
        }
    }

    fn search_from(&mut self, Start { taken, losses, bound, gain, greedy }: Start, hard: &Hard) -> Result<Vec<usize>> {
        let Hard { values, weights, limit, .. } = hard;
        let sum = |numbers: &[f64]| numbers.iter().zip(&taken).map(|(number, &taken)| number * f64::from(taken)).sum();
        let base = State { weight: sum(weights), value: sum(values), bound, link: BASE };
        (self.selections.in_base, self.losses) = (taken, losses);
        Ok(self.improve::<true>(base, (total(&greedy, values), gain), values, weights, *limit)?.unwrap_or(greedy))
    }
}

impl<N: Number> Packer<N> {
    /// The most valuable items that together weigh at most `limit`, which is not negative.
    pub fn solve(&mut self, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        self.solve_hoping(N::zero(), values, weights, limit)
    }

    /// The same, and faster if they are worth a little more than `hope`.
    pub fn solve_hoping(&mut self, hope: N, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        let relaxation = Relaxation::of(values, weights, limit, &mut self.critical, &mut self.order);
        self.effort = if N::TRACED { limits::KNAPSACK_STATES } else { EASY.0 + EASY.1 * values.len() };
        let found =
            self.search(relaxation, hope.max(N::zero()), values, weights, limit).and_then(|found| match found {
                None if hope > N::zero() => self.solve_given(relaxation, values, weights, limit),
                found => Ok(found.unwrap_or_default()),
            });
        if N::TRACED || !found.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit) {
            return found;
        }
        let [values, weights] = [values, weights].map(|all| all.iter().map(|own| own.estimate()).collect::<Vec<f64>>());
        let hard = Hard::new(&values, &weights, limit.estimate());
        let chosen = Packer { budget: self.budget.clone(), ..Packer::default() }.solve_hard(&hard)?;
        Ok(hard.items(chosen))
    }

    /// The same, with a `relaxation` of any price that is not negative.
    pub fn solve_given(&mut self, relaxation: Relaxation, values: &[N], weights: &[N], limit: N) -> Result<Vec<usize>> {
        // The empty selection fits, so the optimum is at least zero.
        Ok(self.search(relaxation, N::zero(), values, weights, limit)?.unwrap_or_default())
    }

    /// The optimum, if it is worth at least `floor`.
    fn search(
        &mut self,
        relaxation: Relaxation,
        floor: N,
        values: &[N],
        weights: &[N],
        limit: N,
    ) -> Result<Option<Vec<usize>>> {
        let base = self.base(relaxation, values, weights, limit);
        self.improve::<false>(base, (floor, N::zero()), values, weights, limit)
    }

    /// The best selection that flips of `base` lead to, if it is worth at least `floor`. If the knapsack is `HARD`,
    /// only a selection that may beat the best by `gain` is followed, so the first of equally good ones wins.
    #[inline(always)]
    fn improve<const HARD: bool>(
        &mut self,
        base: State<N>,
        (mut floor, gain): (N, N),
        values: &[N],
        weights: &[N],
        limit: N,
    ) -> Result<Option<Vec<usize>>> {
        let beyond = |floor: N| if HARD { floor + gain } else { floor };
        let mut best = (base.weight <= limit && base.value >= floor).then_some((base.value, [BASE; 2]));
        floor = best.map_or(floor, |best| best.0);
        self.order.clear();
        self.order.extend(self.losses.iter().enumerate().map(|(item, loss)| (loss.estimate(), item)));
        self.selections.links.clear();
        self.halves.iter_mut().for_each(|half| _ = half.splice(.., [base]));

        let mut sorted = 0;
        for at in 0.. {
            if at + 1 >= sorted && sorted < self.order.len() {
                sorted = self.sort_more(sorted, |loss| base.bound >= beyond(floor) + loss);
                if !HARD && !N::TRACED && at > 0 && sorted >= IN_DOUBT && self.is_crowded(weights, limit) {
                    self.effort = 0;
                }
            }
            let Some(&(_, item)) = self.order.get(at) else { break };
            let sign = if self.selections.in_base[item] { -1.0 } else { 1.0 };
            let flip = Flip { item, weight: weights[item] * sign, value: values[item] * sign, loss: self.losses[item] };
            let own = usize::from(self.halves[1].len() < self.halves[0].len());
            self.selections.flip(&self.halves[own], flip, &mut self.flipped);
            self.check_effort()?;

            // The heavier a selection, the fewer of the other half fit beside it. Both count the base.
            let others = &self.halves[1 - own];
            let mut fitting = others.len();
            for state in &self.flipped {
                let room = limit + base.weight - state.weight;
                while fitting > 0 && others[fitting - 1].weight > room {
                    fitting -= 1;
                }
                if fitting == 0 {
                    break;
                }
                let other = &others[fitting - 1];
                let value = state.value + other.value - base.value;
                if value >= floor {
                    let pair = (value, if own == 0 { [state.link, other.link] } else { [other.link, state.link] });
                    if best.is_none_or(|best| if HARD { value > best.0 } else { self.selections.beats(pair, best) }) {
                        (best, floor) = (Some(pair), value);
                    }
                }
            }

            // Only a selection that can afford another flip is of further use. Traced losses are only roughly in order.
            let Some(&(_, next)) = self.order.get(at + 1) else { break };
            let needed = if N::TRACED { floor } else { beyond(floor) + self.losses[next] };
            let [first, second] = &mut self.halves;
            for states in [first, second, &mut self.flipped] {
                keep(states, 0, |state| state.bound >= needed && (!HARD || state.weight - base.weight <= limit));
            }
            if !self.flipped.is_empty() {
                self.selections.merge(&self.halves[own], &self.flipped, &mut self.merged);
                std::mem::swap(&mut self.halves[own], &mut self.merged);
            }
            if self.halves.iter().any(Vec::is_empty) {
                break;
            }
        }
        Ok(best.map(|(_, links)| self.selections.items(&links)))
    }

    /// Sorts items past the first `sorted` by loss, without those whose loss is not `affordable`. Returns how many
    /// are then sorted.
    fn sort_more(&mut self, sorted: usize, affordable: impl Fn(N) -> bool) -> usize {
        keep(&mut self.order, sorted, |&(_, item)| affordable(self.losses[item]));
        let (mut batch, key) = (&mut self.order[sorted..], |&(loss, _): &(f64, usize)| loss.to_bits() << 1);
        if sorted == 0 && batch.len() > 3 * FIRST {
            batch = batch.select_nth_unstable_by_key(FIRST, key).0;
        }
        batch.sort_unstable_by_key(key);
        sorted + batch.len()
    }

    /// Whether no more items can fit than the base has. The bound then counts a part of an item that is never taken.
    #[cold]
    fn is_crowded(&self, weights: &[N], limit: N) -> bool {
        let count = self.selections.in_base.iter().filter(|&&taken| taken).count();
        count >= most_items(weights.iter().map(|weight| weight.estimate().max(0.0)), limit.estimate())
    }

    #[inline]
    fn check_effort(&self) -> Result<()> {
        let what = "partial selections in one knapsack, too hard to solve exactly";
        limits::check(self.selections.links.len(), self.effort, what)?;
        limits::check(self.flipped.len(), limits::KNAPSACK_LIVE_STATES, what)?;
        self.budget.iter().filter(|_| self.flipped.len() > 1000).try_for_each(Budget::check)
    }

    /// The selection of every item that is worth more than its weight costs at `price`.
    fn base(&mut self, Relaxation { price, heaviest }: Relaxation, values: &[N], weights: &[N], limit: N) -> State<N> {
        let (mut load, mut worth) = (N::zero(), N::zero());
        self.selections.in_base.clear();
        self.losses.clear();
        for (&value, &weight) in values.iter().zip(weights) {
            // An item that cannot fit would make the bound useless, if it is valuable.
            let gain =
                if N::TRACED || weight.estimate() <= heaviest { value - weight * price } else { N::from(f64::MIN) };
            let taken = gain > N::zero();
            let share = f64::from(taken);
            load += weight * share;
            worth += value * share;
            self.selections.in_base.push(taken);
            self.losses.push(gain * (2.0 * share - 1.0));
        }
        // A little high, so that the rounding of many flips never prunes the optimum.
        let bound = (worth + (limit - load) * price) * if N::TRACED { 1.0 } else { 1.0 + 1e-10 };
        State { weight: load, value: worth, bound, link: BASE }
    }
}
