//! SPO+ (Elmachtoub and Grigas).

use serde::{Deserialize, Serialize};

use super::cache::Oracle;
use super::caching::{Caching, not_linear};
use super::surrogate::{Basis, Gradient, Start, Surrogate};
use crate::data::Dataset;
use crate::error::Result;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Spo {
    #[serde(flatten)]
    caching: Caching,
}

impl Surrogate for Spo {
    const NAME: &str = "spo";
    const ABOUT: &str = "SPO+, for a linear unknown objective";
    const STARTS: &[Start] = &[Start::Ridge, Start::Random];
    const NEEDS_TARGETS: bool = true;

    fn check(&self) -> Result<()> {
        self.caching.check()
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        not_linear(data)
    }

    fn gradient<'a>(&'a self, basis: &'a Basis) -> Result<(impl Gradient + 'a, f64)> {
        let sign = basis.data.task().schema().sense.sign();
        let rule = move |oracle: &mut Oracle<'_>, at: usize, truth: &[f64], values: &mut [f64]| {
            values.iter_mut().zip(truth).for_each(|(value, truth)| *value = 2.0 * *value - truth);
            let gaps = basis.targets[at].amounts.iter().zip(oracle.decide(at, 0, values)?);
            values.iter_mut().zip(gaps).for_each(|(slope, (best, own))| *slope = 2.0 * sign * (best - own));
            Ok(())
        };
        Ok((Oracle::new(basis, &self.caching)?.with(rule), 1.0))
    }
}
