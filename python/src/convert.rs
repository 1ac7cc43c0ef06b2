//! Settings from Python, and warnings to it.

use std::ffi::CString;

use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use pythonize::depythonize;

/// A dictionary as a table of a problem file.
pub fn table(settings: &Bound<'_, PyDict>) -> PyResult<toml::Table> {
    let entry = |(key, value): (Bound<'_, PyAny>, Bound<'_, PyAny>)| match depythonize(&value) {
        Ok(value) => Ok((key.extract()?, value)),
        Err(_) => Err(PyTypeError::new_err(format!("{key}: {value:?} cannot be a setting"))),
    };
    settings.iter().map(entry).collect()
}

/// Passes on what the command line would print as warnings.
pub fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    warnings.into_iter().try_for_each(|warning| PyErr::warn(py, &category, &CString::new(warning)?, 2))
}
