//! A problem with its correction and penalty, behind one type that trainers can hold.

use std::any::TypeId;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::parts::Parts;
use super::{Against, Along, Answer, Correction, Loss, NoCorrection, NoPenalty, Outcome, Packing, Parameters};
use super::{Passes, Penalty, Problem, Schema};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::piecewise::{Affine, Interval, Piecewise, Real};

/// A decision, as an amount for each element of the first table, or for each [variable](Schema::variables) of a plan.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Decided {
    /// What was decided.
    pub amounts: Vec<f64>,
    /// The amounts after correction and how they fared, if the true parameters are known.
    pub revealed: Option<(Vec<f64>, Outcome)>,
}

/// A problem with its correction and penalty. Clones are cheap.
#[derive(Clone)]
pub struct Task {
    schema: Arc<Schema>,
    passes: Arc<dyn Passes>,
    corrects: bool,
    /// The share of the lost objective that is charged, if the correction scales a packing LP's solution.
    pub(crate) scaling_rate: Option<f64>,
    budget: Budget,
    leniency: Option<Arc<Leniency>>,
}

/// What a search makes of predictions that leave an instance without a plan, or with one that cannot be repaired.
struct Leniency {
    /// The regret that they count as.
    worst: f64,
    /// Whether any have been scored.
    was_needed: AtomicBool,
}

impl Task {
    /// A problem in which only the objective is predicted.
    pub fn new<P: Problem>(problem: P) -> Self {
        Self::corrected(problem, NoCorrection, NoPenalty)
    }

    /// A problem whose infeasible decisions go through `correction` and pay `penalty`.
    pub fn corrected<P: Problem>(problem: P, correction: impl Correction<P>, penalty: impl Penalty + 'static) -> Self {
        let schema = problem.schema();
        Self::assemble(problem, schema, Arc::new(correction), Arc::new(penalty))
    }

    /// `schema` is the problem's, with any parameters that the penalty adds.
    pub(crate) fn assemble<P: Problem, C: Correction<P>>(
        problem: P,
        schema: Schema,
        correction: Arc<C>,
        penalty: Arc<dyn Penalty>,
    ) -> Self {
        let schema = Arc::new(schema);
        let (corrects, scaling_rate) =
            (TypeId::of::<C>() != TypeId::of::<NoCorrection>(), C::SCALES.then(|| penalty.per_unit_lost()));
        let passes = Arc::new(Parts { problem, schema: schema.clone(), correction, penalty });
        Self { scaling_rate, ..Self::of_passes(schema, passes, corrects) }
    }

    /// A problem that has passes of its own, which `corrects` decisions or not.
    pub(crate) fn of_passes(schema: Arc<Schema>, passes: Arc<dyn Passes>, corrects: bool) -> Self {
        Self { schema, passes, corrects, scaling_rate: None, budget: Budget::default(), leniency: None }
    }

    /// The same task, in which an [`ErrorKind::Infeasible`] prediction is no error, and has the regret `worst`.
    pub(crate) fn lenient(&self, worst: f64) -> Self {
        Self { leniency: Some(Arc::new(Leniency { worst, was_needed: AtomicBool::new(false) })), ..self.clone() }
    }

    /// The regret of a prediction that leaves an instance without a plan, if this task is lenient.
    pub(crate) fn worst(&self) -> Option<f64> {
        self.leniency.as_ref().map(|leniency| leniency.worst)
    }

    /// Whether some outcome of this task or its clones has been the worst.
    pub(crate) fn was_lenient(&self) -> bool {
        self.leniency.as_ref().is_some_and(|leniency| leniency.was_needed.load(Ordering::Relaxed))
    }

    /// The same task, whose work stops when `budget` runs out.
    pub fn under(&self, budget: &Budget) -> Self {
        Self { budget: budget.clone(), ..self.clone() }
    }

    /// When its work must stop.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// The budget, unless it has run out.
    fn left(&self) -> Result<&Budget> {
        self.budget.check().map(|()| &self.budget)
    }

    /// The problem's elements and parameters.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    pub(crate) fn corrects(&self) -> bool {
        self.corrects
    }

    /// The best objective under the true parameters.
    pub fn optimum(&self, truth: &Parameters) -> Result<f64> {
        self.passes.optimum(truth, self.left()?)
    }

    /// The optimal decision for `parameters`, as the amounts of a [`Decided`].
    pub fn solve(&self, parameters: &Parameters<Real>) -> Result<Vec<f64>> {
        self.passes.solve(parameters, self.left()?)
    }

    /// Decides on `predicted`, and scores that against `truth`, whose [`optimum`](Self::optimum) is given.
    pub fn outcome(&self, predicted: Vec<Vec<f64>>, truth: &Parameters, optimum: f64, loss: Loss) -> Result<Outcome> {
        let against = Against { truth, optimum, loss, worst: None };
        match (self.passes.outcome(&plain(predicted)?, against, None, self.left()?), &self.leniency) {
            (Err(error), Some(leniency)) if error.kind() == ErrorKind::Infeasible => {
                leniency.was_needed.store(true, Ordering::Relaxed);
                Ok(Outcome { optimum, lost: leniency.worst, penalty: 0.0, corrected: true })
            }
            (outcome, _) => outcome,
        }
    }

    /// The optimal decision for `parameters`, as those at the positions `linear` see it.
    pub(crate) fn answer(&self, parameters: &Parameters<Real>, linear: &[usize]) -> Result<Answer> {
        self.passes.answer(parameters, linear, None, self.left()?)
    }

    /// The same for `predicted`, with its regret against `truth`, whose `optimum` is given.
    pub(crate) fn scored_answer(
        &self,
        predicted: Vec<Vec<f64>>,
        linear: &[usize],
        truth: &Parameters,
        optimum: f64,
    ) -> Result<Answer> {
        let against = Against { truth, optimum, loss: Loss::PostHoc, worst: None };
        self.passes.answer(&plain(predicted)?, linear, Some(against), self.left()?)
    }

    /// Decides on `predicted`. Given the `truth`, it also corrects and scores the decision.
    pub fn decide(&self, predicted: Vec<Vec<f64>>, truth: Option<&Parameters>) -> Result<Decided> {
        let predicted = plain(predicted)?;
        let amounts = self.solve(&predicted)?;
        let reveal = |truth| {
            let mut corrected = amounts.clone();
            let against = Against { truth, optimum: self.optimum(truth)?, loss: Loss::PostHoc, worst: None };
            let outcome = self.passes.outcome(&predicted, against, Some(&mut corrected), self.left()?)?;
            Ok((corrected, outcome))
        };
        Ok(Decided { revealed: truth.map(reveal).transpose()?, amounts })
    }

    /// Convert, Correct and Evaluate: one instance's loss on `window`, for parameters that are `lines` in γ.
    pub fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        truth: &Parameters,
        optimum: f64,
        loss: Loss,
        window: Interval,
    ) -> Result<Piecewise> {
        self.passes.loss_along(lines, Against { truth, optimum, loss, worst: self.worst() }, window, self.left()?)
    }

    /// See [`Problem::along`].
    pub(crate) fn along(&self, predicted: &[usize]) -> Along {
        self.passes.along(predicted)
    }

    /// See [`Problem::is_slow`].
    pub(crate) fn is_slow(&self) -> bool {
        self.passes.is_slow()
    }

    /// See [`Passes::region`].
    pub(crate) fn region(&self, truth: &Parameters, linear: &[usize]) -> Vec<u64> {
        self.passes.region(truth, linear)
    }

    /// See [`Passes::packing`].
    pub(crate) fn packing(&self, truth: &Parameters) -> Result<Packing> {
        self.passes.packing(truth)
    }
}

fn plain(predicted: Vec<Vec<f64>>) -> Result<Vec<Vec<Real>>> {
    // Far below overflow, so that solvers can add and scale them.
    match predicted.iter().flatten().find(|value| value.is_nan() || value.abs() > 1e250) {
        Some(value) => {
            Err(Error::input(format!("a prediction is {value:e}; the coefficients or features are too large")))
        }
        None => Ok(predicted.into_iter().map(|values| values.into_iter().map(Real).collect()).collect()),
    }
}
