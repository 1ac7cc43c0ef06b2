//! Which items come out of a knapsack that turns out too heavy.

use std::hint::select_unpredictable;

use itertools::Itertools;

use super::packer::Packer;
use super::{CAPACITY, Knapsack, VALUE, WEIGHT};
use crate::error::Result;
use crate::limits;
use crate::piecewise::{Number, Real, fits};
use crate::problem::{Correction, Parameters, Penalty, Problem, Repair, total};

/// Removes items by increasing true value/weight, with weightless ones last. The paper's correction A.
#[derive(Clone, Copy, Debug)]
pub struct LowestRatio;

/// Removes items by decreasing true weight. The paper's correction B.
#[derive(Clone, Copy, Debug)]
pub struct Heaviest;

/// Removes every item. The paper's correction C.
#[derive(Clone, Copy, Debug)]
pub struct DropAll;

/// Removes the items that lose least, value and penalty together.
#[derive(Clone, Copy, Debug)]
pub struct Best;

impl Knapsack {
    /// Removes the `chosen` items by increasing `key` until the rest truly fit. Ties go to the lower value, then to
    /// the earlier item.
    pub fn remove_by<N>(
        &self,
        chosen: &[usize],
        truth: &Parameters,
        key: impl Fn(usize) -> f64,
    ) -> Repair<Vec<usize>, N> {
        let (values, weights, capacity) = (&truth[VALUE], &truth[WEIGHT], truth[CAPACITY][0]);
        let mut keyed: Vec<(Real, usize)> = chosen.iter().map(|&item| (Real(key(item)), item)).collect();
        let mut changed = Vec::with_capacity(chosen.len());
        let weigh = |keyed: &[(Real, usize)]| Real(keyed.iter().map(|&(_, item)| weights[item]).sum());
        let full = weigh(&keyed);
        let mut load = full;
        while !keyed.is_empty() && !fits(load, capacity) {
            let (mut first, mut lowest, mut second) = (0, f64::INFINITY, f64::INFINITY);
            for (place, &(Real(key), _)) in keyed.iter().enumerate() {
                let (low, high) = select_unpredictable(key < lowest, (key, lowest), (lowest, key));
                first = select_unpredictable(key < lowest, place, first);
                (lowest, second) = (low, if high < second { high } else { second });
            }
            if Real(second) <= Real(lowest) {
                let tied = keyed.iter().positions(|&(key, _)| key <= Real(lowest));
                let value = |place: usize| Real(values[keyed[place].1]);
                first = tied.reduce(|a, b| if value(b) < value(a) { b } else { a }).unwrap_or(first);
            }
            let (_, item) = keyed.remove(first);
            changed.push(item);
            // What is left after taking out nearly everything is mostly rounding.
            load =
                Some(load - Real(weights[item])).filter(|load| load.0 > 1e-2 * full.0).unwrap_or_else(|| weigh(&keyed));
        }
        let kept = keyed.iter().map(|&(_, item)| item).collect();
        Repair::Replaced { decision: kept, changed }
    }
}

impl Correction<Knapsack> for LowestRatio {
    fn correct<N: Number>(
        &self,
        problem: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        let (values, weights) = (&truth[VALUE], &truth[WEIGHT]);
        Ok(problem.remove_by(chosen, truth, |item| {
            if weights[item] > 0.0 { values[item] / weights[item] } else { f64::INFINITY }
        }))
    }
}

impl Correction<Knapsack> for Heaviest {
    fn correct<N: Number>(
        &self,
        problem: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        Ok(problem.remove_by(chosen, truth, |item| -truth[WEIGHT][item]))
    }
}

impl Correction<Knapsack> for DropAll {
    fn correct<N: Number>(
        &self,
        _: &Knapsack,
        chosen: &Vec<usize>,
        _: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        Ok(Repair::Replaced { decision: Vec::new(), changed: chosen.clone() })
    }
}

impl Correction<Knapsack> for Best {
    fn correct<N: Number>(
        &self,
        problem: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        penalty: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        let loss = |removed: &[usize]| -> Result<Real> {
            Ok(Real(
                (1.0 + penalty.per_unit_lost()) * total::<f64>(removed, &truth[VALUE])
                    + penalty.try_charge(removed, truth)?,
            ))
        };
        let without = |out: &[usize]| -> Vec<usize> {
            chosen.iter().copied().filter(|item| out.binary_search(item).is_err()).collect()
        };
        let kept = if penalty.is_additive() {
            // Keeping an item saves its loss: a knapsack again.
            let savings: Vec<Real> = chosen.iter().map(|&item| loss(&[item])).try_collect()?;
            let weights: Vec<Real> = chosen.iter().map(|&item| Real(truth[WEIGHT][item])).collect();
            let places = Packer::lend(None, |packer| packer.pack(&savings, &weights, truth[CAPACITY][0]))?;
            places.into_iter().map(|place| chosen[place]).collect()
        } else {
            limits::check(
                chosen.len(),
                limits::SUBSET_ITEMS,
                "chosen items for `best` under a penalty that is not additive",
            )?;
            let subset = |bits: usize| -> Vec<usize> {
                (0..chosen.len()).filter(|place| bits >> place & 1 == 1).map(|place| chosen[place]).collect()
            };
            let fitting = (0..1 << chosen.len()).map(subset).filter(|kept| problem.feasible::<Real>(kept, truth));
            let scored = fitting.map(|kept| loss(&without(&kept)).map(|loss| (loss, kept)));
            scored
                .process_results(|all| all.reduce(|a, b| if b.0 < a.0 { b } else { a }))?
                .map(|(_, kept)| kept)
                .unwrap_or_default()
        };
        Ok(Repair::Replaced { changed: without(&kept), decision: kept })
    }
}
