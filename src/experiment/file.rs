//! The contents of an experiment file.

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use toml::{Table, Value};

use super::contender::{Contender, label};
use super::outside::{Held, Learner, Outside};
use super::splitting::Splitting;
use crate::error::{Error, ErrorKind, Place, Result};
use crate::formats::{Override, TomlFile};
use crate::keyed;
use crate::message::unknown;
use crate::train::{Method, Training};

/// The most runs in one experiment.
const RUNS: usize = 1_000_000;

/// What to compare: problems × varied settings × methods × seeds.
///
/// One that is not [opened](Self::open) from a file has its paths relative to the working folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Experiment {
    /// The report's heading.
    pub(super) title: Option<String>,
    /// The problem files.
    pub(super) problems: Problems,
    /// Repetitions made by splitting each problem's training table.
    pub(super) splits: Option<Splitting>,
    /// The methods.
    pub(super) methods: Vec<Contender>,
    /// The label of the method that the others are compared with. By default, the first.
    pub(super) baseline: Option<String>,
    /// The seeds of training. By default, 0 alone.
    pub(super) seeds: Option<Vec<u64>>,
    /// Stands for the state of your own problems, corrections and penalties. Runs that use any are resumed only if
    /// it is given, and is the same.
    pub(super) version: Option<Value>,
    /// New values for keys of every problem file.
    pub(super) set: Table,
    /// A list of values for each key of the problem files that varies. Every combination is run.
    pub(super) vary: Table,
    #[serde(skip)]
    file: TomlFile,
    /// What `problems` are relative to.
    #[serde(skip)]
    problem_folder: PathBuf,
    /// New values that are not from the file.
    #[serde(skip)]
    overrides: Vec<Override>,
    #[serde(skip)]
    pub(super) outside: Outside,
}

/// Problem files, or folders that hold a `problem.toml`.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a list of problem files, or a table with such a list under each name")]
pub enum Problems {
    /// Repetitions of one problem, which the report averages.
    Listed(Vec<String>),
    /// Several problems, each with its repetitions. The report keeps them apart.
    Named(IndexMap<String, Vec<String>>),
}

impl Default for Problems {
    fn default() -> Self {
        Self::Listed(Vec::new())
    }
}

impl Problems {
    /// Each problem's name, if it has one, and its files.
    pub(super) fn groups(&self) -> Vec<(Option<&str>, &[String])> {
        match self {
            Self::Listed(files) => vec![(None, files)],
            Self::Named(groups) => groups.iter().map(|(name, files)| (Some(name.as_str()), &files[..])).collect(),
        }
    }
}

impl FromStr for Experiment {
    type Err = Error;

    /// Reads the text of an experiment file.
    fn from_str(text: &str) -> Result<Self> {
        let table: Table = text.parse().map_err(|error: toml::de::Error| Error::input(error.message()))?;
        keyed::read(table)
    }
}

impl Experiment {
    const KEYS: [&str; 9] = ["title", "version", "problems", "splits", "methods", "baseline", "seeds", "set", "vary"];

    /// Reads the experiment file at `path`. An override of a key that is not the experiment's own goes to every
    /// problem file, and that key no longer varies.
    pub fn open(path: &Path, overrides: &[Override]) -> Result<Self> {
        let is_own = |one: &Override| Self::KEYS.iter().any(|key| one.key.split('.').next() == Some(key));
        let (own, overrides): (Vec<_>, Vec<_>) = overrides.iter().cloned().partition(is_own);
        let (experiment, file): (Self, TomlFile) =
            TomlFile::read(path, &own).map_err(|error| {
                match TomlFile::read::<Table>(path, &[]).is_ok_and(|(table, _)| table.contains_key("kind")) {
                    true => Error::input(
                        "this is a problem file; an experiment file lists it under `problems`, beside its `methods`",
                    )
                    .at(Place::file(path)),
                    false => error,
                }
            })?;
        Ok(Self { problem_folder: file.folder().to_owned(), file, overrides, ..experiment })
    }

    /// The same experiment on other problem files, whose paths are relative to the working folder.
    pub fn on(self, problems: Problems) -> Self {
        Self { problems, problem_folder: PathBuf::new(), ..self }
    }

    /// The same experiment, in which a method may be `{ estimator = "NAME" }`.
    pub fn with_learner(mut self, name: &str, learner: impl Learner + 'static) -> Self {
        self.outside.learners.insert(name.to_owned(), Arc::new(learner));
        self
    }

    /// The same experiment on a problem in memory. Without test data or splits, it gets the usual splits.
    #[doc(hidden)]
    pub fn holding(mut self, held: Held) -> Self {
        if held.supplied.train.is_some() && held.supplied.test.is_none() {
            self.splits.get_or_insert_default();
        }
        self.outside.held = Some(Arc::new(held));
        self.on(Problems::Listed(vec!["data".into()]))
    }

    pub(super) fn file(&self) -> &TomlFile {
        &self.file
    }

    pub(super) fn problem_path(&self, listed: &str) -> PathBuf {
        let path = self.problem_folder.join(listed);
        if path.is_dir() { path.join("problem.toml") } else { path }
    }

    pub(super) fn seeds(&self) -> &[u64] {
        self.seeds.as_deref().unwrap_or(&[0])
    }

    /// The new values that all problem files get.
    pub(super) fn fixed(&self) -> Vec<Override> {
        // A penalty is one value, though it is written as a table.
        Override::each_of(&self.set, &|key| key != "penalty")
            .into_iter()
            .chain(self.overrides.iter().cloned())
            .collect()
    }

    /// Each key that the file sets or varies, under the name of its table.
    fn own_keys(&self) -> Vec<(&'static str, String)> {
        let set = self.fixed().into_iter().filter(|one| !self.overrides.iter().any(|outer| outer.key == one.key));
        self.varied().into_iter().map(|(key, _)| ("vary", key)).chain(set.map(|one| ("set", one.key))).collect()
    }

    /// Each varied key, with what should be a list of values.
    fn varied(&self) -> Vec<(String, Value)> {
        let is_free = |varied: &Override| self.overrides.iter().all(|fixed| fixed.key != varied.key);
        Override::each_of(&self.vary, &|_| true)
            .into_iter()
            .filter(is_free)
            .filter_map(|one| Some((one.key, one.value?)))
            .collect()
    }

    /// Every combination of the varied values. There is one, empty, if nothing varies.
    pub(super) fn variations(&self) -> Vec<Vec<(String, Value)>> {
        let choices = |(key, list): (String, Value)| {
            list.as_array().into_iter().flatten().map(|value| (key.clone(), value.clone())).collect_vec()
        };
        self.varied().into_iter().map(choices).multi_cartesian_product().collect()
    }

    /// The position of each method's baseline.
    pub(super) fn baselines(&self) -> Result<Vec<usize>> {
        let labels = self.methods.iter().map(Contender::label).collect_vec();
        let find = |label: &String, key: &str| {
            let position = labels.iter().position(|known| known == label);
            position.ok_or_else(|| Error::setting(key, unknown("baseline", label, &labels)))
        };
        let common = self.baseline.as_ref().map_or(Ok(0), |label| find(label, "baseline"))?;
        let own = |method: &Contender| method.own.baseline.as_ref().map_or(Ok(common), |label| find(label, "methods"));
        self.methods.iter().map(own).collect()
    }

    /// Checks what can be checked without the problem files. Errors are under their keys, and not yet located.
    pub(super) fn check(&self) -> Result<()> {
        let groups = self.problems.groups();
        let mut files = distinct("problems", groups.iter().map(|(name, _)| name.unwrap_or_default().to_owned()))?;
        for (_, listed) in &groups {
            files = files.max(distinct("problems", listed.iter().cloned())?);
        }
        self.splits.iter().try_for_each(Splitting::check)?;
        let mut counts = vec![
            groups.len() * files,
            self.splits.as_ref().map_or(1, |splits| splits.count),
            distinct("methods", self.methods.iter().map(Contender::label))?,
            distinct("seeds", self.seeds().iter().map(u64::to_string))?,
        ];
        self.baselines()?;
        for (key, value) in self.varied() {
            let place = format!("vary.{key}");
            let values =
                value.as_array().ok_or_else(|| Error::setting(&place, format!("expected a list, as in [{value}]")))?;
            counts.push(distinct(&place, values.iter().map(label))?);
        }
        for (table, key) in self.own_keys().into_iter().chain(self.overrides.iter().map(|one| ("set", one.key.clone())))
        {
            if let Some(list @ ("method" | "seed")) = key.strip_prefix("train.") {
                return Err(Error::setting(table, format!("{key} comes from the experiment's list `{list}s`")));
            }
        }
        crate::limits::check(counts.into_iter().fold(1, usize::saturating_mul), RUNS, "runs in one experiment")
    }

    /// Checks each method, and gives a warning for each setting that was asked for and that no run would use.
    pub(super) fn check_methods(&self, known: &[Method]) -> Result<Vec<String>> {
        let check = |(at, one): (usize, &Contender)| one.check(known).map_err(|e| e.nested(&format!("methods[{at}]")));
        let methods: Vec<_> = self.methods.iter().enumerate().map(check).try_collect()?;
        let own = self.methods.iter().zip(&methods).filter_map(|(one, method)| {
            Training::unused(&one.label(), one.settings.keys().map(String::as_str), |key| {
                method.is_some_and(|own| own.takes(key))
            })
        });
        let given = self.overrides.iter().filter_map(|one| one.key.strip_prefix("train."));
        Ok(own
            .chain(Training::unused("the experiment", given, |key| methods.iter().flatten().any(|own| own.takes(key))))
            .collect())
    }

    /// A problem file's error about a new value, moved to where the experiment gives that value.
    pub(super) fn blame(&self, mut error: Error) -> Error {
        let keys = self.own_keys();
        let table_of = |flag: &str| keys.iter().find(|(_, key)| key == flag).map(|(table, _)| table);
        match error
            .take_flag(|flag| table_of(flag).is_some())
            .and_then(|flag| Some(format!("{}.{flag}", table_of(&flag)?)))
        {
            // A combination that does not apply is no fault of the file.
            Some(key) if error.kind() != ErrorKind::Unsuited => self.file.locate(error.under(key)),
            _ => error,
        }
    }
}

/// How many `entries` the list under `key` has. A repeated one would pass for further evidence.
fn distinct(key: &str, entries: impl Iterator<Item = String>) -> Result<usize> {
    let entries = entries.collect_vec();
    match entries.iter().duplicates().next() {
        Some(entry) if key == "methods" => {
            Err(Error::setting(key, format!("`{entry}` is listed twice; give each method a `label` of its own")))
        }
        Some(entry) => Err(Error::setting(key, format!("`{entry}` is listed twice"))),
        None if entries.is_empty() => Err(Error::setting(key, "list at least one")),
        None => Ok(entries.len()),
    }
}
