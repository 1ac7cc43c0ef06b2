//! The regressions that need no search: `ridge`, `constant` and `knn`.

use serde::{Deserialize, Serialize};

use super::each::fit_each;
use crate::error::Result;
use crate::model::{Model, Neighbours, Regressor};
use crate::train::ridge::{constant, ridge};
use crate::train::{Run, Trainer, ranges};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Ridge {
    /// The penalty on the squared standardized coefficients. Zero is least squares.
    strength: Option<f64>,
}

impl Trainer for Ridge {
    const NAME: &str = "ridge";
    const ABOUT: &str = "Ridge regression";
    const TAKES_START: bool = false;

    fn check(&self) -> Result<()> {
        ranges::non_negative("strength", self.strength)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let model;
        (model, self.strength) = ridge(run.data(), self.strength)?;
        Ok(model.into())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Constant;

impl Trainer for Constant {
    const NAME: &str = "constant";
    const ABOUT: &str = "The training mean";
    const TAKES_START: bool = false;

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        Ok(constant(run.data()).into())
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Knn {
    neighbours: Option<usize>,
}

impl Trainer for Knn {
    const NAME: &str = "knn";
    const ABOUT: &str = "k nearest neighbours";
    const TAKES_START: bool = false;

    fn check(&self) -> Result<()> {
        ranges::count("neighbours", self.neighbours, 1_000_000)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (k, budget) = (*self.neighbours.get_or_insert(5), run.data().budget().clone());
        fit_each(run, &budget, [], move |rows, [], budget| Neighbours::new(rows, k, budget).map(Regressor::Knn))
    }
}
