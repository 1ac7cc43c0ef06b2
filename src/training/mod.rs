//! From settings to a trained model: the one entry to all methods.

mod smooth;

use std::sync::Arc;
use std::time::Instant;

use clap::ValueEnum;
use itertools::Itertools;

use crate::baselines::{self, CacheRecords, Effort, Regressors};
use crate::error::{Error, ErrorKind, Result};
use crate::exact::{Dataset, Loss, coordinate_descent};
use crate::history::{Fit, Monitor, Step, StopReason};
use crate::method::{Method, Training};
use crate::model::{Features, Layout, LinearModel, Predictor};

/// The passes of `bl-c` and `bl`, unless the settings give a number.
const PASSES: usize = 10;

/// A trained predictor.
#[derive(Clone)]
pub enum Model {
    /// A linear model.
    Linear(LinearModel),
    /// Trees, neighbours or networks.
    Regressors(Regressors),
}

impl Model {
    /// What it predicts, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        match self {
            Self::Linear(model) => model.layout(),
            Self::Regressors(model) => model.layout(),
        }
    }

    /// The linear model, for uses that need coefficients.
    pub fn linear(&self) -> Result<&LinearModel> {
        match self {
            Self::Linear(model) => Ok(model),
            Self::Regressors(_) => {
                Err(Error::input("this needs a linear model, and the one given has no coefficients"))
            }
        }
    }
}

impl Predictor for Model {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        match self {
            Self::Linear(model) => model.predict(block, features),
            Self::Regressors(model) => model.predict(block, features),
        }
    }
}

/// What training gives.
#[derive(Clone)]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The model that the method started from, if it is one that improves on a start.
    pub start: Option<LinearModel>,
    /// Whether training ended before its first step, so that the model is only the start.
    pub only_start: bool,
    /// The settings that the method used, with those that it chose filled in. They give the same model again.
    pub settings: Training,
    /// The steps that led to the model.
    pub history: Vec<Step>,
    /// Why training ended.
    pub stop_reason: StopReason,
    /// How long it took.
    pub seconds: f64,
    /// A gradient method's epochs and solver calls.
    pub effort: Option<Effort>,
    /// The solution cache's records, if the settings ask for them.
    pub records: Option<CacheRecords>,
}

impl Trained {
    /// What the user should know of how it went.
    pub fn warning(&self) -> Option<String> {
        if self.only_start {
            let method = self.settings.method;
            return Some(format!("{method} ended before its first step, so the model is only its start"));
        }
        let skipped: usize = self.history.iter().filter_map(|step| step.skipped).sum();
        (skipped > 0).then(|| {
            format!(
                "bl-s skipped {skipped} search(es) that were past a limit; on a knapsack, rounding the weights helps"
            )
        })
    }
}

/// What a run of training may have beside its data and settings.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// Data on which to choose settings. Without it, methods that need some hold out part of the training data.
    pub valid: Option<&'a Dataset>,
    /// The model to start from.
    pub init: Option<LinearModel>,
    /// Limits the run and watches it.
    pub monitor: Monitor<'a>,
}

impl Method {
    /// Fails with [`ErrorKind::Unsuited`] if the method cannot handle the problem of `data`.
    pub fn check(self, data: &Dataset) -> Result<()> {
        let Some(reason) = baselines::obstacle(self, data) else { return Ok(()) };
        let able =
            Self::value_variants().iter().filter(|&&other| baselines::obstacle(other, data).is_none()).join(", ");
        Err(Error::new(ErrorKind::Unsuited, format!("{self} cannot train this problem: {reason}. These can: {able}")))
    }
}

/// Trains on `data` by the method of `settings`.
pub fn train(data: &Dataset, settings: &Training) -> Result<Trained> {
    train_with(data, settings, Options::default())
}

/// As [`train`], with validation data, a start or a monitor.
pub fn train_with(data: &Dataset, settings: &Training, options: Options<'_>) -> Result<Trained> {
    let (started, method) = (Instant::now(), settings.method);
    settings.check()?;
    method.check(data)?;
    let Options { valid, init, monitor } = options;
    let monitor = Monitor { budget: monitor.budget.limited_to(settings.time_limit), ..monitor };
    let (data, valid) = (&data.under(&monitor.budget), valid.map(|valid| valid.under(&monitor.budget)));
    let (valid, mut settings) = (valid.as_ref(), settings.relevant());
    if let Some(init) = &init {
        (settings.start, settings.strength) = (None, None);
        check_start(data, method, init)?;
    }

    let closed = |model: Model, settings: Training| Trained {
        model,
        start: None,
        only_start: false,
        settings,
        history: Vec::new(),
        stop_reason: StopReason::Finished,
        seconds: 0.0,
        effort: None,
        records: None,
    };
    let stepped = |Fit { model, history, stop_reason }: Fit, start: LinearModel, settings: Training| Trained {
        start: Some(start),
        history,
        stop_reason,
        ..closed(Model::Linear(model), settings)
    };
    let (settings, mut start) = (&settings, init.clone());
    let mut ridge_start = || {
        Ok::<_, Error>(match &start {
            Some(start) => start.clone(),
            None => start.insert(baselines::ridge(data, settings.strength)?.0).clone(),
        })
    };
    let mut run = || {
        Ok(match method {
            Method::BlS => {
                let (start, passes) = (ridge_start()?, settings.passes.or(Some(smooth::ROUNDS)));
                let fit = smooth::fit(data, valid, &start, init.is_some(), settings, &monitor)?;
                stepped(fit, start, Training { passes, ..settings.clone() })
            }
            Method::BlC | Method::Bl => {
                let (start, passes) = (ridge_start()?, settings.passes.unwrap_or(PASSES));
                let loss = if method == Method::Bl { Loss::Uncorrected } else { Loss::PostHoc };
                let fit = coordinate_descent(data, start.clone(), loss, passes, &monitor)?;
                stepped(fit, start, Training { passes: Some(passes), ..settings.clone() })
            }
            Method::Ridge => {
                let (model, strength) = baselines::ridge(data, settings.strength)?;
                closed(Model::Linear(model), Training { strength, ..settings.clone() })
            }
            Method::Constant => closed(Model::Linear(baselines::constant(data)), settings.clone()),
            Method::Knn | Method::Cart | Method::Forest | Method::Mlp => {
                let (model, stop_reason) = Regressors::fit(data, valid, settings, &monitor.budget)?;
                Trained { stop_reason, ..closed(Model::Regressors(model), settings.clone()) }
            }
            Method::Mse | Method::Spo | Method::Blackbox | Method::IntoptC | Method::Sfge => {
                let run = baselines::descend(data, valid, settings, init.as_ref(), &monitor)?;
                Trained { effort: Some(run.effort), records: run.records, ..stepped(run.fit, run.start, run.settings) }
            }
        })
    };
    let mut trained = run().or_else(|error| {
        let (stop_reason, start) = (StopReason::from_error(error)?, start.unwrap_or_else(|| baselines::constant(data)));
        Ok(stepped(Fit { model: start.clone(), history: Vec::new(), stop_reason }, start, settings.clone()))
    })?;
    let unmoved = trained.start.is_some() && trained.model.linear().ok() == trained.start.as_ref();
    trained.only_start = unmoved
        && match trained.stop_reason {
            StopReason::TimeLimit | StopReason::Interrupted => true,
            StopReason::PassLimit | StopReason::EpochLimit => {
                trained.history.len() <= 1 && trained.effort.is_none_or(|effort| effort.epochs == 0)
            }
            StopReason::Converged | StopReason::NoValidGain | StopReason::Finished => false,
        };
    if trained.model.linear().is_ok_and(|model| !model.coefficients().iter().all(|coefficient| coefficient.is_finite()))
    {
        return Err(Error::input("a coefficient overflowed; the features and parameters are on scales too far apart"));
    }
    Ok(Trained { seconds: started.elapsed().as_secs_f64(), ..trained })
}

fn check_start(data: &Dataset, method: Method, init: &LinearModel) -> Result<()> {
    if matches!(method, Method::Ridge | Method::Constant | Method::Knn | Method::Cart | Method::Forest | Method::Mlp) {
        return Err(Error::input(format!("{method} does not start from a model; leave the initial model out")));
    }
    let layout = data.layout();
    if init.layout() != layout {
        return Err(Error::input("the initial model has other features than the data"));
    }
    let free = layout.free();
    match (0..layout.coefficient_count())
        .find(|index| init.coefficients()[*index] != 0.0 && free.binary_search(index).is_err())
    {
        Some(index) => Err(Error::input(format!(
            "the initial model does not match the problem: {} is not zero, and the problem has intercept = false",
            layout.name(index)
        ))),
        None => Ok(()),
    }
}
