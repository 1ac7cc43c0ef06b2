//! Linear and integer programs.
//!
//! [`solve`] takes any [`Program`] to a general solver. [`Simplex`] is for a continuous one that is solved again and
//! again, or along a line of objectives or bounds.
//!
//! ```
//! use branchlearn::lp::{Outcome, Solver, solve};
//! use branchlearn::{Budget, io::parse_program};
//!
//! let program = parse_program("max\n 2 x + y\nst\n 2 x + 2 y <= 7\ngeneral\n x\nend", "toy.lp".as_ref())?;
//! assert_eq!(solve(&program, Solver::default(), &Budget::default())?, Outcome::Optimal(vec![3.0, 0.5]));
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod program;
mod rounding;
mod scaling;
mod simplex;
mod solver;
mod workspace;

pub(crate) use program::Cell;
pub use program::{Bounds, Constraint, Numbers, Outcome, Program, Variable};
pub use simplex::{Basis, Simplex, Solution};
pub use solver::{Solver, solve};
pub(crate) use workspace::{Solving, Workspace};
