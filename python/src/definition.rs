//! A problem with its settings and the user's functions, built once for all the work of a call.

use std::path::PathBuf;

use branchlearn::Role;
use branchlearn::io::{self, InMemory, Override};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::{depythonize, pythonize};
use serde_json::{Map, json};

use crate::catalog::Functions;
use crate::convert::table;
use crate::errors::exception;
use crate::frame::Frame;
use crate::job::Job;

/// The keys at the top of a problem file, and those to add to its `[train]` and `[columns]` tables.
#[derive(FromPyObject)]
pub struct Keys<'py>(Bound<'py, PyDict>, Bound<'py, PyDict>, Bound<'py, PyDict>);

/// The graph and the program where they are no files, and the names of the data's tables unless it is the file's.
#[derive(FromPyObject)]
pub struct Memory<'py>(Option<Bound<'py, Frame>>, Option<Bound<'py, PyDict>>, Option<Vec<String>>);

impl Keys<'_> {
    pub fn overrides(&self) -> PyResult<Vec<Override>> {
        let inner = [("train".into(), table(&self.1)?.into()), ("columns".into(), table(&self.2)?.into())];
        let inner = toml::Table::from_iter(inner);
        let top = Override::each_of(&table(&self.0)?, &|_| false);
        Ok([top, Override::each_of(&inner, &|key| inner.contains_key(key))].concat())
    }
}

impl Memory<'_> {
    pub fn read(self) -> PyResult<InMemory> {
        let graph = self.0.and_then(|graph| graph.get().0.frame.clone());
        Ok(InMemory { graph, program: self.1.map(|program| depythonize(&program)).transpose()?, tables: self.2 })
    }
}

#[pyclass(frozen, module = "branchlearn._native")]
pub struct Definition {
    pub definition: io::Definition,
    pub job: Job,
    pub threads: usize,
    pub calls_back: bool,
}

#[pymethods]
impl Definition {
    #[new]
    fn new(
        file: Option<PathBuf>,
        keys: Keys<'_>,
        memory: Memory<'_>,
        functions: Functions,
        threads: usize,
    ) -> PyResult<Self> {
        let (py, job) = (keys.0.py(), Job::default());
        let (overrides, memory, catalog) = (keys.overrides()?, memory.read()?, functions.catalog(py, &job)?);
        let definition = py.detach(|| io::Definition::compose(file.as_deref(), &overrides, &memory, &catalog));
        Ok(Self { definition: definition.map_err(exception)?, job, threads, calls_back: !functions.is_empty() })
    }

    /// What it takes to lay arrays out: the tables, the parameters, and what a problem file predicts and reads.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let (schema, (predict, instance)) = (self.definition.task.schema(), self.definition.outline());
        let tables: Vec<String> = schema.tables.iter().map(|table| table.name()).collect();
        let parameters = schema.parameters.iter().map(|parameter| {
            let (table, known) = (&tables[parameter.table], matches!(parameter.role, Role::Known | Role::Penalty));
            (parameter.name.clone(), json!({ "table": table, "per_instance": parameter.per_instance, "known": known }))
        });
        let parameters: Map<_, _> = parameters.collect();
        let outline = json!({
            "tables": tables,
            "parameters": parameters,
            "predict": predict,
            "instance": instance,
            "variables": schema.variables(),
            "elements": schema.variables().and(schema.tables[0].fixed.as_ref()).map(Vec::len),
        });
        Ok(pythonize(py, &outline)?)
    }
}
