//! NumPy columns as the crate's tables.

use std::path::Path;

use branchlearn::io::{self, Series};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::errors::exception;

#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Texts(PyReadonlyArray1<'py, u32>, Vec<String>),
}

/// A table that stands in for a file. With a `shape`, its columns are flattened arrays of instances × elements.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Frame(pub io::Frame);

#[pymethods]
impl Frame {
    #[new]
    fn new(columns: Vec<(String, Column<'_>)>, shape: Option<(usize, usize)>) -> PyResult<Self> {
        // The cells are copied, since Python may change its arrays once the GIL is released.
        let columns = columns.into_iter().map(|(heading, column)| match column {
            Column::Numbers(numbers) => (heading, Series::Numbers(numbers.as_array().to_vec())),
            Column::Texts(codes, texts) => (heading, Series::Texts(codes.as_array().to_vec(), texts)),
        });
        let frame = match shape {
            Some((instances, elements)) => io::Frame::stacked(instances, elements, columns),
            None => io::Frame::new(columns),
        };
        frame.map(Self).map_err(exception)
    }

    /// Each row's name in the column `heading`, as the crate spells it.
    fn names(&self, heading: &str) -> PyResult<Vec<String>> {
        self.0.names(Path::new("the table"), heading).map_err(exception)
    }
}
