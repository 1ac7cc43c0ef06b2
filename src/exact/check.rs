//! A check for the tests of a user's own problem.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::passes::construct;
use super::{Dataset, Line, Loss};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::model::LinearModel;
use crate::piecewise::Interval;

/// Points compared for each instance and line.
const SAMPLES: usize = 8;

/// Compares each instance's piecewise loss with plain evaluation at random γ, along every coefficient of `model`
/// and along one random direction. The error names the first point at which they differ.
///
/// They differ if the solver or the correction is not deterministic, lets [`estimate`](crate::Number::estimate)
/// change its answer, or has a `convert` that disagrees with `solve`.
pub fn check_exactness(data: &Dataset, model: &LinearModel, seed: u64) -> Result<()> {
    let (layout, task) = (data.layout(), data.task());
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let skew = LinearModel::from_fn(layout, |index| model.coefficients()[index] * random.random_range(-1.0..1.0));
    let coordinates = layout.free().into_iter().map(|index| (layout.name(index), Line::coordinate(model, index)));
    for (name, line) in coordinates.chain([("a random direction".into(), Line::through(model, skew))]) {
        let line_seed: u64 = random.random();
        data.map(0..data.len(), |at, instance| {
            let mut random = ChaCha8Rng::seed_from_u64(line_seed.wrapping_add(at as u64));
            let (truth, optimum, lines) = (&instance.truth, data.optima()[at], construct(&line, instance));
            let function = task.loss_along(&lines, truth, optimum, Loss::PostHoc, Interval::ALL, &Budget::default())?;
            // The γ at which the slopes weigh as much as the offsets.
            let moving = || lines.iter().flatten().filter(|line| line.slope != 0.0);
            let unit = moving().map(|line| line.offset.abs()).sum::<f64>() / moving().map(|line| line.slope.abs()).sum::<f64>();
            let unit = if unit.is_normal() { unit } else { 1.0 };
            let pieces: Vec<Interval> = function.pieces().map(|piece| piece.interval).collect();
            for _ in 0..SAMPLES {
                // Drawing a piece first reaches narrow ones too.
                let piece = pieces[random.random_range(0..pieces.len())];
                let finite = |end: f64| if end.is_finite() { end } else { 0.0 };
                let reach = 10.0 * (unit + finite(piece.start).abs() + finite(piece.end).abs());
                let Interval { start, end } = piece.intersect(Interval::new(-reach, reach));
                if end - start <= 1e-7 * reach {
                    continue;
                }
                let gamma = start + (end - start) * random.random_range(0.01..0.99);
                let predicted = layout.parameters_of(&line.at(gamma), instance)?;
                let plain = task.outcome(predicted, truth, optimum, Loss::PostHoc)?.regret();
                let piecewise = function.at(gamma).unwrap_or(f64::NAN);
                let agree = (piecewise - plain).abs() <= 1e-7 * (plain + optimum.abs() + piecewise.abs());
                if !agree {
                    let message = format!("along {name}, at γ = {gamma}, the piecewise loss is {piecewise} and plain evaluation gives {plain}");
                    return Err(Error::solver(message));
                }
            }
            Ok(())
        })?;
    }
    Ok(())
}
