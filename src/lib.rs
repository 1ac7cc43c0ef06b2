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
//! [`problem`] has the traits for problems of your own, [`io::Project`] reads problem files, and [`experiment`]
//! compares methods, corrections and penalties.

#![warn(missing_docs)]

pub mod baselines;
mod budget;
pub mod cli;
mod error;
pub mod exact;
pub mod experiment;
mod generate;
mod history;
pub mod io;
pub mod limits;
mod message;
mod method;
pub mod model;
mod parallel;
pub mod piecewise;
mod plot;
pub mod problem;
pub mod problems;
mod training;

pub use budget::{Budget, Schedule};
pub use error::{Error, ErrorKind, Result};
pub use exact::{Dataset, Evaluation, Task, check_exactness};
pub use history::{Fit, Hook, Monitor, Step, StopReason};
pub use method::{BlackboxLoss, CacheStart, Method, Start, Training};
pub use model::{Instance, LinearModel, Predicted};
pub use ndarray;
pub use parallel::thread_pool;
pub use piecewise::Number;
pub use problem::{
    Correction, Linear, Parameter, Parameters, Penalty, PerElement, Problem, Repair, Role, Schema, Sense, Table,
};
pub use training::{Model, Options, Trained, train, train_with};
