//! Instances with their true optima, for the regret of predictions and its gradient.

use std::sync::{Arc, Mutex};

use branchlearn::exact::Ray;
use branchlearn::train::Slopes;
use branchlearn::{Result, workflow};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::convert::table;
use crate::definition::Definition;
use crate::errors::exception;
use crate::landscape::{Summary, summarize};

type Floats<'py> = Bound<'py, PyArray1<f64>>;
type Lists<'py> = Vec<PyReadonlyArray1<'py, f64>>;
type Batch<'py> = PyReadonlyArray1<'py, usize>;
/// A parameter's name, and for each instance the numbers of its rows with their true values.
type Rows = (String, Vec<Vec<(usize, f64)>>);

/// The cells are copied, since Python may change its arrays once the GIL is released.
fn copied(lists: Lists<'_>) -> Vec<Vec<f64>> {
    lists.iter().map(|list| list.as_array().to_vec()).collect()
}

#[pyclass(frozen, module = "branchlearn._native")]
pub struct Truths {
    definition: Py<Definition>,
    truths: Arc<workflow::Truths>,
}

/// One loss on those instances.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Loss {
    slopes: Arc<Mutex<Slopes>>,
    is_serial: bool,
}

impl Truths {
    pub fn new(definition: Py<Definition>, truths: workflow::Truths) -> Self {
        Self { definition, truths: Arc::new(truths) }
    }

    /// Runs `work` without the GIL. Work that `is_quick` stays on this thread, as starting others would take longer.
    fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        is_quick: bool,
        work: impl FnOnce(&workflow::Truths) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (Definition { job, threads, calls_back, .. }, truths) = (self.definition.get(), self.truths.clone());
        match is_quick && !calls_back {
            true => py.detach(|| work(&truths)).map_err(exception),
            false => job.run(py, *threads, *calls_back, move || work(&truths)),
        }
    }
}

#[pymethods]
impl Truths {
    fn rows(&self) -> Vec<Rows> {
        let blocks = self.truths.data().layout().blocks().iter().enumerate();
        blocks.map(|(block, own)| (own.name.clone(), self.truths.rows(block).collect())).collect()
    }

    fn optima(&self) -> Vec<f64> {
        self.truths.data().optima().to_vec()
    }

    fn widths(&self) -> Vec<f64> {
        Slopes::usual_widths(self.truths.data())
    }

    /// Whether Ctrl-C has ended its work for good.
    fn is_cancelled(&self) -> bool {
        self.definition.get().job.budget.is_cancelled()
    }

    fn regrets<'py>(&self, py: Python<'py>, batch: Batch<'_>, lists: Lists<'_>) -> PyResult<Floats<'py>> {
        let (batch, lists) = (batch.as_array().to_vec(), copied(lists));
        Ok(self.run(py, self.truths.is_quick(&lists), move |truths| truths.regrets(&batch, &lists))?.into_pyarray(py))
    }

    fn loss(&self, py: Python<'_>, name: String, settings: &Bound<'_, PyDict>, seed: u64) -> PyResult<Loss> {
        let settings = table(settings)?;
        let slopes = self.run(py, false, move |truths| Slopes::new(truths.data(), &name, settings, seed))?;
        Ok(Loss { is_serial: slopes.is_serial(), slopes: Arc::new(Mutex::new(slopes)) })
    }

    fn gradient<'py>(
        &self,
        py: Python<'py>,
        loss: &Loss,
        batch: Batch<'_>,
        lists: Lists<'_>,
    ) -> PyResult<Vec<Floats<'py>>> {
        let (batch, lists, slopes) = (batch.as_array().to_vec(), copied(lists), loss.slopes.clone());
        let gradient = self.run(py, loss.is_serial && self.truths.is_quick(&lists), move |truths| {
            truths.gradient(&mut slopes.lock().expect("no gradient has panicked"), &batch, &lists)
        })?;
        Ok(gradient.into_iter().map(|list| list.into_pyarray(py)).collect())
    }

    /// The mean regret on the line from `base` along `direction`, and at the increasing `gammas`.
    fn landscape(
        &self,
        py: Python<'_>,
        batch: Batch<'_>,
        base: Lists<'_>,
        direction: Lists<'_>,
        gammas: Vec<f64>,
    ) -> PyResult<Summary> {
        let (batch, base, direction) = (batch.as_array().to_vec(), copied(base), copied(direction));
        self.run(py, false, move |truths| {
            let line = Ray { base: truths.values(&batch, &base)?, direction: truths.values(&batch, &direction)? };
            summarize(&truths.data().subset(batch), &line, &gammas)
        })
    }
}
