//! SPO+ (Elmachtoub and Grigas).

use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, for_a_linear_objective};
use super::surrogate::{Basis, Gradient, Surrogate};
use crate::error::Result;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spo {
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Spo {
    const NAME: &str = "spo";
    const ABOUT: &str = "SPO+, for a linear unknown objective";
    for_a_linear_objective!();

    fn check(&self) -> Result<()> {
        self.caching.check()
    }

    fn gradient(&self, basis: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let sign = basis.data.task().schema().sense.sign();
        let rule = move |oracle: &mut Oracle, at: usize, truth: &[f64], values: &mut [f64]| {
            values.iter_mut().zip(truth).for_each(|(value, truth)| *value = 2.0 * *value - truth);
            let decision = oracle.decide(at, 0, values)?;
            let gaps = oracle.target(at).iter().zip(decision);
            values.iter_mut().zip(gaps).for_each(|(slope, (best, own))| *slope = 2.0 * sign * (best - own));
            Ok(())
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), 1.0))
    }
}
