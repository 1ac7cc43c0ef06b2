//! Ridge regression on standardized features, and the constant predictor.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use super::products::{Standardized, spectrum};
use crate::data::{Dataset, Folds, Rows};
use crate::error::Result;
use crate::model::{LinearModel, Scaling};

const FOLDS: usize = 5;

/// The model that predicts the training mean.
pub(super) fn constant(data: &Dataset) -> LinearModel {
    let mut model = LinearModel::zero(data.layout());
    for (block, predicted) in data.layout().blocks().iter().enumerate() {
        let mut targets = vec![Vec::new(); predicted.groups()];
        for instance in data.instances() {
            let truth = instance.truth[data.layout().parameters()[block]].iter().enumerate();
            truth.for_each(|(row, &target)| targets[predicted.group(&instance.features[block], row)].push(target));
        }
        for (own, targets) in model.block_mut(block).chunks_mut(predicted.width()).zip(targets) {
            own[own.len() - 1] = ndarray::aview1(&targets).mean().unwrap_or(0.0);
        }
    }
    model
}

/// Minimizes the squared error plus `strength` times the squared coefficients of the standardized features.
///
/// Without a strength, each parameter's is chosen by five-fold cross-validation over whole instances. The strength
/// is returned too, if all parameters have the same.
pub(crate) fn ridge(data: &Dataset, strength: Option<f64>) -> Result<(LinearModel, Option<f64>)> {
    let (model, strengths) = ridge_on(data, &Strengths::all(data, strength), |_, target| target)?;
    Ok((model, strengths.0.into_iter().all_equal_value().ok().flatten()))
}

/// The strength for each predicted parameter, unless it is to be chosen.
#[derive(Clone)]
pub(super) struct Strengths(Vec<Option<f64>>);

impl Strengths {
    pub fn all(data: &Dataset, strength: Option<f64>) -> Self {
        Self(vec![strength; data.layout().blocks().len()])
    }
}

/// [`ridge`] on each block's targets as `transform` gives them, with the strengths that it used.
pub(super) fn ridge_on(
    data: &Dataset,
    strengths: &Strengths,
    transform: impl Fn(usize, f64) -> f64 + Send + Sync + 'static,
) -> Result<(LinearModel, Strengths)> {
    let strengths = strengths.clone();
    data.regress(move |data| fit(data, strengths, &transform))
}

fn fit(
    data: &Dataset,
    mut strengths: Strengths,
    transform: &(dyn Fn(usize, f64) -> f64 + Sync),
) -> (LinearModel, Strengths) {
    let mut model = LinearModel::zero(data.layout());
    let folds = Folds::dealt(data.len(), FOLDS, FOLDS);
    for (block, predicted) in data.layout().blocks().iter().enumerate() {
        let groups: Vec<Regression> = data
            .rows(block)
            .into_par_iter()
            .map(|rows| Rows { targets: rows.targets.mapv(|target| transform(block, target)), ..rows })
            .map(|rows| Regression::new(rows, predicted.intercept, &folds))
            .collect();
        let strength = *strengths.0[block].get_or_insert_with(|| cross_validate(&groups));
        for (own, group) in model.block_mut(block).chunks_mut(predicted.width()).zip(&groups) {
            own.copy_from_slice(&group.coefficients(strength));
        }
    }
    (model, strengths)
}

fn cross_validate(groups: &[Regression]) -> f64 {
    let rows = groups.iter().map(|group| group.rows).sum::<usize>().div_ceil(groups.len());
    // From next to nothing up to a strength that leaves little but the intercept.
    let strengths: Vec<f64> =
        (-12..=4).map(|half_decades| rows as f64 * 10_f64.powf(f64::from(half_decades) / 2.0)).collect();
    let errors: Vec<Vec<f64>> = groups.par_iter().map(|group| group.held_out_errors(&strengths)).collect();
    let error = |at: usize| errors.iter().map(|errors| errors[at]).sum::<f64>();
    (0..strengths.len()).min_by(|&a, &b| error(a).total_cmp(&error(b))).map_or(0.0, |at| strengths[at])
}

/// One set of coefficients' regression, as sums of products.
struct Regression {
    scaling: Scaling,
    intercept: bool,
    target_mean: f64,
    rows: usize,
    /// For each fold, the products of the columns: standardized features, one, the centred target.
    folds: Vec<DMatrix<f64>>,
}

impl Regression {
    fn new(mut rows: Rows, intercept: bool, folds: &Folds) -> Self {
        let instances = std::mem::take(&mut rows.instances);
        let columns = Standardized::new(rows, intercept);
        // Each fold is one run of instances, and so of rows.
        let first = |fold: usize| instances.partition_point(|&instance| folds.of(instance) < fold);
        let folds = (0..FOLDS).into_par_iter().map(|fold| columns.products(first(fold)..first(fold + 1))).collect();
        Self { scaling: columns.scaling, intercept, target_mean: columns.target_mean, rows: instances.len(), folds }
    }

    fn total(&self) -> DMatrix<f64> {
        self.folds.iter().skip(1).fold(self.folds[0].clone(), |sum, fold| sum + fold)
    }

    /// For each of the increasing `strengths`, the slopes, the intercept and −1: the weights that turn the columns into residuals.
    fn solve(&self, products: &DMatrix<f64>, strengths: &[f64]) -> Vec<DVector<f64>> {
        let width = products.nrows() - 2;
        let count = products[(width, width)];
        let means = products.column(width) * if self.intercept && count > 0.0 { count.recip() } else { 0.0 };
        let centred = products - &means * means.transpose() * count;
        let (target, least) = (centred.column(width + 1).rows(0, width).into_owned(), strengths[0]);
        let eigen = (width > 0).then(|| spectrum(centred.view((0, 0), (width, width)).into_owned(), &target, least));
        let one = |&strength: &f64| {
            let mut weights = DVector::zeros(width + 2);
            if let Some((values, vectors)) = &eigen {
                // Directions in which the features do not vary get no weight.
                let floor = 1e-12 * count;
                let inverse = values.map(|value| if value > floor { (value + strength).recip() } else { 0.0 });
                weights.rows_mut(0, width).copy_from(&(vectors * vectors.tr_mul(&target).component_mul(&inverse)));
            }
            weights[width + 1] = -1.0;
            weights[width] = -weights.dot(&means);
            weights
        };
        strengths.iter().map(one).collect()
    }

    fn held_out_errors(&self, strengths: &[f64]) -> Vec<f64> {
        let (total, mut errors) = (self.total(), vec![0.0; strengths.len()]);
        for fold in &self.folds {
            for (error, weights) in errors.iter_mut().zip(self.solve(&(&total - fold), strengths)) {
                *error += (fold * &weights).dot(&weights);
            }
        }
        errors
    }

    fn coefficients(&self, strength: f64) -> Vec<f64> {
        let weights = self.solve(&self.total(), &[strength]).remove(0);
        let mut coefficients = weights.as_slice()[..weights.len() - 1].to_vec();
        *coefficients.last_mut().expect("the intercept") += self.target_mean;
        self.scaling.to_own_units(&mut coefficients);
        coefficients
    }
}
