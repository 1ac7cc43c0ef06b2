//! Predictions, wherever they come from.

use super::{Features, Instance};
use crate::error::{Error, Result};

/// Predictions for the instances of a [`Dataset`](super::Dataset).
pub trait Predictions: Sync {
    /// Those of the predicted parameter number `block` in `instance`, which is number `at` of the data set.
    fn of(&self, at: usize, instance: &Instance, block: usize) -> Result<Vec<f64>>;
}

/// Anything that predicts from an instance's features alone, and so serves any data set of its layout.
pub trait Predictor: Sync {
    /// The predictions for each row of `features`, which belong to the layout's predicted parameter number `block`.
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>>;
}

impl<P: Predictor> Predictions for P {
    fn of(&self, _: usize, instance: &Instance, block: usize) -> Result<Vec<f64>> {
        self.predict(block, &instance.features[block])
    }
}

/// Predictions that are made already: for each instance of one data set, each predicted parameter's.
#[derive(Clone, Debug, PartialEq)]
pub struct Values(pub Vec<Vec<Vec<f64>>>);

impl Predictions for Values {
    fn of(&self, at: usize, _: &Instance, block: usize) -> Result<Vec<f64>> {
        self.0
            .get(at)
            .and_then(|blocks| blocks.get(block))
            .cloned()
            .ok_or_else(|| Error::input("there are no predictions"))
    }
}
