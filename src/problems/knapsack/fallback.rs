//! The last resorts for a knapsack: a table over whole weights, and the general solver.

use super::hard::Hard;
use super::table;
use crate::budget::Budget;
use crate::error::Result;
use crate::lp::{Bounds, Constraint, Program};
use crate::problem::Sense;
use crate::problems::general;

pub(super) fn solve(hard: &Hard, budget: &Budget) -> Result<Vec<usize>> {
    if let Some(chosen) = table::solve(hard, budget)? {
        return Ok(chosen);
    }
    let (terms, sides) =
        (hard.weights.iter().copied().enumerate().collect(), Bounds::new(f64::NEG_INFINITY, hard.limit));
    let constraints = vec![Constraint { name: "capacity".into(), terms, sides }];
    general::choose(Program { constraints, ..general::choices(Sense::Maximize, &hard.values) }, "knapsack", budget)
}
