//! The few numbers that matter most: the level and the scale of the predictions, set on a smoothed loss.

use ndarray::Axis;

use super::search::{Searcher, root_mean_square};
use crate::data::{Dataset, Rows};
use crate::error::Result;
use crate::model::LinearModel;
use crate::problem::{Role, dot};

/// Points of the exact loss for each width of the Gaussian, and the widths at which it is cut off.
const POINTS: usize = 8;
const TAIL: isize = 3;
/// The Gaussian's width for a constraint, in mean errors of the start. It is wide, for a margin against other days' errors.
const CONSTRAINT_WIDTH: f64 = 0.8;
/// Its width for an objective, in spreads of the predictions.
const OBJECTIVE_WIDTH: f64 = 0.1;
/// A start's spread counts as at least this share of the truth's, and its error as at least this share of the spread.
const LEAST_SPREAD: f64 = 0.25;
const LEAST_ERROR: f64 = 1e-3;
/// An objective's spread counts as at most this many errors.
const MOST_ERRORS: f64 = 2.0;
/// The level is searched this many spreads to each side, but within these numbers of widths.
const LEVEL_SPREADS: f64 = 3.0;
const LEVEL_WIDTHS: (f64, f64) = (6.0, 60.0);
/// The bounds on a width, and on a whole search, in the logarithm of the scale.
const SCALE_WIDTH: (f64, f64) = (0.02, 0.5);
const SCALE_REACH: (f64, f64) = (-0.7, 6.0);
/// Predictions are never scaled past this many times the size of the truth.
const LARGEST: f64 = 256.0;
/// A width, as a share of what sets the elements' levels apart, and how many are searched to each side.
const APART_WIDTH: f64 = 0.15;
const APART_WIDTHS: f64 = 7.0;
/// Smoothed losses within this share of the least are as good.
const AS_GOOD: f64 = 1e-4;

/// How one predicted parameter's level and scale are searched.
pub(super) struct Coarse {
    block: usize,
    is_constraint: bool,
    /// The spread of the start's predictions, or a quarter of that of the true values if that is more.
    pub spread: f64,
    /// The root mean square of the true values, or `spread` if that is more.
    true_size: f64,
    /// The width of the Gaussian, in the parameter's units.
    width: f64,
    /// The mean of each feature, for each set of coefficients, where there are several.
    means: Vec<Vec<f64>>,
}

impl Coarse {
    pub fn new(data: &Dataset, start: &LinearModel, block: usize) -> Self {
        let (predicted, truth) = (start.all_predictions(data, block), data.truths(block));
        let size = root_mean_square(&truth);
        let spreads = [predicted.std(0.0).max(LEAST_SPREAD * truth.std(0.0)), size];
        let spread = spreads.into_iter().find(|&spread| spread > 1e-9 * size).unwrap_or(1.0);
        let errors = &predicted - &truth;
        let error = (&errors - errors.mean().unwrap_or(0.0)).abs().mean().unwrap_or(0.0).max(LEAST_ERROR * spread);
        let is_constraint = data.task().schema().parameters[data.layout().parameters()[block]].role == Role::Constraint;
        let width =
            if is_constraint { CONSTRAINT_WIDTH * error } else { OBJECTIVE_WIDTH * spread.min(MOST_ERRORS * error) };
        let mean = |rows: Rows| {
            rows.features.mean_axis(Axis(0)).map_or(vec![0.0; rows.features.ncols()], |mean| mean.to_vec())
        };
        let means = if data.layout().blocks()[block].groups() > 1 {
            data.rows(block).into_iter().map(mean).collect()
        } else {
            Vec::new()
        };
        Self { block, is_constraint, spread, true_size: size.max(spread), width, means }
    }

    /// `model` with the best level and scale and, per element, the best share of what sets the elements apart.
    /// The first two move by at `most` so many widths.
    pub fn tune(&self, data: &Dataset, mut model: LinearModel, most: f64, searcher: &Searcher) -> Result<LinearModel> {
        let predicted = &data.layout().blocks()[self.block];
        let width = predicted.width();
        let along = |model: &LinearModel, value: &dyn Fn(usize, usize) -> f64| {
            let mut direction = LinearModel::zero(model.layout());
            direction
                .block_mut(self.block)
                .iter_mut()
                .enumerate()
                .for_each(|(at, own)| *own = value(at / width, at % width));
            direction
        };
        let size = |model: &LinearModel| root_mean_square(&model.all_predictions(data, self.block));
        let within = |reach: [f64; 2]| reach.map(|widths| widths.clamp(-most, most));

        if predicted.intercept {
            // Once the predictions are scaled up, so are the steps that matter.
            let step = self.width * (size(&model) / self.true_size).max(1.0);
            let level = along(&model, &|_, feature| f64::from(feature + 1 == width));
            let reach = (LEVEL_SPREADS * self.spread / self.width).clamp(LEVEL_WIDTHS.0, LEVEL_WIDTHS.1);
            model = smoothed_step(data, &model, &level, within([-reach, reach]), |widths| widths * step, searcher)?;
        }
        if self.is_constraint {
            let all = along(&model, &|group, feature| model.block(self.block)[group * width + feature]);
            let (step, room) = (
                (self.width / self.true_size).clamp(SCALE_WIDTH.0, SCALE_WIDTH.1),
                (LARGEST * self.true_size / size(&model)).ln().clamp(0.0, SCALE_REACH.1),
            );
            model = smoothed_step(
                data,
                &model,
                &all,
                within([SCALE_REACH.0 / step, room / step]),
                |widths| (widths * step).exp_m1(),
                searcher,
            )?;
        }
        if predicted.intercept && !self.means.is_empty() {
            let level = |group: usize| {
                let own = &model.block(self.block)[group * width..][..width];
                dot(own, &self.means[group]) + own[width - 1]
            };
            let common = (0..self.means.len()).map(level).sum::<f64>() / self.means.len() as f64;
            let apart = along(&model, &|group, feature| if feature + 1 == width { level(group) - common } else { 0.0 });
            model = smoothed_step(
                data,
                &model,
                &apart,
                [-APART_WIDTHS, APART_WIDTHS],
                |widths| APART_WIDTH * widths,
                searcher,
            )?;
        }
        Ok(model)
    }
}

/// Moves `model` along `direction` to the least smoothed loss within `reach` widths. `gamma` turns widths into γ.
fn smoothed_step(
    data: &Dataset,
    model: &LinearModel,
    direction: &LinearModel,
    reach: [f64; 2],
    gamma: impl Fn(f64) -> f64,
    searcher: &Searcher,
) -> Result<LinearModel> {
    let [first, last] = reach.map(|widths| (widths * POINTS as f64).round() as isize);
    let (tail, widths) = (TAIL * POINTS as isize, |point: isize| point as f64 / POINTS as f64);
    let gammas: Vec<f64> = (first - tail..=last + tail).map(|point| gamma(widths(point))).collect();
    let Some(losses) = searcher.losses_at(data, model, direction, &gammas)? else { return Ok(model.clone()) };
    let kernel: Vec<f64> = (-tail..=tail).map(|point| (-widths(point).powi(2) / 2.0).exp()).collect();
    let smoothed: Vec<f64> = losses.windows(kernel.len()).map(|losses| dot(losses, &kernel)).collect();
    // Of the points that are as good as the best, the nearest.
    let least = smoothed.iter().copied().fold(f64::INFINITY, f64::min);
    let good = (first..).zip(smoothed).filter(|&(_, loss)| loss <= least * (1.0 + AS_GOOD));
    Ok(model.moved(gamma(widths(good.map(|(point, _)| point).min_by_key(|point| point.abs()).unwrap_or(0))), direction))
}
