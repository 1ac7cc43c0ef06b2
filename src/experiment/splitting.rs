//! Repetitions from one table, always by whole instance.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::Deserialize;

use crate::error::{Error, Result};
use crate::io::Pool;

/// The share of the instances that is tested on, unless the experiment gives one.
const TEST_SHARE: f64 = 0.3;

/// The `[splits]` table of an experiment file.
#[derive(Clone, Debug, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Splitting {
    /// How instances are dealt out.
    pub kind: SplitKind,
    /// How many splits there are.
    pub count: usize,
    /// The share of the instances that a random split tests on, or that the chronological ones do together.
    pub test: Option<f64>,
    /// The seed of the shuffle.
    pub seed: u64,
}

/// How instances are dealt out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum SplitKind {
    /// Each split draws its test instances anew.
    Random,
    /// Each instance is tested on once.
    KFold,
    /// The latest instances are cut into blocks. Each split tests on one, and trains on all that comes before it.
    Chronological,
}

impl Default for Splitting {
    fn default() -> Self {
        Self { kind: SplitKind::Random, count: 5, test: None, seed: 0 }
    }
}

/// The numbers of one split's instances, in the file's order.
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
            _ => Ok(()),
        }
    }

    /// Split number `split` of the instances of `pool`.
    pub(super) fn partition(&self, split: usize, pool: &Pool<'_>) -> Result<Partition> {
        let (count, share, instances) = (self.count, self.test.unwrap_or(TEST_SHARE), pool.len());
        let fewest = match self.kind {
            SplitKind::Random => 2,
            SplitKind::KFold => count,
            SplitKind::Chronological => count + 1,
        };
        if instances < fewest {
            let message = format!("these splits need {fewest} instances or more, and the table has {instances}");
            return Err(Error::setting("splits", message));
        }
        let tested = |fewest: usize| ((share * instances as f64).round() as usize).clamp(fewest, instances - 1);
        let block = |start: usize, size: usize| start + size * split / count..start + size * (split + 1) / count;
        let mut order: Vec<usize> = (0..instances).collect();
        let mut random = ChaCha8Rng::seed_from_u64(self.seed);
        let places = match self.kind {
            SplitKind::Random => {
                random.set_stream(split as u64);
                order.shuffle(&mut random);
                0..tested(1)
            }
            SplitKind::KFold => {
                order.shuffle(&mut random);
                block(0, instances)
            }
            SplitKind::Chronological => {
                let places = block(instances - tested(count), tested(count));
                order = pool.chronology()?;
                order.truncate(places.end);
                places
            }
        };
        let mut test: Vec<usize> = order.drain(places).collect();
        test.sort_unstable();
        order.sort_unstable();
        Ok(Partition { train: order, test })
    }
}
