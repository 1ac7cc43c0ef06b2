//! What sets one gradient method apart from the others.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::problem::Answer;
use crate::train::{CacheRecords, Step};

/// Where a gradient method starts, if it is given no model.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Start {
    Ridge,
    /// Small random coefficients.
    Random,
    /// The training mean.
    Mean,
}

/// What the runs on one data set share.
pub(crate) struct Basis {
    pub data: Dataset,
    /// Each instance's true optimal decision, if the loss needs those.
    pub targets: Vec<Answer>,
    /// Each predicted parameter's standard deviation.
    pub spreads: Vec<f64>,
    pub seed: u64,
}

/// A loss that stands in for the regret. Its fields are its own settings.
pub(crate) trait Surrogate: Clone + Default + Serialize + DeserializeOwned + Send + Sync {
    const NAME: &str;
    const ABOUT: &str;
    /// The starts that are tried.
    const STARTS: &[Start] = &[Start::Ridge];
    const NEEDS_TARGETS: bool = false;

    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Why it cannot train on `_data`, if it cannot.
    fn obstacle(_data: &Dataset) -> Option<String> {
        None
    }

    /// Itself, with each combination of the settings that it leaves open, for a parameter of this `_spread`.
    fn candidates(&self, _spread: f64) -> Vec<Self> {
        vec![self.clone()]
    }

    /// What settings and epochs are chosen by.
    fn validate(valid: &Dataset, model: &LinearModel) -> Result<f64> {
        Ok(valid.evaluate(model)?.mean_regret)
    }

    /// The gradient for one run of a candidate, and about how large it is in a prediction.
    fn gradient<'a>(&'a self, basis: &'a Basis) -> Result<(impl Gradient + 'a, f64)>;
}

/// A loss during one run.
pub(crate) trait Gradient: Sized {
    /// For each instance of `batch`, turns its predictions (block after block) into the loss's gradient in them.
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()>;

    /// Ends an epoch, and returns its counts.
    fn end_epoch(&mut self) -> Step;

    /// The records of a run that ended with `_model`, if it keeps any.
    fn into_records(self, _model: &LinearModel) -> Result<Option<CacheRecords>> {
        Ok(None)
    }
}

/// The `given` value of a setting, or else each of the `choices`.
pub(super) fn open(given: Option<f64>, choices: &[f64]) -> Vec<Option<f64>> {
    if given.is_some() { vec![given] } else { choices.iter().copied().map(Some).collect() }
}
