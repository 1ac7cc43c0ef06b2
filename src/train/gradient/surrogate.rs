//! What sets one gradient method apart from the others.

use std::sync::Arc;

use ndarray::Array1;
use rand_chacha::ChaCha8Rng;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::data::{Dataset, Instance};
use crate::error::Result;
use crate::model::LinearModel;
use crate::parallel::random_stream;
use crate::problem::{Answer, lift};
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
    pub targets: Arc<[Answer]>,
    /// Each predicted parameter's standard deviation.
    pub spreads: Vec<f64>,
    pub seed: u64,
}

impl Basis {
    /// That of the loss `L` on `data`.
    pub fn of<L: Surrogate>(data: &Dataset, spreads: &[f64], seed: u64) -> Result<Self> {
        let target = |_, instance: &Instance| data.task().answer(&lift(&instance.truth), data.layout().parameters());
        let targets = L::NEEDS_TARGETS.then(|| data.map(target)).transpose()?.unwrap_or_default().into();
        Ok(Self { data: data.clone(), targets, spreads: spreads.to_vec(), seed })
    }

    /// Random numbers that leave those of any other `stream` alone. The batches have stream 0.
    pub fn random(&self, stream: u64) -> ChaCha8Rng {
        random_stream(self.seed, stream)
    }
}

/// The standard deviation of each true parameter, or its size if it does not vary, or else one.
pub(super) fn spreads(data: &Dataset) -> Vec<f64> {
    let spread = |values: Array1<f64>| {
        let size = values.mean().unwrap_or(0.0).abs();
        [values.std(0.0), size].into_iter().find(|&spread| spread > 1e-9 * size).unwrap_or(1.0)
    };
    (0..data.layout().blocks().len()).map(|block| spread(data.truths(block))).collect()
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
    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)>;
}

/// A loss during one run.
pub(crate) trait Gradient: Send {
    /// For each instance of `batch`, turns its predictions (block after block) into the loss's gradient in them.
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()>;

    /// Whether it works on the calling thread alone.
    fn is_serial(&self) -> bool {
        true
    }

    /// Ends an epoch, and returns its counts.
    fn end_epoch(&mut self) -> Step;

    /// The records of a run that ended with `_model`, if it keeps any.
    fn into_records(self: Box<Self>, _model: &LinearModel) -> Result<Option<CacheRecords>> {
        Ok(None)
    }
}

/// The `given` value of a setting, or else each of the `choices`.
pub(super) fn open(given: Option<f64>, choices: &[f64]) -> Vec<Option<f64>> {
    if given.is_some() { vec![given] } else { choices.iter().copied().map(Some).collect() }
}
