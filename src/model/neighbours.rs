//! k nearest neighbours on standardized features.

use std::sync::OnceLock;

use kdtree::KdTree;
use kdtree::distance::squared_euclidean;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::Scaling;
use crate::budget::Budget;
use crate::data::Rows;
use crate::error::{Error, Result};

/// The standardized rows, each with its target.
type Index = KdTree<f64, f64, Vec<f64>>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Neighbours {
    k: usize,
    scaling: Scaling,
    /// The training rows, in their own units.
    points: Vec<Vec<f64>>,
    targets: Vec<f64>,
    #[serde(skip)]
    index: OnceLock<Result<Index>>,
}

impl Neighbours {
    pub fn new(rows: Rows, k: usize, budget: &Budget) -> Result<Self> {
        // Rows in order of time would make the index one long branch.
        let mut order = Vec::from_iter(0..rows.targets.len());
        order.shuffle(&mut ChaCha8Rng::seed_from_u64(0));
        let (points, targets) =
            order.into_iter().map(|row| (rows.features.row(row).to_vec(), rows.targets[row])).unzip();
        let scaling = Scaling::of(&rows.features, true);
        let neighbours = Self { k, scaling, points, targets, index: OnceLock::new() };
        Ok(Self { index: Ok(neighbours.index(budget)?).into(), ..neighbours })
    }

    fn index(&self, budget: &Budget) -> Result<Index> {
        let mut index = KdTree::new(self.scaling.means.len());
        for (point, &target) in self.points.iter().zip(&self.targets) {
            budget.check()?;
            index.add(self.scaling.standardized(point), target).map_err(failed)?;
        }
        Ok(index)
    }

    pub fn is_sound(&self, features: usize) -> bool {
        let rows_fit =
            self.points.len() == self.targets.len() && self.points.iter().all(|point| point.len() == features);
        self.k > 0 && features > 0 && !self.points.is_empty() && rows_fit && self.scaling.has_width(features)
    }

    pub fn predict(&self, features: &[f64]) -> Result<f64> {
        let index = self.index.get_or_init(|| self.index(&Budget::default())).as_ref().map_err(Error::input)?;
        let nearest =
            index.nearest(&self.scaling.standardized(features), self.k, &squared_euclidean).map_err(failed)?;
        Ok(nearest.iter().map(|(_, target)| **target).sum::<f64>() / nearest.len() as f64)
    }
}

fn failed(error: kdtree::ErrorKind) -> Error {
    Error::input(format!("the nearest neighbours cannot be found: {error}"))
}
