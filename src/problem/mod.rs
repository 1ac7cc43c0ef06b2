//! What a problem implements in order to be trained for.
//!
//! There are two ways in. Implement [`Problem`] over [`Number`](crate::Number), with a [`Correction`] and a
//! [`Penalty`] if constraints are predicted, or wrap any solver of a linear objective in [`Linear`]. Either becomes a
//! [`Task`], which decides on predictions and scores the decision by the paper's Convert, Correct and Evaluate.
//!
//! ```
//! use branchlearn::problem::{Linear, Loss, Parameter, Role, Schema, Sense, Table, Task};
//!
//! // Take every offer that pays.
//! let schema = Schema::new(Sense::Maximize, Table::new("offer"), [Parameter::new("gain", Role::Linear)]);
//! let task = Task::new(Linear::new(schema, |gains, _| Ok(gains.iter().map(|&gain| f64::from(gain > 0.0)).collect())));
//!
//! let truth = [vec![5.0, -2.0]];
//! let outcome = task.outcome(vec![vec![1.0, 1.0]], &truth, task.optimum(&truth)?, Loss::PostHoc)?;
//! assert_eq!(outcome.regret(), 2.0);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod correction;
mod definition;
mod erased;
mod linear;
mod packing;
mod parts;
mod passes;
mod penalty;
mod schema;
mod sums;
mod task;

pub(crate) use correction::NoCorrection;
pub use correction::{Correction, Repair};
pub(crate) use definition::lift_all;
pub use definition::{Along, Emit, Problem, convert_by_tracing, lift};
pub(crate) use erased::{Against, Answer, Passes};
pub use erased::{Loss, Outcome};
pub use linear::Linear;
pub(crate) use packing::{Packing, PackingLp, Share, Spot};
pub(crate) use passes::Regret;
pub use penalty::{LostObjective, NoPenalty, Penalty, PerElement, Rate};
pub(crate) use schema::Fields;
pub(crate) use schema::Owner;
pub use schema::{Parameter, Parameters, Role, Schema, Sense, Table};
pub(crate) use sums::subset_sums;
pub use sums::{dot, indicator, total};
pub use task::{Decided, Task};
