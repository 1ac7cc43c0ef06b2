//! NumPy columns as the crate's tables.

use branchlearn::workflow::{self, Series, Source};
use numpy::PyReadonlyArray1;
use pyo3::prelude::*;

use crate::errors::exception;

#[derive(FromPyObject)]
enum Column<'py> {
    Numbers(PyReadonlyArray1<'py, f64>),
    Texts(PyReadonlyArray1<'py, u32>, Vec<String>),
}

/// A table in memory, under the `name` that messages call it. With a `shape`, its columns are flattened arrays of instances × elements.
#[pyclass(frozen, module = "branchlearn._native")]
pub struct Frame(pub Source);

#[pymethods]
impl Frame {
    #[new]
    fn new(name: &str, columns: Vec<(String, Column<'_>)>, shape: Option<(usize, usize)>) -> PyResult<Self> {
        // The cells are copied, since Python may change its arrays once the GIL is released.
        let columns = columns.into_iter().map(|(heading, column)| match column {
            Column::Numbers(numbers) => (heading, Series::Numbers(numbers.as_array().to_vec())),
            Column::Texts(codes, texts) => (heading, Series::Texts(codes.as_array().to_vec(), texts)),
        });
        let frame = match shape {
            Some((instances, elements)) => workflow::Frame::stacked(instances, elements, columns),
            None => workflow::Frame::new(columns),
        };
        frame.map(|frame| Self(Source::memory(name, frame))).map_err(exception)
    }

    /// Each row's name in the column `heading`, as the crate spells it.
    fn names(&self, heading: &str) -> PyResult<Vec<String>> {
        workflow::names(&self.0, heading).map_err(exception)
    }
}
