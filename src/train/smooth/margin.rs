//! `margin`: what a sensible person would do by hand.

use serde::{Deserialize, Serialize};

use super::frugal;
use super::search::Searcher;
use super::starts::Starts;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::Model;
use crate::train::{Run, Trainer, ranges};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Margin {
    /// That of the ridge regression.
    strength: Option<f64>,
}

impl Trainer for Margin {
    const NAME: &str = "margin";
    const ABOUT: &str = "Ridge regression plus one offset for each predicted parameter, tuned on regret";

    fn check(&self) -> Result<()> {
        ranges::non_negative("strength", self.strength)
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        let has_offset = data.layout().blocks().iter().any(|block| block.intercept);
        (!has_offset).then(|| "its offset is an intercept, and the problem has intercept = false".into())
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let start = run.start(&mut self.strength)?;
        let mut units = Starts::given(start.clone()).units(run.data());
        units.scales = false;
        let (_, (model, _)) = frugal::level(run, &start, &units, Searcher::frugal())?;
        Ok(model.into())
    }
}
