//! Functions of one variable, γ, and the ways to get them out of a solver.
//!
//! A solver written over [`Number`] runs on [`Real`] as a plain solver, and on [`Traced`] under
//! [`trace`] to give its answer on every interval of γ. For a linear objective, [`envelope`] does the
//! same with any solver. [`Piecewise`] holds the resulting losses, adds them and finds the minimum.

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
