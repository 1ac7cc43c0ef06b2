//! The contents of a problem file.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::order::Order;
use crate::error::Result;
use crate::formats::dates::DayOrder;
use crate::formats::{Dialect, Source, encoding};

/// A problem file. Missing keys are reported when a [`Project`](super::Project) is made from it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub(crate) struct Settings {
    /// The kind of problem.
    pub kind: String,
    /// The correction's name.
    pub correction: Option<String>,
    /// The penalty, as `{ name = amount }`.
    pub penalty: Option<Value>,
    /// The order of the elements, for a solver that takes them by position.
    pub order: Option<Order>,
    /// The kind's own settings, and known parameters as a number or a column's name.
    #[serde(flatten)]
    pub problem: toml::Table,
    /// The data files.
    pub data: DataSettings,
    /// The unknown parameters.
    pub predict: IndexMap<String, PredictSettings>,
    /// The user's headings for our columns. `instance` may be a list.
    #[serde(skip_serializing_if = "IndexMap::is_empty")]
    pub columns: IndexMap<String, Value>,
    /// The method and its settings.
    pub train: toml::Table,
}

impl Settings {
    /// The keys that every kind has.
    pub(super) const KEYS: [&str; 8] =
        ["kind", "correction", "penalty", "order", "data", "predict", "columns", "train"];

    /// The user's headings for our column `name`.
    pub(super) fn headings(&self, name: &str) -> Vec<String> {
        match self.columns.get(name) {
            Some(Value::Array(several)) => {
                several.iter().filter_map(Value::as_str).map(|heading| heading.trim().to_owned()).collect()
            }
            one => vec![one.and_then(Value::as_str).unwrap_or(name).trim().to_owned()],
        }
    }

    pub(super) fn heading(&self, name: &str) -> String {
        self.headings(name).into_iter().next().unwrap_or_default()
    }
}

/// The `[data]` table.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct DataSettings {
    /// The data to train on.
    pub train: Option<Files>,
    /// The data on which methods choose their settings.
    pub valid: Option<Files>,
    /// The data to report on.
    pub test: Option<Files>,
    /// In place of `test`: the latest share of the instances of `train`.
    pub holdout: Option<f64>,
    /// The sheet of a workbook that has several.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sheet: Option<String>,
    /// That of text files which are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dates: Option<DayOrder>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub missing: Option<Missing>,
}

/// What becomes of missing cells and rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Missing {
    /// A feature is filled in, and an instance that lacks anything else is left out.
    #[default]
    Fill,
    Refuse,
}

impl DataSettings {
    /// The keys that say how tables are read.
    pub const READING: [&str; 4] = ["sheet", "encoding", "dates", "missing"];

    pub fn dialect(&self) -> Result<Dialect> {
        let encoding =
            self.encoding.as_deref().map(encoding).transpose().map_err(|error| error.under("data.encoding"))?;
        Ok(Dialect { sheet: self.sheet.clone(), encoding, dates: self.dates })
    }
}

/// The files of one part of the data.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "expected a file's name, or a table of them such as { nodes = \"a.csv\", edges = \"b.csv\" }"
)]
pub enum Files<T = PathBuf> {
    /// The problem's only table.
    One(T),
    /// Each of its tables, by name.
    Named(IndexMap<String, T>),
}

impl<T> Files<T> {
    pub(crate) fn all(&self) -> Vec<&T> {
        match self {
            Self::One(one) => vec![one],
            Self::Named(named) => named.values().collect(),
        }
    }

    pub(crate) fn map<U>(&self, change: impl Fn(&T) -> U) -> Files<U> {
        match self {
            Self::One(one) => Files::One(change(one)),
            Self::Named(named) => Files::Named(named.iter().map(|(name, one)| (name.clone(), change(one))).collect()),
        }
    }
}

impl Files {
    /// The tables in these files, whose paths start from `folder`.
    pub fn within(&self, folder: &Path) -> Files<Source> {
        self.map(|path| Source::file(folder.join(path)))
    }
}

/// A `[predict.NAME]` table.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct PredictSettings {
    /// Columns, known parameters, and products of those such as `price*weight`.
    pub features: Vec<String>,
    /// The columns whose cells are levels, and not numbers. One that no feature mentions is a feature of its own.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub categorical: Vec<String>,
    /// Whether there is an intercept.
    pub intercept: bool,
    /// Whether each element has coefficients of its own.
    pub per_element: bool,
}

impl Default for PredictSettings {
    fn default() -> Self {
        Self { features: Vec::new(), categorical: Vec::new(), intercept: true, per_element: false }
    }
}

impl PredictSettings {
    /// Its keys.
    pub const KEYS: [&str; 4] = ["features", "categorical", "intercept", "per_element"];
}
