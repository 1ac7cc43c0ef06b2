//! The work of one run.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Mutex;

use super::case::Loaded;
use super::measures::{Measures, Point};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::exact::Loss;
use crate::history::{Monitor, Step};
use crate::io::Files;
use crate::method::Training;
use crate::model::LinearModel;
use crate::training::{Options, train_with};

/// A learning curve keeps about this many points at most.
const POINTS: usize = 64;

/// What to do with a case's data.
pub(super) enum Job {
    Train { settings: Box<Training>, init: Option<PathBuf> },
    Score(Files),
}

impl Job {
    /// The files that it reads beside the problem's.
    pub fn inputs(&self) -> Vec<&PathBuf> {
        match self {
            Self::Train { init, .. } => init.iter().collect(),
            Self::Score(files) => files.paths(),
        }
    }

    /// Fails on bad input, or on a method that does not apply, without the work of training.
    pub fn check(&self, loaded: &Loaded) -> Result<()> {
        match self {
            Self::Train { settings, init: None } => settings.method.check(&loaded.train),
            _ => {
                // Under a budget that is spent, a trainer only looks at its start.
                let spent = Budget::default();
                spent.cancel();
                match self.run(loaded, &spent) {
                    Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Unsuited) => Err(error),
                    _ => Ok(()),
                }
            }
        }
    }

    pub fn run(&self, loaded: &Loaded, budget: &Budget) -> Result<Measures> {
        guarded(|| match self {
            Self::Train { settings, init } => {
                train(loaded, settings, init.as_ref().map(|path| loaded.start(path)).transpose()?, budget)
            }
            Self::Score(files) => Ok(Measures::of(&loaded.score(files)?)),
        })
    }
}

/// Turns a panic, as of a user's own correction, into an error, so that other runs go on.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        Err(Error::solver(format!("it panicked: {}", message.unwrap_or("no message"))))
    })
}

fn train(loaded: &Loaded, settings: &Training, init: Option<LinearModel>, budget: &Budget) -> Result<Measures> {
    // Models are scored afterwards, so that the curve costs training no time.
    let snapshots = Mutex::new(Snapshots { stride: 1, ..Snapshots::default() });
    let hook = |step: &Step, model: &LinearModel| snapshots.lock().expect("one run, one thread").add(step, model);
    let monitor = Monitor { budget: budget.clone(), hook: Some(&hook) };
    let trained = train_with(&loaded.train, settings, Options { valid: loaded.valid.as_ref(), init, monitor })?;
    budget.check()?;

    let test = loaded.test.under(budget);
    let point =
        |(point, model): (Point, LinearModel)| Ok(Point { test_regret: test.evaluate(&model)?.mean_regret, ..point });
    let kept = snapshots.into_inner().expect("training is over").kept;
    Ok(Measures {
        warning: trained.warning(),
        train_regret: Some(loaded.train.under(budget).evaluate(&trained.model)?.mean_regret),
        seconds: Some(trained.seconds),
        solver_calls: trained.effort.map(|effort| effort.solver_calls),
        stop_reason: Some(trained.stop_reason),
        settings: Some(trained.settings),
        curve: kept.into_iter().map(point).collect::<Result<_>>()?,
        cache: trained.records.map(Into::into),
        ..Measures::of(&test.outcomes(&trained.model, Loss::PostHoc)?)
    })
}

/// The model at the end of every `stride`-th round, and the latest.
#[derive(Default)]
struct Snapshots {
    stride: usize,
    solver_calls: Option<u64>,
    kept: Vec<(Point, LinearModel)>,
}

impl Snapshots {
    fn add(&mut self, step: &Step, model: &LinearModel) {
        if self.kept.len() > POINTS {
            self.stride *= 2;
        }
        self.kept.retain(|(point, _)| point.round != step.round && point.round % self.stride == 0);
        self.solver_calls = step.solver_calls.map(|calls| calls + self.solver_calls.unwrap_or(0)).or(self.solver_calls);
        let point =
            Point { round: step.round, seconds: step.seconds, solver_calls: self.solver_calls, test_regret: 0.0 };
        self.kept.push((point, model.clone()));
    }
}
