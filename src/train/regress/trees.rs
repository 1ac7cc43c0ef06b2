//! Regression trees and forests (Breiman et al.).

use std::collections::VecDeque;
use std::ops::Range;

use itertools::Itertools;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::each::fit_each;
use crate::budget::Budget;
use crate::data::Rows;
use crate::error::Result;
use crate::model::{Model, Node, Regressor, Tree};
use crate::parallel::{random_stream, try_map};
use crate::train::{Run, Trainer, ranges};

/// The share of the time left in which a forest grows. Saving it takes the rest.
const GROWING: f64 = 0.7;

/// From this depth on, a split leaves a quarter of the rows on each side if it can. Where targets repeat, the best one
/// takes off only a few, which would take time in the square of the rows.
const DEEP: usize = 64;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Cart {
    /// The fewest distinct rows in a leaf.
    min_leaf: Option<usize>,
}

impl Trainer for Cart {
    const NAME: &str = "cart";
    const ABOUT: &str = "A regression tree";
    const TAKES_START: bool = false;

    fn check(&self) -> Result<()> {
        ranges::count("min_leaf", self.min_leaf, ranges::MANY)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (min_leaf, seed, budget) = (*self.min_leaf.get_or_insert(1), run.seed(), run.data().budget().clone());
        fit_each(run, &budget, [], move |rows, [], budget| grow(&rows, None, min_leaf, seed, budget))
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Forest {
    trees: Option<usize>,
    min_leaf: Option<usize>,
}

impl Trainer for Forest {
    const NAME: &str = "forest";
    const ABOUT: &str = "A random forest";
    const TAKES_START: bool = false;

    fn check(&self) -> Result<()> {
        ranges::count("trees", self.trees, 10_000).and(Cart { min_leaf: self.min_leaf }.check())
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (trees, min_leaf) = (*self.trees.get_or_insert(100), *self.min_leaf.get_or_insert(1));
        let (seed, budget) = (run.seed(), run.data().budget().share(GROWING));
        fit_each(run, &budget, [], move |rows, [], budget| grow(&rows, Some(trees), min_leaf, seed, budget))
    }
}

/// A feature's values in increasing order, each with its row.
type Column = Vec<(f64, u32)>;

/// Grows `count` trees on bootstrap samples, or without a count one on all the rows. Every feature is open to every
/// split. When `budget` runs out, no tree is started and none grows further.
fn grow(rows: &Rows, count: Option<usize>, min_leaf: usize, seed: u64, budget: &Budget) -> Result<Regressor> {
    let sorted = try_map((0..rows.features.ncols()).into_par_iter(), |feature| {
        budget.check()?;
        let mut column: Column = rows.features.column(feature).iter().copied().zip(0..).collect();
        column.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(column)
    })?;
    let one = |tree: usize| {
        let (mut random, size) = (random_stream(seed, tree as u64), rows.targets.len());
        let mut sample = rows.targets.iter().map(|&target| (f64::from(count.is_none()), target)).collect_vec();
        (0..count.map_or(0, |_| size)).for_each(|_| sample[random.random_range(0..size)].0 += 1.0);
        let drawn = |column: &Column| column.iter().copied().filter(|&(_, row)| sample[row as usize].0 > 0.0).collect();
        Grower { columns: sorted.iter().map(drawn).collect(), sample, min_leaf }.tree(&mut random, budget)
    };
    let trees = (0..count.unwrap_or(1)).into_par_iter();
    Ok(Regressor::Trees(trees.filter(|&tree| tree == 0 || budget.check().is_ok()).map(one).collect()))
}

/// One tree's rows. Each node has the same range of every column.
struct Grower {
    columns: Vec<Column>,
    /// Each row's weight and target.
    sample: Vec<(f64, f64)>,
    min_leaf: usize,
}

impl Grower {
    /// Level by level, so that a tree which is cut short is still a fair one.
    fn tree(mut self, random: &mut ChaCha8Rng, budget: &Budget) -> Tree {
        let (mut nodes, mut open) = (Vec::<Node>::new(), VecDeque::from_iter(Some((0..self.columns[0].len(), 0))));
        let (mut goes_below, mut above) = (vec![false; self.sample.len()], Vec::new());
        while let Some((range, depth)) = open.pop_front() {
            let rows = self.columns[0][range.clone()].iter().map(|&(_, row)| self.sample[row as usize]);
            let (weight, sum) =
                rows.clone().fold((0.0, 0.0), |all, (weight, target)| (all.0 + weight, all.1 + weight * target));
            let can_gain = !rows.map(|(_, target)| target).all_equal() && budget.check().is_ok();
            let even = if depth < DEEP { self.min_leaf } else { self.min_leaf.max(range.len() / 4) };
            let sizes = [even, self.min_leaf].into_iter().dedup();
            let Some((feature, cut)) = can_gain
                .then(|| sizes.clone().find_map(|least| self.best_split(&range, least, weight, sum / weight, random)))
                .flatten()
            else {
                nodes.push((0, sum / weight, 0, 0));
                continue;
            };
            let (column, below) = (&self.columns[feature], (nodes.len() + open.len() + 1) as u32);
            let (low, high) = (column[cut - 1].0, column[cut].0);
            nodes.push((
                feature as u32,
                Some(low.midpoint(high)).filter(|&middle| middle < high).unwrap_or(low),
                below,
                below + 1,
            ));
            range.clone().for_each(|at| goes_below[column[at].1 as usize] = at < cut);
            for column in &mut self.columns {
                above.resize(range.len(), (0.0, 0));
                let (mut kept, mut moved) = (range.start, 0);
                for at in range.clone() {
                    let entry = column[at];
                    let stays = usize::from(goes_below[entry.1 as usize]);
                    (column[kept], above[moved]) = (entry, entry);
                    (kept, moved) = (kept + stays, moved + 1 - stays);
                }
                column[cut..range.end].copy_from_slice(&above[..moved]);
            }
            open.extend([range.start..cut, cut..range.end].map(|range| (range, depth + 1)));
        }
        Tree(nodes)
    }

    /// The feature, and the place in its column, at which a split lowers the squared error most. Each side has at
    /// `least` so many rows.
    fn best_split(
        &self,
        range: &Range<usize>,
        least: usize,
        weight: f64,
        mean: f64,
        random: &mut ChaCha8Rng,
    ) -> Option<(usize, usize)> {
        // In small nodes many features tie, and none should always win.
        let (first, mut best) = (random.random_range(0..self.columns.len()), (-1.0, None));
        for feature in (first..self.columns.len()).chain(0..first) {
            let (mut below, mut sum) = (0.0, 0.0);
            for (pair, count) in self.columns[feature][range.clone()].windows(2).zip(1..) {
                let (own, target) = self.sample[pair[0].1 as usize];
                (below, sum) = (below + own, sum + own * (target - mean));
                let gain = sum * sum / (below * (weight - below));
                if gain > best.0 && pair[0].0 < pair[1].0 && least <= (range.len() - count).min(count) {
                    best = (gain, Some((feature, range.start + count)));
                }
            }
        }
        best.1
    }
}
