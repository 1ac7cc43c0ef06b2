//! The 0/1 knapsack, with any of its values, weights and capacity unknown.
//!
//! Of two equally valuable selections, the decision is the one without the last item on which they differ.

mod classes;
mod corrections;
mod fallback;
mod frontier;
mod hard;
mod packer;
mod problem;
mod relaxation;
mod selection;
mod subsets;
mod table;
mod walk;

pub use corrections::{Best, DropAll, Heaviest, LowestRatio};
pub use problem::{CAPACITY, Knapsack, VALUE, WEIGHT};

use super::Kind;

/// `knapsack`, with its corrections and penalties.
pub fn kind() -> Kind<Knapsack> {
    Kind::new("knapsack", &[], |_| Ok(Knapsack))
        .correction("lowest-ratio", LowestRatio)
        .correction("heaviest", Heaviest)
        .correction("drop-all", DropAll)
        .correction("best", Best)
        .per_element_penalties(VALUE)
        .built_in()
}
