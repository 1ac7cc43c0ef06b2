//! An entry of an experiment's `methods`.

use std::path::PathBuf;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use toml::{Table, Value};

use crate::error::{Error, Result};
use crate::io::Files;
use crate::keyed;
use crate::message::unknown;
use crate::train::{Method, Training};

/// A method with its settings, or a file of predictions that stands as one.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Value")]
pub(super) struct Contender {
    pub own: Own,
    /// Keys of a problem file's `[train]` table, `method` among them.
    pub settings: Table,
}

/// The keys that only an experiment has.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
pub(super) struct Own {
    /// Its name in the report. By default, the method's with its settings.
    label: Option<String>,
    /// The label of the method to compare it with, in place of the experiment's baseline.
    pub baseline: Option<String>,
    /// The model to start from, relative to each problem file.
    pub init: Option<PathBuf>,
    /// Another tool's predictions. `{split}`, `{seed}`, `{group}` and each `{varied key}` in a path are filled in.
    pub predictions: Option<Files>,
    /// The name of a [`Learner`](super::Learner).
    pub estimator: Option<String>,
}

impl TryFrom<Value> for Contender {
    type Error = Error;

    fn try_from(value: Value) -> Result<Self> {
        let table = match value {
            Value::String(_) => Table::from_iter([("method".into(), value)]),
            Value::Table(table) => table,
            other => {
                return Err(Error::input(format!(
                    "expected a method's name, or a table with `method`, and not {other}"
                )));
            }
        };
        let (own, settings): (Table, Table) =
            table.into_iter().partition(|(key, _)| keyed::keys::<Own>().contains(key));
        Ok(Self { own: keyed::read(own)?, settings })
    }
}

impl Contender {
    /// Its name in the report.
    pub fn label(&self) -> String {
        match (self.own.label.as_ref().or(self.own.estimator.as_ref()), &self.own.predictions) {
            (Some(label), _) => label.clone(),
            (None, Some(files)) => files.all().iter().map(|path| path.display()).join(", "),
            (None, None) => {
                let others = self.settings.iter().filter(|(key, _)| *key != "method");
                let others = others.map(|(key, value)| format!("{key}={}", label(value)));
                let init = self.own.init.iter().map(|path| format!("init={}", path.display()));
                self.settings.get("method").map(label).into_iter().chain(others).chain(init).join(" ")
            }
        }
    }

    /// Checks what can be checked without the problem files, and gives the method unless it is another tool's.
    pub fn check(&self, methods: &[Method]) -> Result<Option<Method>> {
        let known = [keyed::keys::<Own>(), Training::keys(methods)].concat();
        let fault = match (self.settings.keys().find(|key| !known.contains(key)), &self.own.predictions) {
            (Some(typed), _) => &unknown("key", typed, known),
            (_, predictions) if self.own.estimator.is_some() => {
                if self.own.init.is_none() && self.settings.is_empty() && predictions.is_none() {
                    return Ok(None);
                }
                "an `estimator` has its own settings, so it takes only `label` and `baseline`"
            }
            (_, Some(_)) if self.own.init.is_none() && self.settings.is_empty() => return Ok(None),
            (_, Some(_)) => "a file of `predictions` is not trained, so it takes only `label` and `baseline`",
            _ if !self.settings.contains_key("method") => "give a `method`, or a file of `predictions`",
            _ if self.settings.contains_key("seed") => "the seeds come from the experiment's list `seeds`",
            _ => return Training::read(self.settings.clone(), methods).map(|training| Some(training.method)),
        };
        Err(Error::input(fault))
    }

    /// A problem file's `[train]` `table`, with this method's settings in the place of its own.
    pub fn training(&self, mut table: Table, seed: u64, methods: &[Method]) -> Result<Training> {
        // Each of the two takes the place of the other.
        if self.settings.contains_key("cosine") || self.settings.contains_key("p_solve") {
            table.retain(|key, _| key != "cosine" && key != "p_solve");
        }
        table.extend(self.settings.clone());
        if table.contains_key("p_solve") || table.contains_key("cosine") || table.get("inference") == Some(&true.into())
        {
            table.entry("records").or_insert(true.into());
        }
        let mut training = Training::read(table, methods)?;
        training.seed = seed;
        Ok(training)
    }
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
