//! The passes for one problem, correction and penalty, joined.

use std::sync::Arc;

use super::passes::{Regret, convert, correct, evaluate};
use super::{Against, Along, Answer, Correction, Loss, Outcome, Packing, Parameters, Passes, Penalty, Problem};
use super::{Repair, Schema, lift};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::limits;
use crate::piecewise::{Affine, Interval, Number, Piecewise, Real, trace};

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
        let Against { truth, optimum, loss, .. } = against;
        let Self { problem, schema, correction, penalty } = self;
        let repair = match loss {
            Loss::PostHoc => correct(problem, schema, &**correction, &**penalty, decision, truth)?,
            Loss::Uncorrected => None,
        };
        let regret = evaluate(problem, schema.sense, &**penalty, decision, repair.as_ref(), truth, optimum)?;
        Ok((repair, regret))
    }

    #[inline]
    fn judge(
        &self,
        decision: &P::Decision<Real>,
        against: Against<'_>,
        amounts: Option<&mut Vec<f64>>,
    ) -> Result<Outcome> {
        let (repair, regret) = self.score(decision, against)?;
        match (&repair, amounts) {
            (Some(Repair::Replaced { decision, .. } | Repair::Recourse { decision, .. }), Some(amounts)) => {
                *amounts = self.shown(decision, amounts.len())?
            }
            (Some(Repair::Scaled { divisor }), Some(amounts)) => {
                amounts.iter_mut().for_each(|amount| *amount /= divisor.0)
            }
            _ => {}
        }
        let corrected = repair.is_some() && !(C::ALWAYS && self.problem.try_feasible(decision, against.truth)?);
        regret.outcome(against, self.problem.tolerance(), corrected)
    }

    fn shown(&self, decision: &P::Decision<Real>, elements: usize) -> Result<Vec<f64>> {
        counted(self.problem.shown(decision, elements), elements)
    }
}

fn counted(amounts: Vec<Real>, elements: usize) -> Result<Vec<f64>> {
    match amounts.len() == elements {
        true => Ok(amounts.into_iter().map(|amount| amount.0).collect()),
        false => Err(Error::solver(format!("a decision has {} amounts for {elements} elements", amounts.len()))),
    }
}

impl<P: Problem, C: Correction<P>> Passes for Parts<P, C> {
    fn optimum(&self, truth: &Parameters, budget: &Budget) -> Result<f64> {
        self.problem.check(truth)?;
        let decision = self.problem.solve_within::<Real>(&lift(truth), budget)?;
        let optimum = match C::ALWAYS {
            true => {
                let against = Against { truth, optimum: 0.0, loss: Loss::PostHoc, worst: None };
                self.score(&decision, against)?.1.gap[0].0 * self.schema.sense.sign()
            }
            false if self.problem.try_feasible(&decision, truth)? => self.problem.try_objective(&decision, truth)?.0,
            false => return Err(Error::solver("the solver's decision for the true parameters is not feasible")),
        };
        if optimum.is_finite() { Ok(optimum) } else { Err(Error::solver(format!("the true optimum is {optimum}"))) }
    }

    fn solve(&self, parameters: &Parameters<Real>, budget: &Budget) -> Result<Vec<f64>> {
        self.shown(&self.problem.solve_within(parameters, budget)?, self.schema.amounts(parameters))
    }

    fn outcome(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        amounts: Option<&mut Vec<f64>>,
        budget: &Budget,
    ) -> Result<Outcome> {
        self.judge(&self.problem.solve_within(predicted, budget)?, against, amounts)
    }

    fn answer(
        &self,
        parameters: &Parameters<Real>,
        _: &[usize],
        against: Option<Against<'_>>,
        budget: &Budget,
    ) -> Result<Answer> {
        let decision = self.problem.solve_within(parameters, budget)?;
        let regret = against.map_or(Ok(0.0), |against| self.judge(&decision, against, None).map(|own| own.regret()))?;
        let elements = self.schema.elements(parameters);
        let amounts = counted(self.problem.amounts(&decision, elements), elements)?;
        Ok(Answer { amounts, term: self.problem.known_term::<Real>(&decision), regret })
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
            let score = || Ok(self.score(&decision, against)?.1.unsigned());
            trace(interval, budget, score, |Interval { end, .. }, regret| {
                regret.append(&mut function, end);
                Ok(())
            })
        })?;
        Ok(function)
    }

    fn along(&self, predicted: &[usize]) -> Along {
        self.problem.along(predicted)
    }

    fn is_slow(&self) -> bool {
        self.problem.is_slow()
    }

    fn region(&self, truth: &Parameters, _: &[usize]) -> Vec<u64> {
        self.problem.region(&self.schema, truth)
    }

    fn packing(&self, truth: &Parameters) -> Result<Packing> {
        Ok(Packing::of_paths(self.problem.packing()?, truth[0].len()))
    }
}
