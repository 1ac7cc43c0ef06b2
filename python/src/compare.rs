//! `compare`, with the user's functions in the catalog.

use std::collections::BTreeMap;
use std::path::PathBuf;

use branchlearn::experiment::{self, Experiment, Held, Options, Problems, ReportTable, Rerun, Results};
use branchlearn::io::Override;
use branchlearn::{Error, Result};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::pythonize;
use serde_json::{Value, json};

use crate::catalog::Functions;
use crate::convert::{table, warn};
use crate::definition::{Keys, Memory};
use crate::job::Job;
use crate::learner::PyLearner;
use crate::supplied::Given;

/// The output folder, the shard, which finished runs to make again, the number of threads, and whether to write PDFs.
#[derive(FromPyObject)]
pub struct Running(Option<PathBuf>, Option<String>, Option<String>, usize, bool);

/// A problem in memory: what makes its definition, and its data.
#[derive(FromPyObject)]
pub struct InPlace<'py>(Option<PathBuf>, Keys<'py>, Memory<'py>, Given<'py>);

/// Runs the experiment in `file` with `settings` in place of its keys, or else that of `settings` alone.
#[pyfunction]
pub fn compare<'py>(
    py: Python<'py>,
    file: Option<PathBuf>,
    settings: &Bound<'py, PyDict>,
    functions: Functions,
    estimators: BTreeMap<String, Py<PyAny>>,
    problem: Option<InPlace<'py>>,
    running: Running,
) -> PyResult<Bound<'py, PyAny>> {
    let (job, settings, Running(out, shard, rerun, threads, pdf)) = (Job::default(), table(settings)?, running);
    let (catalog, budget) = (functions.catalog(py, &job)?, job.budget.clone());
    let held = problem.map(|InPlace(path, keys, memory, given)| {
        PyResult::Ok(Held { path, overrides: keys.overrides()?, memory: memory.read()?, supplied: given.read()? })
    });
    let (held, calls_back, caller) = (held.transpose()?, !functions.is_empty() || !estimators.is_empty(), job.clone());
    let (answer, warnings) = job.run(py, threads, calls_back, move || {
        let shard = shard.map(|shard| shard.parse().map_err(|error: Error| error.within("shard"))).transpose()?;
        let rerun = rerun.map(|which| toml::Value::from(which).try_into::<Rerun>()).transpose();
        let rerun = rerun.map_err(|_| Error::input("rerun: expected `failed` or `all`"))?;
        let options = Options { out, pdf, shard, rerun, budget, ..Options::default() };
        let mut experiment = held.into_iter().fold(experiment(file, settings)?, Experiment::holding);
        for (name, fit) in estimators {
            experiment = experiment.with_learner(&name, PyLearner { job: caller.clone(), fit });
        }
        let results = experiment::compare(&experiment, &catalog, &options)?;
        results.check()?;
        Ok((answer(&results), results.warnings))
    })?;
    warn(py, warnings)?;
    Ok(pythonize(py, &answer)?)
}

fn experiment(file: Option<PathBuf>, mut settings: toml::Table) -> Result<Experiment> {
    let Some(file) = file else { return settings.to_string().parse() };
    // Paths that Python gives are relative to the working folder, and not to the file.
    let problems = settings.remove("problems");
    let experiment = Experiment::open(&file, &Override::each_of(&settings, &|_| false))?;
    Ok(match problems.map(toml::Value::try_into::<Problems>) {
        Some(problems) => experiment.on(problems.map_err(|error| Error::setting("problems", error.message()))?),
        None => experiment,
    })
}

fn answer(results: &Results) -> Value {
    let tables = if results.is_complete() { results.tables() } else { Vec::new() };
    let written = |write: fn(&ReportTable) -> String| -> BTreeMap<_, _> {
        tables.iter().map(|table| (table.name, write(table))).collect()
    };
    let mut answer = results.to_json();
    answer["markdown"] = json!(written(ReportTable::markdown));
    answer["latex"] = json!(written(ReportTable::latex));
    answer["resumed"] = results.resumed.into();
    answer
}
