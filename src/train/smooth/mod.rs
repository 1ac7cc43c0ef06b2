//! `bl-s`: Branch & Learn for unseen data.
//!
//! The exact minimum of the training loss fits its noise. This trainer reads the same exact loss, but moves to
//! where it is low on average, strays from a regression only as far as cross-validation bears out, and returns the
//! mean of the folds' models. That takes thousands of solves for each instance, so a slow solver gets a search that
//! makes a few dozen: `pooled` for a linear objective, and `frugal` for anything else.

mod coarse;
mod directions;
mod fold;
mod frugal;
mod guide;
mod pooled;
mod rounds;
mod search;
mod staggered;
mod starts;

use serde::{Deserialize, Serialize};

use super::{Run, Search, Trainer, ranges};
use crate::error::{ErrorKind, Result};
use crate::model::Model;
use crate::problem::{Along, Role};

/// The most rounds, unless the settings give a number of passes.
const ROUNDS: usize = 8;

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
        let (data, start) = (run.data.clone(), run.start(&mut self.strength)?);
        let (passes, strength) = (self.passes.unwrap_or(ROUNDS), self.strength);
        let rounds = |run: &mut Run<'_>| rounds::train(run, &start, passes, strength);
        if !self.frugal.unwrap_or(data.task().is_slow() || data.along() == Along::Points) {
            (self.passes, run.report.search) = (Some(passes), Some(Search::Window));
            return rounds(run).map(Model::from);
        }
        let schema = data.task().schema();
        if data.layout().parameters().iter().all(|&position| schema.parameters[position].role == Role::Linear) {
            run.report.search = Some(Search::Cached);
            let robust = run.init.is_none().then(|| starts::on_roots(&data, &start, strength)).transpose()?;
            match pooled::train(run, &Vec::from_iter([start.clone()].into_iter().chain(robust)), rounds) {
                // Cached decisions cannot tell where a program is unbounded.
                Err(error) if error.kind() == ErrorKind::Infeasible => run.report.history.clear(),
                model => {
                    self.passes = Some(passes);
                    return model.map(Model::from);
                }
            }
        }
        run.report.search = Some(Search::Points);
        frugal::train(run, &start, *self.passes.get_or_insert(frugal::rounds_for(data.layout()))).map(Model::from)
    }
}
