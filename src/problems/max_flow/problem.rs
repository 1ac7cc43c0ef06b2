//! Flows, and Edmonds–Karp.

use std::cell::RefCell;

use thread_local::ThreadLocal;

use super::paths::{self, PathFinder};
use crate::error::{Error, Result};
use crate::piecewise::{Number, all_fit, argmin};
use crate::problem::{Parameter, Parameters, Problem, Role, Schema, Sense, Table};
use crate::problems::Graph;

/// The position of the edges' capacities among the parameters.
pub const CAPACITY: usize = 0;

/// Stands between the paths of a [`Flow`].
const END_OF_PATH: u32 = u32::MAX;

/// Send as much as the capacities allow from the source to the sink.
pub struct MaxFlow {
    graph: Graph,
    source: usize,
    sink: usize,
    finder: ThreadLocal<RefCell<PathFinder>>,
}

/// A flow, with the augmenting paths that built it.
#[derive(Clone, Debug)]
pub struct Flow<N> {
    /// For each edge, the capacity that is left and the flow.
    pub(super) residual: Vec<[N; 2]>,
    pub(super) arcs: Vec<u32>,
    /// The edges that have carried flow.
    pub(super) used: Vec<u32>,
    pub(super) value: N,
}

impl<N: Number> Flow<N> {
    /// No flow yet, within `capacities`.
    pub fn empty(capacities: impl IntoIterator<Item = N>) -> Self {
        Self {
            residual: capacities.into_iter().map(|capacity| [capacity, N::zero()]).collect(),
            arcs: Vec::new(),
            used: Vec::with_capacity(32),
            value: N::zero(),
        }
    }

    /// How much reaches the sink.
    pub fn value(&self) -> N {
        self.value
    }

    /// The flow on each edge.
    pub fn on_edges(&self) -> impl Iterator<Item = N> + Clone {
        self.residual.iter().map(|&[_, flow]| flow)
    }

    /// The flow and the limit, of those in `capacities`, on each edge that may have flow.
    #[inline]
    pub(super) fn loads(&self, capacities: &[f64]) -> impl Iterator<Item = (N, f64)> + Clone {
        self.used.iter().map(|&edge| (self.residual[edge as usize][1], capacities[edge as usize]))
    }

    /// The augmenting paths in order. Arc 2e runs along edge e, and arc 2e + 1 back against it.
    pub fn paths(&self) -> impl Iterator<Item = &[u32]> {
        self.arcs.split(|&arc| arc == END_OF_PATH).filter(|path| !path.is_empty())
    }

    /// Sends all that `path` can take, and returns that amount.
    #[inline]
    pub(super) fn augment(&mut self, path: &[u32]) -> N {
        let residual = self.residual.as_flattened_mut();
        let rooms = path.iter().map(|&arc| residual[arc as usize]);
        let amount = match N::TRACED {
            true => argmin(rooms).map_or(N::zero(), |(_, least)| least),
            // The first of two that nearly tie may be the larger, and would overload the other.
            false => rooms.map(N::estimate).reduce(f64::min).unwrap_or(0.0).into(),
        };
        for &arc in path {
            if residual[arc as usize | 1].constant() == Some(0.0) {
                self.used.push(arc / 2);
            }
            residual[arc as usize] -= amount;
            residual[arc as usize ^ 1] += amount;
        }
        self.value += amount;
        amount
    }
}

impl MaxFlow {
    /// The problem on the directed `graph`, between the nodes of these names.
    pub fn new(graph: Graph, source: &str, sink: &str) -> Result<Self> {
        let (source, sink) = graph.terminals(source, sink)?;
        Ok(Self { graph, source, sink, finder: ThreadLocal::new() })
    }

    /// The flow with these amounts `on_edges`, for a correction to return. Each node must pass on what it gets.
    pub fn flow_of<N: Number>(&self, on_edges: &[N]) -> Result<Flow<N>> {
        if on_edges.len() != self.graph.edges().len() || on_edges.iter().any(|&amount| amount < N::zero()) {
            return Err(Error::solver("a flow has an amount of zero or more for each edge"));
        }
        let mut sums = vec![[N::zero(); 2]; self.graph.nodes().len()];
        for (&(from, to), &amount) in self.graph.ends().iter().zip(on_edges) {
            sums[from][0] += amount;
            sums[to][1] += amount;
        }
        let leaks = |[out, into]: [N; 2]| out > into * (1.0 + 1e-9) || into > out * (1.0 + 1e-9);
        let mut inner = self.graph.nodes().enumerate().filter(|&(node, _)| node != self.source && node != self.sink);
        if let Some((_, name)) = inner.find(|&(node, _)| leaks(sums[node])) {
            return Err(Error::solver(format!("the flow into node `{name}` is not the flow out of it")));
        }
        let residual = on_edges.iter().map(|&amount| [N::zero(), amount]).collect();
        let value = sums[self.source][0] - sums[self.source][1];
        Ok(Flow { residual, arcs: Vec::new(), used: (0..on_edges.len() as u32).collect(), value })
    }
}

impl Problem for MaxFlow {
    type Decision<N: Number> = Flow<N>;

    fn schema(&self) -> Schema {
        let capacity = Parameter::new("capacity", Role::Constraint).non_negative();
        Schema::new(Sense::Maximize, Table::fixed("edge", self.graph.edges().to_vec()), [capacity]).deciding("flow")
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Flow<N>> {
        let mut finder = self.finder.get_or(|| RefCell::new(PathFinder::new(&self.graph))).borrow_mut();
        // An edge with a negative capacity never opens, which is as good as zero.
        finder.reset(&parameters[CAPACITY], |capacity| capacity > N::zero());
        let mut flow = Flow::empty(parameters[CAPACITY].iter().copied());
        flow.arcs.reserve(64);
        while let Some(path) = finder.shortest(&self.graph, self.source, self.sink) {
            let first = flow.arcs.len();
            flow.augment(path);
            flow.arcs.extend_from_slice(path);
            for &arc in &flow.arcs[first..] {
                // What is left is at least zero, so it is either zero for every γ or positive.
                let left = flow.residual.as_flattened()[arc as usize];
                finder.used(arc, left.constant().is_some_and(|left| left <= 0.0));
            }
            flow.arcs.push(END_OF_PATH);
        }
        Ok(flow)
    }

    fn objective<N: Number>(&self, flow: &Flow<N>, _: &Parameters) -> N {
        flow.value
    }

    fn amounts<N: Number>(&self, flow: &Flow<N>, _: usize) -> Vec<N> {
        flow.on_edges().collect()
    }

    fn feasible<N: Number>(&self, flow: &Flow<N>, truth: &Parameters) -> bool {
        all_fit(flow.loads(&truth[CAPACITY]))
    }

    fn divided<N: Number>(&self, flow: &Flow<N>, divisor: f64) -> Option<Flow<N>> {
        let residual = flow.residual.iter().map(|edge| edge.map(|amount| amount / divisor)).collect();
        Some(Flow { residual, arcs: Vec::new(), used: flow.used.clone(), value: flow.value / divisor })
    }

    fn packing(&self) -> Result<Vec<Vec<usize>>> {
        paths::all_simple(&self.graph, self.source, self.sink)
    }
}
