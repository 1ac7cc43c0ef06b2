//! k nearest neighbours on standardized features.

use std::sync::OnceLock;

use kdtree::KdTree;
use kdtree::distance::squared_euclidean;
use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::exact::Rows;
use crate::model::Scaling;

/// The standardized rows, each with its target.
type Index = KdTree<f64, f64, Vec<f64>>;

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Neighbours {
    k: usize,
    scaling: Scaling,
    /// The training rows, as they were.
    points: Vec<Vec<f64>>,
    targets: Vec<f64>,
    #[serde(skip)]
    index: OnceLock<std::result::Result<Index, kdtree::ErrorKind>>,
}

impl Neighbours {
    pub fn new(rows: Rows, k: usize) -> Self {
        let points = rows.features.rows().into_iter().map(|row| row.to_vec()).collect();
        Self {
            k,
            scaling: Scaling::of(&rows.features, true),
            points,
            targets: rows.targets.to_vec(),
            index: OnceLock::new(),
        }
    }

    pub fn is_sound(&self, features: usize) -> bool {
        let rows_fit =
            self.points.len() == self.targets.len() && self.points.iter().all(|point| point.len() == features);
        self.k > 0 && features > 0 && !self.points.is_empty() && rows_fit && self.scaling.has_width(features)
    }

    pub fn predict(&self, features: &[f64]) -> Result<f64> {
        let index = self.index.get_or_init(|| {
            let mut index = KdTree::new(features.len());
            self.points
                .iter()
                .zip(&self.targets)
                .try_for_each(|(point, &target)| index.add(self.scaling.standardized(point), target))?;
            Ok(index)
        });
        let failed =
            |error: &kdtree::ErrorKind| Error::input(format!("the nearest neighbours cannot be found: {error}"));
        let nearest =
            index.as_ref().map_err(failed)?.nearest(&self.scaling.standardized(features), self.k, &squared_euclidean);
        let nearest = nearest.as_ref().map_err(failed)?;
        Ok(nearest.iter().map(|(_, target)| **target).sum::<f64>() / nearest.len() as f64)
    }
}
