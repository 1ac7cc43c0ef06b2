//! The parametric simplex: follows the optimal basis as γ grows, with a pivot wherever it stops being optimal.

use super::column::{Column, Status};
use super::optimize::{Patience, Verdict};
use super::perturbed::Perturbed;
use super::pieces::Pieces;
use super::pivot::Step;
use super::tableau::Tableau;
use crate::budget::Budget;
use crate::error::Result;
use crate::lp::program::Outcome;
use crate::piecewise::Interval;

/// What depends on γ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Moving {
    Objective,
    Bounds,
}

/// How far a walk has come.
#[derive(Clone, Copy, Debug)]
pub(super) struct Walk {
    pub moving: Moving,
    gamma: f64,
    /// Where no bounds cross.
    uncrossed: Interval,
    /// Whether the basis is optimal up to `gamma`.
    on_track: bool,
    /// What an optimal basis stands for. Moving bounds cannot end a ray, so once one is found the walk drops the
    /// objective and only asks where the program is feasible.
    feasible: Outcome<()>,
}

/// The point of `window` nearest to `gamma`, or an end if only rounding keeps it off one.
fn snap(gamma: f64, window: Interval) -> f64 {
    match window.interior() {
        inner if gamma >= inner.end => window.end,
        inner if gamma <= inner.start => window.start,
        _ => gamma,
    }
}

impl Walk {
    pub fn new(moving: Moving, start: f64, uncrossed: Interval) -> Self {
        Self { moving, gamma: start, uncrossed, on_track: false, feasible: Outcome::Optimal(()) }
    }

    /// Emits the pieces up to `end`.
    pub fn advance(&mut self, end: f64, tableau: &mut Tableau, mut pieces: Pieces, budget: &Budget) -> Result<()> {
        let window = Interval::new(self.gamma, end);
        let open = match self.uncrossed {
            Interval::ALL => window,
            Interval { start, end } => Interval::new(snap(start, window), snap(end, window)),
        };
        if open.is_empty() || self.gamma < open.start {
            pieces.note(self.gamma, Outcome::Infeasible, tableau)?;
        }
        if !open.is_empty() {
            self.gamma = open.start;
            self.cross(open.end, tableau, &mut pieces, budget)?;
            if open.end < end {
                pieces.note(open.end, Outcome::Infeasible, tableau)?;
            }
        }
        self.gamma = self.gamma.max(end);
        pieces.close(end)
    }

    /// Skips to the first γ with an optimum, and follows it from there.
    fn cross(&mut self, end: f64, tableau: &mut Tableau, pieces: &mut Pieces, budget: &Budget) -> Result<()> {
        let mut patience = Patience::new(tableau, budget);
        while self.gamma < end {
            patience.spend()?;
            let verdict = match std::mem::take(&mut self.on_track) {
                true => tableau.repair(self.gamma, &mut patience)?,
                false => tableau.optimize(self.gamma, budget)?,
            };
            let (outcome, until) = match verdict {
                Verdict::Optimal => return self.follow(end, tableau, pieces, budget),
                Verdict::Unbounded(_) if self.moving == Moving::Bounds => {
                    self.feasible = Outcome::Unbounded;
                    tableau.drop_objective();
                    continue;
                }
                Verdict::Unbounded(until) => (Outcome::Unbounded, until),
                Verdict::Infeasible(until) => (Outcome::Infeasible, until),
            };
            pieces.note(self.gamma, outcome, tableau)?;
            self.gamma = snap(until, Interval::new(self.gamma, end)).max(until.min(end));
        }
        Ok(())
    }

    /// Pivots from an optimal basis up to `end`. The γ with an optimum form an interval, so a failure is final.
    fn follow(&mut self, end: f64, tableau: &mut Tableau, pieces: &mut Pieces, budget: &Budget) -> Result<()> {
        let mut patience = Patience::new(tableau, budget);
        let mut put_off = Vec::new();
        while let Some((index, root)) = self.next_breakpoint(tableau).filter(|next| next.1 < end) {
            let (margin, side) = self.margin(&tableau.columns[index]);
            if root.is_finite() && margin.vanishes_at(end) {
                // Only rounding puts this breakpoint before the end.
                tableau.watchers.breakpoints.remove(index);
                put_off.push(index);
                continue;
            }
            if root > self.gamma && !margin.vanishes_at(self.gamma) {
                pieces.note(self.gamma, self.feasible, tableau)?;
                self.gamma = root;
                patience = Patience::new(tableau, budget);
            }
            patience.spend()?;
            let (step, failure) = match self.moving {
                Moving::Objective => (tableau.primal_step(index, self.gamma)?, Outcome::Unbounded),
                Moving::Bounds => (tableau.dual_step(index, side, self.gamma)?, Outcome::Infeasible),
            };
            if step == Step::Endless {
                return pieces.note(self.gamma, failure, tableau);
            }
        }
        put_off.into_iter().for_each(|index| tableau.watchers.breakpoints.touch(index));
        self.on_track = true;
        pieces.note(self.gamma, self.feasible, tableau)
    }

    /// The column that spoils the basis first, and where.
    fn next_breakpoint(&self, Tableau { columns, watchers, .. }: &mut Tableau) -> Option<(usize, f64)> {
        match self.moving {
            Moving::Objective => watchers.breakpoints.least(|index| columns[index].price_key(Perturbed::falls_at)),
            Moving::Bounds => watchers.breakpoints.least(|index| columns[index].least_room(Perturbed::falls_at).0),
        }
    }

    /// The number whose root is the column's breakpoint, and the bound that it concerns.
    fn margin(&self, column: &Column) -> (Perturbed, Status) {
        match self.moving {
            Moving::Objective => (column.price(), column.status),
            Moving::Bounds => {
                let (_, side) = column.least_room(Perturbed::falls_at);
                (column.room(side).unwrap_or_default(), side)
            }
        }
    }
}
