//! The built-in problems together with the user's own, and with the user's corrections and penalties.

use std::collections::BTreeMap;

use branchlearn::problems::{Catalog, Kind, knapsack, max_flow, vertex_cover};
use pyo3::prelude::*;

use crate::black_box::{BlackBox, SecondStage};
use crate::job::Job;
use crate::order::Order;
use crate::problem::{Function, TracedProblem, linear, schema, tolerance};
use crate::repair::{Correctable, PyCorrection, PyPenalty};

/// What the user wrote in Python, under the names that the settings use.
#[derive(FromPyObject)]
pub struct Functions {
    problems: BTreeMap<String, Py<PyAny>>,
    corrections: BTreeMap<String, Function>,
    penalties: BTreeMap<String, Function>,
}

impl Functions {
    pub fn is_empty(&self) -> bool {
        self.problems.is_empty() && self.corrections.is_empty() && self.penalties.is_empty()
    }

    /// A catalog whose callbacks belong to `job`.
    pub fn catalog(&self, py: Python<'_>, job: &Job) -> PyResult<Catalog> {
        let mut catalog = Catalog::default()
            .with(self.extend(knapsack::kind(), job))
            .with(self.extend(max_flow::kind(), job))
            .with(self.extend(vertex_cover::kind(), job));
        for (name, problem) in &self.problems {
            let problem = problem.bind(py);
            catalog = if problem.hasattr("recourse")? {
                let problem = BlackBox::new(job, problem)?;
                catalog.with(Kind::new(name, &[], move |_| Ok(problem.clone())).correction("recourse", SecondStage))
            } else if problem.hasattr("known_term")? {
                let (job, schema, tolerance) = (job.clone(), schema(problem)?, tolerance(problem)?);
                let solve = problem.getattr("solve")?.extract::<Function>()?;
                let has_term = problem.getattr("known_term")?.is_truthy()?;
                let build = move || linear(job.clone(), schema.clone(), solve.clone(), has_term);
                catalog.with(Kind::new(name, &[], move |_| Ok(build().with_tolerance(tolerance))))
            } else {
                let problem = TracedProblem::new(job, problem)?;
                let kind = Kind::new(name, &[], move |_| Ok(problem.clone())).per_element_penalties(0);
                catalog.with(self.extend(kind, job))
            };
        }
        Ok(catalog)
    }

    fn extend<P: Correctable>(&self, mut kind: Kind<P>, job: &Job) -> Kind<P> {
        for (name, function) in &self.corrections {
            kind = kind.correction(name, PyCorrection { job: job.clone(), function: function.clone() });
        }
        for (name, function) in &self.penalties {
            let (job, function) = (job.clone(), function.clone());
            kind = kind.penalty(name, move |amount, schema| {
                let (rate, order) = (amount.number()?, Order::of(schema)?);
                Ok(PyPenalty { job: job.clone(), function: function.clone(), schema: schema.clone(), order, rate })
            });
        }
        kind
    }
}
