//! Steps that depend neither on the units or offsets of the features, nor on their correlation.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;

use crate::data::{Dataset, Rows};
use crate::model::{LinearModel, Scaling};
use crate::train::products::Standardized;

/// This is added to the variance in every direction. A faint one takes large coefficients, which other data may not
/// bear out.
const FAINT: f64 = 0.2;

/// One set of coefficients.
struct Set {
    block: usize,
    /// The position of its first coefficient in the block.
    first: usize,
    scaling: Scaling,
    correlations: Cholesky<f64, Dyn>,
}

pub(super) struct Whitening(Vec<Set>);

impl Whitening {
    pub fn of(data: &Dataset) -> Self {
        let mut sets = Vec::new();
        for (block, predicted) in data.layout().blocks().iter().enumerate() {
            let set = |(group, rows): (usize, Rows)| {
                let (width, count) = (predicted.features.len(), rows.targets.len());
                let columns = Standardized::new(rows, predicted.intercept);
                let products = columns.products(0..count) / count.max(1) as f64;
                let means = products.view((0, width), (width, 1)) * f64::from(predicted.intercept);
                let faint = DMatrix::identity(width, width) * FAINT;
                let correlations =
                    (products.view((0, 0), (width, width)) - &means * means.transpose() + faint).cholesky()?;
                (count > 0).then(|| Set {
                    block,
                    first: group * predicted.width(),
                    scaling: columns.centred(),
                    correlations,
                })
            };
            sets.par_extend(data.rows(block).into_par_iter().enumerate().filter_map(set));
        }
        Self(sets)
    }

    /// The model whose sets have the standardized slopes and intercept that `each` gives, times their block's unit.
    fn model(
        &self,
        like: &LinearModel,
        units: &[f64],
        mut each: impl FnMut(&Set) -> (DVector<f64>, f64),
    ) -> LinearModel {
        let mut model = LinearModel::zero(like.layout());
        for set in &self.0 {
            let ((slopes, intercept), has_intercept) = (each(set), like.layout().blocks()[set.block].intercept);
            let own = &mut model.block_mut(set.block)[set.first..=set.first + slopes.len()];
            let values = slopes.iter().copied().chain([intercept * f64::from(has_intercept)]);
            own.iter_mut().zip(values).for_each(|(own, value)| *own = value * units[set.block]);
            set.scaling.to_own_units(own);
        }
        model
    }

    /// The direction that gains most for how far it moves the predictions, given the `gains` of each coefficient.
    pub fn steepest(&self, gains: &LinearModel, units: &[f64]) -> LinearModel {
        self.model(gains, units, |set| {
            let (Scaling { means, factors }, own) = (&set.scaling, &gains.block(set.block)[set.first..]);
            let level = own[means.len()];
            let slopes = DVector::from_fn(means.len(), |at, _| (own[at] - means[at] * level) * factors[at]);
            (set.correlations.solve(&slopes), level)
        })
    }

    /// A random direction, which moves the level only where each element has its own.
    pub fn random(&self, like: &LinearModel, units: &[f64], random: &mut ChaCha8Rng) -> LinearModel {
        self.model(like, units, |set| {
            let noise = DVector::from_fn(set.scaling.means.len(), |_, _| random.sample(StandardNormal));
            let slopes = set.correlations.l_dirty().tr_solve_lower_triangular(&noise).unwrap_or(noise);
            let level: f64 = random.sample(StandardNormal);
            (slopes, level * f64::from(like.layout().blocks()[set.block].elements.is_some()))
        })
    }
}
