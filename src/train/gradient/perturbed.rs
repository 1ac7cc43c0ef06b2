//! The losses that solve for predictions with noise on them: perturbed Fenchel–Young (Berthet et al., 2020) and
//! implicit maximum likelihood (Niepert, Minervini and Franceschi, 2021).

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::{Gamma, StandardNormal};
use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, for_a_linear_objective};
use super::difference::Difference;
use super::surrogate::{Basis, Gradient, Surrogate, open};
use crate::error::Result;
use crate::train::ranges;

/// The shape κ of the sum of gammas, and its terms, as in PyEPO.
const KAPPA: f64 = 5.0;
const TERMS: u32 = 10;
/// A draw of that sum takes longer than a solve, so each is picked from a table of this many.
const TABLE: usize = 1 << 16;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pfy {
    /// The standard deviation of the noise, as a share of the true parameter's.
    sigma: Option<f64>,
    /// Draws for each instance and step.
    samples: Option<usize>,
    #[serde(flatten)]
    caching: Caching,
}

fn check_noise(sigma: Option<f64>, samples: Option<usize>) -> Result<()> {
    ranges::positive("sigma", sigma).and(ranges::count("samples", samples, 100_000))
}

impl Surrogate for Pfy {
    const NAME: &str = "pfy";
    const ABOUT: &str = "The perturbed Fenchel–Young loss, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        check_noise(self.sigma, self.samples).and(self.caching.check())
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        let samples = self.samples.or(Some(3));
        open(self.sigma, &[0.2, 1.0]).into_iter().map(|sigma| Self { sigma, samples, ..self.clone() }).collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let (sigma, samples) = self.sigma.zip(self.samples).expect("candidates have both");
        let (sign, size, mut random) =
            (basis.data.task().schema().sense.sign(), sigma * basis.spreads[0], basis.random(2));
        let rule = move |oracle: &mut Oracle, at: usize, _: &[f64], values: &mut [f64]| {
            average(
                values,
                samples,
                || size * random.sample::<f64, _>(StandardNormal),
                |noisy| {
                    let decision = oracle.decide(at, 0, noisy)?;
                    let gaps = oracle.target(at).iter().zip(decision);
                    noisy.iter_mut().zip(gaps).for_each(|(slope, (best, own))| *slope = sign * (best - own));
                    Ok(())
                },
            )
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), 1.0))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Imle {
    /// The factor on the noise, as a share of the true parameter's standard deviation.
    sigma: Option<f64>,
    samples: Option<usize>,
    /// The share of the true values by which the predictions are pushed.
    lambda: Option<f64>,
    two_sides: Option<bool>,
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Imle {
    const NAME: &str = "imle";
    const ABOUT: &str = "Implicit maximum likelihood, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        check_noise(self.sigma, self.samples).and(ranges::positive("lambda", self.lambda)).and(self.caching.check())
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        let (sigma, samples) = (self.sigma.or(Some(0.2)), self.samples.or(Some(1)));
        let lambdas = open(self.lambda, &[0.3, 2.0, 12.0]).into_iter();
        lambdas.map(|lambda| Self { sigma, samples, lambda, ..self.clone() }).collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let ((sigma, samples), lambda) = self.sigma.zip(self.samples).zip(self.lambda).expect("candidates have all");
        let behind = if self.two_sides == Some(true) { -lambda } else { 0.0 };
        let (difference, mut random) = (Difference::new(basis, [behind, lambda]), basis.random(2));
        let table: Vec<f64> = (0..TABLE).map(|_| sigma * basis.spreads[0] * sum_of_gammas(&mut random)).collect();
        let rule = move |oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]| {
            let noise = || table[usize::from(random.random::<u16>())];
            average(values, samples, noise, |noisy| difference.differentiate(oracle, at, truth, noisy))
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), lambda.recip()))
    }
}

fn sum_of_gammas(random: &mut ChaCha8Rng) -> f64 {
    let gamma = Gamma::new(KAPPA.recip(), 1.0).expect("its shape is positive");
    let sum: f64 = (1..=TERMS).map(|term| KAPPA / f64::from(term) * random.sample(gamma)).sum();
    (sum - f64::from(TERMS).ln()) / KAPPA
}

/// Turns `values` into the mean of what `differentiate` makes of so many `samples` of them with `noise`.
fn average(
    values: &mut [f64],
    samples: usize,
    mut noise: impl FnMut() -> f64,
    mut differentiate: impl FnMut(&mut [f64]) -> Result<()>,
) -> Result<()> {
    let (mut noisy, mut sum) = (values.to_vec(), vec![0.0; values.len()]);
    for _ in 0..samples {
        noisy.iter_mut().zip(&*values).for_each(|(own, value)| *own = value + noise());
        differentiate(&mut noisy)?;
        sum.iter_mut().zip(&noisy).for_each(|(sum, slope)| *sum += slope);
    }
    values.iter_mut().zip(sum).for_each(|(slope, sum)| *slope = sum / samples as f64);
    Ok(())
}
