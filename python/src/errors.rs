//! The crate's errors as Python exceptions, with the command line's messages.

use branchlearn::{Error, ErrorKind};
use pyo3::exceptions::{PyKeyboardInterrupt, PyRuntimeError, PyTimeoutError, PyTypeError, PyValueError};
use pyo3::{PyErr, create_exception};

create_exception!(
    branchlearn,
    TraceError,
    PyTypeError,
    "A solver or a correction did something with a prediction that cannot be traced."
);

pub fn exception(error: Error) -> PyErr {
    let message = error.to_string();
    match error.kind() {
        ErrorKind::Solver => PyRuntimeError::new_err(message),
        ErrorKind::TimeLimit => PyTimeoutError::new_err(message),
        ErrorKind::Interrupted => PyKeyboardInterrupt::new_err(message),
        _ => PyValueError::new_err(message),
    }
}
