//! Chooses the settings that the user left open, by trying them on validation data.

use std::sync::Mutex;

use itertools::{Itertools, iproduct};
use ndarray::Array1;
use ordered_float::OrderedFloat;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::intopt::{Barrier, IntOpt};
use super::objective::{Decisive, Mse, Rule};
use super::run::Run;
use super::sfge::Sfge;
use super::standardized::Standardized;
use super::{CacheRecords, ElementShare, Gradient};
use crate::baselines::{constant, ridge};
use crate::error::{Error, ErrorKind, Result};
use crate::exact::Dataset;
use crate::history::{Fit, Monitor, Step, StopReason};
use crate::method::{BlackboxLoss, Method, Start, Training};
use crate::model::LinearModel;
use crate::problem::lift;

/// Without `epochs`, a run may take about this many steps of Adam.
const STEPS: usize = 2000;
/// Without `learning_rate`, the noise of about this many steps is averaged out.
const AVERAGED: usize = 100;

/// The work of a gradient method, over all the settings that it tried.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort {
    /// How many settings it tried.
    pub runs: usize,
    /// Their epochs.
    pub epochs: usize,
    /// Their solver calls for gradients.
    pub solver_calls: u64,
    /// The epoch of the chosen run that the model is from.
    pub kept_epoch: usize,
}

/// The chosen run.
pub(crate) struct Descent {
    pub fit: Fit,
    pub start: LinearModel,
    pub settings: Training,
    pub effort: Effort,
    pub records: Option<CacheRecords>,
}

/// What all runs share.
struct Shared<'a> {
    features: Standardized,
    valid: Option<&'a Dataset>,
    init: Option<&'a LinearModel>,
    /// Each predicted parameter's standard deviation.
    spreads: Vec<f64>,
    /// What a prediction of one stands for in the first block.
    unit: f64,
    targets: Vec<Vec<f64>>,
    paths: Vec<Vec<usize>>,
}

/// Trains by the gradient method of `settings`.
pub(crate) fn descend(
    all: &Dataset,
    valid: Option<&Dataset>,
    settings: &Training,
    init: Option<&LinearModel>,
    monitor: &Monitor<'_>,
) -> Result<Descent> {
    if settings.method == Method::Blackbox
        && settings.loss == Some(BlackboxLoss::Hamming)
        && !all.task().schema().binary
    {
        return Err(Error::new(ErrorKind::Unsuited, "the Hamming loss needs decisions of 0 or 1; use `regret`")
            .under("train.loss"));
    }
    let spreads: Vec<f64> = (0..all.layout().blocks().len()).map(|block| spread(&all.truths(block))).collect();
    let plain = settings.learning_rate.is_some();
    let settings = &Training {
        scale_targets: settings.scale_targets.or(Some(!plain)),
        averaged: settings.averaged.or(Some(if plain { 1 } else { AVERAGED })),
        batch: settings.batch.or(Some(32)),
        ..settings.clone()
    };
    let candidates = candidates(settings, init.is_some(), spreads[0]);
    let shared = |data, valid| Shared::new(data, valid, settings, init, &spreads);
    let chooses = candidates.len() > 1 || keeps_best(settings);
    if !chooses || valid.is_some() {
        return choose(&shared(all, valid.filter(|_| chooses))?, &candidates, monitor);
    }

    // The hook sees the kept run alone, so each run's models wait until the choice is made.
    let models = [(); 2].map(|()| Mutex::new(Vec::new()));
    let [keep_part, keep_refit] = models.each_ref().map(|models| {
        move |_: &Step, model: &LinearModel| models.lock().expect("one run, one thread").push(model.clone())
    });
    let buffered = |keep| Monitor { budget: monitor.budget.clone(), hook: monitor.hook.map(|_| keep) };
    let (train, held_out) = hold_out(all, settings.seed);
    let mut part = choose(&shared(&train, Some(&held_out))?, &candidates, &buffered(&keep_part as _))?;

    // The choice is fitted again on all the data. Epochs and runs differ by chance, so the best on that data is kept.
    let (keep_best, epochs) = (keeps_best(settings), Some(part.fit.history.len() - 1));
    let again = Training { keep_best: Some(keep_best), epochs, ..part.settings.clone() };
    let refit = shared(all, keep_best.then_some(all)).and_then(|shared| {
        let to_beat = keep_best.then(|| shared.method(&again)?.0.validate(all, &part.fit.model)).transpose()?;
        Ok((shared.run(&again, &buffered(&keep_refit as _))?, to_beat))
    });
    let refit = match refit {
        Ok((mut refit, to_beat)) => {
            let Effort { runs, epochs, solver_calls, .. } = part.effort;
            part.effort = Effort {
                runs: runs + 1,
                epochs: epochs + refit.effort.epochs,
                solver_calls: solver_calls + refit.effort.solver_calls,
                ..part.effort
            };
            refit.fit.history.iter_mut().for_each(|step| step.loss = step.valid_loss.take());
            let is_whole = refit.fit.stop_reason == StopReason::EpochLimit;
            if !is_whole {
                part.fit.stop_reason = refit.fit.stop_reason;
            }
            (refit.fit.stop_reason, refit.effort) =
                (part.fit.stop_reason, Effort { kept_epoch: refit.effort.kept_epoch, ..part.effort });
            (is_whole && refit.fit.history[refit.effort.kept_epoch].loss <= to_beat).then_some(refit)
        }
        Err(error) => {
            part.fit.stop_reason = StopReason::from_error(error)?;
            None
        }
    };
    (part.settings.epochs, part.settings.keep_best) = (settings.epochs, settings.keep_best);
    let (models, kept) =
        (models[usize::from(refit.is_some())].lock().expect("training is over"), refit.unwrap_or(part));
    monitor
        .hook
        .iter()
        .for_each(|hook| kept.fit.history.iter().zip(&*models).for_each(|(step, model)| hook(step, model)));
    Ok(kept)
}

/// The run of `candidates` that does best on the validation data.
fn choose(shared: &Shared<'_>, candidates: &[Training], monitor: &Monitor<'_>) -> Result<Descent> {
    if let [only] = candidates {
        return shared.run(only, monitor);
    }
    // The hook sees the chosen run alone, so each run's models wait until the choice is made.
    let try_out = |candidate: &Training| {
        let models = Mutex::new(Vec::new());
        let keep = |_: &Step, model: &LinearModel| models.lock().expect("one run, one thread").push(model.clone());
        let run = shared
            .run(candidate, &Monitor { budget: monitor.budget.clone(), hook: monitor.hook.map(|_| &keep as _) })?;
        Ok((run, models.into_inner().expect("one run, one thread")))
    };
    let (runs, errors): (Vec<(Descent, Vec<LinearModel>)>, Vec<Error>) =
        candidates.par_iter().map(try_out).collect::<Vec<_>>().into_iter().partition_result();
    let mut reasons = runs.iter().map(|(run, _)| run.fit.stop_reason).collect_vec();
    for error in errors {
        reasons.push(if runs.is_empty() { return Err(error) } else { StopReason::from_error(error)? });
    }
    let (epochs, solver_calls) =
        runs.iter().fold((0, 0), |sum, (run, _)| (sum.0 + run.effort.epochs, sum.1 + run.effort.solver_calls));
    let cut_short =
        reasons.into_iter().find(|reason| matches!(reason, StopReason::TimeLimit | StopReason::Interrupted));
    let regret = |run: &Descent| run.fit.history[run.effort.kept_epoch].valid_loss.map(OrderedFloat);
    let (mut best, models) = runs.into_iter().min_by_key(|(run, _)| regret(run)).expect("there are candidates");
    if let Some(hook) = monitor.hook {
        best.fit.history.iter().zip(&models).for_each(|(step, model)| hook(step, model));
    }
    best.fit.stop_reason = cut_short.unwrap_or(best.fit.stop_reason);
    Ok(Descent { effort: Effort { runs: candidates.len(), epochs, solver_calls, ..best.effort }, ..best })
}

fn keeps_best(settings: &Training) -> bool {
    settings.keep_best.unwrap_or(settings.epochs.is_none())
}

/// The standard deviation of a true parameter, or its size if it does not vary, or else one.
fn spread(values: &Array1<f64>) -> f64 {
    let size = values.mean().unwrap_or(0.0).abs();
    [values.std(0.0), size].into_iter().find(|&spread| spread > 1e-9 * size).unwrap_or(1.0)
}

/// Four fifths of `data` to train on, and a fifth to choose on. Too few instances serve as both.
fn hold_out(data: &Dataset, seed: u64) -> (Dataset, Dataset) {
    let mut order: Vec<usize> = (0..data.len()).collect();
    order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
    match order.split_at(data.len() / 5) {
        ([], _) => (data.clone(), data.clone()),
        (valid, train) => (data.subset(train.iter().copied()), data.subset(valid.iter().copied())),
    }
}

/// `settings`, with each combination of those that it leaves open.
fn candidates(settings: &Training, has_init: bool, spread: f64) -> Vec<Training> {
    let open = |given: Option<f64>, applies: bool, choices: &[f64]| match given {
        None if applies => choices.iter().copied().map(Some).collect(),
        _ => vec![given],
    };
    let method = settings.method;
    let unit = if settings.scale_targets == Some(true) { 1.0 } else { spread };
    let rates = open(settings.learning_rate, true, &[0.003, 0.015, 0.075].map(|rate| rate * unit));
    // The Hamming loss pushes by λ itself, and the regret loss by λ times the true values.
    let push = if settings.loss == Some(BlackboxLoss::Hamming) { spread } else { 1.0 };
    let lambdas = open(settings.lambda, method == Method::Blackbox, &[0.3, 2.0, 12.0].map(|lambda| lambda * push));
    let sigmas = open(settings.sigma, method == Method::Sfge, &[0.1, 0.5]);
    let starts = match (settings.start, settings.learning_rate) {
        _ if has_init => vec![None],
        (Some(start), _) => vec![Some(start)],
        (None, Some(_)) => vec![Some(Start::Random)],
        (None, None) if method == Method::Mse => vec![Some(Start::Mean)],
        (None, None) if matches!(method, Method::IntoptC | Method::Sfge) => vec![Some(Start::Ridge)],
        (None, None) => vec![Some(Start::Ridge), Some(Start::Random)],
    };
    let candidate =
        |(learning_rate, lambda, sigma, start)| Training { learning_rate, lambda, sigma, start, ..settings.clone() };
    iproduct!(rates, lambdas, sigmas, starts).map(candidate).collect()
}

impl<'a> Shared<'a> {
    fn new(
        data: &Dataset,
        valid: Option<&'a Dataset>,
        settings: &Training,
        init: Option<&'a LinearModel>,
        spreads: &[f64],
    ) -> Result<Self> {
        let units = if settings.scale_targets == Some(true) { spreads.to_vec() } else { vec![1.0; spreads.len()] };
        let targets = match settings.method {
            Method::Spo | Method::Blackbox => {
                data.map(0..data.len(), |_, instance| data.task().solve(&lift(&instance.truth)))?
            }
            _ => Vec::new(),
        };
        let paths = if settings.method == Method::IntoptC { data.task().packing()? } else { Vec::new() };
        let (unit, features) = (units[0], data.regress(move |data| Standardized::new(data, &units))?);
        Ok(Self { features, targets, paths, unit, valid, init, spreads: spreads.to_vec() })
    }

    fn run(&self, candidate: &Training, monitor: &Monitor<'_>) -> Result<Descent> {
        let data = self.features.data();
        let mut random = ChaCha8Rng::seed_from_u64(candidate.seed);
        let weights = match (self.init, candidate.start) {
            (Some(init), _) => self.features.weights(init),
            (None, Some(Start::Ridge)) => self.features.weights(&ridge(data, candidate.strength)?.0),
            // `mse` starts at the mean, as our small steps would take long to reach targets far from zero.
            (None, Some(Start::Mean)) => {
                let means = self.features.weights(&constant(data));
                means.into_iter().zip(self.features.fan_ins()).map(|(mean, free)| free.map_or(0.0, |_| mean)).collect()
            }
            (None, _) => {
                // As PyTorch starts a linear layer, or smaller where the targets are in our units.
                let size = if candidate.scale_targets == Some(true) { 0.1 } else { 1.0 };
                let mut draw = |fan_in: usize| size * random.random_range(-1.0..1.0) / (fan_in.max(1) as f64).sqrt();
                self.features.fan_ins().map(|fan_in| fan_in.map_or(0.0, &mut draw)).collect()
            }
        };
        let start = self.features.model(&weights);
        let (batch, rate) = (candidate.batch.unwrap_or(32), candidate.learning_rate.expect("candidates have a rate"));
        let epochs = candidate.epochs.unwrap_or_else(|| STEPS.div_ceil(data.len().div_ceil(batch)).clamp(20, 200));
        let (mut method, slope_size) = self.method(candidate)?;
        let run = Run {
            features: &self.features,
            valid: self.valid,
            keep_best: keeps_best(candidate),
            patience: if candidate.epochs.is_some() { usize::MAX } else { epochs / 3 },
            averaged: candidate.averaged.unwrap_or(1),
            gradient_size: slope_size * self.unit,
            epochs: match (candidate.epochs, candidate.max_epochs) {
                (Some(_), Some(most)) => epochs.min(most),
                (_, most) => most.unwrap_or(epochs),
            },
            batch,
            rate,
        };
        let (fit, kept_epoch) = run.descend(weights, &mut *method, &mut random, monitor)?;
        let solver_calls = fit.history.iter().filter_map(|step| step.solver_calls).sum();
        let effort = Effort { runs: 1, epochs: fit.history.len() - 1, solver_calls, kept_epoch };
        let with_shares = |records| match self.element_shares(&fit.model) {
            Err(error) if error.is_stop() => Ok(records),
            elements => Ok(CacheRecords { elements: elements?, ..records }),
        };
        let records = method.into_records().map(with_shares).transpose()?;
        // With these, a run goes straight to the same model.
        let strength = candidate.strength.filter(|_| candidate.start == Some(Start::Ridge));
        let settings = Training { epochs: Some(kept_epoch), keep_best: Some(false), strength, ..candidate.clone() };
        Ok(Descent { fit, start, settings, effort, records })
    }

    /// The method of `candidate`, and about how large its gradient in a prediction is.
    fn method<'b>(&'b self, candidate: &'b Training) -> Result<(Box<dyn Gradient + 'b>, f64)> {
        let (data, spread) = (self.features.data(), self.spreads[0]);
        let decisive = |rule| Ok(Box::new(Decisive { oracle: Oracle::new(data, &self.targets, candidate)?, rule }));
        Ok(match (candidate.method, candidate.lambda) {
            (Method::Spo, _) => (decisive(Rule::Spo)?, 1.0),
            (Method::Blackbox, Some(lambda)) => {
                (decisive(Rule::Blackbox { lambda, loss: candidate.loss.unwrap_or_default() })?, lambda.recip())
            }
            (Method::IntoptC, _) => {
                // The paper's μ is for capacities like its own. Others get the same μ in proportion.
                let mu = candidate.mu.unwrap_or(1e-3 * spread / spread.clamp(1.0, 100.0));
                let barrier = Barrier {
                    paths: &self.paths,
                    mu,
                    floor: 1e-3 * spread,
                    rate: data.task().scaling_rate().unwrap_or(0.0),
                };
                (Box::new(IntOpt { data, barrier, calls: 0 }), 1.0)
            }
            (Method::Sfge, _) => {
                let deviations = self
                    .spreads
                    .iter()
                    .map(|spread| spread * candidate.sigma.expect("candidates have a sigma"))
                    .collect();
                (Box::new(Sfge::new(data, deviations, candidate.samples.unwrap_or(2), candidate.seed)), spread.recip())
            }
            _ => (Box::new(Mse(data)), self.spreads.iter().copied().fold(spread, f64::min).powi(2) / spread),
        })
    }

    fn element_shares(&self, model: &LinearModel) -> Result<Vec<ElementShare>> {
        let data = self.features.data();
        let decided = data.map(0..data.len(), |_, instance| {
            data.task().solve(&lift(&data.layout().parameters_of(model, instance)?))
        })?;
        let share = |decisions: &[Vec<f64>], element: usize| {
            decisions
                .iter()
                .filter_map(|amounts| amounts.get(element))
                .copied()
                .collect::<Array1<f64>>()
                .mean()
                .unwrap_or(0.0)
        };
        let elements = decided.iter().map(Vec::len).max().unwrap_or(0);
        Ok((0..elements)
            .map(|element| ElementShare { truly: share(&self.targets, element), predicted: share(&decided, element) })
            .collect())
    }
}
