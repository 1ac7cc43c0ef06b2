//! Piecewise functions of γ.

use std::ops::Range;

use super::{Affine, Interval, Ratio};

/// A function on an interval of γ whose pieces are constant, linear, or linear plus ratios.
///
/// Build one from left to right with [`push`](Self::push) and [`push_ratio`](Self::push_ratio). The value on a
/// breakpoint is that of the piece to its right.
///
/// ```
/// use branchlearn::piecewise::{Affine, Piecewise};
///
/// let mut step = Piecewise::starting_at(f64::NEG_INFINITY);
/// step.push(2.0, Affine::from(5.0));
/// step.push(4.0, Affine::from(1.0));
/// step.push(f64::INFINITY, Affine::new(1.0, 0.0));
/// let best = Piecewise::sum(&[step.clone(), step]).minimum(0.0, 1e-9).unwrap();
/// assert_eq!((best.gamma, best.value), (3.0, 2.0));
/// ```
#[derive(Clone, Debug)]
pub struct Piecewise {
    pub(super) start: f64,
    pub(super) cells: Vec<Cell>,
    /// A sum's ratios each span many cells, so they are stored once and not in every cell.
    pub(super) terms: Vec<Term>,
}

/// The linear part, from the previous cell's end to `end`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cell {
    pub end: f64,
    pub line: Affine,
}

/// A ratio that is added on a run of cells.
#[derive(Clone, Debug)]
pub(super) struct Term {
    pub cells: Range<usize>,
    pub ratio: Ratio,
}

/// One piece of a [`Piecewise`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    /// Where it holds.
    pub interval: Interval,
    /// Its linear part.
    pub line: Affine,
    /// How many ratios are added to the line.
    pub ratios: usize,
}

impl Piece {
    /// Whether it is a constant.
    pub fn is_flat(&self) -> bool {
        self.ratios == 0 && self.line.slope == 0.0
    }
}

impl Piecewise {
    /// A function without pieces, whose first will begin at `start`.
    pub fn starting_at(start: f64) -> Self {
        Self { start, cells: Vec::with_capacity(16), terms: Vec::new() }
    }

    /// The interval on which it is defined.
    #[inline]
    pub fn domain(&self) -> Interval {
        Interval::new(self.start, self.cells.last().map_or(self.start, |cell| cell.end))
    }

    /// Continues the function with `line`, up to `end`.
    #[inline]
    pub fn push(&mut self, end: f64, line: Affine) {
        self.push_piece(end, line, None);
    }

    /// Continues the function with `line` + `ratio`, up to `end`.
    #[inline]
    pub fn push_ratio(&mut self, end: f64, line: Affine, ratio: Ratio) {
        match ratio.as_line() {
            Some(straight) => self.push_piece(end, line + straight, None),
            None => self.push_piece(end, line, Some(ratio)),
        }
    }

    #[inline]
    fn push_piece(&mut self, end: f64, line: Affine, ratio: Option<Ratio>) {
        if end <= self.domain().end {
            return;
        }
        let count = self.cells.len();
        let last_ratio = self.terms.last().filter(|term| term.cells.end == count).map(|term| term.ratio);
        let same = |a: Affine, b: Affine| a - b == Affine::default();
        let same_ratio = match (last_ratio, ratio) {
            (Some(a), Some(b)) => same(a.numerator, b.numerator) && same(a.denominator, b.denominator),
            (a, b) => a.is_none() && b.is_none(),
        };
        match self.cells.last_mut() {
            Some(last) if same_ratio && same(last.line, line) => last.end = end,
            _ => {
                self.cells.push(Cell { end, line });
                self.terms.extend(ratio.map(|ratio| Term { cells: count..count + 1, ratio }));
            }
        }
    }

    /// The value at `gamma`, or `None` outside the domain.
    pub fn at(&self, gamma: f64) -> Option<f64> {
        let domain = self.domain();
        if self.cells.is_empty() || !(domain.start..=domain.end).contains(&gamma) {
            return None;
        }
        Some(self.in_cell(self.cell_at(gamma), &self.terms, gamma))
    }

    /// The values at `gammas`, which must be in increasing order. It is much faster than a call of [`at`](Self::at) for
    /// each. A point outside the domain gets the formula of the nearest piece.
    pub fn at_each(&self, gammas: &[f64]) -> Vec<f64> {
        let cells: Vec<usize> = gammas.iter().map(|&gamma| self.cell_at(gamma)).collect();
        let mut values: Vec<f64> =
            cells.iter().zip(gammas).map(|(&cell, &gamma)| self.cells[cell].line.at(gamma)).collect();
        for term in &self.terms {
            let [first, end] =
                [term.cells.start, term.cells.end].map(|bound| cells.partition_point(|&cell| cell < bound));
            values[first..end]
                .iter_mut()
                .zip(&gammas[first..end])
                .for_each(|(value, &gamma)| *value += term.ratio.at(gamma));
        }
        values
    }

    /// The pieces from left to right. Neighbours in a sum may be equal.
    pub fn pieces(&self) -> impl Iterator<Item = Piece> {
        let mut changes = vec![0_isize; self.cells.len() + 1];
        for term in &self.terms {
            changes[term.cells.start] += 1;
            changes[term.cells.end] -= 1;
        }
        let mut ratios = 0_usize;
        self.cells.iter().zip(changes).enumerate().map(move |(index, (cell, change))| {
            ratios = ratios.wrapping_add_signed(change);
            Piece { interval: self.span(&(index..index + 1)), line: cell.line, ratios }
        })
    }

    /// How many pieces it has.
    pub fn piece_count(&self) -> usize {
        self.cells.len()
    }

    #[inline]
    pub(super) fn cell_at(&self, gamma: f64) -> usize {
        self.cells.partition_point(|cell| cell.end <= gamma).min(self.cells.len() - 1)
    }

    /// The interval that a run of cells covers.
    #[inline]
    pub(super) fn span(&self, cells: &Range<usize>) -> Interval {
        let start = if cells.start == 0 { self.start } else { self.cells[cells.start - 1].end };
        Interval::new(start, self.cells[cells.end - 1].end)
    }

    /// The formula of `cell` at `gamma`. `terms` must include all that reach the cell.
    pub(super) fn in_cell<'a>(&self, cell: usize, terms: impl IntoIterator<Item = &'a Term>, gamma: f64) -> f64 {
        let ratios = terms.into_iter().filter(|term| term.cells.contains(&cell)).map(|term| term.ratio.at(gamma));
        self.cells[cell].line.at(gamma) + ratios.sum::<f64>()
    }
}
