//! A program in units that suit a solver's absolute tolerances, and the way back from its answer.

use crate::error::{Error, Result};
use crate::lp::program::{Bounds, Program};
use crate::lp::scaling::{Scaling, factor_for};

/// How far an answer may miss a bound or a side, relative to its terms or to one scaled unit.
const TOLERANCE: f64 = 1e-6;
/// The typical scaled cost. Above one, an absolute tolerance hides less.
const COST: f64 = 64.0;
/// A scaled value above this comes of a pivot on rounding noise, and its size would let it pass the check of rows.
const LARGEST: f64 = 1e12;

pub(super) struct Column {
    pub cost: f64,
    pub bounds: Bounds,
    pub integer: bool,
    unit: f64,
}

pub(super) struct Row<'a> {
    pub terms: Vec<(usize, f64)>,
    pub sides: Bounds,
    name: &'a str,
}

/// A minimization, in which each row has a term and a side, and no bounds cross.
pub(super) struct Scaled<'a> {
    pub columns: Vec<Column>,
    pub rows: Vec<Row<'a>>,
    program: &'a Program,
}

impl<'a> Scaled<'a> {
    /// `None` if one variable or one constraint alone makes the program infeasible.
    pub fn new(program: &'a Program) -> Option<Self> {
        let Scaling { rows: factors, columns: units } = Scaling::of_program(program);
        let variables = program.variables.iter().zip(&units);
        let costs = variables.clone().map(|(variable, unit)| variable.objective * unit);
        let weight = program.sense.sign() * COST * factor_for(costs);
        let mut columns = Vec::with_capacity(units.len());
        for (variable, &unit) in variables {
            let (Bounds { lower, upper }, whole) = (variable.bounds, variable.bounds.whole());
            let bounds = match variable.integer {
                true => uncrossed(whole.lower, whole.upper)?,
                false => uncrossed(lower / unit, upper / unit)?,
            };
            columns.push(Column { cost: variable.objective * unit * weight, bounds, integer: variable.integer, unit });
        }
        let mut rows = Vec::with_capacity(factors.len());
        for (constraint, factor) in program.constraints.iter().zip(factors) {
            let sides = uncrossed(constraint.sides.lower * factor, constraint.sides.upper * factor)?;
            let terms = constraint.terms.iter().filter(|term| term.1 != 0.0);
            let terms: Vec<_> = terms.map(|&(column, entry)| (column, entry * factor * units[column])).collect();
            if terms.is_empty() && (sides.lower > 0.0 || sides.upper < 0.0) {
                return None;
            }
            if !terms.is_empty() && sides != Bounds::FREE {
                rows.push(Row { terms, sides, name: &constraint.name });
            }
        }
        Some(Self { columns, rows, program })
    }

    /// Rounds a solver's answer, checks that it is feasible, and puts it in the program's units.
    pub fn accept(&self, mut values: Vec<f64>) -> Result<Vec<f64>> {
        let broken = |name: &str| Err(Error::solver(format!("the solver's answer is not feasible for `{name}`")));
        for ((value, column), variable) in values.iter_mut().zip(&self.columns).zip(&self.program.variables) {
            if value.abs() > LARGEST {
                return Err(Error::solver(format!("the solver's value of `{}` is too large to trust", variable.name)));
            }
            let rounded = if column.integer { value.round() } else { *value };
            let rounded = rounded.clamp(column.bounds.lower, column.bounds.upper);
            if !is_within(*value, Bounds::fixed(rounded), rounded.abs()) {
                return broken(&variable.name);
            }
            *value = rounded;
        }
        for row in &self.rows {
            let terms = row.terms.iter().map(|&(column, entry)| entry * values[column]);
            if !is_within(terms.clone().sum(), row.sides, terms.map(f64::abs).fold(0.0, f64::max)) {
                return broken(row.name);
            }
        }
        // Adding zero turns −0 into 0.
        Ok(values.iter().zip(&self.columns).map(|(value, column)| value * column.unit + 0.0).collect())
    }
}

fn uncrossed(lower: f64, upper: f64) -> Option<Bounds> {
    (lower <= upper).then_some(Bounds::new(lower, upper))
}

fn is_within(value: f64, bounds: Bounds, size: f64) -> bool {
    let slack = TOLERANCE * size.max(1.0);
    value.is_finite() && (bounds.lower - slack..=bounds.upper + slack).contains(&value)
}
