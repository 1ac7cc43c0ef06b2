//! Regression trees and forests (Breiman et al.).

use std::collections::VecDeque;
use std::hint::select_unpredictable;
use std::ops::Range;

use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::budget::Budget;
use crate::error::Result;
use crate::exact::Rows;
use crate::parallel::try_map;

/// (feature, value, below, above). Rows whose feature is at most the value go below. A leaf has zero for its children,
/// and its prediction as the value.
type Node = (u32, f64, u32, u32);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree(Vec<Node>);

/// A feature's values in increasing order, each with its row.
type Column = Vec<(f64, u32)>;

/// Grows `count` trees on bootstrap samples, or without a count one on all the rows. Every feature is open to every
/// split. When `budget` runs out, no tree is started and none grows further.
pub(super) fn grow(
    rows: &Rows,
    count: Option<usize>,
    min_leaf: usize,
    seed: u64,
    budget: &Budget,
) -> Result<Vec<Tree>> {
    let sorted = try_map((0..rows.features.ncols()).into_par_iter(), |feature| {
        budget.check()?;
        let mut column: Column = rows.features.column(feature).iter().copied().zip(0..).collect();
        column.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(column)
    })?;
    let one = |tree: usize| {
        let (mut random, size) = (ChaCha8Rng::seed_from_u64(seed), rows.targets.len());
        random.set_stream(tree as u64);
        let mut sample = rows.targets.iter().map(|&target| (f64::from(count.is_none()), target)).collect_vec();
        (0..count.map_or(0, |_| size)).for_each(|_| sample[random.random_range(0..size)].0 += 1.0);
        let drawn = |column: &Column| column.iter().copied().filter(|&(_, row)| sample[row as usize].0 > 0.0).collect();
        Grower { columns: sorted.iter().map(drawn).collect(), sample, min_leaf }.tree(&mut random, budget)
    };
    let trees = (0..count.unwrap_or(1)).into_par_iter();
    Ok(trees.filter(|&tree| tree == 0 || budget.check().is_ok()).map(one).collect())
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
        let (mut nodes, mut open) = (Vec::new(), VecDeque::from([0..self.columns[0].len()]));
        let (mut goes_below, mut above) = (vec![false; self.sample.len()], Vec::new());
        while let Some(range) = open.pop_front() {
            let rows = self.columns[0][range.clone()].iter().map(|&(_, row)| self.sample[row as usize]);
            let (weight, sum) =
                rows.clone().fold((0.0, 0.0), |all, (weight, target)| (all.0 + weight, all.1 + weight * target));
            let can_gain = !rows.map(|(_, target)| target).all_equal() && budget.check().is_ok();
            let Some((feature, cut)) =
                can_gain.then(|| self.best_split(&range, weight, sum / weight, random)).flatten()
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
            open.extend([range.start..cut, cut..range.end]);
        }
        Tree(nodes)
    }

    /// The feature, and the place in its column, at which a split lowers the squared error most.
    fn best_split(
        &self,
        range: &Range<usize>,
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
                if gain > best.0 && pair[0].0 < pair[1].0 && self.min_leaf <= (range.len() - count).min(count) {
                    best = (gain, Some((feature, range.start + count)));
                }
            }
        }
        best.1
    }
}

impl Tree {
    pub fn leaf(value: f64) -> Self {
        Self(vec![(0, value, 0, 0)])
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
