//! Functions of one variable, γ, and the ways to get them out of a solver.
//!
//! A solver written over [`Number`] runs on [`Real`] as a plain solver, and on [`Traced`] under
//! [`trace`] to give its answer on every interval of γ. For a linear objective, [`envelope`] does the
//! same with any solver. [`Piecewise`] holds the resulting losses, adds them and finds the minimum.
//!
//! ```
//! use branchlearn::Budget;
//! use branchlearn::piecewise::{Affine, Interval, Number, Traced, trace};
//!
//! // The greater of γ and 3 is 3 up to γ = 3, and γ from there on.
//! let gamma = Traced::from(Affine::new(1.0, 0.0));
//! let mut pieces = Vec::new();
//! let run = || Ok(gamma.max(Traced::from(3.0)).line());
//! trace(Interval::ALL, &Budget::default(), run, |interval, line| Ok(pieces.push((interval.end, line))))?;
//! assert_eq!(pieces, [(3.0, Affine::from(3.0)), (f64::INFINITY, Affine::new(1.0, 0.0))]);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod affine;
mod envelope;
mod function;
mod interval;
mod minimum;
mod number;
mod ratio;
mod sum;
mod trace;

pub use affine::Affine;
pub use envelope::{Amounts, envelope};
pub use function::{Piece, Piecewise};
pub use interval::Interval;
pub use minimum::Minimum;
pub use number::{Number, Real, all_fit, argmin, argsort, fits};
pub use ratio::Ratio;
pub use trace::{Traced, trace};

pub(crate) use affine::NOISE;
pub(crate) use interval::SLIVER;
pub(crate) use trace::just_after;
