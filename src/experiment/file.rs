//! The contents of an experiment file.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::Deserialize;
use toml::{Table, Value};

use super::contender::Contender;
use super::splitting::Splitting;
use crate::error::{Error, Place, Result};
use crate::io::{Override, TomlFile};
use crate::message::unknown;

/// The most runs in one experiment.
const RUNS: usize = 1_000_000;

/// What to compare: problems × varied settings × methods × seeds.
///
/// One that is not [opened](Self::open) from a file has its paths relative to the working folder.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Experiment {
    /// The report's heading.
    pub title: Option<String>,
    /// The problem files.
    pub problems: Problems,
    /// Repetitions made by splitting each problem's training table.
    pub splits: Option<Splitting>,
    /// The methods.
    pub methods: Vec<Contender>,
    /// The label of the method that the others are compared with. By default, the first.
    pub baseline: Option<String>,
    /// The seeds of training. By default, 0 alone.
    pub seeds: Option<Vec<u64>>,
    /// Stands for the state of your own problems, corrections and penalties. Runs that use any are resumed only if
    /// it is given, and is the same.
    pub version: Option<Value>,
    /// New values for keys of every problem file.
    pub set: Table,
    /// A list of values for each key of the problem files that varies. Every combination is run.
    pub vary: Table,
    #[serde(skip)]
    file: TomlFile,
    /// What `problems` are relative to.
    #[serde(skip)]
    problem_folder: PathBuf,
    /// New values that are not from the file.
    #[serde(skip)]
    overrides: Vec<Override>,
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
        toml::from_str(text).map_err(|error| Error::input(format!("in the experiment: {}", error.message())))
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
        dotted(&self.set, &|key| key == "penalty").into_iter().chain(self.overrides.iter().cloned()).collect()
    }

    /// The keys of `[train]` that were set from outside the file.
    pub(super) fn given(&self) -> impl Iterator<Item = &str> {
        self.overrides.iter().filter_map(|one| one.key.strip_prefix("train."))
    }

    /// Each varied key, with a list as its value.
    pub(super) fn varied(&self) -> Vec<Override> {
        let is_free = |varied: &Override| self.overrides.iter().all(|fixed| fixed.key != varied.key);
        dotted(&self.vary, &|_| false).into_iter().filter(is_free).collect()
    }

    /// Every combination of the varied values. There is one, empty, if nothing varies.
    pub(super) fn variations(&self) -> Vec<Vec<Override>> {
        let choices = |varied: Override| {
            let values = varied.value.as_array().into_iter().flatten();
            values.map(|value| Override::new(&varied.key, value.clone())).collect_vec()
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
        let own = |method: &Contender| method.baseline.as_ref().map_or(Ok(common), |label| find(label, "methods"));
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
        for Override { key, value } in self.varied() {
            let place = format!("vary.{key}");
            let values =
                value.as_array().ok_or_else(|| Error::setting(&place, format!("expected a list, as in [{value}]")))?;
            counts.push(distinct(&place, values.iter().map(label))?);
        }
        for (table, overrides) in [("set", self.fixed()), ("vary", self.varied())] {
            if let Some(one) = overrides.iter().find(|one| ["train.method", "train.seed"].contains(&&*one.key)) {
                let list = one.key.replace("train.", "") + "s";
                return Err(Error::setting(table, format!("{} comes from the experiment's list `{list}`", one.key)));
            }
        }
        crate::limits::check(counts.into_iter().fold(1, usize::saturating_mul), RUNS, "runs in one experiment")
    }

    /// A problem file's error about a new value, moved to where the experiment gives that value.
    pub(super) fn blame(&self, error: Error) -> Error {
        let text = error.to_string();
        let from_file = |one: &Override| self.overrides.iter().all(|other| other.key != one.key);
        let origins = [("vary", self.varied()), ("set", self.fixed())];
        let mut keys = origins.iter().flat_map(|(table, all)| all.iter().map(move |one| (table, one)));
        let moved = keys.find_map(|(table, one)| {
            let (_, message) = text.split_once(&format!("--set {}: ", one.key)).filter(|_| from_file(one))?;
            Some(Error::new(error.kind(), message).under(format_args!("{table}.{}", one.key)))
        });
        match moved {
            // A combination that does not apply is no fault of the file.
            Some(mut moved) if error.kind() == crate::ErrorKind::Unsuited => {
                moved.take_key();
                moved
            }
            Some(moved) => self.file.locate(moved),
            None => error,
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

/// The values of nested tables under dotted keys, apart from the tables that stay `whole`.
fn dotted(table: &Table, whole: &dyn Fn(&str) -> bool) -> Vec<Override> {
    let entry = |(key, value): (&String, &Value)| match value.as_table().filter(|_| !whole(key)) {
        Some(inner) => {
            let nested = dotted(inner, &|_| false).into_iter();
            nested.map(|one| Override::new(&format!("{key}.{}", one.key), one.value)).collect()
        }
        None => vec![Override::new(key, value.clone())],
    };
    table.iter().flat_map(entry).collect()
}

/// How a value reads in a table: `{ fixed = 500 }` as `fixed 500`.
pub(super) fn label(value: &Value) -> String {
    let text = match value {
        Value::String(text) => text.clone(),
        Value::Float(number) => number.to_string(),
        Value::Array(values) => values.iter().map(label).join(", "),
        Value::Table(table) => table.iter().map(|(key, value)| format!("{key} {}", label(value))).join(", "),
        other => other.to_string(),
    };
    if text.is_empty() { "none".into() } else { text }
}
