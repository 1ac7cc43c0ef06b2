//! The exact loss on a window around a model.

use std::sync::atomic::{AtomicUsize, Ordering};

use ndarray::Array1;

use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::exact::losses_at;
use crate::model::{LinearModel, ModelLine};

/// Makes the searches of all folds, and counts those that it must skip.
#[derive(Default)]
pub(super) struct Searcher {
    skipped: AtomicUsize,
}

impl Searcher {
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
        match losses_at(data, &ModelLine::through(model, direction.clone()), gammas) {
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

pub(super) fn root_mean_square(values: &Array1<f64>) -> f64 {
    (values.dot(values) / values.len().max(1) as f64).sqrt()
}
