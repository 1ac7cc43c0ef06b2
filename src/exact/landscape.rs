//! The loss on a whole line, to look at.

use itertools::Itertools;

use super::line_search::{best_point, tolerance};
use super::total::losses_along;
use super::{Line, Losses};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Piece, Piecewise};
use crate::problem::Loss;

/// The loss on a whole line.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Landscape {
    /// The loss, summed over the instances.
    pub total: Piecewise,
    /// How many instances there are.
    pub instances: usize,
    /// Where the line's model stands.
    pub current: Move,
    /// The minimum.
    pub best: Move,
}

/// A point of a line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// Where it is.
    pub gamma: f64,
    /// The mean loss there, by plain evaluation.
    pub loss: f64,
}

/// A piece of the mean loss.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stretch {
    /// Where it holds.
    pub interval: Interval,
    /// `constant`, `linear` or `curved`.
    pub shape: &'static str,
    /// The mean loss just inside each end.
    pub losses: [f64; 2],
}

/// The whole piecewise `loss` on `line`, with its minimum. Where an instance has no plan, the loss is huge.
pub fn landscape(data: &Dataset, line: &impl Line, loss: Loss) -> Result<Landscape> {
    let data = &data.lenient();
    let current = Move { gamma: line.current(), loss: Losses::of(&line.at(line.current()), data, loss)?.mean() };
    let instances = (0..data.len()).collect_vec();
    let total = Piecewise::sum(&losses_along(data, &instances, line, loss, Interval::ALL)?);
    let best = best_point(data, line, loss, &total, current.loss, f64::INFINITY)?;
    let best = best.map(|(gamma, losses)| Move { gamma, loss: losses.mean() });
    let best = best.ok_or_else(|| Error::solver("the loss has no minimum on this line"))?;
    // A model that stands on a tie can be better than any piece.
    let best = if current.loss < best.loss - tolerance(data, current.loss) { current } else { best };
    Ok(Landscape { total, instances: data.len(), current, best })
}

impl Landscape {
    /// The mean loss at each of `gammas`, which are in increasing order.
    pub fn means_at(&self, gammas: &[f64]) -> Vec<f64> {
        self.total.at_each(gammas).into_iter().map(|total| total / self.instances as f64).collect()
    }

    /// The pieces of the total from left to right, with equal neighbours as one and without slivers of rounding.
    pub(crate) fn pieces(&self) -> Vec<Piece> {
        let solid = self.total.pieces().filter(|piece| !piece.interval.interior().is_empty());
        let merge = |a: Piece, b: Piece| match a.ratios + b.ratios == 0 && a.line - b.line == Affine::default() {
            true => Ok(Piece { interval: Interval::new(a.interval.start, b.interval.end), ..a }),
            false => Err((a, b)),
        };
        solid.coalesce(merge).collect()
    }

    /// The pieces with their losses; a sliver goes to the one on its left. Curved ones take
    /// time in the square of the instances.
    pub fn stretches(&self) -> Vec<Stretch> {
        let pieces = self.pieces();
        let ends: Vec<f64> = pieces
            .iter()
            .map(|piece| piece.interval.interior())
            .flat_map(|inside| [inside.start, inside.end])
            .collect();
        let losses = self.means_at(&ends);
        let stretch = |(at, piece): (usize, &Piece)| Stretch {
            interval: Interval::new(
                piece.interval.start,
                pieces.get(at + 1).map_or(f64::INFINITY, |next| next.interval.start),
            ),
            shape: if piece.is_flat() {
                "constant"
            } else if piece.ratios == 0 {
                "linear"
            } else {
                "curved"
            },
            losses: [losses[2 * at], losses[2 * at + 1]],
        };
        pieces.iter().enumerate().map(stretch).collect()
    }
}
