//! The runs of an experiment, and the samples that the report makes of them.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::measures::{Measures, Status};
use super::statistics::{Difference, Estimate, mean};
use crate::error::{Error, Result};

/// What [`compare`](super::compare) gives.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Results {
    /// The report's heading.
    pub title: String,
    /// What the settings differ in: `group`, where problems have names, and the varied keys.
    pub keys: Vec<String>,
    /// Each combination of a problem and the varied values.
    pub settings: Vec<Setting>,
    /// The methods' labels.
    pub methods: Vec<String>,
    /// For each method, the position of the one that it is compared with.
    pub baselines: Vec<usize>,
    /// How many seeds there are.
    pub seeds: usize,
    /// The runs, in the order of setting, split, method and seed.
    pub runs: Vec<Run>,
    /// How many of them were found finished, and not made again.
    pub resumed: usize,
    /// What the user should know of the experiment and its data.
    pub warnings: Vec<String>,
}

/// A combination of a problem and the varied values.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Setting {
    /// Its value under each of [`Results::keys`].
    pub values: Vec<String>,
    /// How many repetitions it has.
    pub splits: usize,
    /// If they share data, the ratio of test to training instances.
    pub overlap: Option<f64>,
    /// If the splits follow each other in time, the first test instance of each.
    pub periods: Vec<String>,
}

/// One method on one split of one setting, with one seed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// Its position in [`Results::settings`].
    pub setting: usize,
    /// Its position in [`Results::methods`].
    pub method: usize,
    /// The problem file, as the experiment lists it.
    pub problem: String,
    /// The number of the repetition, from 0.
    pub split: usize,
    /// The seed of training.
    pub seed: u64,
    /// How it ended.
    pub status: Status,
}

/// The runs of one method in one setting.
pub struct Sample<'a> {
    /// The setting.
    pub setting: &'a Setting,
    /// The method's label.
    pub method: &'a str,
    /// The runs.
    pub runs: Vec<&'a Run>,
}

impl Results {
    /// The runs of method number `method` in setting number `setting`.
    pub fn sample(&self, setting: usize, method: usize) -> Sample<'_> {
        let own = self.runs[self.runs.partition_point(|run| run.setting < setting)..].iter();
        let runs = own.take_while(|run| run.setting == setting).filter(|run| run.method == method).collect();
        Sample { setting: &self.settings[setting], method: &self.methods[method], runs }
    }

    /// The sample of each method in setting number `setting`.
    pub fn samples(&self, setting: usize) -> Vec<Sample<'_>> {
        (0..self.methods.len()).map(|method| self.sample(setting, method)).collect()
    }

    /// The samples of all settings.
    pub fn all_samples(&self) -> impl Iterator<Item = Sample<'_>> {
        (0..self.settings.len()).flat_map(|setting| self.samples(setting))
    }

    /// Fails if the experiment is complete and no run has a result.
    pub fn check(&self) -> Result<()> {
        match self.runs.iter().map(|run| run.status.reason()).collect::<Option<Vec<_>>>().as_deref() {
            Some([reason, ..]) => Err(Error::input(format!("no run gave a result: {reason}"))),
            _ => Ok(()),
        }
    }

    /// The runs' warnings, as one.
    pub(super) fn training_warning(&self) -> Option<String> {
        let warnings = self.runs.iter().filter_map(|run| run.status.measures()?.warning.as_ref()).collect_vec();
        warnings.first().map(|first| format!("{} run(s) had a warning, the first: {first}", warnings.len()))
    }

    /// Whether no run is left to another shard.
    pub fn is_complete(&self) -> bool {
        self.runs.iter().all(|run| run.status != Status::Pending)
    }
}

impl Sample<'_> {
    /// The results of the runs that have one.
    pub fn measures(&self) -> impl Iterator<Item = &Measures> {
        self.runs.iter().filter_map(|run| run.status.measures())
    }

    /// Whether every run has a result.
    pub fn is_whole(&self) -> bool {
        self.measures().count() == self.runs.len()
    }

    /// The mean of a `quantity`, with its standard error over the splits or, with one split, over the seeds.
    /// Seeds on the same split are averaged first: they are not further evidence about the data.
    pub fn estimate(&self, quantity: impl Fn(&Measures) -> Option<f64>) -> Option<Estimate> {
        let values = self.runs.iter().filter_map(|run| Some((run.split, quantity(run.status.measures()?)?)));
        match self.setting.splits {
            1 => Estimate::of(&values.map(|(_, value)| value).collect_vec()),
            _ => Estimate::of(&split_means(values)),
        }
    }

    /// The mean test regret.
    pub fn regret(&self) -> Option<Estimate> {
        self.estimate(|measures| Some(measures.test.mean_regret))
    }

    /// This sample's test regret less that of `other`, paired by split and seed.
    pub fn minus(&self, other: &Sample<'_>) -> Option<Difference> {
        let both = self.runs.iter().zip(&other.runs);
        let pairs = both.filter_map(|(a, b)| Some((a.split, a.status.measures()?, b.status.measures()?))).collect_vec();
        let differences = pairs.iter().map(|(split, a, b)| (*split, a.test.mean_regret - b.test.mean_regret));
        if self.setting.splits > 1 {
            return Difference::over_splits(&split_means(differences), self.setting.overlap);
        }
        let instances = pairs.first()?.1.regrets.len();
        let on_instance = |at: usize| mean(&pairs.iter().map(|(_, a, b)| a.regrets[at] - b.regrets[at]).collect_vec());
        let by_seed = differences.map(|(_, difference)| difference).collect_vec();
        Some(Difference::on_one_split(&(0..instances).map(on_instance).collect_vec(), &by_seed))
    }
}

fn split_means(values: impl Iterator<Item = (usize, f64)>) -> Vec<f64> {
    let mut by_split = BTreeMap::<usize, Vec<f64>>::new();
    values.for_each(|(split, value)| by_split.entry(split).or_default().push(value));
    by_split.values().map(|values| mean(values)).collect()
}
