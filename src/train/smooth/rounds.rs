//! The rounds of all folds, and the choice among them.

use rayon::prelude::*;

use super::descent::Descent;
use super::regrets::Regrets;
use super::search::Searcher;
use super::starts::Starts;
use crate::data::{Dataset, Folds};
use crate::error::Result;
use crate::model::LinearModel;
use crate::parallel::try_map;
use crate::train::{Run, Step, StopReason};

const FOLDS: usize = 4;
/// How many runs of neighbouring instances the folds share out.
const RUNS: usize = 24;
/// Past this many instances times coefficients there is data enough for one fold, and no time for more.
const LARGE: usize = 100_000;
/// That one fold needs this many instances. So do the two folds that are enough under a linear objective.
const LARGE_INSTANCES: usize = 400;
/// It holds out one in eight of 64 runs.
const LARGE_SPLIT: (usize, usize) = (8, 64);
/// With this many instances for each coefficient, a start gains nothing from having seen the held-out ones.
const VAST: usize = 2_000;
/// Training goes on for this many rounds past the best so far, and one more.
const PATIENCE: usize = 2;
/// The standard errors by which a later or a plainer model must win on held-out data.
const EVIDENCE: f64 = 0.3;
/// Under a linear objective, more rounds seldom do harm, and a few held-out instances often say that they do. So all
/// are made, and a later one is dropped only if it loses by this many.
const HARM: f64 = 1.0;

struct Fold {
    descent: Descent,
    held_out: Dataset,
    start: LinearModel,
    latest: LinearModel,
}

/// The mean of the folds' models after a round, and the regrets on instances that their makers had not seen.
struct Checkpoint {
    model: LinearModel,
    regrets: Regrets,
}

impl Checkpoint {
    /// Adds the folds' mean change to `start`. That was fitted to all the data, so it knows the elements and levels that
    /// a fold has not seen.
    fn new(start: &LinearModel, folds: &[Fold], valid: Option<&Dataset>) -> Result<Self> {
        let share = (folds.len() as f64).recip();
        let model =
            folds.iter().fold(start.clone(), |model, fold| model.moved(share, &fold.latest.moved(-1.0, &fold.start)));
        let held_out =
            folds.iter().map(|fold| (&fold.held_out, &fold.latest)).chain(valid.map(|valid| (valid, &model)));
        Ok(Self { regrets: Regrets::of(held_out)?, model })
    }
}

/// The earliest of `checkpoints` that the best does not clearly beat or, if the search `is_steady`, the latest.
fn choose(checkpoints: &[Checkpoint], is_steady: bool) -> Option<usize> {
    let best = checkpoints.iter().min_by(|a, b| a.regrets.mean().total_cmp(&b.regrets.mean()))?;
    match is_steady {
        true => checkpoints.iter().rposition(|own| !best.regrets.beat(&own.regrets, HARM)),
        false => checkpoints.iter().position(|own| !best.regrets.beat(&own.regrets, EVIDENCE)),
    }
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
        let folds = if data.is_linear() && count >= LARGE_INSTANCES { 2 } else { FOLDS };
        (0..folds).map(|fold| data.split(&Folds::dealt(count, folds, count.min(RUNS)), fold)).collect()
    }
}

/// Trains for at most so many `passes`. The regrets are those of the chosen round on held-out data.
pub(super) fn train(run: &mut Run<'_>, starts: &Starts, passes: usize) -> Result<(LinearModel, Regrets)> {
    let (data, valid) = (&run.data.clone(), run.valid.clone());
    let mut best = (data.evaluate(&starts.all[0])?.mean_regret, starts.all[0].clone());
    let (before, (origin, mut folds, first)) = (best.clone(), begin(run, starts)?);
    let (mut checkpoints, mut losses) = (vec![first], Vec::new());
    for round in 0.. {
        let regret = |at: usize| checkpoints[at].regrets.mean();
        losses.push(data.evaluate(&checkpoints[round].model)?.mean_regret);
        // Where predictions are nearly perfect, a margin only costs.
        let chosen = choose(&checkpoints, data.is_linear()).filter(|&chosen| losses[chosen] < before.0);
        best = chosen.map_or_else(|| before.clone(), |chosen| (losses[chosen], checkpoints[chosen].model.clone()));
        let step = Step {
            valid_loss: Some(regret(round)),
            skipped: Some(folds.iter_mut().map(|fold| std::mem::take(&mut fold.descent.searcher.skipped)).sum()),
            done: Some((round + 1) as f64 / (passes as f64 + 1.0)),
            ..Step::new(round, losses[round])
        };
        run.record(step, best.1.clone())?;
        let is_gain = |at: usize| (0..at).all(|earlier| regret(at) < regret(earlier));
        let is_gaining = data.is_linear() || (round.saturating_sub(PATIENCE)..=round).any(is_gain);
        let has_settled = regret(round) == 0.0 || !is_gaining;
        if has_settled || round == passes {
            run.stop(if has_settled { StopReason::NoValidGain } else { StopReason::PassLimit });
            break;
        }
        try_map(folds.par_iter_mut(), |fold| {
            fold.descent.round()?;
            fold.descent.result().map(|model| fold.latest = model)
        })?;
        checkpoints.push(Checkpoint::new(&origin, &folds, valid.as_ref())?);
    }
    let chosen = choose(&checkpoints, data.is_linear()).unwrap_or(0);
    Ok((best.1, checkpoints.swap_remove(chosen).regrets))
}

/// The start that does best on held-out data, with its folds at their best level.
fn begin(run: &Run<'_>, starts: &Starts) -> Result<(LinearModel, Vec<Fold>, Checkpoint)> {
    let (valid, seed, parts) = (run.valid(), run.seed(), split(run.data()));
    let is_vast = run.data().len() >= VAST * run.data().layout().coefficient_count();
    let own = try_map(parts.par_iter(), |part| if is_vast { Ok(starts.all.clone()) } else { starts.on(&part.0) })?;
    let units = starts.units(run.data());
    let from = |which: usize| {
        let fold = |(number, (train, held_out)): (usize, &(Dataset, Dataset))| {
            let start = own[number][which].clone();
            let descent = Descent::new(train, &start, &units, Searcher::default(), (seed, number as u64))?;
            Ok(Fold { latest: descent.mean.clone(), descent, held_out: held_out.clone(), start })
        };
        let folds: Vec<Fold> = try_map(parts.par_iter().enumerate(), fold)?;
        Checkpoint::new(&starts.all[which], &folds, valid)
            .map(|checkpoint| (starts.all[which].clone(), folds, checkpoint))
    };
    (1..starts.all.len()).try_fold(from(0)?, |earlier, which| {
        from(which).map(|later| if earlier.2.regrets.beat(&later.2.regrets, EVIDENCE) { earlier } else { later })
    })
}
