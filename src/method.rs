//! The training methods and their settings.

use std::fmt;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

/// A way to train.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// Branch & Learn, smoothed: the exact loss on windows around the model, averaged to hold up on unseen data
    #[default]
    BlS,
    /// Branch & Learn with post-hoc correction: exact coordinate descent on post-hoc regret
    BlC,
    /// Branch & Learn without the Correct pass
    Bl,
    /// Ridge regression
    Ridge,
    /// The linear model by Adam on squared error
    Mse,
    /// SPO+, for a linear unknown objective
    Spo,
    /// Blackbox differentiation, for a linear unknown objective
    Blackbox,
    /// IntOpt-C, for max flow with the correction `scale`
    IntoptC,
    /// Score-function gradients of post-hoc regret
    Sfge,
    /// k nearest neighbours
    Knn,
    /// A regression tree
    Cart,
    /// A random forest
    Forest,
    /// A neural network
    Mlp,
    /// The training mean
    Constant,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.to_possible_value().expect("no method is hidden").get_name())
    }
}

/// The loss that `blackbox` differentiates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum BlackboxLoss {
    /// The regret.
    #[default]
    Regret,
    /// The number of elements on which the decision differs from the true optimum.
    Hamming,
}

/// Where a gradient method starts, if it is given no model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Start {
    /// The ridge regression.
    Ridge,
    /// Small random coefficients.
    Random,
    /// The training mean.
    Mean,
}

/// What the solution cache holds at first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum CacheStart {
    /// The training instances' true optima.
    #[default]
    Targets,
    /// Those, and the all-zero vector.
    TargetsAndEmpty,
    /// The all-zero vector alone.
    Empty,
    /// The all-zero vector, and a mask that leaves out the rarely chosen elements.
    Filter,
}

/// A method and its settings: the `[train]` table of a problem file. What is not given has a default or is chosen
/// on the data. A method ignores the settings of the others.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Training {
    /// The method.
    pub method: Method,
    /// The seed of all random choices.
    pub seed: u64,
    /// Seconds after which training stops with the best model so far.
    pub time_limit: Option<f64>,
    /// `bl-c`, `bl`: the most passes over the coefficients. `bl-s`: the most rounds.
    pub passes: Option<usize>,
    /// `ridge`: the penalty on the squared standardized coefficients. Zero is least squares.
    pub strength: Option<f64>,
    /// `knn`: how many neighbours.
    pub neighbours: Option<usize>,
    /// `forest`: how many trees.
    pub trees: Option<usize>,
    /// `cart`, `forest`: the fewest rows in a leaf.
    pub min_leaf: Option<usize>,
    /// `mlp`: the widths of the hidden layers.
    pub hidden: Option<Vec<usize>>,
    /// Gradient methods and `mlp`: how many epochs.
    pub epochs: Option<usize>,
    /// Gradient methods and `mlp`: the most epochs. Unlike `epochs`, it leaves early stopping on.
    pub max_epochs: Option<usize>,
    /// Instances in a mini-batch; for `mlp`, rows.
    pub batch: Option<usize>,
    /// Adam's step size, for standardized features.
    pub learning_rate: Option<f64>,
    /// Whether the targets are scaled to a standard deviation of one. By default, unless `learning_rate` is given.
    pub scale_targets: Option<bool>,
    /// How many of the last steps an epoch's model is the mean of. By default 100, or 1 if `learning_rate` is given.
    pub averaged: Option<usize>,
    /// Whether to keep the epoch that is best on validation data, and not the last. By default, unless `epochs` is given.
    pub keep_best: Option<bool>,
    /// Where a gradient method starts. By default at random if `learning_rate` is given.
    pub start: Option<Start>,
    /// `blackbox`: the interpolation step λ.
    pub lambda: Option<f64>,
    /// `blackbox`: the loss.
    pub loss: Option<BlackboxLoss>,
    /// `spo`, `blackbox`: the share of calls that go to the solver, and not to the cache.
    pub p_solve: Option<f64>,
    /// What the cache holds at first.
    pub cache: Option<CacheStart>,
    /// The mask of the `filter` start: 0 or 1 for each element.
    pub filter: Option<Vec<u8>>,
    /// Knapsacks: whether to take all items of positive value without the solver, where they fit.
    pub inference: Option<bool>,
    /// Knapsacks: the cosine similarity from which a cached solution is transferred. It replaces `p_solve`.
    pub cosine: Option<f64>,
    /// Whether to keep the cache's records.
    pub records: Option<bool>,
    /// Whether to record, for each look-up, what the solver would have returned.
    pub audit: Option<bool>,
    /// `intopt-c`: the weight μ of the barrier.
    pub mu: Option<f64>,
    /// `sfge`: the standard deviation of the draws, as a share of the true parameter's.
    pub sigma: Option<f64>,
    /// `sfge`: draws for each instance and step.
    pub samples: Option<usize>,
}

impl Training {
    /// `method` with its defaults.
    pub fn of(method: Method) -> Self {
        Self { method, ..Self::default() }
    }

    fn entries(&self) -> serde_json::Map<String, serde_json::Value> {
        serde_json::json!(self).as_object().cloned().unwrap_or_default()
    }

    /// These settings without those that the method does not use.
    pub(crate) fn relevant(&self) -> Self {
        const ADAM: &str = "epochs max_epochs batch learning_rate keep_best";
        const LINEAR: &str = "scale_targets averaged start strength";
        const CACHE: &str = "p_solve cache filter inference cosine records audit";
        let keys: &[&str] = match self.method {
            Method::BlS | Method::BlC | Method::Bl => &["passes strength"],
            Method::Ridge => &["strength"],
            Method::Mse => &[ADAM, LINEAR],
            Method::Spo => &[ADAM, LINEAR, CACHE],
            Method::Blackbox => &[ADAM, LINEAR, CACHE, "lambda loss"],
            Method::IntoptC => &[ADAM, LINEAR, "mu"],
            Method::Sfge => &[ADAM, LINEAR, "sigma samples"],
            Method::Knn => &["neighbours"],
            Method::Cart => &["min_leaf"],
            Method::Forest => &["min_leaf trees"],
            Method::Mlp => &[ADAM, "hidden"],
            Method::Constant => &[],
        };
        let mut entries = self.entries();
        entries.retain(|key, _| {
            keys.iter().chain(&["method seed time_limit"]).flat_map(|keys| keys.split(' ')).any(|own| own == key)
        });
        serde_json::from_value(entries.into()).expect("a part of valid settings")
    }

    /// The warning that `who` has no use for some of the `given` keys, which none of the runs' `used` settings has.
    pub(crate) fn unused<'a>(who: &str, used: &[&Self], given: impl IntoIterator<Item = &'a str>) -> Option<String> {
        let unused = given.into_iter().filter(|key| used.iter().all(|settings| !settings.entries().contains_key(*key)));
        let unused: Vec<String> = unused.map(|key| format!("`{key}`")).collect();
        (!unused.is_empty()).then(|| format!("{who} does not use {}", unused.join(", ")))
    }

    /// Fails on a setting that is out of range.
    pub fn check(&self) -> Result<()> {
        let fail = |key: &str, expected: String, got: &dyn fmt::Display| {
            Err(Error::setting(format!("train.{key}"), format!("expected {expected}, and not {got}")))
        };
        let positive =
            [("learning_rate", self.learning_rate), ("lambda", self.lambda), ("mu", self.mu), ("sigma", self.sigma)];
        for (key, value) in positive.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            if !(value > 0.0 && value <= crate::limits::MAGNITUDE) {
                return fail(key, "a positive number".into(), &value);
            }
        }
        let bounded = [
            ("time_limit", self.time_limit, f64::MAX),
            ("strength", self.strength, f64::MAX),
            ("p_solve", self.p_solve, 1.0),
            ("cosine", self.cosine, 1.0),
        ];
        for (key, value, most) in bounded {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                return fail(
                    key,
                    if most == 1.0 { "a fraction from 0 to 1" } else { "a number that is 0 or more" }.into(),
                    &value,
                );
            }
        }
        let widths = self.hidden.iter().flatten().map(|&width| ("hidden", Some(width), 4_096));
        let counts = [
            ("neighbours", self.neighbours, 1_000_000),
            ("trees", self.trees, 10_000),
            ("min_leaf", self.min_leaf, 1_000_000_000),
            ("batch", self.batch, 1_000_000_000),
            ("averaged", self.averaged, 1_000_000_000),
            ("samples", self.samples, 10_000),
        ];
        for (key, value, most) in counts.into_iter().chain(widths) {
            if let Some(value) = value.filter(|value| !(1..=most).contains(value)) {
                return fail(key, format!("a number from 1 to {most}"), &value);
            }
        }
        if let Some(entry) = self.filter.iter().flatten().find(|&&entry| entry > 1) {
            return fail("filter", "0 or 1 for each element".into(), entry);
        }
        if self.cosine.is_some() && self.p_solve.is_some() {
            return Err(Error::setting("train.cosine", "its threshold takes the place of `p_solve`; give one of them"));
        }
        Ok(())
    }
}
