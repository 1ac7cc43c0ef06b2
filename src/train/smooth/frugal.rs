//! The search for a slow solver with unknowns in its constraints: one descent, with no solves to spare for folds.

use super::descent::Descent;
use super::levels::Units;
use super::regrets::Regrets;
use super::search::Searcher;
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

/// Trains from `start`, for at most so many `passes`.
pub(super) fn train(run: &mut Run<'_>, start: &LinearModel, passes: usize) -> Result<LinearModel> {
    let (data, seeds) = (run.data().clone(), (run.seed(), 0));
    let (units, mut searcher) = (Units::of(&data, start), Searcher { is_frugal: true, ..Searcher::default() });
    let bold = Units { caution: BOLD, ..units.clone() };
    if data.len() > 2 * FIRST_LOOK {
        let few = data.subset((0..FIRST_LOOK).map(|at| at * data.len() / FIRST_LOOK));
        let look = Descent::new(&few, start, &bold, searcher, seeds)?;
        (run.report.latest, searcher) = (Some(look.mean.into()), look.searcher);
    }
    let checked = |model: LinearModel, searcher: &mut Searcher| {
        searcher.solves += data.len();
        Regrets::of([(&data, &model)]).map(|regrets| (model, regrets))
    };
    let step = |round: usize, regrets: &Regrets, searcher: &mut Searcher| Step {
        round,
        loss: Some(regrets.mean()),
        solver_calls: Some(std::mem::take(&mut searcher.solves) as u64),
        skipped: Some(std::mem::take(&mut searcher.skipped)),
        // The level is about as much work as a round.
        done: Some((round + 1) as f64 / (passes + 1) as f64),
        ..Step::default()
    };

    let before = checked(start.clone(), &mut searcher)?;
    let mut descent = Descent::new(&data, start, &units, searcher, seeds)?;
    let mut best = checked(descent.mean.clone(), &mut descent.searcher)?;
    if !best.1.beat(&before.1, 0.0) {
        descent = Descent::new(&data, start, &bold, descent.searcher, seeds)?;
        best = Some(checked(descent.mean.clone(), &mut descent.searcher)?)
            .filter(|own| own.1.beat(&before.1, 0.0))
            .unwrap_or(before);
    }
    run.record(step(0, &best.1, &mut descent.searcher), best.0.clone())?;
    run.stop(if best.1.mean() == 0.0 { StopReason::Converged } else { StopReason::PassLimit });
    for round in 1..=if best.1.mean() == 0.0 { 0 } else { passes } {
        let has_settled = descent.round()? < TRIFLE && round < passes;
        if has_settled || round == passes {
            let last = checked(descent.result()?, &mut descent.searcher)?;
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
