//! The models to start from.

use super::levels::{Units, root_mean_square};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::ridge::{Strengths, ridge_on};

/// The power of the targets that the robust start fits.
const ROOT: f64 = 0.1;

/// Makes the starts from some of the data.
type Fit = Box<dyn Fn(&Dataset) -> Result<Vec<LinearModel>> + Sync>;

/// Some models to start from. A later one is taken unless an earlier one is clearly better.
pub(in crate::train) struct Starts {
    pub all: Vec<LinearModel>,
    /// For each block, the feature that tells how large the error will be, if one does.
    pub spreads: Vec<Option<usize>>,
    /// The strengths with which a [teacher](super::teacher) is fitted. Only ridge's starts may have one.
    pub(super) teaching: Option<Strengths>,
    fit: Fit,
}

impl Starts {
    /// `all` is what `fit` makes of all the data.
    pub fn new(all: Vec<LinearModel>, fit: impl Fn(&Dataset) -> Result<Vec<LinearModel>> + Sync + 'static) -> Self {
        Self { spreads: vec![None; all[0].layout().blocks().len()], all, teaching: None, fit: Box::new(fit) }
    }

    /// Only `start`, which does not depend on the data.
    pub fn given(start: LinearModel) -> Self {
        Self::new(vec![start.clone()], move |_| Ok(vec![start.clone()]))
    }

    /// `plain` ridge, which has these `strengths`, and then a robust regression of the user's `strength`.
    pub fn ridges(data: &Dataset, plain: LinearModel, strengths: Strengths, strength: Option<f64>) -> Result<Self> {
        let (robust, own) = on_roots(data, &plain, &Strengths::all(data, strength))?;
        let teaching = Some(own.clone());
        let fit = move |part: &Dataset| {
            let plain = ridge_on(part, &strengths, |_, target| target)?.0;
            on_roots(part, &plain, &own).map(|(robust, _)| vec![plain, robust])
        };
        Ok(Self { teaching, ..Self::new(vec![plain, robust], fit) })
    }

    /// The same starts, as they would be if only `part` of the data were known.
    pub(super) fn on(&self, part: &Dataset) -> Result<Vec<LinearModel>> {
        part.budget().check()?;
        (self.fit)(part)
    }

    /// The sizes of the steps from them.
    pub(super) fn units(&self, data: &Dataset) -> Units {
        Units::of(data, &self.all[0], &self.spreads)
    }
}

/// Ridge on a root of the targets, which rare huge values sway less, with the mean and spread of `plain` ridge.
fn on_roots(data: &Dataset, plain: &LinearModel, strengths: &Strengths) -> Result<(LinearModel, Strengths)> {
    let (mut model, strengths) = ridge_on(data, strengths, |_, target| target.abs().powf(ROOT).copysign(target))?;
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
    Ok((model, strengths))
}
