//! The linear model over standardized features, laid out so that its passes vectorize.

use crate::data::{Dataset, Features, Predicted};
use crate::model::{LinearModel, Scaling};

/// One predicted parameter.
struct Block {
    /// Where its weights start. They go feature by feature, the intercept last, with one for each group.
    start: usize,
    features: usize,
    intercept: bool,
    scalings: Vec<Scaling>,
    /// What a prediction of one stands for.
    unit: f64,
}

/// One instance's features for one block, column by column.
struct Matrix {
    rows: usize,
    columns: Vec<f64>,
    /// Each row's group, unless that is 0 for all rows or i for row i.
    groups: Option<Vec<usize>>,
}

pub(super) struct Standardized {
    data: Dataset,
    blocks: Vec<Block>,
    instances: Vec<Vec<Matrix>>,
}

impl Standardized {
    /// `units` has, for each block, what a prediction of one stands for.
    pub fn new(data: &Dataset, units: &[f64]) -> Self {
        let layout = data.layout();
        let block = |(block, predicted): (usize, &Predicted)| Block {
            start: layout.range(block).start,
            features: predicted.features.len(),
            intercept: predicted.intercept,
            scalings: data.rows(block).iter().map(|rows| Scaling::of(&rows.features, predicted.intercept)).collect(),
            unit: units[block],
        };
        let blocks: Vec<Block> = layout.blocks().iter().enumerate().map(block).collect();
        let matrix = |(index, features): (usize, &Features)| {
            let (block, rows) = (&blocks[index], features.rows().len());
            let groups: Vec<usize> = (0..rows).map(|row| layout.blocks()[index].group(features, row)).collect();
            let mut columns = vec![0.0; rows * block.features];
            for (row, values) in features.rows().enumerate() {
                let Scaling { means, factors } = &block.scalings[groups[row]];
                (0..block.features).for_each(|feature| {
                    columns[feature * rows + row] = (values[feature] - means[feature]) * factors[feature]
                });
            }
            let regular = block.scalings.len() == 1 || groups.iter().copied().eq(0..block.scalings.len());
            Matrix { rows, columns, groups: (!regular).then_some(groups) }
        };
        let instances = data
            .instances()
            .iter()
            .map(|instance| instance.features.iter().enumerate().map(matrix).collect())
            .collect();
        Self { data: data.clone(), blocks, instances }
    }

    /// For each weight, how many features its block has, or `None` for an intercept that stays at zero.
    pub fn fan_ins(&self) -> impl Iterator<Item = Option<usize>> {
        self.blocks.iter().flat_map(|block| {
            let fan_in = move |feature: usize| (feature < block.features || block.intercept).then_some(block.features);
            (0..=block.features).flat_map(move |feature| std::iter::repeat_n(fan_in(feature), block.scalings.len()))
        })
    }

    /// The predictions of `weights` for instance number `at`, block after block.
    pub fn predict(&self, weights: &[f64], at: usize, predictions: &mut Vec<f64>) {
        predictions.clear();
        for (block, matrix) in self.blocks.iter().zip(&self.instances[at]) {
            let (first, groups) = (predictions.len(), block.scalings.len());
            let own = |feature: usize| &weights[block.start + feature * groups..][..groups];
            let group = |row: usize| matrix.groups.as_ref().map_or(row.min(groups - 1), |groups| groups[row]);
            predictions.extend((0..matrix.rows).map(|row| own(block.features)[group(row)]));
            let sums = &mut predictions[first..];
            for (feature, column) in matrix.columns.chunks_exact(matrix.rows.max(1)).enumerate() {
                let pairs = sums.iter_mut().zip(column);
                match (&matrix.groups, own(feature)) {
                    (Some(groups), own) => {
                        pairs.zip(groups).for_each(|((sum, value), &group)| *sum += value * own[group])
                    }
                    (None, &[shared]) => pairs.for_each(|(sum, value)| *sum += value * shared),
                    (None, own) => pairs.zip(own).for_each(|((sum, value), weight)| *sum += value * weight),
                }
            }
            sums.iter_mut().for_each(|sum| *sum *= block.unit);
        }
    }

    /// Adds to `gradient` the gradient in the weights, given the `slopes` in the predictions for instance number `at`.
    pub fn accumulate(&self, at: usize, mut slopes: &[f64], gradient: &mut [f64]) {
        for (block, matrix) in self.blocks.iter().zip(&self.instances[at]) {
            let own_slopes;
            (own_slopes, slopes) = slopes.split_at(matrix.rows);
            let groups = block.scalings.len();
            let mut own = gradient[block.start..][..(block.features + 1) * groups].chunks_exact_mut(groups);
            for (column, own) in matrix.columns.chunks_exact(matrix.rows.max(1)).zip(&mut own) {
                let products = own_slopes.iter().zip(column).map(|(slope, value)| block.unit * slope * value);
                match (&matrix.groups, own) {
                    (Some(groups), own) => products.zip(groups).for_each(|(product, &group)| own[group] += product),
                    (None, [shared]) => {
                        *shared += block.unit * ndarray::aview1(own_slopes).dot(&ndarray::aview1(column))
                    }
                    (None, own) => products.zip(own).for_each(|(product, sum)| *sum += product),
                }
            }
            match (&matrix.groups, own.next().filter(|_| block.intercept)) {
                (_, None) => {}
                (Some(groups), Some(own)) => {
                    own_slopes.iter().zip(groups).for_each(|(slope, &group)| own[group] += block.unit * slope)
                }
                (None, Some([shared])) => *shared += block.unit * ndarray::aview1(own_slopes).sum(),
                (None, Some(own)) => own_slopes.iter().zip(own).for_each(|(slope, sum)| *sum += block.unit * slope),
            }
        }
    }

    /// The model that `weights` stand for, in the features' own units.
    pub fn model(&self, weights: &[f64]) -> LinearModel {
        let mut model = LinearModel::zero(self.data.layout());
        for (index, block) in self.blocks.iter().enumerate() {
            for (group, own) in model.block_mut(index).chunks_mut(block.features + 1).enumerate() {
                own.iter_mut()
                    .enumerate()
                    .for_each(|(feature, value)| *value = block.unit * weights[block.position(feature, group)]);
                block.scalings[group].to_own_units(own);
            }
        }
        model
    }

    /// The inverse of [`model`](Self::model).
    pub fn weights(&self, model: &LinearModel) -> Vec<f64> {
        let (mut model, mut weights) = (model.clone(), vec![0.0; model.coefficients().len()]);
        for (index, block) in self.blocks.iter().enumerate() {
            for (group, own) in model.block_mut(index).chunks_mut(block.features + 1).enumerate() {
                block.scalings[group].to_standard_units(own);
                own.iter()
                    .enumerate()
                    .for_each(|(feature, value)| weights[block.position(feature, group)] = value / block.unit);
            }
        }
        weights
    }
}

impl Block {
    fn position(&self, feature: usize, group: usize) -> usize {
        self.start + feature * self.scalings.len() + group
    }
}
