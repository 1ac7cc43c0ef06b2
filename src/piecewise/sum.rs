//! The sum of many piecewise functions, by one sort and one sweep.

use itertools::Itertools;
use rayon::prelude::*;

use super::function::{Cell, Term};
use super::{Affine, Interval, NOISE, Piecewise};

/// From this many breakpoints on, the γ axis is cut into parts that are summed in parallel.
const LARGE: usize = 8_000;
/// There are at least this many parts, and more where the breakpoints of each would not fit in the processor's cache.
const PARTS: usize = 4;
const PART_SIZE: usize = 16_000;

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
        if domain.is_empty() {
            return Self::starting_at(domain.start);
        }
        let total: usize = functions.iter().map(Self::piece_count).sum();
        if total < LARGE {
            return Self::sum_on(functions, domain, total);
        }
        // Each part costs a visit to every function.
        let count = (total / PART_SIZE.max(8 * functions.len())).max(PARTS);
        // The cuts depend on the functions alone, so the thread count changes nothing.
        let sample =
            functions.iter().flat_map(|function| &function.cells).step_by(total / (100 * count)).map(|cell| cell.end);
        let sample: Vec<f64> = sample.filter(|&end| domain.contains(end)).sorted_by(f64::total_cmp).collect();
        let cuts = (1..count).filter_map(|part| sample.get(part * sample.len() / count).copied());
        let ends: Vec<f64> = [domain.start].into_iter().chain(cuts).chain([domain.end]).dedup().collect();
        let part = |ends: &[f64]| Self::sum_on(functions, Interval::new(ends[0], ends[1]), total / (count - 1));
        let parts: Vec<Self> = ends.par_windows(2).map(part).collect();

        let mut sum = Self::starting_at(domain.start);
        sum.cells.reserve(parts.iter().map(Self::piece_count).sum());
        for Self { cells, terms, .. } in parts {
            let before = sum.cells.len();
            sum.terms.extend(
                terms
                    .into_iter()
                    .map(|term| Term { cells: before + term.cells.start..before + term.cells.end, ..term }),
            );
            sum.cells.extend(cells);
        }
        sum
    }

    /// The sum on `window`, in which there are about `expected` breakpoints.
    fn sum_on(functions: &[Self], window: Interval, expected: usize) -> Self {
        // Every function's cells in the window in one list, so that an event is the number of the cell that ends.
        let mut cells: Vec<Cell> = Vec::with_capacity(expected);
        let mut events: Vec<(u64, u32)> = Vec::with_capacity(expected);
        let (mut running, mut terms) = (LineSum::default(), Vec::new());
        for function in functions {
            let (first, last) =
                (function.cell_at(window.start), function.cells.partition_point(|cell| cell.end < window.end));
            let listed = cells.len();
            running.change(function.cells[first].line, 1.0);
            events.extend(
                function.cells[first..last].iter().zip(listed as u32..).map(|(cell, at)| (sort_key(cell.end), at)),
            );
            cells.extend_from_slice(&function.cells[first..=last]);
            // For now a term names the cell before its first, if that is in the window, and its last.
            let inside = function.terms.iter().filter(|term| term.cells.start <= last && first < term.cells.end);
            let place = |cell: usize| listed + cell.min(last) - first;
            terms.extend(inside.map(|term| {
                ((term.cells.start > first).then(|| place(term.cells.start - 1)), place(term.cells.end - 1), term.ratio)
            }));
        }
        events.sort_by_key(|event| event.0);

        let mut sum = Self::starting_at(window.start);
        sum.cells.reserve(events.len() + 1);
        // For each listed cell, how many of the sum's cells there are up to its end.
        let mut ends = vec![u32::MAX; if terms.is_empty() { 0 } else { cells.len() }];
        for together in events.chunk_by(|a, b| a.0 == b.0) {
            sum.cells.push(Cell { end: cells[together[0].1 as usize].end, line: running.line() });
            for &(_, ending) in together {
                let ending = ending as usize;
                running.change(cells[ending].line, -1.0);
                running.change(cells[ending + 1].line, 1.0);
                ends.get_mut(ending).into_iter().for_each(|end| *end = sum.cells.len() as u32);
            }
        }
        sum.cells.push(Cell { end: window.end, line: running.line() });

        let end = |cell: usize| (ends[cell] as usize).min(sum.cells.len());
        sum.terms = terms
            .into_iter()
            .map(|(before, last, ratio)| Term { cells: before.map_or(0, end)..end(last), ratio })
            .collect();
        sum
    }
}
