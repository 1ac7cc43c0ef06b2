//! A multi-layer perceptron with ReLU units.

use std::iter::once;

use itertools::Itertools;
use ndarray::linalg::general_mat_mul;
use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, s};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};

use super::Scaling;
use crate::data::Rows;

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Network {
    scaling: Scaling,
    target_mean: f64,
    target_deviation: f64,
    /// The widths of the layers, from the features to the one output.
    widths: Vec<usize>,
    /// For each layer a row of weights for each input, then a row of biases.
    pub weights: Vec<f64>,
}

impl Network {
    /// An untrained network for `rows`, with `hidden` layers of these widths.
    pub fn new(rows: &Rows, hidden: &[usize], random: &mut ChaCha8Rng) -> Self {
        let widths: Vec<usize> = once(rows.features.ncols()).chain(hidden.iter().copied()).chain([1]).collect();
        Self {
            scaling: Scaling::of(&rows.features, true),
            target_mean: rows.targets.mean().unwrap_or(0.0),
            target_deviation: rows.targets.std(0.0),
            weights: initial_weights(&widths, random),
            widths,
        }
    }

    pub fn is_sound(&self, features: usize) -> bool {
        let size = self.widths.iter().tuple_windows().try_fold(0_usize, |sum, (&inputs, &outputs)| {
            sum.checked_add(inputs.checked_add(1)?.checked_mul(outputs)?)
        });
        let ends_fit = self.widths.len() > 1 && self.widths[0] == features && self.widths.last() == Some(&1);
        ends_fit && size == Some(self.weights.len()) && self.scaling.has_width(features)
    }

    pub fn predict(&self, features: &[f64]) -> f64 {
        let input = Array1::from(self.scaling.standardized(features)).insert_axis(Axis(0));
        self.target_mean + self.target_deviation * self.activations(input)[self.widths.len() - 1][[0, 0]]
    }

    pub fn standardized(&self, Rows { mut features, targets, .. }: Rows) -> (Array2<f64>, Array1<f64>) {
        self.scaling.apply(&mut features);
        (features, (targets - self.target_mean) / self.target_deviation.max(f64::MIN_POSITIVE))
    }

    /// Each layer's place in `weights`, with its shape.
    fn layers(&self) -> Vec<(std::ops::Range<usize>, (usize, usize))> {
        let mut end = 0;
        let layer = |(&inputs, &outputs): (&usize, &usize)| {
            end += (inputs + 1) * outputs;
            (end - (inputs + 1) * outputs..end, (inputs + 1, outputs))
        };
        self.widths.iter().tuple_windows().map(layer).collect()
    }

    /// The input and what each layer makes of it.
    fn activations(&self, input: Array2<f64>) -> Vec<Array2<f64>> {
        let mut activations = vec![input];
        for (layer, (range, shape)) in self.layers().into_iter().enumerate() {
            let weights = ArrayView2::from_shape(shape, &self.weights[range]).expect("the layer's shape");
            let sums = activations[layer].dot(&weights.slice(s![..-1, ..])) + weights.row(shape.0 - 1);
            activations.push(if layer + 2 < self.widths.len() { sums.mapv_into(|sum| sum.max(0.0)) } else { sums });
        }
        activations
    }

    /// Half the mean squared error.
    pub fn error(&self, input: Array2<f64>, targets: &Array1<f64>) -> f64 {
        let errors = &self.activations(input)[self.widths.len() - 1].column(0) - targets;
        errors.dot(&errors) / (2 * targets.len()) as f64
    }

    /// The gradient of [`error`](Self::error) in the weights.
    pub fn gradient(&self, input: Array2<f64>, targets: &Array1<f64>, gradient: &mut [f64]) {
        let activations = self.activations(input);
        let mut back =
            (&activations[self.widths.len() - 1] - &targets.view().insert_axis(Axis(1))) / targets.len() as f64;
        for (layer, (range, shape)) in self.layers().into_iter().enumerate().rev() {
            let mut own = ArrayViewMut2::from_shape(shape, &mut gradient[range.clone()]).expect("the layer's shape");
            general_mat_mul(1.0, &activations[layer].t(), &back, 0.0, &mut own.slice_mut(s![..-1, ..]));
            own.row_mut(shape.0 - 1).assign(&back.sum_axis(Axis(0)));
            if layer > 0 {
                let weights = ArrayView2::from_shape(shape, &self.weights[range]).expect("the layer's shape");
                back = back.dot(&weights.slice(s![..-1, ..]).t());
                back.zip_mut_with(&activations[layer], |slope, &active| {
                    *slope = if active > 0.0 { *slope } else { 0.0 }
                });
            }
        }
    }
}

/// Uniform within ±√(6 / (inputs + outputs)), after Glorot and Bengio.
fn initial_weights(widths: &[usize], random: &mut ChaCha8Rng) -> Vec<f64> {
    let mut weights = Vec::new();
    for (&inputs, &outputs) in widths.iter().tuple_windows() {
        let bound = (6.0 / (inputs + outputs) as f64).sqrt();
        weights.extend((0..(inputs + 1) * outputs).map(|_| random.random_range(-bound..bound)));
    }
    weights
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn gradient_matches_finite_differences() {
        let mut random = ChaCha8Rng::seed_from_u64(1);
        let input = Array2::from_shape_fn((7, 3), |_| random.random_range(-1.0..1.0));
        let targets = Array1::from_shape_fn(7, |_| random.random_range(-1.0..1.0));
        let widths = vec![3, 5, 4, 1];
        let weights = initial_weights(&widths, &mut random);
        let network =
            Network { scaling: Scaling::of(&input, true), target_mean: 0.0, target_deviation: 1.0, widths, weights };
        let mut gradient = network.weights.clone();
        network.gradient(input.clone(), &targets, &mut gradient);
        for (index, slope) in gradient.into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut moved = network.clone();
                moved.weights[index] += step;
                moved.error(input.clone(), &targets)
            });
            assert!((slope - (above - below) / 2e-6).abs() < 1e-7, "weight {index}");
        }
    }
}
