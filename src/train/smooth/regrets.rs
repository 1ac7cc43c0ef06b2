//! A model's regret on each of some instances, by which it is compared with another.

use ndarray::Array1;

use crate::data::{Dataset, Predictions};
use crate::error::Result;
use crate::problem::{Loss, Outcome};

#[derive(Clone)]
pub(in crate::train) struct Regrets {
    each: Array1<f64>,
    /// Whether some instance has no plan.
    pub fails: bool,
}

impl Regrets {
    /// Those of each model on its own instances, one after the other.
    pub fn of<'a>(parts: impl IntoIterator<Item = (&'a Dataset, &'a (impl Predictions + 'a))>) -> Result<Self> {
        let (mut each, mut fails) = (Vec::new(), false);
        for (data, model) in parts {
            let outcomes = data.outcomes(model, Loss::PostHoc)?;
            fails |= outcomes.iter().any(|outcome| Some(outcome.lost) == data.task().worst());
            each.extend(outcomes.iter().map(Outcome::regret));
        }
        Ok(Self { each: each.into(), fails })
    }

    /// Each instance's mean over `all`, which are on the same instances.
    pub fn mean_of(all: &[&Self]) -> Self {
        let sum = all.iter().fold(Array1::zeros(all[0].each.len()), |sum, own| sum + &own.each);
        Self { each: sum / all.len() as f64, fails: all.iter().any(|own| own.fails) }
    }

    /// Whether `other` can be compared with them, given that each is on the held-out instances of the same data.
    pub fn match_up(&self, other: &Self) -> bool {
        self.each.len() == other.each.len()
    }

    pub fn mean(&self) -> f64 {
        self.each.mean().unwrap_or(0.0)
    }

    /// Whether they are lower than `other` by so many standard errors of the difference. If that fails, any gain will do.
    pub fn beat(&self, other: &Self, evidence: f64) -> bool {
        let gains = &other.each - &self.each;
        let needed = if other.fails { 0.0 } else { evidence * gains.std(0.0) / (gains.len() as f64).sqrt() };
        gains.mean() > Some(needed)
    }
}
