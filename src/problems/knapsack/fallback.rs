//! The last resorts for a knapsack: a table over whole weights, and the general solver.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::hard::Hard;
use crate::budget::Budget;
use crate::error::Result;
use crate::lp::{Bounds, Constraint, Program};
use crate::problem::Sense;
use crate::problems::general;

/// The most items times capacities in a table.
const CELLS: f64 = 4e9;

pub(super) fn solve(hard: &Hard, budget: &Budget) -> Result<Vec<usize>> {
    if hard.is_whole && hard.limit * hard.values.len().max(64) as f64 <= CELLS {
        return by_table(hard, budget);
    }
    let (terms, sides) =
        (hard.weights.iter().copied().enumerate().collect(), Bounds::new(f64::NEG_INFINITY, hard.limit));
    let constraints = vec![Constraint { name: "capacity".into(), terms, sides }];
    general::choose(Program { constraints, ..general::choices(Sense::Maximize, &hard.values) }, "knapsack", budget)
}

/// Bellman's table of the best value within each capacity.
fn by_table(Hard { values, weights, limit, .. }: &Hard, budget: &Budget) -> Result<Vec<usize>> {
    let (mut room, mut best, mut gained) = (*limit as usize, vec![0.0; *limit as usize + 1], Vec::new());
    for (value, &weight) in values.iter().zip(weights) {
        budget.check()?;
        let mut own = FixedBitSet::with_capacity(best.len());
        for capacity in (weight as usize..best.len()).rev() {
            let with = best[capacity - weight as usize] + value;
            if with > best[capacity] {
                best[capacity] = with;
                own.insert(capacity);
            }
        }
        gained.push(own);
    }
    let takes = |&item: &usize| {
        let is_taken = gained[item][room];
        room -= weights[item] as usize * usize::from(is_taken);
        is_taken
    };
    Ok((0..values.len()).rev().filter(takes).collect_vec())
}
