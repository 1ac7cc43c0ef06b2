//! An entry of an experiment's `methods`.

use std::path::PathBuf;

use itertools::Itertools;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Table, Value};

use super::file::label;
use crate::error::{Error, Result};
use crate::io::Files;
use crate::method::{Method, Training};

/// A method with its settings, or a file of predictions that stands as one.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "Value")]
pub struct Contender {
    /// Its name in the report. By default, the method's with the settings given here.
    pub label: Option<String>,
    /// The label of the method to compare it with, in place of the experiment's baseline.
    pub baseline: Option<String>,
    /// The model to start from, relative to each problem file.
    pub init: Option<PathBuf>,
    /// Another tool's predictions. `{split}`, `{seed}`, `{group}` and each `{varied key}` in a path are filled in.
    pub predictions: Option<Files>,
    /// Keys of a problem file's `[train]` table, `method` among them.
    pub settings: Table,
}

impl From<Method> for Contender {
    fn from(method: Method) -> Self {
        Self { settings: Table::from_iter([("method".into(), method.to_string().into())]), ..Self::default() }
    }
}

impl TryFrom<Value> for Contender {
    type Error = String;

    fn try_from(value: Value) -> std::result::Result<Self, String> {
        let mut table = match value {
            Value::String(_) => return read::<Method>("", value).map(Self::from),
            Value::Table(table) => table,
            other => return Err(format!("expected a method's name, or a table with `method`, and not {other}")),
        };
        let contender = Self {
            label: take(&mut table, "label")?,
            baseline: take(&mut table, "baseline")?,
            init: take(&mut table, "init")?,
            predictions: take(&mut table, "predictions")?,
            settings: table,
        };
        let Self { init, predictions, settings, .. } = &contender;
        // The keys above are among the choices for a misspelt one.
        let own = "expected one of `label`, `baseline`, `init`, `predictions`, ";
        let training: Training = read("", settings.clone().into()).map_err(|text| {
            if text.starts_with("unknown field") { text.replace("expected one of ", own) } else { text }
        })?;
        training.check().map_err(|error| error.to_string().replacen("train.", "", 1))?;
        match predictions {
            Some(_) if init.is_some() || !settings.is_empty() => {
                Err("a file of `predictions` is not trained, so it takes only `label` and `baseline`".into())
            }
            None if !settings.contains_key("method") => Err("give a `method`, or a file of `predictions`".into()),
            _ if settings.contains_key("seed") => Err("the seeds come from the experiment's list `seeds`".into()),
            _ => Ok(contender),
        }
    }
}

fn take<T: DeserializeOwned>(table: &mut Table, key: &str) -> std::result::Result<Option<T>, String> {
    table.remove(key).map(|value| read(key, value)).transpose()
}

/// `value`, which stands under `key`, as a `T`.
fn read<T: DeserializeOwned>(key: &str, value: Value) -> std::result::Result<T, String> {
    serde_path_to_error::deserialize(value).map_err(|error| {
        let (key, message) = (format!("{key}{}", error.path()), error.inner().message());
        // The reader of the file knows serde's words for an unknown name, and suggests the nearest.
        if message.starts_with("unknown ") { message.into() } else { format!("{}: {message}", key.trim_matches('.')) }
    })
}

impl Contender {
    /// Its name in the report.
    pub fn label(&self) -> String {
        match (&self.label, &self.predictions) {
            (Some(label), _) => label.clone(),
            (None, Some(files)) => files.paths().iter().map(|path| path.display()).join(", "),
            (None, None) => {
                let others = self.settings.iter().filter(|(key, _)| *key != "method");
                let others = others.map(|(key, value)| format!("{key}={}", label(value)));
                let init = self.init.iter().map(|path| format!("init={}", path.display()));
                self.settings.get("method").map(label).into_iter().chain(others).chain(init).join(" ")
            }
        }
    }

    /// The settings of a problem file's `[train]` table, with this method's in their place.
    pub(super) fn training(&self, base: &Training, seed: u64) -> Result<Training> {
        let mut table = Table::try_from(Training { seed: 0, ..base.clone() }).map_err(Error::input)?;
        // Each of the two takes the place of the other.
        if self.settings.contains_key("cosine") || self.settings.contains_key("p_solve") {
            table.retain(|key, _| key != "cosine" && key != "p_solve");
        }
        table.extend(self.settings.clone());
        let training = Training { seed, ..read("", table.into()).map_err(Error::input)? };
        training.check()?;
        let cached = training.p_solve.is_some() || training.cosine.is_some() || training.inference == Some(true);
        Ok(Training { records: training.records.or(cached.then_some(true)), ..training })
    }
}
