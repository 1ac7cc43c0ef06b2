//! A problem with its correction and penalty, behind one type that trainers can hold.

use std::any::TypeId;
use std::sync::Arc;

use super::parts::{Loss, Outcome, Parts, Passes};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Piecewise, Real};
use crate::problem::{Correction, NoCorrection, NoPenalty, Parameters, Penalty, Problem, Schema};

/// A decision, as an amount for each element of the first table.
#[derive(Clone, Debug, PartialEq)]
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
    scales: bool,
    penalty: Arc<dyn Penalty>,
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
        let passes = Arc::new(Parts { problem, schema: schema.clone(), correction, penalty: penalty.clone() });
        Self { schema, passes, corrects: TypeId::of::<C>() != TypeId::of::<NoCorrection>(), scales: C::SCALES, penalty }
    }

    /// The problem's elements and parameters.
    pub fn schema(&self) -> &Schema {
        &self.schema
    }

    /// Whether it has a correction.
    pub fn corrects(&self) -> bool {
        self.corrects
    }

    /// The best objective under the true parameters.
    pub fn optimum(&self, truth: &Parameters) -> Result<f64> {
        self.passes.optimum(truth)
    }

    /// The optimal decision for `parameters`, as an amount for each element of the first table.
    pub fn solve(&self, parameters: &Parameters<Real>) -> Result<Vec<f64>> {
        self.passes.solve(parameters)
    }

    /// Decides on `predicted`, and scores that against `truth`, whose [`optimum`](Self::optimum) is given.
    pub fn outcome(&self, predicted: Vec<Vec<f64>>, truth: &Parameters, optimum: f64, loss: Loss) -> Result<Outcome> {
        self.passes.outcome(&plain(predicted)?, truth, optimum, loss, None)
    }

    /// Decides on `predicted`. Given the `truth`, it also corrects and scores the decision.
    pub fn decide(&self, predicted: Vec<Vec<f64>>, truth: Option<&Parameters>) -> Result<Decided> {
        let predicted = plain(predicted)?;
        let amounts = self.solve(&predicted)?;
        let reveal = |truth| {
            let mut corrected = amounts.clone();
            let outcome =
                self.passes.outcome(&predicted, truth, self.optimum(truth)?, Loss::PostHoc, Some(&mut corrected))?;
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
        budget: &Budget,
    ) -> Result<Piecewise> {
        self.passes.loss_along(lines, truth, optimum, loss, window, budget)
    }

    /// See [`Problem::region`].
    pub(crate) fn region(&self, truth: &Parameters) -> Vec<u64> {
        self.passes.region(truth)
    }

    /// The share of the lost objective that is charged, if the correction scales a packing LP's solution.
    pub(crate) fn scaling_rate(&self) -> Option<f64> {
        self.scales.then(|| self.penalty.per_unit_lost())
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
