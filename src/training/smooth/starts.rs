//! The regressions that training starts from.

use ndarray::Array1;

use crate::baselines::{ridge, ridge_on};
use crate::exact::Dataset;
use crate::model::LinearModel;

/// All predictions of `model` for `block`.
pub(super) fn predictions(data: &Dataset, model: &LinearModel, block: usize) -> Array1<f64> {
    data.instances().iter().flat_map(|instance| model.predictions(block, &instance.features[block])).collect()
}

/// All true values for `block`.
pub(super) fn truths(data: &Dataset, block: usize) -> Array1<f64> {
    data.instances().iter().flat_map(|instance| &instance.truth[data.layout().parameters()[block]]).copied().collect()
}

pub(super) fn plain(data: &Dataset, strength: Option<f64>) -> LinearModel {
    ridge(data, strength).0
}

/// Ridge on the square roots of the targets, which rare huge values sway less, with the mean and spread of plain ridge.
pub(super) fn on_roots(data: &Dataset, strength: Option<f64>) -> LinearModel {
    let (plain, mut model) =
        (plain(data, strength), ridge_on(data, strength, |target| target.abs().sqrt().copysign(target)).0);
    for (block, predicted) in data.layout().blocks().iter().enumerate() {
        let [(mean, spread), (own_mean, own_spread)] = [&plain, &model].map(|model| {
            let values = predictions(data, model, block);
            let mean = values.mean().filter(|_| predicted.intercept).unwrap_or(0.0);
            (mean, (values - mean).pow2().mean().unwrap_or(0.0).sqrt())
        });
        let factor = if own_spread > 1e-9 * own_mean.abs() { spread / own_spread } else { 0.0 };
        for own in model.block_mut(block).chunks_mut(predicted.width()) {
            own.iter_mut().for_each(|coefficient| *coefficient *= factor);
            own[own.len() - 1] += mean - factor * own_mean;
        }
    }
    model
}
