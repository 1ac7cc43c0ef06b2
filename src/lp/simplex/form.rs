//! A program's matrix in the form that the simplex works on: Ax − s = 0, scaled, with no free structural column.

use super::perturbed::generic;
use super::sparse::Matrix;
use crate::lp::program::{Bounds, Program};
use crate::lp::scaling::Scaling;

/// The columns are the program's variables, then a slack for each row, then the negative part of each free variable.
///
/// A free variable is split so that the tie rule can charge for its magnitude, and is then never unbounded.
#[derive(Debug)]
pub(super) struct Form {
    pub variables: usize,
    pub columns: Matrix,
    pub rows: Matrix,
    /// For each column, what one of its units is in the program's terms.
    pub units: Vec<f64>,
    /// For each column, generic weights for its cost, its lower bound and its upper bound.
    pub ties: Vec<[f64; 3]>,
    /// The free variables, in the order of their negative parts.
    pub free: Vec<usize>,
    /// The factor that turns the objective into a cost.
    pub sign: f64,
}

impl Form {
    pub fn new(program: &Program) -> Self {
        let (variables, height) = (program.variables.len(), program.constraints.len());
        let scaling = Scaling::of_matrix(program);
        let (mut rows, mut columns) = (Matrix::default(), Matrix::default());
        for (constraint, factor) in program.constraints.iter().zip(&scaling.rows) {
            let terms = constraint.terms.iter().filter(|term| term.1 != 0.0);
            rows.push(terms.map(|&(column, entry)| (column, entry * factor * scaling.columns[column])));
        }
        columns.transpose(&rows, variables);
        let mut units = scaling.columns;
        for (row, factor) in scaling.rows.iter().enumerate() {
            columns.push([(row, -1.0)]);
            units.push(factor.recip());
        }
        let free: Vec<usize> =
            (0..variables).filter(|&index| program.variables[index].bounds == Bounds::FREE).collect();
        for &variable in &free {
            let negated: Vec<_> = columns.line(variable).iter().map(|&(row, entry)| (row, -entry)).collect();
            columns.push(negated);
            units.push(units[variable]);
        }
        rows.transpose(&columns, height);
        let ties = (0..units.len()).map(|column| [0, 1, 2].map(|part| generic(3 * column + part))).collect();
        Self { variables, columns, rows, units, ties, free, sign: program.sense.sign() }
    }

    pub fn width(&self) -> usize {
        self.units.len()
    }

    pub fn height(&self) -> usize {
        self.rows.lines()
    }

    pub fn slacks(&self) -> std::ops::Range<usize> {
        self.variables..self.variables + self.height()
    }

    /// The column of a free variable's negative part.
    #[inline]
    pub fn negative_part(&self, variable: usize) -> Option<usize> {
        self.free.binary_search(&variable).ok().map(|place| self.slacks().end + place)
    }

    /// The variable that `column` is, or is a part of.
    #[inline]
    pub fn variable(&self, column: usize) -> Option<usize> {
        if column < self.variables { Some(column) } else { Some(self.free[column.checked_sub(self.slacks().end)?]) }
    }
}
