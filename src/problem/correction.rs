//! Corrections: what happens to a decision that turns out infeasible.

use super::{Parameters, Penalty, Problem};
use crate::error::{Error, Result};
use crate::piecewise::Number;

/// What a correction made of a decision `D`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Repair<D, N> {
    /// Another decision takes its place.
    Replaced {
        /// The feasible decision.
        decision: D,
        /// What the penalty charges for: the items removed, the nodes added, the paths blocked.
        changed: Vec<usize>,
    },
    /// A second stage has completed the decision, at a cost of its own. No [`Penalty`] is charged.
    Recourse {
        /// The feasible decision, whose objective counts.
        decision: D,
        /// What the second stage costs beyond that. It counts as part of the objective.
        cost: N,
    },
    /// Every amount is divided by the same number. The objective must be linear and not negative.
    Scaled {
        /// The number, which is 1 or more.
        divisor: N,
    },
}

/// Makes an infeasible decision of problem `P` feasible, once the true parameters are known.
pub trait Correction<P: Problem>: Send + Sync + 'static {
    /// Whether it shrinks a packing LP's solution until it fits, which `intopt-c` can differentiate.
    const SCALES: bool = false;

    /// Whether it runs on feasible decisions too, as a second stage does. The true optimum goes through it as well.
    const ALWAYS: bool = false;

    /// Corrects `decision`, which is not [feasible](Problem::feasible) unless [`ALWAYS`](Self::ALWAYS) is set.
    fn correct<N: Number>(
        &self,
        problem: &P,
        decision: &P::Decision<N>,
        truth: &Parameters,
        penalty: &dyn Penalty,
    ) -> Result<Repair<P::Decision<N>, N>>;
}

/// Stands in where no constraint is predicted, so that no decision is infeasible.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NoCorrection;

impl<P: Problem> Correction<P> for NoCorrection {
    fn correct<N: Number>(
        &self,
        _: &P,
        _: &P::Decision<N>,
        _: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<P::Decision<N>, N>> {
        Err(Error::solver("a decision is infeasible, and the problem has no correction"))
    }
}
