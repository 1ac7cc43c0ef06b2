//! Flows, and Edmonds–Karp.

use std::cell::RefCell;

use thread_local::ThreadLocal;

use super::paths::{self, PathFinder};
use crate::error::{Error, ErrorKind, Result};
use crate::piecewise::{Number, all_fit, argmin};
use crate::problem::{Parameter, Parameters, Problem, Role, Schema, Sense};
use crate::problems::Graph;
use crate::problems::trip::Trip;

/// The position of the edges' capacities among the parameters.
pub const CAPACITY: usize = 0;

/// Stands between the paths of a [`Flow`].
const END_OF_PATH: u32 = u32::MAX;

/// Send as much as the capacities allow from the source to the sink.
pub struct MaxFlow {
    graph: Graph,
    trip: Trip,
    finder: ThreadLocal<RefCell<PathFinder>>,
}

/// A flow, with the augmenting paths that built it.
#[derive(Clone, Debug)]
pub struct Flow<N> {
    /// For each edge, how much more can go along it, and how much back. On a directed one, that is its flow.
    pub(super) residual: Vec<[N; 2]>,
    pub(super) arcs: Vec<u32>,
    /// The edges that have carried flow.
    pub(super) used: Vec<u32>,
    pub(super) value: N,
    pub(super) is_undirected: bool,
}

impl<N: Number> Flow<N> {
    /// No flow yet, within `capacities`.
    pub fn empty(capacities: impl IntoIterator<Item = N>) -> Self {
        Self {
            residual: capacities.into_iter().map(|capacity| [capacity, N::zero()]).collect(),
            arcs: Vec::new(),
            used: Vec::with_capacity(32),
            value: N::zero(),
            is_undirected: false,
        }
    }

    /// The same empty flow, on edges that it may take either way if it `is_undirected`.
    #[inline]
    pub(super) fn two_way(mut self, is_undirected: bool) -> Self {
        self.residual.iter_mut().take_while(|_| is_undirected).for_each(|edge| edge[1] = edge[0]);
        Self { is_undirected, ..self }
    }

    #[inline]
    fn on(&self, edge: usize) -> N {
        let [along, back] = self.residual[edge];
        if self.is_undirected { (back - along) / 2.0 } else { back }
    }

    /// How much reaches the sink.
    pub fn value(&self) -> N {
        self.value
    }

    /// The flow on each edge. It is negative where it runs against an undirected one.
    pub fn on_edges(&self) -> impl Iterator<Item = N> + Clone {
        (0..self.residual.len()).map(|edge| self.on(edge))
    }

    /// The flow and the limit, of those in `capacities`, on each edge that may have flow.
    #[inline]
    pub(super) fn loads(&self, capacities: &[f64]) -> impl Iterator<Item = (N, f64)> + Clone {
        let load = |edge: usize| if self.is_undirected { self.on(edge).abs() } else { self.on(edge) };
        self.used.iter().map(move |&edge| (load(edge as usize), capacities[edge as usize]))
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
            if self.is_undirected || residual[arc as usize | 1].constant() == Some(0.0) {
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
        let residual =
            on_edges.iter().map(|&amount| [if is_undirected { -amount } else { N::zero() }, amount]).collect();
        let value = sums[source][0] - sums[source][1];
        Ok(Flow { residual, arcs: Vec::new(), used: (0..on_edges.len() as u32).collect(), value, is_undirected })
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
        let mut flow = Flow::empty(parameters[CAPACITY].iter().copied()).two_way(self.graph.is_undirected());
        flow.arcs.reserve(64);
        while let Some(path) = finder.shortest(&self.graph, source, sink) {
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
        Some(Flow {
            residual,
            arcs: Vec::new(),
            used: flow.used.clone(),
            value: flow.value / divisor,
            is_undirected: flow.is_undirected,
        })
    }

    fn packing(&self) -> Result<Vec<Vec<usize>>> {
        self.terminals().and_then(|(source, sink)| paths::all_simple(&self.graph, source, sink))
    }
}
