//! The built-in problems, and the catalog that names them for problem files.
//!
//! Each module has a problem, its corrections, and its [`Kind`]: those under their names. A [`Catalog`] holds the kinds
//! and the methods that problem files may name, and takes your own too.
//!
//! ```
//! use branchlearn::problems::{Catalog, knapsack};
//! use branchlearn::{PerElement, io::Project};
//!
//! let kind = knapsack::kind().penalty("doubled", |amount, _| Ok(PerElement::fixed(2.0 * amount.number()?)));
//! let penalty = "penalty={doubled=10}".parse()?;
//! Project::open("problems/knapsack-weights.toml".as_ref(), &[penalty], &Catalog::default().with(kind))?;
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod catalog;
pub mod cheapest_flow;
pub mod flow_shop;
mod general;
mod graph;
mod kind;
pub mod knapsack;
pub mod max_flow;
pub(crate) mod program;
mod trip;
pub mod vertex_cover;

pub use catalog::Catalog;
pub use graph::Graph;
pub(crate) use kind::AnyKind;
pub use kind::{Amount, Kind, Setup};
