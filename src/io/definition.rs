//! A problem file's problem, correction, penalty and method, which can be built before any data is known.

use std::cell::RefCell;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use itertools::Itertools;
use toml::Value;

use super::settings::{DataSettings, Files, PredictSettings, Settings};
use crate::error::{Error, Result};
use crate::formats::program::read_program;
use crate::formats::{Frame, GraphFile, Override, Source, TomlFile, number};
use crate::limits;
use crate::lp::Program;
use crate::message::{nearest, unknown};
use crate::problem::{Role, Task};
use crate::problems::{Amount, AnyKind, Catalog, Graph, Setup};
use crate::train::Training;

/// A problem file whose task is built.
#[derive(Clone)]
pub struct Definition {
    pub(crate) settings: Settings,
    pub(crate) file: TomlFile,
    /// The problem, correction and penalty.
    pub task: Task,
    /// The method and its settings.
    pub training: Training,
    /// The files that the problem was built from, under their keys.
    pub(crate) files: IndexMap<String, PathBuf>,
    /// Whether the task runs none of the user's own code.
    pub(crate) built_in: bool,
    /// What to do so that a constraint can be predicted.
    pub(super) remedy: String,
    pub(super) warnings: Vec<String>,
}

/// What a program has in memory when the problem is built.
#[derive(Default)]
pub struct InMemory {
    /// The graph, in place of its file.
    pub graph: Option<Frame>,
    /// The program, in place of its file.
    pub program: Option<Program>,
    /// The names of the data's tables, in place of those under `[data]`.
    pub tables: Option<Vec<String>>,
}

impl Definition {
    /// The definition that a program gives: a problem file or none, and changes to it.
    pub fn compose(path: Option<&Path>, overrides: &[Override], memory: &InMemory, catalog: &Catalog) -> Result<Self> {
        let (mut settings, file): (Settings, _) = TomlFile::compose(path, overrides)?;
        settings.problem.extend(memory.graph.as_ref().map(|_| ("graph".into(), "graph".into())));
        settings.problem.extend(memory.program.as_ref().map(|_| ("program".into(), "program".into())));
        Self::new(settings, &file, memory, catalog).map_err(|error| file.locate(error))
    }

    /// The `[predict]` tables, and the headings that name an instance if the settings give any.
    pub fn outline(&self) -> (&IndexMap<String, PredictSettings>, Option<Vec<String>>) {
        let settings = &self.settings;
        (&settings.predict, settings.columns.contains_key("instance").then(|| settings.headings("instance")))
    }

    /// Errors are under their keys, and not yet located.
    pub(super) fn new(settings: Settings, file: &TomlFile, memory: &InMemory, catalog: &Catalog) -> Result<Self> {
        let (kind, correction) = (kind(&settings, catalog)?, settings.correction.as_deref());
        let penalty = settings.penalty.as_ref().map(penalty).transpose()?.flatten();
        let reader =
            Reader { settings: &settings, file, memory, files: RefCell::default(), warnings: RefCell::default() };
        let task = kind.task(&reader, correction, penalty.as_ref().map(|(name, amount)| (*name, amount)));
        let task = task.map_err(|error| match misspelt(&settings, "correction") {
            Some(typed) if correction.is_none() => Error::setting(typed, unknown("key", typed, ["correction"])),
            _ => error,
        })?;

        let parameters = task.schema().parameters.iter().filter(|parameter| parameter.role != Role::Penalty);
        let own = kind.keys().iter().chain(parameters.map(|parameter| &parameter.name)).map(String::as_str);
        let known = Settings::KEYS.into_iter().chain(own).chain(kind.optional_keys().iter().copied()).collect_vec();
        if let Some(typed) = settings.problem.keys().find(|typed| !known.contains(&typed.as_str())) {
            return Err(Error::setting(typed, stray_key(typed, &known, catalog)));
        }
        let mut training =
            Training::read(settings.train.clone(), &catalog.methods).map_err(|error| error.nested("train"))?;
        training.asked = settings.train.keys().filter(|key| file.overrides(&format!("train.{key}"))).cloned().collect();
        let built_in = kind.is_built_in(&correction.into_iter().chain(penalty.map(|(name, _)| name)).collect_vec());
        let (files, warnings) = (reader.files.take(), reader.warnings.take());
        Ok(Self { settings, file: file.clone(), task, training, files, built_in, remedy: kind.remedy(), warnings })
    }
}

/// The key of `settings` that is a slip for `key`.
fn misspelt<'a>(settings: &'a Settings, key: &str) -> Option<&'a String> {
    settings.problem.keys().find(|typed| nearest(typed, Settings::KEYS.into_iter().chain([key])) == Some(key))
}

fn kind<'a>(settings: &Settings, catalog: &'a Catalog) -> Result<&'a dyn AnyKind> {
    if settings.kind.is_empty() {
        return Err(match misspelt(settings, "kind").filter(|&typed| typed != "bind") {
            Some(typed) => Error::setting(typed, unknown("key", typed, ["kind"])),
            None => Error::setting("", "the key `kind` is missing; `branchlearn init` drafts a problem file"),
        });
    }
    let kind = catalog.find(&settings.kind).map_err(|error| error.under("kind"))?;
    // The parameters are known once the problem is built, which a misspelt key may prevent.
    let absent = kind.keys().iter().filter(|key| !settings.problem.contains_key(*key)).map(String::as_str);
    if let Some((typed, key)) =
        absent.filter_map(|key| Some((misspelt(settings, key)?, key))).find(|(typed, _)| !kind.keys().contains(typed))
    {
        return Err(Error::setting(typed, unknown("key", typed, [key])));
    }
    Ok(kind)
}

/// What to say of a key that is not among the `known` ones at the top, but may belong to a table.
fn stray_key(typed: &str, known: &[&str], catalog: &Catalog) -> String {
    let tables = [
        ("train", Training::keys(&catalog.methods)),
        ("data", DataSettings::READING.map(String::from).to_vec()),
        ("predict.NAME", PredictSettings::KEYS.map(String::from).to_vec()),
    ];
    let inner = tables.iter().flat_map(|(_, keys)| keys).map(String::as_str);
    let near = nearest(typed, known.iter().copied().chain(inner));
    match near.and_then(|near| Some((near, tables.iter().find(|(_, keys)| keys.iter().any(|key| key == near))?.0))) {
        Some((near, table)) => {
            format!("unknown key `{typed}`; did you mean `{near}`, of [{table}]? In full it is {table}.{near}")
        }
        None => unknown("key", typed, known),
    }
}

pub(super) fn amount(key: &str, value: &Value, non_negative: bool) -> Result<Amount> {
    match (value.as_float().or(value.as_integer().map(|whole| whole as f64)), value.as_str()) {
        (Some(number), _) if number.abs() <= limits::MAGNITUDE && (number >= 0.0 || !non_negative) => {
            Ok(Amount::Number(number))
        }
        (_, Some(column)) => Ok(Amount::Column(column.trim().to_owned())),
        _ => {
            let range = if non_negative { " that is 0 or more" } else { "" };
            Err(Error::setting(key, format!("expected a finite number{range}, or a column's name, and not {value}")))
        }
    }
}

/// The penalty's name and amount. A bare name has the amount 1, and `none` is no penalty.
fn penalty(value: &Value) -> Result<Option<(&str, Amount)>> {
    let only = value.as_table().and_then(|table| table.iter().at_most_one().ok());
    match (value.as_str(), only) {
        (Some("none"), _) | (_, Some(None)) => Ok(None),
        (_, Some(Some((name, value)))) => Ok(Some((name, amount("penalty", value, true)?))),
        _ => Err(Error::setting(
            "penalty",
            "expected one name with its amount, such as { proportional = 0.1 } or { fixed = 500 }",
        )),
    }
}

/// Shows a kind of problem its settings.
struct Reader<'a> {
    settings: &'a Settings,
    file: &'a TomlFile,
    memory: &'a InMemory,
    files: RefCell<IndexMap<String, PathBuf>>,
    warnings: RefCell<Vec<String>>,
}

impl Reader<'_> {
    fn value(&self, key: &str) -> Result<&Value> {
        self.settings
            .problem
            .get(key)
            .ok_or_else(|| Error::setting("", format!("the key `{key}` is missing; {} needs it", self.settings.kind)))
    }

    fn with_graph<T>(&self, read: impl Fn(GraphFile<'_>) -> Result<T>) -> Result<T> {
        let source = match self.memory.graph.clone() {
            Some(frame) => Source::memory("graph", frame),
            None => Source::file(self.file("graph")?).speaking(&self.settings.data.dialect()?),
        };
        read(GraphFile { source, heading: &|name| self.settings.heading(name) })
    }
}

impl Setup for Reader<'_> {
    fn text(&self, key: &str) -> Result<String> {
        match self.value(key)? {
            Value::String(text) => Ok(number::name(text).into_owned()),
            number @ (Value::Integer(_) | Value::Float(_)) => Ok(number::name(&number.to_string()).into_owned()),
            other => Err(Error::setting(key, format!("expected a name, and not {other}"))),
        }
    }

    fn file(&self, key: &str) -> Result<PathBuf> {
        let name = self.value(key)?.as_str().ok_or_else(|| Error::setting(key, "expected a file's name in quotes"))?;
        Ok(self.files.borrow_mut().entry(key.to_owned()).or_insert(self.file.folder().join(name)).clone())
    }

    fn graph(&self) -> Result<Graph> {
        let graph = self.with_graph(|file| file.graph())?;
        if let Some([a, b]) = number::look_alikes(graph.nodes(), number::unpadded) {
            self.warn(format!("`{a}` and `{b}` count as two nodes; if they are one, spell them alike"));
        }
        Ok(graph)
    }

    fn program(&self) -> Result<Program> {
        self.memory.program.clone().map_or_else(|| read_program(&self.file("program")?), Ok)
    }

    fn setting(&self, key: &str) -> Option<Value> {
        self.settings.problem.get(key).cloned()
    }

    fn warn(&self, warning: String) {
        self.warnings.borrow_mut().push(warning);
    }

    fn graph_column(&self, name: &str) -> Result<Vec<f64>> {
        self.with_graph(|file| file.column(name))
    }

    fn has_table(&self, name: &str) -> bool {
        let data = &self.settings.data;
        let has = |files: &Files| matches!(files, Files::Named(paths) if paths.contains_key(name));
        let in_files = || [&data.train, &data.valid, &data.test].into_iter().flatten().any(has);
        self.memory.tables.as_ref().map_or_else(in_files, |tables| tables.iter().any(|table| table == name))
    }
}
