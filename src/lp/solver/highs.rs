//! HiGHS.

use highs::{HighsModelStatus, RowProblem, Sense, SolvedModel};

use super::scaled::{Column, Row, Scaled};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::lp::program::{Outcome, WHOLE};

pub(super) fn minimize(scaled: &Scaled, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
    let solved = run(scaled, 1.0, budget)?;
    match solved.status() {
        HighsModelStatus::Optimal => Ok(Outcome::Optimal(solved.get_solution().columns().to_vec())),
        // Presolve cannot always tell these apart. Without an objective, only one of them is possible.
        HighsModelStatus::Infeasible | HighsModelStatus::Unbounded | HighsModelStatus::UnboundedOrInfeasible => {
            match run(scaled, 0.0, budget)?.status() {
                HighsModelStatus::Optimal => Ok(Outcome::Unbounded),
                HighsModelStatus::Infeasible => Ok(Outcome::Infeasible),
                status => Err(failure(status)),
            }
        }
        status => Err(failure(status)),
    }
}

/// Solves with the objective multiplied by `weight`.
fn run(scaled: &Scaled, weight: f64, budget: &Budget) -> Result<SolvedModel> {
    let mut problem = RowProblem::default();
    let add = |&Column { cost, bounds, integer, .. }: &Column| {
        problem.add_column_with_integrality(weight * cost, bounds.lower..=bounds.upper, integer)
    };
    let columns: Vec<_> = scaled.columns.iter().map(add).collect();
    for Row { terms, sides, .. } in &scaled.rows {
        problem.add_row(sides.lower..=sides.upper, terms.iter().map(|&(column, entry)| (columns[column], entry)));
    }
    let mut model = problem.try_optimise(Sense::Minimise).map_err(failure)?;
    model.make_quiet();
    model.set_option("threads", 1);
    model.set_option("mip_rel_gap", 0.0);
    model.set_option("mip_abs_gap", 0.0);
    model.set_option("mip_feasibility_tolerance", WHOLE);
    if let Some(left) = budget.time_left() {
        model.set_option("time_limit", left.as_secs_f64());
    }
    let solved = model.try_solve().map_err(failure)?;
    budget.check()?;
    Ok(solved)
}

fn failure(status: impl std::fmt::Debug) -> Error {
    Error::solver(format!("HiGHS ended with the status {status:?}"))
}
