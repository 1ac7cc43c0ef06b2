//! Corrections and penalties that are Python functions.

use branchlearn::problems::knapsack::Knapsack;
use branchlearn::problems::max_flow::{Flow, MaxFlow};
use branchlearn::problems::vertex_cover::VertexCover;
use branchlearn::{Correction, Error, Number, Parameters, Penalty, Problem, Repair, Result, Schema};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::job::Job;
use crate::number::{Value, tracing};
use crate::order::Order;
use crate::problem::{Function, TracedProblem, floats, returned_amounts};

/// What a correction returns in order to divide every amount by `divisor`, which is 1 or more.
///
/// This is the one division by a prediction that can be traced. The objective must be linear in the amounts.
#[pyclass(frozen, module = "branchlearn")]
pub struct Scaled {
    #[pyo3(get)]
    divisor: Py<PyAny>,
}

#[pymethods]
impl Scaled {
    #[new]
    fn new(divisor: Py<PyAny>) -> Self {
        Self { divisor }
    }
}

/// A problem whose decisions Python can see, and give back, as an amount for each element.
pub trait Correctable: Problem {
    fn values<N: Number>(&self, decision: &Self::Decision<N>, elements: usize) -> Vec<Value> {
        self.amounts(decision, elements).into_iter().map(|amount| Value::Plain(amount.estimate())).collect()
    }

    fn decision<N: Number>(&self, amounts: Vec<Value>) -> Result<Self::Decision<N>>;
}

/// The elements that have the amount 1.
fn selection(amounts: &[Value]) -> Result<Vec<usize>> {
    let chosen = |(element, amount): (usize, &Value)| match amount.line().offset {
        0.0 => None,
        1.0 => Some(Ok(element)),
        other => Some(Err(Error::solver(format!("the correction returned the amount {other}, and not 0 or 1")))),
    };
    amounts.iter().enumerate().filter_map(chosen).collect()
}

impl Correctable for Knapsack {
    fn decision<N: Number>(&self, amounts: Vec<Value>) -> Result<Vec<usize>> {
        selection(&amounts)
    }
}

impl Correctable for VertexCover {
    fn decision<N: Number>(&self, amounts: Vec<Value>) -> Result<Vec<usize>> {
        selection(&amounts)
    }
}

impl Correctable for MaxFlow {
    fn values<N: Number>(&self, flow: &Flow<N>, _: usize) -> Vec<Value> {
        flow.on_edges().map(Value::of).collect()
    }

    fn decision<N: Number>(&self, amounts: Vec<Value>) -> Result<Flow<N>> {
        self.flow_of(&amounts.into_iter().map(Value::number).collect::<Vec<N>>())
    }
}

impl Correctable for TracedProblem {
    fn values<N: Number>(&self, decision: &Vec<Value>, _: usize) -> Vec<Value> {
        decision.clone()
    }

    fn decision<N: Number>(&self, amounts: Vec<Value>) -> Result<Vec<Value>> {
        Ok(amounts)
    }
}

/// `function(decision, truth)`, which returns the corrected amounts or [`Scaled`].
pub struct PyCorrection {
    pub job: Job,
    pub function: Function,
}

enum Returned {
    Amounts(Vec<Value>),
    Divisor(Value),
}

impl<P: Correctable> Correction<P> for PyCorrection {
    fn correct<N: Number>(
        &self,
        problem: &P,
        decision: &P::Decision<N>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<P::Decision<N>, N>> {
        let schema = problem.schema();
        let (order, before) = (Order::of(&schema)?, problem.values(decision, schema.elements(truth)));
        let repair = self.job.call(|py| {
            let truth = floats(py, &schema.parameters, &order.truth(&schema, truth))?;
            tracing(py, || {
                let returned =
                    self.function.0.bind(py).call1((Value::array(py, &order.arranged(0, &before))?, truth))?;
                Ok(match returned.cast::<Scaled>() {
                    Ok(scaled) => Returned::Divisor(Value::returned(scaled.get().divisor.bind(py), "a divisor")?),
                    Err(_) => {
                        Returned::Amounts(order.restored(&returned_amounts(&returned, "the correction", before.len())?))
                    }
                })
            })
        })?;
        match repair {
            Returned::Amounts(after) => {
                let differs = |&element: &usize| after[element].number::<N>() != before[element].number::<N>();
                let changed = (0..after.len()).filter(differs).collect();
                let decision = problem.decision(after)?;
                // Plain evaluation checks this anyway, but sees only a few values of γ.
                if N::TRACED && !problem.try_feasible(&decision, truth)? {
                    return Err(Error::solver("the correction left a decision infeasible"));
                }
                Ok(Repair::Replaced { decision, changed })
            }
            Returned::Divisor(divisor) => Ok(Repair::Scaled { divisor: divisor.number() }),
        }
    }
}

/// `rate` times `function(changed, truth)`.
pub struct PyPenalty {
    pub job: Job,
    pub function: Function,
    pub schema: Schema,
    pub order: Order,
    pub rate: f64,
}

impl Penalty for PyPenalty {
    fn charge(&self, _: &[usize], _: &Parameters) -> f64 {
        unreachable!("the crate calls `try_charge`")
    }

    fn try_charge(&self, changed: &[usize], truth: &Parameters) -> Result<f64> {
        self.job.call(|py| {
            let changed =
                PyArray1::from_iter(py, changed.iter().map(|&element| self.order.position(0, element) as isize));
            let truth = floats(py, &self.schema.parameters, &self.order.truth(&self.schema, truth))?;
            let charge = self.function.0.bind(py).call1((changed, truth))?;
            Ok(self.rate * Value::returned(&charge, "a penalty")?.line().offset)
        })
    }
}
