//! The exact loss on a window around a model.

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::budget::Budget;
use crate::error::{ErrorKind, Result};
use crate::exact::{Dataset, Line};
use crate::model::LinearModel;

/// Makes the searches of all folds, and counts those that it must skip.
pub(super) struct Searcher<'a> {
    budget: &'a Budget,
    skipped: AtomicUsize,
}

impl<'a> Searcher<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { budget, skipped: AtomicUsize::new(0) }
    }

    /// The total loss at `gammas`, which are in increasing order, on the line from `model` along `direction`.
    ///
    /// There is none if the window is past a limit, as where it gives all of a knapsack's items the same ratio.
    pub fn losses_at(
        &self,
        data: &Dataset,
        model: &LinearModel,
        direction: &LinearModel,
        gammas: &[f64],
    ) -> Result<Option<Vec<f64>>> {
        match data.losses_at(&Line::through(model, direction.clone()), gammas, self.budget) {
            Err(error) if error.kind() == ErrorKind::Limit => {
                self.skipped.fetch_add(1, Ordering::Relaxed);
                Ok(None)
            }
            losses => losses.map(Some),
        }
    }

    /// How many searches were skipped since the last call.
    pub fn take_skipped(&self) -> usize {
        self.skipped.swap(0, Ordering::Relaxed)
    }
}
