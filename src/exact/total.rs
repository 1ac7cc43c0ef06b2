//! The exact loss of many instances along a line.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::Line;
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::parallel::try_map;
use crate::piecewise::{Interval, Piecewise};
use crate::problem::{Along, Loss, Owner};

/// The losses of this many instances are summed at once, while they are still in the processor's cache.
const BATCH: usize = 512;

/// Why the loss of `data` cannot be built along a whole line, if it cannot.
pub(crate) fn without_pieces(data: &Dataset) -> Option<String> {
    let program = ", as a program does unless the unknowns are in its objective, or in an LP's sides and bounds";
    let why = if data.task().schema().tables[0].fields.as_ref().is_some_and(|own| own.owner == Owner::Program) {
        program
    } else {
        ""
    };
    (data.along() == Along::Points)
        .then(|| format!("the problem gives its loss only at points, and not along a line{why}"))
}

/// The loss of instance number `at` on `window`.
pub(crate) fn loss_along(
    data: &Dataset,
    at: usize,
    line: &impl Line,
    loss: Loss,
    window: Interval,
) -> Result<Piecewise> {
    let instance = &data.instances()[at];
    let lines = data.layout().complete(instance, |block| line.construct(at, instance, block))?;
    data.task().loss_along(&lines, &instance.truth, data.optima()[at], loss, window)
}

/// Functions on `window` whose sum is the loss of `instances`.
pub(super) fn losses_along(
    data: &Dataset,
    instances: &[usize],
    line: &impl Line,
    loss: Loss,
    window: Interval,
) -> Result<Vec<Piecewise>> {
    without_pieces(data).map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Unsuited, reason)))?;
    let pieces = AtomicUsize::new(0);
    let one = |at: usize, _: &_| {
        let function = loss_along(data, at, line, loss, window)?;
        // Small functions cannot reach the limit, and counting them would make the threads wait on each other.
        if function.piece_count() * data.len() > limits::LINE_PIECES {
            let so_far = pieces.fetch_add(function.piece_count(), Ordering::Relaxed);
            limits::check(so_far, limits::LINE_PIECES, "pieces on one line").map_err(Error::crowded)?;
        }
        Ok(function)
    };
    let each = |instances: &[usize]| data.map_some(instances.par_iter().copied(), one);
    match instances.len() < 4 * BATCH {
        true => each(instances),
        false => try_map(instances.par_chunks(BATCH), |batch| Ok(Piecewise::sum(&each(batch)?))),
    }
}

/// The total post-hoc regret at `gammas`, which are in increasing order. It is read off the pieces where the problem
/// has those and they are fewer than the points, and otherwise each point is solved.
pub fn losses_at(data: &Dataset, line: &impl Line, gammas: &[f64]) -> Result<Vec<f64>> {
    let from_pieces = match (data.along(), gammas) {
        (Along::Pieces, &[first, .., last]) if first < last => {
            // No point may fall on an end of the window.
            let margin = 1e-6 * (last - first);
            few_pieces(data, line, Interval::new(first - margin, last + margin), gammas.len())?
        }
        _ => None,
    };
    match from_pieces {
        Some(total) => Ok(total.at_each(gammas)),
        None => {
            try_map(gammas.par_iter(), |&gamma| Ok(data.evaluate(&line.at(gamma))?.mean_regret * data.len() as f64))
        }
    }
}

/// The total regret on `window`, unless the first instance has more than `most` pieces there, or any has too many.
pub(crate) fn few_pieces(data: &Dataset, line: &impl Line, window: Interval, most: usize) -> Result<Option<Piecewise>> {
    let first = data.subset([0]).under(&data.budget().with_pieces(most));
    let total = losses_along(&first, &[0], line, Loss::PostHoc, window).and_then(|mut functions| {
        functions.extend(losses_along(data, &(1..data.len()).collect_vec(), line, Loss::PostHoc, window)?);
        Ok(Piecewise::sum(&functions))
    });
    // A program has no pieces on a line that moves both its objective and its sides.
    if total.as_ref().is_err_and(|error| error.is_crowded() || error.kind() == ErrorKind::Unsuited) {
        Ok(None)
    } else {
        total.map(Some)
    }
}
