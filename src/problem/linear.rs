//! A problem given by nothing but a solver of its linear objective.

use std::borrow::Cow;

use super::{Emit, Parameters, Problem, Role, Schema, dot, lift_all};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::piecewise::{Affine, Interval, Number, Traced, envelope};

/// A known term cannot be scaled away, so the ends of a whole line are solved where its slopes outweigh its offsets
/// this many times.
const FAR: f64 = 1e6;

/// It returns the amounts, and then the known term if the problem has one.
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
    has_term: bool,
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
        Self { schema, solver: Box::new(solver), tolerance: 0.0, has_term: false }
    }

    /// The same, for an objective with a further term that the decision alone determines, such as a fee. `solver`
    /// optimizes the sum of both, and returns that term beside the amounts.
    pub fn with_term(
        schema: Schema,
        solver: impl Fn(&[f64], &Parameters, &Budget) -> Result<(Vec<f64>, f64)> + Send + Sync + 'static,
    ) -> Self {
        let joined = move |objective: &[f64], known: &Parameters, budget: &Budget| {
            solver(objective, known, budget).map(|(amounts, term)| [amounts, vec![term]].concat())
        };
        Self { has_term: true, ..Self::cancellable(schema, joined) }
    }

    /// Allows the solver to miss the optimum by this relative gap.
    pub fn with_tolerance(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    fn call(&self, objective: &[f64], known: &Parameters, budget: &Budget) -> Result<Vec<f64>> {
        let amounts = (self.solver)(objective, known, budget)?;
        let (got, elements) = (amounts.len() - usize::from(self.has_term), objective.len());
        if got != elements {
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
        (dot(decision, &truth[0]) + self.known_term::<N>(decision)).into()
    }

    fn amounts<N: Number>(&self, decision: &Vec<f64>, elements: usize) -> Vec<N> {
        lift_all(&decision[..elements])
    }

    fn known_term<N: Number>(&self, decision: &Vec<f64>) -> f64 {
        if self.has_term { decision[decision.len() - 1] } else { 0.0 }
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Self::Decision<Traced>>,
    ) -> Result<()> {
        let sign = self.schema.sense.sign();
        let term = self.has_term.then_some(Affine::from(1.0));
        let costs: Vec<Affine> = lines[0].iter().chain(&term).map(|&line| line * sign).collect();
        let known: Vec<Vec<f64>> =
            lines[1..].iter().map(|lines| lines.iter().map(|line| line.offset).collect()).collect();
        let solve = |costs: &[f64]| {
            let objective = if sign > 0.0 { Cow::from(costs) } else { costs.iter().map(|cost| -cost).collect() };
            self.call(&objective[..lines[0].len()], &known, budget)
        };
        let solved = if self.has_term { within_reach(&costs, window) } else { window };
        let stretch = |end: f64| match end {
            _ if end == solved.start => window.start,
            _ if end == solved.end => window.end,
            _ => end,
        };
        envelope(&costs, solved, self.tolerance, budget, solve, |Interval { start, end }, decision| {
            emit(Interval::new(stretch(start), stretch(end)), decision)
        })
    }

    fn tolerance(&self) -> f64 {
        self.tolerance
    }
}

/// `window` with its infinite ends brought in.
fn within_reach(costs: &[Affine], window: Interval) -> Interval {
    let size = |part: fn(&Affine) -> f64| costs.iter().map(|cost| part(cost).abs()).sum::<f64>();
    let ends = [window.start, window.end].into_iter().filter(|end| end.is_finite());
    let far = FAR * ends.fold(size(|cost| cost.offset) / size(|cost| cost.slope), |most, end| most.max(end.abs()));
    window.intersect(Interval::new(-far, far))
}
