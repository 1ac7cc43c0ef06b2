//! Score-function gradients (Silvestri et al.): they need nothing of a problem but its post-hoc regret.

use itertools::izip;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use serde::{Deserialize, Serialize};

use super::surrogate::{Basis, Gradient, Surrogate};
use crate::data::Dataset;
use crate::error::Result;
use crate::problem::Loss;
use crate::train::adam::Moments;
use crate::train::{Step, ranges};

/// The paper's rate.
const SIGMA_RATE: f64 = 0.005;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sfge {
    /// The standard deviation of the draws, as a share of the true parameter's.
    sigma: Option<f64>,
    /// Draws for each instance and step.
    samples: Option<usize>,
    /// The rate at which Adam trains the logarithm of σ. At zero, σ stays as it is.
    sigma_rate: Option<f64>,
}

impl Surrogate for Sfge {
    const NAME: &str = "sfge";
    const ABOUT: &str = "Score-function gradients of post-hoc regret";

    fn check(&self) -> Result<()> {
        ranges::positive("sigma", self.sigma).and(ranges::count("samples", self.samples, 10_000))?;
        ranges::fraction("sigma_rate", self.sigma_rate)
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        let samples = self.samples.or(Some(2));
        let with = |(sigma, rate): (f64, f64)| Self {
            sigma: Some(sigma),
            samples,
            sigma_rate: self.sigma_rate.or(Some(rate)),
        };
        self.sigma
            .map_or(vec![(0.1, 0.0), (0.5, SIGMA_RATE)], |sigma| vec![(sigma, 0.0)])
            .into_iter()
            .map(with)
            .collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let ((sigma, samples), rate) = self.sigma.zip(self.samples).zip(self.sigma_rate).expect("candidates have all");
        let blocks = basis.data.layout().blocks().iter().zip(&basis.spreads);
        let logs: Vec<Vec<f64>> = blocks.map(|(block, spread)| vec![(spread * sigma).ln(); block.groups()]).collect();
        let moments = logs.iter().map(|own| Moments::new(own.len(), 1.0)).collect();
        let draws = Draws { data: basis.data.clone(), logs, moments, rate, samples, random: basis.random(1), calls: 0 };
        Ok((Box::new(draws), basis.spreads[0].recip()))
    }
}

struct Draws {
    data: Dataset,
    /// For each block, the logarithm of the draws' standard deviation for each set of coefficients.
    logs: Vec<Vec<f64>>,
    moments: Vec<Moments>,
    rate: f64,
    samples: usize,
    random: ChaCha8Rng,
    calls: u64,
}

impl Draws {
    /// The block and the set of coefficients of each prediction of instance number `at`.
    fn owners(&self, at: usize) -> Vec<(usize, usize)> {
        let blocks = self.data.layout().blocks().iter().zip(&self.data.instances()[at].features).enumerate();
        let rows = blocks.flat_map(|(block, (own, features))| {
            (0..features.rows().len()).map(move |row| (block, own.group(features, row)))
        });
        rows.collect()
    }
}

impl Gradient for Draws {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        let deviations: Vec<Vec<f64>> = self.logs.iter().map(|own| own.iter().map(|log| log.exp()).collect()).collect();
        let owners: Vec<Vec<(usize, usize)>> = batch.iter().map(|&at| self.owners(at)).collect();
        // Each draw's regret, and its noise in standard deviations.
        let mut draws: Vec<(f64, Vec<f64>)> = Vec::with_capacity(batch.len() * self.samples);
        for ((&at, predictions), owners) in batch.iter().zip(&*values).zip(&owners) {
            let truth = &self.data.instances()[at].truth;
            let mut noise = vec![0.0; predictions.len()];
            for sample in 0..self.samples {
                // In mirrored pairs, an instance's own difficulty cancels.
                noise.iter_mut().for_each(|noise| {
                    *noise = if sample % 2 == 0 { self.random.sample(StandardNormal) } else { -*noise }
                });
                let mut each = izip!(predictions, &noise, owners)
                    .map(|(own, noise, &(block, set))| own + deviations[block][set] * noise);
                let mut drawn = truth.clone();
                for &position in self.data.layout().parameters() {
                    drawn[position].iter_mut().zip(&mut each).for_each(|(value, own)| *value = own);
                }
                let outcome = self.data.task().outcome(drawn, truth, self.data.optima()[at], Loss::PostHoc)?;
                draws.push((outcome.regret(), noise.clone()));
            }
        }
        self.calls += draws.len() as u64;

        let regrets: ndarray::Array1<f64> = draws.iter().map(|(regret, _)| *regret).collect();
        let (mean, deviation) = (regrets.mean().unwrap_or(0.0), regrets.std(0.0));
        let mut in_logs: Vec<Vec<f64>> = self.logs.iter().map(|own| vec![0.0; own.len()]).collect();
        for (slopes, draws, owners) in izip!(values, draws.chunks(self.samples), &owners) {
            slopes.fill(0.0);
            for (regret, noise) in draws.iter().filter(|_| deviation > 1e-12 * mean) {
                let weight = (regret - mean) / deviation / self.samples as f64;
                // The score is the gradient of the draw's log density, in the prediction and in the logarithm of σ.
                for (slope, noise, &(block, set)) in izip!(slopes.iter_mut(), noise, owners) {
                    *slope += weight * noise / deviations[block][set];
                    in_logs[block][set] += weight * (noise * noise - 1.0);
                }
            }
        }
        izip!(&mut self.moments, &mut self.logs, in_logs)
            .for_each(|(own, logs, slopes)| own.step(logs, &slopes, self.rate));
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(std::mem::take(&mut self.calls)), ..Step::default() }
    }
}
