//! `bl-s`: Branch & Learn for unseen data.
//!
//! The exact minimum of the training loss fits its noise. This trainer reads the same loss, but moves to where it is
//! low on average, strays from a regression only as far as cross-validation bears out, and returns the mean of the
//! folds' models. A slow solver gets a search that makes only a few dozen solves for each instance: `pooled` for a
//! linear objective, and `frugal` for anything else.

mod choice;
mod descent;
mod downhill;
mod frugal;
mod guide;
mod levels;
mod margin;
mod pace;
mod pooled;
mod regrets;
mod rounds;
mod search;
mod starts;
mod teacher;
mod whitening;

use serde::{Deserialize, Serialize};

use self::levels::Units;
pub(super) use self::margin::Margin;
pub(super) use self::regrets::Regrets;
pub(super) use self::starts::Starts;
use super::{Run, Search, Trainer, ranges};
use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::model::{LinearModel, Model};
use crate::problem::Along;

/// The most rounds, unless the settings give a number of passes, and those where each solve counts.
const PASSES: usize = 8;
const FRUGAL_PASSES: usize = 4;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Smooth {
    /// The most rounds.
    passes: Option<usize>,
    /// That of the ridge regressions to start from.
    pub strength: Option<f64>,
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
        Ok(self.fit(run)?.model.into())
    }
}

/// What a search ends with.
pub(super) struct Fitted {
    pub model: LinearModel,
    /// Its regrets on held-out instances, if the search had any.
    pub held_out: Option<Regrets>,
}

impl Smooth {
    /// Trains from ridge, or from the user's model.
    pub fn fit(&mut self, run: &mut Run<'_>) -> Result<Fitted> {
        let starts = match run.start_and_strengths(&mut self.strength)? {
            (plain, Some(strengths)) if self.has_folds(run.data()) => {
                let mut starts = Starts::ridges(run.data(), plain, strengths, self.strength)?;
                // Cached decisions serve only the instances that they were found for.
                starts.teaching.take_if(|_| self.is_frugal(run.data()));
                starts
            }
            (start, _) => Starts::given(start),
        };
        self.descend(run, &starts)
    }

    /// Trains from `starts`.
    pub fn descend(&mut self, run: &mut Run<'_>, starts: &Starts) -> Result<Fitted> {
        let (data, mut start) = (run.data.clone(), starts.all[0].clone());
        let (is_frugal, has_folds) = (self.is_frugal(&data), self.has_folds(&data));
        let passes = *self.passes.get_or_insert(if has_folds { PASSES } else { FRUGAL_PASSES });
        if has_folds {
            run.report.search = Some(if is_frugal { Search::Cached } else { Search::Window });
            let fitted = match is_frugal {
                true => pooled::train(run, starts, passes).map(|model| Fitted { model, held_out: None }),
                false => rounds::train(run, starts, passes).map(|(model, own)| Fitted { model, held_out: Some(own) }),
            };
            match fitted {
                // Cached decisions cannot tell where a program is unbounded.
                Err(error) if error.kind() == ErrorKind::Infeasible => {}
                // A fold knows nothing of the one instance that needs most, so their mean may leave that without a plan.
                Ok(own) if data.task().was_lenient() && Regrets::of([(&data, &own.model)])?.fails => start = own.model,
                fitted => return fitted,
            }
            run.report.history.clear();
        }
        run.report.search = Some(Search::Points);
        let units = Units::of(&data, &start, &starts.spreads);
        frugal::train(run, &start, &units, passes).map(|model| Fitted { model, held_out: None })
    }

    fn is_frugal(&self, data: &Dataset) -> bool {
        self.frugal.unwrap_or(data.task().is_slow() || data.along() == Along::Points)
    }

    fn has_folds(&self, data: &Dataset) -> bool {
        !self.is_frugal(data) || data.is_linear()
    }
}
