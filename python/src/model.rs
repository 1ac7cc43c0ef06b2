//! A trained model, held as its file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use branchlearn::io::ModelFile;
use branchlearn::workflow::{Output, Weights};
use numpy::{IntoPyArray, PyArray2};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyType};

use crate::errors::exception;

/// The features, the elements if each has its own coefficients, and the coefficients with the intercept last.
type Coefficients<'py> = (Vec<String>, Option<Vec<String>>, Bound<'py, PyArray2<f64>>);

/// A model, made from the text of a model file.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Model(pub Arc<ModelFile>);

impl From<ModelFile> for Model {
    fn from(file: ModelFile) -> Self {
        Self(Arc::new(file))
    }
}

#[pymethods]
impl Model {
    #[new]
    fn new(text: &str) -> PyResult<Self> {
        ModelFile::parse(text, Path::new("model")).map(Self::from).map_err(exception)
    }

    #[staticmethod]
    fn read(py: Python<'_>, path: PathBuf) -> PyResult<Self> {
        py.detach(|| ModelFile::read(&path)).map(Self::from).map_err(exception)
    }

    fn write(&self, py: Python<'_>, path: PathBuf) -> PyResult<()> {
        py.detach(|| Output::new(&path, &[])?.write(self.0.to_json().as_bytes())).map_err(exception)
    }

    /// For each predicted parameter, how many elements have their own predictor, or `None` if they share one.
    fn parameters<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        pyo3::types::IntoPyDict::into_py_dict(self.0.parameters(), py)
    }

    /// What a stack is made of.
    fn made_of(&self) -> Option<&str> {
        self.0.notes.get("made_of")?.as_str()
    }

    fn coefficients<'py>(&self, py: Python<'py>, parameter: &str) -> PyResult<Coefficients<'py>> {
        let Weights { features, elements, matrix } = self.0.weights(parameter).map_err(exception)?;
        Ok((features, elements, matrix.into_pyarray(py)))
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (String,)) {
        (py.get_type::<Self>(), (self.0.to_json(),))
    }
}
