//! The base predictors of a stack, for one parameter.

use indexmap::IndexSet;
use ndarray::{Array2, ArrayView2, Axis, concatenate};
use serde::{Deserialize, Serialize};

use super::{Link, Tree};
use crate::data::{Features, Predicted};
use crate::problem::dot;

/// The most known elements that stand in for a new one.
const STAND_INS: usize = 64;

/// Boosted trees, whose prediction is `start` plus all of theirs.
#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Boosted {
    pub start: f64,
    pub trees: Vec<Tree>,
}

impl Boosted {
    fn predict(&self, inputs: &Array2<f64>) -> Vec<f64> {
        let mut sums = vec![self.start; inputs.nrows()];
        self.trees.iter().for_each(|tree| tree.add_to(&mut sums, inputs));
        sums
    }
}

/// One base predictor. Coefficients are laid out as in a block of a linear model.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub(crate) enum Base {
    Ridge(Vec<f64>),
    Linked {
        link: Link,
        coefficients: Vec<f64>,
    },
    Trees(Boosted),
    /// Trees for the logarithm of the size of the error.
    Spread(Boosted),
}

impl Base {
    /// What the head calls its prediction.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Ridge(_) => "@ridge",
            Self::Linked { .. } => "@linked",
            Self::Trees(_) => "@trees",
            Self::Spread(_) => "@spread",
        }
    }
}

/// The base predictors, in order. Trees also read the predictions of those before them.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Bases {
    /// The trees know an element by its place in this list, or else by its place in the instance.
    pub elements: IndexSet<String>,
    pub each: Vec<Base>,
}

impl Bases {
    /// Whether they can predict `predicted`, which those from a damaged file may not.
    pub fn is_sound(&self, predicted: &Predicted) -> bool {
        self.each.iter().enumerate().all(|(before, base)| match base {
            Base::Ridge(coefficients) | Base::Linked { coefficients, .. } => {
                coefficients.len() == predicted.groups() * predicted.width()
            }
            Base::Trees(own) | Base::Spread(own) => {
                own.trees.iter().all(|tree| tree.is_sound(2 * (predicted.features.len() + before) + 1))
            }
        })
    }

    /// A column with each one's predictions for the rows of `features`.
    pub fn predict(&self, predicted: &Predicted, features: &Features) -> Array2<f64> {
        let mut columns = Array2::zeros((features.rows().len(), 0));
        for base in &self.each {
            let through = |trees| self.through(trees, features, columns.view());
            let column: Vec<f64> = match base {
                Base::Ridge(coefficients) => linear(coefficients, predicted, features).collect(),
                Base::Linked { link, coefficients } => {
                    linear(coefficients, predicted, features).map(|value| link.target(value)).collect()
                }
                Base::Trees(trees) => through(trees),
                Base::Spread(trees) => through(trees).into_iter().map(f64::exp).collect(),
            };
            columns.push_column(ndarray::aview1(&column)).expect("a prediction for each row");
        }
        columns
    }

    /// The predictions of `trees`. An element that they have not seen gets their mean over the known ones.
    fn through(&self, trees: &Boosted, features: &Features, earlier: ArrayView2<'_, f64>) -> Vec<f64> {
        let (inputs, known) = (self.inputs(features, earlier), self.elements.len());
        let mut predictions = trees.predict(&inputs);
        let is_new = |&row: &usize| known > 0 && features.name(row).is_some_and(|name| !self.elements.contains(&name));
        for row in (0..inputs.nrows()).filter(is_new) {
            let (count, last) = (known.min(STAND_INS), inputs.ncols() - 1);
            let cell = |(at, column)| if column == last { (at * known / count) as f64 } else { inputs[[row, column]] };
            predictions[row] =
                trees.predict(&Array2::from_shape_fn((count, last + 1), cell)).iter().sum::<f64>() / count as f64;
        }
        predictions
    }

    /// What trees read: the features and the `earlier` predictions, each of those less its mean over the instance, and
    /// the element.
    pub fn inputs(&self, features: &Features, earlier: ArrayView2<'_, f64>) -> Array2<f64> {
        let own = concatenate![Axis(1), *features.values(), earlier];
        let (rows, width) = own.dim();
        let mut inputs = Array2::zeros((rows, 2 * width + 1));
        for (column, values) in own.columns().into_iter().enumerate() {
            // Measured from the first row, a feature of the whole instance leaves exactly zero.
            let mean = values.iter().map(|value| value - values[0]).sum::<f64>() / rows as f64;
            for (row, &value) in values.iter().enumerate() {
                (inputs[[row, column]], inputs[[row, width + column]]) = (value, value - values[0] - mean);
            }
        }
        for (row, element) in inputs.column_mut(2 * width).iter_mut().enumerate() {
            *element = features.name(row).and_then(|name| self.elements.get_index_of(&name)).unwrap_or(row) as f64;
        }
        inputs
    }
}

/// The predictions of one block's `coefficients` for the rows of `features`.
fn linear<'a>(coefficients: &'a [f64], predicted: &'a Predicted, features: &'a Features) -> impl Iterator<Item = f64> {
    features.rows().enumerate().map(|(row, values)| {
        let own = &coefficients[predicted.group(features, row) * predicted.width()..];
        own[values.len()] + dot(values, &own[..values.len()])
    })
}
