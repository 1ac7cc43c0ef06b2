//! Maximum flow with unknown capacities.
//!
//! Maximum flows are not unique, and the corrections depend on which is taken. The decision is that of
//! Edmonds–Karp, with each node's arcs scanned in the order of their edges.

mod corrections;
mod flow;
mod paths;
mod problem;

pub use corrections::{Reroute, Scale};
pub use flow::Flow;
pub use problem::{CAPACITY, MaxFlow};

use super::Kind;
use super::trip::Trip;
use crate::problem::{LostObjective, PerElement};

/// `max-flow`, with its corrections and penalties.
pub fn kind() -> Kind<MaxFlow> {
    Kind::of_routes("max-flow", |setup| Trip::read(setup).map(|(graph, trip)| MaxFlow::on(graph, trip)))
        .correction("scale", Scale)
        .correction("reroute", Reroute)
        .penalty("proportional", |amount, _| Ok(LostObjective(amount.number()?)))
        .penalty("fixed", |amount, _| Ok(PerElement::fixed(amount.number()?)))
        .unsuited("fixed", "scale")
        .unsuited("proportional", "reroute")
        .built_in()
}
