//! The data that Python gives in place of a problem file's.

use std::collections::BTreeMap;
use std::path::PathBuf;

use branchlearn::io::{Files, Project, Supplied};
use branchlearn::savings::Against;
use branchlearn::workflow::Source;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::table;
use crate::frame::Frame;
use crate::model::Model;

#[derive(FromPyObject)]
pub enum Table<'py> {
    Frame(Bound<'py, Frame>),
    File(PathBuf),
}

/// Each table by name. A problem's only one has an empty name.
pub type Tables<'py> = BTreeMap<String, Table<'py>>;

pub fn sources(tables: Tables<'_>) -> Files<Source> {
    let source = |table: &Table<'_>| match table {
        Table::Frame(frame) => frame.get().0.clone(),
        Table::File(path) => Source::file(path),
    };
    match tables.get("") {
        Some(only) => Files::One(source(only)),
        None => Files::Named(tables.iter().map(|(name, table)| (name.clone(), source(table))).collect()),
    }
}

/// The training, validation and test data, the `[predict]` tables, the headings that name an instance, and the
/// parameters that are arrays.
#[derive(FromPyObject)]
pub struct Given<'py>([Option<Tables<'py>>; 3], Bound<'py, PyDict>, Option<Vec<String>>, Vec<String>);

impl Given<'_> {
    pub fn read(self) -> PyResult<Supplied> {
        let Self(parts, predict, instance, arrays) = self;
        let [train, valid, test] = parts.map(|part| part.map(sources));
        Ok(Supplied { train, valid, test, predict: Some(table(&predict)?), instance, arrays })
    }
}

/// What a model is compared with: another with its name, tables of predictions, or the headings of columns.
#[derive(FromPyObject)]
pub enum Baseline<'py> {
    Model(String, Bound<'py, Model>),
    Tables(Tables<'py>),
    Columns(Vec<String>),
}

impl Baseline<'_> {
    pub fn read(self, project: &Project) -> branchlearn::Result<Against> {
        match self {
            Self::Model(name, model) => Ok(Against::Model(name, model.get().0.clone())),
            Self::Tables(tables) => Against::files(sources(tables)),
            Self::Columns(headings) => Ok(Against::names(headings, project)),
        }
    }
}
