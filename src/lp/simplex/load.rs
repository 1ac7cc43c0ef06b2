//! Puts a program's numbers into the tableau, and reads its variables out.

use super::column::Status;
use super::perturbed::Perturbed;
use super::sparse::Entry;
use super::tableau::Tableau;
use crate::error::{Error, Result};
use crate::lp::program::{Bounds, Numbers};
use crate::piecewise::{Affine, Interval};

const ZERO: Affine = Affine::new(0.0, 0.0);
const NONNEGATIVE: Bounds<Affine> = Bounds::new(ZERO, Affine::new(0.0, f64::INFINITY));

impl Tableau {
    /// Takes up `numbers`. Returns the interval on which no lower bound is above its upper bound.
    pub fn load<C, B>(&mut self, numbers: &Numbers<C, B>) -> Result<Interval>
    where
        C: Copy + Into<Affine>,
        B: Copy + Into<Affine>,
    {
        let Self { form, columns, .. } = self;
        let lengths = [numbers.objective.len(), numbers.bounds.len(), numbers.sides.len()];
        if lengths != [form.variables, form.variables, form.height()] {
            return Err(Error::input("the numbers are for a program of another size"));
        }
        let mut uncrossed = Interval::ALL;
        for (index, bounds) in numbers.bounds.iter().chain(&numbers.sides).enumerate() {
            let per_unit = form.units[index].recip();
            let mut bounds = Bounds::new(bounds.lower.into() * per_unit, bounds.upper.into() * per_unit);
            uncrossed = uncrossed.intersect(where_uncrossed(bounds)?);
            let mut cost = Perturbed::default();
            if let Some(&objective) = numbers.objective.get(index) {
                let line = finite(objective.into())? * (form.sign * form.units[index]);
                let free = bounds.lower.offset.is_infinite() && bounds.upper.offset.is_infinite();
                if let Some(part) = form.negative_part(index) {
                    columns[part].set_bounds(if free { NONNEGATIVE } else { Bounds::fixed(ZERO) }, form.ties[part]);
                    columns[part].cost = Perturbed::new(-line, form.ties[part][0]);
                    bounds = if free { NONNEGATIVE } else { bounds };
                } else if free {
                    return Err(Error::input("only a variable that is free in the program can be without bounds"));
                }
                // The tie pulls towards a bound that exists, so it cannot make the program unbounded.
                let towards = if bounds.lower.offset.is_finite() { 1.0 } else { -1.0 };
                cost = Perturbed::new(line, towards * form.ties[index][0]);
            }
            columns[index].set_bounds(bounds, form.ties[index]);
            columns[index].cost = cost;
        }
        self.restart()?;
        Ok(uncrossed)
    }

    /// Gives a fixed variable another value, at the cost of one column of the tableau.
    pub fn refix(&mut self, variable: usize, value: Affine) -> Result<()> {
        if variable >= self.form.variables || !self.columns[variable].fixed {
            return Err(Error::input("only a variable that the walk began with as fixed can be fixed anew"));
        }
        let column = &mut self.columns[variable];
        column.set_bounds(Bounds::fixed(finite(value)? / self.form.units[variable]), self.form.ties[variable]);
        if column.status == Status::Basic {
            self.watchers.value_changed(variable);
            return Ok(());
        }
        self.compute_column(variable);
        self.move_to_bound(variable, Status::AtLower)
    }

    /// Leaves only the tie rule as the objective.
    pub fn drop_objective(&mut self) {
        self.columns.iter_mut().for_each(|column| column.cost = Perturbed::new(ZERO, column.cost.tie()));
        self.compute_reduced_costs();
    }

    /// A variable's value in the program's terms.
    #[inline]
    pub fn value(&self, variable: usize) -> Perturbed {
        let column = &self.columns[variable];
        let mut value = column.value;
        if column.status == Status::Basic {
            // A value that is on a bound up to rounding is given as that bound.
            let reached = |&side: &Status| column.room(side).is_some_and(|room| room.line() == ZERO);
            value =
                [Status::AtLower, Status::AtUpper].into_iter().find(reached).map_or(value, |side| column.bound(side));
        }
        if let Some(part) = self.form.negative_part(variable) {
            value = value.minus(self.columns[part].value);
        }
        value.times(self.form.units[variable])
    }
}

fn not_finite() -> Error {
    Error::input("a coefficient or a bound of the program is not finite")
}

#[inline]
fn finite(line: Affine) -> Result<Affine> {
    if line.slope.is_finite() && line.offset.is_finite() { Ok(line) } else { Err(not_finite()) }
}

#[inline]
fn where_uncrossed(Bounds { lower, upper }: Bounds<Affine>) -> Result<Interval> {
    if !(Bounds::new(lower.offset, upper.offset).is_proper() && lower.slope.is_finite() && upper.slope.is_finite()) {
        return Err(not_finite());
    }
    Ok(match upper - lower {
        width if width.slope > 0.0 => Interval::new(width.root(), f64::INFINITY),
        width if width.slope < 0.0 => Interval::new(f64::NEG_INFINITY, width.root()),
        width if width.offset < 0.0 => Interval::new(0.0, 0.0),
        _ => Interval::ALL,
    })
}
