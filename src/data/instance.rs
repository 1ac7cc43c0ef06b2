//! One optimization problem's data.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::Array2;

/// One optimization problem: one day, say.
#[derive(Clone, Debug)]
pub struct Instance {
    /// How messages refer to it.
    pub name: String,
    /// The true [`Parameters`](crate::problem::Parameters). A predicted one that is not yet revealed is NaN.
    pub truth: Vec<Vec<f64>>,
    /// The features of each predicted parameter, in the [`Layout`](super::Layout)'s order.
    pub features: Vec<Features>,
}

impl Instance {
    /// An instance with a matrix for each predicted parameter: a row for each element, a column for each feature.
    pub fn new(name: impl ToString, truth: Vec<Vec<f64>>, features: Vec<Array2<f64>>) -> Self {
        Self { name: name.to_string(), truth, features: features.into_iter().map(Features::new).collect() }
    }

    /// Whether all true parameters are known.
    pub fn is_revealed(&self) -> bool {
        self.truth.iter().flatten().all(|value| !value.is_nan())
    }
}

/// The features of one predicted parameter in one instance.
#[derive(Clone, Debug)]
pub struct Features {
    values: Array2<f64>,
    /// Whose coefficients each row uses, where that is not the row's own position.
    owners: Option<Vec<usize>>,
    names: Option<Names>,
}

/// The names of some rows, by the columns that make them up.
#[derive(Clone, Debug)]
pub(crate) struct Names {
    /// Each column's texts.
    pub texts: Arc<[Vec<String>]>,
    /// Row after row, its text in each column.
    pub codes: Vec<u32>,
}

impl Features {
    /// Features with a row for each element. With per-element coefficients, row i belongs to element i.
    pub fn new(values: Array2<f64>) -> Self {
        let values = if values.is_standard_layout() { values } else { values.as_standard_layout().into_owned() };
        Self { values, owners: None, names: None }
    }

    /// The same rows, with other `values`.
    pub(crate) fn with_values(&self, values: Array2<f64>) -> Self {
        Self { values, owners: self.owners.clone(), names: self.names.clone() }
    }

    /// Says which of the layout's elements each row belongs to.
    pub fn owned_by(self, owners: Vec<usize>) -> Self {
        Self { owners: Some(owners), ..self }
    }

    /// Gives the rows their elements' names.
    pub(crate) fn named(self, names: Option<Names>) -> Self {
        Self { names, ..self }
    }

    /// The name of the element in `row`, if it has one.
    pub(crate) fn name(&self, row: usize) -> Option<String> {
        let Names { texts, codes } = self.names.as_ref()?;
        Some(texts.iter().zip(&codes[row * texts.len()..]).map(|(texts, &code)| &texts[code as usize]).join("/"))
    }

    /// A row for each element and a column for each feature.
    pub fn values(&self) -> &Array2<f64> {
        &self.values
    }

    /// The rows, as slices.
    #[inline]
    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[f64]> {
        let (all, (rows, width)) = (self.values.as_slice().expect("stored row by row"), self.values.dim());
        (0..rows).map(move |row| &all[row * width..(row + 1) * width])
    }

    /// The layout's element that each row belongs to.
    pub(crate) fn owners(&self) -> impl Iterator<Item = usize> {
        (0..self.values.nrows()).map(|row| self.owner(row))
    }

    /// The layout's element that `row` belongs to.
    #[inline]
    pub(crate) fn owner(&self, row: usize) -> usize {
        self.owners.as_ref().map_or(row, |owners| owners[row])
    }
}
