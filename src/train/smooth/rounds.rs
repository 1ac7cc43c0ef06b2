//! The rounds of all folds.

use rayon::prelude::*;

use super::choice::{Checkpoint, choose};
use super::descent::Descent;
use super::regrets::Regrets;
use super::search::Searcher;
use super::starts::Starts;
use super::teacher::{self, Teacher};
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
/// The standard errors by which a plainer start must win on held-out data.
const EVIDENCE: f64 = 0.3;
/// The rounds before a teacher is tried. One that beats only a poor start would hold the search back.
const UNTAUGHT: usize = 2;
/// The standard errors by which it must beat their result, unless it is far more accurate than ridge.
const MASTERY: f64 = 2.0;

struct Fold {
    descent: Descent,
    held_out: Dataset,
    start: LinearModel,
    latest: LinearModel,
}

/// The folds' mean change, added to `start`. That was fitted to all the data, so it knows the elements and levels that
/// a fold has not seen.
fn checkpoint(start: &LinearModel, folds: &[Fold], valid: Option<&Dataset>) -> Result<Checkpoint> {
    let share = (folds.len() as f64).recip();
    let model =
        folds.iter().fold(start.clone(), |model, fold| model.moved(share, &fold.latest.moved(-1.0, &fold.start)));
    let held_out = folds.iter().map(|fold| (&fold.held_out, &fold.latest)).chain(valid.map(|valid| (valid, &model)));
    Ok(Checkpoint { regrets: Regrets::of(held_out)?, model })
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

/// Trains for at most so many `passes`. The regrets are those of the chosen rounds on held-out data.
pub(super) fn train(run: &mut Run<'_>, starts: &Starts, passes: usize) -> Result<(LinearModel, Regrets)> {
    let (data, valid) = (&run.data.clone(), run.valid.clone());
    let before = (data.evaluate(&starts.all[0])?.mean_regret, starts.all[0].clone());
    let (origin, mut folds, first) = begin(run, starts)?;
    let mut checkpoints = vec![first];
    loop {
        let (round, chosen) = (checkpoints.len() - 1, choose(&checkpoints, data.is_linear()));
        let regret = |at: usize| checkpoints[at].regrets.mean();
        let own = data.evaluate(&chosen.model)?.mean_regret;
        // Where predictions are nearly perfect, a margin only costs.
        let (loss, best) = if own < before.0 { (own, chosen.model) } else { before.clone() };
        let step = Step {
            valid_loss: Some(regret(round)),
            skipped: Some(folds.iter_mut().map(|fold| std::mem::take(&mut fold.descent.searcher.skipped)).sum()),
            done: Some((round + 1) as f64 / (passes as f64 + 1.0)),
            ..Step::new(round, loss)
        };
        run.record(step, best.clone())?;
        let is_gain = |at: usize| (0..at).all(|earlier| regret(at) < regret(earlier));
        let is_gaining = data.is_linear() || (round.saturating_sub(PATIENCE)..=round).any(is_gain);
        let has_settled = regret(round) == 0.0 || !is_gaining;
        if has_settled || round == passes {
            run.stop(if has_settled { StopReason::NoValidGain } else { StopReason::PassLimit });
            return Ok((best, chosen.regrets));
        }
        if round == UNTAUGHT {
            teach(run, starts, &mut folds, &checkpoints[round].regrets)?;
        }
        try_map(folds.par_iter_mut(), |fold| {
            fold.descent.round()?;
            fold.descent.result().map(|model| fold.latest = model)
        })?;
        checkpoints.push(checkpoint(&origin, &folds, valid.as_ref())?);
    }
}

/// Gives each of the `folds` a teacher, if on held-out data those do far better than the `latest` regrets.
fn teach(run: &Run<'_>, starts: &Starts, folds: &mut [Fold], latest: &Regrets) -> Result<()> {
    let Some(strengths) = &starts.teaching else { return Ok(()) };
    let Some(links) = teacher::links(run.data(), &starts.all[0], strengths)? else { return Ok(()) };
    let teachers = try_map(folds.par_iter(), |fold| Teacher::fit(&fold.descent.data, &links, strengths))?;
    // The first teacher also stands for all on the validation data.
    let held_out = folds.iter().map(|fold| &fold.held_out).chain(run.valid());
    let own = Regrets::of(held_out.zip(teachers.iter().cycle()))?;
    let is_accurate = teachers[0].halves_error(&starts.all[0], &folds[0].held_out);
    if own.beat(latest, if is_accurate { 0.0 } else { MASTERY }) {
        try_map(folds.par_iter_mut().zip(&teachers), |(fold, teacher)| fold.descent.learn_from(teacher))?;
    }
    Ok(())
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
        checkpoint(&starts.all[which], &folds, valid).map(|checkpoint| (starts.all[which].clone(), folds, checkpoint))
    };
    (1..starts.all.len()).try_fold(from(0)?, |earlier, which| {
        from(which).map(|later| if earlier.2.regrets.beat(&later.2.regrets, EVIDENCE) { earlier } else { later })
    })
}
