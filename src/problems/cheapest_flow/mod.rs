//! Min-cost flow with unknown costs, and the shortest path as its simplest case: one unit, and no capacities.
//!
//! Where the predicted costs give some cycle a negative cost, every negative one counts as zero. Ties go by a second
//! cost, √(e + π) a unit for edge number e, which favours few and early edges.

mod cycles;
mod tree;

use std::borrow::Cow;

use self::tree::{Network, Tree};
use super::trip::Trip;
use super::{Graph, Kind};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::message::some_of;
use crate::piecewise::{Affine, Interval, Number, Real, Traced, envelope, fits, trace};
use crate::problem::{Emit, Parameter, Parameters, Problem, Role, Schema, Sense, dot, lift_all};

/// The position of the edges' costs among the parameters.
pub const COST: usize = 0;
/// The position of a min-cost flow's demand, of which an instance has one.
pub const DEMAND: usize = 1;

/// Send a demand from the source to the sink at the least cost.
pub struct CheapestFlow {
    graph: Graph,
    /// It has an edge for each direction of an undirected one.
    network: Network,
    trip: Trip,
    /// Those of the network's edges. A shortest path has none.
    capacities: Option<Vec<f64>>,
}

/// `shortest-path`.
pub fn shortest_path_kind() -> Kind<CheapestFlow> {
    Kind::of_routes("shortest-path", |setup| Trip::read(setup).and_then(|(graph, trip)| CheapestFlow::new(graph, trip)))
        .built_in()
}

/// `min-cost-flow`.
pub fn min_cost_flow_kind() -> Kind<CheapestFlow> {
    Kind::of_routes("min-cost-flow", |setup| {
        let (graph, trip) = Trip::read(setup)?;
        CheapestFlow::new(graph, trip)?.within(&setup.graph_column("capacity")?)
    })
    .built_in()
}

impl CheapestFlow {
    /// The shortest path on `graph`, between the nodes of these names.
    pub fn shortest_path(graph: Graph, source: &str, sink: &str) -> Result<Self> {
        Trip::between(&graph, source, sink).and_then(|trip| Self::new(graph, trip))
    }

    /// The min-cost flow on `graph`, with a capacity for each edge.
    pub fn min_cost_flow(graph: Graph, source: &str, sink: &str, capacities: Vec<f64>) -> Result<Self> {
        Self::shortest_path(graph, source, sink)?.within(&capacities)
    }

    fn new(graph: Graph, trip: Trip) -> Result<Self> {
        let network = Network::new(if graph.is_undirected() { graph.doubled() } else { graph.clone() }, trip.source());
        let problem = Self { graph, network, trip, capacities: None };
        match trip.fixed().filter(|&(source, sink)| !problem.graph.reachable(source).contains(&sink)) {
            Some(ends) => Err(Error::setting("sink", problem.no_path(ends))),
            None => Ok(problem),
        }
    }

    fn within(self, capacities: &[f64]) -> Result<Self> {
        if capacities.len() != self.graph.edges().len() || !capacities.iter().all(|&capacity| capacity >= 0.0) {
            return Err(Error::input("each edge needs a capacity of zero or more"));
        }
        Ok(Self { capacities: Some(self.on_network(capacities).into_owned()), ..self })
    }

    fn no_path(&self, (source, sink): (usize, usize)) -> String {
        let why = if self.graph.is_undirected() { "" } else { "; edges are directed unless undirected = true" };
        format!("no path leads from `{}` to `{}`{why}", self.graph.node_names()[source], self.graph.node_names()[sink])
    }

    /// The `values` of the graph's edges, for those of the network.
    #[inline]
    fn on_network<'a, T: Copy>(&self, values: &'a [T]) -> Cow<'a, [T]> {
        if self.graph.is_undirected() { values.iter().flat_map(|&own| [own, own]).collect() } else { values.into() }
    }

    /// One instance's demand, source and sink.
    fn order<N: Copy>(&self, parameters: &Parameters<N>, plain: impl Fn(N) -> f64) -> (f64, (usize, usize)) {
        match self.capacities {
            Some(_) => (plain(parameters[DEMAND][0]), self.trip.of(&parameters[DEMAND + 1..], plain)),
            None => (1.0, self.trip.of(&parameters[COST + 1..], plain)),
        }
    }

    /// The costs as they count where a cycle is negative.
    fn clipped<N: Number>(costs: &[N]) -> Vec<N> {
        costs.iter().map(|&cost| cost.max(N::zero())).collect()
    }

    /// The flow on each of the graph's edges, which is negative against an undirected one.
    fn send<N: Number>(&self, costs: &[N], order: (f64, (usize, usize)), tree: &mut Tree<N>) -> Result<Vec<f64>> {
        let flow = self.send_on_network(&self.on_network(costs), order, tree)?;
        Ok(if self.graph.is_undirected() { flow.chunks(2).map(|pair| pair[0] - pair[1]).collect() } else { flow })
    }

    /// Successive shortest paths.
    fn send_on_network<N: Number>(
        &self,
        costs: &[N],
        (demand, ends): (f64, (usize, usize)),
        tree: &mut Tree<N>,
    ) -> Result<Vec<f64>> {
        let sink = ends.1;
        let Some(capacities) = &self.capacities else {
            match self.network.cyclic {
                true => tree.grow(&self.network, costs, |arc| arc.is_multiple_of(2)),
                false => tree.grow_in_order(&self.network, costs),
            }
            if !tree.reaches(sink) {
                return Err(Error::new(ErrorKind::Infeasible, self.no_path(ends)));
            }
            let mut flow = vec![0.0; costs.len()];
            tree.path(&self.network, sink).for_each(|arc| flow[arc / 2] = 1.0);
            return Ok(flow);
        };
        // What each arc can still take. Against an edge, that is the edge's flow.
        let mut room: Vec<Real> = capacities.iter().flat_map(|&capacity| [Real(capacity), Real(0.0)]).collect();
        let mut sent = 0.0;
        while !fits(Real(demand), sent) {
            tree.grow(&self.network, costs, |arc| room[arc].0 > 0.0);
            if !tree.reaches(sink) {
                let message = format!("{demand} cannot be met: the network carries at most {sent}");
                return Err(Error::new(ErrorKind::Infeasible, message).under("demand"));
            }
            let amount = tree.path(&self.network, sink).map(|arc| room[arc].0).fold(demand - sent, f64::min);
            for arc in tree.path(&self.network, sink) {
                room[arc | 1] += Real(if arc.is_multiple_of(2) { amount } else { -amount });
                let (capacity, flow) = (capacities[arc / 2], room[arc | 1].0);
                room[arc & !1] = Real(if fits(Real(capacity), flow) { 0.0 } else { capacity - flow });
            }
            sent += amount;
        }
        Ok(room.iter().skip(1).step_by(2).map(|flow| flow.0).collect())
    }
}

impl Problem for CheapestFlow {
    /// The flow on each edge.
    type Decision<N: Number> = Vec<f64>;

    fn schema(&self) -> Schema {
        // A negative undirected edge is a negative cycle by itself.
        let cost = Parameter { non_negative: self.graph.is_undirected(), ..Parameter::new("cost", Role::Linear) };
        let demand =
            self.capacities.as_ref().map(|_| Parameter::new("demand", Role::Known).non_negative().per_instance());
        let parameters = Vec::from_iter([cost].into_iter().chain(demand).chain(self.trip.parameters(&self.graph)));
        let schema = Schema::new(Sense::Minimize, self.graph.edge_table(), parameters);
        if self.capacities.is_some() { schema.deciding("flow") } else { schema.deciding("take").binary() }
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<f64>> {
        let (order, costs) = (self.order(parameters, N::estimate), &parameters[COST]);
        let tree = &mut Tree::new(order.1.0);
        match self.graph.is_undirected() || (self.network.cyclic && cycles::negative(&self.graph, costs).is_some()) {
            true => self.send(&Self::clipped(costs), order, tree),
            false => self.send(costs, order, tree),
        }
    }

    fn check(&self, truth: &Parameters) -> Result<()> {
        let cycle = self.network.cyclic.then(|| cycles::negative::<Real>(&self.graph, &lift_all(&truth[COST])));
        cycle.flatten().map_or(Ok(()), |cycle| {
            let edges = some_of(cycle.iter().rev().map(|&edge| &self.graph.edges()[edge]));
            Err(Error::input(format!("the true costs round the cycle of the edges {edges} add up to a negative cost")))
        })
    }

    fn objective<N: Number>(&self, flow: &Vec<f64>, truth: &Parameters) -> N {
        match self.graph.is_undirected() {
            true => dot(&sizes(flow.clone()), &truth[COST]).into(),
            false => dot(flow, &truth[COST]).into(),
        }
    }

    fn amounts<N: Number>(&self, flow: &Vec<f64>, _: usize) -> Vec<N> {
        flow.iter().map(|amount| amount.abs().into()).collect()
    }

    fn shown<N: Number>(&self, flow: &Vec<f64>, edges: usize) -> Vec<N> {
        if self.capacities.is_some() { lift_all(flow) } else { self.amounts(flow, edges) }
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Vec<f64>>,
    ) -> Result<()> {
        let (order, mut plain) = (self.order(lines, |line| line.offset), Vec::new());
        let mut tree = Tree::new(order.1.0);
        let mut solve = |costs: &[f64], floor: f64| {
            plain.clear();
            plain.extend(costs.iter().map(|cost| Real(cost.max(floor))));
            self.send(&plain, order, &mut tree).map(sizes)
        };
        let free = match (self.network.cyclic, self.graph.is_undirected()) {
            (false, _) => Some(window),
            (true, false) => Some(cycles::free_part(&self.graph, &lines[COST], window)).filter(|part| !part.is_empty()),
            (true, true) => None,
        };
        let free = free.unwrap_or(Interval::new(window.end, window.end));
        let parts = [(window.start, free.start), (free.start, free.end), (free.end, window.end)];
        for part in parts.map(|(start, end)| Interval::new(start, end)).into_iter().filter(|part| !part.is_empty()) {
            if part == free {
                envelope(&lines[COST], part, 0.0, budget, |costs| solve(costs, f64::NEG_INFINITY), &mut *emit)?;
                continue;
            }
            // Clipped costs are zero or more but for rounding.
            let traced: Vec<Traced> = lift_all(&lines[COST]);
            let clipped = || Ok(Self::clipped(&traced).into_iter().map(Traced::line).collect::<Vec<_>>());
            trace(part, budget, clipped, |part, costs| {
                envelope(&costs, part, 0.0, budget, |own| solve(own, 0.0), &mut *emit)
            })?;
        }
        Ok(())
    }
}

fn sizes(mut flow: Vec<f64>) -> Vec<f64> {
    flow.iter_mut().for_each(|amount| *amount = amount.abs());
    flow
}
