//! The cover, from the independent sets of the graph.

use super::cliques;
use super::diagram::{self, Diagram};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Number, Real, Traced, argmin, envelope, trace};
use crate::problem::{
    Emit, Parameter, Parameters, Problem, Role, Schema, Sense, Table, indicator, lift, lift_all, total,
};
use crate::problems::Graph;

/// The position of the nodes' costs among the parameters.
pub const COST: usize = 0;
/// The position of the edges' traffic, where there is any.
pub const TRAFFIC: usize = 1;

/// Choose the cheapest nodes that cover the edges.
pub struct VertexCover {
    graph: Graph,
    has_traffic: bool,
    /// There is none if the graph is past its limits.
    diagram: Option<Diagram>,
}

impl VertexCover {
    /// The problem on the undirected `graph`. With `has_traffic`, the edge with the least traffic is spared.
    pub fn new(graph: Graph, has_traffic: bool) -> Result<Self> {
        if let Some(edge) = graph.ends().iter().position(|(from, to)| from == to) {
            return Err(Error::setting("graph", format!("edge `{}` joins a node to itself", graph.edges()[edge])));
        }
        Ok(Self { diagram: Diagram::new(&graph).ok(), graph: graph.undirected(), has_traffic })
    }

    /// The edges that `cover` leaves uncovered although they are truly required, as pairs of nodes.
    pub fn missed(&self, cover: &[usize], truth: &Parameters) -> impl Iterator<Item = (usize, usize)> {
        let mut taken = vec![false; self.graph.nodes().len()];
        cover.iter().for_each(|&node| taken.get_mut(node).into_iter().for_each(|own| *own = true));
        let spared =
            move || self.has_traffic.then(|| argmin(truth[TRAFFIC].iter().map(|&traffic| Real(traffic)))).flatten();
        let open = self.graph.ends().iter().enumerate().filter(move |&(_, &(a, b))| !taken[a] && !taken[b]);
        open.filter(move |&(edge, _)| spared().is_none_or(|(spared, _)| spared != edge)).map(|(_, &ends)| ends)
    }

    fn spared<N: Number>(&self, parameters: &Parameters<N>) -> Option<usize> {
        self.has_traffic.then(|| argmin(parameters[TRAFFIC].iter().copied())).flatten().map(|(edge, _)| edge)
    }

    /// The cheapest cover of every edge but `spared`. A node past the graph's has no edge, and is taken only if that pays.
    fn cover<N: Number>(&self, costs: &[N], spared: Option<usize>, budget: &Budget) -> Result<Vec<usize>> {
        let mut cover = self.cover_graph(&costs[..self.graph.nodes().len()], spared, budget)?;
        cover.extend((self.graph.nodes().len()..costs.len()).filter(|&node| costs[node] < N::zero()));
        Ok(cover)
    }

    fn cover_graph<N: Number>(&self, costs: &[N], spared: Option<usize>, budget: &Budget) -> Result<Vec<usize>> {
        let Some(diagram) = &self.diagram else { return cliques::cover(&self.graph, costs, spared, budget) };
        // What a cover leaves out is an independent set, and the dearest of those makes the cheapest cover.
        let (saved, mut left_out) = diagram.dearest(costs, |_| false);
        if let Some(edge) = spared {
            // Or else both ends of the spared edge are left out, and all their other neighbours taken.
            let (a, b) = self.graph.ends()[edge];
            let arcs = || self.graph.arcs(a).iter().chain(self.graph.arcs(b));
            if arcs().filter(|arc| arc.head == b).count() == 1 {
                let mut barred = vec![false; costs.len()];
                arcs().for_each(|arc| barred[arc.head] = true);
                let (rest, mut nodes) = diagram.dearest(costs, |node| barred[node]);
                (nodes[a], nodes[b]) = (true, true);
                let both = rest + costs[a] + costs[b];
                if both > saved || (both == saved && diagram::wins_tie(&nodes, &left_out)) {
                    left_out = nodes;
                }
            }
        }
        Ok((0..costs.len()).filter(|&node| !left_out[node]).collect())
    }
}

impl Problem for VertexCover {
    /// The chosen nodes, in increasing order.
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        let nodes = Table { is_open: true, ..Table::fixed("node", self.graph.nodes().cloned().collect()) };
        let mut schema =
            Schema::new(Sense::Minimize, nodes, [Parameter::new("cost", Role::Linear)]).deciding("take").binary();
        if self.has_traffic {
            schema.tables.push(self.graph.edge_table());
            schema.parameters.push(Parameter { table: 1, ..Parameter::new("traffic", Role::Constraint) });
        }
        schema
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        self.solve_within(parameters, &Budget::default())
    }

    fn solve_within<N: Number>(&self, parameters: &Parameters<N>, budget: &Budget) -> Result<Vec<usize>> {
        self.cover(&parameters[COST], self.spared(parameters), budget)
    }

    fn is_slow(&self) -> bool {
        self.diagram.is_none()
    }

    fn objective<N: Number>(&self, cover: &Vec<usize>, truth: &Parameters) -> N {
        total(cover, &truth[COST])
    }

    fn amounts<N: Number>(&self, cover: &Vec<usize>, nodes: usize) -> Vec<N> {
        indicator(cover, nodes)
    }

    fn feasible<N: Number>(&self, cover: &Vec<usize>, truth: &Parameters) -> bool {
        self.missed(cover, truth).next().is_none()
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Vec<usize>>,
    ) -> Result<()> {
        let traced: Vec<Vec<Traced>> = lift(lines);
        trace(
            window,
            budget,
            || Ok(self.spared(&traced)),
            |part, spared| {
                envelope(
                    &lines[COST],
                    part,
                    0.0,
                    budget,
                    |costs| self.cover::<Real>(&lift_all(costs), spared, budget),
                    &mut *emit,
                )
            },
        )
    }

    fn region(&self, _: &Schema, truth: &Parameters) -> Vec<u64> {
        self.spared::<Real>(&lift(truth)).map(|edge| edge as u64).into_iter().collect()
    }
}
