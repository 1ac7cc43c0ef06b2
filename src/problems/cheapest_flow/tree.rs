//! Shortest paths in the residual network, where arcs may have negative costs (Bellman–Ford).

use std::cmp::Ordering;

use super::CheapestFlow;
use crate::piecewise::Number;

const UNREACHED: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Label<N> {
    distance: N,
    second: i64,
    arc: usize,
    /// Whether its arcs have yet to be scanned with this distance, and whether they ever were.
    pending: bool,
    scanned: bool,
}

/// A tree of shortest paths from the source.
pub(super) struct Tree<N>(Vec<Label<N>>);

impl<N> Default for Tree<N> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<N: Number> Tree<N> {
    /// Builds the tree over the arcs that are `open`, and says whether it reaches the sink.
    pub fn grow(&mut self, network: &CheapestFlow, costs: &[N], open: impl Fn(usize) -> bool) -> bool {
        let CheapestFlow { graph, source, order, second_costs, .. } = network;
        let blank = Label { distance: N::zero(), second: 0, arc: UNREACHED, pending: false, scanned: false };
        self.0.clear();
        self.0.resize(graph.nodes().len(), blank);
        self.0[*source] = Label { arc: 0, pending: true, ..blank };

        // In topological order, the first sweep settles everything until there is flow to undo.
        for _ in 0..order.len() {
            let mut again = false;
            for &node in order {
                let from = self.0[node];
                if !from.pending {
                    continue;
                }
                self.0[node] = Label { pending: false, scanned: true, ..from };
                for arc in graph.arcs(node).iter().filter(|arc| open(arc.id)) {
                    let (edge, sign) = (arc.id / 2, 1 - 2 * (arc.id % 2) as i64);
                    let (distance, second) =
                        (from.distance + costs[edge] * sign as f64, from.second + sign * second_costs[edge]);
                    let known = self.0[arc.head];
                    let shorter = || match distance.partial_cmp(&known.distance) {
                        Some(Ordering::Equal) => second < known.second,
                        order => order == Some(Ordering::Less),
                    };
                    // Rounding can make a cycle of cost zero look negative.
                    let closes_cycle =
                        || arc.head == node || self.path(network, node).any(|step| graph.tail(step) == arc.head);
                    if (known.arc == UNREACHED || shorter()) && !(known.scanned && closes_cycle()) {
                        self.0[arc.head] =
                            Label { distance, second, arc: arc.id, pending: true, scanned: known.scanned };
                        again |= known.scanned || arc.id % 2 == 1 || network.cyclic;
                    }
                }
            }
            if !again {
                break;
            }
        }
        self.0[network.sink].arc != UNREACHED
    }

    /// The arcs from the source to `node`, last first.
    pub fn path(&self, network: &CheapestFlow, mut node: usize) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let arc = (node != network.source).then(|| self.0[node].arc)?;
            node = network.graph.tail(arc);
            Some(arc)
        })
    }
}
