//! The losses that compare the cached solutions: noise-contrastive estimation (Mulamba et al., 2021) and listwise
//! ranking (Mandi et al., 2022).

use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, for_a_linear_objective};
use super::pool::Pool;
use super::surrogate::{Basis, Gradient, Surrogate, open};
use crate::error::Result;
use crate::train::ranges;

/// A solution that costs this many temperatures more than the best has no weight to speak of.
const NEGLIGIBLE: f64 = 18.0;

/// A weighted mean of the solutions that serve an instance, which takes in new ones as they come.
#[derive(Clone, Default)]
struct Mean {
    seen: usize,
    /// The cost of a solution whose weight is one.
    least: Option<f64>,
    weight: f64,
    sum: Vec<f64>,
}

impl Mean {
    /// The mean in which weights fall off with the cost under `values`, as a softmax of this `temperature` has it.
    fn soft(&mut self, pool: &Pool, at: usize, values: &[f64], temperature: f64) -> impl Iterator<Item = f64> {
        let costs = pool.costs(at, values, self.seen);
        let least = costs.iter().copied().fold(self.least.unwrap_or(f64::INFINITY), f64::min);
        let fading = ((least - self.least.replace(least).unwrap_or(least)) / temperature).exp();
        self.sum.iter_mut().chain([&mut self.weight]).for_each(|own| *own *= fading);
        let bound = least + NEGLIGIBLE * temperature;
        let weight = move |cost: f64| if cost <= bound { ((least - cost) / temperature).exp() } else { 0.0 };
        self.with(pool, at, values.len(), costs.into_iter().map(weight))
    }

    /// The mean with the solutions that are new, under these `weights`.
    fn with(
        &mut self,
        pool: &Pool,
        at: usize,
        elements: usize,
        weights: impl Iterator<Item = f64>,
    ) -> impl Iterator<Item = f64> {
        self.sum.resize(elements, 0.0);
        let weights: Vec<f64> = weights.take(pool.serving(at).len() - self.seen).collect();
        pool.add_all(&mut self.sum, at, self.seen, &weights);
        self.weight += weights.iter().sum::<f64>();
        self.seen = pool.serving(at).len();
        self.sum.iter().map(|sum| sum / self.weight)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Nce {
    /// Whether the true optimum is set against the best cached solution alone, and not against all.
    map: Option<bool>,
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Nce {
    const NAME: &str = "nce";
    const ABOUT: &str = "Noise-contrastive estimation on the cached solutions, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        self.caching.check()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let (sign, is_map) = (basis.data.task().schema().sense.sign(), self.map == Some(true));
        let mut by_region = vec![Mean::default(); basis.data.len()];
        let rule = move |oracle: &mut Oracle, at: usize, _: &[f64], values: &mut [f64]| {
            let rival = match is_map {
                true => oracle.decide(at, 0, values)?,
                false => {
                    let pool = oracle.pool();
                    by_region[pool.region_of[at]].with(pool, at, values.len(), std::iter::repeat(1.0)).collect()
                }
            };
            let gaps = oracle.target(at).iter().zip(rival);
            values.iter_mut().zip(gaps).for_each(|(slope, (best, own))| *slope = sign * (best - own));
            Ok(())
        };
        // The solver's answer is the best of the pool that it joins.
        let oracle = if is_map { Oracle::new(basis, &self.caching) } else { Oracle::ranking(basis, &self.caching) };
        Ok((oracle?.with(rule), 1.0))
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Listwise {
    /// That of the softmax over the solutions, as a share of the true parameter's standard deviation.
    temperature: Option<f64>,
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Listwise {
    const NAME: &str = "listwise";
    const ABOUT: &str = "Listwise ranking of the cached solutions, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        ranges::positive("temperature", self.temperature).and(self.caching.check())
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        open(self.temperature, &[0.3]).into_iter().map(|temperature| Self { temperature, ..self.clone() }).collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let temperature = self.temperature.expect("candidates have one") * basis.spreads[0];
        let factor = basis.data.task().schema().sense.sign() / temperature;
        let mut by_truth = vec![Mean::default(); basis.data.len()];
        let rule = move |oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]| {
            let own: Vec<f64> = Mean::default().soft(oracle.pool(), at, values, temperature).collect();
            let gaps = by_truth[at].soft(oracle.pool(), at, truth, temperature).zip(own);
            values.iter_mut().zip(gaps).for_each(|(slope, (truly, own))| *slope = factor * (truly - own));
            Ok(())
        };
        Ok((Oracle::ranking(basis, &self.caching)?.with(rule), temperature.recip()))
    }
}
