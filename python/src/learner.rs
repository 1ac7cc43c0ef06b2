//! A Python estimator as a method of a comparison.

use branchlearn::Result;
use branchlearn::experiment::{Learner, Predict};
use branchlearn::ndarray::{Array1, Array2};
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::job::Job;

/// `fit(features, targets, seed)` returns the function that predicts.
pub struct PyLearner {
    pub job: Job,
    pub fit: Py<PyAny>,
}

impl Learner for PyLearner {
    fn fit(&self, features: Array2<f64>, targets: Array1<f64>, seed: u64) -> Result<Predict> {
        let job = self.job.clone();
        let predict = job.call(|py| self.fit.call1(py, (features.into_pyarray(py), targets.into_pyarray(py), seed)))?;
        Ok(Box::new(move |features| job.call(|py| predict.call1(py, (features.into_pyarray(py),))?.extract(py))))
    }
}
