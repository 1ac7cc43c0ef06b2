//! The optimal basis for one γ: the dual simplex until the basis is feasible, and then the primal.

use super::column::Status;
use super::perturbed::Perturbed;
use super::pivot::Step;
use super::tableau::{Tableau, lost_accuracy};
use crate::budget::Budget;
use crate::error::Result;
use crate::piecewise::Affine;

/// What holds just right of some γ. A failure lasts at least up to the γ that it names.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Verdict {
    Optimal,
    Infeasible(f64),
    Unbounded(f64),
}

/// Counts the steps at one γ. Only rounding can make the simplex cycle, and then this ends it.
pub(super) struct Patience<'a> {
    budget: &'a Budget,
    left: usize,
}

impl<'a> Patience<'a> {
    pub fn new(tableau: &Tableau, budget: &'a Budget) -> Self {
        Self { budget, left: 1_000 + 200 * tableau.columns.len() }
    }

    pub fn spend(&mut self) -> Result<()> {
        self.left = self.left.checked_sub(1).ok_or_else(lost_accuracy)?;
        self.budget.check()
    }
}

/// A key that puts the most negative margin first, and is +∞ for one that is not negative.
#[inline]
fn urgency(margin: Perturbed, gamma: f64) -> f64 {
    match margin.leading(gamma) {
        (_, part) if part >= 0.0 => f64::INFINITY,
        (0, part) => part,
        (order, part) => f64::from(order) + 1.0 / (1.0 - part),
    }
}

impl Tableau {
    /// Optimizes for just right of `gamma`, and confirms the result on fresh numbers.
    pub fn optimize(&mut self, gamma: f64, budget: &Budget) -> Result<Verdict> {
        self.watchers.infeasible.touch_all();
        self.watchers.improving.touch_all();
        let mut patience = Patience::new(self, budget);
        loop {
            patience.spend()?;
            let verdict = self.repair(gamma, &mut patience)?;
            if verdict != Verdict::Optimal || self.age == 0 {
                return Ok(verdict);
            }
            self.refresh()?;
        }
    }

    /// Optimizes for just right of `gamma`, looking only at the columns that have changed.
    pub fn repair(&mut self, gamma: f64, patience: &mut Patience) -> Result<Verdict> {
        if self.most_infeasible(gamma).is_some() {
            let true_costs = self.make_dual_feasible(gamma);
            let verdict = self.run_dual(gamma, patience)?;
            if !true_costs.is_empty() {
                true_costs.into_iter().for_each(|(index, cost)| self.columns[index].cost = cost);
                self.compute_reduced_costs();
            }
            if verdict != Verdict::Optimal {
                return Ok(verdict);
            }
        }
        self.run_primal(gamma, patience)
    }

    fn run_primal(&mut self, gamma: f64, patience: &mut Patience) -> Result<Verdict> {
        while let Some(entering) = self.most_improving(gamma) {
            patience.spend()?;
            if self.primal_step(entering, gamma)? == Step::Endless {
                return Ok(Verdict::Unbounded(self.columns[entering].price().recovers_at()));
            }
        }
        Ok(Verdict::Optimal)
    }

    fn run_dual(&mut self, gamma: f64, patience: &mut Patience) -> Result<Verdict> {
        while let Some((leaving, side)) = self.most_infeasible(gamma) {
            patience.spend()?;
            if self.dual_step(leaving, side, gamma)? == Step::Endless {
                let room = self.columns[leaving].room(side);
                return Ok(Verdict::Infeasible(room.map_or(f64::INFINITY, Perturbed::recovers_at)));
            }
        }
        Ok(Verdict::Optimal)
    }

    /// Sends each improving column to its other bound or, if it has none, shifts its cost. Returns the costs replaced.
    fn make_dual_feasible(&mut self, gamma: f64) -> Vec<(usize, Perturbed)> {
        let (mut true_costs, mut flipped) = (Vec::new(), false);
        while let Some(index) = self.most_improving(gamma) {
            let column = &mut self.columns[index];
            if column.bound(column.status.opposite()).is_finite() {
                column.rest_at(column.status.opposite());
                flipped = true;
            } else {
                true_costs.push((index, column.cost));
                let barely = Perturbed::new(Affine::default(), column.status.inward() * self.form.ties[index][0]);
                column.cost = column.cost.minus(column.reduced_cost.minus(barely));
                column.reduced_cost = barely;
            }
            self.watchers.price_changed(index);
        }
        if flipped {
            self.compute_values();
        }
        true_costs
    }

    fn most_improving(&mut self, gamma: f64) -> Option<usize> {
        let key = |index: usize| self.columns[index].price_key(|price| urgency(price, gamma));
        Some(self.watchers.improving.least(key)?.0)
    }

    pub fn most_infeasible(&mut self, gamma: f64) -> Option<(usize, Status)> {
        let worst = |index: usize| self.columns[index].least_room(|room| urgency(room, gamma));
        let (index, _) = self.watchers.infeasible.least(|index| worst(index).0)?;
        Some((index, worst(index).1))
    }
}
