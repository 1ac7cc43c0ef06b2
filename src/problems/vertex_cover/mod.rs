//! Minimum-cost vertex cover, in which the edge with the least traffic need not be covered.
//!
//! Of two equally cheap covers, the decision is the one without the last node on which they differ.

mod cliques;
mod corrections;
mod diagram;
mod problem;

pub use corrections::{BothEnds, CheaperEnd};
pub use problem::{COST, TRAFFIC, VertexCover};

use super::Kind;

/// `vertex-cover`, with its corrections and penalties.
pub fn kind() -> Kind<VertexCover> {
    Kind::new("vertex-cover", &["graph"], |setup| VertexCover::new(setup.graph()?, setup.has_table("edges")))
        .correction("both-ends", BothEnds)
        .correction("cheaper-end", CheaperEnd)
        .per_element_penalties(COST)
        .built_in()
}
