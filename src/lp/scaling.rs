//! Units in which a program's numbers are near one (Curtis and Reid, 1972).

use super::program::{Bounds, Program};

const MOST_PASSES: usize = 30;
/// A pass that moves no exponent by this much is the last.
const SETTLED: f64 = 0.1;

/// Powers of two, so that scaling rounds nothing. An entry of the matrix is multiplied by both of its factors.
pub(super) struct Scaling {
    /// What each constraint is multiplied by.
    pub rows: Vec<f64>,
    /// What each variable is divided by.
    pub columns: Vec<f64>,
}

/// The exponents that would bring each of some numbers to one.
#[derive(Clone, Copy, Default)]
struct Wishes {
    sum: f64,
    count: f64,
}

impl Wishes {
    fn add(&mut self, exponent: f64) {
        if exponent.is_finite() {
            self.sum += exponent;
            self.count += 1.0;
        }
    }

    fn of(bounds: Bounds, sign: f64) -> Self {
        let mut wishes = Self::default();
        wishes.add(sign * bounds.lower.abs().log2());
        wishes.add(sign * bounds.upper.abs().log2());
        wishes
    }

    fn mean(self) -> f64 {
        self.sum / self.count.max(1.0)
    }
}

impl Scaling {
    /// Units for the matrix alone.
    pub fn of_matrix(program: &Program) -> Self {
        let none = |count| vec![Wishes::default(); count];
        Self::balance(program, &none(program.constraints.len()), &none(program.variables.len()))
    }

    /// Units for the matrix, the sides and the bounds together.
    pub fn of_program(program: &Program) -> Self {
        let rows: Vec<_> = program.constraints.iter().map(|constraint| Wishes::of(constraint.sides, -1.0)).collect();
        let columns: Vec<_> = program.variables.iter().map(|variable| Wishes::of(variable.bounds, 1.0)).collect();
        Self::balance(program, &rows, &columns)
    }

    /// Least squares on the exponents, by rows and columns in turn. Integers keep their unit.
    fn balance(program: &Program, own_rows: &[Wishes], own_columns: &[Wishes]) -> Self {
        let terms = program.constraints.iter().flat_map(|constraint| &constraint.terms);
        let exponents: Vec<f64> = terms.map(|term| term.1.abs().log2()).collect();
        let (mut rows, mut columns) = (vec![0.0; own_rows.len()], vec![0.0; own_columns.len()]);
        for _ in 0..MOST_PASSES {
            let (mut by_column, mut rest) = (own_columns.to_vec(), exponents.as_slice());
            for ((constraint, row), mut wishes) in
                program.constraints.iter().zip(&mut rows).zip(own_rows.iter().copied())
            {
                let entries = constraint.terms.iter().map(|term| term.0).zip(rest);
                entries.clone().for_each(|(column, exponent)| wishes.add(-exponent - columns[column]));
                *row = wishes.mean();
                entries.for_each(|(column, exponent)| by_column[column].add(-exponent - *row));
                rest = &rest[constraint.terms.len()..];
            }
            let mut moved = false;
            for ((variable, column), wishes) in program.variables.iter().zip(&mut columns).zip(by_column) {
                if !variable.integer {
                    moved |= (wishes.mean() - *column).abs() > SETTLED;
                    *column = wishes.mean();
                }
            }
            if !moved {
                break;
            }
        }
        Self { rows: rows.into_iter().map(power).collect(), columns: columns.into_iter().map(power).collect() }
    }
}

/// The factor that brings the geometric mean of the nonzero `numbers` near one.
pub(super) fn factor_for(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut wishes = Wishes::default();
    numbers.for_each(|number| wishes.add(-number.abs().log2()));
    power(wishes.mean())
}

fn power(exponent: f64) -> f64 {
    2.0_f64.powi(exponent.round() as i32)
}
