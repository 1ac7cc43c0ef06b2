//! Any program, solved cold to proven optimality by a general solver whose answer is checked.

#[cfg(feature = "highs")]
mod highs;
mod microlp;
mod scaled;

use self::scaled::Scaled;
use super::program::{Outcome, Program, Variable};
use super::simplex::Simplex;
use crate::budget::Budget;
use crate::error::Result;

/// A general solver of linear and integer programs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Solver {
    /// The embedded one.
    #[default]
    Microlp,
    /// HiGHS, on one thread. Once it has started it heeds a time limit, but not a cancellation.
    #[cfg(feature = "highs")]
    Highs,
}

/// The value of each variable at an optimum, with whole numbers for the integers. Ties are the solver's to break.
pub fn solve(program: &Program, solver: Solver, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
    program.check()?;
    budget.check()?;
    let Some(scaled) = Scaled::new(program) else { return Ok(Outcome::Infeasible) };
    let outcome = match solver {
        _ if program.variables.is_empty() => Outcome::Optimal(Vec::new()),
        Solver::Microlp => check_rays(microlp::minimize(&scaled, budget)?, program, budget)?,
        #[cfg(feature = "highs")]
        Solver::Highs => highs::minimize(&scaled, budget)?,
    };
    match outcome {
        Outcome::Optimal(values) => scaled.accept(values).map(Outcome::Optimal),
        failure => Ok(failure),
    }
}

/// Where rows repeat up to rounding, microlp can miss a ray or report a false one. The relaxation tells.
fn check_rays(outcome: Outcome<Vec<f64>>, program: &Program, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
    let gains_for_ever = |&Variable { objective, bounds, .. }: &Variable| {
        let towards = if program.sense.sign() * objective > 0.0 { bounds.lower } else { bounds.upper };
        objective != 0.0 && towards.is_infinite()
    };
    if outcome == Outcome::Infeasible || !program.variables.iter().any(gains_for_ever) {
        return Ok(outcome);
    }
    Ok(match (Simplex::new(program)?.solve(&program.numbers(), budget)?, outcome) {
        (Outcome::Unbounded, _) => Outcome::Unbounded,
        (Outcome::Infeasible, Outcome::Unbounded) => Outcome::Infeasible,
        (_, outcome) => outcome,
    })
}
