//! A linear or integer program, as plain data.

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::problem::Sense;

/// How far a number may be from a whole one, and count as that.
pub(super) const WHOLE: f64 = 1e-9;

/// A linear objective, to be optimized over bounded variables under linear constraints.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Program {
    /// Whether the objective is a cost or a gain.
    pub sense: Sense,
    /// The objective's constant term.
    pub constant: f64,
    /// The columns.
    pub variables: Vec<Variable>,
    /// The rows.
    pub constraints: Vec<Constraint>,
}

/// One column of a [`Program`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Variable {
    /// Its name.
    pub name: String,
    /// Its coefficient in the objective.
    pub objective: f64,
    /// The values that it may take.
    pub bounds: Bounds,
    /// Whether it must be whole.
    pub integer: bool,
}

/// One row of a [`Program`].
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub struct Constraint {
    /// Its name.
    pub name: String,
    /// Indices of variables, each at most once, with their coefficients.
    pub terms: Vec<(usize, f64)>,
    /// The values that the sum of the terms may take.
    pub sides: Bounds,
}

/// A closed range. A missing end is an infinite constant.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Bounds<N = f64> {
    /// The least value.
    pub lower: N,
    /// The greatest value.
    pub upper: N,
}

/// A program's numbers outside the matrix, in the order of its variables and constraints.
#[derive(Clone, Debug, PartialEq)]
pub struct Numbers<C = f64, B = f64> {
    /// Each variable's coefficient in the objective.
    pub objective: Vec<C>,
    /// Each variable's bounds.
    pub bounds: Vec<Bounds<B>>,
    /// Each constraint's sides.
    pub sides: Vec<Bounds<B>>,
}

/// Where one number of a [`Program`] stands, by the index of its variable or constraint.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Cell {
    Objective(usize),
    Lower(usize),
    Upper(usize),
    LowerSide(usize),
    UpperSide(usize),
    /// A constraint, and a position among its terms.
    Entry(usize, usize),
}

/// What solving a program comes to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome<S> {
    /// A best solution.
    Optimal(S),
    /// Nothing meets the constraints.
    Infeasible,
    /// There are solutions, and each has a better one.
    Unbounded,
}

impl Program {
    /// A program without variables or constraints.
    pub fn new(sense: Sense) -> Self {
        Self { sense, constant: 0.0, variables: Vec::new(), constraints: Vec::new() }
    }

    /// The objective of a solution, with the constant.
    pub fn objective(&self, values: &[f64]) -> f64 {
        self.variables.iter().zip(values).fold(self.constant, |sum, (variable, value)| sum + variable.objective * value)
    }

    /// Whether any variable must be whole.
    pub fn has_integers(&self) -> bool {
        self.variables.iter().any(|variable| variable.integer)
    }

    /// Its numbers outside the matrix, as plain numbers or as lines.
    pub fn numbers<C: From<f64>, B: From<f64>>(&self) -> Numbers<C, B> {
        let lift = |bounds: Bounds| Bounds::new(bounds.lower.into(), bounds.upper.into());
        Numbers {
            objective: self.variables.iter().map(|variable| variable.objective.into()).collect(),
            bounds: self.variables.iter().map(|variable| lift(variable.bounds)).collect(),
            sides: self.constraints.iter().map(|constraint| lift(constraint.sides)).collect(),
        }
    }

    /// The number in `cell`.
    #[inline]
    pub(crate) fn cell_mut(&mut self, cell: Cell) -> &mut f64 {
        match cell {
            Cell::Objective(variable) => &mut self.variables[variable].objective,
            Cell::Lower(variable) => &mut self.variables[variable].bounds.lower,
            Cell::Upper(variable) => &mut self.variables[variable].bounds.upper,
            Cell::LowerSide(row) => &mut self.constraints[row].sides.lower,
            Cell::UpperSide(row) => &mut self.constraints[row].sides.upper,
            Cell::Entry(row, term) => &mut self.constraints[row].terms[term].1,
        }
    }

    /// Refuses numbers and terms that mean nothing.
    pub(crate) fn check(&self) -> Result<()> {
        let bad = |name: &str| Err(Error::input(format!("`{name}` has a coefficient or a bound that is not finite")));
        for Variable { name, objective, bounds, .. } in &self.variables {
            if !objective.is_finite() || !bounds.is_proper() {
                return bad(name);
            }
        }
        let mut last_row = vec![None; self.variables.len()];
        for (row, Constraint { name, terms, sides }) in self.constraints.iter().enumerate() {
            if !sides.is_proper() || terms.iter().any(|term| !term.1.is_finite()) {
                return bad(name);
            }
            if terms.iter().any(|term| last_row.get_mut(term.0).is_none_or(|last| last.replace(row) == Some(row))) {
                return Err(Error::input(format!("`{name}` has a variable twice, or one that the program lacks")));
            }
        }
        Ok(())
    }
}

impl<C, B> Numbers<C, B> {
    /// The bound or the side in `cell`, if it is one of those.
    pub(crate) fn limit_mut(&mut self, cell: Cell) -> Option<&mut B> {
        match cell {
            Cell::Lower(variable) => Some(&mut self.bounds[variable].lower),
            Cell::Upper(variable) => Some(&mut self.bounds[variable].upper),
            Cell::LowerSide(row) => Some(&mut self.sides[row].lower),
            Cell::UpperSide(row) => Some(&mut self.sides[row].upper),
            Cell::Objective(_) | Cell::Entry(..) => None,
        }
    }
}

impl<N> Bounds<N> {
    /// From `lower` to `upper`.
    pub const fn new(lower: N, upper: N) -> Self {
        Self { lower, upper }
    }
}

impl<N: Copy> Bounds<N> {
    /// Exactly `value`.
    pub const fn fixed(value: N) -> Self {
        Self::new(value, value)
    }
}

impl Bounds {
    /// Any value.
    pub const FREE: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// The range of its whole numbers.
    pub(super) fn whole(self) -> Self {
        Self::new((self.lower - WHOLE).ceil(), (self.upper + WHOLE).floor())
    }

    /// Whether each end is a number, or infinite on its own side. The ends may still cross.
    pub(crate) fn is_proper(self) -> bool {
        self.lower < f64::INFINITY && self.upper > f64::NEG_INFINITY
    }
}

impl<S> Outcome<S> {
    /// The solution, if there is a best one.
    pub fn optimal(self) -> Option<S> {
        if let Self::Optimal(solution) = self { Some(solution) } else { None }
    }

    /// The same outcome with its solution changed.
    pub fn map<T>(self, change: impl FnOnce(S) -> T) -> Outcome<T> {
        match self {
            Self::Optimal(solution) => Outcome::Optimal(change(solution)),
            Self::Infeasible => Outcome::Infeasible,
            Self::Unbounded => Outcome::Unbounded,
        }
    }
}
