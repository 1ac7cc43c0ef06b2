//! The few numbers that matter most: the level and the scale of each parameter's predictions.

use ndarray::Array1;

use super::search::{Searcher, Window};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;

/// A start's error counts as at least this share of the size of the truth.
const LEAST_ERROR: f64 = 1e-3;
/// The width by which a constraint's loss is smoothed, in errors, if there were only one instance.
const MARGIN: f64 = 2.2;
/// The share of that by which an objective's is.
const FINE: f64 = 0.3;
/// How many windows a search tries while the best is at an end. Each is twice as wide as the last.
const WINDOWS: usize = 6;

pub(super) fn root_mean_square(values: &Array1<f64>) -> f64 {
    (values.dot(values) / values.len().max(1) as f64).sqrt()
}

/// The sizes of the steps of one run.
#[derive(Clone)]
pub(super) struct Units {
    /// Each block's unit: the root mean square error of the start.
    pub each: Vec<f64>,
    /// The share of the usual smoothing with which levels are set.
    pub caution: f64,
    /// Whether the scale may move where the level settles nothing.
    pub scales: bool,
    /// See [`Starts::spreads`](super::Starts).
    spreads: Vec<Option<usize>>,
}

impl Units {
    pub fn of(data: &Dataset, start: &LinearModel, spreads: &[Option<usize>]) -> Self {
        let error = |block: usize| {
            let truth = data.truths(block);
            let error = root_mean_square(&(start.all_predictions(data, block) - &truth));
            Some(error.max(LEAST_ERROR * root_mean_square(&truth))).filter(|&error| error > 0.0).unwrap_or(1.0)
        };
        let each = (0..data.layout().blocks().len()).map(error).collect();
        Self { each, caution: 1.0, scales: true, spreads: spreads.to_vec() }
    }

    /// The same units, with only this share of the usual smoothing.
    pub fn with_caution(&self, caution: f64) -> Self {
        Self { caution, ..self.clone() }
    }

    /// `direction`, at the length at which it moves the predictions of `data` by one unit.
    pub fn normalized(&self, data: &Dataset, direction: &LinearModel) -> LinearModel {
        let sizes = self
            .each
            .iter()
            .zip(0..)
            .map(|(unit, block)| root_mean_square(&direction.all_predictions(data, block)) / unit);
        let size = sizes.fold(0.0, f64::hypot);
        LinearModel::zero(data.layout()).moved(if size > 0.0 { size.recip() } else { 0.0 }, direction)
    }

    /// The direction that raises all predictions of `block` by one unit, through the intercepts.
    pub fn level(&self, model: &LinearModel, block: usize) -> Option<LinearModel> {
        let (predicted, mut level) = (&model.layout().blocks()[block], LinearModel::zero(model.layout()));
        level.block_mut(block).chunks_mut(predicted.width()).for_each(|set| set[set.len() - 1] = self.each[block]);
        predicted.intercept.then_some(level)
    }

    /// The direction that raises the predictions of `block` by one unit, and by most where the error is largest.
    fn margin(&self, data: &Dataset, model: &LinearModel, block: usize) -> Option<LinearModel> {
        let Some(spread) = self.spreads[block] else { return self.level(model, block) };
        let mut own = LinearModel::zero(model.layout());
        own.block_mut(block)[spread] = 1.0;
        Some(self.normalized(data, &own))
    }

    /// The direction that scales the predictions of `block` up by one unit.
    fn scale(&self, data: &Dataset, model: &LinearModel, block: usize) -> LinearModel {
        let mut own = LinearModel::zero(model.layout());
        own.block_mut(block).copy_from_slice(model.block(block));
        self.normalized(data, &own)
    }

    /// Sets each block's level, on windows of so many `spacings`. Where that settles nothing, it tries the scale.
    pub fn set_levels(
        &self,
        data: &Dataset,
        model: &mut LinearModel,
        spacings: usize,
        searcher: &mut Searcher,
    ) -> Result<()> {
        let window = self.window(data, spacings);
        for block in 0..self.each.len() {
            let level = self.margin(data, model, block);
            let has_settled = level.as_ref().map_or(Ok(false), |level| settle(data, model, level, window, searcher))?;
            if self.scales && !has_settled {
                settle(data, model, &self.scale(data, model, block), window, searcher)?;
            }
            // An objective needs no margin.
            if let Some(level) = level.filter(|_| !data.is_constraint(block)) {
                settle(data, model, &level, Window::around(FINE * window.spacing, spacings), searcher)?;
            }
        }
        Ok(())
    }

    /// Sets the scale of each constraint's predictions.
    pub fn set_scales(&self, data: &Dataset, model: &mut LinearModel, searcher: &mut Searcher) -> Result<()> {
        for block in (0..self.each.len()).filter(|&block| data.is_constraint(block)) {
            settle(data, model, &self.scale(data, model, block), self.window(data, 4), searcher)?;
        }
        Ok(())
    }

    /// The fewer the instances, the more their loss is smoothed, which leaves a wider margin for other days' errors.
    fn window(&self, data: &Dataset, spacings: usize) -> Window {
        Window::around(self.caution * MARGIN * (data.len() as f64).powf(-0.2), spacings)
    }
}

/// Moves `model` along `direction`, in ever wider windows while the best is at an end. Returns whether that ceased.
fn settle(
    data: &Dataset,
    model: &mut LinearModel,
    direction: &LinearModel,
    window: Window,
    searcher: &mut Searcher,
) -> Result<bool> {
    for widening in 0..WINDOWS {
        let wider = Window::around(window.spacing * f64::from(1 << widening), window.spacings);
        if !searcher.step(data, model, direction, wider)?.is_open {
            return Ok(true);
        }
    }
    Ok(false)
}
