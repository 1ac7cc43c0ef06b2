//! The embedded solver.

use std::time::Duration;

use microlp::{ComparisonOp, OptimizationDirection, Problem, SolveOptions};

use super::scaled::{Column, Row, Scaled};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::lp::program::{Outcome, WHOLE};

/// The search pauses this often for a look at the budget. Pausing by nodes keeps its path the same on any machine.
const NODES: u64 = 256;
/// It also pauses this often, in case the nodes are slow.
const PAUSE: Duration = Duration::from_secs(1);

pub(super) fn minimize(scaled: &Scaled, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
    let mut problem = Problem::new(OptimizationDirection::Minimize);
    let add = |&Column { cost, bounds, integer, .. }: &Column| match integer {
        true => problem.add_integer_var(cost, (bounds.lower, bounds.upper)),
        false => problem.add_var(cost, (bounds.lower, bounds.upper)),
    };
    let variables: Vec<_> = scaled.columns.iter().map(add).collect();
    for Row { terms, sides, .. } in &scaled.rows {
        let comparisons: &[_] = match sides.lower == sides.upper {
            true => &[(ComparisonOp::Eq, sides.lower)],
            false => &[(ComparisonOp::Ge, sides.lower), (ComparisonOp::Le, sides.upper)],
        };
        for &(comparison, side) in comparisons.iter().filter(|comparison| comparison.1.is_finite()) {
            problem.add_constraint(terms.iter().map(|&(column, entry)| (variables[column], entry)), comparison, side);
        }
    }

    let mut options = SolveOptions::default();
    options.int_tol = WHOLE;
    options.node_limit = Some(NODES);
    options.time_limit = Some(budget.time_left().map_or(PAUSE, |left| left.min(PAUSE)));
    let mut search = problem.solve_with(options);
    loop {
        let paused = match search {
            Ok(paused) => paused,
            Err(microlp::Error::Infeasible) => return Ok(Outcome::Infeasible),
            Err(microlp::Error::Unbounded) => return Ok(Outcome::Unbounded),
            Err(failure) => return Err(Error::solver(failure).within("microlp failed")),
        };
        if let Some(solution) = paused.solution().filter(|_| paused.is_optimal()) {
            return Ok(Outcome::Optimal(variables.iter().map(|&variable| solution.var_value(variable)).collect()));
        }
        budget.check()?;
        search = paused.resume();
    }
}
