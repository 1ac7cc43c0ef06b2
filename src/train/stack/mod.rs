//! `bl-stack`: the search of `bl-s`, for a linear head over other predictors. And `boosted`, which is its trees alone.

mod aim;
mod bases;
mod boosting;
mod head;
mod mix;

use serde::{Deserialize, Serialize};

use self::bases::Fitter;
use self::head::Headless;
use self::mix::Mix;
use super::smooth::Smooth;
use super::{Run, Trainer};
use crate::error::Result;
use crate::model::Model;

/// The bases add nothing unless they predict the size of ridge's held-out error, or their mix saves the error of more
/// rows than this, which luck alone may do.
const LUCK: f64 = 4.0;

#[derive(Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Stacking(Smooth);

impl Trainer for Stacking {
    const NAME: &str = "bl-stack";
    const ABOUT: &str = "The search of bl-s, for a linear head over ridge, a power link and boosted trees";

    fn check(&self) -> Result<()> {
        self.0.check()
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (data, linear) = (run.data().clone(), self.0.fit(run)?);
        let mut fitter = Fitter::new(&data, run.seed());
        fitter.add_ridges(self.0.strength)?;
        fitter.add_trees()?;
        let mixes: Vec<Mix> = fitter.blocks.iter().map(|own| Mix::of(&own.columns, &own.truth, &own.starts)).collect();
        let mut helps = mixes.iter().zip(&fitter.blocks).any(|(mix, own)| mix.gain > LUCK / own.truth.len() as f64);
        for (block, mix) in mixes.iter().enumerate().filter(|&(block, _)| data.is_constraint(block)) {
            helps |= fitter.add_spread(block, &mix.weights)?;
        }
        if !helps {
            return Ok(linear.model.into());
        }
        let (stack, train) = fitter.finish(&data)?;
        let valid = run.valid().map(|valid| stack.head_data(valid)).transpose()?;
        Headless { stack, train, valid, mixes }.train(run, &mut self.0, linear)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Boosting;

impl Trainer for Boosting {
    const NAME: &str = "boosted";
    const ABOUT: &str = "Gradient-boosted trees, which also see each feature less its mean over the instance";
    const TAKES_START: bool = false;

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let mut fitter = Fitter::new(run.data(), run.seed());
        fitter.add_trees()?;
        let (stack, _) = fitter.finish(run.data())?;
        let mut head = stack.head().clone();
        for block in 0..head.layout().blocks().len() {
            let own = head.block_mut(block);
            own[own.len() - 2] = 1.0;
        }
        Ok(Model::Stack(stack.under(head)))
    }
}
