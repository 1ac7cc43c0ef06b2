//! The cover of a graph that is too large for a diagram, from the general solver.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::lp::{Bounds, Constraint, Program};
use crate::piecewise::Number;
use crate::problem::Sense;
use crate::problems::{Graph, general};

/// The cheapest cover of every edge but `spared`. It leaves out at most one node of each clique, which is a far
/// tighter way to say so than one constraint for each edge.
pub(super) fn cover<N: Number>(
    graph: &Graph,
    costs: &[N],
    spared: Option<usize>,
    budget: &Budget,
) -> Result<Vec<usize>> {
    let costs: Option<Vec<f64>> = costs.iter().map(|cost| cost.constant()).collect();
    let costs = costs.ok_or_else(|| Error::solver("the cover of so large a graph cannot be traced"))?;
    let ends = graph.ends().iter().enumerate().filter(|&(edge, _)| Some(edge) != spared).map(|(_, &ends)| ends);
    let joined: FxHashSet<(usize, usize)> = ends.clone().flat_map(|(a, b)| [(a, b), (b, a)]).collect();
    let (mut done, mut constraints) = (FxHashSet::default(), Vec::new());
    for (a, b) in ends {
        if done.contains(&(a, b)) {
            continue;
        }
        let mut clique = vec![a, b];
        for arc in graph.arcs(a) {
            if clique.iter().all(|&node| joined.contains(&(node, arc.head))) {
                clique.push(arc.head);
            }
        }
        done.extend(clique.iter().copied().cartesian_product(clique.iter().copied()));
        let terms = clique.into_iter().map(|node| (node, 1.0)).collect();
        constraints.push(Constraint { name: String::new(), terms, sides: Bounds::new(f64::NEG_INFINITY, 1.0) });
    }
    let program = Program { constraints, ..general::choices(Sense::Maximize, &costs) };
    let left_out = general::choose(program, "vertex cover", budget)?;
    Ok((0..costs.len()).filter(|node| left_out.binary_search(node).is_err()).collect())
}
