//! A check for the tests of a user's own problem.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::exact::{Line, loss_along, without_pieces};
use crate::model::{LinearModel, ModelLine};
use crate::piecewise::Interval;
use crate::problem::Loss;

/// Points compared for each instance and line.
const SAMPLES: usize = 8;

/// Compares each instance's piecewise loss with plain evaluation at random γ, along every coefficient of `model`
/// and along one random direction. The error names the first point at which they differ.
///
/// They differ if the solver or the correction is not deterministic, lets [`estimate`](crate::Number::estimate)
/// change its answer, or has a `convert` that disagrees with `solve`.
pub fn check_exactness(data: &Dataset, model: &LinearModel, seed: u64) -> Result<()> {
    without_pieces(data).map_or(Ok(()), |reason| Err(Error::new(ErrorKind::Unsuited, reason)))?;
    let data = &data.lenient();
    let (layout, task) = (data.layout(), data.task());
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let skew = LinearModel::from_fn(layout, |index| model.coefficients()[index] * random.random_range(-1.0..1.0));
    let coordinates = layout.free().into_iter().map(|index| (layout.name(index), ModelLine::coordinate(model, index)));
    for (name, line) in coordinates.chain([("a random direction".into(), ModelLine::through(model, skew))]) {
        let line_seed: u64 = random.random();
        data.map(|at, instance| {
            let mut random = ChaCha8Rng::seed_from_u64(line_seed.wrapping_add(at as u64));
            let (truth, optimum) = (&instance.truth, data.optima()[at]);
            let lines = layout.complete(instance, |block| line.construct(at, instance, block))?;
            let function = match loss_along(data, at, &line, Loss::PostHoc, Interval::ALL) {
                // A program has no pieces on a line that moves both its objective and its sides.
                Err(error) if error.kind() == ErrorKind::Unsuited => return Ok(()),
                function => function?,
            };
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
