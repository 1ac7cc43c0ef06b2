//! Blackbox differentiation (Vlastelica et al.).

use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, for_a_linear_objective};
use super::surrogate::{Basis, Gradient, Surrogate, open};
use crate::error::{Error, ErrorKind, Result};
use crate::train::ranges;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Blackbox {
    /// The interpolation step λ.
    pub(super) lambda: Option<f64>,
    pub(super) loss: Option<BlackboxLoss>,
    #[serde(flatten)]
    pub(super) caching: Caching,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum BlackboxLoss {
    Regret,
    /// The number of elements on which the decision differs from the true optimum.
    Hamming,
}

impl Surrogate for Blackbox {
    const NAME: &str = "blackbox";
    const ABOUT: &str = "Blackbox differentiation, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        ranges::positive("lambda", self.lambda).and(self.caching.check())
    }

    fn candidates(&self, spread: f64) -> Vec<Self> {
        // The Hamming loss pushes by λ itself, and the regret loss by λ times the true values.
        let push = if self.loss == Some(BlackboxLoss::Hamming) { spread } else { 1.0 };
        let lambdas = open(self.lambda, &[0.3, 2.0, 12.0].map(|lambda| lambda * push));
        lambdas.into_iter().map(|lambda| Self { lambda, ..self.clone() }).collect()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let (schema, is_hamming) = (basis.data.task().schema(), self.loss == Some(BlackboxLoss::Hamming));
        if is_hamming && !schema.binary {
            let message = "the Hamming loss needs decisions of 0 or 1; use `regret`";
            return Err(Error::new(ErrorKind::Unsuited, message).under("train.loss"));
        }
        let (sign, lambda) = (schema.sense.sign(), self.lambda.expect("candidates have a λ"));
        let rule = move |oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]| {
            let decision = oracle.decide(at, 0, values)?;
            for ((value, truth), best) in values.iter_mut().zip(truth).zip(oracle.target(at)) {
                *value += if is_hamming { sign * lambda * (1.0 - 2.0 * best) } else { lambda * truth };
            }
            let (changes, factor) = (oracle.decide(at, 1, values)?.into_iter().zip(decision), sign / lambda);
            values.iter_mut().zip(changes).for_each(|(slope, (pushed, own))| *slope = factor * (pushed - own));
            Ok(())
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), lambda.recip()))
    }
}
