//! The models that predict parameters from features: linear ones, stacks, trees, neighbours and networks.
//!
//! A [`LinearModel`] has a coefficient for each feature and then an intercept, for each predicted parameter. Moving it
//! along a direction moves its predictions along a line, which is what exact training searches.
//!
//! ```
//! use std::sync::Arc;
//! use branchlearn::data::{Features, Layout, Predicted, Predictor};
//! use branchlearn::{LinearModel, Problem, ndarray::array, problems::knapsack::Knapsack};
//!
//! let layout = Arc::new(Layout::new(&Knapsack.schema(), vec![Predicted::new("weight", ["volume"])])?);
//! let model = LinearModel::from_fn(&layout, |index| [2.0, 1.0][index]);
//! assert_eq!(model.predict(0, &Features::new(array![[3.0], [5.0]]))?, [7.0, 11.0]);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod any;
mod bases;
mod line;
mod linear;
mod link;
mod neighbours;
mod network;
mod regressors;
mod scaling;
mod stack;
mod tree;

pub use any::Model;
pub(crate) use bases::{Base, Bases, Boosted};
pub use line::ModelLine;
pub use linear::LinearModel;
pub(crate) use link::Link;
pub(crate) use neighbours::Neighbours;
pub(crate) use network::Network;
pub(crate) use regressors::Regressor;
pub use regressors::Regressors;
pub(crate) use scaling::Scaling;
pub use stack::Stack;
pub(crate) use tree::{Node, Tree};
