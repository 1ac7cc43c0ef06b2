//! A problem given by nothing but a solver of its linear objective.

use std::borrow::Cow;

use super::{Emit, Parameters, Problem, Role, Schema, dot, lift_all};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Number, Traced, envelope};

type Solver = Box<dyn Fn(&[f64], &Parameters, &Budget) -> Result<Vec<f64>> + Send + Sync>;

/// A problem whose objective is its first parameter times the decision, solved by a function.
///
/// The function gets that parameter's values, which may have any sign, and the schema's other parameters, which are
/// known. It returns an optimal amount for each element, and may call any solver. Among equally good decisions it may
/// choose as it likes; the piecewise loss is then exact wherever those are truly worth the same, and every move is
/// checked by plain evaluation.
pub struct Linear {
    schema: Schema,
    solver: Solver,
    tolerance: f64,
}

impl Linear {
    /// The problem that `solver` solves. The first parameter of `schema` becomes [`Role::Linear`], and the others
    /// [`Role::Known`].
    pub fn new(
        schema: Schema,
        solver: impl Fn(&[f64], &Parameters) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        Self::cancellable(schema, move |objective, known, _| solver(objective, known))
    }

    /// The same, for a `solver` that gives up when its [`Budget`] runs out.
    pub fn cancellable(
        mut schema: Schema,
        solver: impl Fn(&[f64], &Parameters, &Budget) -> Result<Vec<f64>> + Send + Sync + 'static,
    ) -> Self {
        for (position, parameter) in schema.parameters.iter_mut().enumerate() {
            parameter.role = if position == 0 { Role::Linear } else { Role::Known };
        }
        Self { schema, solver: Box::new(solver), tolerance: 0.0 }
    }

    /// Allows the solver to miss the optimum by this relative gap.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    fn call(&self, objective: &[f64], known: &Parameters, budget: &Budget) -> Result<Vec<f64>> {
        let amounts = (self.solver)(objective, known, budget)?;
        if amounts.len() != objective.len() {
            let (got, elements) = (amounts.len(), objective.len());
            return Err(Error::solver(format!("the solver returned {got} amounts for {elements} elements")));
        }
        match amounts.iter().find(|amount| !amount.is_finite()) {
            Some(amount) => Err(Error::solver(format!("the solver returned the amount {amount}"))),
            None => Ok(amounts),
        }
    }
}

impl Problem for Linear {
    type Decision<N: Number> = Vec<f64>;

    fn schema(&self) -> Schema {
        self.schema.clone()
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<f64>> {
        self.solve_within(parameters, &Budget::default())
    }

    fn solve_within<N: Number>(&self, parameters: &Parameters<N>, budget: &Budget) -> Result<Vec<f64>> {
        let plain = |values: &Vec<N>| values.iter().map(|value| value.constant()).collect::<Option<Vec<f64>>>();
        let parameters: Option<Vec<_>> = parameters.iter().map(plain).collect();
        let parameters = parameters.ok_or_else(|| Error::solver("a solver of plain numbers cannot be traced"))?;
        self.call(&parameters[0], &parameters[1..], budget)
    }

    fn objective<N: Number>(&self, decision: &Vec<f64>, truth: &Parameters) -> N {
        dot(decision, &truth[0]).into()
    }

    fn amounts<N: Number>(&self, decision: &Vec<f64>, _: usize) -> Vec<N> {
        lift_all(decision)
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Self::Decision<Traced>>,
    ) -> Result<()> {
        let sign = self.schema.sense.sign();
        let costs: Vec<Affine> = lines[0].iter().map(|&line| line * sign).collect();
        let known: Vec<Vec<f64>> =
            lines[1..].iter().map(|lines| lines.iter().map(|line| line.offset).collect()).collect();
        let solve = |costs: &[f64]| {
            let objective = if sign > 0.0 { Cow::from(costs) } else { costs.iter().map(|cost| -cost).collect() };
            self.call(&objective, &known, budget)
        };
        envelope(&costs, window, self.tolerance, budget, solve, emit)
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }
}
