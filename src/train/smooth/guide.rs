//! A stand-in for a slow solver of a linear objective: it chooses among the decisions found so far for each instance.

use std::sync::Arc;

use crate::budget::Budget;
use crate::data::{Dataset, Instance};
use crate::error::Result;
use crate::piecewise::{Affine, Interval, Number, Piecewise, Real, Traced, argmin, trace};
use crate::problem::{Against, Along, Answer, Outcome, Parameter, Parameters, Passes, Role, Task};

/// One instance's decisions, by what each costs more than the first.
struct Pool {
    answers: Vec<Answer>,
    terms: Vec<f64>,
    /// The parameters and elements on which the decisions differ, and for each of those every decision's amount.
    places: Vec<(usize, usize)>,
    amounts: Vec<f64>,
}

impl Pool {
    fn new(answers: &[Answer], linear: &[usize], truth: &Parameters, sign: f64) -> Self {
        let more = |part: &dyn Fn(&Answer) -> f64| {
            Vec::from_iter(answers.iter().map(|own| sign * (part(own) - part(&answers[0]))))
        };
        let places = linear.iter().flat_map(|&position| (0..truth[position].len()).map(move |at| (position, at)));
        let rows = places.enumerate().map(|(at, place)| (place, more(&|answer| answer.amounts[at])));
        let (places, rows): (Vec<_>, Vec<_>) = rows.filter(|(_, row)| row.iter().any(|&amount| amount != 0.0)).unzip();
        Self { answers: answers.to_vec(), terms: more(&|answer| answer.term), places, amounts: rows.concat() }
    }

    /// The position of the best decision for `parameters`.
    fn choose(&self, parameters: &Parameters<Real>) -> usize {
        cheapest(&self.add_costs(self.terms.clone(), |position, element| parameters[position][element].0))
    }

    /// `costs` plus each decision's amounts times the `value` of each parameter and element.
    #[inline]
    fn add_costs(&self, mut costs: Vec<f64>, value: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        for (&(position, element), amounts) in self.places.iter().zip(self.amounts.chunks_exact(costs.len())) {
            let value = value(position, element);
            costs.iter_mut().zip(amounts).for_each(|(cost, amount)| *cost += amount * value);
        }
        costs
    }
}

/// Its last parameter is the instance's number.
struct Guide(Vec<Pool>);

/// `data` with a problem whose solver chooses among each instance's `answers`, of which it has at least one.
pub(super) fn guide(data: &Dataset, answers: &[Vec<Answer>]) -> Result<Dataset> {
    let (mut schema, linear) = (data.task().schema().clone(), data.layout().parameters());
    let pools = data.map(|at, instance| Ok(Pool::new(&answers[at], linear, &instance.truth, schema.sense.sign())))?;
    schema.parameters.push(Parameter::new("number", Role::Known).per_instance());
    let numbered = data.map(|at, instance| {
        Ok(Instance { truth: [instance.truth.as_slice(), &[vec![at as f64]]].concat(), ..instance.clone() })
    })?;
    let task = Task::of_passes(Arc::new(schema), Arc::new(Guide(pools)), true);
    Ok(Dataset::with_layout(&task, data.layout(), numbered)?.under(data.budget()))
}

impl Guide {
    fn pool<N: Number>(&self, parameters: &Parameters<N>) -> &Pool {
        &self.0[parameters[parameters.len() - 1][0].estimate() as usize]
    }
}

impl Passes for Guide {
    fn optimum(&self, _: &Parameters, _: &Budget) -> Result<f64> {
        Ok(0.0)
    }

    fn solve(&self, parameters: &Parameters<Real>, budget: &Budget) -> Result<Vec<f64>> {
        Ok(self.answer(parameters, &[], None, budget)?.amounts)
    }

    fn answer(&self, parameters: &Parameters<Real>, _: &[usize], _: Option<Against<'_>>, _: &Budget) -> Result<Answer> {
        let pool = self.pool(parameters);
        Ok(pool.answers[pool.choose(parameters)].clone())
    }

    fn outcome(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        _: Option<&mut Vec<f64>>,
        _: &Budget,
    ) -> Result<Outcome> {
        let pool = self.pool(against.truth);
        Ok(Outcome { optimum: 0.0, lost: pool.answers[pool.choose(predicted)].regret, penalty: 0.0, corrected: false })
    }

    fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        against: Against<'_>,
        window: Interval,
        budget: &Budget,
    ) -> Result<Piecewise> {
        let (pool, mut function) = (self.pool(against.truth), Piecewise::starting_at(window.start));
        let slopes = pool.add_costs(vec![0.0; pool.terms.len()], |position, element| lines[position][element].slope);
        let offsets = pool.add_costs(pool.terms.clone(), |position, element| lines[position][element].offset);
        let costs = slopes.into_iter().zip(offsets).map(|(slope, offset)| Traced::from(Affine::new(slope, offset)));
        let costs: Vec<Traced> = costs.collect();
        trace(
            window,
            budget,
            || Ok(cheapest(&costs)),
            |Interval { end, .. }, chosen| {
                function.push(end, pool.answers[chosen].regret.into());
                Ok(())
            },
        )?;
        Ok(function)
    }

    fn along(&self, _: &[usize]) -> Along {
        Along::Pieces
    }

    fn is_slow(&self) -> bool {
        false
    }

    fn region(&self, _: &Parameters, _: &[usize]) -> Vec<u64> {
        Vec::new()
    }
}

fn cheapest<N: Number>(costs: &[N]) -> usize {
    argmin(costs.iter().copied()).map_or(0, |(at, _)| at)
}
