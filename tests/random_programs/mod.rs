//! Seeded programs, and checks of their solutions.

use branchlearn::lp::{Bounds, Constraint, Outcome, Program, Variable};
use branchlearn::problem::Sense;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;

pub const INF: f64 = f64::INFINITY;

/// One program in two systems of units.
pub struct Case {
    pub plain: Program,
    pub scaled: Program,
    /// What each variable, each constraint and the objective are multiplied by.
    pub columns: Vec<f64>,
    pub rows: Vec<f64>,
    pub weight: f64,
    pub rng: ChaCha8Rng,
}

/// The seeds of a test. `SEEDS` in the environment asks for a longer run.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

/// A small whole number of steps, so that ties and degenerate vertices are common. Tenths bring in rounding.
pub fn small(rng: &mut ChaCha8Rng, step: f64) -> f64 {
    f64::from(rng.random_range(-3..=3)) * step
}

fn around(rng: &mut ChaCha8Rng, centre: f64) -> Bounds {
    let (lower, upper) = (centre - small(rng, 1.0).max(0.0), centre + small(rng, 1.0).max(0.0));
    match rng.random_range(0..10) {
        0 => Bounds::FREE,
        1 | 2 => Bounds::new(lower, INF),
        3 | 4 => Bounds::new(-INF, upper),
        _ => Bounds::new(lower, upper),
    }
}

impl Case {
    pub fn new(seed: u64, integers: bool) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let size = if seed % 16 == 1 && !integers { 40 } else { 8 };
        let (width, height) = (rng.random_range(1..=size), rng.random_range(0..=size));
        let step = if rng.random() { 1.0 } else { 0.1 };
        let mut plain = Program::new(if rng.random() { Sense::Minimize } else { Sense::Maximize });
        let point: Vec<f64> = (0..width).map(|_| small(&mut rng, 1.0)).collect();
        for (index, &centre) in point.iter().enumerate() {
            let integer = integers && rng.random();
            let bounds = if integer { Bounds::new(centre - 1.5, centre + 1.0) } else { around(&mut rng, centre) };
            plain.variables.push(Variable {
                name: format!("x{index}"),
                objective: small(&mut rng, step),
                bounds,
                integer,
            });
        }
        for index in 0..height {
            let mut terms: Vec<_> = (0..width).map(|column| (column, small(&mut rng, step))).collect();
            terms.retain(|_| rng.random_range(0..size) < 5);
            if index > 0 && rng.random_bool(0.1) {
                terms = plain.constraints[index - 1].terms.iter().map(|term| (term.0, 3.0 * term.1)).collect();
            }
            let activity: f64 = terms.iter().map(|term| term.1 * point[term.0]).sum();
            let miss = if rng.random_bool(0.05) { 2.0 } else { 0.0 };
            let sides = around(&mut rng, activity + miss);
            let [lower, upper] = [sides.lower, sides.upper].map(|side| (10.0 * side).round() / 10.0);
            plain.constraints.push(Constraint { name: format!("c{index}"), terms, sides: Bounds::new(lower, upper) });
        }

        let units: &[f64] = [&[1.0][..], &[1e-6], &[1e6], &[1e-6, 1.0, 1e6]].choose(&mut rng).unwrap();
        let mut unit = |whole: bool| if whole { 1.0 } else { *units.choose(&mut rng).unwrap() };
        let columns: Vec<f64> = plain.variables.iter().map(|variable| unit(variable.integer)).collect();
        let rows: Vec<f64> = (0..height).map(|_| unit(false)).collect();
        let weight = *[1e-6, 1.0, 1e6].choose(&mut rng).unwrap();
        let mut scaled = plain.clone();
        let times = |bounds: Bounds, factor: f64| Bounds::new(bounds.lower * factor, bounds.upper * factor);
        for (variable, &factor) in scaled.variables.iter_mut().zip(&columns) {
            variable.objective *= weight / factor;
            variable.bounds = times(variable.bounds, factor);
        }
        for (constraint, &factor) in scaled.constraints.iter_mut().zip(&rows) {
            constraint.terms.iter_mut().for_each(|term| term.1 *= factor / columns[term.0]);
            constraint.sides = times(constraint.sides, factor);
        }
        Self { plain, scaled, columns, rows, weight, rng }
    }

    /// A solution of the scaled program in the plain one's units.
    pub fn unscale(&self, outcome: Outcome<Vec<f64>>) -> Outcome<Vec<f64>> {
        outcome.map(|values| values.iter().zip(&self.columns).map(|(value, factor)| value / factor).collect())
    }

    /// Asserts that `found` is feasible for the plain program, and as good as `truth`.
    pub fn assert_as_good(&self, found: Outcome<Vec<f64>>, truth: Outcome<Vec<f64>>, seed: u64) {
        let (Outcome::Optimal(values), Outcome::Optimal(best)) = (&found, &truth) else {
            return assert_eq!(found, truth, "seed {seed}");
        };
        let within = |value: f64, bounds: Bounds| bounds.lower - 1e-6 <= value && value <= bounds.upper + 1e-6;
        for (variable, &value) in self.plain.variables.iter().zip(values) {
            assert!(within(value, variable.bounds) && (!variable.integer || value.fract() == 0.0), "seed {seed}");
        }
        for row in &self.plain.constraints {
            assert!(within(row.terms.iter().map(|term| term.1 * values[term.0]).sum(), row.sides), "seed {seed}");
        }
        let (found, best) = (self.plain.objective(values), self.plain.objective(best));
        assert!((found - best).abs() <= 1e-6 * (1.0 + best.abs()), "seed {seed}: {found} for {best}");
    }
}
