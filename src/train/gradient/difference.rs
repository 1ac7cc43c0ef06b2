//! The perturbation gradient (Gupta and Huang, 2024): how the decision changes along the true values.

use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, for_a_linear_objective};
use super::surrogate::{Basis, Gradient, Surrogate, open};
use crate::error::Result;
use crate::train::ranges;

/// A finite difference of the decision, between the predictions plus two multiples of the true values.
#[derive(Clone, Copy)]
pub(super) struct Difference {
    pushes: [f64; 2],
    sign: f64,
}

impl Difference {
    pub fn new(basis: &Basis, pushes: [f64; 2]) -> Self {
        Self { pushes, sign: basis.data.task().schema().sense.sign() }
    }

    pub fn differentiate(self, oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]) -> Result<()> {
        let [behind, ahead] = [0, 1].map(|call| {
            let pushed = values.iter().zip(truth).map(|(value, truth)| value + self.pushes[call] * truth);
            oracle.decide(at, call, &pushed.collect::<Vec<_>>())
        });
        let (changes, factor) = (ahead?.into_iter().zip(behind?), self.sign / (self.pushes[1] - self.pushes[0]));
        values.iter_mut().zip(changes).for_each(|(slope, (ahead, behind))| *slope = factor * (ahead - behind));
        Ok(())
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Pg {
    /// The step of the difference, as a share of the true values.
    lambda: Option<f64>,
    two_sides: Option<bool>,
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Pg {
    const NAME: &str = "pg";
    const ABOUT: &str = "The perturbation gradient, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        ranges::positive("lambda", self.lambda).and(self.caching.check())
    }

    fn candidates(&self, _: f64) -> Vec<Self> {
        open(self.lambda, &[0.03, 0.15, 0.6]).into_iter().map(|lambda| Self { lambda, ..self.clone() }).collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let lambda = self.lambda.expect("candidates have a λ");
        let difference = Difference::new(basis, [-lambda, if self.two_sides == Some(true) { lambda } else { 0.0 }]);
        let rule = move |oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]| {
            difference.differentiate(oracle, at, truth, values)
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), lambda.recip()))
    }
}
