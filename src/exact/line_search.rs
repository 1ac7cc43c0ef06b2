//! The exact loss along a line of models, and the jump to its minimum.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::passes::construct;
use super::{Dataset, Loss};
use crate::budget::Budget;
use crate::error::Result;
use crate::limits;
use crate::model::LinearModel;
use crate::piecewise::{Interval, NOISE, Piecewise};

/// A sloped minimum is found to within this share of the loss at the start of the search.
const TOLERANCE: f64 = 1e-8;
/// How many stretches to try where plain evaluation contradicts the piecewise loss.
const ATTEMPTS: usize = 4;

/// The models `origin` + γ × `direction`.
#[derive(Clone, Debug)]
pub struct Line {
    /// The model at γ = 0.
    pub origin: LinearModel,
    /// What one unit of γ adds.
    pub direction: LinearModel,
    /// The γ of the model that the search starts from.
    pub current: f64,
}

impl Line {
    /// The line through `model` on which γ is its coefficient number `index`.
    pub fn coordinate(model: &LinearModel, index: usize) -> Self {
        let mut origin = model.clone();
        let current = std::mem::take(&mut origin.coefficients_mut()[index]);
        Self { origin, direction: LinearModel::from_fn(model.layout(), |other| f64::from(other == index)), current }
    }

    /// The line from `model` along `direction`.
    pub fn through(model: &LinearModel, direction: LinearModel) -> Self {
        Self { origin: model.clone(), direction, current: 0.0 }
    }

    /// The model at `gamma`.
    pub fn at(&self, gamma: f64) -> LinearModel {
        self.origin.moved(gamma, &self.direction)
    }
}

/// A point of a line with its mean loss by plain evaluation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Move {
    /// Where it is.
    pub gamma: f64,
    /// The mean loss there.
    pub loss: f64,
}

impl Dataset {
    /// The loss on `window` of each instance in `range`.
    pub(crate) fn losses_along(
        &self,
        range: Range<usize>,
        line: &Line,
        loss: Loss,
        window: Interval,
        budget: &Budget,
    ) -> Result<Vec<Piecewise>> {
        let pieces = AtomicUsize::new(0);
        self.map(range, |at, instance| {
            let lines = construct(line, instance);
            let function = self.task().loss_along(&lines, &instance.truth, self.optima()[at], loss, window, budget)?;
            // Small functions cannot reach the limit, and counting them would make the threads wait on each other.
            if function.piece_count() * self.len() > limits::LINE_PIECES {
                let so_far = pieces.fetch_add(function.piece_count(), Ordering::Relaxed);
                limits::check(so_far, limits::LINE_PIECES, "pieces on one line")?;
            }
            Ok(function)
        })
    }

    /// How close to a minimum is close enough, for a mean loss of `current`.
    pub(crate) fn tolerance(&self, current: f64) -> f64 {
        let size = self.optima().iter().map(|optimum| optimum.abs()).sum::<f64>() / self.len() as f64;
        TOLERANCE * current + NOISE * size
    }
}

/// The minimum of `loss` over the whole of `line`, if it is below the mean loss `current` of the line's model.
pub fn line_search(data: &Dataset, line: &Line, loss: Loss, current: f64, budget: &Budget) -> Result<Option<Move>> {
    let to_beat = current - 2.0 * data.tolerance(current);
    if to_beat <= 0.0 {
        return Ok(None);
    }
    // No loss is negative. Where some of the instances already lose as much as all do now, the rest need not look.
    let (mut window, mut done, mut functions) = (Interval::ALL, 0, Vec::new());
    for share in [32, 8, 3, 1] {
        let end = data.len().div_ceil(share);
        functions.extend(data.losses_along(done..end, line, loss, window, budget)?);
        functions = vec![Piecewise::sum(&functions)];
        done = end;
        if done == data.len() {
            break;
        }
        window = functions[0].reach_of(current * data.len() as f64);
        if window.is_empty() {
            return Ok(None);
        }
    }
    best_point(data, line, loss, &functions[0], current, to_beat)
}

/// The minimum of `total`, if it is below `to_beat`. Plain evaluation has the last word, so that a reported loss is
/// always the model's own even if a solver breaks ties in its own way.
pub(super) fn best_point(
    data: &Dataset,
    line: &Line,
    loss: Loss,
    total: &Piecewise,
    current: f64,
    mut to_beat: f64,
) -> Result<Option<Move>> {
    let (count, tolerance) = (data.len() as f64, data.tolerance(current));
    let (mut best, mut tried) = (None, Vec::new());
    while tried.len() < ATTEMPTS {
        let found = total.minimum_outside(&tried, line.current, tolerance * count);
        let Some(minimum) = found.filter(|minimum| minimum.value / count < to_beat) else { break };
        let plain = data.mean_loss(&line.at(minimum.gamma), loss)?;
        if plain < to_beat {
            (best, to_beat) = (Some(Move { gamma: minimum.gamma, loss: plain }), plain);
        }
        if plain <= minimum.value / count + tolerance {
            break;
        }
        tried.push(minimum.stretch);
    }
    Ok(best)
}
