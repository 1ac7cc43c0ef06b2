//! Predictors that are not linear, and know nothing of the decisions.

mod knn;
mod mlp;
mod tree;

use std::sync::Arc;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use self::knn::Neighbours;
use self::mlp::Network;
use self::tree::Tree;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::exact::{Dataset, Rows};
use crate::history::StopReason;
use crate::method::{Method, Training};
use crate::model::{Features, Layout, Predictor};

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
    fn fit(rows: Rows, valid: Option<Rows>, settings: &Training, budget: &Budget) -> Result<Self> {
        if rows.features.is_empty() {
            return Ok(Self::Trees(vec![Tree::leaf(rows.targets.mean().unwrap_or(0.0))]));
        }
        Ok(match settings.method {
            Method::Knn => Self::Knn(Neighbours::new(rows, settings.neighbours.unwrap_or(5), budget)?),
            Method::Cart | Method::Forest => {
                let count = (settings.method == Method::Forest).then(|| settings.trees.unwrap_or(100));
                Self::Trees(tree::grow(&rows, count, settings.min_leaf.unwrap_or(1), settings.seed, budget)?)
            }
            _ => Self::Mlp(Network::fit(rows, valid, settings, budget)?),
        })
    }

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
            Self::Trees(trees) => Ok(tree::predict(trees, features)),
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

    /// If the budget runs out, forests have fewer trees and networks fewer epochs.
    pub(crate) fn fit(
        data: &Dataset,
        valid: Option<&Dataset>,
        settings: &Training,
        budget: &Budget,
    ) -> Result<(Self, StopReason)> {
        let block = |block: usize| {
            let groups = data.regress(move |data| data.rows(block))?;
            let valid: Vec<Option<Rows>> = match valid {
                Some(valid) => valid.regress(move |valid| valid.rows(block))?.into_iter().map(Some).collect(),
                None => groups.iter().map(|_| None).collect(),
            };
            groups
                .into_par_iter()
                .zip(valid)
                .map(|(rows, valid)| Regressor::fit(rows, valid, settings, budget).map(Arc::new))
                .collect()
        };
        let blocks = (0..data.layout().blocks().len()).map(block).collect::<Result<_>>()?;
        let stop_reason = budget.check().map_or_else(StopReason::from_error, |()| Ok(StopReason::Finished))?;
        Ok((Self::new(data.layout(), blocks), stop_reason))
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
