//! The models to start from.

use super::levels::root_mean_square;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::ridge::{ridge, ridge_on};

/// The power of the targets that the robust start fits.
const ROOT: f64 = 0.1;

/// The user's model, or else plain ridge and then a robust regression.
pub(super) struct Starts {
    pub all: Vec<LinearModel>,
    strength: Option<f64>,
}

impl Starts {
    /// The starts beside `first`, which is plain ridge of this `strength` unless it `is_given`.
    pub fn new(data: &Dataset, first: LinearModel, is_given: bool, strength: Option<f64>) -> Result<Self> {
        let robust = (!is_given).then(|| on_roots(data, &first, strength)).transpose()?;
        Ok(Self { all: [first].into_iter().chain(robust).collect(), strength })
    }

    /// The same starts, as they would be if only `part` of the data were known.
    pub fn on(&self, part: &Dataset) -> Result<Vec<LinearModel>> {
        part.budget().check()?;
        match self.all.len() {
            1 => Ok(self.all.clone()),
            _ => Ok(Self::new(part, ridge(part, self.strength)?.0, false, self.strength)?.all),
        }
    }
}

/// Ridge on a root of the targets, which rare huge values sway less, with the mean and spread of `plain` ridge.
fn on_roots(data: &Dataset, plain: &LinearModel, strength: Option<f64>) -> Result<LinearModel> {
    let mut model = ridge_on(data, strength, |target| target.abs().powf(ROOT).copysign(target))?.0;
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
