//! A regression to start from, beside plain ridge.

use super::search::root_mean_square;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::ridge::ridge_on;

/// Ridge on the square roots of the targets, which rare huge values sway less, with the mean and spread of `plain` ridge.
pub(super) fn on_roots(data: &Dataset, plain: &LinearModel, strength: Option<f64>) -> Result<LinearModel> {
    let mut model = ridge_on(data, strength, |target| target.abs().sqrt().copysign(target))?.0;
    for (block, predicted) in data.layout().blocks().iter().enumerate() {
        let [(mean, spread), (own_mean, own_spread)] = [plain, &model].map(|model| {
            let values = model.all_predictions(data, block);
            let mean = values.mean().filter(|_| predicted.intercept).unwrap_or(0.0);
            (mean, root_mean_square(&(values - mean)))
        });
        let factor = if own_spread > 1e-9 * own_mean.abs() { spread / own_spread } else { 0.0 };
        for own in model.block_mut(block).chunks_mut(predicted.width()) {
            own.iter_mut().for_each(|coefficient| *coefficient *= factor);
            own[own.len() - 1] += mean - factor * own_mean;
        }
    }
    Ok(model)
}
