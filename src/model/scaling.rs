//! Standardized features, and the way back to the features' own units.

use ndarray::{Array1, Array2};

/// A column that varies by less than this share of its size is constant but for rounding.
const CONSTANT: f64 = 1e-13;

/// A shift and a factor for each feature that give it mean zero and variance one.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub(crate) struct Scaling {
    pub means: Vec<f64>,
    /// One over the standard deviation, or zero for a feature that tells nothing.
    pub factors: Vec<f64>,
}

impl Scaling {
    /// The scaling of the columns of `rows`. A model without an intercept cannot undo a shift, so it gets none.
    pub fn of(rows: &Array2<f64>, centre: bool) -> Self {
        let zero = || Array1::zeros(rows.ncols());
        // Measured from the first row, a constant column's mean is exact however large it is.
        let first = if centre && rows.nrows() > 0 { rows.row(0).to_owned() } else { zero() };
        let count = rows.nrows().max(1) as f64;
        // The mean of each column's distances from its entry of `centres`, or of their squares.
        let sums = |centres: &[f64], squares: bool| -> Vec<f64> {
            let mut sums = vec![0.0; rows.ncols()];
            for row in rows.rows() {
                for ((sum, value), centre) in sums.iter_mut().zip(row).zip(centres) {
                    *sum += (value - centre) * if squares { value - centre } else { 1.0 };
                }
            }
            sums.into_iter().map(|sum| sum / count).collect()
        };
        let means: Vec<f64> = match centre {
            true => sums(&first.to_vec(), false).iter().zip(&first).map(|(shift, first)| first + shift).collect(),
            false => zero().to_vec(),
        };
        let deviations = sums(&means, true).into_iter().map(f64::sqrt);
        let factor =
            |(deviation, mean): (f64, &f64)| if deviation > CONSTANT * mean.abs() { deviation.recip() } else { 0.0 };
        Self { factors: deviations.zip(&means).map(factor).collect(), means }
    }

    /// Standardizes `rows` in place.
    pub fn apply(&self, rows: &mut Array2<f64>) {
        for mut row in rows.rows_mut() {
            for ((value, mean), factor) in row.iter_mut().zip(&self.means).zip(&self.factors) {
                *value = (*value - mean) * factor;
            }
        }
    }

    /// One `row`, standardized.
    pub fn standardized(&self, row: &[f64]) -> Vec<f64> {
        row.iter().zip(&self.means).zip(&self.factors).map(|((value, mean), factor)| (value - mean) * factor).collect()
    }

    pub fn has_width(&self, features: usize) -> bool {
        self.means.len() == features && self.factors.len() == features
    }

    /// Turns coefficients of standardized features (the intercept last) into those of the features as they are.
    pub fn to_own_units(&self, coefficients: &mut [f64]) {
        let (intercept, slopes) = coefficients.split_last_mut().expect("there is always an intercept");
        for ((slope, mean), factor) in slopes.iter_mut().zip(&self.means).zip(&self.factors) {
            *slope *= factor;
            *intercept -= *slope * mean;
        }
    }

    /// The inverse of [`to_own_units`](Self::to_own_units). Constant features go into the intercept.
    pub fn to_standard_units(&self, coefficients: &mut [f64]) {
        let (intercept, slopes) = coefficients.split_last_mut().expect("there is always an intercept");
        for ((slope, mean), &factor) in slopes.iter_mut().zip(&self.means).zip(&self.factors) {
            *intercept += *slope * mean;
            *slope = if factor == 0.0 { 0.0 } else { *slope / factor };
        }
    }
}
