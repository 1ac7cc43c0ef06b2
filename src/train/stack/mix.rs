//! The best weighted mean of a few predictors.

use itertools::Itertools;
use nalgebra::{DMatrix, DVector};
use ndarray::{Array1, Array2, Axis, aview1, s};

use super::aim::COMMON;

/// A weighted mean of predictors.
pub(super) struct Mix {
    /// None is negative, and they add up to one.
    pub weights: Vec<f64>,
    /// The share of the first predictor's absolute error that it saves.
    pub gain: f64,
}

impl Mix {
    /// That of `columns` with the least error, for instances whose rows begin at `starts`.
    pub fn of(columns: &Array2<f64>, truth: &Array1<f64>, starts: &[usize]) -> Self {
        let (errors, count) = (centred_errors(columns, truth, starts), columns.ncols());
        // These squares count large errors in proportion, as a few would otherwise decide alone.
        let sizes = errors.map_axis(Axis(1), |row| row.dot(&row).sqrt().sqrt().max(f64::MIN_POSITIVE));
        let weighed = &errors / &sizes.insert_axis(Axis(1));
        let products = weighed.t().dot(&weighed);
        let alone =
            |only: usize| (products[[only, only]], (0..count).map(|column| f64::from(column == only)).collect());
        // There are at most three, so every subset is tried.
        let among = |subset: Vec<usize>| {
            let own = DMatrix::from_fn(subset.len(), subset.len(), |a, b| products[[subset[a], subset[b]]]);
            let shares = own.cholesky()?.solve(&DVector::repeat(subset.len(), 1.0));
            let mut weights = vec![0.0; count];
            subset.iter().zip(&shares).for_each(|(&column, share)| weights[column] = share / shares.sum());
            weights.iter().all(|&weight| weight >= 0.0).then_some((shares.sum().recip(), weights))
        };
        let mixed = (0..count).powerset().filter(|subset| subset.len() > 1).filter_map(among);
        let (_, weights) = (0..count).map(alone).chain(mixed).min_by(|a, b| a.0.total_cmp(&b.0)).expect("a column");
        // The squares flatter any mix, even one with a noisy copy, so the gain is measured without them.
        let gain = 1.0 - errors.dot(&aview1(&weights)).abs().sum() / errors.column(0).abs().sum();
        Self { weights, gain }
    }
}

/// The errors, without the level that the head sets anyway.
fn centred_errors(columns: &Array2<f64>, truth: &Array1<f64>, starts: &[usize]) -> Array2<f64> {
    let mut errors = columns - &truth.view().insert_axis(Axis(1));
    errors -= &errors.mean_axis(Axis(0)).expect("there are rows");
    for (&start, &end) in starts.iter().tuple_windows().filter(|(start, end)| *end - *start > 1) {
        let mut own = errors.slice_mut(s![start..end, ..]);
        own -= &(own.mean_axis(Axis(0)).expect("there are rows") * COMMON);
    }
    errors
}
