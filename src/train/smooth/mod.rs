//! `bl-s`: Branch & Learn for unseen data.
//!
//! The exact minimum of the training loss fits its noise. This trainer reads the same loss, but moves to where it is
//! low on average, strays from a regression only as far as cross-validation bears out, and returns the mean of the
//! folds' models. A slow solver gets a search that makes only a few dozen solves for each instance: `pooled` for a
//! linear objective, and `frugal` for anything else.

mod descent;
mod downhill;
mod frugal;
mod guide;
mod levels;
mod pooled;
mod regrets;
mod rounds;
mod search;
mod starts;
mod whitening;

use serde::{Deserialize, Serialize};

use self::regrets::Regrets;
use self::starts::Starts;
use super::{Run, Search, Trainer, ranges};
use crate::error::{ErrorKind, Result};
use crate::model::Model;
use crate::problem::Along;

/// The most rounds, unless the settings give a number of passes, and those where each solve counts.
const PASSES: usize = 8;
const FRUGAL_PASSES: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Smooth {
    /// The most rounds.
    passes: Option<usize>,
    /// That of the ridge regressions to start from.
    strength: Option<f64>,
    /// Whether to make only a few dozen solves for each instance. By default, if the problem is slow to solve.
    frugal: Option<bool>,
}

impl Trainer for Smooth {
    const NAME: &str = "bl-s";
    const ABOUT: &str =
        "Branch & Learn, smoothed: the exact loss on windows around the model, averaged to hold up on unseen data";

    fn check(&self) -> Result<()> {
        ranges::non_negative("strength", self.strength)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (data, mut start) = (run.data.clone(), run.start(&mut self.strength)?);
        let is_frugal = self.frugal.unwrap_or(data.task().is_slow() || data.along() == Along::Points);
        let has_folds = !is_frugal || data.is_linear();
        let passes = *self.passes.get_or_insert(if has_folds { PASSES } else { FRUGAL_PASSES });
        if has_folds {
            let starts = Starts::new(&data, start.clone(), run.init.is_some(), self.strength)?;
            run.report.search = Some(if is_frugal { Search::Cached } else { Search::Window });
            match if is_frugal { pooled::train(run, &starts, passes) } else { rounds::train(run, &starts, passes) } {
                // Cached decisions cannot tell where a program is unbounded.
                Err(error) if error.kind() == ErrorKind::Infeasible => {}
                // A fold knows nothing of the one instance that needs most, so their mean may leave that without a plan.
                Ok(model) if data.task().was_lenient() && Regrets::of([(&data, &model)])?.fails => start = model,
                model => return model.map(Model::from),
            }
            run.report.history.clear();
        }
        run.report.search = Some(Search::Points);
        frugal::train(run, &start, passes).map(Model::from)
    }
}
