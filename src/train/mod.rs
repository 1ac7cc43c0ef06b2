//! The ways to train a model.
//!
//! A [`Training`] names a [`Method`] and gives its settings. A method is a [`Trainer`]: a struct of settings that
//! turns a [`Run`] into a model. `examples/own_method.rs` adds one.
//!
//! ```
//! use std::ops::ControlFlow;
//! use branchlearn::train::{Method, Run, Step, StopReason, Training};
//! use branchlearn::{Model, io::Project, problems::Catalog};
//!
//! let data = Project::open("problems/knapsack-weights.toml".as_ref(), &[], &Catalog::default())?.load()?.train;
//! let mut after_one_pass = |step: &Step, _: &Model| match step.round {
//!     0 | 1 => ControlFlow::Continue(()),
//!     _ => ControlFlow::Break(()),
//! };
//! let trained = Training::of(Method::BlC).with("passes", 3).run(Run::on(&data).watched(&mut after_one_pass))?;
//! assert_eq!(trained.stop_reason, StopReason::Interrupted);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod adam;
mod check;
mod coordinate;
mod gradient;
mod list;
mod method;
mod power;
mod products;
mod ranges;
mod records;
mod regress;
mod ridge;
mod run;
mod smooth;
mod stack;
mod steps;
mod training;

pub use check::check_exactness;
pub use gradient::Slopes;
pub use method::{Method, Trainer};
#[doc(hidden)]
pub use records::{Agreement, CacheRecords, ElementShare, Picks};
pub(crate) use ridge::ridge;
pub use run::{Hook, Run};
pub(crate) use steps::Search;
pub use steps::{Effort, Step, StopReason};
pub use training::{Trained, Training, train};
