//! A line search that solves each instance at only a few points.
//!
//! The instances' points are staggered, so that together they cover the window closely. Each instance's loss is taken
//! to be straight between its own points, which also smooths the sum.

use crate::data::Dataset;
use crate::error::Result;
use crate::exact::Line;
use crate::problem::Loss;

/// The points at which the sum is read.
const READINGS: usize = 64;
/// Steps of this share of a spacing spread any number of instances evenly over it.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// Losses within this share of the least are as good.
const AS_GOOD: f64 = 1e-9;

/// The γ from `first` to `last` with the least loss, from so many `solves` of each instance. That is three or more.
pub(super) fn least(data: &Dataset, line: &(impl Line + Sync), [first, last]: [f64; 2], solves: usize) -> Result<f64> {
    let spacing = (last - first) / (solves - 2) as f64;
    let gamma = |reading: usize| first + (last - first) * reading as f64 / READINGS as f64;
    let losses = data.map(|at, instance| {
        let origin = first - spacing * (0.5 + at as f64 * GOLDEN).fract();
        let lines = data.layout().complete(instance, |block| line.construct(at, instance, block))?;
        let regret = |point: usize| {
            let gamma = origin + spacing * point as f64;
            let predicted = lines.iter().map(|lines| lines.iter().map(|line| line.at(gamma)).collect()).collect();
            Ok(data.task().outcome(predicted, &instance.truth, data.optima()[at], Loss::PostHoc)?.regret())
        };
        let regrets: Vec<f64> = (0..solves).map(regret).collect::<Result<_>>()?;
        let between = |reading: usize| {
            let place = (gamma(reading) - origin) / spacing;
            let left = (place as usize).min(solves - 2);
            regrets[left] + (regrets[left + 1] - regrets[left]) * (place - left as f64)
        };
        Ok((0..=READINGS).map(between).collect::<ndarray::Array1<f64>>())
    })?;
    let total = losses.into_iter().reduce(|sum, own| sum + own).unwrap_or_default();
    // Of the points that are as good as the best, the nearest.
    let least = total.iter().copied().fold(f64::INFINITY, f64::min);
    let good = (0..=READINGS).filter(|&reading| total[reading] <= least + least.abs() * AS_GOOD).map(gamma);
    Ok(good.min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap_or(0.0))
}
