//! The passes for one problem, correction and penalty, joined and with their types erased.

use std::sync::Arc;

use super::passes::{Regret, convert, correct, evaluate};
use super::{Along, Correction, Parameters, Penalty, Problem, Repair, Schema, lift};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::limits;
use crate::piecewise::{Affine, Interval, Number, Piecewise, Ratio, Real, trace};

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
pub(super) struct Against<'a> {
    pub truth: &'a Parameters,
    pub optimum: f64,
    pub loss: Loss,
}

/// The passes with their types erased. One virtual call covers a whole instance.
pub(super) trait Passes: Send + Sync {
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
    fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        against: Against<'_>,
        window: Interval,
        budget: &Budget,
    ) -> Result<Piecewise>;
    fn along(&self, predicted: &[usize]) -> Along;
    fn region(&self, truth: &Parameters) -> Vec<u64>;
    fn packing(&self) -> Result<Vec<Vec<usize>>>;
}

pub(super) struct Parts<P, C> {
    pub problem: P,
    pub schema: Arc<Schema>,
    pub correction: Arc<C>,
    pub penalty: Arc<dyn Penalty>,
}

/// A repair, if one was needed, and the regret.
type Scored<P, N> = (Option<Repair<<P as Problem>::Decision<N>, N>>, Regret<N>);

impl<P: Problem, C: Correction<P>> Parts<P, C> {
    #[inline]
    fn score<N: Number>(&self, decision: &P::Decision<N>, against: Against<'_>) -> Result<Scored<P, N>> {
        let Against { truth, optimum, loss } = against;
        let Self { problem, schema, correction, penalty } = self;
        let repair = match loss {
            Loss::PostHoc => correct(problem, schema, &**correction, &**penalty, decision, truth)?,
            Loss::Uncorrected => None,
        };
        let regret = evaluate(problem, schema.sense, &**penalty, decision, repair.as_ref(), truth, optimum)?;
        Ok((repair, regret))
    }

    fn amounts(&self, decision: &P::Decision<Real>, elements: usize) -> Result<Vec<f64>> {
        let amounts = self.problem.amounts(decision, elements);
        match amounts.len() == elements {
            true => Ok(amounts.into_iter().map(|amount| amount.0).collect()),
            false => Err(Error::solver(format!("a decision has {} amounts for {elements} elements", amounts.len()))),
        }
    }
}

impl<P: Problem, C: Correction<P>> Passes for Parts<P, C> {
    fn optimum(&self, truth: &Parameters, budget: &Budget) -> Result<f64> {
        let decision = self.problem.solve_within::<Real>(&lift(truth), budget)?;
        let optimum = match C::ALWAYS {
            true => {
                self.score(&decision, Against { truth, optimum: 0.0, loss: Loss::PostHoc })?.1.gap[0].0
                    * self.schema.sense.sign()
            }
            false if self.problem.try_feasible(&decision, truth)? => self.problem.try_objective(&decision, truth)?.0,
            false => return Err(Error::solver("the solver's decision for the true parameters is not feasible")),
        };
        if optimum.is_finite() { Ok(optimum) } else { Err(Error::solver(format!("the true optimum is {optimum}"))) }
    }

    fn solve(&self, parameters: &Parameters<Real>, budget: &Budget) -> Result<Vec<f64>> {
        self.amounts(&self.problem.solve_within(parameters, budget)?, self.schema.elements(parameters))
    }

    fn outcome(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        amounts: Option<&mut Vec<f64>>,
        budget: &Budget,
    ) -> Result<Outcome> {
        let (Against { truth, optimum, loss }, decision) = (against, self.problem.solve_within(predicted, budget)?);
        let (repair, regret) = self.score(&decision, against)?;
        let value = |[whole, divided]: [Real; 2]| (whole + divided / regret.divisor.map_or(1.0, |divisor| divisor.0)).0;
        let gap = value(regret.gap);
        match (&repair, amounts) {
            (Some(Repair::Replaced { decision, .. } | Repair::Recourse { decision, .. }), Some(amounts)) => {
                *amounts = self.amounts(decision, amounts.len())?
            }
            (Some(Repair::Scaled { divisor }), Some(amounts)) => {
                amounts.iter_mut().for_each(|amount| *amount /= divisor.0)
            }
            _ => {}
        }
        if !gap.is_finite() {
            return Err(Error::solver(format!("a decision's regret is {gap}")));
        }
        // The optimum may be a small difference of large parameters, so those set the scale too.
        let scale = || truth.iter().flatten().fold(optimum.abs(), |most, value| most.max(value.abs()));
        if loss == Loss::PostHoc && gap < 0.0 && -gap > (1e-6 + 2.0 * self.problem.tolerance()) * scale() {
            let message =
                format!("the solver is not optimal: a feasible decision beats its true optimum {optimum} by {}", -gap);
            return Err(Error::solver(message));
        }
        let corrected = repair.is_some() && !(C::ALWAYS && self.problem.try_feasible(&decision, truth)?);
        Ok(Outcome { optimum, lost: gap.abs(), penalty: value(regret.penalty), corrected })
    }

    fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        against: Against<'_>,
        window: Interval,
        budget: &Budget,
    ) -> Result<Piecewise> {
        let elements = lines.iter().map(Vec::len).fold(1, usize::max);
        let budget = &*budget.with_pieces(limits::PIECES_BY_ELEMENTS / elements);
        let mut function = Piecewise::starting_at(window.start);
        convert(&self.problem, lines, window, budget, &mut |interval, decision| {
            let score = || {
                let (_, mut regret) = self.score(&decision, against)?;
                // A scaled decision is feasible, so its gap needs no absolute value.
                regret.gap[0] = if regret.divisor.is_none() { regret.gap[0].abs() } else { regret.gap[0] };
                Ok(regret)
            };
            trace(interval, budget, score, |Interval { end, .. }, Regret { gap, penalty, divisor }| {
                let (line, numerator) = ((gap[0] + penalty[0]).line(), (gap[1] + penalty[1]).line());
                match divisor {
                    Some(divisor) => function.push_ratio(end, line, Ratio { numerator, denominator: divisor.line() }),
                    None => function.push(end, line),
                }
                Ok(())
            })
        })?;
        Ok(function)
    }

    fn along(&self, predicted: &[usize]) -> Along {
        self.problem.along(predicted)
    }

    fn region(&self, truth: &Parameters) -> Vec<u64> {
        self.problem.region(&self.schema, truth)
    }

    fn packing(&self) -> Result<Vec<Vec<usize>>> {
        self.problem.packing()
    }
}
