//! A regression tree.

use std::hint::select_unpredictable;

use ndarray::Array2;
use serde::{Deserialize, Serialize};

/// (feature, value, below, above). Rows whose feature is at most the value go below. A leaf has zero for its children,
/// and its prediction as the value.
pub(crate) type Node = (u32, f64, u32, u32);

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Tree(pub Vec<Node>);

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

    /// The same tree, with its predictions multiplied by `factor`.
    pub fn times(mut self, factor: f64) -> Self {
        self.0.iter_mut().filter(|node| node.2 == 0).for_each(|leaf| leaf.1 *= factor);
        self
    }

    /// Adds its prediction for each row of `inputs` to `sums`. Rows go down side by side, so that their waits overlap.
    pub fn add_to(&self, sums: &mut [f64], inputs: &Array2<f64>) {
        const LANES: usize = 8;
        let (all, width) = (inputs.as_slice().expect("stored row by row"), inputs.ncols());
        for (sums, rows) in sums.chunks_mut(LANES).zip(all.chunks(LANES * width)) {
            let (mut places, mut is_open) = ([0; LANES], true);
            while std::mem::take(&mut is_open) {
                for (place, row) in places.iter_mut().zip(rows.chunks_exact(width)) {
                    let (feature, value, below, above) = self.0[*place as usize];
                    let next = select_unpredictable(row.get(feature as usize) <= Some(&value), below, above);
                    *place = select_unpredictable(below == 0, *place, next);
                    is_open |= below != 0;
                }
            }
            sums.iter_mut().zip(places).for_each(|(sum, place)| *sum += self.0[place as usize].1);
        }
    }

    /// The mean prediction of `trees`. They take a step each in turn, so that their waits for memory overlap.
    pub fn mean(trees: &[Tree], features: &[f64]) -> f64 {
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
}
