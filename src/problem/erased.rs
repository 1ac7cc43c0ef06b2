//! What a [`Task`](super::Task) asks of its problem, with the problem's types erased, and what it gets back.

use super::{Along, Packing, Parameters};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::piecewise::{Affine, Interval, Piecewise, Real};

/// What exact training minimizes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loss {
    /// Post-hoc regret: the loss of `bl-c`.
    PostHoc,
    /// |true optimum − true objective of the decision as it is|, feasible or not: the loss of `bl`.
    Uncorrected,
}

/// How one decision fared.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Outcome {
    /// The true optimum.
    pub optimum: f64,
    /// |true optimum − true objective of the corrected decision|.
    pub lost: f64,
    /// The penalty for the correction.
    pub penalty: f64,
    /// Whether the decision had to be corrected.
    pub corrected: bool,
}

impl Outcome {
    /// The post-hoc regret.
    pub fn regret(&self) -> f64 {
        self.lost + self.penalty
    }
}

/// What a decision is scored against.
#[derive(Clone, Copy)]
pub(crate) struct Against<'a> {
    pub truth: &'a Parameters,
    pub optimum: f64,
    pub loss: Loss,
    /// The loss on a piece of a line that has no plan, or none that can be repaired. Without it, that is an error.
    pub worst: Option<f64>,
}

/// An optimal decision, as the objective sees it: the amounts times some linear parameters, plus the term.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Answer {
    /// What multiplies each value of those parameters, one parameter after the other.
    pub amounts: Vec<f64>,
    pub term: f64,
    /// Its regret, if that was asked for.
    pub regret: f64,
}

/// The passes of one problem. One virtual call covers a whole instance.
pub(crate) trait Passes: Send + Sync {
    fn optimum(&self, truth: &Parameters, budget: &Budget) -> Result<f64>;

    fn solve(&self, parameters: &Parameters<Real>, budget: &Budget) -> Result<Vec<f64>>;

    /// Also corrects `amounts`, if given, which must be those of the decision.
    fn outcome(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        amounts: Option<&mut Vec<f64>>,
        budget: &Budget,
    ) -> Result<Outcome>;

    /// The decision for `parameters`, of which those at the positions `linear` have [`Role::Linear`](super::Role).
    fn answer(
        &self,
        parameters: &Parameters<Real>,
        linear: &[usize],
        against: Option<Against<'_>>,
        budget: &Budget,
    ) -> Result<Answer>;

    fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        against: Against<'_>,
        window: Interval,
        budget: &Budget,
    ) -> Result<Piecewise>;

    /// See [`Problem::along`](super::Problem::along).
    fn along(&self, predicted: &[usize]) -> Along;

    /// See [`Problem::is_slow`](super::Problem::is_slow).
    fn is_slow(&self) -> bool;

    /// A key that is equal for two instances only if they have the same answers to choose from.
    fn region(&self, truth: &Parameters, linear: &[usize]) -> Vec<u64>;

    /// The problem as a packing LP, for instances of the size of `_truth`.
    fn packing(&self, _truth: &Parameters) -> Result<Packing> {
        Err(Error::new(ErrorKind::Unsuited, "the problem is not a packing LP"))
    }
}
