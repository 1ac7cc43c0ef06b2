//! A sparse, bounded-variable, parametric simplex.
//!
//! Each cost and each bound carries a fixed, generic infinitesimal. Those on the costs make the optimum unique, and
//! those on the bounds make its basis unique, so neither depends on where the search began. Redundant equalities
//! can leave a choice of basis, and then the search begins again from the slacks.

mod branch;
mod column;
mod form;
mod inverse;
mod load;
mod lu;
mod optimize;
mod perturbed;
mod pieces;
mod pivot;
mod queue;
mod sparse;
mod tableau;
mod walk;

use std::sync::Arc;

use self::branch::Search;
use self::column::Status;
use self::form::Form;
use self::optimize::Verdict;
pub use self::pieces::Solution;
use self::pieces::{Emit, Latest, Pieces};
use self::tableau::Tableau;
use self::walk::{Moving, Walk};
use super::program::{Numbers, Outcome, Program};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval};

/// Solves one continuous program's matrix under changing [`Numbers`]. Each call starts from the basis of the last.
///
/// ```
/// use branchlearn::lp::{Program, Simplex};
/// use branchlearn::piecewise::{Affine, Interval};
/// use branchlearn::{Budget, io::parse_program};
///
/// let program: Program = parse_program("max\n x + y\nst\n x + y <= 3\nend", "toy.lp".as_ref())?;
/// let mut numbers = program.numbers();
/// numbers.objective[0] = Affine::new(1.0, 0.0);
/// let mut pieces = Vec::new();
/// Simplex::new(&program)?.walk_objective(&numbers, Interval::ALL, &Budget::default(), |interval, outcome| {
///     Ok(pieces.push((interval.end, outcome.optimal().unwrap().values.to_vec())))
/// })?;
/// assert_eq!(pieces, [(1.0, vec![0.0, 3.0]), (f64::INFINITY, vec![3.0, 0.0])]);
/// # Ok::<(), branchlearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Simplex {
    tableau: Tableau,
    latest: Latest,
    /// The last call's walk, if it reached its end.
    walk: Option<Walk>,
}

/// A place to start from. It changes how long a solve takes, and not its result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Basis(Arc<[Status]>);

impl Simplex {
    /// Prepares the matrix and the sense of `program`, whose integers are relaxed. Only its free variables may later be without bounds.
    pub fn new(program: &Program) -> Result<Self> {
        program.check()?;
        Ok(Self { tableau: Tableau::new(Form::new(program)), latest: Latest::new(program.variables.len()), walk: None })
    }

    /// The basis at which the last call ended.
    pub fn basis(&self) -> Basis {
        Basis(self.tableau.columns.iter().map(|column| column.status).collect())
    }

    /// Makes the next call start from `basis`, or cold if there is none or it does not suit this matrix.
    pub fn start_from(&mut self, basis: Option<&Basis>) {
        self.walk = None;
        let shape = (self.tableau.form.width(), self.tableau.form.height());
        let basic = |basis: &Basis| basis.0.iter().filter(|&&status| status == Status::Basic).count();
        match basis.filter(|basis| (basis.0.len(), basic(basis)) == shape) {
            Some(basis) => self.tableau.start_from(|index| basis.0[index]),
            None => self.tableau.start_from_slacks(),
        }
    }

    /// The pivots and bound flips of all calls so far, as a measure of work.
    pub fn pivots(&self) -> usize {
        self.tableau.steps
    }

    /// The value of each variable at the optimum.
    pub fn solve(&mut self, numbers: &Numbers, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
        if self.begin(numbers, 0.0, budget)?.is_empty() {
            return Ok(Outcome::Infeasible);
        }
        let tableau = &mut self.tableau;
        Ok(match tableau.optimize(0.0, budget)? {
            // Adding zero turns −0 into 0.
            Verdict::Optimal => Outcome::Optimal(
                (0..numbers.bounds.len()).map(|index| tableau.value(index).line().offset + 0.0).collect(),
            ),
            Verdict::Infeasible(_) => Outcome::Infeasible,
            Verdict::Unbounded(_) => Outcome::Unbounded,
        })
    }

    /// After a [`solve`](Self::solve) with an optimum: the best solution in which the `integer` variables are whole.
    /// Their bounds must be whole, and one finite. A search that grows large is an error.
    pub(super) fn branch(&self, integer: &[bool], budget: &Budget) -> Result<Option<Vec<f64>>> {
        Search::run(&self.tableau, integer, budget)
    }

    /// Emits the pieces of `window` from left to right, for an objective that is a line in γ. Neighbours differ.
    pub fn walk_objective(
        &mut self,
        numbers: &Numbers<Affine, f64>,
        window: Interval,
        budget: &Budget,
        mut emit: impl FnMut(Interval, Outcome<Solution<f64>>) -> Result<()>,
    ) -> Result<()> {
        let walk = Walk::new(Moving::Objective, window.start, self.begin(numbers, window.start, budget)?);
        self.advance(walk, window.end, budget, &mut |interval, outcome| {
            emit(interval, outcome.map(Latest::as_constants))
        })
    }

    /// Emits the pieces of `window` from left to right, for bounds and sides that are lines in γ. Neighbours differ.
    pub fn walk_bounds(
        &mut self,
        numbers: &Numbers<f64, Affine>,
        window: Interval,
        budget: &Budget,
        emit: impl FnMut(Interval, Outcome<Solution<Affine>>) -> Result<()>,
    ) -> Result<()> {
        self.walk = Some(Walk::new(Moving::Bounds, window.start, self.begin(numbers, window.start, budget)?));
        self.walk_on([], window.end, budget, emit)
    }

    /// Continues the last [`walk_bounds`](Self::walk_bounds) up to `end`, with new values for some fixed variables.
    ///
    /// This is how a second stage follows the first. It costs in proportion to the change, where a new walk would
    /// cost in proportion to the program.
    pub fn walk_on(
        &mut self,
        fixed: impl IntoIterator<Item = (usize, Affine)>,
        end: f64,
        budget: &Budget,
        mut emit: impl FnMut(Interval, Outcome<Solution<Affine>>) -> Result<()>,
    ) -> Result<()> {
        let walk = self.walk.take().filter(|walk| walk.moving == Moving::Bounds);
        let walk = walk.ok_or_else(|| Error::input("there is no walk of bounds to continue"))?;
        fixed.into_iter().try_for_each(|(variable, value)| self.tableau.refix(variable, value))?;
        self.advance(walk, end, budget, &mut |interval, outcome| emit(interval, outcome.map(Latest::as_lines)))
    }

    /// Loads `numbers`, and returns where no bounds cross. The last basis is kept only if it leads to the one optimal
    /// basis at `gamma`, as otherwise it would show in the result's rounding.
    fn begin<C, B>(&mut self, numbers: &Numbers<C, B>, gamma: f64, budget: &Budget) -> Result<Interval>
    where
        C: Copy + Into<Affine>,
        B: Copy + Into<Affine>,
    {
        self.walk = None;
        self.latest.clear();
        let tableau = &mut self.tableau;
        let uncrossed = tableau.load(numbers)?;
        let is_unique = uncrossed.start <= gamma
            && gamma < uncrossed.end
            && tableau.optimize(gamma, budget).is_ok_and(|verdict| verdict == Verdict::Optimal)
            && !tableau.columns.iter().any(|column| column.fixed && column.status == Status::Basic);
        if !is_unique {
            tableau.start_from_slacks();
            tableau.load(numbers)?;
        }
        Ok(uncrossed)
    }

    fn advance(&mut self, mut walk: Walk, end: f64, budget: &Budget, emit: Emit) -> Result<()> {
        walk.advance(end, &mut self.tableau, Pieces::new(&mut self.latest, budget, emit), budget)?;
        self.walk = Some(walk);
        Ok(())
    }
}
