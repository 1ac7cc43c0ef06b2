//! Score-function gradients (Silvestri et al.): they need nothing of a problem but its post-hoc regret.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::surrogate::{Basis, Gradient, Surrogate, open};
use crate::data::Dataset;
use crate::error::Result;
use crate::problem::Loss;
use crate::train::{Step, ranges};

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sfge {
    /// The standard deviation of the draws, as a share of the true parameter's.
    sigma: Option<f64>,
    /// Draws for each instance and step.
    samples: Option<usize>,
}

impl Surrogate for Sfge {
    const NAME: &str = "sfge";
    const ABOUT: &str = "Score-function gradients of post-hoc regret";

    fn check(&self) -> Result<()> {
        ranges::positive("sigma", self.sigma).and(ranges::count("samples", self.samples, 10_000))
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        open(self.sigma, &[0.1, 0.5])
            .into_iter()
            .map(|sigma| Self { sigma, samples: self.samples.or(Some(2)) })
            .collect()
    }

    fn gradient<'a>(&'a self, Basis { data, spreads, seed, .. }: &'a Basis) -> Result<(impl Gradient + 'a, f64)> {
        let ((sigma, samples), mut random) =
            (self.sigma.zip(self.samples).expect("candidates have both"), ChaCha8Rng::seed_from_u64(*seed));
        random.set_stream(1);
        let deviations = spreads.iter().map(|spread| spread * sigma).collect();
        Ok((Draws { data, deviations, samples, random, calls: 0 }, spreads[0].recip()))
    }
}

struct Draws<'a> {
    data: &'a Dataset,
    /// The standard deviation of the draws for each block.
    deviations: Vec<f64>,
    samples: usize,
    random: ChaCha8Rng,
    calls: u64,
}

impl Gradient for Draws<'_> {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        let blocks = self.data.layout().parameters();
        // Each draw's regret, and its score: the gradient of its log density in the prediction.
        let mut draws: Vec<(f64, Vec<f64>)> = Vec::with_capacity(batch.len() * self.samples);
        for (&at, predictions) in batch.iter().zip(&*values) {
            let truth = &self.data.instances()[at].truth;
            let mut noise = vec![0.0; predictions.len()];
            for sample in 0..self.samples {
                // In mirrored pairs, an instance's own difficulty cancels.
                noise.iter_mut().for_each(|noise| {
                    *noise = if sample % 2 == 0 { self.random.sample(StandardNormal) } else { -*noise }
                });
                let (mut drawn, mut score) = (truth.clone(), Vec::with_capacity(noise.len()));
                for (&position, deviation) in blocks.iter().zip(&self.deviations) {
                    for value in &mut drawn[position] {
                        *value = predictions[score.len()] + deviation * noise[score.len()];
                        score.push(noise[score.len()] / deviation);
                    }
                }
                draws.push((
                    self.data.task().outcome(drawn, truth, self.data.optima()[at], Loss::PostHoc)?.regret(),
                    score,
                ));
            }
        }
        self.calls += draws.len() as u64;

        let regrets: ndarray::Array1<f64> = draws.iter().map(|(regret, _)| *regret).collect();
        let (mean, deviation) = (regrets.mean().unwrap_or(0.0), regrets.std(0.0));
        for (slopes, draws) in values.iter_mut().zip(draws.chunks(self.samples)) {
            slopes.fill(0.0);
            for (regret, score) in draws.iter().filter(|_| deviation > 1e-12 * mean) {
                let weight = (regret - mean) / deviation / self.samples as f64;
                slopes.iter_mut().zip(score).for_each(|(slope, score)| *slope += weight * score);
            }
        }
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(std::mem::take(&mut self.calls)), ..Step::default() }
    }
}
