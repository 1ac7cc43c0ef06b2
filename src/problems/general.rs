//! The general solver, for a built-in problem that is past the limits of its own.

use itertools::Itertools;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::limits;
use crate::lp::{Bounds, Program, Solving, Variable, Workspace};
use crate::problem::Sense;

/// A program without constraints, in which each of some things with these `worths` is chosen or not.
pub(super) fn choices(sense: Sense, worths: &[f64]) -> Program {
    let variable =
        |&objective: &f64| Variable { name: String::new(), objective, bounds: Bounds::new(0.0, 1.0), integer: true };
    Program { variables: worths.iter().map(variable).collect(), ..Program::new(sense) }
}

/// The things that are chosen in the optimum of `program`, which is a `what`.
pub(super) fn choose(program: Program, what: &str, budget: &Budget) -> Result<Vec<usize>> {
    let seconds = limits::FALLBACK_SECONDS;
    let too_hard = || Error::limit(format!("a {what} is too hard to solve exactly within the limit of {seconds} s"));
    match Workspace::new(program, Solving { solver: None, limit: seconds }).solve(budget) {
        Err(error) if error.is_stop() => Err(error),
        outcome => {
            let values = outcome.ok().and_then(|outcome| outcome.optimal()).ok_or_else(too_hard)?;
            Ok(values.into_iter().positions(|value| value > 0.5).collect())
        }
    }
}
