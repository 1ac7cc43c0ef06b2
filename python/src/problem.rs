//! Problems whose solver is a Python function.

use std::sync::Arc;

use branchlearn::{Linear, Number, Parameter, Parameters, Problem, Result, Role, Schema, Sense, Table};
use numpy::PyArray1;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::job::Job;
use crate::number::{Value, tracing};

/// A Python function that Rust threads can share.
#[derive(Clone)]
pub struct Function(pub Arc<Py<PyAny>>);

impl FromPyObject<'_, '_> for Function {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        match object.is_callable() {
            true => Ok(Self(Arc::new(object.to_owned().unbind()))),
            false => Err(PyTypeError::new_err(format!("expected a function, and not {:?}", *object))),
        }
    }
}

/// The schema that one of the user's problems declares.
pub fn schema(problem: &Bound<'_, PyAny>) -> PyResult<Schema> {
    let per_instance: Vec<String> = problem.getattr("per_instance")?.extract()?;
    let mut parameters = Vec::new();
    for (name, role) in problem.getattr("parameters")?.cast::<PyDict>()? {
        let (name, role): (String, String) = (name.extract()?, role.extract()?);
        let role = match role.as_str() {
            "objective" => Role::Objective,
            "constraint" => Role::Constraint,
            "known" => Role::Known,
            _ => {
                let message = format!("the role of `{name}` is `{role}`; the choices are objective, constraint, known");
                return Err(PyValueError::new_err(message));
            }
        };
        let parameter = Parameter::new(&name, role);
        parameters.push(if per_instance.contains(&name) { parameter.per_instance() } else { parameter });
    }
    if let Some(name) = per_instance.iter().find(|&name| parameters.iter().all(|parameter| parameter.name != *name)) {
        return Err(PyValueError::new_err(format!("per_instance: `{name}` is not a parameter of the problem")));
    }
    if parameters.first().is_none_or(|first| first.per_instance) {
        return Err(PyValueError::new_err("a problem's first parameter must have a value for each element"));
    }
    let sense = if problem.getattr("maximize")?.is_truthy()? { Sense::Maximize } else { Sense::Minimize };
    let table = Table::new(&problem.getattr("element")?.extract::<String>()?);
    let schema = Schema::new(sense, table, parameters);
    Ok(if problem.getattr("binary")?.is_truthy()? { schema.binary() } else { schema })
}

/// `parameters` by name: an array for each, or one number for a parameter of the whole instance.
pub fn by_name<'py, T>(
    py: Python<'py>,
    parameters: &[Parameter],
    values: &Parameters<T>,
    convert: impl Fn(&Parameter, &T) -> Value,
) -> PyResult<Bound<'py, PyDict>> {
    let named = PyDict::new(py);
    for (parameter, values) in parameters.iter().zip(values) {
        let values: Vec<Value> = values.iter().map(|value| convert(parameter, value)).collect();
        match parameter.per_instance {
            true => named.set_item(&parameter.name, values[0].object(py)?)?,
            false => named.set_item(&parameter.name, Value::array(py, &values)?)?,
        }
    }
    Ok(named)
}

/// True or known `values` by name, as floats.
pub fn floats<'py>(py: Python<'py>, parameters: &[Parameter], values: &Parameters) -> PyResult<Bound<'py, PyDict>> {
    by_name(py, parameters, values, |_, &value| Value::Plain(value))
}

/// The decision that `who` returned: an amount for each of the `elements`.
pub fn returned_amounts(returned: &Bound<'_, PyAny>, who: &str, elements: usize) -> PyResult<Vec<Value>> {
    let expected = || format!("{who} must return an amount for each of the {elements} elements");
    // A dictionary or a set would yield its keys, which may pass for amounts.
    let ordered = returned.hasattr("__getitem__")? && !returned.is_instance_of::<PyDict>();
    let count = returned.len().ok().filter(|_| ordered);
    match count.ok_or_else(|| PyTypeError::new_err(format!("{}, and not {returned:?}", expected())))? {
        count if count != elements => Err(PyValueError::new_err(format!("{}, and returned {count}", expected()))),
        _ => returned.try_iter()?.map(|amount| Value::returned(&amount?, "an amount")).collect(),
    }
}

/// The same, where nothing is traced.
pub fn plain_amounts(returned: &Bound<'_, PyAny>, who: &str, elements: usize) -> PyResult<Vec<f64>> {
    Ok(returned_amounts(returned, who, elements)?.into_iter().map(|amount| amount.line().offset).collect())
}

/// The relative gap that the solver of `problem` may leave.
pub fn tolerance(problem: &Bound<'_, PyAny>) -> PyResult<f64> {
    match problem.getattr("tolerance")?.extract()? {
        tolerance if (0.0..1.0).contains(&tolerance) => Ok(tolerance),
        other => Err(PyValueError::new_err(format!("tolerance: expected a fraction, and not {other}"))),
    }
}

/// The problem that `solve` solves, given the costs and, if `schema` has any, the known parameters.
pub fn linear(job: Job, schema: Schema, solve: Function, has_term: bool) -> Linear {
    let names = schema.parameters[1..].to_vec();
    let solver = move |costs: &[f64], known: &Parameters| {
        job.call(|py| {
            let (solve, array) = (solve.0.bind(py), PyArray1::from_slice(py, costs));
            let returned = if names.is_empty() {
                solve.call1((array,))
            } else {
                solve.call1((array, floats(py, &names, known)?))
            }?;
            if !has_term {
                return Ok((plain_amounts(&returned, "the solver", costs.len())?, 0.0));
            }
            let wrong =
                |_| PyTypeError::new_err(format!("the solver must return (amounts, term), and not {returned:?}"));
            let (amounts, term): (Bound<'_, PyAny>, f64) = returned.extract().map_err(wrong)?;
            Ok((plain_amounts(&amounts, "the solver", costs.len())?, term))
        })
    };
    match has_term {
        true => Linear::with_term(schema, move |costs, known, _| solver(costs, known)),
        false => Linear::new(schema, move |costs, known| Ok(solver(costs, known)?.0)),
    }
}

/// A plain Python solver, run on traced numbers.
#[derive(Clone)]
pub struct TracedProblem {
    job: Job,
    schema: Schema,
    solve: Function,
    /// Without one, the objective is the first parameter times the decision.
    objective: Option<Function>,
    feasible: Option<Function>,
}

impl TracedProblem {
    pub fn new(job: &Job, problem: &Bound<'_, PyAny>) -> PyResult<Self> {
        let (mut schema, objective) = (schema(problem)?, problem.getattr("objective")?.extract::<Option<Function>>()?);
        let feasible = problem.getattr("feasible")?.extract::<Option<Function>>()?;
        let with_role = |role| schema.parameters.iter().filter(move |parameter| parameter.role == role);
        if let Some(constraint) = with_role(Role::Constraint).next().filter(|_| feasible.is_none()) {
            let message = format!("`{}` is in the constraints, so the problem needs `feasible`", constraint.name);
            return Err(PyValueError::new_err(message));
        }
        if objective.is_none() {
            if schema.parameters[0].role != Role::Objective || with_role(Role::Objective).count() > 1 {
                let message = "without an `objective` function, the first parameter and no other has that role";
                return Err(PyValueError::new_err(message));
            }
            schema.parameters[0].role = Role::Linear;
        }
        Ok(Self { job: job.clone(), schema, solve: problem.getattr("solve")?.extract()?, objective, feasible })
    }

    /// Calls `function(decision, truth)`, and reads what it returns.
    fn judge<T>(
        &self,
        function: &Function,
        (decision, truth): (&[Value], &Parameters),
        read: impl FnOnce(&Bound<'_, PyAny>) -> PyResult<T>,
    ) -> Result<T> {
        self.job.call(|py| {
            let truth = floats(py, &self.schema.parameters, truth)?;
            tracing(py, || read(&function.0.bind(py).call1((Value::array(py, decision)?, truth))?))
        })
    }
}

impl Problem for TracedProblem {
    type Decision<N: Number> = Vec<Value>;

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<Value>> {
        let convert = |parameter: &Parameter, &value: &N| match parameter.role {
            Role::Known => Value::Plain(value.estimate()),
            _ => Value::of(value),
        };
        self.job.call(|py| {
            tracing(py, || {
                let named = by_name(py, &self.schema.parameters, parameters, convert)?;
                returned_amounts(&self.solve.0.bind(py).call1((named,))?, "the solver", parameters[0].len())
            })
        })
    }

    fn objective<N: Number>(&self, _: &Vec<Value>, _: &Parameters) -> N {
        unreachable!("the crate calls `try_objective`")
    }

    fn try_objective<N: Number>(&self, decision: &Vec<Value>, truth: &Parameters) -> Result<N> {
        let Some(objective) = &self.objective else {
            return Ok(decision.iter().zip(&truth[0]).map(|(amount, &worth)| amount.number::<N>() * worth).sum());
        };
        self.judge(objective, (decision, truth), |worth| Value::returned(worth, "the objective")).map(Value::number)
    }

    fn amounts<N: Number>(&self, decision: &Vec<Value>, _: usize) -> Vec<N> {
        decision.iter().map(|amount| amount.number()).collect()
    }

    fn divided<N: Number>(&self, decision: &Vec<Value>, divisor: f64) -> Option<Vec<Value>> {
        Some(decision.iter().map(|amount| Value::Line(amount.line() / divisor)).collect())
    }

    fn try_feasible<N: Number>(&self, decision: &Vec<Value>, truth: &Parameters) -> Result<bool> {
        let read = |answer: &Bound<'_, PyAny>| {
            let wrong = |_| PyTypeError::new_err(format!("`feasible` must return True or False, and not {answer:?}"));
            answer.extract::<bool>().map_err(wrong)
        };
        self.feasible.as_ref().map_or(Ok(true), |feasible| self.judge(feasible, (decision, truth), read))
    }
}
