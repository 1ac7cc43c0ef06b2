//! The slope of the regret, smoothed by a Gaussian along one prediction at a time.

use std::f64::consts::{SQRT_2, TAU};

use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::piecewise::{Affine, Interval, Piecewise};
use crate::problem::{Along, Loss};

/// The pieces are built for so many widths to each side. The Gaussian has next to nothing beyond.
const REACH: f64 = 6.0;
/// A curved piece is integrated in steps of at most this many widths.
const STEP: f64 = 1.0 / 8.0;
/// The solves on each side of a prediction, where there are no pieces.
const POINTS: usize = 4;

/// For each of `values`, which are the predictions for instance number `at` block after block: the derivative of the
/// mean regret under Gaussian noise on that one alone. The noise has its block's entry of `widths` as its deviation.
pub(crate) fn smoothed_slopes(data: &Dataset, at: usize, values: &[f64], widths: &[f64]) -> Result<Vec<f64>> {
    let (truth, optimum, task) = (&data.instances()[at].truth, data.optima()[at], data.task());
    let blocks = data.layout().parameters().iter().zip(widths);
    let places: Vec<_> =
        blocks.flat_map(|(&own, &width)| (0..truth[own].len()).map(move |row| (own, row, width))).collect();
    let mut predicted = truth.clone();
    places.iter().zip(values).for_each(|(&(position, row, _), &value)| predicted[position][row] = value);
    let mut lines: Vec<Vec<Affine>> =
        predicted.iter().map(|own| own.iter().map(|&value| value.into()).collect()).collect();

    let slope = |&(position, row, width): &(usize, usize, f64)| {
        // Here γ counts in widths.
        lines[position][row].slope = width;
        let window = Interval::new(-REACH, REACH);
        let pieces = (task.along(&[position]) == Along::Pieces)
            .then(|| task.loss_along(&lines, truth, optimum, Loss::PostHoc, window));
        lines[position][row].slope = 0.0;
        let regret = |gamma: f64| {
            let mut moved = predicted.clone();
            moved[position][row] += gamma * width;
            Ok(task.outcome(moved, truth, optimum, Loss::PostHoc)?.regret())
        };
        let slope = match pieces {
            Some(Ok(function)) => from_pieces(&function),
            Some(Err(error)) if !error.is_crowded() && error.kind() != ErrorKind::Unsuited => return Err(error),
            _ => from_points(regret)?,
        };
        Ok(slope / width)
    };
    places.iter().map(slope).collect()
}

fn density(gamma: f64) -> f64 {
    (-gamma * gamma / 2.0).exp() / TAU.sqrt()
}

/// The integral of `function` times γ times the density, which is the derivative of its mean.
fn from_pieces(function: &Piecewise) -> f64 {
    let integral = function.pieces().map(|piece| {
        let (Interval { start, end }, line) = (piece.interval, piece.line);
        if piece.ratios == 0 {
            let mass = (libm::erf(end / SQRT_2) - libm::erf(start / SQRT_2)) / 2.0;
            return line.at(start) * density(start) - line.at(end) * density(end) + line.slope * mass;
        }
        // Gauss and Legendre's rule of two points.
        let steps = ((end - start) / STEP).ceil().max(1.0);
        let (step, aside) = ((end - start) / steps, 12_f64.sqrt().recip());
        let middles = (0..steps as usize).map(|at| at as f64 + 0.5);
        let gammas: Vec<f64> =
            middles.flat_map(|own| [own - aside, own + aside]).map(|own| start + step * own).collect();
        let terms =
            function.at_each(&gammas).into_iter().zip(gammas).map(|(value, gamma)| value * gamma * density(gamma));
        terms.sum::<f64>() * step / 2.0
    });
    integral.sum()
}

/// About the same. On each side, γ times the density is Rayleigh's distribution, and these are its quantiles.
fn from_points(regret: impl Fn(f64) -> Result<f64>) -> Result<f64> {
    let gammas = (0..POINTS).map(|at| (-2.0 * (1.0 - (at as f64 + 0.5) / POINTS as f64).ln()).sqrt());
    let rises: Result<f64> = gammas.map(|gamma| Ok(regret(gamma)? - regret(-gamma)?)).sum();
    Ok(rises? * density(0.0) / POINTS as f64)
}
