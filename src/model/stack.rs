//! A linear head over base predictors.

use std::sync::Arc;

use itertools::Itertools;
use ndarray::{Array2, ArrayView2, Axis, concatenate};

use super::{Base, Bases, LinearModel};
use crate::data::{Dataset, Features, Layout, Predicted, Predictor};
use crate::error::Result;
use crate::message::rounded;

/// For each predicted parameter, some base predictors and a linear model of their predictions and the plain features.
#[derive(Clone)]
pub struct Stack {
    layout: Arc<Layout>,
    bases: Vec<Arc<Bases>>,
    head: LinearModel,
}

impl Stack {
    /// The stack of `bases` for each block of `layout`, with a head that predicts zero.
    pub(crate) fn new(layout: &Arc<Layout>, bases: Vec<Arc<Bases>>) -> Self {
        let block = |(predicted, bases): (&Predicted, &Arc<Bases>)| {
            let mut features = if reads_features(predicted) { predicted.features.clone() } else { Vec::new() };
            for base in &bases.each {
                let mut names = (0..).map(|more| "@".repeat(more) + base.name());
                features.extend(names.find(|name| !predicted.features.contains(name)));
            }
            Predicted { intercept: predicted.intercept, ..Predicted::new(&predicted.name, features) }
        };
        let head = LinearModel::zero(&layout.with_blocks(layout.blocks().iter().zip(&bases).map(block).collect()));
        Self { layout: layout.clone(), bases, head }
    }

    /// The same bases under another `head` of the same layout.
    pub(crate) fn under(&self, head: LinearModel) -> Self {
        Self { head, ..self.clone() }
    }

    /// What it predicts, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The head. Its features are the plain ones, unless each element has its own coefficients, and then the bases.
    pub fn head(&self) -> &LinearModel {
        &self.head
    }

    /// `data` with the features that the head reads.
    pub fn head_data(&self, data: &Dataset) -> Result<Dataset> {
        data.with_features(self.head.layout(), |_, instance, block| {
            self.head_features(block, &instance.features[block])
        })
    }

    /// The head that predicts as the `linear` model does, if the head reads the plain features.
    pub(crate) fn head_like(&self, linear: &LinearModel) -> Option<LinearModel> {
        let mut head = LinearModel::zero(self.head.layout());
        for block in 0..self.bases.len() {
            let (intercept, slopes) = linear.block(block).split_last()?;
            let own = reads_features(&self.layout.blocks()[block]).then(|| head.block_mut(block))?;
            own[..slopes.len()].copy_from_slice(slopes);
            own[own.len() - 1] = *intercept;
        }
        Some(head)
    }

    pub(crate) fn bases(&self, block: usize) -> &Arc<Bases> {
        &self.bases[block]
    }

    /// The head's features, given the plain ones and the bases' `predictions`.
    pub(crate) fn joined(&self, block: usize, features: &Features, predictions: ArrayView2<'_, f64>) -> Features {
        Features::new(match reads_features(&self.layout.blocks()[block]) {
            true => concatenate![Axis(1), *features.values(), predictions],
            false => predictions.to_owned(),
        })
    }

    fn head_features(&self, block: usize, features: &Features) -> Features {
        let predictions: Array2<f64> = self.bases[block].predict(&self.layout.blocks()[block], features);
        self.joined(block, features, predictions.view())
    }

    /// A sentence for each predicted parameter that tells what its prediction is made of.
    pub fn summary(&self) -> String {
        let sentence = |(block, predicted): (usize, &Predicted)| {
            let (bases, head) = (&self.bases[block].each, self.head.block(block));
            let (plain, weights) = head[..head.len() - 1].split_at(head.len() - 1 - bases.len());
            let term = |(base, &weight): (&Base, &f64)| {
                let what = match base {
                    Base::Ridge(_) => "ridge".into(),
                    Base::Linked { link, .. } if link.power == 0.0 => "ridge on the logarithm".into(),
                    Base::Linked { link, .. } => format!("ridge on the power {}", rounded(link.power, 2)),
                    Base::Trees(own) => format!("{} boosted trees", own.trees.len()),
                    Base::Spread(_) => "the predicted size of the error".into(),
                };
                (weight != 0.0).then(|| format!("{} × {what}", rounded(weight, 2)))
            };
            let linear = plain.iter().any(|&weight| weight != 0.0).then(|| "a linear model of the features".into());
            let constant = (linear.is_none() && head[head.len() - 1] != 0.0).then(|| rounded(head[head.len() - 1], 3));
            let terms = bases.iter().zip(weights).filter_map(term).chain(linear).chain(constant).join(" + ");
            format!("{} = {}", predicted.name, terms.replace("+ -", "- "))
        };
        self.layout.blocks().iter().enumerate().map(sentence).join("; ")
    }
}

/// Whether the head reads the plain features. Where each element has its own coefficients, they would be too many for
/// it, and reach it through ridge.
fn reads_features(predicted: &Predicted) -> bool {
    predicted.elements.is_none()
}

impl Predictor for Stack {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        self.head.predict(block, &self.head_features(block, features))
    }
}
