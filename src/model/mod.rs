//! Features, and the linear model that predicts parameters from them.

mod instance;
mod layout;
mod linear;
mod scaling;

pub use instance::{Features, Instance};
pub use layout::{Layout, Levels, Predicted};
pub use linear::LinearModel;
pub(crate) use scaling::Scaling;

use crate::error::Result;

/// Anything that predicts an instance's unknown parameters.
pub trait Predictor: Sync {
    /// The predictions for each row of `features`, which belong to the layout's predicted parameter number `block`.
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>>;
}
