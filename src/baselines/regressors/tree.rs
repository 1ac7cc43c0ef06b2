//! Regression trees and forests. Smartcore grows them; they are kept in a form of our own, which outlasts its versions.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use smartcore::linalg::basic::matrix::DenseMatrix;
use smartcore::tree::decision_tree_regressor::{DecisionTreeRegressor, DecisionTreeRegressorParameters};

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::exact::Rows;
use crate::method::Training;

/// Nodes as (feature, value, below, above). Rows whose feature is at most the value go below. A leaf has zero for its
/// children, and its prediction as the value.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree(Vec<(u32, f64, u32, u32)>);

/// What smartcore's trees serialize as, which is the only way to their nodes.
#[derive(Deserialize)]
struct Grown {
    tree_regressor: GrownNodes,
}

#[derive(Deserialize)]
struct GrownNodes {
    nodes: Vec<GrownNode>,
}

#[derive(Deserialize)]
struct GrownNode {
    output: f64,
    split_feature: u32,
    split_value: Option<f64>,
    true_child: Option<u32>,
    false_child: Option<u32>,
}

impl Tree {
    pub fn leaf(value: f64) -> Self {
        Self(vec![(0, value, 0, 0)])
    }

    /// Grows a tree on the rows in `sample`.
    pub fn fit(rows: &Rows, sample: impl Iterator<Item = usize>, settings: &Training) -> Result<Self> {
        let (features, targets): (Vec<Vec<f64>>, Vec<f64>) =
            sample.map(|row| (rows.features.row(row).to_vec(), rows.targets[row])).unzip();
        let parameters = DecisionTreeRegressorParameters {
            max_depth: None,
            min_samples_leaf: settings.min_leaf.unwrap_or(1),
            min_samples_split: 2,
            seed: Some(settings.seed),
        };
        let grown = DecisionTreeRegressor::fit(
            &DenseMatrix::from_2d_vec(&features).map_err(Error::solver)?,
            &targets,
            parameters,
        )
        .map_err(Error::solver)?;
        let grown: Grown =
            serde_json::to_vec(&grown).and_then(|text| serde_json::from_slice(&text)).map_err(Error::solver)?;
        let node = |node: GrownNode| match (node.split_value, node.true_child, node.false_child) {
            (Some(value), Some(below), Some(above)) => (node.split_feature, value, below, above),
            _ => (0, node.output, 0, 0),
        };
        Ok(Self(grown.tree_regressor.nodes.into_iter().map(node).collect()))
    }

    /// Whether every way down ends in a leaf.
    pub fn is_sound(&self, features: usize) -> bool {
        let sound = |(at, &(feature, _, below, above)): (usize, &(u32, f64, u32, u32))| {
            below == 0
                || ((feature as usize) < features
                    && [below, above].iter().all(|&child| (at + 1..self.0.len()).contains(&(child as usize))))
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(sound)
    }

    pub fn predict(&self, features: &[f64]) -> f64 {
        let mut at = 0;
        loop {
            match self.0[at as usize] {
                (_, value, 0, _) => return value,
                (feature, value, below, above) => at = if features[feature as usize] <= value { below } else { above },
            }
        }
    }
}

/// Trees on bootstrap samples, with every feature open to every split, as scikit-learn grows them for regression.
pub(super) fn forest(rows: &Rows, settings: &Training, budget: &Budget) -> Result<Vec<Tree>> {
    let count = rows.targets.len();
    let grow = |tree: usize| {
        let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
        random.set_stream(tree as u64);
        Tree::fit(rows, (0..count).map(|_| random.random_range(0..count)), settings)
    };
    (0..settings.trees.unwrap_or(100))
        .into_par_iter()
        .filter(|&tree| tree == 0 || budget.check().is_ok())
        .map(grow)
        .collect()
}
