//! What covers an edge that was spared and turns out to be required.

use itertools::Itertools;

use super::{COST, VertexCover};
use crate::error::Result;
use crate::piecewise::Number;
use crate::problem::{Correction, Parameters, Penalty, Repair};

/// Adds both nodes of the edge. The paper's correction.
#[derive(Clone, Copy, Debug)]
pub struct BothEnds;

/// Adds the truly cheaper node of the edge; the earlier one, on a tie.
#[derive(Clone, Copy, Debug)]
pub struct CheaperEnd;

fn add<N>(cover: &[usize], nodes: impl Iterator<Item = usize>) -> Repair<Vec<usize>, N> {
    let changed: Vec<usize> = nodes.sorted_unstable().dedup().collect();
    Repair::Replaced { decision: cover.iter().merge(&changed).copied().collect(), changed }
}

impl Correction<VertexCover> for BothEnds {
    fn correct<N: Number>(
        &self,
        problem: &VertexCover,
        cover: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        Ok(add(cover, problem.missed(cover, truth).flat_map(|(a, b)| [a, b])))
    }
}

impl Correction<VertexCover> for CheaperEnd {
    fn correct<N: Number>(
        &self,
        problem: &VertexCover,
        cover: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        let cheaper = |(a, b): (usize, usize)| if (truth[COST][a], a) < (truth[COST][b], b) { a } else { b };
        Ok(add(cover, problem.missed(cover, truth).map(cheaper)))
    }
}
