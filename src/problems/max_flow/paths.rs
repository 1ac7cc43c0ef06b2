//! Paths through the network: the next augmenting one, and all of them.

use crate::error::Result;
use crate::limits;
use crate::problems::Graph;

/// How many searches each thread remembers.
const SLOTS: usize = 4096;
const UNSEEN: u32 = u32::MAX;

/// Breadth-first search in the residual network. Its answer depends only on which arcs are open, and the same few
/// sets of them come up over and over, so it remembers its answers.
pub(super) struct PathFinder {
    /// A bit for each arc.
    open: Vec<u64>,
    /// The open arcs of each remembered search, and its path, which is empty if there is none.
    keys: Vec<u64>,
    paths: Vec<Vec<u32>>,
    reached_by: Vec<u32>,
    queue: Vec<usize>,
}

impl PathFinder {
    pub fn new(graph: &Graph) -> Self {
        let words = graph.edges().len().div_ceil(32);
        // Every slot starts out true: with no arc open there is no path.
        let (keys, paths) = (vec![0; SLOTS * words], vec![Vec::new(); SLOTS]);
        Self { open: vec![0; words], keys, paths, reached_by: vec![UNSEEN; graph.nodes().len()], queue: Vec::new() }
    }

    /// Starts a new flow, with an open arc along each edge that has room.
    #[inline]
    pub fn reset<T: Copy>(&mut self, capacities: &[T], has_room: impl Fn(T) -> bool) {
        for (word, capacities) in self.open.iter_mut().zip(capacities.chunks(32)) {
            *word = 0;
            for &capacity in capacities.iter().rev() {
                *word = *word << 2 | u64::from(has_room(capacity));
            }
        }
    }

    /// Notes that flow went along `arc`.
    #[inline]
    pub fn used(&mut self, arc: u32, saturated: bool) {
        let word = &mut self.open[arc as usize / 64];
        *word = (*word | 1 << ((arc ^ 1) % 64)) & !(u64::from(saturated) << (arc % 64));
    }

    /// The shortest path of open arcs. Each node keeps the first arc that reaches it.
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
        }
        Some(self.paths[slot].as_slice()).filter(|path| !path.is_empty())
    }

    fn search(&mut self, graph: &Graph, source: usize, sink: usize, slot: usize) {
        self.reached_by.fill(UNSEEN);
        self.reached_by[source] = 0;
        self.queue.clear();
        self.queue.push(source);
        let mut next = 0;
        while next < self.queue.len() && self.reached_by[sink] == UNSEEN {
            for arc in graph.arcs(self.queue[next]) {
                if self.open[arc.id / 64] >> (arc.id % 64) & 1 == 1 && self.reached_by[arc.head] == UNSEEN {
                    self.reached_by[arc.head] = arc.id as u32;
                    self.queue.push(arc.head);
                }
            }
            next += 1;
        }
        let path = &mut self.paths[slot];
        path.clear();
        let mut node = sink;
        while node != source && self.reached_by[node] != UNSEEN {
            path.push(self.reached_by[node]);
            node = graph.tail(self.reached_by[node] as usize);
        }
        path.reverse();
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
