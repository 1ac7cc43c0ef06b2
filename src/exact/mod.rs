//! Exact training: the loss along a line of models, its minimum, and coordinate descent.
//!
//! [`passes`] has the paper's Construct, Convert, Correct and Evaluate. A [`Task`] ties them to a problem, a
//! correction and a penalty, and a [`Dataset`] to instances.

mod check;
mod dataset;
mod descent;
mod landscape;
mod line;
mod line_search;
mod parts;
pub mod passes;
mod task;
mod total;

pub use check::check_exactness;
pub(crate) use dataset::Rows;
pub use dataset::{Dataset, Evaluation};
pub use descent::coordinate_descent;
pub use landscape::{Landscape, Move, Stretch, landscape};
pub use line::Line;
pub use line_search::{Losses, line_search};
pub use parts::{Loss, Outcome};
pub use task::{Decided, Task};
