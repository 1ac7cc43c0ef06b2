//! `branchlearn._native`: what the Python package needs of the Rust crate.

mod black_box;
mod catalog;
mod compare;
mod convert;
mod data;
mod definition;
mod errors;
mod frame;
mod job;
mod landscape;
mod learner;
mod model;
mod number;
mod order;
mod problem;
mod progress;
mod repair;
mod supplied;
mod truths;

use std::ffi::OsString;

use branchlearn::Method;
use branchlearn::io::PredictSettings;
use branchlearn::problems::Catalog;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

// The solvers make many small allocations. Elsewhere, this copy of the allocator may clash with another module's.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the command line, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| branchlearn::cli::run(arguments, &Catalog::default()))
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    let py = module.py();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("METHODS", PyTuple::new(py, Method::ALL.iter().map(ToString::to_string))?)?;
    module.add("DEFAULT_METHOD", Method::ALL[0].to_string())?;
    module.add("TRAINING_KEYS", branchlearn::workflow::training_keys())?;
    module.add("PREDICT_KEYS", PredictSettings::KEYS)?;
    module.add("TraceError", py.get_type::<errors::TraceError>())?;
    module.add_class::<frame::Frame>()?;
    module.add_class::<model::Model>()?;
    module.add_class::<number::PyNumber>()?;
    module.add_class::<repair::Scaled>()?;
    module.add_class::<definition::Definition>()?;
    module.add_class::<data::Data>()?;
    module.add_class::<truths::Truths>()?;
    module.add_class::<truths::Loss>()?;
    module.add_function(wrap_pyfunction!(compare::compare, module)?)?;
    module.add_function(wrap_pyfunction!(run_command, module)?)
}
