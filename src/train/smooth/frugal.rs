//! The search for a slow solver with unknowns in its constraints: one descent, with no solves to spare for folds.

use super::descent::Descent;
use super::levels::Units;
use super::regrets::Regrets;
use super::search::Searcher;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::{Run, Step, StopReason};

/// The level is first found on so many instances, to have a useful model soon.
const FIRST_LOOK: usize = 32;
/// The share of the usual smoothing where all of it costs more than it saves, and for that first look.
const BOLD: f64 = 0.4;
/// The rounds end after one whose steps were all below this, in units of the start's error.
const TRIFLE: f64 = 0.01;
/// The standard errors by which the rounds must beat the level alone. They have seen the data, so it takes several.
const EVIDENCE: f64 = 2.0;

/// A model, and its regrets on the training data.
type Checked = (LinearModel, Regrets);

fn checked(data: &Dataset, model: LinearModel, searcher: &mut Searcher) -> Result<Checked> {
    searcher.solves += data.len();
    Regrets::of([(data, &model)]).map(|regrets| (model, regrets))
}

/// The descent that has set the level of `start`, and the better of the two models.
pub(super) fn level(
    run: &Run<'_>,
    start: &LinearModel,
    units: &Units,
    mut searcher: Searcher,
) -> Result<(Descent, Checked)> {
    let (data, seeds) = (run.data(), (run.seed(), 0));
    let before = checked(data, start.clone(), &mut searcher)?;
    let attempt = |units: &Units, searcher: Searcher| {
        let mut descent = Descent::new(data, start, units, searcher, seeds)?;
        checked(data, descent.mean.clone(), &mut descent.searcher).map(|own| (descent, own))
    };
    let (descent, careful) = attempt(units, searcher)?;
    if careful.1.beat(&before.1, 0.0) {
        return Ok((descent, careful));
    }
    let (descent, bold) = attempt(&units.with_caution(BOLD), descent.searcher)?;
    Ok((descent, if bold.1.beat(&before.1, 0.0) { bold } else { before }))
}

/// Trains from `start`, for at most so many `passes`.
pub(super) fn train(run: &mut Run<'_>, start: &LinearModel, units: &Units, passes: usize) -> Result<LinearModel> {
    let (data, mut searcher) = (run.data().clone(), Searcher::frugal());
    if data.len() > 2 * FIRST_LOOK {
        let look =
            Descent::new(&data.thinned(FIRST_LOOK), start, &units.with_caution(BOLD), searcher, (run.seed(), 0))?;
        (run.report.latest, searcher) = (Some(look.mean.into()), look.searcher);
    }
    let step = |round: usize, regrets: &Regrets, searcher: &mut Searcher| Step {
        round,
        loss: Some(regrets.mean()),
        solver_calls: Some(std::mem::take(&mut searcher.solves) as u64),
        skipped: Some(std::mem::take(&mut searcher.skipped)),
        // The level is about as much work as a round.
        done: Some((round + 1) as f64 / (passes + 1) as f64),
        ..Step::default()
    };

    let (mut descent, mut best) = level(run, start, units, searcher)?;
    let is_ridge = run.report.starts_at_ridge && run.report.start.as_ref() == Some(start);
    run.report.margin = (is_ridge && best.0.has_slopes_of(start)).then(|| best.0.clone());
    run.record(step(0, &best.1, &mut descent.searcher), best.0.clone())?;
    run.stop(if best.1.mean() == 0.0 { StopReason::Converged } else { StopReason::PassLimit });
    for round in 1..=if best.1.mean() == 0.0 { 0 } else { passes } {
        let has_settled = descent.round()? < TRIFLE && round < passes;
        if has_settled || round == passes {
            let last = checked(&data, descent.result()?, &mut descent.searcher)?;
            best = if last.1.beat(&best.1, EVIDENCE) { last } else { best };
        }
        run.record(step(round, &best.1, &mut descent.searcher), best.0.clone())?;
        if has_settled {
            run.stop(StopReason::NoValidGain);
            break;
        }
    }
    Ok(best.0)
}
