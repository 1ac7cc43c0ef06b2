//! Turns the bases of a walk into pieces, joining neighbours that have the same solution.

use super::perturbed::Perturbed;
use super::sparse::Bits;
use super::tableau::Tableau;
use crate::budget::Budget;
use crate::error::Result;
use crate::lp::program::Outcome;
use crate::piecewise::{Affine, Interval};

/// The optimum on one piece of a walk.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Solution<'a, N> {
    /// Each variable's value.
    pub values: &'a [N],
    /// The variables whose values differ from the walk's previous solution, or from zero if there was none. Reading
    /// only these keeps the cost of a piece independent of the program's size.
    pub changed: &'a [usize],
}

/// The solution that was last noted.
#[derive(Clone, Debug)]
pub(super) struct Latest {
    lines: Vec<Affine>,
    offsets: Vec<f64>,
    changed: Vec<usize>,
    /// The variables to compare with the tableau, and then the new values of those that differ.
    suspects: Bits,
    updates: Vec<(usize, Affine)>,
}

impl Latest {
    pub fn new(variables: usize) -> Self {
        Self {
            lines: vec![Affine::default(); variables],
            offsets: vec![0.0; variables],
            changed: Vec::new(),
            suspects: Bits::new(variables),
            updates: Vec::new(),
        }
    }

    pub fn clear(&mut self) {
        self.lines.fill(Affine::default());
        self.offsets.fill(0.0);
    }

    pub fn as_lines(&self) -> Solution<'_, Affine> {
        Solution { values: &self.lines, changed: &self.changed }
    }

    pub fn as_constants(&self) -> Solution<'_, f64> {
        Solution { values: &self.offsets, changed: &self.changed }
    }

    /// Finds where the tableau's solution differs by more than rounding, and says whether it does.
    fn find_updates(&mut self, tableau: &mut Tableau) -> bool {
        let form = &tableau.form;
        tableau
            .watchers
            .moved
            .drain(|column| form.variable(column).into_iter().for_each(|own| self.suspects.insert(own)));
        self.updates.clear();
        self.suspects.drain(|variable| {
            let (old, new) = (self.lines[variable], tableau.value(variable));
            if new.line() != old && new.minus(Perturbed::new(old, 0.0)).line() != Affine::default() {
                self.updates.push((variable, new.line()));
            }
        });
        !self.updates.is_empty()
    }

    fn apply_updates(&mut self) {
        self.changed.clear();
        for &(variable, line) in &self.updates {
            (self.lines[variable], self.offsets[variable]) = (line, line.offset);
            self.changed.push(variable);
        }
    }
}

pub(super) type Emit<'a> = &'a mut dyn FnMut(Interval, Outcome<&Latest>) -> Result<()>;

/// Holds a piece back until the next one is known to differ.
pub(super) struct Pieces<'a> {
    latest: &'a mut Latest,
    emit: Emit<'a>,
    budget: &'a Budget,
    /// The start and the outcome of the piece that is held back.
    pending: Option<(f64, Outcome<()>)>,
    count: usize,
}

impl<'a> Pieces<'a> {
    pub fn new(latest: &'a mut Latest, budget: &'a Budget, emit: Emit<'a>) -> Self {
        Self { latest, emit, budget, pending: None, count: 0 }
    }

    /// Notes that `outcome` holds from `start` on. An optimum is the tableau's.
    pub fn note(&mut self, start: f64, outcome: Outcome<()>, tableau: &mut Tableau) -> Result<()> {
        let optimal = outcome == Outcome::Optimal(());
        let moved = optimal && self.latest.find_updates(tableau);
        if moved || self.pending.is_none_or(|pending| pending.1 != outcome) {
            self.close(start)?;
            self.pending = Some((start, outcome));
            if optimal {
                self.latest.apply_updates();
            }
        }
        Ok(())
    }

    /// Emits the piece that is held back, up to `end`.
    pub fn close(&mut self, end: f64) -> Result<()> {
        let Some((start, outcome)) = self.pending.take().filter(|pending| pending.0 < end) else { return Ok(()) };
        self.count += 1;
        self.budget.check_pieces(self.count)?;
        (self.emit)(Interval::new(start, end), outcome.map(|()| &*self.latest))
    }
}
