//! Train linear predictors for the quality of the decisions that they lead to, without gradients.
//!
//! For one coefficient γ, the post-hoc regret is a piecewise function that can be built exactly. Training jumps to
//! its minimum, coefficient after coefficient. The unknowns may be in the objective or in the constraints.
//!
//! ```
//! use branchlearn::ndarray::array;
//! use branchlearn::problems::knapsack::{Knapsack, LowestRatio, VALUE};
//! use branchlearn::{Dataset, Instance, Method, PerElement, Predicted, Task, Training, train};
//!
//! // Two items a day. Their weights are unknown, and their volume is the one feature.
//! let day = |name, weights, volumes| Instance::new(name, vec![vec![30.0, 40.0], weights, vec![10.0]], vec![volumes]);
//! let days = vec![
//!     day("Mon", vec![4.0, 7.0], array![[2.0], [3.0]]),
//!     day("Tue", vec![3.0, 5.0], array![[1.5], [3.0]]),
//!     day("Wed", vec![2.0, 9.0], array![[2.0], [3.5]]),
//! ];
//! let task = Task::corrected(Knapsack, LowestRatio, PerElement::proportional(0.1, VALUE));
//! let data = Dataset::new(&task, vec![Predicted::new("weight", ["volume"])], days)?;
//!
//! let trained = train(&data, &Training::of(Method::BlC))?;
//! assert_eq!(data.evaluate(&trained.model)?.mean_regret, 0.0);
//! # Ok::<(), branchlearn::Error>(())
//! ```
//!
//! [`problem`] has the traits for problems of your own, [`mod@train`] that for methods, and [`io::Project`] reads
//! problem files. The cargo feature `experiment` adds comparisons, and `cli`, the default, the command line too.

#![warn(missing_docs)]
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports, reason = "some of the crate serves only commands"))]

mod budget;
#[cfg(feature = "cli")]
pub mod cli;
pub mod data;
mod error;
pub mod exact;
#[cfg(feature = "experiment")]
pub mod experiment;
mod formats;
#[cfg(feature = "cli")]
mod generate;
pub mod io;
mod keyed;
pub mod limits;
pub mod lp;
mod message;
pub mod model;
mod parallel;
pub mod piecewise;
#[cfg(feature = "experiment")]
mod plot;
pub mod problem;
pub mod problems;
#[cfg(feature = "experiment")]
pub mod savings;
pub mod train;
#[doc(hidden)]
pub mod workflow;

pub use budget::Budget;
pub use data::{Dataset, Evaluation, Instance, Predicted};
pub use error::{Error, ErrorKind, Result};
pub use model::{LinearModel, Model};
pub use ndarray;
#[doc(hidden)]
pub use parallel::thread_pool;
pub use piecewise::Number;
pub use problem::{
    Correction, Linear, Loss, Parameter, Parameters, Penalty, PerElement, Problem, Repair, Role, Schema, Sense, Table,
    Task,
};
pub use train::{Method, Trained, Training, check_exactness, train};
