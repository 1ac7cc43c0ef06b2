//! The sums of products of a regression's columns, and the few directions that its solution needs.

use std::ops::Range;

use nalgebra::{DMatrix, DVector, Dyn, SymmetricEigen};
use ndarray::{Array2, Axis, s};

use crate::data::Rows;
use crate::model::Scaling;

/// Up to so many features, plain dense algebra is as fast as any.
const NARROW: usize = 32;
/// Products skip the zeros if at most this share of the values are not zero.
const SPARSE: f64 = 0.1;
/// The relative residual at which the directions found are enough.
const RESIDUAL: f64 = 1e-11;

/// The standardized features, then ones, then the centred targets.
pub(super) struct Standardized {
    columns: Array2<f64>,
    /// What made the features. It leaves sparse ones uncentred, so that their zeros stay.
    pub scaling: Scaling,
    means: Vec<f64>,
    pub target_mean: f64,
    is_sparse: bool,
}

impl Standardized {
    pub fn new(Rows { mut features, targets, .. }: Rows, intercept: bool) -> Self {
        let (mut scaling, (rows, width)) = (Scaling::of(&features, intercept), features.dim());
        let (means, mut filled) = (scaling.means.clone(), vec![0; if width > NARROW { width } else { 0 }]);
        for row in features.rows() {
            filled.iter_mut().zip(row).for_each(|(count, &value)| *count += usize::from(value != 0.0));
        }
        let is_sparse = width > NARROW && filled.iter().sum::<usize>() as f64 <= SPARSE * features.len() as f64;
        for (mean, _) in scaling.means.iter_mut().zip(filled).filter(|&(_, count)| is_sparse && 2 * count <= rows) {
            *mean = 0.0;
        }
        scaling.apply(&mut features);
        let target_mean = targets.mean().filter(|_| intercept).unwrap_or(0.0);
        let mut columns = Array2::ones((rows, width + 2));
        columns.slice_mut(s![.., ..width]).assign(&features);
        columns.column_mut(width + 1).assign(&(targets - target_mean));
        Self { columns, scaling, means, target_mean, is_sparse }
    }

    /// The scaling that centres every feature.
    pub fn centred(self) -> Scaling {
        Scaling { means: self.means, ..self.scaling }
    }

    /// The products of each two columns, summed over `rows`.
    pub fn products(&self, rows: Range<usize>) -> DMatrix<f64> {
        let (part, width) = (self.columns.slice_axis(Axis(0), rows.into()), self.columns.ncols());
        if !self.is_sparse {
            return DMatrix::from_row_iterator(width, width, part.t().dot(&part));
        }
        let mut products = DMatrix::zeros(width, width);
        for row in part.rows() {
            let entries: Vec<(usize, f64)> = row.iter().copied().enumerate().filter(|entry| entry.1 != 0.0).collect();
            itertools::iproduct!(&entries, &entries).for_each(|(a, b)| products[(b.0, a.0)] += a.1 * b.1);
        }
        products
    }
}

/// Eigenvalues and eigenvectors that solve (`matrix` + λ) x = `target`, for any λ of at `least` so much.
///
/// For a wide matrix they are those within the few directions that Lanczos's method needs, which saves the cube of
/// the width.
pub(super) fn spectrum(matrix: DMatrix<f64>, target: &DVector<f64>, least: f64) -> (DVector<f64>, DMatrix<f64>) {
    let width = matrix.nrows();
    let parts = |SymmetricEigen { eigenvalues, eigenvectors }: SymmetricEigen<f64, Dyn>| (eigenvalues, eigenvectors);
    if width <= NARROW {
        return parts(matrix.symmetric_eigen());
    }
    let (mut basis, mut diagonal, mut beside) = (DMatrix::zeros(width, width), Vec::new(), Vec::new());
    let (mut next, mut pivot, mut residual) = (target.try_normalize(0.0), 1.0, 1.0);
    let floor = 1e-13 * matrix.diagonal().max();
    while let Some(vector) = next.filter(|_| residual > RESIDUAL && diagonal.len() < width) {
        basis.set_column(diagonal.len(), &vector);
        let mut image = &matrix * &vector;
        diagonal.push(image.dot(&vector));
        // Twice, as rounding undoes some of the first.
        let known = basis.columns(0, diagonal.len());
        (0..2).for_each(|_| image -= known * known.tr_mul(&image));
        pivot = diagonal[diagonal.len() - 1] + least - beside.last().map_or(0.0, |last: &f64| last * last / pivot);
        beside.push(image.norm());
        residual *= (image.norm() / pivot).abs();
        next = image.try_normalize(floor);
    }
    let size = diagonal.len().max(1);
    let entry = |row: usize, column: usize| match row.abs_diff(column) {
        0 => diagonal.get(row).copied().unwrap_or(0.0),
        1 => beside[row.min(column)],
        _ => 0.0,
    };
    let (values, vectors) = parts(DMatrix::from_fn(size, size, entry).symmetric_eigen());
    (values, basis.columns(0, size) * vectors)
}
