//! Any LP or MILP, some of whose numbers are bound to parameters.
//!
//! A plan is made with the predicted parameters. Its regret is that of Hu, Lee and Lee: after a second stage
//! (NeurIPS 2023), or after it is scaled until it is feasible (AAAI 2023).

mod binding;
mod bound;
mod passes;
mod pattern;
mod places;
mod recourse;
mod relation;
mod scale;
mod walk;

use std::sync::Arc;

use self::binding::Binding;
use self::bound::{BoundProgram, Remedy};
use self::recourse::Recourse;
use self::scale::Scale;
use super::kind::{Amount, AnyKind, Setup};
use crate::error::{Error, Result};
use crate::lp::{Solver, Solving};
use crate::message::unknown;
use crate::problem::Task;
use crate::{keyed, limits};

const OPTIONAL_KEYS: [&str; 3] = ["recourse", "solver", "solve_limit"];

/// The kind `program`.
pub(crate) struct ProgramKind {
    keys: [String; 2],
}

impl Default for ProgramKind {
    fn default() -> Self {
        Self { keys: ["program", "bind"].map(String::from) }
    }
}

impl AnyKind for ProgramKind {
    fn name(&self) -> &str {
        "program"
    }

    fn keys(&self) -> &[String] {
        &self.keys
    }

    fn optional_keys(&self) -> &[&str] {
        &OPTIONAL_KEYS
    }

    fn corrections(&self) -> Vec<&str> {
        vec!["scale"]
    }

    fn remedy(&self) -> String {
        "list under `recourse` the variables that may change once the truth is known, or, for a packing or covering \
         LP, set correction = \"scale\""
            .into()
    }

    fn is_built_in(&self, _: &[&str]) -> bool {
        true
    }

    fn penalties(&self, _: &str) -> Vec<&str> {
        vec!["proportional"]
    }

    fn task(&self, setup: &dyn Setup, correction: Option<&str>, penalty: Option<(&str, &Amount)>) -> Result<Task> {
        let mut program = setup.program().map_err(|error| error.under("program"))?;
        program.check().map_err(|error| error.under("program"))?;
        let absent = || Error::setting("", "the table [bind] is missing; it says where each parameter stands");
        let taken = self.keys.iter().map(String::as_str).chain(OPTIONAL_KEYS).chain(["instance"]);
        let mut binding =
            Binding::new(&mut program, setup.setting("bind").ok_or_else(absent)?, &Vec::from_iter(taken))?;

        let remedy = match (late_variables(setup)?, correction, penalty) {
            (Some(_), Some(_), _) => {
                return Err(Error::setting("correction", "give either `recourse` or a `correction`, and not both"));
            }
            (_, None, Some(_)) => {
                let advice = "the charges for recourse are terms of the program's own objective";
                return Err(Error::setting("penalty", format!("a penalty goes with correction = \"scale\"; {advice}")));
            }
            (Some(names), None, None) => {
                Remedy::Recourse(Recourse::new(&program, &binding, &names).map_err(|error| error.under("recourse"))?)
            }
            (None, Some("scale"), _) => {
                let rate = rate(penalty).map_err(|error| error.under("penalty"))?;
                binding.forbid_negatives();
                Remedy::Scale(Scale::new(&program, &binding, rate).map_err(|error| error.under("correction"))?)
            }
            (None, Some(other), _) => {
                return Err(Error::setting("correction", unknown("program correction", other, self.corrections())));
            }
            (None, None, None) => Remedy::None,
        };
        let scaling_rate = if let Remedy::Scale(scale) = &remedy { Some(scale.rate) } else { None };
        let (schema, corrects) = (Arc::new(binding.schema.clone()), !matches!(remedy, Remedy::None));
        let mut task =
            Task::of_passes(schema, Arc::new(BoundProgram::new(program, binding, remedy, solving(setup)?)), corrects);
        task.scaling_rate = scaling_rate;
        Ok(task)
    }
}

/// The names under `recourse`, unless there are none.
fn late_variables(setup: &dyn Setup) -> Result<Option<Vec<String>>> {
    let names = setup.setting("recourse").map(|value| if value.is_str() { vec![value].into() } else { value });
    let names: Option<Vec<String>> = names.map(keyed::read).transpose().map_err(|error| error.nested("recourse"))?;
    Ok(names.filter(|names| !names.is_empty()))
}

fn rate(penalty: Option<(&str, &Amount)>) -> Result<f64> {
    match penalty {
        Some(("proportional", amount)) => amount.number(),
        Some((other, _)) => Err(Error::input(unknown("penalty", other, ["proportional"]))),
        None => Ok(0.0),
    }
}

fn solving(setup: &dyn Setup) -> Result<Solving> {
    let solver = match setup.setting("solver").map(|_| setup.text("solver")).transpose()?.as_deref() {
        None => None,
        Some("microlp") => Some(Solver::Microlp),
        #[cfg(feature = "highs")]
        Some("highs") => Some(Solver::Highs),
        #[cfg(not(feature = "highs"))]
        Some("highs") => {
            return Err(Error::setting("solver", "this build has no HiGHS; install with `--features highs`"));
        }
        Some(other) => return Err(Error::setting("solver", unknown("solver", other, ["microlp", "highs"]))),
    };
    match setup.setting("solve_limit").map_or(Ok(limits::SOLVE_SECONDS), keyed::read::<f64>) {
        Ok(limit) if limit > 0.0 => Ok(Solving { solver, limit }),
        _ => Err(Error::setting("solve_limit", "expected a number of seconds above 0")),
    }
}
