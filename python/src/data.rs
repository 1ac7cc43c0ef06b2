//! A problem with its data, and each thing that can be done with them.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use branchlearn::data::Layout;
use branchlearn::io::{ModelFile, Part, Project, array_elements};
use branchlearn::model::ModelLine;
use branchlearn::savings::Savings;
use branchlearn::train::{Hook, Step};
use branchlearn::workflow::{self, Output, Regrets, Schedule};
use branchlearn::{Dataset, Error, LinearModel, Predicted, Result, check_exactness};
use numpy::{IntoPyArray, PyArray1, PyArrayMethods, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use pythonize::{depythonize, pythonize};

use crate::convert::warn;
use crate::definition::Definition;
use crate::errors::exception;
use crate::landscape::summarize;
use crate::model::Model;
use crate::progress::Progress;
use crate::supplied::{Baseline, Given, Tables, sources};
use crate::truths::Truths;

type Object<'py> = Bound<'py, PyAny>;

/// What is predicted from what, and the instances to work on: a program's own, or a `part` of a problem file's.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Data {
    definition: Py<Definition>,
    project: Project,
    part: Part,
}

impl Data {
    /// Runs `work` without the GIL, within the time limit if it `trains`.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        trains: bool,
        work: impl FnOnce(&Project, Part, Schedule) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (Definition { job, threads, calls_back, .. }, part) = (self.definition.get(), self.part);
        let mut schedule = Schedule::start(&job.budget);
        schedule.limit = self.project.training().time_limit.filter(|_| trains);
        let project = self.project.clone().under(&schedule.loading());
        let (result, warnings) =
            job.run(py, *threads, *calls_back, move || Ok((work(&project, part, schedule)?, project.warnings())))?;
        warn(py, warnings).map(|()| result)
    }

    /// As [`run`](Self::run), with `model` matched to the project.
    fn apply<T: Send + 'static>(
        &self,
        py: Python<'_>,
        model: &Model,
        work: impl FnOnce(&Project, &branchlearn::Model, Part) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let file = model.0.clone();
        self.run(py, false, move |project, part, _| work(project, &project.model(&file)?, part))
    }

    /// As [`apply`](Self::apply), on the instances with their true optima.
    fn score<T: Send + 'static>(
        &self,
        py: Python<'_>,
        model: &Model,
        work: impl FnOnce(&Dataset, &branchlearn::Model) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.apply(py, model, |project, model, part| {
            work(&project.load_part(part, model.layout())?.under(project.task().budget()), model)
        })
    }
}

#[pymethods]
impl Data {
    #[new]
    fn new(definition: Py<Definition>, part: &Object<'_>, given: Given<'_>) -> PyResult<Self> {
        let project = Project::supplied(definition.get().definition.clone(), given.read()?).map_err(exception)?;
        Ok(Self { definition, project, part: depythonize(part)? })
    }

    /// The trained model, the ridge model if the method made one, and how they came about.
    fn train<'py>(&self, py: Python<'py>, init: Option<&Model>) -> PyResult<(Model, Option<Model>, Object<'py>)> {
        let init = init.map(|model| model.0.clone());
        let progress = Progress::new(py, self.project.training().method.name());
        let (file, trained) = self.run(py, true, move |project, _, schedule| {
            let splits = workflow::load(project)?;
            let mut hook = progress.map(|mut progress| {
                move |step: &Step, _: &branchlearn::Model| {
                    progress.show(step);
                    ControlFlow::Continue(())
                }
            });
            let hook = hook.as_mut().map(|hook| hook as Hook<'_>);
            let trained = workflow::fit(project, &splits, init.as_deref(), &schedule.training(0), hook)?;
            Ok((workflow::model_file(project, &splits, &trained, Regrets::default()), trained))
        })?;
        let account = (trained.settings.table(), &trained.history, trained.stop_reason, trained.seconds);
        let ridge =
            trained.start.clone().filter(|_| trained.starts_at_ridge).map(|own| ModelFile::new(&own.into()).into());
        Ok((file.into(), ridge, pythonize(py, &account)?))
    }

    /// For each predicted parameter, its prediction in each row.
    fn predict<'py>(&self, py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyDict>> {
        let columns = self.apply(py, model, |project, model, part| {
            let names = model.layout().blocks().iter().map(|block| block.name.clone());
            Ok(names.zip(workflow::predict(project, model, part)?).collect::<Vec<_>>())
        })?;
        columns.into_iter().map(|(name, values)| (name, values.into_pyarray(py))).into_py_dict(py)
    }

    /// The decision in each row of the first table.
    fn decide<'py>(&self, py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyArray1<f64>>> {
        Ok(self.apply(py, model, workflow::decide)?.amounts().into_pyarray(py))
    }

    /// The columns of the table that the command `decide` writes.
    fn decision_table<'py>(&self, py: Python<'py>, model: &Model) -> PyResult<Bound<'py, PyDict>> {
        let decisions = self.apply(py, model, workflow::decide)?;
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

    fn evaluate<'py>(&self, py: Python<'py>, model: &Model) -> PyResult<Object<'py>> {
        let evaluation = self.score(py, model, |data, model| data.evaluate(model))?;
        Ok(pythonize(py, &evaluation.to_json(self.project.task().schema().sense))?)
    }

    fn evaluate_predictions<'py>(&self, py: Python<'py>, predictions: Tables<'_>) -> PyResult<Object<'py>> {
        let files = sources(predictions);
        let evaluation =
            self.run(py, false, move |project, part, _| workflow::evaluate_predictions(project, &files, part))?;
        Ok(pythonize(py, &evaluation.to_json(self.project.task().schema().sense))?)
    }

    /// What `model` saves. The page is written to `out`.
    fn report<'py>(
        &self,
        py: Python<'py>,
        model: &Model,
        against: Baseline<'_>,
        out: Option<PathBuf>,
    ) -> PyResult<Object<'py>> {
        let (file, against) = (model.0.clone(), against.read(&self.project).map_err(exception)?);
        let savings = self.run(py, false, move |project, part, _| {
            let output = out.map(|path| Output::new(&path, &project.inputs())?.holding("html")).transpose()?;
            let savings = Savings::measure(project, &file, &against, part)?;
            output.map_or(Ok(()), |output| output.write(savings.html().as_bytes())).map(|()| savings)
        })?;
        warn(py, savings.warnings().to_vec())?;
        Ok(pythonize(py, &savings.to_json())?)
    }

    /// The pieces of the mean regret over `coefficient`, and that regret at the increasing `values`.
    fn landscape<'py>(
        &self,
        py: Python<'py>,
        model: &Model,
        coefficient: String,
        values: Vec<f64>,
    ) -> PyResult<Object<'py>> {
        let summary = self.score(py, model, move |data, model| {
            let line = ModelLine::coordinate(model.head()?, model.head()?.layout().find(&coefficient)?);
            summarize(&model.head_data(data)?, &line, &values)
        })?;
        Ok(summary.into_pyobject(py)?.into_any())
    }

    /// The instances with their true optima.
    fn truths(&self, py: Python<'_>) -> PyResult<Truths> {
        let truths = self.run(py, false, |project, part, _| workflow::Truths::load(project, part))?;
        Ok(Truths::new(self.definition.clone_ref(py), truths))
    }

    fn check_exactness(&self, py: Python<'_>, model: &Model) -> PyResult<()> {
        let seed = self.project.training().seed;
        self.score(py, model, move |data, model| check_exactness(&model.head_data(data)?, model.head()?, seed))
    }

    /// The model of the parameter `name` with these coefficients: a row for each element or one for all, with the
    /// intercept last.
    fn linear_model(
        &self,
        name: &str,
        features: Vec<String>,
        matrix: PyReadonlyArray2<'_, f64>,
        per_element: bool,
    ) -> PyResult<Model> {
        let (schema, matrix, width) = (self.project.task().schema(), matrix.to_owned_array(), features.len() + 1);
        let model = || {
            let mut predicted = Predicted::new(name, features);
            if let Some(position) = schema.position(name).filter(|_| per_element) {
                predicted = predicted
                    .per_element(array_elements(&schema.tables[schema.parameters[position].table], matrix.nrows())?);
            }
            let layout = Arc::new(Layout::new(schema, vec![predicted])?);
            if matrix.ncols() != width
                || matrix.len() != layout.coefficient_count()
                || !matrix.iter().all(|value| value.is_finite())
            {
                return Err(Error::input(format!(
                    "expected a finite weight for each of {} features, and a finite bias",
                    width - 1
                )));
            }
            Ok(ModelFile::new(&LinearModel::from_fn(&layout, |index| matrix[[index / width, index % width]]).into()))
        };
        model().map(Model::from).map_err(exception)
    }
}
