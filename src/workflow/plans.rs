//! The attempt to decide one instance, and a program's plan as rows of a table.

use crate::data::Instance;
use crate::error::{Error, ErrorKind, Result};
use crate::problem::{Decided, Schema, Task};

/// The headings of a plan's names, after those of its instance.
pub(super) const NAMES: [&str; 2] = ["status", "variable"];
/// Those of its numbers. All but the first need the truth.
pub(super) const NUMBERS: [&str; 5] = ["value", "final", "objective", "penalty", "regret"];

/// The status of an instance that was decided, and scored if its truth is known.
pub(super) const OK: &str = "ok";

/// An instance's decision, and why there is none or it has no score.
pub(super) struct Attempt {
    pub decided: Decided,
    pub status: &'static str,
    pub cause: Option<Error>,
}

impl Attempt {
    /// Decides `instance` on `predicted`. A decision that cannot be made or repaired is noted, so that others go on.
    pub fn new(task: &Task, predicted: &[Vec<f64>], instance: &Instance) -> Result<Self> {
        let decide = |truth| match task.decide(predicted.to_vec(), truth) {
            Err(error) if error.kind() != ErrorKind::Infeasible => Err(error),
            other => Ok(other),
        };
        Ok(match decide(instance.is_revealed().then_some(&instance.truth))? {
            Ok(decided) => Self { decided, status: OK, cause: None },
            Err(error) => match decide(None)? {
                Ok(decided) => Self { decided, status: "not scored", cause: Some(error) },
                Err(_) => {
                    // A program may also be unbounded.
                    let status = if task.schema().variables().is_some() { "no plan" } else { "infeasible" };
                    Self { status, cause: Some(error), ..Self::incomplete(task.schema()) }
                }
            },
        })
    }

    /// That for an instance which lacks a row or a known value.
    pub fn incomplete(schema: &Schema) -> Self {
        let amounts = vec![f64::NAN; schema.variables().map_or(1, <[String]>::len)];
        Self { decided: Decided { amounts, revealed: None }, status: "incomplete", cause: None }
    }

    /// Calls `visit` with the names and numbers of each variable. The scores stand in the first row alone.
    pub fn each_row(&self, schema: &Schema, mut visit: impl FnMut([&str; 2], [f64; 5])) {
        for (at, (name, &value)) in schema.variables().into_iter().flatten().zip(&self.decided.amounts).enumerate() {
            let numbers = match &self.decided.revealed {
                Some((values, outcome)) if at == 0 => {
                    let objective = outcome.optimum + schema.sense.sign() * outcome.lost;
                    [value, values[at], objective, outcome.penalty, outcome.regret()]
                }
                Some((values, _)) => [value, values[at], f64::NAN, f64::NAN, f64::NAN],
                None => [value, f64::NAN, f64::NAN, f64::NAN, f64::NAN],
            };
            visit([self.status, name], numbers);
        }
    }
}
