//! Edmonds–Karp.

use std::cell::RefCell;

use thread_local::ThreadLocal;

use super::flow::{END_OF_PATH, Flow, Residual, load};
use super::paths::{self, PathFinder};
use crate::error::{Error, ErrorKind, Result};
use crate::piecewise::{Number, all_fit};
use crate::problem::{Parameter, Parameters, Problem, Role, Schema, Sense};
use crate::problems::Graph;
use crate::problems::trip::Trip;

/// The position of the edges' capacities among the parameters.
pub const CAPACITY: usize = 0;

/// Send as much as the capacities allow from the source to the sink.
pub struct MaxFlow {
    pub(super) graph: Graph,
    trip: Trip,
    finder: ThreadLocal<RefCell<PathFinder>>,
}

impl MaxFlow {
    /// The problem on `graph`, between the nodes of these names.
    pub fn new(graph: Graph, source: &str, sink: &str) -> Result<Self> {
        Trip::between(&graph, source, sink).map(|trip| Self::on(graph, trip))
    }

    pub(super) fn on(graph: Graph, trip: Trip) -> Self {
        Self { graph, trip, finder: ThreadLocal::new() }
    }

    fn terminals(&self) -> Result<(usize, usize)> {
        let varying = || Error::new(ErrorKind::Unsuited, "this needs the same source and sink in every instance");
        self.trip.fixed().ok_or_else(varying)
    }

    /// The flow with these amounts `on_edges`, for a correction to return. Each node must pass on what it gets.
    pub fn flow_of<N: Number>(&self, on_edges: &[N]) -> Result<Flow<N>> {
        let ((source, sink), is_undirected) = (self.terminals()?, self.graph.is_undirected());
        if on_edges.len() != self.graph.edges().len() || (!is_undirected && on_edges.iter().any(|&own| own < N::zero()))
        {
            return Err(Error::solver("a flow has an amount of zero or more for each edge"));
        }
        let mut sums = vec![[N::zero(); 2]; self.graph.nodes().len()];
        for (&(from, to), &amount) in self.graph.ends().iter().zip(on_edges) {
            let (from, to, amount) = if amount < N::zero() { (to, from, -amount) } else { (from, to, amount) };
            sums[from][0] += amount;
            sums[to][1] += amount;
        }
        let leaks = |[out, into]: [N; 2]| out > into * (1.0 + 1e-9) || into > out * (1.0 + 1e-9);
        let mut inner = self.graph.nodes().enumerate().filter(|&(node, _)| node != source && node != sink);
        if let Some((_, name)) = inner.find(|&(node, _)| leaks(sums[node])) {
            return Err(Error::solver(format!("the flow into node `{name}` is not the flow out of it")));
        }
        let loads = on_edges.iter().zip(0..).map(|(&amount, edge)| load(edge, amount)).collect();
        Ok(Flow { edges: on_edges.len(), loads, arcs: Vec::new(), value: sums[source][0] - sums[source][1] })
    }
}

impl Problem for MaxFlow {
    type Decision<N: Number> = Flow<N>;

    fn schema(&self) -> Schema {
        let capacity = Parameter::new("capacity", Role::Constraint).non_negative();
        let parameters = Vec::from_iter([capacity].into_iter().chain(self.trip.parameters(&self.graph)));
        Schema::new(Sense::Maximize, self.graph.edge_table(), parameters).deciding("flow")
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Flow<N>> {
        let mut finder = self.finder.get_or(|| RefCell::new(PathFinder::new(&self.graph))).borrow_mut();
        // An edge with a negative capacity never opens, which is as good as zero.
        let (source, sink) = self.trip.of(&parameters[CAPACITY + 1..], N::estimate);
        finder.reset(&self.graph, (source, sink), &parameters[CAPACITY], |capacity| capacity > N::zero());
        let mut residual = Residual::new(parameters[CAPACITY].iter().copied(), self.graph.is_undirected());
        let mut arcs = Vec::with_capacity(64);
        while let Some(path) = finder.shortest(&self.graph, source, sink) {
            let first = arcs.len();
            residual.augment(path);
            arcs.extend_from_slice(path);
            arcs[first..].iter().for_each(|&arc| finder.used(arc, residual.is_full(arc)));
            arcs.push(END_OF_PATH);
        }
        Ok(residual.into_flow(arcs))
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
        Some(flow.map(|amount| amount / divisor))
    }

    fn packing(&self) -> Result<Vec<Vec<usize>>> {
        self.terminals().and_then(|(source, sink)| paths::all_simple(&self.graph, source, sink))
    }
}
