//! The one way to hold instances out.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

/// Each instance's fold.
#[derive(Clone, Debug)]
pub struct Folds(Vec<usize>);

impl Folds {
    /// Cuts the `instances` into `runs` of neighbours, which are often alike, and deals those to the `folds` in turn.
    pub fn dealt(instances: usize, folds: usize, runs: usize) -> Self {
        Self((0..instances).map(|at| at * runs / instances % folds).collect())
    }

    /// Shares the `instances` out at random among `folds` of equal size.
    pub fn shuffled(instances: usize, folds: usize, seed: u64) -> Self {
        let (mut order, mut owners) = (Vec::from_iter(0..instances), vec![0; instances]);
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(seed));
        order.into_iter().zip(1..).for_each(|(at, place)| owners[at] = (place * folds - 1) / instances);
        Self(owners)
    }

    /// The fold of instance number `at`.
    pub fn of(&self, at: usize) -> usize {
        self.0[at]
    }

    /// The instances outside `fold`, and those in it.
    pub fn split(&self, fold: usize) -> (Vec<usize>, Vec<usize>) {
        (0..self.0.len()).partition(|&at| self.0[at] != fold)
    }
}
