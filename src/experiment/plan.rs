//! From an experiment to its runs, with every file read and checked before the first of them.

use std::path::PathBuf;
use std::sync::Arc;

use itertools::{Itertools, iproduct};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::case::{Case, Loaded};
use super::contender::{Contender, label};
use super::file::Experiment;
use super::job::Job;
use super::measures::Status;
use super::results::{Results, Run, Setting};
use super::splitting::SplitKind;
use super::{fingerprint, store};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{CsvWriter, Source};
use crate::io::{Files, Override};
use crate::problems::Catalog;

/// The runs of an experiment, none of them made yet.
pub(super) struct Plan {
    pub results: Results,
    /// For each run of `results`, its work, unless it does not apply.
    pub work: Vec<Option<Work>>,
    /// Every file that the experiment reads.
    pub inputs: Vec<PathBuf>,
}

pub(super) struct Work {
    /// The hash of all that the result depends on. Code cannot be hashed, so a user's own needs a version for that.
    pub name: Option<String>,
    pub case: Arc<Case>,
    /// The hash of the case, as it was when it was checked.
    pub data: String,
    pub job: Job,
}

/// One problem under one combination of the varied values.
struct Combination<'a> {
    experiment: &'a Experiment,
    group: Option<&'a str>,
    files: &'a [String],
    varied: Vec<(String, toml::Value)>,
}

/// The plan of one combination.
#[derive(Default)]
struct Checked {
    setting: Setting,
    runs: Vec<(Run, Option<Work>)>,
    inputs: Vec<PathBuf>,
    warnings: Vec<String>,
}

fn combinations(experiment: &Experiment) -> Result<Vec<Combination<'_>>> {
    experiment.check().map_err(|error| experiment.file().locate(error))?;
    let all = iproduct!(experiment.problems.groups(), experiment.variations());
    Ok(all.map(|((group, files), varied)| Combination { experiment, group, files, varied }).collect())
}

/// The headings under which settings differ: the problem's name, if it has one, and the varied keys.
fn keys(combination: &Combination<'_>) -> Vec<String> {
    combination.named_values().into_iter().map(|(key, _)| key).collect()
}

impl Plan {
    pub fn new(experiment: &Experiment, catalog: &Catalog, budget: &Budget) -> Result<Self> {
        let unused = experiment.check_methods(&catalog.methods).map_err(|error| experiment.file().locate(error))?;
        let combinations = combinations(experiment)?;
        // All are checked before any error is picked, so that it is always the first.
        let checked: Vec<Result<Checked>> =
            combinations.par_iter().enumerate().map(|(setting, one)| one.check(setting, catalog, budget)).collect();
        let results = Results {
            title: experiment.title.clone().unwrap_or("Comparison of methods".into()),
            keys: keys(&combinations[0]),
            methods: experiment.methods.iter().map(Contender::label).collect(),
            baselines: experiment.baselines()?,
            seeds: experiment.seeds().len(),
            warnings: [unused, leaks(experiment)].concat(),
            ..Results::default()
        };
        let mut plan = Self { results, work: Vec::new(), inputs: vec![experiment.file().path.clone()] };
        for checked in checked {
            let Checked { setting, runs, inputs, warnings } = checked?;
            let (runs, work): (Vec<_>, Vec<_>) = runs.into_iter().unzip();
            plan.results.settings.push(setting);
            plan.results.runs.extend(runs);
            plan.results.warnings.extend(warnings);
            plan.work.extend(work);
            plan.inputs.extend(inputs);
        }
        plan.results.warnings = plan.results.warnings.into_iter().unique().collect();
        plan.inputs = plan.inputs.into_iter().unique().collect();
        Ok(plan)
    }
}

/// A warning for each file of predictions that serves splits in which its training data must be tested on.
fn leaks(experiment: &Experiment) -> Vec<String> {
    let reshuffled =
        experiment.splits.as_ref().is_some_and(|splits| splits.kind == SplitKind::Random && splits.count > 1);
    let is_shared = |method: &&Contender| {
        let mut paths = method.own.predictions.iter().flat_map(Files::all);
        reshuffled && paths.any(|path| !path.to_string_lossy().contains("{split}"))
    };
    let warning = |method: &Contender| {
        let advice =
            "it is fair only if its model saw none of these instances. {split} in the path names a file for each";
        format!("`{}` has one file of predictions for all the random splits: {advice}", method.label())
    };
    experiment.methods.iter().filter(is_shared).map(warning).collect()
}

impl Combination<'_> {
    fn named_values(&self) -> Vec<(String, String)> {
        let group = self.group.map(|name| ("group".to_owned(), name.to_owned()));
        group.into_iter().chain(self.varied.iter().map(|(key, value)| (key.clone(), label(value)))).collect()
    }

    /// Each repetition's file as it is listed, and which of the experiment's splits of it this is.
    fn repetitions(&self) -> impl Iterator<Item = (&String, usize)> {
        iproduct!(self.files, 0..self.experiment.splits.as_ref().map_or(1, |splits| splits.count))
    }

    /// The case with its data or, if its settings do not go together, the reason.
    fn load(
        &self,
        listed: &str,
        split: usize,
        catalog: &Catalog,
        budget: &Budget,
    ) -> Result<std::result::Result<(Case, Loaded), Error>> {
        let experiment = self.experiment;
        let load = || {
            let varied = self.varied.iter().map(|(key, value)| Override::new(key, value.clone()));
            let (path, overrides) =
                (experiment.problem_path(listed), experiment.fixed().into_iter().chain(varied).collect());
            let mut case = Case { path, held: experiment.outside.held.clone(), overrides, partition: None };
            if let Some(splits) = &experiment.splits {
                let project = case.open(catalog, budget)?;
                let partition = splits.partition(split, &project.pool()?).map_err(|error| error.within(listed));
                case.partition = Some(partition.map_err(|error| experiment.file().locate(error))?);
            }
            case.load(catalog, budget).map(|loaded| (case, loaded))
        };
        match load().map_err(|error| experiment.blame(error)) {
            Err(error) if error.kind() != ErrorKind::Unsuited => Err(error),
            loaded => Ok(loaded),
        }
    }

    fn check(&self, setting: usize, catalog: &Catalog, budget: &Budget) -> Result<Checked> {
        let experiment = self.experiment;
        let mut checked = Checked::default();
        let (mut rows, mut overlap, mut sizes) = (FxHashSet::default(), false, (0, 0));
        let mut periods = Vec::new();
        for (split, (listed, own_split)) in self.repetitions().enumerate() {
            budget.check()?;
            let runs = iproduct!(0..experiment.methods.len(), experiment.seeds()).map(|(method, &seed)| Run {
                setting,
                method,
                problem: listed.clone(),
                split,
                seed,
                status: Status::Pending,
            });
            let (case, loaded) = match self.load(listed, own_split, catalog, budget)? {
                Ok(loaded) => loaded,
                Err(reason) => {
                    let status = Status::from(reason);
                    checked.runs.extend(runs.map(|run| (Run { status: status.clone(), ..run }, None)));
                    continue;
                }
            };
            let (case, data) = (Arc::new(case), fingerprint::of_case(&loaded)?);
            for run in runs {
                let job = self.job(&run, &loaded, catalog)?;
                checked.inputs.extend(job.inputs().into_iter().cloned());
                checked.runs.push(match job.check(&loaded) {
                    Ok(()) => {
                        let name = name(&data, &job, loaded.project.definition.built_in, experiment)?;
                        (run, Some(Work { name, case: case.clone(), data: data.clone(), job }))
                    }
                    Err(error) if error.kind() == ErrorKind::Unsuited => (Run { status: error.into(), ..run }, None),
                    Err(error) => return Err(error),
                });
            }
            if experiment.splits.is_some() && loaded.project.definition.settings.data.test.is_some() {
                checked
                    .warnings
                    .push(format!("{listed}: [splits] divides its training table; its test file is not used"));
            }
            if experiment.splits.as_ref().is_some_and(|splits| splits.kind.goes_by_time()) && periods.len() == own_split
            {
                periods.push(loaded.test.instances()[0].name.clone());
            }
            checked.inputs.extend(loaded.project.inputs());
            checked.warnings.extend(loaded.project.warnings());
            let own_rows = fingerprint::of_rows(&loaded);
            overlap |= !rows.is_disjoint(&own_rows);
            rows.extend(own_rows);
            sizes = (sizes.0 + loaded.test.len(), sizes.1 + loaded.train.len());
        }
        checked.setting = Setting {
            values: self.named_values().into_iter().map(|(_, value)| value).collect(),
            splits: self.repetitions().count(),
            periods,
            overlap: overlap.then(|| sizes.0 as f64 / sizes.1 as f64),
        };
        Ok(checked)
    }

    fn job(&self, run: &Run, loaded: &Loaded, catalog: &Catalog) -> Result<Job> {
        let (file, method) = (self.experiment.file(), &self.experiment.methods[run.method]);
        let fill = |path: &PathBuf| {
            let own = [("split".to_owned(), run.split.to_string()), ("seed".to_owned(), run.seed.to_string())];
            let fill = |path: String, (key, value): (String, String)| path.replace(&format!("{{{key}}}"), &value);
            let path = own.into_iter().chain(self.named_values()).fold(path.display().to_string(), fill);
            Source::file(file.folder().join(path))
        };
        if let Some(files) = &method.own.predictions {
            return Ok(Job::Score(files.map(fill)));
        }
        if let Some(name) = &method.own.estimator {
            let absent = || {
                file.locate(Error::setting("methods", format!("the estimator `{name}` must come from Python or Rust")))
            };
            let learner = self.experiment.outside.learners.get(name).ok_or_else(absent)?.clone();
            return Ok(Job::Fit { name: name.clone(), learner, seed: run.seed });
        }
        let settings = method.training(loaded.project.definition.settings.train.clone(), run.seed, &catalog.methods);
        let settings = Box::new(settings.map_err(|error| file.locate(error.nested("methods")))?);
        Ok(Job::Train { settings, init: method.own.init.as_ref().map(|path| loaded.folder().join(path)) })
    }
}

/// The name of a [`Work`], whose task is `built_in` or not.
fn name(data: &str, job: &Job, built_in: bool, experiment: &Experiment) -> Result<Option<String>> {
    if let Job::Fit { name, seed, .. } = job {
        let version = experiment.version.as_ref().map(label);
        return Ok(
            version.map(|own| fingerprint::of(&(store::FORMAT, env!("CARGO_PKG_VERSION"), own, data, name, seed)))
        );
    }
    let files: Vec<String> = job.inputs().into_iter().map(|path| fingerprint::of_file(path)).try_collect()?;
    let training = if let Job::Train { settings, .. } = job { Some(settings) } else { None };
    let built_in = built_in && training.is_none_or(|training| training.method.built_in);
    let version = if built_in { Some(String::new()) } else { experiment.version.as_ref().map(label) };
    // Neither the order of the keys nor 1 against 1.0 makes another run.
    let settings = training
        .map(|training| training.table().iter().map(|(key, value)| (key.clone(), label(value))).sorted().collect_vec());
    Ok(version
        .map(|version| fingerprint::of(&(store::FORMAT, env!("CARGO_PKG_VERSION"), version, data, settings, files))))
}

/// A row for each instance of each split, with the part that it is in; and the files that were read.
pub(super) fn splits_csv(experiment: &Experiment, catalog: &Catalog) -> Result<(Vec<u8>, Vec<PathBuf>)> {
    // Only the keys that choose the data can change a split.
    let choosing = |combination: &Combination<'_>| -> (Vec<String>, Vec<String>) {
        let chooses = |key: &str| ["group", "data", "columns"].contains(&key.split('.').next().unwrap_or(key));
        combination.named_values().into_iter().filter(|(key, _)| chooses(key)).unzip()
    };
    let combinations = combinations(experiment)?;
    let headings = choosing(&combinations[0]).0;
    let mut csv = CsvWriter::new(headings.iter().map(String::as_str).chain(["problem", "split", "part", "instance"]));
    let (mut written, mut inputs) = (FxHashSet::default(), vec![experiment.file().path.clone()]);
    for combination in &combinations {
        let values = choosing(combination).1;
        for (split, (listed, own_split)) in combination.repetitions().enumerate() {
            if written.contains(&(values.clone(), split)) {
                continue;
            }
            let Ok((_, loaded)) = combination.load(listed, own_split, catalog, &Budget::default())? else { continue };
            for (part, data) in loaded.parts() {
                for instance in data.instances() {
                    let cells = [listed, &split.to_string(), part, &instance.name];
                    values.iter().map(String::as_str).chain(cells).for_each(|cell| csv.text(cell));
                    csv.end_row();
                }
            }
            inputs.extend(loaded.project.inputs());
            written.insert((values.clone(), split));
        }
    }
    Ok((csv.finish(), inputs))
}
