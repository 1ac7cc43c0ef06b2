//! The summary of many decisions.

use serde::{Deserialize, Serialize};

use crate::problem::{Outcome, Sense};

/// How a predictor's decisions fare on a [`Dataset`](super::Dataset).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Evaluation {
    /// How many instances there are.
    pub instances: usize,
    /// The mean true optimum.
    pub mean_optimum: f64,
    /// The mean post-hoc regret.
    pub mean_regret: f64,
    /// The sum of regrets over the sum of |true optimum|, unless that is zero.
    pub normalized_regret: Option<f64>,
    /// The share of decisions that had to be corrected.
    pub corrected_share: f64,
    /// The part of the mean regret that is penalty.
    pub mean_penalty: f64,
}

impl Evaluation {
    /// The mean true objective of the corrected decisions, with their penalties, for a problem of this `sense`.
    pub fn mean_objective(&self, sense: Sense) -> f64 {
        sense.achieved(self.mean_optimum, self.mean_regret)
    }

    /// Its fields, and the mean objective.
    #[doc(hidden)]
    pub fn to_json(&self, sense: Sense) -> serde_json::Value {
        let mut fields = serde_json::json!(self);
        fields["mean_objective"] = self.mean_objective(sense).into();
        fields
    }

    /// Sums up `outcomes`, of which there must be at least one.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let mean =
            |term: fn(&Outcome) -> f64| outcomes.iter().fold(0.0, |sum, one| sum + term(one)) / outcomes.len() as f64;
        let (mean_regret, size) = (mean(Outcome::regret), mean(|outcome| outcome.optimum.abs()));
        Self {
            instances: outcomes.len(),
            mean_optimum: mean(|outcome| outcome.optimum),
            mean_regret,
            normalized_regret: (size > 0.0).then(|| mean_regret / size),
            corrected_share: mean(|outcome| f64::from(outcome.corrected)),
            mean_penalty: mean(|outcome| outcome.penalty),
        }
    }
}
