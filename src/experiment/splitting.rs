//! Repetitions from one table, always by whole instance.

use rand::seq::SliceRandom;
use serde::Deserialize;

use crate::data::Folds;
use crate::error::{Error, Result};
use crate::io::Pool;
use crate::parallel::random_stream;

/// The share of the instances that is tested on, unless the experiment gives one.
const TEST_SHARE: f64 = 0.3;

/// The `[splits]` table of an experiment file.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Splitting {
    /// How instances are dealt out.
    pub kind: SplitKind,
    /// How many splits there are.
    pub count: usize,
    /// The share of the instances that a random split tests on, or that the chronological ones do together.
    pub test: Option<f64>,
    /// How many instances a sliding split trains on.
    pub window: Option<usize>,
    /// The seed of the shuffle.
    pub seed: u64,
}

/// How instances are dealt out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum SplitKind {
    /// Each split draws its test instances anew.
    Random,
    /// Each instance is tested on once.
    KFold,
    /// The latest instances are cut into blocks. Each split tests on one, and trains on all that comes before it.
    Chronological,
    /// The same, but each split trains only on the instances just before its block.
    Sliding,
}

impl SplitKind {
    pub fn goes_by_time(self) -> bool {
        matches!(self, Self::Chronological | Self::Sliding)
    }
}

impl Default for Splitting {
    fn default() -> Self {
        Self { kind: SplitKind::Random, count: 5, test: None, window: None, seed: 0 }
    }
}

/// The numbers of one split's instances.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Partition {
    pub train: Vec<usize>,
    pub test: Vec<usize>,
}

impl Splitting {
    pub(super) fn check(&self) -> Result<()> {
        let fewest = if self.kind == SplitKind::KFold { 2 } else { 1 };
        match self.test {
            _ if self.count < fewest => {
                Err(Error::setting("splits.count", format!("expected {fewest} or more, and not {}", self.count)))
            }
            Some(_) if self.kind == SplitKind::KFold => {
                Err(Error::setting("splits.test", "k-fold tests on one fold at a time; `count` sets its size"))
            }
            Some(share) if !(share > 0.0 && share < 1.0) => {
                Err(Error::setting("splits.test", format!("expected a share between 0 and 1, and not {share}")))
            }
            _ if self.window.is_some_and(|window| window == 0 || self.kind != SplitKind::Sliding) => {
                Err(Error::setting("splits.window", "expected a number of instances, with kind = \"sliding\""))
            }
            _ => Ok(()),
        }
    }

    /// Split number `split` of the instances of `pool`.
    pub(super) fn partition(&self, split: usize, pool: &Pool<'_>) -> Result<Partition> {
        let (count, share, instances) = (self.count, self.test.unwrap_or(TEST_SHARE), pool.train.len());
        let fewest = match self.kind {
            SplitKind::Random => 2,
            SplitKind::KFold => count,
            SplitKind::Chronological | SplitKind::Sliding => count + 1,
        };
        if instances < fewest {
            let message = format!("these splits need {fewest} instances or more, and the table has {instances}");
            return Err(Error::setting("splits", message));
        }
        let tested = |fewest: usize| ((share * instances as f64).round() as usize).clamp(fewest, instances - 1);
        let (mut order, places) = match self.kind {
            SplitKind::Random => {
                let mut order = Vec::from_iter(0..instances);
                order.shuffle(&mut random_stream(self.seed, split as u64));
                (order, 0..tested(1))
            }
            SplitKind::KFold => {
                let (train, test) = Folds::shuffled(instances, count, self.seed).split(split);
                return Ok(Partition { train, test });
            }
            SplitKind::Chronological | SplitKind::Sliding => {
                let [start, end] =
                    [split, split + 1].map(|split| instances - tested(count) + tested(count) * split / count);
                let before = instances - tested(count);
                let first = match self.window.unwrap_or(before) {
                    _ if self.kind == SplitKind::Chronological => 0,
                    window if window <= before => start - window,
                    _ => {
                        let message =
                            format!("only {before} instances come before the first block; lower it, or `test`");
                        return Err(Error::setting("splits.window", message));
                    }
                };
                (pool.train.chronology()?[first..end].to_vec(), start - first..end - first)
            }
        };
        Ok(Partition { test: order.drain(places).collect(), train: order })
    }
}
