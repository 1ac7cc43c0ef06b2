//! The contents of a problem file.

use std::path::PathBuf;

use indexmap::IndexMap;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use toml::Value;

use super::order::Order;
use super::toml_file::quoted;
use crate::method::Training;

/// A problem file. Missing keys are reported when a [`Project`](super::Project) is made from it.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Settings {
    /// The kind of problem.
    pub kind: String,
    /// The correction's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub correction: Option<String>,
    /// The penalty, as `{ name = amount }`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub penalty: Option<Value>,
    /// The order of the elements, for a solver that takes them by position.
    #[serde(skip_serializing_if = "Option::is_none")]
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
    pub train: Training,
}

impl Settings {
    /// The keys that every kind has.
    pub(super) const KEYS: [&str; 8] =
        ["kind", "correction", "penalty", "order", "data", "predict", "columns", "train"];

    /// The keys of the `[train]` table.
    pub fn training_keys() -> Vec<String> {
        keys_of::<Training>()
    }

    /// The keys of a `[predict.NAME]` table.
    pub fn predict_keys() -> Vec<String> {
        keys_of::<PredictSettings>()
    }
}

/// The keys that a `T` takes. Serde lists them when it refuses another, so that no second list is needed.
fn keys_of<T: DeserializeOwned>() -> Vec<String> {
    let refusal = toml::Table::from_iter([("?".to_owned(), true.into())]).try_into::<T>().err();
    refusal.iter().flat_map(|error| quoted(error.message())).skip(1).map(String::from).collect()
}

/// The `[data]` table.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub struct DataSettings {
    /// The data to train on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train: Option<Files>,
    /// The data on which methods choose their settings.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid: Option<Files>,
    /// The data to report on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub test: Option<Files>,
    /// In place of `test`: this share of the instances of `train`, from its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub holdout: Option<f64>,
}

/// The files of one part of the data.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "expected a file's name, or a table of them such as { nodes = \"a.csv\", edges = \"b.csv\" }"
)]
pub enum Files {
    /// The problem's only table.
    One(PathBuf),
    /// A file for each of its tables, by name.
    Named(IndexMap<String, PathBuf>),
}

impl Files {
    /// All the paths.
    pub fn paths(&self) -> Vec<&PathBuf> {
        match self {
            Self::One(path) => vec![path],
            Self::Named(paths) => paths.values().collect(),
        }
    }

    pub(crate) fn relative_to(&self, folder: &std::path::Path) -> Self {
        match self {
            Self::One(path) => Self::One(folder.join(path)),
            Self::Named(paths) => {
                Self::Named(paths.iter().map(|(name, path)| (name.clone(), folder.join(path))).collect())
            }
        }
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
