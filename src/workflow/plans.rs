//! The plans of a program, as rows of a table.

use crate::data::Instance;
use crate::error::{Error, ErrorKind, Result};
use crate::problem::{Decided, Schema, Task};

/// The headings of a plan's names, after those of its instance.
pub(super) const NAMES: [&str; 2] = ["status", "variable"];
/// Those of its numbers. All but the first need the truth.
pub(super) const NUMBERS: [&str; 5] = ["value", "final", "objective", "penalty", "regret"];

/// An instance's decision, and why there is none or it has no score.
pub(super) struct Attempt {
    pub decided: Decided,
    pub failure: Option<(&'static str, Error)>,
}

impl Attempt {
    /// Decides `instance` on `predicted`. A plan that cannot be made or repaired is noted, so that others go on.
    pub fn new(task: &Task, predicted: &[Vec<f64>], instance: &Instance) -> Result<Self> {
        let decide = |truth| match task.decide(predicted.to_vec(), truth) {
            Err(error) if error.kind() != ErrorKind::Infeasible || task.schema().variables().is_none() => Err(error),
            other => Ok(other),
        };
        Ok(match decide(instance.is_revealed().then_some(&instance.truth))? {
            Ok(decided) => Self { decided, failure: None },
            Err(error) => match decide(None)? {
                Ok(decided) => Self { decided, failure: Some(("not scored", error)) },
                Err(_) => {
                    let amounts = vec![f64::NAN; task.schema().amounts(predicted)];
                    Self { decided: Decided { amounts, revealed: None }, failure: Some(("no plan", error)) }
                }
            },
        })
    }

    /// Calls `visit` with the names and numbers of each variable. The scores stand in the first row alone.
    pub fn each_row(&self, schema: &Schema, mut visit: impl FnMut([&str; 2], [f64; 5])) {
        let status = self.failure.as_ref().map_or("ok", |failure| failure.0);
        for (at, (name, &value)) in schema.variables().into_iter().flatten().zip(&self.decided.amounts).enumerate() {
            let numbers = match &self.decided.revealed {
                Some((values, outcome)) if at == 0 => {
                    let objective = outcome.optimum + schema.sense.sign() * outcome.lost;
                    [value, values[at], objective, outcome.penalty, outcome.regret()]
                }
                Some((values, _)) => [value, values[at], f64::NAN, f64::NAN, f64::NAN],
                None => [value, f64::NAN, f64::NAN, f64::NAN, f64::NAN],
            };
            visit([status, name], numbers);
        }
    }
}
