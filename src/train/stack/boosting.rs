//! Gradient boosting, with each fold held out in turn. The trees are grown by forust.

use std::ops::Range;

use forust_ml::Matrix;
use forust_ml::binning::{BinnedData, TiledBins, bin_matrix};
use forust_ml::gradientbooster::GrowPolicy;
use forust_ml::sampler::SampleMethod;
use forust_ml::splitter::MissingImputerSplitter;
use ndarray::{Array1, Array2};
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::aim::Aim;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::model::{Boosted, Node, Tree};
use crate::parallel::random_stream;

const BINS: u16 = 128;
const LEAVES: usize = 12;
const LEAST_ROWS: f32 = 25.0;
const RATE: f32 = 0.2;
/// Trees are added so many at a time, up to the most, until so many in a row have not helped the held-out rows.
const BATCH: usize = 5;
const MOST_TREES: usize = 400;
const PATIENCE: usize = 15;
/// A gain in held-out loss counts if it is this share of the loss.
const GAIN: f64 = 1e-3;
/// A tree is grown on this share of its fold's instances, and on about so many rows at most.
const SAMPLE: (f64, usize) = (0.8, 30_000);

/// The rows to fit.
pub(super) struct Table<'a> {
    pub inputs: &'a Array2<f64>,
    /// Each instance's first row, and then the number of rows.
    pub starts: &'a [usize],
    /// For each fold, the instances to train on and those held out.
    pub folds: &'a [(Vec<usize>, Vec<usize>)],
}

/// One fold's trees so far, and their predictions for all rows.
struct Fold {
    trees: Vec<Tree>,
    predictions: Vec<f64>,
    random: ChaCha8Rng,
}

impl Table<'_> {
    /// The mean of the folds' models for `targets`, and each row's prediction by the model that did not see it. All
    /// folds stop at the number of trees that is best for them together.
    pub fn boost(&self, targets: &Array1<f64>, aim: Aim, seed: u64, budget: &Budget) -> Result<(Boosted, Array1<f64>)> {
        let ((start, unit, targets), binned) = (aim.standardized(targets), self.binned()?);
        let grower = Grower::new(&binned, targets.len());
        let fold = |stream: usize| {
            let random = random_stream(seed, stream as u64);
            Fold { trees: Vec::new(), predictions: vec![0.0; targets.len()], random }
        };
        let mut folds: Vec<Fold> = (0..self.folds.len()).map(fold).collect();
        let (mut best, mut kept) = (self.held_out(&folds, &targets, aim), 0);
        for count in (BATCH..=MOST_TREES).step_by(BATCH) {
            folds.par_iter_mut().zip(self.folds).try_for_each(|(fold, (train, _))| {
                (0..BATCH).try_for_each(|_| budget.check().map(|()| self.add_tree(fold, train, &targets, aim, &grower)))
            })?;
            let latest = self.held_out(&folds, &targets, aim);
            if latest.0 < best.0 - GAIN * best.0.abs() {
                (best, kept) = (latest, count);
            } else if count >= kept + PATIENCE {
                break;
            }
        }
        let share = unit / folds.len() as f64;
        let trees = folds.into_iter().flat_map(|fold| fold.trees.into_iter().take(kept)).map(|tree| tree.times(share));
        Ok((Boosted { start, trees: trees.collect() }, best.1 * unit + start))
    }

    fn rows_of(&self, instance: usize) -> Range<usize> {
        self.starts[instance]..self.starts[instance + 1]
    }

    fn binned(&self) -> Result<BinnedData<f64>> {
        let ((rows, width), by_column) = (self.inputs.dim(), Vec::from_iter(self.inputs.t().iter().copied()));
        bin_matrix(&Matrix::new(&by_column, rows, width), &vec![1.0; rows], BINS, f64::NAN, true)
            .map_err(|error| Error::input(format!("the trees cannot read the features: {error}")))
    }

    fn add_tree(&self, fold: &mut Fold, train: &[usize], targets: &[f64], aim: Aim, grower: &Grower<'_>) {
        let most = (SAMPLE.1 * self.starts.len()).div_ceil(targets.len());
        let count = most.min((train.len() as f64 * SAMPLE.0).ceil() as usize);
        let mut instances: Vec<usize> = train.sample(&mut fold.random, count).copied().collect();
        instances.sort_unstable();
        let mut slopes = vec![0.0; targets.len()];
        for rows in instances.iter().map(|&at| self.rows_of(at)) {
            aim.slopes(&fold.predictions[rows.clone()], &targets[rows.clone()], &mut slopes[rows]);
        }
        let tree = grower.grow(instances.into_iter().flat_map(|at| self.rows_of(at)).collect(), &slopes);
        tree.add_to(&mut fold.predictions, self.inputs);
        fold.trees.push(tree);
    }

    /// The loss of the out-of-fold predictions, and those.
    fn held_out(&self, folds: &[Fold], targets: &[f64], aim: Aim) -> (f64, Array1<f64>) {
        let (mut loss, mut predictions) = (0.0, vec![0.0; targets.len()]);
        for (fold, (_, held_out)) in folds.iter().zip(self.folds) {
            for rows in held_out.iter().map(|&at| self.rows_of(at)) {
                predictions[rows.clone()].copy_from_slice(&fold.predictions[rows.clone()]);
                loss += aim.loss(&predictions[rows.clone()], &targets[rows]);
            }
        }
        (loss, predictions.into())
    }
}

/// What forust needs to grow a tree.
struct Grower<'a> {
    binned: &'a BinnedData<f64>,
    bins: Matrix<'a, u16>,
    tiles: TiledBins,
    /// The columns that are not constant, and the last, as there must be one.
    columns: Vec<usize>,
    ones: Vec<f32>,
}

impl<'a> Grower<'a> {
    fn new(binned: &'a BinnedData<f64>, rows: usize) -> Self {
        let width = binned.nunique.len();
        let bins = Matrix::new(&binned.binned_data, rows, width);
        // Each column has one more cut than values.
        let columns = (0..width).filter(|&column| binned.nunique[column] > 2 || column + 1 == width).collect();
        Self { binned, tiles: TiledBins::new(&bins, &binned.cuts, true), bins, columns, ones: vec![1.0; rows] }
    }

    /// A tree that goes down the `slopes` of some `rows`. One thread grows it, so threads do not change it.
    fn grow(&self, rows: Vec<usize>, slopes: &[f32]) -> Tree {
        let splitter = MissingImputerSplitter::new(0.0, 1.0, 0.0, 0.0, LEAST_ROWS, RATE, false, Default::default());
        let mut tree = forust_ml::tree::Tree::new();
        tree.fit_with_tiles(
            &self.bins,
            rows,
            &self.columns,
            &self.binned.cuts,
            slopes,
            &self.ones,
            &splitter,
            LEAVES,
            LEAVES,
            false,
            &SampleMethod::Random,
            &GrowPolicy::LossGuide,
            Some(&self.tiles),
        );
        let nodes = tree.nodes.iter().map(|node| -> Node {
            let [feature, below, above] = [node.split_feature, node.left_child, node.right_child].map(|own| own as u32);
            // Their rows go left if they are below the value, and ours if they are at most that.
            if node.is_leaf {
                (0, node.weight_value.into(), 0, 0)
            } else {
                (feature, node.split_value.next_down(), below, above)
            }
        });
        Tree(nodes.collect())
    }
}
