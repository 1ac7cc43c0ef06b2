//! What a run of training reports: its steps, its effort, and why it stopped.

use serde::{Deserialize, Serialize};

use crate::error::{Error, ErrorKind, Result};
use crate::message::{one_line, rounded};

/// Why training ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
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

    pub(crate) fn is_cut_short(self) -> bool {
        matches!(self, Self::TimeLimit | Self::Interrupted)
    }
}

/// One step of training: a line search, or an epoch. Round 0 is the start.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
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
    /// The solver calls of this epoch, or of this round of a frugal `bl-s`.
    pub solver_calls: Option<u64>,
    /// The cache look-ups of this epoch.
    pub lookups: Option<u64>,
    /// The solutions inferred in this epoch.
    pub inferences: Option<u64>,
    /// The share of the most work that the run may do which is done by now, where the method knows it.
    #[serde(skip)]
    pub done: Option<f64>,
}

impl Step {
    /// A step of `round`, after which the mean training loss is `loss`.
    pub fn new(round: usize, loss: f64) -> Self {
        Self { round, loss: Some(loss), ..Self::default() }
    }

    /// A line that tells how far training has come, and how long it may still take.
    pub fn progress(&self) -> String {
        let loss = self.loss.or(self.valid_loss).map(|loss| format!("loss {}", rounded(loss, 6)));
        let left = self.done.filter(|&done| done > 0.0).map(|done| self.seconds * (1.0 - done) / done);
        let left = left.map(|seconds| format!("up to {:.0} s left", seconds.ceil()));
        let parts = [Some(format!("round {}", self.round)), loss, left, self.coefficient.as_deref().map(one_line)];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// The work of a gradient method, over all the settings that it tried.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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

/// How much of each line an exact method looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Search {
    WholeLine,
    Window,
    /// Windows, among the decisions that the solver has given.
    Cached,
    Points,
}
