//! Settings from Python, and warnings to it.

use std::ffi::CString;

use branchlearn::io::Override;
use pyo3::exceptions::{PyTypeError, PyUserWarning};
use pyo3::prelude::*;
use pythonize::depythonize;

/// Python values as the values of a problem file.
pub fn overrides(settings: &[(String, Bound<'_, PyAny>)]) -> PyResult<Vec<Override>> {
    let one = |(key, value): &(String, Bound<'_, PyAny>)| match depythonize(value) {
        Ok(value) => Ok(Override { key: key.clone(), value }),
        Err(_) => Err(PyTypeError::new_err(format!("{key}: {value:?} cannot be a setting"))),
    };
    settings.iter().map(one).collect()
}

/// Passes on what the command line would print as warnings.
pub fn warn(py: Python<'_>, warnings: Vec<String>) -> PyResult<()> {
    let category = py.get_type::<PyUserWarning>();
    warnings.into_iter().try_for_each(|warning| PyErr::warn(py, &category, &CString::new(warning)?, 2))
}
