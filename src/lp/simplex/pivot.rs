//! One step of the primal or the dual simplex.

use super::column::{Column, Status};
use super::perturbed::Perturbed;
use super::sparse::Entry;
use super::tableau::{Tableau, lost_accuracy};
use crate::error::Result;

/// How far, relatively, a pivot found by its row may be from the same found by its column.
const AGREEMENT: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Step {
    /// The tableau has changed, if only by a refresh.
    Taken,
    /// Nothing ends the step: the program is unbounded after a primal one, and infeasible after a dual one.
    Endless,
}

/// The ratio test: keeps the candidate with the least ratio just right of `gamma`.
struct Least<T> {
    gamma: f64,
    best: Option<(T, Perturbed)>,
}

impl<T> Least<T> {
    #[inline]
    fn offer(&mut self, candidate: T, margin: Perturbed, rate: f64) {
        let ratio = margin.times(rate.abs().recip());
        if self.best.as_ref().is_none_or(|best| ratio.minus(best.1).is_negative(self.gamma)) {
            self.best = Some((candidate, ratio));
        }
    }
}

impl Tableau {
    /// Moves `entering` off its bound, as far as the values just right of `gamma` allow.
    pub fn primal_step(&mut self, entering: usize, gamma: f64) -> Result<Step> {
        self.compute_column(entering);
        let from = self.columns[entering].status;
        let mut least = Least { gamma, best: None };
        let mut offer = |index: usize, side: Status, rate: f64| {
            if let Some(room) = self.columns[index].room(side) {
                least.offer((index, side), room, rate);
            }
        };
        offer(entering, from.opposite(), 1.0);
        for &(place, rate) in &self.pivot_column {
            offer(self.inverse.basic[place], if rate > 0.0 { from } else { from.opposite() }, rate);
        }
        let Some(((leaving, side), _)) = least.best else { return self.confirm_endless() };
        if leaving == entering {
            self.steps += 1;
            self.move_to_bound(entering, side)?;
        } else {
            self.compute_row(leaving);
            self.exchange(entering, leaving, side)?;
        }
        Ok(Step::Taken)
    }

    /// Brings the basic column `leaving` to its bound on `side`, in the way that is cheapest just right of `gamma`.
    ///
    /// A column that cannot bring it all the way goes to its other bound, which saves a pivot (Fourer's long step).
    pub fn dual_step(&mut self, leaving: usize, side: Status, gamma: f64) -> Result<Step> {
        self.compute_row(leaving);
        let (mut room, mut passed) = (self.columns[leaving].room(side).unwrap_or_default(), Vec::new());
        let helps = |&&(index, rate): &&(usize, f64)| rate * self.columns[index].status.inward() * side.inward() < 0.0;
        let mut candidates: Vec<(usize, f64)> = self.pivot_row.iter().filter(helps).copied().collect();
        let entering = loop {
            let mut least = Least { gamma, best: None };
            for (at, &(index, rate)) in candidates.iter().enumerate() {
                least.offer(at, self.columns[index].price(), rate);
            }
            let Some((at, _)) = least.best else { return self.confirm_endless() };
            let (index, rate) = candidates.swap_remove(at);
            let Column { lower, upper, .. } = self.columns[index];
            if candidates.is_empty() || !lower.is_finite() || !upper.is_finite() {
                break index;
            }
            room = room.less(upper.minus(lower), -rate.abs());
            if !room.is_negative(gamma) {
                break index;
            }
            passed.push(index);
        };
        self.compute_column(entering);
        self.exchange(entering, leaving, side)?;
        // If rounding called the pivot off, their prices are still right for the bounds that they are on.
        passed.retain(|&index| self.columns[index].price().is_negative(gamma));
        if !passed.is_empty() {
            self.flip(&passed);
            self.grow_older()?;
        }
        Ok(Step::Taken)
    }

    /// Moves the nonbasic column that was last computed to its bound on `side`.
    pub fn move_to_bound(&mut self, index: usize, side: Status) -> Result<()> {
        let column = &mut self.columns[index];
        let step = column.bound(side).minus(column.value);
        column.rest_at(side);
        self.follow(step);
        self.watchers.value_changed(index);
        self.watchers.price_changed(index);
        self.grow_older()
    }

    /// So grave a verdict is given only on fresh numbers.
    fn confirm_endless(&mut self) -> Result<Step> {
        if self.age == 0 { Ok(Step::Endless) } else { self.refresh().map(|()| Step::Taken) }
    }

    /// Pivots on the row and the column that were last computed.
    fn exchange(&mut self, entering: usize, leaving: usize, side: Status) -> Result<()> {
        let place = self.inverse.place[leaving];
        let find = |entries: &[(usize, f64)], index| entries.iter().find(|entry| entry.0 == index).map(|entry| entry.1);
        let pivot = match (find(&self.pivot_column, place), find(&self.pivot_row, entering)) {
            (Some(pivot), Some(same)) if (pivot - same).abs() < AGREEMENT * pivot.abs() => pivot,
            _ if self.age > 0 => return self.refresh(),
            (pivot, _) => pivot.ok_or_else(lost_accuracy)?,
        };
        let step = self.columns[leaving].value.minus(self.columns[leaving].bound(side)).times(pivot.recip());
        self.follow(step);
        let dual_step = self.columns[entering].reduced_cost.times(pivot.recip());
        for &(index, rate) in &self.pivot_row {
            self.columns[index].reduced_cost = self.columns[index].reduced_cost.less(dual_step, rate);
            self.watchers.price_changed(index);
        }

        let column = &mut self.columns[entering];
        column.status = Status::Basic;
        column.value = column.value.less(step, -1.0);
        let column = &mut self.columns[leaving];
        column.rest_at(side);
        column.reduced_cost = Perturbed::default().minus(dual_step);
        for index in [entering, leaving] {
            self.watchers.value_changed(index);
            self.watchers.price_changed(index);
        }
        self.inverse.replace(place, entering, &self.pivot_column, pivot);
        self.steps += 1;
        self.grow_older()
    }
}
