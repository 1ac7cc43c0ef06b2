//! What every iterative trainer reports: its steps, and why it stopped.

use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::model::LinearModel;

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum StopReason {
    /// No coefficient can gain anything.
    Converged,
    /// The last rounds or epochs gained nothing on held-out data.
    NoValidGain,
    /// It made the number of passes allowed.
    PassLimit,
    /// It made the number of epochs allowed.
    EpochLimit,
    /// The method has a fixed amount of work, and did it.
    Finished,
    /// The time limit passed. The model is the best so far.
    TimeLimit,
    /// It was cancelled. The model is the best so far.
    Interrupted,
}

impl StopReason {
    /// The reason behind an error that only says that the budget ran out. Any other error is passed on.
    pub(crate) fn from_error(error: Error) -> Result<Self> {
        match error.kind() {
            ErrorKind::TimeLimit => Ok(Self::TimeLimit),
            ErrorKind::Interrupted => Ok(Self::Interrupted),
            _ => Err(error),
        }
    }
}

/// One step of training: a line search, or an epoch. Round 0 is the start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    /// The pass or epoch.
    pub round: usize,
    /// The coefficient that was searched.
    pub coefficient: Option<String>,
    /// The method's mean loss on the training data afterwards, where it computes that.
    pub loss: Option<f64>,
    /// The mean regret on validation data, where the method uses that; for `mse`, the squared error.
    pub valid_loss: Option<f64>,
    /// Seconds of training so far.
    pub seconds: f64,
    /// The searches of this round of `bl-s` that were past a limit, and so left the model as it was.
    pub skipped: Option<usize>,
    /// The solver calls of this epoch.
    pub solver_calls: Option<u64>,
    /// The cache look-ups of this epoch.
    pub lookups: Option<u64>,
    /// The solutions inferred in this epoch.
    pub inferences: Option<u64>,
}

/// Called with each step and the model after it.
pub type Hook<'a> = &'a (dyn Fn(&Step, &LinearModel) + Sync);

/// Limits a trainer and watches it.
#[derive(Clone, Default)]
pub struct Monitor<'a> {
    /// When to give up.
    pub budget: Budget,
    /// Sees each step. Its time does not count as training time.
    pub hook: Option<Hook<'a>>,
}

/// A trained linear model, and how it came about.
#[derive(Clone, Debug)]
pub struct Fit {
    /// The model.
    pub model: LinearModel,
    /// The steps that led to it.
    pub history: Vec<Step>,
    /// Why there were no more.
    pub stop_reason: StopReason,
}

/// Times the steps of one run, and collects them.
pub(crate) struct Recorder<'a> {
    hook: Option<Hook<'a>>,
    started: Instant,
    in_hook: Duration,
    history: Vec<Step>,
}

impl<'a> Recorder<'a> {
    pub fn new(monitor: &Monitor<'a>) -> Self {
        Self { hook: monitor.hook, started: Instant::now(), in_hook: Duration::ZERO, history: Vec::new() }
    }

    pub fn record(&mut self, step: Step, model: &LinearModel) {
        let now = Instant::now();
        let step = Step { seconds: (now - self.started).saturating_sub(self.in_hook).as_secs_f64(), ..step };
        if let Some(hook) = self.hook {
            hook(&step, model);
            self.in_hook += now.elapsed();
        }
        self.history.push(step);
    }

    pub fn history(&self) -> &[Step] {
        &self.history
    }

    pub fn finish(self, model: LinearModel, stop_reason: StopReason) -> Fit {
        Fit { model, history: self.history, stop_reason }
    }
}
