//! The correction `scale`: a packing LP's plan shrinks, and a covering LP's grows, until it is feasible.

use rustc_hash::FxHashMap;

use super::binding::Binding;
use crate::error::{Error, ErrorKind, Result};
use crate::lp::{Bounds, Cell, Program};
use crate::piecewise::Number;
use crate::problem::{Packing, PackingLp, Regret, Sense, Share, Spot};

/// A plan that covers less than this share of a demand counts as one that no factor can repair.
const LEAST_COVER: f64 = 1e-6;

pub(super) struct Scale {
    is_covering: bool,
    /// The penalty's σ.
    pub rate: f64,
}

/// What a plan comes to under the true numbers.
pub(super) struct Loads<N> {
    /// Each constraint's, and each upper bound's, with its limit or its demand.
    rows: Vec<(N, f64)>,
    /// Its objective, without the constant.
    worth: N,
}

impl Scale {
    /// Fails unless `program` is a packing or a covering LP, as far as its own numbers tell.
    pub fn new(program: &Program, binding: &Binding, rate: f64) -> Result<Self> {
        let (is_covering, is_bound) = (program.sense == Sense::Minimize, |cell: Cell| binding.cells.contains(&cell));
        let variables = program.variables.iter().enumerate().filter_map(|(at, variable)| {
            let is_capped = variable.bounds.upper.is_finite() || is_bound(Cell::Upper(at));
            let fault = match () {
                () if variable.integer => "is an integer",
                () if variable.bounds.lower != 0.0 || is_bound(Cell::Lower(at)) => "has a lower bound other than 0",
                () if is_covering && is_capped => "has an upper bound",
                () => return None,
            };
            Some((&variable.name, fault))
        });
        let constraints = program.constraints.iter().enumerate().filter_map(|(row, constraint)| {
            let Bounds { lower, upper } = constraint.sides;
            let (side, cell, other) =
                if is_covering { (lower, Cell::LowerSide(row), upper) } else { (upper, Cell::UpperSide(row), lower) };
            let mut entries = constraint.terms.iter().zip(0..).filter(|&(_, at)| !is_bound(Cell::Entry(row, at)));
            let fault = match () {
                () if other.is_finite() || side.is_infinite() => ["is not a ≤", "is not a ≥"][usize::from(is_covering)],
                () if (side < 0.0 && !is_bound(cell)) || entries.any(|(term, _)| term.1 < 0.0) => {
                    "has a negative number"
                }
                () => return None,
            };
            Some((&constraint.name, fault))
        });
        let Some((name, fault)) = variables.chain(constraints).next() else { return Ok(Self { is_covering, rate }) };
        let kind = if is_covering { "minimizes must be a covering" } else { "maximizes must be a packing" };
        let message = format!("under `scale`, a program that {kind} LP, and `{name}` {fault}; use `recourse` instead");
        Err(Error::new(ErrorKind::Unsuited, message))
    }

    pub fn loads<N: Number>(&self, truth: &Program, values: &[N]) -> Loads<N> {
        let rows = truth.constraints.iter().map(|constraint| {
            let load = constraint.terms.iter().map(|&(variable, entry)| values[variable] * entry).sum();
            (load, if self.is_covering { constraint.sides.lower } else { constraint.sides.upper })
        });
        let variables = truth.variables.iter().zip(values);
        let caps = variables.clone().map(|(variable, &value)| (value, variable.bounds.upper));
        let worth = variables.map(|(variable, &value)| value * variable.objective).sum();
        Loads { rows: rows.chain(caps.filter(|cap| cap.1.is_finite())).collect(), worth }
    }

    /// The regret of the scaled plan, and what the plan is divided by. There is none if no factor makes it feasible.
    pub fn regret<N: Number>(&self, truth: &Program, loads: &Loads<N>, optimum: f64) -> Option<(Regret<N>, N)> {
        let (zero, one, sign) = (N::zero(), N::from(1.0), truth.sense.sign());
        let (mut divisor, mut is_blocked) = (one, false);
        for &(load, side) in &loads.rows {
            match (self.is_covering, side > 0.0) {
                (true, true) => divisor = divisor.min(load / side),
                (false, true) => divisor = divisor.max(load / side),
                (false, false) if side == 0.0 => is_blocked |= load > zero,
                (true, false) if load >= zero => {}
                _ => return None,
            }
        }
        let (empty, charge) = (N::from(sign * (truth.constant - optimum)), loads.worth.abs() * self.rate);
        if is_blocked {
            return Some((Regret { penalty: [charge, zero], ..Regret::of_gap(empty) }, N::from(f64::INFINITY)));
        }
        let (gap, penalty) = ([empty, loads.worth * sign], [charge * -sign, charge * sign]);
        (divisor >= N::from(LEAST_COVER)).then_some((Regret { gap, penalty, divisor: Some(divisor) }, divisor))
    }

    /// `program` as a packing LP, or as the dual of one.
    pub fn packing(&self, program: &Program, binding: &Binding) -> Packing {
        let (mut base, mut spots) = (PackingLp::default(), FxHashMap::default());
        let objective = program.variables.iter().map(|variable| variable.objective);
        let sides = program.constraints.iter().map(|constraint| constraint.sides);
        (base.gains, base.limits) = match self.is_covering {
            true => (sides.map(|sides| sides.lower).collect(), objective.collect()),
            false => (objective.collect(), sides.map(|sides| sides.upper).collect()),
        };
        base.columns.resize(base.gains.len(), Vec::new());
        for (row, constraint) in program.constraints.iter().enumerate() {
            for (at, &(variable, entry)) in constraint.terms.iter().enumerate() {
                let (column, own) = if self.is_covering { (row, variable) } else { (variable, row) };
                spots.insert(Cell::Entry(row, at), Spot::Entry(column, base.columns[column].len()));
                base.columns[column].push((own, entry));
            }
            spots.extend([(Cell::LowerSide(row), Spot::Gain(row)), (Cell::UpperSide(row), Spot::Limit(row))]);
        }
        for (at, variable) in program.variables.iter().enumerate() {
            spots.insert(Cell::Objective(at), if self.is_covering { Spot::Limit(at) } else { Spot::Gain(at) });
            if variable.bounds.upper.is_finite() || binding.cells.contains(&Cell::Upper(at)) {
                spots.insert(Cell::Upper(at), Spot::Limit(base.limits.len()));
                base.columns[at].push((base.limits.len(), 1.0));
                base.limits.push(variable.bounds.upper);
            }
        }
        let mut shares = Vec::new();
        for slot in &binding.slots {
            let (spot, parameter, factor) =
                (spots[&slot.cell], slot.parameter, slot.factor / slot.elements.len() as f64);
            *base.at(spot) = slot.plus;
            shares.extend(slot.elements.iter().map(|&element| Share { spot, parameter, element, factor }));
        }
        Packing { is_covering: self.is_covering, base, shares }
    }
}
