//! A power link, through which a linear model predicts a target that grows faster than its features.

use serde::{Deserialize, Serialize};

/// The Box–Cox transform of (target − `floor`) / `unit`.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Link {
    /// Zero stands for the logarithm.
    pub power: f64,
    /// A number below all targets.
    pub floor: f64,
    pub unit: f64,
    /// No prediction is above this, as an odd feature would otherwise give one of any size.
    pub ceiling: f64,
}

impl Link {
    /// What the linear model is fitted to.
    pub fn linked(self, target: f64) -> f64 {
        let size = (target - self.floor) / self.unit;
        if self.power == 0.0 { size.ln() } else { (size.powf(self.power) - 1.0) / self.power }
    }

    /// The prediction that the linear model's `value` stands for.
    pub fn target(self, value: f64) -> f64 {
        let size = match self.power {
            0.0 => value.exp(),
            power => (1.0 + power * value).max(0.0).powf(power.recip()),
        };
        (self.floor + self.unit * size).min(self.ceiling)
    }
}
