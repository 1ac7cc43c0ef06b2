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
    is_rough: bool,
}

impl Budget {
    /// This budget, ending after `seconds` from now at the latest.
    pub fn limited_to(&self, seconds: Option<f64>) -> Self {
        let end = seconds.and_then(|s| Instant::now().checked_add(Duration::try_from_secs_f64(s).ok()?));
        Self { deadline: self.deadline.into_iter().chain(end).min(), ..self.clone() }
    }

    /// This budget, with only a `share` of the time that it has left.
    pub(crate) fn share(&self, share: f64) -> Self {
        self.limited_to(self.time_left().map(|left| share * left.as_secs_f64()))
    }

    /// The time until the limit, if there is one.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|deadline| deadline.saturating_duration_since(Instant::now()))
    }

    /// This budget, with at `most` so many pieces for one instance and line.
    pub(crate) fn with_pieces(&self, most: usize) -> Cow<'_, Self> {
        match most < self.most_pieces() {
            true => Cow::Owned(Self { pieces: Some(most), ..self.clone() }),
            false => Cow::Borrowed(self),
        }
    }

    /// This budget, for work that can do without a decision that is hard to find. A solver may then give up early,
    /// and a program's may settle for a good plan.
    pub(crate) fn rough(&self) -> Self {
        Self { is_rough: true, ..self.clone() }
    }

    pub(crate) fn is_rough(&self) -> bool {
        self.is_rough
    }

    fn most_pieces(&self) -> usize {
        self.pieces.unwrap_or(limits::INSTANCE_PIECES)
    }

    /// As [`check`](Self::check), and fails if `pieces` are too many for one instance and line.
    #[inline]
    pub fn check_pieces(&self, pieces: usize) -> Result<()> {
        self.check()?;
        limits::check(pieces, self.most_pieces(), "pieces for one instance and line").map_err(Error::crowded)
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
