//! What becomes of a flow that exceeds the true capacities.

use super::flow::Residual;
use super::{CAPACITY, Flow, MaxFlow};
use crate::error::Result;
use crate::piecewise::{Number, Real, argmin};
use crate::problem::{Correction, Parameters, Penalty, Repair};

/// Multiplies the whole flow by the largest factor that fits. The paper's correction A.
#[derive(Clone, Copy, Debug)]
pub struct Scale;

/// Replays the augmenting paths on the true network, sending all that each can take. The paper's correction B.
/// The changed elements are the paths that can take nothing.
#[derive(Clone, Copy, Debug)]
pub struct Reroute;

impl Correction<MaxFlow> for Scale {
    const SCALES: bool = true;

    fn correct<N: Number>(
        &self,
        _: &MaxFlow,
        flow: &Flow<N>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Flow<N>, N>> {
        let edges = flow.loads(&truth[CAPACITY]);
        if edges.clone().any(|(flow, capacity)| capacity == 0.0 && flow > N::zero()) {
            return Ok(Repair::Replaced { decision: flow.map(|_| N::zero()), changed: Vec::new() });
        }
        // The least of these belongs to the fullest edge.
        let loads = edges.map(|(flow, capacity)| flow / if capacity > 0.0 { -capacity } else { f64::INFINITY });
        Ok(Repair::Scaled { divisor: argmin(loads).map_or(N::from(1.0), |(_, load)| -load) })
    }
}

impl Correction<MaxFlow> for Reroute {
    fn correct<N: Number>(
        &self,
        problem: &MaxFlow,
        flow: &Flow<N>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Flow<N>, N>> {
        let mut replay = Residual::new(truth[CAPACITY].iter().copied().map(Real), problem.graph.is_undirected());
        let blocked = flow.paths().map(|path| replay.augment(path)).enumerate().filter(|(_, sent)| sent.0 <= 0.0);
        let changed = blocked.map(|(path, _)| path).collect();
        Ok(Repair::Replaced { decision: replay.into_flow(Vec::new()).map(|amount| amount.0.into()), changed })
    }
}
