//! One run of Adam, with all settings fixed.

use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::Gradient;
use super::standardized::Standardized;
use crate::baselines::adam::Adam;
use crate::error::{Error, Result};
use crate::exact::Dataset;
use crate::history::{Fit, Monitor, Recorder, Step, StopReason};

pub(super) struct Run<'a> {
    pub features: &'a Standardized,
    /// The data that scores each epoch, if anything is chosen.
    pub valid: Option<&'a Dataset>,
    pub keep_best: bool,
    pub epochs: usize,
    /// It ends after this many epochs without a better validation regret.
    pub patience: usize,
    pub batch: usize,
    pub rate: f64,
    /// An epoch's model is the mean of about this many of the last steps' weights.
    pub averaged: usize,
    /// About how large the gradient in a weight is.
    pub gradient_size: f64,
}

impl Run<'_> {
    /// Trains from `weights`. Returns the fit, and the epoch that its model is from.
    pub fn descend(
        &self,
        mut weights: Vec<f64>,
        method: &mut dyn Gradient,
        random: &mut ChaCha8Rng,
        monitor: &Monitor<'_>,
    ) -> Result<(Fit, usize)> {
        let (features, mut recorder) = (self.features, Recorder::new(monitor));
        let start = features.model(&weights);
        let mut best = (self.valid.map(|valid| method.validate(valid, &start)).transpose()?, 0, start);
        recorder.record(Step { valid_loss: best.0, ..Step::default() }, &best.2);

        let mut order: Vec<usize> = (0..features.data().len()).collect();
        let (mut adam, mut gradient) = (Adam::new(weights.len(), self.gradient_size), vec![0.0; weights.len()]);
        let mut values = vec![Vec::new(); self.batch.min(order.len())];
        let (mut mean, mut steps) = (weights.clone(), 0);
        let mut epochs = || {
            for epoch in 1..=self.epochs {
                order.shuffle(random);
                for batch in order.chunks(self.batch) {
                    monitor.budget.check()?;
                    let values = &mut values[..batch.len()];
                    batch.iter().zip(&mut *values).for_each(|(&at, values)| features.predict(&weights, at, values));
                    method.differentiate(batch, values)?;
                    gradient.fill(0.0);
                    batch.iter().zip(&*values).for_each(|(&at, slopes)| features.accumulate(at, slopes, &mut gradient));
                    gradient.iter_mut().for_each(|slope| *slope /= batch.len() as f64);
                    adam.step(&mut weights, &gradient, self.rate);
                    steps = self.averaged.min(steps + 1);
                    let share = (steps as f64).recip();
                    mean.iter_mut()
                        .zip(&weights)
                        .for_each(|(mean, weight)| *mean = (1.0 - share) * *mean + share * weight);
                    if !weights.iter().all(|weight| weight.is_finite()) {
                        return Err(Error::setting(
                            "train.learning_rate",
                            "the coefficients overflowed; use a smaller one",
                        ));
                    }
                }
                let model = features.model(&mean);
                let valid_loss = self.valid.map(|valid| method.validate(valid, &model)).transpose()?;
                recorder.record(Step { round: epoch, valid_loss, ..method.end_epoch() }, &model);
                if !self.keep_best || valid_loss.is_none() || valid_loss < best.0 {
                    best = (valid_loss, epoch, model);
                }
                if epoch - best.1 >= self.patience {
                    return Ok(StopReason::NoValidGain);
                }
            }
            Ok(StopReason::EpochLimit)
        };
        let stop_reason = epochs().or_else(StopReason::from_error)?;
        Ok((recorder.finish(best.2, stop_reason), best.1))
    }
}
