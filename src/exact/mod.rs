//! The exact loss along a line of predictions, and its minimum.
//!
//! On a [`Line`], every prediction is aγ + b. The loss is then a piecewise function of γ, which [`landscape`] builds
//! whole, [`line_search`] minimizes, and [`losses_at`] reads at given points. The predictions may be anybody's:
//!
//! ```
//! use branchlearn::data::{Dataset, Instance, Predicted, Values};
//! use branchlearn::exact::{Ray, landscape};
//! use branchlearn::{Loss, Task, ndarray::array, problems::knapsack::Knapsack};
//!
//! let day = Instance::new("Mon", vec![vec![3.0, 5.0], vec![1.0, 1.0], vec![1.0]], vec![array![[0.0], [1.0]]]);
//! let data = Dataset::new(&Task::new(Knapsack), vec![Predicted::new("value", ["x"])], vec![day])?;
//!
//! // The better item is taken once its prediction has risen by more than 8.
//! let line = Ray { base: Values(vec![vec![vec![9.0, 1.0]]]), direction: Values(vec![vec![vec![0.0, 1.0]]]) };
//! let found = landscape(&data, &line, Loss::PostHoc)?;
//! assert_eq!((found.current.loss, found.best.loss), (2.0, 0.0));
//! assert!(found.best.gamma > 8.0);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod landscape;
mod line;
mod line_search;
mod slope;
mod total;

pub use landscape::{Landscape, Move, Stretch, landscape};
pub use line::{Line, Ray};
pub(crate) use line_search::tolerance;
pub use line_search::{Losses, line_search};
pub(crate) use slope::smoothed_slopes;
pub use total::losses_at;
pub(crate) use total::{few_pieces, loss_along, without_pieces};
