//! Mixed-integer rounding (Nemhauser and Wolsey, 1990), of constraints whose integers have whole coefficients.
//!
//! A predicted demand is never a whole number. Without these cuts, a search must find out for each row on its own that
//! whole amounts cannot meet it exactly.

use super::program::{Bounds, Constraint, Program};

/// A side this near a whole number gives no cut that is safe.
const NEAR: f64 = 1e-6;

/// Constraints that every solution of `program` meets, and that its relaxation may not.
pub(super) fn cuts(program: &Program) -> Vec<Constraint> {
    let sides = |constraint: &Constraint| [(1.0, constraint.sides.lower), (-1.0, constraint.sides.upper)];
    let of = |constraint| sides(constraint).map(|(sign, side)| cut(program, constraint, sign, sign * side));
    program.constraints.iter().flat_map(of).flatten().collect()
}

/// The cut of `sign` × the terms of `constraint` ≥ `side`. If the integers fall short of the next whole number, the
/// other variables must make up at least the side's fraction for each unit.
fn cut(program: &Program, constraint: &Constraint, sign: f64, side: f64) -> Option<Constraint> {
    let fraction = Some(side - side.floor()).filter(|fraction| (NEAR..1.0 - NEAR).contains(fraction))?;
    let term = |&(variable, entry): &(usize, f64)| match &program.variables[variable] {
        own if own.integer => (entry.fract() == 0.0).then_some((variable, sign * entry)),
        own => (own.bounds.lower >= 0.0).then_some((variable, (sign * entry).max(0.0) / fraction)),
    };
    let terms: Vec<(usize, f64)> = constraint.terms.iter().map(term).collect::<Option<_>>()?;
    let has_integers = terms.iter().any(|term| program.variables[term.0].integer);
    has_integers.then(|| Constraint { name: String::new(), terms, sides: Bounds::new(side.ceil(), f64::INFINITY) })
}
