//! Chooses the settings that the user left open, by trying them on validation data.

use std::sync::Mutex;

use itertools::iproduct;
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
    features: Standardized<'a>,
    valid: Option<&'a Dataset>,
    settings: &'a Training,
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
    let candidates = candidates(settings, init.is_some(), spreads[0]);
    let chooses = candidates.len() > 1 || keeps_best(settings);
    let split = (chooses && valid.is_none()).then(|| hold_out(all, settings.seed));
    let (data, valid) = split.as_ref().map_or((all, valid.filter(|_| chooses)), |(data, valid)| (data, Some(valid)));

    // A given rate is for targets as they are. Ours are for targets of spread one.
    let units = if settings.learning_rate.is_some() { vec![1.0; spreads.len()] } else { spreads.clone() };
    let needs_targets = matches!(settings.method, Method::Spo | Method::Blackbox);
    let shared = Shared {
        features: Standardized::new(data, &units),
        targets: data.map(0..if needs_targets { data.len() } else { 0 }, |_, instance| {
            data.task().solve(&lift(&instance.truth))
        })?,
        paths: if settings.method == Method::IntoptC { data.task().packing()? } else { Vec::new() },
        unit: units[0],
        valid,
        settings,
        init,
        spreads,
    };
    if let [only] = &candidates[..] {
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
    let runs: Vec<(Descent, Vec<LinearModel>)> = candidates.par_iter().map(try_out).collect::<Result<_>>()?;
    let (epochs, solver_calls) =
        runs.iter().fold((0, 0), |sum, (run, _)| (sum.0 + run.effort.epochs, sum.1 + run.effort.solver_calls));
    let cut_short = runs
        .iter()
        .map(|(run, _)| run.fit.stop_reason)
        .find(|reason| matches!(reason, StopReason::TimeLimit | StopReason::Interrupted));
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

/// `settings`, with each combination of those that it leaves open. Open rates are for targets of spread one.
fn candidates(settings: &Training, has_init: bool, spread: f64) -> Vec<Training> {
    let open = |given: Option<f64>, applies: bool, choices: &[f64]| match given {
        None if applies => choices.iter().copied().map(Some).collect(),
        _ => vec![given],
    };
    let method = settings.method;
    let rates = open(settings.learning_rate, true, &[0.003, 0.015, 0.075]);
    // The Hamming loss pushes by λ itself, and the regret loss by λ times the true values.
    let push = if settings.loss == Some(BlackboxLoss::Hamming) { spread } else { 1.0 };
    let lambdas = open(settings.lambda, method == Method::Blackbox, &[0.3, 2.0, 12.0].map(|lambda| lambda * push));
    let sigmas = open(settings.sigma, method == Method::Sfge, &[0.1, 0.5]);
    let starts = match (settings.start, settings.learning_rate) {
        _ if has_init => vec![None],
        (Some(start), _) => vec![Some(start)],
        (None, Some(_)) => vec![Some(Start::Random)],
        (None, None) if method == Method::Mse => vec![None],
        (None, None) if matches!(method, Method::IntoptC | Method::Sfge) => vec![Some(Start::Ridge)],
        (None, None) => vec![Some(Start::Ridge), Some(Start::Random)],
    };
    let candidate =
        |(learning_rate, lambda, sigma, start)| Training { learning_rate, lambda, sigma, start, ..settings.clone() };
    iproduct!(rates, lambdas, sigmas, starts).map(candidate).collect()
}

impl Shared<'_> {
    fn run(&self, candidate: &Training, monitor: &Monitor<'_>) -> Result<Descent> {
        let data = self.features.data();
        let mut random = ChaCha8Rng::seed_from_u64(candidate.seed);
        let weights = match (self.init, candidate.start) {
            (Some(init), _) => self.features.weights(init),
            (None, Some(Start::Ridge)) => self.features.weights(&ridge(data, candidate.strength).0),
            // `mse` starts at the mean, as our small steps would take long to reach targets far from zero.
            (None, None) => {
                let means = self.features.weights(&constant(data));
                means.into_iter().zip(self.features.fan_ins()).map(|(mean, free)| free.map_or(0.0, |_| mean)).collect()
            }
            (None, _) => {
                // As PyTorch starts a linear layer, or smaller where the targets are in our units.
                let size = if self.settings.learning_rate.is_some() { 1.0 } else { 0.1 };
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
            averaged: if self.settings.learning_rate.is_some() { 1 } else { AVERAGED },
            gradient_size: slope_size * self.unit,
            epochs,
            batch,
            rate,
        };
        let (fit, kept_epoch) = run.descend(weights, &mut *method, &mut random, monitor)?;
        let solver_calls = fit.history.iter().filter_map(|step| step.solver_calls).sum();
        let effort = Effort { runs: 1, epochs: fit.history.len() - 1, solver_calls, kept_epoch };
        let records = method
            .into_records()
            .map(|records| Ok(CacheRecords { elements: self.element_shares(&fit.model)?, ..records }))
            .transpose()?;
        let settings = Training { learning_rate: Some(rate * self.unit), batch: Some(batch), ..candidate.clone() };
        Ok(Descent { fit, start, settings, effort, records })
    }

    /// The method of `candidate`, and about how large its gradient in a prediction is.
    fn method<'a>(&'a self, candidate: &'a Training) -> Result<(Box<dyn Gradient + 'a>, f64)> {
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
