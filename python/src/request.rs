//! Settings and tables from Python, and each thing that can be done with them.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use branchlearn::exact::{Line, Loss, Move, landscape};
use branchlearn::io::{self, Files, ModelFile, Part, Project, Regrets, array_elements};
use branchlearn::model::Layout;
use branchlearn::{Budget, Error, LinearModel, Monitor, Predicted, Result, Role, Schedule, check_exactness};
use clap::ValueEnum;
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::{depythonize, pythonize};
use serde_json::json;

use crate::catalog::Functions;
use crate::convert::{overrides, warn};
use crate::errors::exception;
use crate::frame::Frame;
use crate::job::Job;
use crate::model::Model;

type Object<'py> = Bound<'py, PyAny>;

/// A problem file or none, the keys to set, the tables in memory, and the user's functions.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Request {
    request: io::Request,
    functions: Functions,
    threads: usize,
}

fn parse_part(name: &str) -> PyResult<Part> {
    Part::from_str(name, false).map_err(|message| exception(Error::input(message)))
}

impl Request {
    /// Opens the project and runs `work` on it, without the GIL.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        trains: bool,
        work: impl FnOnce(&Project, Schedule) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let job = Job::default();
        let (request, catalog, budget) = (self.request.clone(), self.functions.catalog(py, &job)?, job.budget.clone());
        let (result, warnings) = job.run(py, self.threads, !self.functions.is_empty(), move || {
            let mut schedule = Schedule::start(&budget, None);
            let project = request.open(&catalog)?;
            schedule.limit = project.settings().train.time_limit.filter(|_| trains);
            let project = project.under(schedule.loading());
            Ok((work(&project, schedule)?, project.warnings()))
        })?;
        warn(py, warnings).map(|()| result)
    }

    /// As [`run`](Self::run), with `model` matched to the project.
    fn apply<T: Send + 'static>(
        &self,
        py: Python<'_>,
        (model, part): (&Model, &str),
        work: impl FnOnce(&Project, &branchlearn::Model, Part, Budget) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (file, part) = (model.0.clone(), parse_part(part)?);
        self.run(py, false, move |project, schedule| work(project, &file.model_for(project)?, part, schedule.loading()))
    }
}

#[pymethods]
impl Request {
    #[new]
    fn new(
        file: Option<PathBuf>,
        settings: Vec<(String, Object<'_>)>,
        frames: BTreeMap<PathBuf, Bound<'_, Frame>>,
        functions: Functions,
        threads: usize,
    ) -> PyResult<Self> {
        let frames = frames.into_iter().map(|(name, frame)| (name, frame.get().0.clone())).collect();
        Ok(Self { request: io::Request { file, overrides: overrides(&settings)?, frames }, functions, threads })
    }

    /// What it takes to lay arrays out: the tables, the parameters, and what a problem file predicts and reads.
    fn outline<'py>(&self, py: Python<'py>) -> PyResult<Object<'py>> {
        let catalog = self.functions.catalog(py, &Job::default())?;
        let (settings, task) = py.detach(|| self.request.outline(&catalog)).map_err(exception)?;
        let tables: Vec<String> = task.schema().tables.iter().map(|table| table.name()).collect();
        let parameters = task.schema().parameters.iter().map(|parameter| {
            let (table, known) = (&tables[parameter.table], matches!(parameter.role, Role::Known | Role::Penalty));
            (parameter.name.clone(), json!({ "table": table, "per_instance": parameter.per_instance, "known": known }))
        });
        let parameters: serde_json::Map<_, _> = parameters.collect();
        let (predicted, instance) = (Vec::from_iter(settings.predict.keys()), settings.columns.get("instance"));
        let outline =
            json!({ "tables": tables, "parameters": parameters, "predicted": predicted, "instance": instance });
        Ok(pythonize(py, &outline)?)
    }

    /// The trained model, and how it came about.
    fn train<'py>(&self, py: Python<'py>, init: Option<&Model>) -> PyResult<(Model, Object<'py>)> {
        let init = init.map(|model| model.0.clone());
        let (file, trained) = self.run(py, true, move |project, schedule| {
            let splits = project.load()?;
            let trained = project.train(&splits, init.as_deref(), Monitor { budget: schedule.training(0), hook: None })?;
            Ok((project.model_file(&trained, Regrets::default()), trained))
        })?;
        let account = (&trained.settings, &trained.history, trained.stop_reason, trained.seconds);
        Ok((file.into(), pythonize(py, &account)?))
    }

    /// For each predicted parameter, its prediction in each row.
    fn predict<'py>(&self, py: Python<'py>, model: &Model, part: &str) -> PyResult<Bound<'py, PyDict>> {
        let columns = self.apply(py, (model, part), |project, model, part, _| {
            let names = model.layout().blocks().iter().map(|block| block.name.clone());
            Ok(names.zip(project.predict_part(model, part)?).collect::<Vec<_>>())
        })?;
        columns.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).into_py_dict(py)
    }

    /// The decision in each row of the first table.
    fn decide<'py>(&self, py: Python<'py>, model: &Model, part: &str) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let amounts =
            self.apply(py, (model, part), |project, model, part, _| Ok(project.decide_part(model, part)?.amounts()));
        Ok(amounts?.into_pyarray(py))
    }

    /// The columns of the table that the command `decide` writes.
    fn decision_table<'py>(&self, py: Python<'py>, model: &Model, part: &str) -> PyResult<Bound<'py, PyDict>> {
        let decisions = self.apply(py, (model, part), |project, model, part, _| project.decide_part(model, part))?;
        let headings = decisions.headings();
        let (mut names, mut numbers) = (vec![Vec::new(); headings.0.len()], vec![Vec::new(); headings.1.len()]);
        decisions.each_row(|row_names, row_numbers| {
            names.iter_mut().zip(row_names).for_each(|(column, &name)| column.push(name.to_owned()));
            numbers.iter_mut().zip(row_numbers).for_each(|(column, &number)| column.push(number));
        });
        let table = headings.0.iter().zip(names).into_py_dict(py)?;
        for (heading, column) in headings.1.iter().zip(numbers) {
            table.set_item(heading, column.into_pyarray(py))?;
        }
        Ok(table)
    }

    fn evaluate<'py>(&self, py: Python<'py>, model: &Model, part: &str) -> PyResult<Object<'py>> {
        let evaluation = self.apply(py, (model, part), |project, model, part, budget| {
            project.load_part(part, model.layout())?.under(&budget).evaluate(model)
        });
        Ok(pythonize(py, &evaluation?)?)
    }

    /// Scores the predictions in `files`, which is written as a part of `[data]` is.
    fn evaluate_predictions<'py>(&self, files: &Object<'py>, part: &str) -> PyResult<Object<'py>> {
        let (py, files, part) = (files.py(), depythonize::<Files>(files)?, parse_part(part)?);
        Ok(pythonize(py, &self.run(py, false, move |project, _| project.evaluate_predictions(&files, part))?)?)
    }

    /// The pieces of the mean regret over `coefficient`, and that regret at the increasing `values`.
    fn landscape<'py>(
        &self,
        py: Python<'py>,
        model: &Model,
        part: &str,
        coefficient: String,
        values: Vec<f64>,
    ) -> PyResult<Object<'py>> {
        let summary = self.apply(py, (model, part), move |project, model, part, budget| {
            let line = Line::coordinate(model.linear()?, model.layout().find(&coefficient)?);
            let landscape = landscape(&project.load_part(part, model.layout())?, &line, Loss::PostHoc, &budget)?;
            let pieces = landscape.stretches().into_iter();
            let (ends, shapes): (Vec<_>, Vec<_>) =
                pieces.map(|piece| (([piece.interval.start, piece.interval.end], piece.losses), piece.shape)).unzip();
            let point = |point: Move| (point.gamma, point.loss);
            Ok((ends, shapes, point(landscape.current), point(landscape.best), landscape.means_at(&values)))
        })?;
        Ok(summary.into_pyobject(py)?.into_any())
    }

    fn check_exactness(&self, py: Python<'_>, model: &Model, part: &str) -> PyResult<()> {
        self.apply(py, (model, part), |project, model, part, _| {
            let data = project.load_part(part, model.layout())?;
            check_exactness(&data, model.linear()?, project.settings().train.seed)
        })
    }

    /// The model with these coefficients: a row for each element or one for all, with the intercept last.
    fn linear_model(&self, matrix: PyReadonlyArray2<'_, f64>, per_element: bool) -> PyResult<Model> {
        let (py, matrix) = (matrix.py(), matrix.to_owned_array());
        let file = self.run(py, false, move |project, _| {
            let schema = project.task().schema();
            let (name, settings) = project.settings().predict.first().expect("a project predicts something");
            let mut predicted = Predicted::new(name, &settings.features);
            if let Some(position) = schema.position(name).filter(|_| per_element) {
                let table = &schema.tables[schema.parameters[position].table];
                predicted = predicted.per_element(array_elements(table, matrix.nrows())?);
            }
            let width = predicted.width();
            if matrix.dim() != (predicted.groups(), width) || !matrix.iter().all(|value| value.is_finite()) {
                let message = format!("expected a finite weight for each of {} features, and a finite bias", width - 1);
                return Err(Error::input(message));
            }
            let layout = Arc::new(Layout::new(schema, vec![predicted])?);
            let model = LinearModel::from_fn(&layout, |index| matrix[[index / width, index % width]]);
            Ok(ModelFile::new(&branchlearn::Model::Linear(model)))
        });
        file.map(Model::from)
    }
}
