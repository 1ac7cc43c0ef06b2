//! One program that is solved again and again, with a few of its numbers changed.

use super::program::{Bounds, Cell, Outcome, Program};
use super::rounding::cuts;
use super::simplex::Simplex;
use super::solver::{Solver, solve};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};

/// Who solves a program, and for how long.
#[derive(Clone, Copy)]
pub(crate) struct Solving {
    /// The solver that the user chose. Without one, the simplex tries first, and the embedded solver takes what is left.
    pub solver: Option<Solver>,
    /// The most seconds for one solve.
    pub limit: f64,
}

/// A program with the simplex that solved it last. Its solutions depend on its present numbers alone.
pub(crate) struct Workspace {
    program: Program,
    solving: Solving,
    /// There is none while the matrix is new.
    simplex: Option<Simplex>,
}

impl Workspace {
    pub fn new(program: Program, solving: Solving) -> Self {
        Self { program, solving, simplex: None }
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    #[inline]
    pub fn set(&mut self, cell: Cell, number: f64) {
        if std::mem::replace(self.program.cell_mut(cell), number) != number && matches!(cell, Cell::Entry(..)) {
            self.simplex = None;
        }
    }

    /// The simplex of the program's relaxation.
    pub fn simplex(&mut self) -> Result<&mut Simplex> {
        let simplex = self.simplex.take().map_or_else(|| Simplex::new(&self.program), Ok)?;
        Ok(self.simplex.insert(simplex))
    }

    /// The value of each variable at an optimum.
    pub fn solve(&mut self, budget: &Budget) -> Result<Outcome<Vec<f64>>> {
        let Solving { solver, limit } = self.solving;
        let own = budget.limited_to(Some(limit));
        let quick = if solver.is_none() { self.by_simplex(&own) } else { None };
        quick.map_or_else(|| solve(&self.program, solver.unwrap_or_default(), &own), Ok).map_err(|error| {
            match error.kind() == ErrorKind::TimeLimit && budget.check().is_ok() {
                true => Error::solver(format!("a solve took longer than its `solve_limit` of {limit} s")),
                false => error,
            }
        })
    }

    /// The outcome, if the simplex settles it. That starts from its last basis, and so is far faster.
    fn by_simplex(&mut self, budget: &Budget) -> Option<Outcome<Vec<f64>>> {
        if !self.program.has_integers() {
            let numbers = self.program.numbers();
            return self.simplex().ok()?.solve(&numbers, budget).ok();
        }
        let integer: Vec<bool> = self.program.variables.iter().map(|variable| variable.integer).collect();
        let (cuts, mut numbers) = (cuts(&self.program), self.program.numbers::<f64, f64>());
        for (bounds, _) in numbers.bounds.iter_mut().zip(&integer).filter(|own| *own.1) {
            *bounds = Some(bounds.whole()).filter(|&own| own != Bounds::FREE)?;
        }
        numbers.sides.extend(cuts.iter().map(|cut| cut.sides));
        let (rows, mut tightened) = (self.program.constraints.len(), None);
        if !cuts.is_empty() {
            self.program.constraints.extend(cuts);
            tightened = Some(Simplex::new(&self.program));
            self.program.constraints.truncate(rows);
        }
        let simplex = match &mut tightened {
            Some(tightened) => tightened.as_mut().ok()?,
            None => self.simplex().ok()?,
        };
        match simplex.solve(&numbers, budget).ok()? {
            Outcome::Optimal(_) => {
                Some(simplex.branch(&integer, budget).ok()?.map_or(Outcome::Infeasible, Outcome::Optimal))
            }
            Outcome::Infeasible => Some(Outcome::Infeasible),
            Outcome::Unbounded => None,
        }
    }
}
