//! A model of any kind.

use std::sync::Arc;

use super::{LinearModel, Regressors, Stack};
use crate::data::{Dataset, Features, Layout, Predictor};
use crate::error::{Error, Result};

/// A trained predictor.
#[derive(Clone)]
#[non_exhaustive]
pub enum Model {
    /// A linear model.
    Linear(LinearModel),
    /// Trees, neighbours or networks.
    Regressors(Regressors),
    /// A linear head over other predictors.
    Stack(Stack),
}

impl Model {
    /// What it predicts, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        match self {
            Self::Linear(model) => model.layout(),
            Self::Regressors(model) => model.layout(),
            Self::Stack(model) => model.layout(),
        }
    }

    /// The linear model, for uses that need coefficients.
    pub fn linear(&self) -> Result<&LinearModel> {
        match self {
            Self::Linear(model) => Ok(model),
            Self::Regressors(_) => {
                Err(Error::input("this needs a linear model, and the one given has no coefficients"))
            }
            Self::Stack(_) => Err(Error::input("this needs a linear model, and the one given is a stack")),
        }
    }

    /// The part that has coefficients: the model itself, or a stack's head.
    pub fn head(&self) -> Result<&LinearModel> {
        if let Self::Stack(stack) = self { Ok(stack.head()) } else { self.linear() }
    }

    /// `data` as the [head](Self::head) sees it.
    pub fn head_data(&self, data: &Dataset) -> Result<Dataset> {
        if let Self::Stack(stack) = self { stack.head_data(data) } else { Ok(data.clone()) }
    }
}

impl Predictor for Model {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        match self {
            Self::Linear(model) => model.predict(block, features),
            Self::Regressors(model) => model.predict(block, features),
            Self::Stack(model) => model.predict(block, features),
        }
    }
}

impl From<LinearModel> for Model {
    fn from(model: LinearModel) -> Self {
        Self::Linear(model)
    }
}
