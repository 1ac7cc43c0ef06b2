//! The sum of many piecewise functions, by one sort and one sweep.

use rayon::prelude::*;

use super::function::{Cell, Term};
use super::{Affine, Interval, NOISE, Piecewise};

/// Below this many breakpoints, a second thread costs more than it saves.
const PARALLEL_SORT: usize = 20_000;

/// A running sum that keeps its rounding error, so that a huge term leaves no trace once it is taken out.
#[derive(Clone, Copy, Debug, Default)]
struct Compensated {
    sum: f64,
    error: f64,
}

impl Compensated {
    #[inline]
    fn add(&mut self, term: f64) {
        let sum = self.sum + term;
        let absorbed = sum - self.sum;
        self.error += (self.sum - (sum - absorbed)) + (term - absorbed);
        self.sum = sum;
    }

    #[inline]
    fn value(self) -> f64 {
        self.sum + self.error
    }
}

/// The sum of a changing set of lines.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LineSum {
    slope: Compensated,
    offset: Compensated,
    /// The sum of |slope|, and the number of sloped lines: they tell a flat sum from a nearly flat one.
    steepness: Compensated,
    sloped: isize,
}

impl LineSum {
    /// Puts `line` in (`sign` 1) or takes it out (`sign` −1).
    #[inline]
    pub fn change(&mut self, line: Affine, sign: f64) {
        self.offset.add(sign * line.offset);
        if line.slope != 0.0 {
            self.slope.add(sign * line.slope);
            self.steepness.add(sign * line.slope.abs());
            self.sloped += sign as isize;
        }
    }

    /// Applies all the changes that `other` has seen.
    #[inline]
    pub fn absorb(&mut self, other: &Self) {
        let pairs =
            [(&mut self.slope, other.slope), (&mut self.offset, other.offset), (&mut self.steepness, other.steepness)];
        for (own, theirs) in pairs {
            own.add(theirs.sum);
            own.error += theirs.error;
        }
        self.sloped += other.sloped;
    }

    #[inline]
    pub fn line(&self) -> Affine {
        let slope = self.slope.value();
        let flat = self.sloped == 0 || slope.abs() < NOISE * self.steepness.value();
        Affine::new(if flat { 0.0 } else { slope }, self.offset.value())
    }
}

/// An integer that sorts as `gamma` does, and faster.
#[inline]
fn sort_key(gamma: f64) -> u64 {
    let bits = (gamma + 0.0).to_bits();
    if bits >> 63 == 0 { bits | 1 << 63 } else { !bits }
}

impl Piecewise {
    /// The sum of `functions`, on the interval where all of them are defined.
    pub fn sum(functions: &[Self]) -> Self {
        let domain = functions.iter().map(Self::domain).fold(Interval::ALL, Interval::intersect);
        let mut sum = Self::starting_at(domain.start);
        if domain.is_empty() {
            return sum;
        }

        // Every function's cells in one list, so that an event is the number of the cell that ends.
        let total = functions.iter().map(Self::piece_count).sum();
        let mut cells: Vec<Cell> = Vec::with_capacity(total);
        let mut events: Vec<(u64, u32)> = Vec::with_capacity(total);
        // For each of those cells, how many of the sum's cells there are up to its end.
        let mut ends: Vec<u32> = Vec::with_capacity(total);
        let mut running = LineSum::default();
        for function in functions {
            running.change(function.cells[function.cell_at(domain.start)].line, 1.0);
            for cell in &function.cells {
                if domain.contains(cell.end) {
                    events.push((sort_key(cell.end), cells.len() as u32));
                }
                ends.push(if cell.end <= domain.start { 0 } else { u32::MAX });
                cells.push(*cell);
            }
        }
        // Equal breakpoints keep their order in either sort, so the thread count changes nothing.
        match events.len() < PARALLEL_SORT {
            true => events.sort_by_key(|event| event.0),
            false => events.par_sort_by_key(|event| event.0),
        }

        sum.cells.reserve(events.len() + 1);
        for together in events.chunk_by(|a, b| a.0 == b.0) {
            sum.cells.push(Cell { end: cells[together[0].1 as usize].end, line: running.line() });
            for &(_, ending) in together {
                let ending = ending as usize;
                running.change(cells[ending].line, -1.0);
                running.change(cells[ending + 1].line, 1.0);
                ends[ending] = sum.cells.len() as u32;
            }
        }
        sum.cells.push(Cell { end: domain.end, line: running.line() });

        sum.terms.reserve(functions.iter().map(|function| function.terms.len()).sum());
        let mut first = 0;
        for function in functions {
            let place =
                |cell: usize| if cell == 0 { 0 } else { (ends[first + cell - 1] as usize).min(sum.cells.len()) };
            let moved = function
                .terms
                .iter()
                .map(|term| Term { cells: place(term.cells.start)..place(term.cells.end), ratio: term.ratio });
            sum.terms.extend(moved.filter(|term| !term.cells.is_empty()));
            first += function.cells.len();
        }
        sum
    }
}
