//! A time limit on a whole command.

use std::time::Instant;

use crate::budget::Budget;

/// Shares out a time limit between reading the data, training and scoring, so that the whole ends within a second or a
/// tenth past it.
pub struct Schedule {
    started: Instant,
    /// The limit, in seconds.
    pub limit: Option<f64>,
    budget: Budget,
}

impl Schedule {
    /// Starts the clock, within `budget`. The limit is set once the settings are read.
    pub fn start(budget: &Budget) -> Self {
        Self { started: Instant::now(), limit: None, budget: budget.clone() }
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
