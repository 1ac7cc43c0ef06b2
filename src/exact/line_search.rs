//! The jump to the minimum of the exact loss along a line.

use std::cmp::Reverse;
use std::ops::Range;

use itertools::Itertools;

use super::Line;
use super::total::losses_along;
use crate::data::{Dataset, Evaluation, Predictions};
use crate::error::Result;
use crate::piecewise::{Interval, NOISE, Piecewise};
use crate::problem::Loss;

/// A sloped minimum is found to within this share of the loss at the start of the search.
const TOLERANCE: f64 = 1e-8;
/// How many stretches to try where plain evaluation contradicts the piecewise loss.
const ATTEMPTS: usize = 4;
/// The fewest instances between two attempts to narrow the search.
const MIN_STAGE: usize = 8;
/// While one thread narrows it, the others go on with one more instance for so many that are done.
const AHEAD: usize = 24;

/// The loss on each instance, by plain evaluation.
#[derive(Clone, Debug)]
pub struct Losses {
    mean: f64,
    /// The instances by decreasing loss.
    order: Vec<usize>,
}

impl Losses {
    /// The `loss` of `predictions` on `data`.
    pub fn of(predictions: &dyn Predictions, data: &Dataset, loss: Loss) -> Result<Self> {
        let outcomes = data.outcomes(predictions, loss)?;
        let mut order: Vec<usize> = (0..outcomes.len()).collect();
        order.sort_by_key(|&at| Reverse(outcomes[at].regret().to_bits()));
        Ok(Self { mean: Evaluation::of(&outcomes).mean_regret, order })
    }

    /// The mean over the instances.
    pub fn mean(&self) -> f64 {
        self.mean
    }
}

/// How close to a minimum is close enough, for a mean loss of `current`.
pub(crate) fn tolerance(data: &Dataset, current: f64) -> f64 {
    let size = data.optima().iter().map(|optimum| optimum.abs()).sum::<f64>() / data.len() as f64;
    TOLERANCE * current + NOISE * size
}

/// The γ with the least `loss` on the whole of `line`, and the losses there, if that beats the `current` ones.
pub fn line_search(data: &Dataset, line: &impl Line, loss: Loss, current: &Losses) -> Result<Option<(f64, Losses)>> {
    let to_beat = current.mean - 2.0 * tolerance(data, current.mean);
    if to_beat <= 0.0 {
        return Ok(None);
    }
    let losses = |places: Range<usize>, window: Interval| {
        // In the order in which they lie in memory.
        losses_along(data, &current.order[places].iter().copied().sorted_unstable().collect_vec(), line, loss, window)
    };
    // No loss is negative. Where some of the instances already lose as much as all do now, the rest need not look.
    // Those that lose most go first, as they leave the least to spare.
    let (mut window, mut done, mut begun, mut functions) = (Interval::ALL, 0, 0, Vec::new());
    loop {
        done = (done * 8 / 5).max(done + MIN_STAGE).max(data.len() / 32).min(data.len());
        functions.extend(losses(begun..done, window)?);
        if done == data.len() {
            return best_point(data, line, loss, &Piecewise::sum(&functions), current.mean, to_beat);
        }
        let narrow = || {
            let sum = Piecewise::sum(&functions);
            (sum.reach_of(current.mean * data.len() as f64), sum)
        };
        begun = (done + done / AHEAD).min(data.len());
        let ((narrowed, sum), ahead) = rayon::join(narrow, || losses(done..begun, window));
        if narrowed.is_empty() {
            return Ok(None);
        }
        (window, functions) = (narrowed, ahead?);
        functions.push(sum);
    }
}

/// The minimum of `total`, if it is below `to_beat`. Plain evaluation has the last word, so that a reported loss is
/// always the model's own even if a solver breaks ties in its own way.
pub(super) fn best_point(
    data: &Dataset,
    line: &impl Line,
    loss: Loss,
    total: &Piecewise,
    current: f64,
    mut to_beat: f64,
) -> Result<Option<(f64, Losses)>> {
    let (count, tolerance) = (data.len() as f64, tolerance(data, current));
    let (mut best, mut tried) = (None, Vec::new());
    while tried.len() < ATTEMPTS {
        let found = total.minimum_outside(&tried, line.current(), tolerance * count);
        let Some(minimum) = found.filter(|minimum| minimum.value / count < to_beat) else { break };
        let losses = Losses::of(&line.at(minimum.gamma), data, loss)?;
        let plain = losses.mean;
        if plain < to_beat {
            (best, to_beat) = (Some((minimum.gamma, losses)), plain);
        }
        if plain <= minimum.value / count + tolerance {
            break;
        }
        tried.push(minimum.stretch);
    }
    Ok(best)
}
