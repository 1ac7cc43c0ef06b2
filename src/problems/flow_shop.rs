//! The two-machine flow shop, ordered by Johnson's rule. Ties keep the order of the jobs.

use super::Kind;
use crate::error::{Error, Result};
use crate::piecewise::{Number, argsort};
use crate::problem::{Parameter, Parameters, Problem, Role, Schema, Sense, Table};

/// The position of the times among the parameters. Job j takes time 2j on machine 1, then time 2j + 1 on machine 2.
pub const TIME: usize = 0;

/// Order the jobs so that the last one finishes soonest.
#[derive(Clone, Copy, Debug, Default)]
pub struct FlowShop;

/// `flow-shop`.
pub fn kind() -> Kind<FlowShop> {
    Kind::new("flow-shop", &[], |_| Ok(FlowShop)).built_in()
}

impl Problem for FlowShop {
    /// The jobs in the order in which they run.
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        let jobs =
            Table { parts: Some(("machine".into(), vec!["1".into(), "2".into()])), ..Table::new("job").unordered() };
        Schema::new(Sense::Minimize, jobs, [Parameter::new("time", Role::Objective).non_negative()])
            .deciding("position")
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        let (jobs, []) = parameters[TIME].as_chunks::<2>() else {
            return Err(Error::input("each job needs a time on both machines"));
        };
        let (mut order, mut keys) = (Vec::with_capacity(jobs.len()), Vec::with_capacity(jobs.len()));
        let mut group = Vec::with_capacity(jobs.len());
        for early in [true, false] {
            group.clear();
            group.extend((0..jobs.len()).filter(|&job| (jobs[job][0] <= jobs[job][1]) == early));
            keys.clear();
            keys.extend(group.iter().map(|&job| if early { jobs[job][0] } else { -jobs[job][1] }));
            order.extend(argsort(&keys).into_iter().map(|place| group[place]));
        }
        Ok(order)
    }

    fn objective<N: Number>(&self, order: &Vec<usize>, truth: &Parameters) -> N {
        let (mut first, mut second) = (0.0, 0.0);
        for &job in order {
            first += truth[TIME][2 * job];
            second = f64::max(second, first) + truth[TIME][2 * job + 1];
        }
        second.into()
    }

    fn amounts<N: Number>(&self, order: &Vec<usize>, rows: usize) -> Vec<N> {
        let mut positions = vec![N::zero(); rows];
        for (position, &job) in order.iter().enumerate() {
            positions[2 * job..][..2].fill(N::from(position as f64 + 1.0));
        }
        positions
    }
}
