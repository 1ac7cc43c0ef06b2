//! Paths through the network: the next augmenting one, and all of them.

use crate::error::Result;
use crate::limits;
use crate::problems::Graph;
use crate::problems::graph::Arc;

/// How many searches each thread remembers.
const SLOTS: usize = 4096;
/// The label of a node from which the sink cannot be reached.
const CUT_OFF: u32 = u32::MAX;

/// Finds shortest paths in the residual network. Its answer depends only on which arcs are open, and the same few
/// sets of them come up over and over, so it remembers its answers.
pub(super) struct PathFinder {
    /// A bit for each arc, and then a word for the source and the sink.
    open: Vec<u64>,
    /// The open arcs of each remembered search, and its path, which is empty if there is none.
    keys: Vec<u64>,
    paths: Vec<Vec<u32>>,
    /// For each node, at most its distance to the sink.
    labels: Vec<u32>,
    /// The raises after which the labels are measured anew, which is then no more work than they were.
    raises_left: usize,
    queue: Vec<usize>,
}

impl PathFinder {
    pub fn new(graph: &Graph) -> Self {
        let words = graph.edges().len().div_ceil(32) + 1;
        // Every slot starts out true: with no arc open there is no path.
        let (keys, paths) = (vec![0; SLOTS * words], vec![Vec::new(); SLOTS]);
        let labels = vec![CUT_OFF; graph.nodes().len()];
        Self { open: vec![0; words], keys, paths, labels, raises_left: 0, queue: Vec::new() }
    }

    /// Starts a new flow, with an open arc along each edge that has room.
    #[inline]
    pub fn reset<T: Copy>(
        &mut self,
        graph: &Graph,
        (source, sink): (usize, usize),
        capacities: &[T],
        has_room: impl Fn(T) -> bool,
    ) {
        let arcs = if graph.is_undirected() { 0b11 } else { 0b01 };
        self.raises_left = 0;
        self.open[capacities.len().div_ceil(32)] = (source as u64) << 32 | sink as u64;
        for (word, capacities) in self.open.iter_mut().zip(capacities.chunks(32)) {
            *word = 0;
            for &capacity in capacities.iter().rev() {
                *word = *word << 2 | (arcs * u64::from(has_room(capacity)));
            }
        }
    }

    /// Notes that flow went along `arc`.
    #[inline]
    pub fn used(&mut self, arc: u32, saturated: bool) {
        let word = &mut self.open[arc as usize / 64];
        *word = (*word | 1 << ((arc ^ 1) % 64)) & !(u64::from(saturated) << (arc % 64));
    }

    /// The shortest path of open arcs. Of several, it is the first in the order of each node's arcs.
    #[inline]
    pub fn shortest(&mut self, graph: &Graph, source: usize, sink: usize) -> Option<&[u32]> {
        // Fibonacci hashing, whose top bits are the well-mixed ones.
        let hash = self
            .open
            .iter()
            .fold(0_u64, |hash, word| (hash.rotate_left(32) ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15));
        let (slot, words) = ((hash >> (64 - SLOTS.ilog2())) as usize, self.open.len());
        let key = &mut self.keys[slot * words..][..words];
        if key.iter().zip(&self.open).any(|(known, open)| known != open) {
            key.copy_from_slice(&self.open);
            self.search(graph, source, sink, slot);
        } else {
            // A path that the labels did not lead to may spoil them.
            self.raises_left = 0;
        }
        Some(self.paths[slot].as_slice()).filter(|path| !path.is_empty())
    }

    /// Follows arcs that lead one label down, and raises a node's label where there are none (Ahuja and Orlin). Most
    /// labels outlast an augmentation, so this is far less work than a new breadth-first search, and finds the same path.
    fn search(&mut self, graph: &Graph, source: usize, sink: usize, slot: usize) {
        let (mut path, mut node) = (std::mem::take(&mut self.paths[slot]), source);
        path.clear();
        while node != sink {
            if self.raises_left == 0 {
                self.measure(graph, sink);
                path.clear();
                node = source;
            }
            if self.labels[source] == CUT_OFF {
                break;
            }
            let (mut lowest, below) = (CUT_OFF, self.labels[node] - 1);
            let leads_down = |arc: &&Arc| {
                let label = if self.is_open(arc.id) { self.labels[arc.head] } else { CUT_OFF };
                lowest = lowest.min(label);
                label == below
            };
            if let Some(arc) = graph.arcs(node).iter().find(leads_down) {
                path.push(arc.id as u32);
                node = arc.head;
            } else {
                (self.labels[node], self.raises_left) = (lowest.saturating_add(1), self.raises_left - 1);
                node = path.pop().map_or(source, |arc| graph.tail(arc as usize));
            }
        }
        self.paths[slot] = path;
    }

    /// Makes each label its node's distance to the sink.
    fn measure(&mut self, graph: &Graph, sink: usize) {
        self.labels.fill(CUT_OFF);
        self.labels[sink] = 0;
        self.queue.clear();
        self.queue.push(sink);
        let mut next = 0;
        while let Some(&node) = self.queue.get(next) {
            for arc in graph.arcs(node) {
                if self.labels[arc.head] == CUT_OFF && self.is_open(arc.id ^ 1) {
                    self.labels[arc.head] = self.labels[node] + 1;
                    self.queue.push(arc.head);
                }
            }
            next += 1;
        }
        self.raises_left = self.queue.len();
    }

    #[inline]
    fn is_open(&self, arc: usize) -> bool {
        self.open[arc / 64] >> (arc % 64) & 1 == 1
    }
}

/// The edges of every path from `source` to `sink` that visits no node twice.
pub(super) fn all_simple(graph: &Graph, source: usize, sink: usize) -> Result<Vec<Vec<usize>>> {
    let (mut paths, mut edges, mut visited) = (Vec::new(), Vec::new(), vec![false; graph.nodes().len()]);
    let mut stack = vec![(source, graph.successors(source))];
    visited[source] = true;
    let mut steps = 0;
    while let Some((node, successors)) = stack.last_mut() {
        // Dead ends can outnumber the paths without bound.
        steps += 1;
        limits::check(paths.len().max(steps / 1000), limits::PATHS, "paths from source to sink")?;
        match successors.next() {
            Some((head, edge)) if head == sink => paths.push([edges.as_slice(), &[edge]].concat()),
            Some((head, _)) if visited[head] => {}
            Some((head, edge)) => {
                visited[head] = true;
                edges.push(edge);
                stack.push((head, graph.successors(head)));
            }
            None => {
                visited[*node] = false;
                edges.pop();
                stack.pop();
            }
        }
    }
    Ok(paths)
}
