//! The trait that a problem implements.

use std::any::Any;

use super::schema::{Parameters, Role, Schema};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::piecewise::{Affine, Interval, Number, Traced, trace};

/// What a problem can say of its loss along a line of predictions.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    /// All its pieces, by [`Problem::convert`].
    Pieces,
    /// Only its value at given points, by solving at each. The solver is never traced.
    Points,
}

/// Receives the intervals of γ with their decisions, from left to right.
pub type Emit<'a, D> = &'a mut dyn FnMut(Interval, D) -> Result<()>;

/// An optimization problem, with its solver.
pub trait Problem: Send + Sync + Sized + 'static {
    /// What the solver returns. It holds an `N` only where it varies continuously with the parameters, as a flow does.
    type Decision<N: Number>: 'static;

    /// The problem's elements and parameters.
    fn schema(&self) -> Schema;

    /// An optimal decision. The same comparisons must always lead to the same one.
    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Self::Decision<N>>;

    /// What `decision` is truly worth, or costs.
    fn objective<N: Number>(&self, decision: &Self::Decision<N>, truth: &Parameters) -> N;

    /// `decision` as a number for each element of the first table. A [`Role::Linear`] parameter multiplies these.
    fn amounts<N: Number>(&self, decision: &Self::Decision<N>, elements: usize) -> Vec<N>;

    /// What `decide` writes for `decision`, where that says more than its [`amounts`](Self::amounts).
    fn shown<N: Number>(&self, decision: &Self::Decision<N>, elements: usize) -> Vec<N> {
        self.amounts(decision, elements)
    }

    /// Fails if the true parameters make no sense together.
    fn check(&self, _truth: &Parameters) -> Result<()> {
        Ok(())
    }

    /// Whether `decision` meets the true constraints. Needed only if constraints can be predicted.
    fn feasible<N: Number>(&self, _decision: &Self::Decision<N>, _truth: &Parameters) -> bool {
        true
    }

    /// [`solve`](Self::solve), for a solver that takes long enough to look at the `budget`.
    fn solve_within<N: Number>(&self, parameters: &Parameters<N>, _budget: &Budget) -> Result<Self::Decision<N>> {
        self.solve(parameters)
    }

    /// [`objective`](Self::objective), for a problem in which that can fail. The crate calls only this.
    fn try_objective<N: Number>(&self, decision: &Self::Decision<N>, truth: &Parameters) -> Result<N> {
        Ok(self.objective(decision, truth))
    }

    /// [`feasible`](Self::feasible), likewise.
    fn try_feasible<N: Number>(&self, decision: &Self::Decision<N>, truth: &Parameters) -> Result<bool> {
        Ok(self.feasible(decision, truth))
    }

    /// What it gives along a line on which the parameters at the positions `_predicted` move.
    fn along(&self, _predicted: &[usize]) -> Along {
        Along::Pieces
    }

    /// Whether a solve takes so long that `bl-s` should make only a few dozen for each instance.
    fn is_slow(&self) -> bool {
        false
    }

    /// The part of the objective of `_decision` that does not come from a [`Role::Linear`] parameter.
    fn known_term<N: Number>(&self, _decision: &Self::Decision<N>) -> f64 {
        0.0
    }

    /// `decision` with every amount divided by `divisor`, by which a [`Repair::Scaled`](super::Repair) is checked. The default
    /// serves a decision that is an `N`, a `Vec<N>` or a `Vec<f64>`.
    fn divided<N: Number>(&self, decision: &Self::Decision<N>, divisor: f64) -> Option<Self::Decision<N>> {
        fn each<N: Number>(decision: &dyn Any, divisor: f64) -> Option<Box<dyn Any>> {
            let amounts = decision.downcast_ref::<Vec<N>>()?;
            Some(Box::new(amounts.iter().map(|&amount| amount / divisor).collect::<Vec<N>>()))
        }
        let divided = match (decision as &dyn Any).downcast_ref::<N>() {
            Some(&amount) => Box::new(amount / divisor),
            None => each::<N>(decision, divisor).or_else(|| each::<f64>(decision, divisor))?,
        };
        divided.downcast().ok().map(|decision| *decision)
    }

    /// The Convert pass: emits the decision on each interval of `window`, for parameters that are lines in γ.
    ///
    /// Tracing the solver always works. Override it only with a shortcut that gives the same decisions.
    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Self::Decision<Traced>>,
    ) -> Result<()> {
        convert_by_tracing(self, lines, window, budget, emit)
    }

    /// The relative gap to the optimum that the solver may leave.
    fn tolerance(&self) -> f64 {
        0.0
    }

    /// A key that is equal for two instances only if they have the same feasible decisions. By default, the
    /// values of all parameters with [`Role::Constraint`] or [`Role::Known`].
    fn region(&self, schema: &Schema, truth: &Parameters) -> Vec<u64> {
        let shapes = schema
            .parameters
            .iter()
            .zip(truth)
            .filter(|(parameter, _)| matches!(parameter.role, Role::Constraint | Role::Known));
        shapes.flat_map(|(_, values)| values.iter().map(|value| value.to_bits())).collect()
    }

    /// The problem as a packing LP, for `intopt-c`: maximize Σx with x ≥ 0, where each variable loads the listed
    /// elements, whose limits are the first parameter.
    fn packing(&self) -> Result<Vec<Vec<usize>>> {
        Err(Error::new(ErrorKind::Unsuited, "the problem is not a packing LP"))
    }
}

/// Convert, by running the problem's solver on [`Traced`] numbers.
pub fn convert_by_tracing<P: Problem>(
    problem: &P,
    lines: &Parameters<Affine>,
    window: Interval,
    budget: &Budget,
    emit: Emit<'_, P::Decision<Traced>>,
) -> Result<()> {
    let traced: Vec<Vec<Traced>> = lift(lines);
    trace(window, budget, || problem.solve_within(&traced, budget), emit)
}

/// The same parameters as another kind of number.
pub fn lift<A: Copy, B: From<A>>(parameters: &Parameters<A>) -> Vec<Vec<B>> {
    parameters.iter().map(|values| lift_all(values)).collect()
}

pub(crate) fn lift_all<A: Copy, B: From<A>>(values: &[A]) -> Vec<B> {
    values.iter().map(|&value| value.into()).collect()
}
