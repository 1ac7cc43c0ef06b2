//! The crate's errors as Python exceptions, with the command line's messages.

use std::error::Error as _;

use branchlearn::{Error, ErrorKind};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyTimeoutError, PyTypeError, PyValueError};
use pyo3::{PyErr, Python, create_exception};

create_exception!(
    branchlearn,
    TraceError,
    PyTypeError,
    "A solver or a correction did something with a prediction that cannot be traced."
);

/// The exception of a callback comes out as it was raised.
pub fn exception(error: Error) -> PyErr {
    if let Some(raised) = error.source().and_then(|source| source.downcast_ref::<PyErr>()) {
        return Python::attach(|py| raised.clone_ref(py));
    }
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Solver => PyRuntimeError::new_err(message),
        ErrorKind::TimeLimit => PyTimeoutError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
