//! The methods to compare exact training with.

mod adam;
mod gradient;
mod regressors;
mod ridge;

pub use gradient::{Agreement, Audited, CacheRecords, CachedSolution, Effort, ElementShare, Picks};
pub(crate) use gradient::{descend, obstacle};
pub(crate) use regressors::Regressor;
pub use regressors::Regressors;
pub(crate) use ridge::ridge_on;
pub use ridge::{constant, ridge};
