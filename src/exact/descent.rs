//! Coordinate descent: the paper's training loop.

use super::{Dataset, Line, Loss, Losses, line_search};
use crate::error::{ErrorKind, Result};
use crate::history::{Fit, Monitor, Recorder, Step, StopReason};
use crate::model::LinearModel;

/// Predictions this many times the size of the truth are scaled back to about `SHRUNK` times, if the loss stays.
const OVERSIZED: f64 = 4096.0;
const SHRUNK: f64 = 128.0;

/// Moves each coefficient of `start` in turn to the exact minimum of `loss`, for at most `passes` passes.
pub fn coordinate_descent(
    data: &Dataset,
    start: LinearModel,
    loss: Loss,
    passes: usize,
    monitor: &Monitor<'_>,
) -> Result<Fit> {
    let mut recorder = Recorder::new(monitor);
    let free = data.layout().free();
    let (mut current, mut model) = (Losses::of(&start, data, loss)?, start);
    recorder.record(Step { loss: Some(current.mean()), ..Step::default() }, &model);

    // How many coefficients in a row are known to be at their minimum.
    let mut settled = 0;
    for pass in 1..=passes {
        for &index in &free {
            let line = Line::coordinate(&model, index);
            let found = line_search(data, &line, loss, &current, &monitor.budget);
            match found
                .and_then(|found| found.map(|(gamma, losses)| shrink(data, loss, line.at(gamma), losses)).transpose())
            {
                Ok(Some(moved)) => ((model, current), settled) = (moved, 1),
                Ok(None) => settled += 1,
                Err(error) if error.kind() == ErrorKind::Limit => {
                    let name = data.layout().name(index);
                    return Err(error
                        .within(format_args!("the whole line of {name} is out of reach (bl-s needs only a window)")));
                }
                Err(error) => return Ok(recorder.finish(model, StopReason::from_error(error)?)),
            }
            let coefficient = Some(data.layout().name(index));
            recorder.record(Step { round: pass, coefficient, loss: Some(current.mean()), ..Step::default() }, &model);
            if settled == free.len() {
                return Ok(recorder.finish(model, StopReason::Converged));
            }
        }
    }
    Ok(recorder.finish(model, StopReason::PassLimit))
}

/// Where only the proportions of the predictions matter, each jump towards infinity would make them larger for good.
fn shrink(data: &Dataset, loss: Loss, mut model: LinearModel, mut current: Losses) -> Result<(LinearModel, Losses)> {
    let reached = current.mean();
    for (block, &position) in data.layout().parameters().iter().enumerate() {
        let sample = || data.instances().iter().step_by(data.len().div_ceil(32));
        let predicted: f64 =
            sample().flat_map(|instance| model.predictions(block, &instance.features[block])).map(f64::abs).sum();
        let excess =
            predicted / sample().flat_map(|instance| &instance.truth[position]).map(|value| value.abs()).sum::<f64>();
        if excess.is_finite() && excess > OVERSIZED {
            // A power of two changes no rounding.
            let factor = (SHRUNK / excess).log2().ceil().exp2();
            let mut smaller = model.clone();
            smaller.block_mut(block).iter_mut().for_each(|coefficient| *coefficient *= factor);
            let after = Losses::of(&smaller, data, loss)?;
            if (after.mean() - reached).abs() <= data.tolerance(reached) / 2.0 {
                (model, current) = (smaller, after);
            }
        }
    }
    Ok((model, current))
}
