//! A problem with its correction and penalty, behind one type that trainers can hold.

use std::any::TypeId;
use std::sync::Arc;

use super::parts::{Against, Loss, Outcome, Parts, Passes};
use super::{Along, Correction, NoCorrection, NoPenalty, Parameters, Penalty, Problem, Schema};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Piecewise, Real};

/// A decision, as an amount for each element of the first table.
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
        Self { schema, passes, corrects, scaling_rate, budget: Budget::default() }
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

    /// The optimal decision for `parameters`, as an amount for each element of the first table.
    pub fn solve(&self, parameters: &Parameters<Real>) -> Result<Vec<f64>> {
        self.passes.solve(parameters, self.left()?)
    }

    /// Decides on `predicted`, and scores that against `truth`, whose [`optimum`](Self::optimum) is given.
    pub fn outcome(&self, predicted: Vec<Vec<f64>>, truth: &Parameters, optimum: f64, loss: Loss) -> Result<Outcome> {
        self.passes.outcome(&plain(predicted)?, Against { truth, optimum, loss }, None, self.left()?)
    }

    /// Decides on `predicted`. Given the `truth`, it also corrects and scores the decision.
    pub fn decide(&self, predicted: Vec<Vec<f64>>, truth: Option<&Parameters>) -> Result<Decided> {
        let predicted = plain(predicted)?;
        let amounts = self.solve(&predicted)?;
        let reveal = |truth| {
            let mut corrected = amounts.clone();
            let against = Against { truth, optimum: self.optimum(truth)?, loss: Loss::PostHoc };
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
        self.passes.loss_along(lines, Against { truth, optimum, loss }, window, self.left()?)
    }

    /// See [`Problem::along`].
    pub(crate) fn along(&self, predicted: &[usize]) -> Along {
        self.passes.along(predicted)
    }

    /// See [`Problem::region`].
    pub(crate) fn region(&self, truth: &Parameters) -> Vec<u64> {
        self.passes.region(truth)
    }

    /// See [`Problem::packing`].
    pub(crate) fn packing(&self) -> Result<Vec<Vec<usize>>> {
        self.passes.packing()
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
