//! Fits the base predictors, and notes what each predicts for instances that it has not seen.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;
use ndarray::{Array1, Array2, ArrayView2, aview1, s};
use rayon::prelude::*;

use super::aim::Aim;
use super::boosting::Table;
use crate::data::{Dataset, Folds, Instance};
use crate::error::Result;
use crate::model::{Base, Bases, Boosted, LinearModel, Link, Stack};
use crate::parallel::try_map;
use crate::train::power::{fit_links, ridge_through};
use crate::train::ridge::{Strengths, ridge_on};

const FOLDS: usize = 4;
/// How many runs of neighbouring instances the folds share out.
const RUNS: usize = 24;
/// The instances on which the links are compared.
const LINK_SAMPLE: usize = 1_000;

/// One parameter's bases.
pub(super) struct Block {
    pub bases: Bases,
    /// A row for each element of each instance, and a column with each base's out-of-fold predictions.
    pub columns: Array2<f64>,
    pub truth: Array1<f64>,
    /// Each instance's first row, and then the number of rows.
    pub starts: Vec<usize>,
}

impl Block {
    fn new(data: &Dataset, block: usize) -> Self {
        let (mut starts, mut elements) = (vec![0], IndexSet::new());
        let features = || data.instances().iter().map(|instance| &instance.features[block]);
        features().for_each(|own| starts.push(starts[starts.len() - 1] + own.rows().len()));
        // Names that seldom come back say nothing of the next instance.
        let most = 2 * features().map(|own| own.rows().len()).max().unwrap_or(0);
        let mut names = features().flat_map(|own| (0..own.rows().len()).filter_map(|row| own.name(row)));
        if names.any(|name| elements.insert(name) && elements.len() > most) {
            elements.clear();
        }
        let (bases, truth) = (Bases { elements, each: Vec::new() }, data.truths(block));
        Self { bases, columns: Array2::zeros((truth.len(), 0)), truth, starts }
    }

    fn add(&mut self, base: Base, predictions: &Array1<f64>) {
        self.bases.each.push(base);
        self.columns.push_column(predictions.view()).expect("a prediction for each row");
    }

    /// The columns of instance number `at`.
    fn of(&self, at: usize) -> ArrayView2<'_, f64> {
        self.columns.slice(s![self.starts[at]..self.starts[at + 1], ..])
    }
}

/// The bases of all parameters, as they are fitted one after the other.
pub(super) struct Fitter {
    data: Dataset,
    folds: Folds,
    seed: u64,
    pub blocks: Vec<Block>,
}

impl Fitter {
    pub fn new(data: &Dataset, seed: u64) -> Self {
        let blocks = (0..data.layout().blocks().len()).map(|block| Block::new(data, block)).collect();
        let folds = Folds::dealt(data.len(), FOLDS, data.len().min(RUNS));
        Self { data: data.with_intercepts(), folds, seed, blocks }
    }

    /// Adds ridge, and ridge through a power link where that fits better.
    pub fn add_ridges(&mut self, strength: Option<f64>) -> Result<()> {
        let (plain, strengths) = ridge_on(&self.data, &Strengths::all(&self.data, strength), |_, target| target)?;
        let links = fit_links(&self.data, &plain, &strengths, LINK_SAMPLE)?;
        let plains = self.cross_fit(&strengths, &vec![None; links.len()])?;
        for (block, column) in plains.iter().enumerate() {
            self.blocks[block].add(Base::Ridge(plain.block(block).to_vec()), column);
        }
        if links.iter().any(Option::is_some) {
            let (linked, strengths) = ridge_through(&self.data, &Strengths::all(&self.data, strength), links.clone())?;
            let columns = self.cross_fit(&strengths, &links)?;
            for (block, link) in links.into_iter().enumerate().filter_map(|(block, link)| Some((block, link?))) {
                let base = Base::Linked { link, coefficients: linked.block(block).to_vec() };
                self.blocks[block].add(base, &columns[block].mapv(|value| link.target(value)));
            }
        }
        Ok(())
    }

    /// Each block's out-of-fold predictions by ridge, on the scale of its link if it has one.
    fn cross_fit(&self, strengths: &Strengths, links: &[Option<Link>]) -> Result<Vec<Array1<f64>>> {
        let fit = |fold| Ok(ridge_through(&self.data.split(&self.folds, fold).0, strengths, links.to_vec())?.0);
        let models: Vec<LinearModel> = try_map((0..FOLDS).into_par_iter(), fit)?;
        let column = |block: usize| {
            let instances = self.data.instances().iter().enumerate();
            instances.flat_map(|(at, own)| models[self.folds.of(at)].predictions(block, &own.features[block])).collect()
        };
        Ok((0..self.blocks.len()).map(column).collect())
    }

    /// Adds boosted trees for the true values.
    pub fn add_trees(&mut self) -> Result<()> {
        for block in 0..self.blocks.len() {
            let (trees, column) = self.boost(block, &self.blocks[block].truth, Aim::Target)?;
            self.blocks[block].add(Base::Trees(trees), &column);
        }
        Ok(())
    }

    /// Adds boosted trees for the size of the error of a mix of `block`'s bases, with these `weights`, unless that size
    /// cannot be predicted. Returns whether it can.
    pub fn add_spread(&mut self, block: usize, weights: &[f64]) -> Result<bool> {
        let own = &self.blocks[block];
        let errors = own.columns.dot(&aview1(weights)) - &own.truth;
        let (trees, column) = self.boost(block, &(&errors - errors.mean().unwrap_or(0.0)).abs(), Aim::LogMean)?;
        let helps = !trees.trees.is_empty();
        if helps {
            self.blocks[block].add(Base::Spread(trees), &column.mapv(f64::exp));
        }
        Ok(helps)
    }

    fn boost(&self, block: usize, targets: &Array1<f64>, aim: Aim) -> Result<(Boosted, Array1<f64>)> {
        let own = &self.blocks[block];
        let each = |(at, instance): (usize, &Arc<Instance>)| own.bases.inputs(&instance.features[block], own.of(at));
        let parts: Vec<Array2<f64>> = self.data.instances().par_iter().enumerate().map(each).collect();
        let mut inputs = Array2::zeros((0, parts[0].ncols()));
        parts.into_iter().for_each(|part| inputs.append(ndarray::Axis(0), part.view()).expect("the same columns"));
        let parts = (0..FOLDS).map(|fold| self.folds.split(fold)).filter(|(_, held_out)| !held_out.is_empty());
        // A single instance is its own check.
        let parts = parts.map(|(train, held_out)| (if train.is_empty() { held_out.clone() } else { train }, held_out));
        let table = Table { inputs: &inputs, starts: &own.starts, folds: &parts.collect_vec() };
        table.boost(targets, aim, self.seed, self.data.budget())
    }

    /// The stack of the bases with a head of zero, and `data` with their out-of-fold predictions as its features.
    pub fn finish(mut self, data: &Dataset) -> Result<(Stack, Dataset)> {
        let bases = self.blocks.iter_mut().map(|own| Arc::new(std::mem::take(&mut own.bases))).collect();
        let stack = Stack::new(data.layout(), bases);
        let features = |at: usize, instance: &Instance, block: usize| {
            stack.joined(block, &instance.features[block], self.blocks[block].of(at))
        };
        data.with_features(stack.head().layout(), features).map(|data| (stack.clone(), data))
    }
}
