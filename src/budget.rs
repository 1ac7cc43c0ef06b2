//! A time limit and a way to cancel.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::error::{Error, ErrorKind, Result};

/// Tells long computations when to give up. Clones share the cancellation. The default never runs out.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
}

impl Budget {
    /// This budget, ending after `seconds` from now at the latest.
    pub fn limited_to(&self, seconds: Option<f64>) -> Self {
        let end = seconds.and_then(|s| Instant::now().checked_add(Duration::try_from_secs_f64(s).ok()?));
        Self { deadline: self.deadline.into_iter().chain(end).min(), cancelled: self.cancelled.clone() }
    }

    /// Asks all work under this budget to stop. Any thread may call it.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Fails once the budget is cancelled or its time is up.
    #[inline]
    pub fn check(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) {
            return Err(Error::new(ErrorKind::Interrupted, "interrupted"));
        }
        if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Err(Error::new(ErrorKind::TimeLimit, "the time limit has passed"));
        }
        Ok(())
    }
}
