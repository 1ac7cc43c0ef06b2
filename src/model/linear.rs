//! The linear model.

use std::ops::Range;
use std::sync::Arc;

use ndarray::Array1;

use crate::data::{Dataset, Features, Layout, Predictor};
use crate::error::Result;

/// A coefficient for each feature of each predicted parameter, and an intercept, in the features' own units.
#[derive(Clone, Debug, PartialEq)]
pub struct LinearModel {
    layout: Arc<Layout>,
    coefficients: Vec<f64>,
}

impl LinearModel {
    /// The model that predicts zero.
    pub fn zero(layout: &Arc<Layout>) -> Self {
        Self::from_fn(layout, |_| 0.0)
    }

    /// The model whose coefficient number i is `coefficient(i)`.
    pub fn from_fn(layout: &Arc<Layout>, coefficient: impl FnMut(usize) -> f64) -> Self {
        Self { layout: layout.clone(), coefficients: (0..layout.coefficient_count()).map(coefficient).collect() }
    }

    /// What it predicts, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// All coefficients, in the [`Layout`]'s order.
    pub fn coefficients(&self) -> &[f64] {
        &self.coefficients
    }

    /// All coefficients, to change.
    pub fn coefficients_mut(&mut self) -> &mut [f64] {
        &mut self.coefficients
    }

    /// The coefficients of one predicted parameter: for each group its features', then its intercept.
    #[inline]
    pub fn block(&self, block: usize) -> &[f64] {
        &self.coefficients[self.layout.range(block)]
    }

    /// The coefficients of one predicted parameter, to change.
    pub fn block_mut(&mut self, block: usize) -> &mut [f64] {
        &mut self.coefficients[self.layout.range(block)]
    }

    /// This model plus `gamma` times `direction`.
    pub fn moved(&self, gamma: f64, direction: &Self) -> Self {
        Self::from_fn(&self.layout, |index| self.coefficients[index] + gamma * direction.coefficients[index])
    }

    /// Whether `other` differs in its intercepts at most.
    pub(crate) fn has_slopes_of(&self, other: &Self) -> bool {
        self.layout.blocks().iter().enumerate().all(|(block, predicted)| {
            let sets = self.block(block).chunks(predicted.width()).zip(other.block(block).chunks(predicted.width()));
            sets.into_iter().all(|(own, theirs)| own[..own.len() - 1] == theirs[..own.len() - 1])
        })
    }

    /// The prediction for each row of `features`.
    #[inline]
    pub(crate) fn predictions<'a>(
        &'a self,
        block: usize,
        features: &'a Features,
    ) -> impl ExactSizeIterator<Item = f64> + 'a {
        self.layout.sets(block, features).map(|(set, values)| self.apply(set, values))
    }

    /// All predictions for `block` in `data`, instance after instance.
    pub(crate) fn all_predictions(&self, data: &Dataset, block: usize) -> Array1<f64> {
        let mut all = Vec::new();
        data.instances().iter().for_each(|instance| all.extend(self.predictions(block, &instance.features[block])));
        all.into()
    }

    /// The prediction of one `set` of coefficients from the features' `values`.
    #[inline]
    pub(crate) fn apply(&self, set: Range<usize>, values: &[f64]) -> f64 {
        let own = &self.coefficients[set];
        values.iter().zip(own).fold(own[values.len()], |sum, (value, coefficient)| sum + value * coefficient)
    }
}

impl Predictor for LinearModel {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        Ok(self.predictions(block, features).collect())
    }
}
