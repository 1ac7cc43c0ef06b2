//! A problem whose solver and second stage are Python functions of plain numbers.

use std::cell::Cell;

use branchlearn::problem::Along;
use branchlearn::{Correction, Error, ErrorKind, Number, Parameters, Penalty, Problem, Repair, Result, Schema};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;

use crate::job::Job;
use crate::number::Value;
use crate::problem::{Function, floats, plain_amounts, schema, tolerance};

#[derive(Clone)]
pub struct BlackBox {
    job: Job,
    schema: Schema,
    solve: Function,
    recourse: Function,
    tolerance: f64,
}

pub struct Plan {
    amounts: Vec<f64>,
    /// The objective, which only the second stage knows.
    achieved: f64,
    /// Whether the second stage has left it as it was.
    stands: Cell<bool>,
}

impl BlackBox {
    pub fn new(job: &Job, problem: &Bound<'_, PyAny>) -> PyResult<Self> {
        let schema = match problem.getattr("variables")?.extract::<Option<Vec<String>>>()? {
            Some(names) if names.is_empty() => return Err(PyValueError::new_err("variables: there are none")),
            Some(names) => schema(problem)?.planning(names),
            None => schema(problem)?,
        };
        let (solve, recourse) = (problem.getattr("solve")?.extract()?, problem.getattr("recourse")?.extract()?);
        Ok(Self { job: job.clone(), schema, solve, recourse, tolerance: tolerance(problem)? })
    }
}

impl Problem for BlackBox {
    type Decision<N: Number> = Plan;

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Plan> {
        let plain: Vec<Vec<f64>> =
            parameters.iter().map(|own| own.iter().map(|one| one.estimate()).collect()).collect();
        let amounts = self.job.call(|py| {
            let returned = self.solve.0.bind(py).call1((floats(py, &self.schema.parameters, &plain)?,))?;
            (!returned.is_none())
                .then(|| plain_amounts(&returned, "the solver", self.schema.amounts(&plain)))
                .transpose()
        })?;
        let amounts = amounts.ok_or_else(|| Error::new(ErrorKind::Infeasible, "the solver has no plan"))?;
        Ok(Plan { amounts, achieved: f64::NAN, stands: Cell::new(false) })
    }

    fn objective<N: Number>(&self, plan: &Plan, _: &Parameters) -> N {
        plan.achieved.into()
    }

    fn amounts<N: Number>(&self, plan: &Plan, _: usize) -> Vec<N> {
        plan.amounts.iter().map(|&amount| amount.into()).collect()
    }

    fn feasible<N: Number>(&self, plan: &Plan, _: &Parameters) -> bool {
        plan.stands.get()
    }

    fn along(&self, _: &[usize]) -> Along {
        Along::Points
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }
}

/// The problem's own `recourse`.
pub struct SecondStage;

impl Correction<BlackBox> for SecondStage {
    const ALWAYS: bool = true;

    fn correct<N: Number>(
        &self,
        problem: &BlackBox,
        plan: &Plan,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Plan, N>> {
        let completed = problem.job.call(|py| {
            let given = (PyArray1::from_slice(py, &plan.amounts), floats(py, &problem.schema.parameters, truth)?);
            let returned = problem.recourse.0.bind(py).call1(given)?;
            let wrong =
                |_| PyTypeError::new_err(format!("`recourse` must return (plan, objective), and not {returned:?}"));
            let pair: Option<(Bound<'_, PyAny>, Bound<'_, PyAny>)> = returned.extract().map_err(wrong)?;
            let Some((amounts, achieved)) = pair else { return Ok(None) };
            let achieved = Value::returned(&achieved, "the objective")?.line().offset;
            Ok(Some((plain_amounts(&amounts, "`recourse`", plan.amounts.len())?, achieved)))
        })?;
        let beyond = || Error::new(ErrorKind::Infeasible, "the recourse cannot repair the plan");
        let (amounts, achieved) = completed.ok_or_else(beyond)?;
        plan.stands.set(amounts == plan.amounts);
        Ok(Repair::Recourse { decision: Plan { amounts, achieved, stands: Cell::new(true) }, cost: N::zero() })
    }
}
