//! Regression trees and forests. Smartcore grows them; they are kept in a form of our own, which outlasts its versions.

use std::hint::select_unpredictable;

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

/// (feature, value, below, above). Rows whose feature is at most the value go below. A leaf has zero for its children,
/// and its prediction as the value.
type Node = (u32, f64, u32, u32);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree(Vec<Node>);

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

    /// Grows a tree on a sample that has each row as often as `counts` says.
    pub fn fit(rows: &Rows, counts: &[f64], settings: &Training) -> Result<Self> {
        let (sample, counts): (Vec<usize>, Vec<f64>) =
            counts.iter().copied().enumerate().filter(|&(_, count)| count > 0.0).unzip();
        let columns = rows.features.columns().into_iter().flat_map(|column| sample.iter().map(move |&row| column[row]));
        let features = DenseMatrix::new(sample.len(), rows.features.ncols(), columns.collect(), true);
        let targets: Vec<f64> = sample.iter().map(|&row| rows.targets[row]).collect();
        let parameters = DecisionTreeRegressorParameters {
            max_depth: None,
            min_samples_leaf: settings.min_leaf.unwrap_or(1),
            min_samples_split: 2,
            seed: Some(settings.seed),
        };
        let grown = features
            .and_then(|features| DecisionTreeRegressor::fit_with_weights(&features, &targets, &counts, parameters))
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
        let sound = |(at, &(feature, _, below, above)): (usize, &Node)| {
            below == 0
                || ((feature as usize) < features
                    && [below, above].iter().all(|&child| (at + 1..self.0.len()).contains(&(child as usize))))
        };
        !self.0.is_empty() && self.0.iter().enumerate().all(sound)
    }
}

/// The mean prediction of `trees`. They take a step each in turn, so that their waits for memory overlap.
pub(super) fn predict(trees: &[Tree], features: &[f64]) -> f64 {
    let mut nodes: Vec<Node> = trees.iter().map(|tree| tree.0[0]).collect();
    let mut open: Vec<usize> = (0..trees.len()).filter(|&tree| nodes[tree].2 != 0).collect();
    while !open.is_empty() {
        for &tree in &open {
            let (feature, value, below, above) = nodes[tree];
            nodes[tree] =
                trees[tree].0[select_unpredictable(features[feature as usize] <= value, below, above) as usize];
        }
        open.retain(|&tree| nodes[tree].2 != 0);
    }
    nodes.iter().map(|leaf| leaf.1).sum::<f64>() / trees.len() as f64
}

/// Trees on bootstrap samples, with every feature open to every split, as scikit-learn grows them for regression.
pub(super) fn forest(rows: &Rows, settings: &Training, budget: &Budget) -> Result<Vec<Tree>> {
    let count = rows.targets.len();
    let grow = |tree: usize| {
        let mut random = ChaCha8Rng::seed_from_u64(settings.seed);
        random.set_stream(tree as u64);
        let mut counts = vec![0.0; count];
        (0..count).for_each(|_| counts[random.random_range(0..count)] += 1.0);
        Tree::fit(rows, &counts, settings)
    };
    (0..settings.trees.unwrap_or(100))
        .into_par_iter()
        .filter(|&tree| tree == 0 || budget.check().is_ok())
        .map(grow)
        .collect()
}
