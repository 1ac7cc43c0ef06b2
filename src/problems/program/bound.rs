//! A program with its binding: from parameters to a plan, and from a plan to its regret.

use std::cell::{RefCell, RefMut};

use thread_local::ThreadLocal;

use super::binding::Binding;
use super::recourse::Recourse;
use super::scale::Scale;
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::lp::{Outcome, Program, Solving, Workspace};
use crate::piecewise::Real;
use crate::problem::{Against, Loss, Parameters, Regret, lift_all};

/// What becomes of a plan once the truth is known.
pub(super) enum Remedy {
    /// It stands, as only the objective is predicted.
    None,
    Recourse(Recourse),
    Scale(Scale),
}

pub(super) struct BoundProgram {
    pub program: Program,
    pub binding: Binding,
    pub remedy: Remedy,
    solving: Solving,
    desks: ThreadLocal<RefCell<Desk>>,
}

/// One thread's copies of the program, which it keeps so that each solve starts from the last.
pub(super) struct Desk {
    /// With the predicted numbers.
    pub first: Workspace,
    pub judge: Judge,
}

/// What it takes to score a plan.
pub(super) struct Judge {
    /// The program with the true numbers.
    pub truth: Program,
    /// The second stage, which is empty without recourse.
    pub second: Workspace,
}

/// A plan once the truth is known.
pub(super) struct Scored {
    pub values: Vec<f64>,
    pub regret: Regret<Real>,
    /// Whether the plan was infeasible as it was.
    pub corrected: bool,
}

impl BoundProgram {
    pub fn new(program: Program, binding: Binding, remedy: Remedy, solving: Solving) -> Self {
        Self { program, binding, remedy, solving, desks: ThreadLocal::new() }
    }

    /// This thread's desk, whose first stage has the `value` of each parameter and element.
    pub fn desk(&self, value: impl Fn(usize, usize) -> f64) -> RefMut<'_, Desk> {
        let new = || {
            let second = match &self.remedy {
                Remedy::Recourse(recourse) => recourse.program(&self.program),
                Remedy::None | Remedy::Scale(_) => Program::new(self.program.sense),
            };
            let judge = Judge { truth: self.program.clone(), second: Workspace::new(second, self.solving) };
            RefCell::new(Desk { first: Workspace::new(self.program.clone(), self.solving), judge })
        };
        let mut desk = self.desks.get_or(new).borrow_mut();
        self.binding.numbers(value).for_each(|(cell, number)| desk.first.set(cell, number));
        desk
    }

    /// Gives `judge` the true parameters.
    pub fn reveal(&self, judge: &mut Judge, truth: &Parameters) {
        let numbers = self.binding.numbers(|parameter, element| truth[parameter][element]);
        numbers.for_each(|(cell, number)| *judge.truth.cell_mut(cell) = number);
        if let Remedy::Recourse(recourse) = &self.remedy {
            recourse.reveal(&judge.truth, &mut judge.second);
        }
    }

    /// Repairs and scores the plan `values`, by a `judge` that knows the truth.
    pub fn score(&self, judge: &mut Judge, values: &[f64], against: Against<'_>, budget: &Budget) -> Result<Scored> {
        let Judge { truth, second } = judge;
        let as_it_is = |values: Vec<f64>, corrected: bool| {
            let gap = truth.sense.sign() * (truth.objective(&values) - against.optimum);
            Scored { values, regret: Regret::of_gap(Real(gap)), corrected }
        };
        let scored = match (&self.remedy, against.loss) {
            (Remedy::None, _) | (_, Loss::Uncorrected) => Some(as_it_is(values.to_vec(), false)),
            (Remedy::Recourse(recourse), Loss::PostHoc) => recourse
                .complete(truth, values, second, budget)?
                .map(|completed| as_it_is(completed, !recourse.admits(truth, values))),
            (Remedy::Scale(scale), Loss::PostHoc) => {
                let loads = scale.loads::<Real>(truth, &lift_all(values));
                scale.regret(truth, &loads, against.optimum).map(|(regret, Real(divisor))| Scored {
                    values: values.iter().map(|value| value / divisor).collect(),
                    regret,
                    corrected: divisor != 1.0,
                })
            }
        };
        scored.ok_or_else(|| self.beyond_repair())
    }

    pub fn beyond_repair(&self) -> Error {
        let remedy = if matches!(self.remedy, Remedy::Scale(_)) { "scaling" } else { "the recourse" };
        Error::new(ErrorKind::Infeasible, format!("the plan breaks a true constraint, and {remedy} cannot repair it"))
    }
}

/// The plan of `outcome`, which is that of the `predicted` or the `true` program.
pub(super) fn plan<S>(outcome: Outcome<S>, whose: &str) -> Result<S> {
    let fault = match outcome {
        Outcome::Optimal(plan) => return Ok(plan),
        Outcome::Infeasible => "infeasible",
        Outcome::Unbounded => "unbounded",
    };
    Err(Error::new(ErrorKind::Infeasible, format!("with the {whose} values, the program is {fault}")))
}
