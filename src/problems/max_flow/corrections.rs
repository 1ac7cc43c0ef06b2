//! What becomes of a flow that exceeds the true capacities.

use super::{CAPACITY, Flow, MaxFlow};
use crate::error::Result;
use crate::piecewise::{Number, Real, all_fit, argmin};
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
        let edges = flow.on_edges().zip(truth[CAPACITY].iter().copied());
        if !all_fit(edges.clone().filter(|&(_, capacity)| capacity == 0.0)) {
            return Ok(Repair::Replaced {
                decision: Flow::empty(flow.on_edges().map(|_| N::zero())),
                changed: Vec::new(),
            });
        }
        let used = edges.filter(|&(flow, _)| flow.constant() != Some(0.0));
        let fullest = argmin(used.map(|(flow, capacity)| flow * if capacity > 0.0 { -1.0 / capacity } else { 0.0 }));
        Ok(Repair::Scaled { divisor: fullest.map_or(N::from(1.0), |(_, load)| -load) })
    }
}

impl Correction<MaxFlow> for Reroute {
    fn correct<N: Number>(
        &self,
        _: &MaxFlow,
        flow: &Flow<N>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Flow<N>, N>> {
        let mut replay = Flow::empty(truth[CAPACITY].iter().map(|&capacity| Real(capacity)));
        let blocked = flow.paths().map(|path| replay.augment(path)).enumerate().filter(|(_, sent)| sent.0 <= 0.0);
        let changed = blocked.map(|(path, _)| path).collect();
        let residual = replay.residual.iter().map(|edge| edge.map(|amount| N::from(amount.0))).collect();
        Ok(Repair::Replaced { decision: Flow { residual, arcs: Vec::new(), value: replay.value.0.into() }, changed })
    }
}
