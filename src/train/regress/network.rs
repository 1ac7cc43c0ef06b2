//! `mlp`: a network, by Adam on squared error.

use ndarray::{Array1, Array2, Axis};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::each::fit_each;
use crate::budget::Budget;
use crate::data::Rows;
use crate::error::Result;
use crate::model::{Model, Network, Regressor};
use crate::train::adam::{self, Adam, Objective, Pace};
use crate::train::{Run, Trainer, ranges};

/// Training stops after this many steps without a better validation error, and no fewer than ten epochs.
const PATIENCE: usize = 500;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Mlp {
    /// The widths of the hidden layers.
    hidden: Option<Vec<usize>>,
    #[serde(flatten)]
    adam: Adam,
}

impl Trainer for Mlp {
    const NAME: &str = "mlp";
    const ABOUT: &str = "A neural network";
    const TAKES_START: bool = false;

    fn check(&self) -> Result<()> {
        self.hidden
            .iter()
            .flatten()
            .try_for_each(|&width| ranges::count("hidden", Some(width), 4_096))
            .and(self.adam.check())
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        self.hidden.get_or_insert(vec![32, 32]);
        self.adam.batch.get_or_insert(64);
        self.adam.learning_rate.get_or_insert(2e-3);
        let (mlp, seed, budget) = (self.clone(), run.seed(), run.data().budget().clone());
        let fit = move |mlp: &Self, rows, valid, budget: &Budget| mlp.fit(rows, valid, seed, budget);
        match run.valid().cloned() {
            _ if !self.adam.keeps_best() => {
                fit_each(run, &budget, [], move |rows, [], budget| Ok(fit(&mlp, rows, None, budget)?.0))
            }
            Some(valid) => {
                fit_each(
                    run,
                    &budget,
                    [valid],
                    move |rows, [valid], budget| Ok(fit(&mlp, rows, Some(valid), budget)?.0),
                )
            }
            None => fit_each(
                run,
                &budget,
                adam::hold_out(run.data(), seed).into(),
                move |rows, [part, held_out], budget| {
                    // An element may have rows in only one of the parts.
                    if part.targets.is_empty() || held_out.targets.is_empty() {
                        return Ok(fit(&mlp, rows, None, budget)?.0);
                    }
                    let (first, epochs) = fit(&mlp, part, Some(held_out), budget)?;
                    let again = Self { adam: Adam { epochs: Some(epochs), ..mlp.adam.clone() }, ..mlp.clone() };
                    let refit = fit(&again, rows, None, budget);
                    if budget.check().is_ok() { Ok(refit?.0) } else { Ok(first) }
                },
            ),
        }
    }
}

impl Mlp {
    /// The network, and the epoch that it is from.
    fn fit(&self, rows: Rows, valid: Option<Rows>, seed: u64, budget: &Budget) -> Result<(Regressor, usize)> {
        let (mut random, count) = (ChaCha8Rng::seed_from_u64(seed), rows.targets.len());
        let network = Network::new(&rows, self.hidden.as_deref().unwrap_or_default(), &mut random);
        let valid = valid.filter(|valid| !valid.targets.is_empty()).map(|valid| network.standardized(valid));
        let patience = PATIENCE.div_ceil(self.adam.steps_per_epoch(count)).max(10);
        let pace = Pace { count, usual_epochs: 20 * patience, patience, averaged: 1, gradient_size: 1.0 };
        let mut errors = Errors { train: network.standardized(rows), valid, network };
        let found = self.adam.descend(errors.network.weights.clone(), &pace, &mut errors, &mut random, budget)?;
        // Without a whole epoch, the weights are only noise.
        budget.check().or_else(|stop| if found.epochs == 0 { Err(stop) } else { Ok(()) })?;
        errors.network.weights = found.weights;
        Ok((Regressor::Mlp(errors.network), found.kept_epoch))
    }
}

/// A network with its standardized features and targets.
struct Errors {
    network: Network,
    train: (Array2<f64>, Array1<f64>),
    valid: Option<(Array2<f64>, Array1<f64>)>,
}

impl Objective for Errors {
    fn gradient(&mut self, weights: &[f64], batch: &[usize], gradient: &mut [f64]) -> Result<()> {
        self.network.weights.copy_from_slice(weights);
        self.network.gradient(self.train.0.select(Axis(0), batch), &self.train.1.select(Axis(0), batch), gradient);
        Ok(())
    }

    fn end_epoch(&mut self, _: usize, weights: &[f64]) -> Result<Option<f64>> {
        self.network.weights.copy_from_slice(weights);
        Ok(self.valid.as_ref().map(|(features, targets)| self.network.error(features.clone(), targets)))
    }
}
