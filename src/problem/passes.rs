//! Convert, Correct and Evaluate, of the four passes of Branch & Learn with post-hoc correction (Hu, Lee and Lee,
//! CPAIOR 2023). The first, Construct, is a [`Line`](crate::exact::Line)'s.
//!
//! Correct and Evaluate are written over [`Number`], so plain evaluation and the piecewise loss are the same code.

use super::{Against, Correction, Emit, Loss, Outcome, Parameters, Penalty, Problem, Repair, Schema, Sense};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, NOISE, Number, Piecewise, Ratio, Real, Traced};

/// Convert: splits `window` wherever the solver's decision changes, and emits each interval with its decision.
pub fn convert<P: Problem>(
    problem: &P,
    lines: &Parameters<Affine>,
    window: Interval,
    budget: &Budget,
    emit: Emit<'_, P::Decision<Traced>>,
) -> Result<()> {
    let mut covered = window.start;
    problem.convert(lines, window, budget, &mut |interval, decision| {
        // A gap would shorten the sum's domain, and hide the rest of the line.
        covered = if interval.start == covered { interval.end } else { f64::NAN };
        emit(interval, decision)
    })?;
    match covered == window.end {
        true => Ok(()),
        false => Err(Error::solver("the problem's `convert` did not cover its window from left to right")),
    }
}

/// Correct: repairs an infeasible decision, and completes any by a second stage.
#[inline]
pub fn correct<P: Problem, C: Correction<P>, N: Number>(
    problem: &P,
    schema: &Schema,
    correction: &C,
    penalty: &dyn Penalty,
    decision: &P::Decision<N>,
    truth: &Parameters,
) -> Result<Option<Repair<P::Decision<N>, N>>> {
    if !C::ALWAYS && problem.try_feasible(decision, truth)? {
        return Ok(None);
    }
    let repair = correction.correct(problem, decision, truth, penalty)?;
    match &repair {
        // Plain evaluation checks every move, which is enough for a correction that is known to scale.
        _ if N::TRACED && C::SCALES => {}
        Repair::Scaled { .. } if schema.binary => {
            return Err(Error::solver("a decision of 0s and 1s cannot be scaled"));
        }
        &Repair::Scaled { divisor } => check_scaled(problem, decision, divisor, truth)?,
        Repair::Replaced { decision, .. } | Repair::Recourse { decision, .. } => {
            if !N::TRACED && !problem.try_feasible(decision, truth)? {
                return Err(Error::solver(STILL_INFEASIBLE));
            }
        }
    }
    Ok(Some(repair))
}

const STILL_INFEASIBLE: &str = "the correction left a decision infeasible";

/// Evaluate takes a scaled decision's objective to be the old one over the `divisor`, without looking at it.
fn check_scaled<P: Problem, N: Number>(
    problem: &P,
    decision: &P::Decision<N>,
    divisor: N,
    truth: &Parameters,
) -> Result<()> {
    if divisor.estimate().is_nan() || divisor < N::from(1.0) {
        return Err(Error::solver("the correction returned a divisor below 1"));
    }
    let Some(divisor) = divisor.constant() else { return Ok(()) };
    // A hair more, so that rounding does not put a tight constraint over its limit.
    let divisor = divisor * (1.0 + 2.0 * NOISE);
    let unable = || Error::solver("a decision of this type can be scaled only if the problem implements `divided`");
    let scaled = problem.divided(decision, divisor).ok_or_else(unable)?;
    if !problem.try_feasible(&scaled, truth)? {
        return Err(Error::solver(STILL_INFEASIBLE));
    }
    let (expected, worth) = (problem.try_objective(decision, truth)? / divisor, problem.try_objective(&scaled, truth)?);
    match (worth - expected).abs() <= expected.abs() * 1e-9 {
        true => Ok(()),
        false => Err(Error::solver("a decision can be scaled only if the objective is linear in its amounts")),
    }
}

/// The two parts of a post-hoc regret, each of the form `whole + divided / divisor`.
#[derive(Clone, Copy, Debug)]
pub struct Regret<N> {
    /// How much worse than the true optimum the corrected decision is, as `[whole, divided]`.
    pub gap: [N; 2],
    /// The penalty, as `[whole, divided]`.
    pub penalty: [N; 2],
    /// What a scaled decision was divided by.
    pub divisor: Option<N>,
}

impl<N: Number> Regret<N> {
    /// That of a decision which is `gap` worse than the optimum, and pays no penalty.
    #[inline]
    pub fn of_gap(gap: N) -> Self {
        Self { gap: [gap, N::zero()], penalty: [N::zero(); 2], divisor: None }
    }

    /// The same, with the gap as a distance. A scaled decision is feasible, so its gap is one already.
    #[inline]
    pub fn unsigned(mut self) -> Self {
        self.gap[0] = if self.divisor.is_none() { self.gap[0].abs() } else { self.gap[0] };
        self
    }
}

impl Regret<Real> {
    /// Fails if the decision beats the optimum by more than the solver's relative `tolerance` explains.
    #[inline]
    pub(crate) fn outcome(self, against: Against<'_>, tolerance: f64, corrected: bool) -> Result<Outcome> {
        let Against { truth, optimum, loss, .. } = against;
        let value = |[whole, divided]: [Real; 2]| (whole + divided / self.divisor.map_or(1.0, |divisor| divisor.0)).0;
        let gap = value(self.gap);
        if !gap.is_finite() {
            return Err(Error::solver(format!("a decision's regret is {gap}")));
        }
        // The optimum may be a small difference of large parameters, so those set the scale too.
        let scale = || truth.iter().flatten().fold(optimum.abs(), |most, value| most.max(value.abs()));
        if loss == Loss::PostHoc && gap < 0.0 && -gap > (1e-6 + 2.0 * tolerance) * scale() {
            let message =
                format!("the solver is not optimal: a feasible decision beats its true optimum {optimum} by {}", -gap);
            return Err(Error::solver(message));
        }
        Ok(Outcome { optimum, lost: gap.abs(), penalty: value(self.penalty), corrected })
    }
}

impl Regret<Traced> {
    /// Continues `function` with this regret, up to `end`.
    #[inline]
    pub fn append(self, function: &mut Piecewise, end: f64) {
        let (line, numerator) = ((self.gap[0] + self.penalty[0]).line(), (self.gap[1] + self.penalty[1]).line());
        match self.divisor {
            Some(divisor) => function.push_ratio(end, line, Ratio { numerator, denominator: divisor.line() }),
            None => function.push(end, line),
        }
    }
}

/// Evaluate: the post-hoc regret of `decision` after `repair`.
#[inline]
pub fn evaluate<P: Problem, N: Number>(
    problem: &P,
    sense: Sense,
    penalty: &dyn Penalty,
    decision: &P::Decision<N>,
    repair: Option<&Repair<P::Decision<N>, N>>,
    truth: &Parameters,
    optimum: f64,
) -> Result<Regret<N>> {
    let (zero, sign) = (N::zero(), sense.sign());
    let gap_of = |objective: N| (objective - N::from(optimum)) * sign;
    let planned = || problem.try_objective(decision, truth);
    Ok(match repair {
        None => Regret::of_gap(gap_of(planned()?)),
        Some(Repair::Replaced { decision: corrected, changed }) => {
            let (objective, rate) = (problem.try_objective(corrected, truth)?, valid(penalty.per_unit_lost())?);
            let lost = if rate > 0.0 { ((objective - planned()?) * sign).max(zero) * rate } else { zero };
            let charge = N::from(valid(penalty.try_charge(changed, truth)?)?) + lost;
            Regret { gap: [gap_of(objective), zero], penalty: [charge, zero], divisor: None }
        }
        Some(Repair::Recourse { decision: completed, cost }) => {
            Regret::of_gap(gap_of(problem.try_objective(completed, truth)?) + *cost)
        }
        Some(&Repair::Scaled { divisor }) => {
            let (planned, rate) = (planned()?, valid(penalty.per_unit_lost())?);
            let charge = N::from(valid(penalty.try_charge(&[], truth)?)?) + planned * rate;
            Regret { gap: [gap_of(zero), planned * sign], penalty: [charge, planned * -rate], divisor: Some(divisor) }
        }
    })
}

/// The line search prunes on the promise that no loss is negative.
#[inline]
fn valid(charge: f64) -> Result<f64> {
    match (0.0..f64::INFINITY).contains(&charge) {
        true => Ok(charge),
        false => Err(Error::solver(format!("a penalty must be finite and not negative, and this one is {charge}"))),
    }
}
