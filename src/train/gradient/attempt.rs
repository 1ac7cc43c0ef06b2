//! One run of a gradient method, with all its settings fixed.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::standardized::Standardized;
use super::surrogate::{Basis, Gradient, Start, Surrogate};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::adam::{Adam, Descended, Objective, Pace};
use crate::train::ridge::{constant, ridge};
use crate::train::{CacheRecords, Step};

/// Without `epochs`, a run may take about this many steps of Adam, in this many epochs.
const STEPS: usize = 2000;
const EPOCHS: (usize, usize) = (20, 200);

/// The settings of the gradient method with the loss `L`.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Descent<L> {
    #[serde(flatten)]
    pub(super) adam: Adam,
    /// Whether the rate counts in standard deviations of the parameter, and not in its own units.
    pub(super) scale_targets: Option<bool>,
    /// How many of the last steps an epoch's model is the mean of.
    pub(super) averaged: Option<usize>,
    pub(super) start: Option<Start>,
    /// That of the ridge regression to start from.
    pub(super) strength: Option<f64>,
    #[serde(flatten)]
    pub(super) loss: L,
}

/// One data set, made ready for runs.
pub(super) struct Ground<'a> {
    basis: Basis,
    features: Standardized,
    /// What a prediction of one stands for in the first block.
    unit: f64,
    valid: Option<&'a Dataset>,
    init: Option<&'a LinearModel>,
}

/// What one run gave.
pub(super) struct Attempt {
    pub start: LinearModel,
    pub model: LinearModel,
    pub end: Descended,
    pub solver_calls: u64,
    pub records: Option<CacheRecords>,
}

/// Is told each epoch, with its model.
pub(super) type Sink<'a> = &'a mut dyn FnMut(Step, LinearModel) -> Result<()>;

impl<L: Surrogate> Descent<L> {
    pub(super) fn ground<'a>(
        &self,
        data: &Dataset,
        valid: Option<&'a Dataset>,
        init: Option<&'a LinearModel>,
        spreads: &[f64],
        seed: u64,
    ) -> Result<Ground<'a>> {
        let units = if self.scale_targets == Some(true) { spreads.to_vec() } else { vec![1.0; spreads.len()] };
        let basis = Basis::of::<L>(data, spreads, seed)?;
        let (unit, features) = (units[0], data.regress(move |data| Standardized::new(data, &units))?);
        Ok(Ground { basis, features, unit, valid, init })
    }

    pub(super) fn attempt(&self, ground: &Ground<'_>, sink: Sink<'_>) -> Result<Attempt> {
        let (Ground { basis, features, .. }, count) = (ground, ground.basis.data.len());
        let mut random = basis.random(0);
        let weights = self.first_weights(ground, &mut random)?;
        let (start, (gradient, size)) = (features.model(&weights), self.loss.gradient(basis)?);
        let usual_epochs = STEPS.div_ceil(self.adam.steps_per_epoch(count)).clamp(EPOCHS.0, EPOCHS.1);
        let (averaged, gradient_size) = (self.averaged.unwrap_or(1), size * ground.unit);
        let pace = Pace { count, usual_epochs, patience: usual_epochs / 3, averaged, gradient_size };
        let mut batches =
            Batches { ground, gradient, validate: L::validate, sink, values: Vec::new(), solver_calls: 0 };
        let end = self.adam.descend(weights, &pace, &mut batches, &mut random, basis.data.budget())?;
        let (model, solver_calls) = (features.model(&end.weights), batches.solver_calls);
        Ok(Attempt { records: batches.gradient.into_records(&model)?, start, model, end, solver_calls })
    }

    fn first_weights(&self, ground: &Ground<'_>, random: &mut ChaCha8Rng) -> Result<Vec<f64>> {
        let (features, data) = (&ground.features, &ground.basis.data);
        Ok(match (ground.init, self.start.unwrap_or(Start::Random)) {
            (Some(init), _) => features.weights(init),
            (None, Start::Ridge) => features.weights(&ridge(data, self.strength)?.0),
            (None, Start::Mean) => {
                let means = features.weights(&constant(data)).into_iter();
                means.zip(features.fan_ins()).map(|(mean, free)| free.map_or(0.0, |_| mean)).collect()
            }
            (None, Start::Random) => {
                // As PyTorch starts a linear layer, or smaller where the targets are in our units.
                let size = if self.scale_targets == Some(true) { 0.1 } else { 1.0 };
                let mut draw = |fan_in: usize| size * random.random_range(-1.0..1.0) / (fan_in.max(1) as f64).sqrt();
                features.fan_ins().map(|fan_in| fan_in.map_or(0.0, &mut draw)).collect()
            }
        })
    }
}

/// Carries a loss's gradient in the predictions back to the weights.
struct Batches<'a, 'b> {
    ground: &'a Ground<'a>,
    gradient: Box<dyn Gradient>,
    validate: fn(&Dataset, &LinearModel) -> Result<f64>,
    sink: Sink<'b>,
    values: Vec<Vec<f64>>,
    solver_calls: u64,
}

impl Objective for Batches<'_, '_> {
    fn gradient(&mut self, weights: &[f64], batch: &[usize], gradient: &mut [f64]) -> Result<()> {
        self.values.resize(self.values.len().max(batch.len()), Vec::new());
        let (features, values) = (&self.ground.features, &mut self.values[..batch.len()]);
        batch.iter().zip(&mut *values).for_each(|(&at, values)| features.predict(weights, at, values));
        self.gradient.differentiate(batch, values)?;
        gradient.fill(0.0);
        batch.iter().zip(&*values).for_each(|(&at, slopes)| features.accumulate(at, slopes, gradient));
        gradient.iter_mut().for_each(|slope| *slope /= batch.len() as f64);
        Ok(())
    }

    fn end_epoch(&mut self, round: usize, weights: &[f64]) -> Result<Option<f64>> {
        let model = self.ground.features.model(weights);
        let valid_loss = self.ground.valid.map(|valid| (self.validate)(valid, &model)).transpose()?;
        let counts = if round == 0 { Step::default() } else { self.gradient.end_epoch() };
        self.solver_calls += counts.solver_calls.unwrap_or(0);
        (self.sink)(Step { round, valid_loss, ..counts }, model).map(|()| valid_loss)
    }
}
