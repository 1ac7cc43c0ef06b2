//! A basis with its values and reduced costs. Rows and columns of the tableau are computed when they are needed.

use std::sync::Arc;

use super::column::{Column, Status};
use super::form::Form;
use super::inverse::{Inverse, MOST_ETAS};
use super::perturbed::Perturbed;
use super::queue::Queue;
use super::sparse::{Bits, Entry, Vector};
use crate::error::{Error, Result};

/// An entry of the scaled tableau below this is rounding noise.
const NEGLIGIBLE: f64 = 1e-11;

/// Everyone who needs to hear of a change to a column.
#[derive(Clone, Debug)]
pub(super) struct Watchers {
    pub infeasible: Queue,
    pub improving: Queue,
    pub breakpoints: Queue,
    pub moved: Bits,
}

impl Watchers {
    #[inline]
    pub fn value_changed(&mut self, column: usize) {
        self.infeasible.touch(column);
        self.breakpoints.touch(column);
        self.moved.insert(column);
    }

    #[inline]
    pub fn price_changed(&mut self, column: usize) {
        self.improving.touch(column);
        self.breakpoints.touch(column);
    }
}

#[derive(Clone, Debug)]
pub(super) struct Tableau {
    pub form: Arc<Form>,
    pub columns: Vec<Column>,
    pub inverse: Inverse,
    pub watchers: Watchers,
    /// The last column computed, by place.
    pub pivot_column: Vec<(usize, f64)>,
    /// The last row computed, on the columns that can enter.
    pub pivot_row: Vec<(usize, f64)>,
    /// The updates since the basis was factorized. At zero, everything is a function of the basis and the numbers.
    pub age: usize,
    /// All steps so far.
    pub steps: usize,
    by_place: Vector<f64>,
    by_column: Vector<f64>,
    sums: Vector<Perturbed>,
}

pub(super) fn lost_accuracy() -> Error {
    Error::solver("the simplex lost its accuracy; the program's numbers may span too many orders of magnitude")
}

impl Tableau {
    pub fn new(form: Form) -> Self {
        let (width, height) = (form.width(), form.height());
        let queue = || Queue::new(width);
        let mut tableau = Self {
            columns: vec![Column::default(); width],
            inverse: Inverse::new(&form),
            watchers: Watchers {
                infeasible: queue(),
                improving: queue(),
                breakpoints: queue(),
                moved: Bits::new(width),
            },
            pivot_column: Vec::new(),
            pivot_row: Vec::new(),
            age: 0,
            steps: 0,
            by_place: Vector::new(height),
            by_column: Vector::new(width),
            sums: Vector::new(height),
            form: Arc::new(form),
        };
        tableau.start_from_slacks();
        tableau
    }

    /// Takes the given statuses. They are factorized by the next [`restart`](Self::restart).
    pub fn start_from(&mut self, status: impl Fn(usize) -> Status) {
        self.columns.iter_mut().enumerate().for_each(|(index, column)| column.status = status(index));
        self.age = 1;
    }

    pub fn start_from_slacks(&mut self) {
        let slacks = self.form.slacks();
        self.start_from(|index| if slacks.contains(&index) { Status::Basic } else { Status::AtLower });
    }

    /// Takes up new bounds and costs, from the present basis if it suits them.
    pub fn restart(&mut self) -> Result<()> {
        if self.rest_on_bounds().is_none() || self.refresh().is_err() {
            self.start_from_slacks();
            self.rest_on_bounds();
            self.refresh()?;
        }
        Ok(())
    }

    /// Puts each nonbasic column on a bound. Fails if one has none.
    fn rest_on_bounds(&mut self) -> Option<()> {
        for column in self.columns.iter_mut().filter(|column| column.status != Status::Basic) {
            let sides = [column.status, column.status.opposite()];
            column.rest_at(sides.into_iter().find(|&side| column.bound(side).is_finite())?);
        }
        Some(())
    }

    /// Computes everything anew, which clears the rounding errors of the updates.
    pub fn refresh(&mut self) -> Result<()> {
        if self.age > 0 {
            let basic = (0..self.columns.len()).filter(|&index| self.columns[index].status == Status::Basic);
            self.inverse.factorize(&self.form, basic.collect()).ok_or_else(lost_accuracy)?;
            self.age = 0;
        }
        self.compute_values();
        self.compute_reduced_costs();
        Ok(())
    }

    /// Counts an update, and refreshes when one is due.
    pub fn grow_older(&mut self) -> Result<()> {
        self.age += 1;
        let has_room = self.inverse.eta_count() < MOST_ETAS.min(32 + self.form.height() / 2);
        // A move between bounds adds no eta, only rounding.
        if has_room && self.age < MOST_ETAS.max(self.form.width() / 2) { Ok(()) } else { self.refresh() }
    }

    pub fn compute_values(&mut self) {
        let Self { form, columns, inverse, sums, watchers, .. } = self;
        for (index, column) in columns.iter_mut().enumerate() {
            if column.status == Status::Basic {
                column.value = Perturbed::default();
            } else if !column.value.is_zero() {
                for &(row, entry) in form.columns.line(index) {
                    sums.subtract(inverse.lu.rank[row], column.value, entry);
                }
            }
        }
        inverse.solve(sums);
        sums.drain(|place, value| columns[inverse.basic[place]].value = value);
        watchers.infeasible.touch_all();
        watchers.breakpoints.touch_all();
        watchers.moved.fill(columns.len());
    }

    pub fn compute_reduced_costs(&mut self) {
        let Self { form, columns, inverse, sums, watchers, .. } = self;
        for (place, &index) in inverse.basic.iter().enumerate() {
            if !columns[index].cost.is_zero() {
                sums.set(place, columns[index].cost);
            }
        }
        inverse.solve_transposed(sums);
        columns.iter_mut().for_each(|column| column.reduced_cost = column.cost);
        sums.drain(|rank, dual| {
            for &(index, entry) in form.rows.line(inverse.lu.row_at[rank]) {
                let column = &mut columns[index];
                if column.can_enter() {
                    column.reduced_cost = column.reduced_cost.less(dual, entry);
                }
            }
        });
        watchers.improving.touch_all();
        watchers.breakpoints.touch_all();
    }

    /// Finds how fast each basic column falls as `column` rises.
    pub fn compute_column(&mut self, column: usize) {
        for &(row, entry) in self.form.columns.line(column) {
            self.by_place.set(self.inverse.lu.rank[row], entry);
        }
        self.inverse.solve(&mut self.by_place);
        gather(&mut self.by_place, &mut self.pivot_column, |_| true);
    }

    /// Finds how fast the `basic` column falls as each other rises.
    pub fn compute_row(&mut self, basic: usize) {
        let Self { form, inverse, by_place, by_column, .. } = self;
        by_place.set(inverse.place[basic], 1.0);
        inverse.solve_transposed(by_place);
        by_place.drain(|rank, weight| by_column.subtract_line(form.rows.line(inverse.lu.row_at[rank]), -weight));
        gather(by_column, &mut self.pivot_row, |index| self.columns[index].can_enter());
    }

    /// Sends some nonbasic columns to their other bounds, with one solve for all.
    pub fn flip(&mut self, flipped: &[usize]) {
        let Self { form, columns, inverse, sums, watchers, .. } = self;
        for &index in flipped {
            let column = &mut columns[index];
            let side = column.status.opposite();
            let step = column.bound(side).minus(column.value);
            column.rest_at(side);
            form.columns.line(index).iter().for_each(|&(row, entry)| sums.subtract(inverse.lu.rank[row], step, entry));
            watchers.value_changed(index);
            watchers.price_changed(index);
        }
        inverse.solve(sums);
        sums.drain(|place, rise| {
            let index = inverse.basic[place];
            columns[index].value = columns[index].value.less(rise, -1.0);
            watchers.value_changed(index);
        });
    }

    /// Lets the basic columns follow as the one last computed rises by `step`.
    pub fn follow(&mut self, step: Perturbed) {
        for &(place, rate) in &self.pivot_column {
            let index = self.inverse.basic[place];
            self.columns[index].value = self.columns[index].value.less(step, rate);
            self.watchers.value_changed(index);
        }
    }
}

/// Moves the `wanted` entries of `vector` that are more than noise to `list`.
#[inline]
fn gather(vector: &mut Vector<f64>, list: &mut Vec<(usize, f64)>, wanted: impl Fn(usize) -> bool) {
    list.clear();
    vector.drain(|index, entry| {
        if entry.abs() > NEGLIGIBLE && wanted(index) {
            list.push((index, entry));
        }
    });
}
