//! Predictors that are not linear, and know nothing of the decisions.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Neighbours, Network, Tree};
use crate::data::{Features, Layout, Predictor};
use crate::error::{Error, Result};

/// One regressor, in the form that model files hold.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Regressor {
    Knn(Neighbours),
    /// The mean of these trees.
    Trees(Vec<Tree>),
    Mlp(Network),
}

impl Regressor {
    /// Fails unless it can predict from this many `features`, which one from a damaged file may not.
    pub fn check(&self, features: usize) -> Result<()> {
        let sound = match self {
            Self::Knn(neighbours) => neighbours.is_sound(features),
            Self::Trees(trees) => !trees.is_empty() && trees.iter().all(|tree| tree.is_sound(features)),
            Self::Mlp(network) => network.is_sound(features),
        };
        if sound {
            Ok(())
        } else {
            Err(Error::input("this is not a valid model: the parts of its regressor do not fit together"))
        }
    }

    fn predict(&self, features: &[f64]) -> Result<f64> {
        match self {
            Self::Knn(neighbours) => neighbours.predict(features),
            Self::Trees(trees) => Ok(Tree::mean(trees, features)),
            Self::Mlp(network) => Ok(network.predict(features)),
        }
    }
}

/// A regressor for each predicted parameter, or for each of its elements.
#[derive(Clone)]
pub struct Regressors {
    layout: Arc<Layout>,
    blocks: Vec<Vec<Arc<Regressor>>>,
}

impl Regressors {
    pub(crate) fn new(layout: &Arc<Layout>, blocks: Vec<Vec<Arc<Regressor>>>) -> Self {
        Self { layout: layout.clone(), blocks }
    }

    /// What they predict, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    pub(crate) fn get(&self, block: usize, group: usize) -> &Arc<Regressor> {
        &self.blocks[block][group]
    }
}

impl Predictor for Regressors {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        let predicted = &self.layout.blocks()[block];
        features
            .rows()
            .enumerate()
            .map(|(row, values)| self.get(block, predicted.group(features, row)).predict(values))
            .collect()
    }
}
