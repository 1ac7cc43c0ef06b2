//! What is kept of one run.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::data::Evaluation;
use crate::error::{Error, ErrorKind};
use crate::problem::Outcome;
use crate::train::{CacheRecords, ElementShare, Picks, StopReason};

/// Where the bins of cosine similarity start. They are narrow near 1, where most look-ups are.
pub(super) const SIMILARITY_BINS: [f64; 7] = [0.0, 0.5, 0.7, 0.9, 0.95, 0.99, 0.999];

/// How a run ended.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Status {
    /// It gave a result.
    Done(Box<Measures>),
    /// The combination does not apply, for this reason.
    NotApplicable(String),
    /// It failed, for this reason.
    Failed(String),
    /// It is left to another shard.
    Pending,
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        match error.kind() {
            ErrorKind::Unsuited => Self::NotApplicable(error.to_string()),
            _ => Self::Failed(error.to_string()),
        }
    }
}

impl Status {
    /// The result, if there is one.
    pub fn measures(&self) -> Option<&Measures> {
        if let Self::Done(measures) = self { Some(measures) } else { None }
    }

    /// Why there is no result.
    pub fn reason(&self) -> Option<&str> {
        if let Self::NotApplicable(reason) | Self::Failed(reason) = self { Some(reason) } else { None }
    }

    /// Its name in `results.csv`.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Done(_) => "done",
            Self::NotApplicable(_) => "not applicable",
            Self::Failed(_) => "failed",
            Self::Pending => "pending",
        }
    }
}

/// The result of one run. Outside predictions have only the test data's part of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Measures {
    /// How the model fares on the test data.
    pub test: Evaluation,
    /// The regret on each test instance.
    pub regrets: Vec<f64>,
    /// The mean regret on the training data.
    pub train_regret: Option<f64>,
    /// The time of training on one thread, with any choice of settings.
    pub seconds: Option<f64>,
    /// A gradient method's solver calls, over all the settings that it tried.
    pub solver_calls: Option<u64>,
    /// Why training ended.
    pub stop_reason: Option<StopReason>,
    /// The settings, with those that the method chose.
    pub settings: Option<toml::Table>,
    /// The learning curve.
    pub curve: Vec<Point>,
    /// What the solution cache did.
    pub(crate) cache: Option<CacheUse>,
    /// What the user should know of how training went.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warning: Option<String>,
}

impl Measures {
    /// What the `outcomes` on the test data tell.
    pub(super) fn of(outcomes: &[Outcome]) -> Self {
        Self {
            test: Evaluation::of(outcomes),
            regrets: outcomes.iter().map(Outcome::regret).collect(),
            train_regret: None,
            seconds: None,
            solver_calls: None,
            stop_reason: None,
            settings: None,
            curve: Vec::new(),
            cache: None,
            warning: None,
        }
    }

    /// The part of the mean test regret that is not penalty.
    pub fn lost_objective(&self) -> f64 {
        self.test.mean_regret - self.test.mean_penalty
    }
}

/// A run at the end of a pass or epoch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Point {
    /// The pass or epoch. Round 0 is the start.
    pub round: usize,
    /// Seconds of training so far.
    pub seconds: f64,
    /// Solver calls so far.
    pub solver_calls: Option<u64>,
    /// The mean regret on the test data. It is computed after training, and has no say in it.
    pub test_regret: f64,
}

/// A run's cache records, summed over its epochs.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CacheUse {
    /// How often each cached solution was the answer, the most picked first.
    pub picks: Vec<u64>,
    /// The picks of solutions that the cache started with.
    pub start_picks: u64,
    /// The picks of the all-zero solution.
    pub empty_picks: u64,
    /// How often each element is chosen.
    pub elements: Vec<ElementShare>,
    /// For each of [`SIMILARITY_BINS`], the audited look-ups that gave the solver's solution, one with the same
    /// weights, and another.
    pub hits: Vec<[u64; 3]>,
    /// The same counts for each epoch.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub hits_by_epoch: Vec<[u64; 3]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub picks_by_epoch: Vec<EpochPicks>,
}

/// The picks of one call in one epoch.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct EpochPicks {
    pub epoch: usize,
    pub call: usize,
    /// Some numbers of solutions, in the order in which they came in, each with the picks of the first so many.
    pub curve: Vec<(usize, u64)>,
}

impl EpochPicks {
    /// Those of the first and the last epoch and of two between, as the caching thesis shows them.
    fn of(picks: &[Picks], solutions: usize) -> Vec<Self> {
        const POINTS: usize = 100;
        let last = picks.iter().map(|row| row.epoch).max().unwrap_or(0);
        let shown = picks.iter().filter(|row| [1, last / 3, 2 * last / 3, last].contains(&row.epoch));
        let groups = shown.into_group_map_by(|row| (row.epoch, row.call)).into_iter().sorted_by_key(|group| group.0);
        let one = |((epoch, call), rows): ((usize, usize), Vec<&Picks>)| {
            let firsts = (0..=POINTS).map(|point| solutions * point / POINTS).dedup();
            let picked = |first: usize| rows.iter().filter(|row| row.solution < first).map(|row| row.count).sum();
            Self { epoch, call, curve: firsts.map(|first| (first, picked(first))).collect() }
        };
        groups.map(one).collect()
    }
}

impl From<CacheRecords> for CacheUse {
    fn from(CacheRecords { solutions, picks, elements, lookups }: CacheRecords) -> Self {
        let mut counts = vec![0; solutions.len()];
        picks.iter().for_each(|row| counts[row.solution] += row.count);
        let mut hits = vec![[0; 3]; SIMILARITY_BINS.len()];
        let mut hits_by_epoch = vec![[0; 3]; lookups.last().map_or(0, |last| last.epoch)];
        for lookup in lookups {
            hits_by_epoch[lookup.epoch - 1][lookup.agreement as usize] += 1;
            let bin = SIMILARITY_BINS.iter().rposition(|&start| lookup.similarity >= start).unwrap_or(0);
            hits[bin][lookup.agreement as usize] += 1;
        }
        let counted = || solutions.iter().zip(&counts);
        Self {
            start_picks: counted().filter(|(solution, _)| solution.epoch == 0).map(|(_, count)| count).sum(),
            empty_picks: counted().filter(|(solution, _)| solution.entries.is_empty()).map(|(_, count)| count).sum(),
            picks: counts.into_iter().sorted_unstable().rev().collect(),
            elements,
            hits,
            hits_by_epoch,
            picks_by_epoch: EpochPicks::of(&picks, solutions.len()),
        }
    }
}
