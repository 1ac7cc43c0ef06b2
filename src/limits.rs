//! The stated limits. Past one, the crate refuses with [`ErrorKind::Limit`](crate::ErrorKind::Limit).
//!
//! ```
//! let items = 250;
//! assert!(items <= branchlearn::limits::ELEMENTS);
//! ```

use crate::error::{Error, Result};

/// Bytes in one input file.
pub const FILE_BYTES: usize = 2 << 30;
/// Elements (items, edges, nodes) in one table of one instance.
pub const ELEMENTS: usize = 100_000;
/// Features of one parameter, with each level of a categorical feature counted.
pub const FEATURES: usize = 2_000;
/// Coefficients of one model.
pub const COEFFICIENTS: usize = 100_000;
/// Feature values (rows × features) in one table.
pub const FEATURE_VALUES: usize = 500_000_000;
/// Pieces of one instance's loss along one line.
pub const INSTANCE_PIECES: usize = 1_000_000;
/// Those pieces times the instance's elements, as each piece takes a solve.
pub const PIECES_BY_ELEMENTS: usize = 100_000_000;
/// Pieces of all the instances' losses along one line.
pub const LINE_PIECES: usize = 50_000_000;
/// Partial selections that the search of one knapsack may create, before a table or the general solver takes over.
pub const KNAPSACK_STATES: usize = 10_000_000;
/// Partial selections that it may hold at once.
pub const KNAPSACK_LIVE_STATES: usize = 500_000;
/// Chosen items whose every subset the correction `best` tries, under a penalty that is not additive.
pub const SUBSET_ITEMS: usize = 20;
/// Nodes of a vertex cover's graph, before the general solver takes over.
pub const COVER_NODES: usize = 1_000;
/// Subproblems into which a vertex cover's graph may split, likewise.
pub const COVER_SUBPROBLEMS: usize = 1_000_000;
/// Paths from source to sink, for `intopt-c`.
pub const PATHS: usize = 20_000;
/// Rows of the packing LP that `intopt-c` differentiates: a packing program's constraints, or a covering one's variables.
pub const BARRIER_ROWS: usize = 2_000;
/// Seconds that the general solver gets for a knapsack or a vertex cover.
pub const FALLBACK_SECONDS: f64 = 10.0;
/// Seconds for one solve of a program, unless its `solve_limit` says otherwise.
pub const SOLVE_SECONDS: f64 = 60.0;
/// Bytes in an LP or MPS file.
pub const PROGRAM_BYTES: usize = 256 << 20;
/// Numbers of a program that are bound to parameters.
pub const BOUND_NUMBERS: usize = 1_000_000;
/// Fields and wildcards in one name of a binding.
pub const FIELDS: usize = 6;
/// The largest magnitude of a number in a file, so that sums and products stay finite.
pub const MAGNITUDE: f64 = 1e100;

/// Refuses a `count` of `what` above `limit`.
#[inline]
pub(crate) fn check(count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit { Err(exceeded(limit, what)) } else { Ok(()) }
}

#[cold]
fn exceeded(limit: usize, what: &str) -> Error {
    Error::limit(format!("past the limit of {limit} {what}"))
}
