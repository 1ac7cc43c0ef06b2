//! Cycles of negative cost, round which a path or a flow would go for ever.

use itertools::Itertools;

use crate::piecewise::{Affine, Interval, Number, Real};
use crate::problems::Graph;

/// A cycle counts as negative if it is so by more than this share of the largest cost.
const ROUNDING: f64 = 1e-11;

/// The edges of a cycle whose `costs` add up to less than zero, if there is one (Bellman and Ford).
pub(super) fn negative<N: Number>(graph: &Graph, costs: &[N]) -> Option<Vec<usize>> {
    costs.iter().find(|&&cost| cost < N::zero())?;
    let margin = N::from(ROUNDING * costs.iter().map(|cost| cost.estimate().abs()).fold(0.0, f64::max));
    let (mut distances, mut last) = (vec![N::zero(); graph.nodes().len()], vec![None; graph.nodes().len()]);
    loop {
        let mut changed = None;
        for (edge, &(from, to)) in graph.ends().iter().enumerate() {
            if distances[from] + costs[edge] + margin < distances[to] {
                (distances[to], last[to], changed) = (distances[from] + costs[edge], Some(edge), Some(to));
            }
        }
        // A way back from that node which is longer than the graph has come round a cycle, and any such is negative.
        let mut back = std::iter::successors(last[changed?], |&edge: &usize| last[graph.ends()[edge].0]);
        if let Some(first) = back.nth(graph.nodes().len()) {
            return Some([first].into_iter().chain(back.take_while(|&edge| edge != first)).collect());
        }
    }
}

/// The part of `window` on which no cycle of `lines` is negative. Each cycle's cost is a line, so that is one interval.
pub(super) fn free_part(graph: &Graph, lines: &[Affine], mut window: Interval) -> Interval {
    // Far out, only the slopes count.
    let cost = |line: &Affine, gamma: f64| if gamma.is_finite() { line.at(gamma) } else { line.slope * gamma.signum() };
    while !window.is_empty() {
        let narrower = |gamma: f64| {
            let cycle = negative(graph, &lines.iter().map(|line| Real(cost(line, gamma))).collect_vec())?;
            let line = cycle.into_iter().fold(Affine::default(), |sum, edge| sum + lines[edge]);
            let part = match line.slope {
                0.0 => Interval::new(window.start, window.start),
                slope if slope > 0.0 => Interval::new(line.root(), f64::INFINITY),
                _ => Interval::new(f64::NEG_INFINITY, line.root()),
            };
            Some(window.intersect(part)).filter(|&part| part != window)
        };
        match [window.start, window.end, window.inner_point()].into_iter().find_map(narrower) {
            Some(part) => window = part,
            None => break,
        }
    }
    window
}
