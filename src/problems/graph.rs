//! The graph that the network problems share.

use indexmap::IndexSet;

use crate::error::{Error, Result};
use crate::limits;
use crate::problem::{Fields, Owner, Table};

/// Named edges between named nodes. Nodes are numbered in the order in which the edges first mention them.
#[derive(Clone, Debug)]
pub struct Graph {
    edges: Vec<String>,
    nodes: IndexSet<String>,
    ends: Vec<(usize, usize)>,
    /// Each node's arcs, in the order of their edges.
    arcs: Vec<Vec<Arc>>,
    is_undirected: bool,
    is_named_by_ends: bool,
}

/// A way to leave a node: along an edge, or back against it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Arc {
    /// Twice the edge's number, plus one against its direction.
    pub id: usize,
    pub head: usize,
}

impl Graph {
    /// The graph with these (name, from, to) edges.
    pub fn new<S: ToString>(edges: impl IntoIterator<Item = (S, S, S)>) -> Result<Self> {
        let (names, nodes, ends, arcs) = Default::default();
        let mut graph = Self { edges: names, nodes, ends, arcs, is_undirected: false, is_named_by_ends: false };
        for (edge, (name, from, to)) in edges.into_iter().enumerate() {
            limits::check(edge + 1, limits::ELEMENTS, "edges in a graph")?;
            let [from, to] = [from, to].map(|node| graph.nodes.insert_full(node.to_string()).0);
            graph.edges.push(name.to_string());
            graph.ends.push((from, to));
            graph.arcs.resize(graph.nodes.len(), Vec::new());
            graph.arcs[from].push(Arc { id: 2 * edge, head: to });
            graph.arcs[to].push(Arc { id: 2 * edge + 1, head: from });
        }
        if graph.edges.is_empty() { Err(Error::input("the graph has no edges")) } else { Ok(graph) }
    }

    /// The graph with these (from, to) edges, which are named by their positions.
    pub fn numbered(edges: impl IntoIterator<Item = (usize, usize)>) -> Result<Self> {
        Self::new(edges.into_iter().enumerate().map(|(edge, (from, to))| (edge, from, to)))
    }

    /// The same graph, in which a path or a flow may take each edge either way.
    pub fn undirected(self) -> Self {
        Self { is_undirected: true, ..self }
    }

    /// The same graph, whose edges the data names by their two ends.
    pub(crate) fn named_by_ends(self) -> Self {
        Self { is_named_by_ends: true, ..self }
    }

    #[inline]
    pub(super) fn is_undirected(&self) -> bool {
        self.is_undirected
    }

    /// The directed graph in which edge 2e runs along edge e of this one, and edge 2e + 1 against it.
    pub(super) fn doubled(&self) -> Self {
        let ends: Vec<_> = self.ends.iter().flat_map(|&(from, to)| [(from, to), (to, from)]).collect();
        let mut arcs = vec![Vec::new(); self.nodes.len()];
        for (edge, &(from, to)) in ends.iter().enumerate() {
            arcs[from].push(Arc { id: 2 * edge, head: to });
            arcs[to].push(Arc { id: 2 * edge + 1, head: from });
        }
        let edges = self.edges.iter().flat_map(|name| [name.clone(), name.clone()]).collect();
        Self { edges, ends, arcs, is_undirected: false, ..self.clone() }
    }

    /// The table with a row for each edge.
    pub fn edge_table(&self) -> Table {
        if !self.is_named_by_ends {
            return Table::fixed("edge", self.edges.clone());
        }
        let elements =
            self.ends.iter().map(|&(from, to)| [from, to].map(|end| self.nodes[end].clone()).into()).collect();
        let owner = if self.is_undirected { Owner::Undirected } else { Owner::Graph };
        Table::of_fields(Fields { columns: vec!["from".into(), "to".into()], elements, owner })
    }

    pub(super) fn node_names(&self) -> &IndexSet<String> {
        &self.nodes
    }

    /// The edges' names.
    pub fn edges(&self) -> &[String] {
        &self.edges
    }

    /// The nodes' names.
    pub fn nodes(&self) -> impl ExactSizeIterator<Item = &String> {
        self.nodes.iter()
    }

    /// Each edge's two nodes.
    #[inline]
    pub fn ends(&self) -> &[(usize, usize)] {
        &self.ends
    }

    /// The numbers of a flow's two ends.
    pub(super) fn terminals(&self, source: &str, sink: &str) -> Result<(usize, usize)> {
        let find = |key: &str, name: &str| {
            self.nodes.get_index_of(name).ok_or_else(|| Error::setting(key, format!("the graph has no node `{name}`")))
        };
        if source == sink {
            return Err(Error::setting("sink", format!("`{sink}` is the source too")));
        }
        Ok((find("source", source)?, find("sink", sink)?))
    }

    #[inline]
    pub(super) fn arcs(&self, node: usize) -> &[Arc] {
        &self.arcs[node]
    }

    /// The node that the arc `id` leaves.
    #[inline]
    pub(super) fn tail(&self, id: usize) -> usize {
        let (from, to) = self.ends[id / 2];
        if id.is_multiple_of(2) { from } else { to }
    }

    /// The nodes that edges from `node` lead to, with those edges.
    pub(super) fn successors(&self, node: usize) -> impl Iterator<Item = (usize, usize)> {
        self.arcs[node]
            .iter()
            .filter(|arc| self.is_undirected || arc.id.is_multiple_of(2))
            .map(|arc| (arc.head, arc.id / 2))
    }

    /// The nodes that can be reached from `source`, nearest first.
    pub(crate) fn reachable(&self, source: usize) -> Vec<usize> {
        self.search(source, false).into_iter().collect()
    }

    /// The names of the edges that no route from `source` to `sink` can take.
    pub(super) fn off_route(&self, (source, sink): (usize, usize)) -> Vec<&String> {
        let (reached, leading) = (self.search(source, false), self.search(sink, true));
        let edges = self.edges.iter().zip(&self.ends);
        edges.filter(|(_, (from, to))| !reached.contains(from) || !leading.contains(to)).map(|(name, _)| name).collect()
    }

    /// Breadth-first search along the edges, or `against` them.
    fn search(&self, start: usize, against: bool) -> IndexSet<usize> {
        let mut found = IndexSet::from([start]);
        let mut next = 0;
        while let Some(&node) = found.get_index(next) {
            found.extend(
                self.arcs[node]
                    .iter()
                    .filter(|arc| self.is_undirected || (arc.id % 2 == 1) == against)
                    .map(|arc| arc.head),
            );
            next += 1;
        }
        found
    }

    /// The nodes in an order in which every edge points forward, unless there is a cycle.
    pub(super) fn topological_order(&self) -> Option<Vec<usize>> {
        let mut waiting = vec![0; self.nodes.len()];
        self.ends.iter().for_each(|&(_, to)| waiting[to] += 1);
        let mut order: Vec<usize> = (0..waiting.len()).filter(|&node| waiting[node] == 0).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            for (head, _) in self.successors(node) {
                waiting[head] -= 1;
                order.extend((waiting[head] == 0).then_some(head));
            }
            next += 1;
        }
        (order.len() == waiting.len()).then_some(order)
    }
}
