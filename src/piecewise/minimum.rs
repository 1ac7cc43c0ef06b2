//! The global minimum of a piecewise function.
//!
//! Constant and linear pieces are read off. Sums of ratios can have their minimum inside a piece, and are
//! searched by branch and bound on γ, with a line under each ratio as the bound.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use ordered_float::OrderedFloat;

use super::function::Term;
use super::sum::LineSum;
use super::{Affine, Interval, Piecewise};

/// Flat pieces whose values differ by less than this share are equally good.
const TIE: f64 = 1e-11;

/// A best point of a [`Piecewise`]. It is finite and never on a breakpoint.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Minimum {
    /// Where it is.
    pub gamma: f64,
    /// The function's value there.
    pub value: f64,
    /// The piece, or the stretch of equal flat pieces, that holds it.
    pub stretch: Interval,
}

/// A point of a cell, which may be at its very end.
#[derive(Clone, Copy)]
struct Point {
    cell: usize,
    gamma: f64,
    value: f64,
}

/// A part of the γ axis that may hold a better point.
struct Region<'a> {
    interval: Interval,
    cells: Range<usize>,
    terms: Vec<&'a Term>,
}

/// The end of `interval` at which `line` is least, and its value there.
#[inline]
fn lowest(line: Affine, interval: Interval) -> (f64, f64) {
    let gamma = if line.slope < 0.0 { interval.end } else { interval.start };
    (gamma, line.at(gamma))
}

impl Piecewise {
    /// A point whose value is within `tolerance` of the infimum.
    ///
    /// On a flat minimum it is the [inner point](Interval::inner_point) of the leftmost best stretch. On a sloped
    /// one it lies as close to `near` as the tolerance and its piece allow. Pieces narrower than rounding
    /// are ignored. There is none if the function is empty or falls without bound.
    pub fn minimum(&self, near: f64, tolerance: f64) -> Option<Minimum> {
        self.minimum_outside(&[], near, tolerance)
    }

    /// As [`minimum`](Self::minimum), without the pieces inside the `excluded` intervals.
    pub fn minimum_outside(&self, excluded: &[Interval], near: f64, tolerance: f64) -> Option<Minimum> {
        let usable = |interval: Interval| {
            !interval.interior().is_empty() && excluded.iter().all(|out| out.intersect(interval).is_empty())
        };
        // The share of the tolerance covers values that are zero but for rounding.
        let tied = |a: f64, b: f64| (a - b).abs() <= TIE * a.abs() + 1e-5 * tolerance;
        let mut flat: Option<(Interval, f64)> = None;
        let mut sloped: Option<Point> = None;
        // Whether the best flat stretch reaches the piece at hand.
        let mut growing = false;
        for (cell, piece) in self.pieces().enumerate() {
            if !usable(piece.interval) {
                growing &= piece.interval.interior().is_empty();
                continue;
            }
            let (gamma, value) = lowest(piece.line, piece.interval.interior());
            match &mut flat {
                _ if !piece.is_flat() => growing = false,
                Some((stretch, least)) if tied(*least, value) => {
                    stretch.end = if growing { piece.interval.end } else { stretch.end }
                }
                Some((_, least)) if *least < value => growing = false,
                _ => (flat, growing) = (Some((piece.interval, value)), true),
            }
            let nearer = |best: Point| (gamma - near).abs() < (best.gamma - near).abs();
            let better = |best: Point| if tied(best.value, value) { nearer(best) } else { value < best.value };
            if piece.ratios == 0 && !piece.is_flat() && sloped.is_none_or(better) {
                sloped = Some(Point { cell, gamma, value });
            }
        }

        let flat_value = flat.map_or(f64::INFINITY, |(_, value)| value);
        if !self.terms.is_empty() {
            sloped = self.search_ratios(sloped, flat_value, tolerance / 4.0, usable);
        }
        match sloped {
            Some(point) if point.value < flat_value - tolerance / 2.0 => {
                point.value.is_finite().then(|| self.settle(point, near, tolerance))
            }
            _ => flat.map(|(stretch, value)| {
                let gamma = if stretch == Interval::ALL { near } else { stretch.inner_point() };
                Minimum { gamma, value, stretch }
            }),
        }
    }

    /// The smallest interval outside which the function is certainly above `level`. It may be empty.
    pub fn reach_of(&self, level: f64) -> Interval {
        if self.cells.is_empty() {
            return self.domain();
        }
        let mut reach = Interval::new(f64::INFINITY, f64::NEG_INFINITY);
        self.bound(&self.whole(), |_, interval, line| {
            if !interval.interior().is_empty() && lowest(line, interval).1 <= level {
                reach = Interval::new(reach.start.min(interval.start), interval.end);
            }
        });
        reach
    }

    fn whole(&self) -> Region<'_> {
        Region { interval: self.domain(), cells: 0..self.cells.len(), terms: self.terms.iter().collect() }
    }

    /// Visits each cell of `region` with its whole interval and a line that stays below it within the region.
    fn bound(&self, region: &Region<'_>, mut visit: impl FnMut(usize, Interval, Affine)) {
        let first = region.cells.start;
        let mut changes = vec![LineSum::default(); if region.terms.is_empty() { 0 } else { region.cells.len() + 1 }];
        // Deep in the search most terms span the whole region. They never leave the sum, so a plain one will do.
        let mut throughout = Affine::default();
        for term in &region.terms {
            if first > 0 && term.cells.start <= first && region.cells.end <= term.cells.end {
                let line = term.ratio.lower_line(region.interval);
                throughout = Affine::new(throughout.slope + line.slope, throughout.offset + line.offset);
                continue;
            }
            let support = self.span(&term.cells).interior().intersect(region.interval);
            if support.start <= support.end {
                let line = term.ratio.lower_line(support);
                changes[term.cells.start.max(first) - first].change(line, 1.0);
                changes[term.cells.end.min(region.cells.end) - first].change(line, -1.0);
            }
        }
        let mut ratios = LineSum::default();
        ratios.change(throughout, 1.0);
        for cell in region.cells.clone() {
            let mut line = self.cells[cell].line;
            if let Some(change) = changes.get(cell - first) {
                ratios.absorb(change);
                let below = ratios.line();
                line = Affine::new(line.slope + below.slope, line.offset + below.offset);
            }
            visit(cell, self.span(&(cell..cell + 1)), line);
        }
    }

    /// Improves on `best` until nothing can be more than `slack` below both it and `ceiling`.
    fn search_ratios(
        &self,
        mut best: Option<Point>,
        ceiling: f64,
        slack: f64,
        usable: impl Fn(Interval) -> bool,
    ) -> Option<Point> {
        let to_beat = |best: Option<Point>| {
            let least = best.map_or(ceiling, |point| point.value.min(ceiling));
            if least.is_finite() { least - slack.max(TIE * least.abs()) } else { least }
        };
        let mut regions = vec![Some(self.whole())];
        let mut queue = BinaryHeap::from([(Reverse(OrderedFloat(f64::NEG_INFINITY)), 0)]);
        while let Some((Reverse(bound), index)) = queue.pop() {
            let Some(region) = regions[index].take().filter(|_| bound.0 < to_beat(best)) else { break };
            let mut open: Vec<Point> = Vec::new();
            self.bound(&region, |cell, interval, line| {
                let inside = interval.interior().intersect(region.interval);
                let (gamma, value) = lowest(line, inside);
                if value < to_beat(best) && !inside.is_empty() && usable(interval) {
                    open.push(Point { cell, gamma, value });
                }
            });
            let Some(&hope) = open.iter().min_by_key(|point| OrderedFloat(point.value)) else { continue };

            let inside = self.span(&(hope.cell..hope.cell + 1)).interior().intersect(region.interval);
            for gamma in [inside.start, inside.end] {
                let value = self.in_cell(hope.cell, region.terms.iter().copied(), gamma);
                if best.is_none_or(|point| value < point.value) {
                    best = Some(Point { cell: hope.cell, gamma, value });
                }
            }
            open.retain(|point| point.value < to_beat(best));
            for (bound, part) in self.split(&region, &open) {
                queue.push((Reverse(OrderedFloat(bound)), regions.len()));
                regions.push(Some(part));
            }
        }
        best
    }

    /// Two regions that cover the `open` cells of `region`, each with its bound.
    fn split<'a>(&self, region: &Region<'a>, open: &[Point]) -> Vec<(f64, Region<'a>)> {
        let part = |points: &[Point], within: Interval| {
            let cells = points[0].cell..points[points.len() - 1].cell + 1;
            let overlaps = |term: &&Term| term.cells.start < cells.end && cells.start < term.cells.end;
            let mut terms = region.terms.clone();
            terms.retain(overlaps);
            let bound = points.iter().map(|point| point.value).fold(f64::INFINITY, f64::min);
            (bound, Region { interval: self.span(&cells).interior().intersect(within), cells, terms })
        };
        match open.len() {
            0 => Vec::new(),
            1 => {
                let (_, Region { interval, terms, .. }) = part(open, region.interval);
                // Towards infinity, the distance from the poles sets the scale on which the ratios change.
                let reach =
                    |end: f64| terms.iter().map(|term| (end - term.ratio.denominator.root()).abs()).fold(0.0, f64::max);
                let cut = match (interval.start.is_finite(), interval.end.is_finite()) {
                    (true, false) => interval.start + 2.0 * reach(interval.start),
                    (false, true) => interval.end - 2.0 * reach(interval.end),
                    _ => interval.inner_point(),
                };
                match interval.interior().contains(cut) {
                    true => vec![
                        part(open, Interval::new(interval.start, cut)),
                        part(open, Interval::new(cut, interval.end)),
                    ],
                    false => Vec::new(),
                }
            }
            count => open.chunks(count.div_ceil(2)).map(|half| part(half, region.interval)).collect(),
        }
    }

    /// Moves from `point`, which may be at an end of its cell or at infinity, towards `near`, for half of `tolerance`.
    fn settle(&self, point: Point, near: f64, tolerance: f64) -> Minimum {
        let stretch = self.span(&(point.cell..point.cell + 1));
        let terms: Vec<&Term> = self.terms.iter().filter(|term| term.cells.contains(&point.cell)).collect();
        let at = |gamma: f64| self.in_cell(point.cell, terms.iter().copied(), gamma);
        let level = point.value + (tolerance / 2.0).max(TIE * point.value.abs());

        let inner = if stretch.interior().contains(near) { near } else { stretch.inner_point() };
        let (mut good, mut bad) = (point.gamma, inner);
        if good.is_infinite() {
            let mut step = inner.abs().max(f64::MIN_POSITIVE.sqrt()).copysign(good);
            while at(bad + step) > level && (bad + 4.0 * step).is_finite() {
                step *= 4.0;
            }
            good = bad + step;
        }
        if at(inner) <= level {
            good = inner;
        }
        for _ in 0..48 {
            let middle = good.midpoint(bad);
            if at(middle) <= level { good = middle } else { bad = middle }
        }
        Minimum { gamma: good, value: at(good), stretch }
    }
}
