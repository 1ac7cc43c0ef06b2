//! The general solvers against enumeration.

#[allow(dead_code)]
mod random_programs;

use branchlearn::lp::{Bounds, Constraint, Outcome, Program, Simplex, Solver, Variable, solve};
use branchlearn::problem::Sense;
use branchlearn::{Budget, ErrorKind, io::parse_program};
use itertools::Itertools;
use rand::prelude::*;
use random_programs::{Case, seeds};

const SOLVERS: &[Solver] = &[
    Solver::Microlp,
    #[cfg(feature = "highs")]
    Solver::Highs,
];

/// Tries every value of the integers, and leaves the rest to the simplex.
fn enumerate(program: &Program) -> Outcome<Vec<f64>> {
    let (mut simplex, mut numbers) = (Simplex::new(program).unwrap(), program.numbers());
    let choices = program.variables.iter().map(|&Variable { bounds, integer, .. }| match integer {
        true => {
            (bounds.lower.ceil() as i32..=bounds.upper as i32).map(|value| Bounds::fixed(f64::from(value))).collect()
        }
        false => vec![bounds],
    });
    let outcomes = choices.multi_cartesian_product().map(|bounds| {
        numbers.bounds = bounds;
        simplex.solve(&numbers, &Budget::default()).unwrap()
    });
    let cost = |outcome: &Outcome<Vec<f64>>| match outcome {
        Outcome::Optimal(values) => program.sense.sign() * program.objective(values),
        Outcome::Infeasible => f64::INFINITY,
        Outcome::Unbounded => f64::NEG_INFINITY,
    };
    outcomes.min_by(|a, b| cost(a).total_cmp(&cost(b))).unwrap()
}

#[test]
fn optima_equal_enumeration() {
    for seed in seeds(1500) {
        let case = Case::new(seed, seed % 3 > 0);
        for &solver in SOLVERS {
            let found =
                solve(&case.scaled, solver, &Budget::default()).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
            case.assert_as_good(case.unscale(found), enumerate(&case.plain), seed);
        }
    }
}

#[test]
fn a_big_m_opens_nothing_for_free() {
    let text = "min\n x + 100 open + 50 buy\nst\n x + buy >= 3\n x - 1e8 open <= 0\nbin\n open\nend";
    let program = parse_program(text, "big.lp".as_ref()).unwrap();
    for &solver in SOLVERS {
        let values = solve(&program, solver, &Budget::default()).unwrap().optimal().unwrap();
        assert!((program.objective(&values) - 103.0).abs() < 1e-6);
    }
}

#[test]
fn a_hard_search_stops_with_its_budget() {
    // A market split problem (Cornuéjols and Dawande, 1999).
    let (mut program, mut rng) = (Program::new(Sense::Minimize), rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let binary =
        |index| Variable { name: format!("x{index}"), objective: 1.0, bounds: Bounds::new(0.0, 1.0), integer: true };
    program.variables.extend((0..50).map(binary));
    for row in 0..6 {
        let terms: Vec<_> = (0..50).map(|column| (column, f64::from(rng.random_range(0..100)))).collect();
        let half = (terms.iter().map(|term| term.1).sum::<f64>() / 2.0).floor();
        program.constraints.push(Constraint { name: format!("c{row}"), terms, sides: Bounds::fixed(half) });
    }
    for &solver in SOLVERS {
        let stopped = solve(&program, solver, &Budget::default().limited_to(Some(0.05)));
        assert_eq!(stopped.unwrap_err().kind(), ErrorKind::TimeLimit);
    }
}
