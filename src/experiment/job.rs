//! The work of one run.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Instant;

use super::case::Loaded;
use super::measures::{Measures, Point};
use super::outside::{Fits, Learner};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::Source;
use crate::io::Files;
use crate::model::{LinearModel, Model};
use crate::problem::Loss;
use crate::train::{Run, Step, Training};

/// A learning curve keeps about this many points at most.
const POINTS: usize = 64;

/// What to do with a case's data.
pub(super) enum Job {
    Train { settings: Box<Training>, init: Option<PathBuf> },
    Score(Files<Source>),
    Fit { name: String, learner: Arc<dyn Learner>, seed: u64 },
}

impl Job {
    /// The files that it reads beside the problem's.
    pub fn inputs(&self) -> Vec<&PathBuf> {
        match self {
            Self::Train { init, .. } => init.iter().collect(),
            Self::Score(files) => files.all().into_iter().map(|source| &source.path).collect(),
            Self::Fit { .. } => Vec::new(),
        }
    }

    /// Fails on bad input, or on a method that does not apply, without the work of training.
    pub fn check(&self, loaded: &Loaded) -> Result<()> {
        match self {
            Self::Train { settings, init } => settings.check(&loaded.train, start(loaded, init)?.as_ref()),
            Self::Fit { .. } => Ok(()),
            Self::Score(_) => match self.run(loaded) {
                // A solver's failure is the run's own.
                Err(error) if !matches!(error.kind(), ErrorKind::Solver | ErrorKind::Limit) => Err(error),
                _ => Ok(()),
            },
        }
    }

    pub fn run(&self, loaded: &Loaded) -> Result<Measures> {
        guarded(|| match self {
            Self::Train { settings, init } => train(loaded, settings, start(loaded, init)?),
            Self::Score(files) => Ok(Measures::of(&loaded.score(files)?)),
            Self::Fit { learner, seed, .. } => fit(loaded, &**learner, *seed),
        })
    }
}

fn start(loaded: &Loaded, init: &Option<PathBuf>) -> Result<Option<LinearModel>> {
    init.as_ref().map(|path| loaded.start(path)).transpose()
}

/// Turns a panic, as of a user's own correction, into an error, so that other runs go on.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::solver(format!("it panicked: {}", message.unwrap_or("no message"))))
    })
}

fn fit(loaded: &Loaded, learner: &dyn Learner, seed: u64) -> Result<Measures> {
    let [train, test] = [&loaded.train, &loaded.test].map(|data| data.under(loaded.project.task().budget()));
    let started = Instant::now();
    let (fits, seconds) = (Fits::new(learner, &train, seed)?, started.elapsed().as_secs_f64());
    Ok(Measures {
        train_regret: Some(train.evaluate(&fits.values(&train)?)?.mean_regret),
        seconds: Some(seconds),
        ..Measures::of(&test.outcomes(&fits.values(&test)?, Loss::PostHoc)?)
    })
}

fn train(loaded: &Loaded, settings: &Training, init: Option<LinearModel>) -> Result<Measures> {
    let [train, test] = [&loaded.train, &loaded.test].map(|data| data.under(loaded.project.task().budget()));
    // Models are scored afterwards, so that the curve costs training no time.
    let mut snapshots = Snapshots { stride: 1, ..Snapshots::default() };
    let mut hook = |step: &Step, model: &Model| snapshots.add(step, model);
    let trained =
        settings.run(Run::on(&train).validated(loaded.valid.as_ref()).starting_from(init).watched(&mut hook))?;
    let point = |(point, model): (Point, Model)| Ok(Point { test_regret: test.evaluate(&model)?.mean_regret, ..point });
    Ok(Measures {
        warning: trained.warnings.first().cloned(),
        train_regret: Some(train.evaluate(&trained.model)?.mean_regret),
        seconds: Some(trained.seconds),
        solver_calls: trained.effort.map(|effort| effort.solver_calls),
        stop_reason: Some(trained.stop_reason),
        settings: Some(trained.settings.table()),
        curve: snapshots.kept.into_iter().map(point).collect::<Result<_>>()?,
        cache: trained.records.map(Into::into),
        ..Measures::of(&test.outcomes(&trained.model, Loss::PostHoc)?)
    })
}

/// The model at the end of every `stride`-th round, and the latest.
#[derive(Default)]
struct Snapshots {
    stride: usize,
    solver_calls: Option<u64>,
    kept: Vec<(Point, Model)>,
}

impl Snapshots {
    fn add(&mut self, step: &Step, model: &Model) -> ControlFlow<()> {
        if self.kept.len() > POINTS {
            self.stride *= 2;
        }
        self.kept.retain(|(point, _)| point.round != step.round && point.round % self.stride == 0);
        self.solver_calls = step.solver_calls.map(|calls| calls + self.solver_calls.unwrap_or(0)).or(self.solver_calls);
        let point =
            Point { round: step.round, seconds: step.seconds, solver_calls: self.solver_calls, test_regret: 0.0 };
        self.kept.push((point, model.clone()));
        ControlFlow::Continue(())
    }
}
