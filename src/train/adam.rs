//! Epochs of mini-batches by Adam (Kingma and Ba, 2015), for every method that follows a gradient.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::{StopReason, ranges};
use crate::budget::Budget;
use crate::data::{Dataset, Folds};
use crate::error::{Error, Result};

const DECAY: (f64, f64) = (0.9, 0.999);

/// The settings that all those methods have. The batch and the rate must be filled in before a run.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Adam {
    pub epochs: Option<usize>,
    /// Unlike `epochs`, it leaves early stopping on.
    pub max_epochs: Option<usize>,
    pub batch: Option<usize>,
    pub learning_rate: Option<f64>,
    /// Whether to keep the epoch that is best on validation data, and not the last.
    pub keep_best: Option<bool>,
}

/// What a method knows of one run, beside the user's settings.
pub(super) struct Pace {
    /// How many samples there are.
    pub count: usize,
    /// The epochs, and those without a gain after which it stops, unless the settings say otherwise.
    pub usual_epochs: usize,
    pub patience: usize,
    /// An epoch's weights are the mean of about this many of the last steps'.
    pub averaged: usize,
    /// About how large the gradient in a weight is.
    pub gradient_size: f64,
}

/// What Adam minimizes.
pub(super) trait Objective {
    /// Sets `gradient` to that of the mean loss on the samples `batch`.
    fn gradient(&mut self, weights: &[f64], batch: &[usize], gradient: &mut [f64]) -> Result<()>;

    /// Sees the weights at the start and after each epoch, and gives their validation loss if there is one.
    fn end_epoch(&mut self, epoch: usize, weights: &[f64]) -> Result<Option<f64>>;
}

/// The end of one run.
pub(super) struct Descended {
    pub weights: Vec<f64>,
    /// The epoch that the weights are from, and their validation loss.
    pub kept_epoch: usize,
    pub loss: Option<f64>,
    pub epochs: usize,
    pub stop_reason: StopReason,
}

/// Four fifths of `data` to train on, and a fifth to choose on.
pub(super) fn hold_out(data: &Dataset, seed: u64) -> (Dataset, Dataset) {
    data.split(&Folds::shuffled(data.len(), 5, seed), 0)
}

impl Adam {
    pub fn check(&self) -> Result<()> {
        ranges::count("batch", self.batch, ranges::MANY).and(ranges::positive("learning_rate", self.learning_rate))
    }

    pub fn keeps_best(&self) -> bool {
        self.keep_best.unwrap_or(self.epochs.is_none())
    }

    pub fn steps_per_epoch(&self, count: usize) -> usize {
        count.div_ceil(self.batch.unwrap_or(1))
    }

    /// Trains from `weights`. If the budget runs out, the epochs that were whole by then count.
    pub fn descend(
        &self,
        mut weights: Vec<f64>,
        pace: &Pace,
        objective: &mut impl Objective,
        random: &mut ChaCha8Rng,
        budget: &Budget,
    ) -> Result<Descended> {
        let (batch, rate) = self.batch.zip(self.learning_rate).expect("they are filled in");
        let most = self.epochs.into_iter().chain(self.max_epochs).min().unwrap_or(pace.usual_epochs);
        let loss = objective.end_epoch(0, &weights)?;
        let mut best =
            Descended { weights: weights.clone(), kept_epoch: 0, loss, epochs: 0, stop_reason: StopReason::EpochLimit };
        let (mut moments, mut gradient) = (Moments::new(weights.len(), pace.gradient_size), vec![0.0; weights.len()]);
        let (mut order, mut mean, mut steps) = (Vec::from_iter(0..pace.count), weights.clone(), 0);
        let mut epochs = || {
            for epoch in 1..=most {
                order.shuffle(random);
                for batch in order.chunks(batch) {
                    budget.check()?;
                    objective.gradient(&weights, batch, &mut gradient)?;
                    moments.step(&mut weights, &gradient, rate);
                    steps = pace.averaged.min(steps + 1);
                    let share = (steps as f64).recip();
                    mean.iter_mut()
                        .zip(&weights)
                        .for_each(|(mean, weight)| *mean = (1.0 - share) * *mean + share * weight);
                    if !weights.iter().fold(true, |all, weight| all & weight.is_finite()) {
                        return Err(Error::setting("train.learning_rate", "the weights overflowed; use a smaller one"));
                    }
                }
                let loss = objective.end_epoch(epoch, &mean)?;
                best.epochs = epoch;
                if !self.keeps_best() || loss.is_none() || loss < best.loss {
                    (best.weights, best.kept_epoch, best.loss) = (mean.clone(), epoch, loss);
                }
                if self.epochs.is_none() && epoch - best.kept_epoch >= pace.patience {
                    return Ok(StopReason::NoValidGain);
                }
            }
            Ok(StopReason::EpochLimit)
        };
        let stop_reason = epochs().or_else(StopReason::from_error)?;
        Ok(Descended { stop_reason, ..best })
    }
}

pub(super) struct Moments {
    first: Vec<f64>,
    second: Vec<f64>,
    steps: i32,
    /// Keeps the step finite. It is in the units of the gradient.
    epsilon: f64,
}

impl Moments {
    /// For `count` weights whose gradients are of about this `size`.
    pub fn new(count: usize, size: f64) -> Self {
        Self { first: vec![0.0; count], second: vec![0.0; count], steps: 0, epsilon: 1e-8 * size }
    }

    pub fn step(&mut self, weights: &mut [f64], gradient: &[f64], rate: f64) {
        self.steps = self.steps.saturating_add(1);
        let (step, unbias) = (rate / (1.0 - DECAY.0.powi(self.steps)), (1.0 - DECAY.1.powi(self.steps)).recip());
        for (((weight, &slope), first), second) in
            weights.iter_mut().zip(gradient).zip(&mut self.first).zip(&mut self.second)
        {
            // Arithmetic on a moment that has decayed to a subnormal number is very slow.
            *first = if first.abs() < 1e-290 { 0.0 } else { DECAY.0 * *first } + (1.0 - DECAY.0) * slope;
            *second = DECAY.1 * *second + (1.0 - DECAY.1) * slope * slope;
            *weight -= step * *first / ((*second * unbias).sqrt() + self.epsilon);
        }
    }
}
