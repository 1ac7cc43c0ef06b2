//! Directions that do not depend on the units or offsets of the features, nor on their correlation.

use nalgebra::DMatrix;

use crate::data::Dataset;
use crate::model::{LinearModel, Scaling};
use crate::problem::dot;

/// Components with a variance below about this count as faint.
const FAINT: f64 = 0.2;

/// A change to one set of coefficients that moves its predictions by one, as a root mean square, or by less.
pub(super) struct Direction {
    pub block: usize,
    /// Whether it moves all predictions of its block alike.
    pub is_level: bool,
    /// The position of its first coefficient in the block.
    first: usize,
    coefficients: Vec<f64>,
}

impl Direction {
    /// `size` times this direction, in the layout of `model`.
    pub fn in_model(&self, model: &LinearModel, size: f64) -> LinearModel {
        let mut direction = LinearModel::zero(model.layout());
        self.add_to(&mut direction, size);
        direction
    }

    /// Moves `model` by `size` times this direction.
    pub fn add_to(&self, model: &mut LinearModel, size: f64) {
        let own = model.block_mut(self.block)[self.first..].iter_mut();
        own.zip(&self.coefficients).for_each(|(own, value)| *own += size * value);
    }

    /// The slope along it of a loss whose slope in each coefficient is that of `gradient`.
    pub fn slope_of(&self, gradient: &LinearModel) -> f64 {
        dot(&self.coefficients, &gradient.block(self.block)[self.first..])
    }
}

/// For each set of coefficients, the principal components of its standardized features, and its intercept.
pub(super) fn decorrelated(data: &Dataset) -> Vec<Direction> {
    let mut directions = Vec::new();
    for (block, predicted) in data.layout().blocks().iter().enumerate() {
        let features = predicted.features.len();
        for (group, mut rows) in data.rows(block).into_iter().enumerate().filter(|(_, rows)| !rows.targets.is_empty()) {
            let scaling = Scaling::of(&rows.features, predicted.intercept);
            scaling.apply(&mut rows.features);
            let mut add = |mut coefficients: Vec<f64>, is_level: bool| {
                scaling.to_own_units(&mut coefficients);
                directions.push(Direction { block, is_level, first: group * predicted.width(), coefficients });
            };
            if predicted.intercept {
                add([vec![0.0; features], vec![1.0]].concat(), predicted.elements.is_none());
            }
            if features == 0 {
                continue;
            }
            let correlations = rows.features.t().dot(&rows.features) / rows.targets.len() as f64;
            let eigen = DMatrix::from_row_iterator(features, features, correlations).symmetric_eigen();
            let mut components: Vec<_> = eigen.eigenvalues.iter().zip(eigen.eigenvectors.column_iter()).collect();
            components.sort_by(|a, b| b.0.total_cmp(a.0));
            // Constant and collinear features leave components without variance.
            for (variance, component) in components.into_iter().filter(|&(&variance, _)| variance > 1e-9) {
                // A faint component takes large coefficients, which other data may not bear out.
                let length = (variance + FAINT).sqrt();
                add(component.iter().map(|weight| weight / length).chain([0.0]).collect(), false);
            }
        }
    }
    directions
}
