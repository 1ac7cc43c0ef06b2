//! Instances, and the regret of predictions for them.
//!
//! Predictions are the seam between problems and learners. A [`Dataset`] scores any [`Predictions`], and knows nothing
//! of the model that made them: a [`Predictor`] computes them from features, and [`Values`] holds them ready made.
//!
//! ```
//! use branchlearn::data::{Dataset, Instance, Predicted, Values};
//! use branchlearn::{Task, ndarray::array, problems::knapsack::Knapsack};
//!
//! // One of two items fits. They are truly worth 3 and 5.
//! let day = Instance::new("Mon", vec![vec![3.0, 5.0], vec![1.0, 1.0], vec![1.0]], vec![array![[0.0], [1.0]]]);
//! let data = Dataset::new(&Task::new(Knapsack), vec![Predicted::new("value", ["x"])], vec![day])?;
//! assert_eq!(data.evaluate(&Values(vec![vec![vec![9.0, 1.0]]]))?.mean_regret, 2.0);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod dataset;
mod evaluation;
mod folds;
mod instance;
mod layout;
mod predictions;
mod rows;

pub use dataset::Dataset;
pub use evaluation::Evaluation;
pub use folds::Folds;
pub(crate) use instance::Names;
pub use instance::{Features, Instance};
pub(crate) use layout::Fills;
pub(crate) use layout::Levels;
pub use layout::{Layout, Predicted};
pub use predictions::{Predictions, Predictor, Values};
pub(crate) use rows::Rows;
