//! `bl-s`: Branch & Learn for unseen data.
//!
//! The exact minimum of the training loss fits its noise. This trainer reads the same exact loss, but moves to
//! where it is low on average, strays from a regression only as far as cross-validation bears out, and returns the
//! mean of the folds' models.

mod coarse;
mod directions;
mod fold;
mod search;
mod starts;

use ndarray::Array1;
use rayon::prelude::*;

use self::fold::Fold;
use self::search::Searcher;
use self::starts::on_roots;
use crate::baselines::ridge;
use crate::error::Result;
use crate::exact::{Dataset, Loss, Outcome};
use crate::history::{Fit, Monitor, Recorder, Step, StopReason};
use crate::method::Training;
use crate::model::LinearModel;
use crate::parallel::try_map;

const FOLDS: usize = 4;
/// How many runs of neighbouring instances the folds share out.
const RUNS: usize = 24;
/// The most rounds, unless the settings give a number of passes.
pub(super) const ROUNDS: usize = 8;
/// Past this many instances times coefficients there is data enough for one fold, and no time for more.
const LARGE: usize = 400_000;
/// Training goes on for this many rounds past the best so far, and one more.
const PATIENCE: usize = 2;
/// The standard errors by which a later or a plainer model must win on held-out data.
const EVIDENCE: f64 = 0.3;

/// The mean of the folds' models after a round, and the regrets on instances that their makers had not seen.
struct Checkpoint {
    model: LinearModel,
    regrets: Array1<f64>,
}

impl Checkpoint {
    /// Adds the folds' mean change to `start`. That was fitted to all the data, so it knows the elements and levels that
    /// a fold has not seen.
    fn new(start: &LinearModel, folds: &[Fold], valid: Option<&Dataset>) -> Result<Self> {
        let share = (folds.len() as f64).recip();
        let model =
            folds.iter().fold(start.clone(), |model, fold| model.moved(share, &fold.mean.moved(-1.0, &fold.start)));
        let held_out = folds.iter().map(|fold| (&fold.held_out, &fold.mean)).chain(valid.map(|valid| (valid, &model)));
        let outcomes: Vec<Vec<Outcome>> =
            held_out.map(|(data, model)| data.outcomes(model, Loss::PostHoc)).collect::<Result<_>>()?;
        Ok(Self { regrets: outcomes.iter().flatten().map(Outcome::regret).collect(), model })
    }

    fn regret(&self) -> f64 {
        self.regrets.mean().unwrap_or(0.0)
    }

    /// Whether `other` is better by more than the noise of the comparison.
    fn loses_to(&self, other: &Self) -> bool {
        let gains = &self.regrets - &other.regrets;
        self.regret() - other.regret() > EVIDENCE * gains.std(0.0) / (gains.len() as f64).sqrt()
    }
}

/// The earliest of `checkpoints` that the best does not clearly beat.
fn choose(checkpoints: &[Checkpoint]) -> Option<usize> {
    let best = checkpoints.iter().min_by(|a, b| a.regret().total_cmp(&b.regret()))?;
    checkpoints.iter().position(|checkpoint| !checkpoint.loses_to(best))
}

/// Training and held-out parts of `data`. Short runs of instances stay together, as neighbours are often alike, and
/// take turns, so that every fold sees every season.
fn split(data: &Dataset) -> Vec<(Dataset, Dataset)> {
    let count = data.len();
    let cut = |held_out: &dyn Fn(usize) -> bool| {
        (data.subset((0..count).filter(|&at| !held_out(at))), data.subset((0..count).filter(|&at| held_out(at))))
    };
    match count {
        _ if count < 2 * FOLDS => vec![(data.clone(), data.clone())],
        _ if count * data.layout().coefficient_count() > LARGE && count >= 400 => {
            vec![cut(&|at| at * 64 / count % 8 == 7)]
        }
        _ => (0..FOLDS).map(|fold| cut(&|at| at * count.min(RUNS) / count % FOLDS == fold)).collect(),
    }
}

/// Trains from `start` if the user has `given` it, and else from regressions of its own. `start` is the result if no
/// round beats it.
pub(super) fn fit(
    data: &Dataset,
    valid: Option<&Dataset>,
    start: &LinearModel,
    given: bool,
    settings: &Training,
    monitor: &Monitor<'_>,
) -> Result<Fit> {
    let mut recorder = Recorder::new(monitor);
    let searcher = Searcher::new(&monitor.budget);
    let mut checkpoints: Vec<Checkpoint> = Vec::new();
    let before = Some(data.mean_loss(start, Loss::PostHoc)?);
    let mut rounds = || -> Result<StopReason> {
        let (origin, mut folds, first) = begin(data, valid, start, given, settings, &searcher)?;
        checkpoints.push(first);
        for round in 0.. {
            let last = &checkpoints[round];
            let loss = Some(data.mean_loss(&last.model, Loss::PostHoc)?);
            let (valid_loss, skipped) = (Some(last.regret()), Some(searcher.take_skipped()));
            recorder.record(Step { round, loss, valid_loss, skipped, ..Step::default() }, &last.model);
            let gaining =
                |at: usize| checkpoints[..at].iter().all(|earlier| checkpoints[at].regret() < earlier.regret());
            if last.regret() == 0.0 || !(round.saturating_sub(PATIENCE)..=round).any(gaining) {
                break;
            }
            if round == settings.passes.unwrap_or(ROUNDS) {
                return Ok(StopReason::PassLimit);
            }
            folds.par_iter_mut().try_for_each(|fold| fold.advance(round, &searcher))?;
            checkpoints.push(Checkpoint::new(&origin, &folds, valid)?);
        }
        Ok(StopReason::NoValidGain)
    };
    let stop_reason = rounds().or_else(StopReason::from_error)?;
    checkpoints.truncate(recorder.history().len());
    // Where predictions are nearly perfect, a margin only costs.
    let mut model = start;
    if let Some(chosen) = choose(&checkpoints)
        && recorder.history()[chosen].loss < before
    {
        model = &checkpoints[chosen].model;
    }
    Ok(recorder.finish(model.clone(), stop_reason))
}

/// The start that does best on held-out data, with its folds. Unless it is `given`, `start` is plain ridge.
fn begin(
    data: &Dataset,
    valid: Option<&Dataset>,
    start: &LinearModel,
    given: bool,
    settings: &Training,
    searcher: &Searcher<'_>,
) -> Result<(LinearModel, Vec<Fold>, Checkpoint)> {
    let parts = split(data);
    let from = |origin: LinearModel, starts: Vec<LinearModel>| {
        let fold = |(number, ((train, held_out), start)): (usize, (&(Dataset, Dataset), LinearModel))| {
            Fold::new(train.clone(), held_out.clone(), start, (settings.seed, number as u64), searcher)
        };
        let folds: Vec<Fold> = try_map(parts.par_iter().zip(starts).enumerate(), fold)?;
        let checkpoint = Checkpoint::new(&origin, &folds, valid)?;
        Ok((origin, folds, checkpoint))
    };
    if given {
        return from(start.clone(), vec![start.clone(); parts.len()]);
    }
    let both = |(train, _): &(Dataset, Dataset)| {
        train.budget().check()?;
        let plain = ridge(train, settings.strength)?.0;
        Ok((on_roots(train, &plain, settings.strength)?, plain))
    };
    let (robust, plain) = try_map(parts.par_iter(), both)?.into_iter().unzip();
    let (robust, plain) = (from(on_roots(data, start, settings.strength)?, robust)?, from(start.clone(), plain)?);
    Ok(if robust.2.loses_to(&plain.2) { plain } else { robust })
}

fn root_mean_square(values: &Array1<f64>) -> f64 {
    (values.dot(values) / values.len().max(1) as f64).sqrt()
}
