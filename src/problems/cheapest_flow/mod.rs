//! Min-cost flow with unknown costs, and the shortest path as its simplest case: one unit, and no capacities.
//!
//! On a graph with a cycle, a negative predicted cost counts as zero. Ties go by a second cost, √(e + π) a unit for
//! edge number e, which favours few and early edges.

mod tree;

use self::tree::{Network, Tree};
use super::{Graph, Kind, Setup};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Number, Real, Traced, envelope, fits, trace};
use crate::problem::{Emit, Parameter, Parameters, Problem, Role, Schema, Sense, Table, dot, lift_all};

/// The position of the edges' costs among the parameters.
pub const COST: usize = 0;
/// The position of a min-cost flow's demand, of which an instance has one.
pub const DEMAND: usize = 1;

/// Send a demand from the source to the sink at the least cost.
pub struct CheapestFlow {
    network: Network,
    sink: usize,
    /// A shortest path has none.
    capacities: Option<Vec<f64>>,
}

/// `shortest-path`.
pub fn shortest_path_kind() -> Kind<CheapestFlow> {
    Kind::new("shortest-path", &["graph", "source", "sink"], |setup: &dyn Setup| {
        let (graph, source, sink) = setup.network()?;
        CheapestFlow::shortest_path(graph, &source, &sink)
    })
    .built_in()
}

/// `min-cost-flow`.
pub fn min_cost_flow_kind() -> Kind<CheapestFlow> {
    Kind::new("min-cost-flow", &["graph", "source", "sink"], |setup: &dyn Setup| {
        let (graph, source, sink) = setup.network()?;
        CheapestFlow::min_cost_flow(graph, &source, &sink, setup.graph_column("capacity")?)
    })
    .built_in()
}

impl CheapestFlow {
    /// The shortest path on the directed `graph`, between the nodes of these names.
    pub fn shortest_path(graph: Graph, source_name: &str, sink_name: &str) -> Result<Self> {
        let (source, sink) = graph.terminals(source_name, sink_name)?;
        if !graph.reachable(source).contains(&sink) {
            return Err(Error::setting(
                "sink",
                format!("no path leads from `{source_name}` to `{sink_name}`; edges are directed"),
            ));
        }
        Ok(Self { sink, capacities: None, network: Network::new(graph, source) })
    }

    /// The min-cost flow on the directed `graph`, with a capacity for each edge.
    pub fn min_cost_flow(graph: Graph, source: &str, sink: &str, capacities: Vec<f64>) -> Result<Self> {
        if capacities.len() != graph.edges().len() || !capacities.iter().all(|&capacity| capacity >= 0.0) {
            return Err(Error::input("each edge needs a capacity of zero or more"));
        }
        Ok(Self { capacities: Some(capacities), ..Self::shortest_path(graph, source, sink)? })
    }

    fn demand<N: Copy>(&self, parameters: &Parameters<N>, plain: impl Fn(N) -> f64) -> f64 {
        if self.capacities.is_some() { plain(parameters[DEMAND][0]) } else { 1.0 }
    }

    /// The costs as they count on a graph with a cycle.
    fn clipped<N: Number>(costs: &[N]) -> Vec<N> {
        costs.iter().map(|&cost| cost.max(N::zero())).collect()
    }

    /// Successive shortest paths. Returns the flow on each edge.
    fn send<N: Number>(&self, costs: &[N], demand: f64, tree: &mut Tree<N>) -> Result<Vec<f64>> {
        let Some(capacities) = &self.capacities else {
            match self.network.cyclic {
                true => tree.grow(&self.network, costs, |arc| arc.is_multiple_of(2)),
                false => tree.grow_in_order(&self.network, costs),
            }
            let mut flow = vec![0.0; costs.len()];
            tree.path(&self.network, self.sink).for_each(|arc| flow[arc / 2] = 1.0);
            return Ok(flow);
        };
        // What each arc can still take. Against an edge, that is the edge's flow.
        let mut room: Vec<Real> = capacities.iter().flat_map(|&capacity| [Real(capacity), Real(0.0)]).collect();
        let mut sent = 0.0;
        while !fits(Real(demand), sent) {
            tree.grow(&self.network, costs, |arc| room[arc].0 > 0.0);
            if !tree.reaches(self.sink) {
                let message = format!("{demand} cannot be met: the network carries at most {sent}");
                return Err(Error::setting("demand", message));
            }
            let amount = tree.path(&self.network, self.sink).map(|arc| room[arc].0).fold(demand - sent, f64::min);
            for arc in tree.path(&self.network, self.sink) {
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
        let cost = Parameter { non_negative: self.network.cyclic, ..Parameter::new("cost", Role::Linear) };
        let edges = Table::fixed("edge", self.network.graph.edges().to_vec());
        let demand = Parameter::new("demand", Role::Known).non_negative().per_instance();
        match self.capacities {
            Some(_) => Schema::new(Sense::Minimize, edges, [cost, demand]).deciding("flow"),
            None => Schema::new(Sense::Minimize, edges, [cost]).deciding("take").binary(),
        }
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<f64>> {
        let (demand, tree) = (self.demand(parameters, N::estimate), &mut Tree::default());
        match self.network.cyclic {
            true => self.send(&Self::clipped(&parameters[COST]), demand, tree),
            false => self.send(&parameters[COST], demand, tree),
        }
    }

    fn objective<N: Number>(&self, flow: &Vec<f64>, truth: &Parameters) -> N {
        dot(flow, &truth[COST]).into()
    }

    fn amounts<N: Number>(&self, flow: &Vec<f64>, _: usize) -> Vec<N> {
        lift_all(flow)
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Vec<f64>>,
    ) -> Result<()> {
        let (demand, mut tree, mut plain) = (self.demand(lines, |line| line.offset), Tree::default(), Vec::new());
        // Clipped costs are zero or more but for rounding.
        let floor = if self.network.cyclic { 0.0 } else { f64::NEG_INFINITY };
        let mut solve = |costs: &[f64]| {
            plain.clear();
            plain.extend(costs.iter().map(|cost| Real(cost.max(floor))));
            self.send(&plain, demand, &mut tree)
        };
        if !self.network.cyclic {
            return envelope(&lines[COST], window, 0.0, budget, solve, emit);
        }
        let traced: Vec<Traced> = lift_all(&lines[COST]);
        let clipped = || Ok(Self::clipped(&traced).into_iter().map(Traced::line).collect::<Vec<_>>());
        trace(window, budget, clipped, |part, costs| envelope(&costs, part, 0.0, budget, &mut solve, &mut *emit))
    }
}
