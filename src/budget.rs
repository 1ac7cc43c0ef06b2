//! Limits on time and pieces, and a way to cancel.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};
use crate::limits;

/// Tells long computations when to give up. Clones share the cancellation. The default has no time limit.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
    /// The most pieces of one instance on one line, where that is below the usual limit.
    pieces: Option<usize>,
}

impl Budget {
    /// This budget, ending after `seconds` from now at the latest.
    pub fn limited_to(&self, seconds: Option<f64>) -> Self {
        let end = seconds.and_then(|s| Instant::now().checked_add(Duration::try_from_secs_f64(s).ok()?));
        Self { deadline: self.deadline.into_iter().chain(end).min(), ..self.clone() }
    }

    /// This budget, with at `most` so many pieces for one instance and line.
    pub(crate) fn with_pieces(&self, most: usize) -> Cow<'_, Self> {
        match most < self.most_pieces() {
            true => Cow::Owned(Self { pieces: Some(most), ..self.clone() }),
            false => Cow::Borrowed(self),
        }
    }

    fn most_pieces(&self) -> usize {
        self.pieces.unwrap_or(limits::INSTANCE_PIECES)
    }

    /// As [`check`](Self::check), and fails if `pieces` are too many for one instance and line.
    #[inline]
    pub fn check_pieces(&self, pieces: usize) -> Result<()> {
        self.check()?;
        limits::check(pieces, self.most_pieces(), "pieces for one instance and line")
    }

    /// Asks all work under this budget to stop. Any thread may call it.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether it was cancelled.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed)
    }

    /// Fails once the budget is cancelled or its time is up.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.is_cancelled() {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(ErrorKind::TimeLimit, "the time limit has passed"));
        }
        Ok(())
    }
}

/// Shares out a time limit between reading the data, training and scoring, so that the whole ends within a second or a
/// tenth past it.
pub struct Schedule {
    started: Instant,
    /// The limit, in seconds.
    pub limit: Option<f64>,
    budget: Budget,
}

impl Schedule {
    /// Starts the clock on `limit` seconds, within `budget`.
    pub fn start(budget: &Budget, limit: Option<f64>) -> Self {
        Self { started: Instant::now(), limit, budget: budget.clone() }
    }

    /// For reading the data and finding its true optima.
    pub fn loading(&self) -> Budget {
        self.until(|limit| limit + 0.3 * grace(limit))
    }

    /// For training, once the data is loaded. It leaves time for `scorings`, each taken to last as long as that did.
    pub fn training(&self, scorings: usize) -> Budget {
        let needed = scorings as f64 * self.started.elapsed().as_secs_f64();
        self.until(|limit| limit - (needed - 0.5 * grace(limit)).clamp(0.0, limit / 4.0))
    }

    /// For scoring, which gets a moment even after the budget was cancelled.
    pub fn scoring(&self) -> Budget {
        match self.budget.check() {
            Ok(()) => self.until(|limit| limit + 0.5 * grace(limit)),
            Err(_) => Budget::default().limited_to(Some(0.3)),
        }
    }

    fn until(&self, end: impl Fn(f64) -> f64) -> Budget {
        self.budget.limited_to(self.limit.map(|limit| (end(limit) - self.started.elapsed().as_secs_f64()).max(0.0)))
    }
}

/// How far a time `limit` may be overrun.
fn grace(limit: f64) -> f64 {
    (limit / 10.0).max(1.0)
}
