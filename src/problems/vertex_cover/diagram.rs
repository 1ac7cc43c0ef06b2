//! The independent sets of a graph, as a decision diagram.
//!
//! The graph is the same in every instance, so the branching is done once. Each solve is then one pass over the
//! diagram, whose size grows exponentially with the graph's treewidth and only linearly with its nodes.

use std::hint::select_unpredictable;

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;

use crate::error::Result;
use crate::limits;
use crate::piecewise::Number;
use crate::problems::Graph;

/// The subproblem without nodes, which is first in the diagram.
const EMPTY: u32 = 0;

/// A subgraph's best independent set, in terms of earlier subproblems.
#[derive(Clone, Copy)]
enum Subproblem {
    Empty,
    /// Either `node` is in it, or not.
    Choice {
        node: u32,
        with: u32,
        without: u32,
    },
    /// The subgraph falls into two parts.
    Both(u32, u32),
}

pub(super) struct Diagram {
    subproblems: Vec<Subproblem>,
    nodes: usize,
}

/// Whether set `a` has the last node on which it differs from `b`.
pub(super) fn wins_tie(a: &[bool], b: &[bool]) -> bool {
    a.iter().rev().gt(b.iter().rev())
}

impl Diagram {
    pub fn new(graph: &Graph) -> Result<Self> {
        let nodes = graph.nodes().len();
        limits::check(nodes, limits::COVER_NODES, "nodes in a vertex cover")?;
        let mut neighbours = vec![FixedBitSet::with_capacity(nodes); nodes];
        for &(a, b) in graph.ends() {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        }
        let rank = elimination_rank(neighbours.clone());
        let mut builder =
            Builder { neighbours, rank, known: FxHashMap::default(), subproblems: vec![Subproblem::Empty] };
        builder.build((0..nodes).collect())?;
        Ok(Self { subproblems: by_height(&builder.subproblems), nodes })
    }

    /// The independent set of the greatest cost among the nodes that are not `barred`, and that cost.
    pub fn dearest<N: Number>(&self, costs: &[N], barred: impl Fn(usize) -> bool) -> (N, Vec<bool>) {
        let mut best: Vec<N> = Vec::with_capacity(self.subproblems.len());
        let mut took = vec![false; self.subproblems.len()];
        for (at, subproblem) in self.subproblems.iter().enumerate() {
            best.push(match *subproblem {
                Subproblem::Empty => N::zero(),
                Subproblem::Both(a, b) => best[a as usize] + best[b as usize],
                Subproblem::Choice { node, without, .. } if barred(node as usize) => best[without as usize],
                Subproblem::Choice { node, with, without } => {
                    let (taken, left) = (best[with as usize] + costs[node as usize], best[without as usize]);
                    let mut takes = taken > left;
                    if !takes & (taken >= left) {
                        took[at] = true;
                        takes = wins_tie(&self.members(at, &took), &self.members(without as usize, &took));
                    }
                    took[at] = takes;
                    select_unpredictable(takes, taken, left)
                }
            });
        }
        (best[best.len() - 1], self.members(best.len() - 1, &took))
    }

    /// The set that the choices `took` lead to from subproblem `at`.
    fn members(&self, at: usize, took: &[bool]) -> Vec<bool> {
        let mut members = vec![false; self.nodes];
        self.mark(at, took, &mut members);
        members
    }

    fn mark(&self, mut at: usize, took: &[bool], members: &mut [bool]) {
        loop {
            at = match self.subproblems[at] {
                Subproblem::Empty => return,
                Subproblem::Both(a, b) => {
                    self.mark(a as usize, took, members);
                    b
                }
                Subproblem::Choice { node, with, without } => {
                    members[node as usize] = took[at];
                    if took[at] { with } else { without }
                }
            } as usize;
        }
    }
}

/// `subproblems`, renumbered so that neighbours seldom depend on each other. The processor then works on several at once.
fn by_height(subproblems: &[Subproblem]) -> Vec<Subproblem> {
    let mut heights: Vec<u32> = Vec::with_capacity(subproblems.len());
    for subproblem in subproblems {
        heights.push(match *subproblem {
            Subproblem::Empty => 0,
            Subproblem::Choice { with: a, without: b, .. } | Subproblem::Both(a, b) => {
                1 + heights[a as usize].max(heights[b as usize])
            }
        });
    }
    let mut order: Vec<usize> = (0..subproblems.len()).collect();
    order.sort_by_key(|&at| (heights[at], matches!(subproblems[at], Subproblem::Both(..))));
    let mut places = vec![0; order.len()];
    order.iter().zip(0..).for_each(|(&at, place)| places[at] = place);
    let place = |at: u32| places[at as usize];
    let renumbered = |at: usize| match subproblems[at] {
        Subproblem::Empty => Subproblem::Empty,
        Subproblem::Choice { node, with, without } => {
            Subproblem::Choice { node, with: place(with), without: place(without) }
        }
        Subproblem::Both(a, b) => Subproblem::Both(place(a), place(b)),
    };
    order.into_iter().map(renumbered).collect()
}

/// When each node goes, in an elimination by least degree. Branching on the last to go splits the graph early.
fn elimination_rank(mut neighbours: Vec<FixedBitSet>) -> Vec<usize> {
    let mut rank = vec![usize::MAX; neighbours.len()];
    for turn in 0..rank.len() {
        let remaining = (0..rank.len()).filter(|&node| rank[node] == usize::MAX);
        let node = remaining.min_by_key(|&node| neighbours[node].count_ones(..)).expect("one node for each turn");
        rank[node] = turn;
        let clique = neighbours[node].clone();
        for other in clique.ones() {
            neighbours[other].union_with(&clique);
            neighbours[other].remove(other);
            neighbours[other].remove(node);
        }
    }
    rank
}

struct Builder {
    neighbours: Vec<FixedBitSet>,
    rank: Vec<usize>,
    known: FxHashMap<FixedBitSet, u32>,
    subproblems: Vec<Subproblem>,
}

impl Builder {
    /// The subproblem of the subgraph on `nodes`.
    fn build(&mut self, nodes: FixedBitSet) -> Result<u32> {
        if let Some(&known) = self.known.get(&nodes) {
            return Ok(known);
        }
        let Some(node) = nodes.ones().max_by_key(|&node| self.rank[node]) else { return Ok(EMPTY) };
        let mut rest = nodes.clone();
        let part = self.take_component(&mut rest, node);
        let subproblem = if rest.is_clear() {
            let mut without = part;
            without.remove(node);
            let mut with = without.clone();
            with.difference_with(&self.neighbours[node]);
            Subproblem::Choice { node: node as u32, with: self.build(with)?, without: self.build(without)? }
        } else {
            Subproblem::Both(self.build(part)?, self.build(rest)?)
        };
        limits::check(
            self.subproblems.len(),
            limits::COVER_SUBPROBLEMS,
            "subproblems; the graph is too tangled for an exact vertex cover",
        )?;
        self.subproblems.push(subproblem);
        self.known.insert(nodes, self.subproblems.len() as u32 - 1);
        Ok(self.subproblems.len() as u32 - 1)
    }

    /// Takes the nodes connected to `start` out of `nodes`.
    fn take_component(&self, nodes: &mut FixedBitSet, start: usize) -> FixedBitSet {
        let mut part = FixedBitSet::with_capacity(nodes.len());
        let mut found = vec![start];
        nodes.remove(start);
        while let Some(node) = found.pop() {
            part.insert(node);
            found.extend(self.neighbours[node].intersection(nodes));
            nodes.difference_with(&self.neighbours[node]);
        }
        part
    }
}
