//! Shortest paths in the residual network, where arcs may have negative costs (Bellman–Ford).

use std::f64::consts::PI;
use std::hint::select_unpredictable;

use crate::piecewise::Number;
use crate::problems::Graph;

const UNREACHED: usize = usize::MAX;

/// A graph, made ready for searches from one source, or from any.
pub(super) struct Network {
    pub graph: Graph,
    pub cyclic: bool,
    /// The nodes that matter, in the order in which distances settle soonest.
    order: Vec<usize>,
    /// The edges that leave them, in that order.
    edges: Vec<usize>,
    second_costs: Vec<i64>,
}

impl Network {
    pub fn new(graph: Graph, source: Option<usize>) -> Self {
        let reachable = source.map_or_else(|| (0..graph.nodes().len()).collect(), |source| graph.reachable(source));
        let sorted = graph.topological_order();
        let cyclic = sorted.is_none();
        let mut reached = vec![false; graph.nodes().len()];
        reachable.iter().for_each(|&node| reached[node] = true);
        let order: Vec<usize> = sorted.unwrap_or(reachable).into_iter().filter(|&node| reached[node]).collect();
        let edges = order.iter().flat_map(|&node| graph.successors(node).map(|(_, edge)| edge)).collect();
        let second_costs = (0..graph.edges().len()).map(|edge| ((edge as f64 + PI).sqrt() * 1e11) as i64).collect();
        Self { graph, cyclic, order, edges, second_costs }
    }
}

/// The best known way to a node: its cost, its second cost for ties, and its last arc.
#[derive(Clone, Copy)]
struct Label<N> {
    distance: N,
    second: i64,
    arc: usize,
}

impl<N: Number> Label<N> {
    /// This way, continued along `arc`.
    #[inline]
    fn along(self, arc: usize, network: &Network, costs: &[N]) -> Self {
        let (edge, sign) = (arc / 2, 1 - 2 * (arc % 2) as i64);
        let second = self.second + sign * network.second_costs[edge];
        Self { distance: self.distance + costs[edge] * sign as f64, second, arc }
    }

    #[inline]
    fn beats(self, known: Self) -> bool {
        known.arc == UNREACHED
            || (self.distance < known.distance) | ((self.distance <= known.distance) & (self.second < known.second))
    }
}

/// A tree of shortest paths from the source.
pub(super) struct Tree<N> {
    source: usize,
    labels: Vec<Label<N>>,
    /// For each node, whether its arcs have yet to be scanned with its label, and whether they ever were.
    pending: Vec<bool>,
    scanned: Vec<bool>,
}

impl<N> Tree<N> {
    pub fn new(source: usize) -> Self {
        Self { source, labels: Vec::new(), pending: Vec::new(), scanned: Vec::new() }
    }
}

impl<N: Number> Tree<N> {
    fn plant(&mut self, network: &Network) {
        self.labels.clear();
        self.labels.resize(network.graph.nodes().len(), Label { distance: N::zero(), second: 0, arc: UNREACHED });
        self.labels[self.source].arc = 0;
    }

    /// Builds the tree over all edges of a network without a cycle, in one pass.
    pub fn grow_in_order(&mut self, network: &Network, costs: &[N]) {
        self.plant(network);
        for &edge in &network.edges {
            let (from, to) = network.graph.ends()[edge];
            let (label, known) = (self.labels[from].along(2 * edge, network, costs), self.labels[to]);
            // Field by field, it stays in registers.
            let beats = label.beats(known) & (self.labels[from].arc != UNREACHED);
            self.labels[to] = Label {
                distance: select_unpredictable(beats, label.distance, known.distance),
                second: select_unpredictable(beats, label.second, known.second),
                arc: select_unpredictable(beats, label.arc, known.arc),
            };
        }
    }

    /// Builds the tree over the arcs that are `open`.
    pub fn grow(&mut self, network: &Network, costs: &[N], open: impl Fn(usize) -> bool) {
        let Network { graph, order, .. } = network;
        self.plant(network);
        for flags in [&mut self.pending, &mut self.scanned] {
            flags.clear();
            flags.resize(self.labels.len(), false);
        }
        self.pending[self.source] = true;

        for _ in 0..order.len() {
            for &node in order {
                if !std::mem::take(&mut self.pending[node]) {
                    continue;
                }
                self.scanned[node] = true;
                let from = self.labels[node];
                for arc in graph.arcs(node).iter().filter(|arc| open(arc.id)) {
                    let label = from.along(arc.id, network, costs);
                    // Rounding can make a cycle of cost zero look negative.
                    let closes_cycle =
                        || arc.head == node || self.path(network, node).any(|step| graph.tail(step) == arc.head);
                    if label.beats(self.labels[arc.head]) && !(self.scanned[arc.head] && closes_cycle()) {
                        (self.labels[arc.head], self.pending[arc.head]) = (label, true);
                    }
                }
            }
            if !self.pending.contains(&true) {
                break;
            }
        }
    }

    pub fn reaches(&self, node: usize) -> bool {
        self.labels[node].arc != UNREACHED
    }

    /// The arcs from the source to `node`, last first.
    pub fn path(&self, network: &Network, mut node: usize) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let arc = (node != self.source).then(|| self.labels[node].arc)?;
            node = network.graph.tail(arc);
            Some(arc)
        })
    }
}
