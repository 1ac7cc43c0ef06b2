//! The rounds of all folds, and the choice among them.

use ndarray::Array1;
use rayon::prelude::*;

use super::fold::Fold;
use super::search::Searcher;
use super::starts::on_roots;
use crate::data::{Dataset, Folds};
use crate::error::Result;
use crate::model::LinearModel;
use crate::parallel::try_map;
use crate::problem::{Loss, Outcome};
use crate::train::{Run, Step, StopReason, ridge};

const FOLDS: usize = 4;
/// How many runs of neighbouring instances the folds share out.
const RUNS: usize = 24;
/// Past this many instances times coefficients there is data enough for one fold, and no time for more.
const LARGE: usize = 400_000;
/// That one fold needs this many instances, and holds out one in eight of 64 runs.
const LARGE_INSTANCES: usize = 400;
const LARGE_SPLIT: (usize, usize) = (8, 64);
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
    let (parts, runs) = LARGE_SPLIT;
    if count < 2 * FOLDS {
        vec![(data.clone(), data.clone())]
    } else if count * data.layout().coefficient_count() > LARGE && count >= LARGE_INSTANCES {
        vec![data.split(&Folds::dealt(count, parts, runs), parts - 1)]
    } else {
        (0..FOLDS).map(|fold| data.split(&Folds::dealt(count, FOLDS, count.min(RUNS)), fold)).collect()
    }
}

/// Trains from `start` for at most so many `passes`. The regressions that it tries have this `strength`.
pub(super) fn train(
    run: &mut Run<'_>,
    start: &LinearModel,
    passes: usize,
    strength: Option<f64>,
) -> Result<LinearModel> {
    let (data, valid, searcher) = (&run.data.clone(), run.valid.clone(), Searcher::default());
    let (before, mut checkpoints) = (data.evaluate(start)?.mean_regret, Vec::<Checkpoint>::new());
    let mut rounds = || -> Result<StopReason> {
        let (origin, mut folds, first) = begin(run, start, strength, &searcher)?;
        checkpoints.push(first);
        for round in 0.. {
            let last = &checkpoints[round];
            let step = Step::new(round, data.evaluate(&last.model)?.mean_regret);
            let (valid_loss, skipped) = (Some(last.regret()), Some(searcher.take_skipped()));
            run.record(Step { valid_loss, skipped, ..step }, last.model.clone())?;
            let gaining =
                |at: usize| checkpoints[..at].iter().all(|earlier| checkpoints[at].regret() < earlier.regret());
            if last.regret() == 0.0 || !(round.saturating_sub(PATIENCE)..=round).any(gaining) {
                break;
            }
            if round == passes {
                return Ok(StopReason::PassLimit);
            }
            folds.par_iter_mut().try_for_each(|fold| fold.advance(round, &searcher))?;
            checkpoints.push(Checkpoint::new(&origin, &folds, valid.as_ref())?);
        }
        Ok(StopReason::NoValidGain)
    };
    let stop_reason = rounds().or_else(StopReason::from_error)?;
    run.stop(stop_reason);
    let history = &run.report.history;
    // Where predictions are nearly perfect, a margin only costs.
    let chosen = choose(&checkpoints[..history.len()]).filter(|&chosen| history[chosen].loss < Some(before));
    Ok(chosen.map_or_else(|| start.clone(), |chosen| checkpoints.swap_remove(chosen).model))
}

/// The start that does best on held-out data, with its folds. Unless the user gave it, `start` is plain ridge.
fn begin(
    run: &Run<'_>,
    start: &LinearModel,
    strength: Option<f64>,
    searcher: &Searcher,
) -> Result<(LinearModel, Vec<Fold>, Checkpoint)> {
    let (data, valid, seed, parts) = (run.data(), run.valid(), run.seed(), split(run.data()));
    let from = |origin: LinearModel, starts: Vec<LinearModel>| {
        let fold = |(number, ((train, held_out), start)): (usize, (&(Dataset, Dataset), LinearModel))| {
            Fold::new(train.clone(), held_out.clone(), start, (seed, number as u64), searcher)
        };
        let folds: Vec<Fold> = try_map(parts.par_iter().zip(starts).enumerate(), fold)?;
        let checkpoint = Checkpoint::new(&origin, &folds, valid)?;
        Ok((origin, folds, checkpoint))
    };
    if run.init.is_some() {
        return from(start.clone(), vec![start.clone(); parts.len()]);
    }
    let both = |(train, _): &(Dataset, Dataset)| {
        train.budget().check()?;
        let plain = ridge(train, strength)?.0;
        Ok((on_roots(train, &plain, strength)?, plain))
    };
    let (robust, plain) = try_map(parts.par_iter(), both)?.into_iter().unzip();
    let (robust, plain) = (from(on_roots(data, start, strength)?, robust)?, from(start.clone(), plain)?);
    Ok(if robust.2.loses_to(&plain.2) { plain } else { robust })
}
