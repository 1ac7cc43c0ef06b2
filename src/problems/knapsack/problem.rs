//! The knapsack, and which solver or shortcut serves which case.

use super::classes::Classes;
use super::packer::Packer;
use super::relaxation::Relaxation;
use super::{subsets, walk};
use crate::budget::Budget;
use crate::error::Result;
use crate::piecewise::{Affine, Interval, Number, Real, Traced, envelope, fits, trace};
use crate::problem::{
    Emit, Parameter, Parameters, Problem, Role, Schema, Sense, Table, convert_by_tracing, indicator, total,
};

/// The position of the items' values among the parameters.
pub const VALUE: usize = 0;
/// The position of the items' weights.
pub const WEIGHT: usize = 1;
/// The position of the capacity, of which an instance has one.
pub const CAPACITY: usize = 2;

/// Maximize the value of the chosen items, with their weight within the capacity.
#[derive(Clone, Copy, Debug, Default)]
pub struct Knapsack;

/// The most that may be packed, with room for the rounding of sums. A predicted capacity below zero counts as zero.
fn limit<N: Number>(capacity: N) -> N {
    capacity.max(N::zero()) * (1.0 + 1e-13)
}

impl Problem for Knapsack {
    /// The chosen items, in increasing order.
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        let parameters = [
            Parameter::new("value", Role::Linear),
            Parameter::new("weight", Role::Constraint).non_negative(),
            Parameter::new("capacity", Role::Constraint).non_negative().per_instance(),
        ];
        let schema = Schema::new(Sense::Maximize, Table::new("item").unordered(), parameters).deciding("take").binary();
        Schema { knapsack: Some((WEIGHT, CAPACITY)), ..schema }
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        self.solve_within(parameters, &Budget::default())
    }

    fn solve_within<N: Number>(&self, parameters: &Parameters<N>, budget: &Budget) -> Result<Vec<usize>> {
        let (values, weights, capacity) = (&parameters[VALUE], &parameters[WEIGHT], parameters[CAPACITY][0]);
        if N::TRACED {
            // A price that followed γ would bring new breakpoints with every run.
            return Packer::default().solve_given(Relaxation::NONE, values, weights, limit(capacity));
        }
        let capacity = capacity.estimate().max(0.0);
        if let Some(mut classes) = Classes::of(weights, capacity) {
            let chosen = classes.solve(|item| values[item].estimate());
            classes.keep();
            return Ok(chosen);
        }
        let plain = |numbers: &[N]| -> Vec<Real> { numbers.iter().map(|number| Real(number.estimate())).collect() };
        // Few items take less time than sharing the budget between threads does.
        let budget = Some(budget).filter(|_| values.len() > 20);
        Packer::lend(budget, |packer| packer.pack(&plain(values), &plain(weights), capacity))
    }

    fn objective<N: Number>(&self, chosen: &Vec<usize>, truth: &Parameters) -> N {
        total(chosen, &truth[VALUE])
    }

    fn amounts<N: Number>(&self, chosen: &Vec<usize>, items: usize) -> Vec<N> {
        indicator(chosen, items)
    }

    fn feasible<N: Number>(&self, chosen: &Vec<usize>, truth: &Parameters) -> bool {
        fits(total::<Real>(chosen, &truth[WEIGHT]), truth[CAPACITY][0])
    }

    fn convert(
        &self,
        lines: &Parameters<Affine>,
        window: Interval,
        budget: &Budget,
        emit: Emit<'_, Vec<usize>>,
    ) -> Result<()> {
        let moves = |position: usize| lines[position].iter().any(|line| line.slope != 0.0);
        let fixed = |position: usize| -> Vec<Real> { lines[position].iter().map(|line| Real(line.offset)).collect() };
        match (moves(VALUE), moves(WEIGHT) || moves(CAPACITY)) {
            (true, true) => convert_by_tracing(self, lines, window, budget, emit),
            (false, true) => {
                let values = fixed(VALUE);
                let limit = || Ok(limit(Traced::from(lines[CAPACITY][0])).line());
                trace(window, budget, limit, |part, limit| match values.len() <= subsets::MAX_ITEMS {
                    true => subsets::convert(&values, &lines[WEIGHT], limit, part, emit),
                    false => Packer::lend(Some(budget), |packer| {
                        walk::convert(&values, &lines[WEIGHT], limit, part, packer, budget, emit)
                    }),
                })
            }
            (_, false) => {
                let (weights, capacity) = (fixed(WEIGHT), lines[CAPACITY][0].offset.max(0.0));
                let costs: Vec<Affine> = lines[VALUE].iter().map(|&value| -value).collect();
                if let Some(mut classes) = Classes::of(&weights, capacity) {
                    envelope(&costs, window, 0.0, budget, |costs| Ok(classes.solve(|item| -costs[item])), emit)?;
                    classes.keep();
                    return Ok(());
                }
                Packer::lend(Some(budget), |packer| {
                    let mut values = Vec::new();
                    let solve = |costs: &[f64]| {
                        values.splice(.., costs.iter().map(|cost| Real(-cost)));
                        packer.pack(&values, &weights, capacity)
                    };
                    envelope(&costs, window, 0.0, budget, solve, emit)
                })
            }
        }
    }
}
