//! Seeded random programs with bound parameters: their regrets against a general solver's, and their piecewise losses
//! against plain evaluation.

#[allow(dead_code, reason = "other tests use the rest")]
mod random_programs;

use branchlearn::io::{Definition, InMemory, Override};
use branchlearn::lp::{Bounds, Constraint, Program, Solver, Variable, solve};
use branchlearn::ndarray::Array2;
use branchlearn::problem::Along;
use branchlearn::problems::Catalog;
use branchlearn::{Budget, Dataset, ErrorKind, Instance, LinearModel, Loss, Predicted, Sense, Task, check_exactness};
use itertools::Itertools;
use rand::prelude::*;
use random_programs::{Case, INF, seeds};

#[cfg(feature = "highs")]
const REFERENCE: Solver = Solver::Highs;
#[cfg(not(feature = "highs"))]
const REFERENCE: Solver = Solver::Microlp;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Unknown {
    Objective,
    Sides,
    Bounds,
    Matrix,
}

/// A program, and the numbers of it that the parameter `p` gives. Its value for element i is scaled by `units[i]`.
struct Bound {
    program: Program,
    unknown: Unknown,
    places: Vec<usize>,
    units: Vec<f64>,
    settings: Vec<String>,
}

impl Bound {
    fn number<'a>(&self, program: &'a mut Program, at: usize) -> Vec<&'a mut f64> {
        match self.unknown {
            Unknown::Objective => vec![&mut program.variables[at].objective],
            Unknown::Bounds => vec![&mut program.variables[at].bounds.upper],
            Unknown::Matrix => vec![&mut program.constraints[at].terms[0].1],
            Unknown::Sides => {
                let Bounds { lower, upper } = &mut program.constraints[at].sides;
                [lower, upper].into_iter().filter(|side| side.is_finite()).collect()
            }
        }
    }

    /// The program with these `values` of `p`.
    fn with(&self, values: &[f64]) -> Program {
        let mut program = self.program.clone();
        for (&at, &value) in self.places.iter().zip(values) {
            self.number(&mut program, at).into_iter().for_each(|number| *number = value);
        }
        program
    }

    /// Values of `p` near the program's own numbers.
    fn draw(&self, random: &mut impl Rng) -> Vec<f64> {
        let own = |at: usize| *self.number(&mut self.program.clone(), at)[0];
        self.places.iter().zip(&self.units).map(|(&at, unit)| own(at) + unit * random.random_range(-1.0..1.0)).collect()
    }

    fn task(&self) -> Task {
        let settings = self.settings.iter().map(String::as_str).chain(["kind=program"]);
        let overrides: Vec<Override> = settings.map(|setting| setting.parse().unwrap()).collect();
        let memory = InMemory { program: Some(self.program.clone()), ..InMemory::default() };
        Definition::compose(None, &overrides, &memory, &Catalog::default()).unwrap().task
    }

    /// The regret by the definition, from a general solver alone. There is none without a feasible plan.
    fn regret(&self, predicted: &[f64], truth: &[f64]) -> branchlearn::Result<Option<f64>> {
        let best = |program: &Program| solve(program, REFERENCE, &Budget::default()).map(|outcome| outcome.optimal());
        let mut second = self.with(truth);
        let (Some(plan), Some(optimal)) = (best(&self.with(predicted))?, best(&second)?) else { return Ok(None) };
        let optimum = second.objective(&optimal);
        for (variable, value) in second.variables.iter_mut().zip(plan).filter(|own| !own.0.name.starts_with("late")) {
            if value > variable.bounds.upper + 1e-9 * value.abs() {
                return Ok(None);
            }
            variable.bounds = Bounds::fixed(value);
        }
        Ok(best(&second)?.map(|completed| (second.objective(&completed) - optimum).abs()))
    }
}

/// The case's program in its `scaled` units or its plain ones, with late variables that make up for most misses.
fn bind(case: &mut Case, unknown: Unknown, scaled: bool) -> Option<Bound> {
    let mut program = if scaled { &case.scaled } else { &case.plain }.clone();
    let unit = |units: &[f64], at: usize| if scaled { units[at] } else { 1.0 };
    let weight = if scaled { case.weight } else { 1.0 };
    let has_one_side = |Constraint { sides, terms, .. }: &Constraint| {
        !terms.is_empty() && (sides.lower == sides.upper || sides.lower.is_finite() != sides.upper.is_finite())
    };
    let places = match unknown {
        Unknown::Objective => (0..program.variables.len()).collect_vec(),
        Unknown::Bounds => program.variables.iter().positions(|own| own.bounds.upper.is_finite()).collect(),
        Unknown::Sides | Unknown::Matrix => program.constraints.iter().positions(has_one_side).collect(),
    };
    let units = places.iter().map(|&at| match unknown {
        Unknown::Objective => weight / unit(&case.columns, at),
        Unknown::Bounds => unit(&case.columns, at),
        Unknown::Sides => unit(&case.rows, at),
        Unknown::Matrix => unit(&case.rows, at) / unit(&case.columns, program.constraints[at].terms[0].0),
    });
    let units = units.collect_vec();
    let mut cost_units = (0..program.variables.len()).map(|at| weight / unit(&case.columns, at)).collect_vec();
    for (element, &at) in places.iter().enumerate() {
        match unknown {
            Unknown::Objective | Unknown::Bounds => program.variables[at].name = format!("p_{element}"),
            Unknown::Sides => program.constraints[at].name = format!("p_{element}"),
            Unknown::Matrix => {
                // A copy of the first term's variable gives the entry a name of its own.
                let (variable, copy) = (program.constraints[at].terms[0].0, program.variables.len());
                cost_units.push(cost_units[variable]);
                program
                    .variables
                    .push(Variable { name: format!("p_{element}"), ..program.variables[variable].clone() });
                (program.constraints[at].terms[0].0, program.constraints[at].name) = (copy, format!("p_{element}"));
            }
        }
    }
    let keys = match unknown {
        Unknown::Objective => &["variable"][..],
        Unknown::Sides => &["constraint"],
        Unknown::Bounds => &["upper"],
        Unknown::Matrix => &["variable", "constraint"],
    };
    let mut settings = vec![format!("bind.p={{{}}}", keys.iter().map(|key| format!("{key}='p_{{i}}'")).join(","))];
    // Costs without ties, so that any solver has the same plan.
    for (variable, size) in program.variables.iter_mut().zip(cost_units) {
        variable.objective += size * case.rng.random_range(-0.01..0.01);
    }
    if unknown != Unknown::Objective || case.rng.random() {
        for (row, side) in (0..program.constraints.len()).cartesian_product([-1.0, 1.0]) {
            if (row, side) == (0, 1.0) || case.rng.random_bool(0.9) {
                let objective = program.sense.sign() * weight * case.rng.random_range(1.0..20.0);
                let (name, bounds) = (format!("late{row}{side}"), Bounds::new(0.0, INF));
                program.constraints[row].terms.push((program.variables.len(), side * unit(&case.rows, row)));
                program.variables.push(Variable { name, objective, bounds, integer: false });
            }
        }
        settings.push("recourse=['late*']".into());
    }
    (!places.is_empty() && !program.constraints.is_empty()).then_some(Bound {
        program,
        unknown,
        places,
        units,
        settings,
    })
}

/// A few instances whose features are two draws of `p`, and the model that predicts the first of them.
fn instances(bound: &Bound, random: &mut impl Rng) -> Option<(Dataset, LinearModel)> {
    let mut instance = |name: usize| {
        let draws = [bound.draw(random), bound.draw(random)];
        let features = Array2::from_shape_fn((draws[0].len(), 2), |(element, feature)| draws[feature][element]);
        Instance::new(name, vec![bound.draw(random)], vec![features])
    };
    let mut predicted = Predicted::new("p", ["a", "b"]);
    predicted.intercept = false;
    match Dataset::new(&bound.task(), vec![predicted], (0..3).map(&mut instance).collect()) {
        Err(error) if error.kind() == ErrorKind::Infeasible => None,
        data => {
            let data = data.unwrap();
            let model = LinearModel::from_fn(data.layout(), |index| f64::from(index == 0));
            Some((data, model))
        }
    }
}

const UNKNOWNS: [Unknown; 4] = [Unknown::Objective, Unknown::Sides, Unknown::Bounds, Unknown::Matrix];

#[test]
fn regrets_equal_a_general_solvers() {
    let mut compared = [0; 2];
    for seed in seeds(1200) {
        let mut case = Case::new(seed, seed % 3 == 0);
        let Some(bound) = bind(&mut case, UNKNOWNS[seed as usize % 4], seed % 5 < 2) else { continue };
        let (task, predicted, truth) = (bound.task(), bound.draw(&mut case.rng), [bound.draw(&mut case.rng)]);
        let ours = task
            .optimum(&truth)
            .and_then(|optimum| task.outcome(vec![predicted.clone()], &truth, optimum, Loss::PostHoc));
        // The general solver gives up on a few programs whose rows repeat up to rounding.
        let Ok(expected) = bound.regret(&predicted, &truth[0]) else { continue };
        compared[usize::from(expected.is_some())] += 1;
        match (ours, expected) {
            (Ok(ours), Some(expected)) => {
                let size = expected + ours.optimum.abs() + if seed % 5 < 2 { case.weight } else { 1.0 };
                assert!((ours.regret() - expected).abs() <= 1e-6 * size, "seed {seed}: {ours:?} for {expected}");
            }
            (Err(error), None) => assert_eq!(error.kind(), ErrorKind::Infeasible, "seed {seed}: {error}"),
            (ours, _) => panic!("seed {seed}: {ours:?} for {expected:?}"),
        }
    }
    assert!(compared.iter().all(|&count| count > 100), "{compared:?}");
}

#[test]
fn the_piecewise_loss_equals_plain_evaluation() {
    let mut checked = 0;
    for seed in seeds(900) {
        let unknown = UNKNOWNS[seed as usize % 3];
        let mut case = Case::new(seed, unknown == Unknown::Objective && seed % 2 == 0);
        let Some(bound) = bind(&mut case, unknown, seed % 5 < 2) else { continue };
        let Some((data, model)) = instances(&bound, &mut case.rng) else { continue };
        assert_eq!(data.along(), Along::Pieces);
        check_exactness(&data, &model, seed).unwrap_or_else(|error| panic!("seed {seed}, {unknown:?}: {error}"));
        checked += 1;
    }
    assert!(checked > 300, "{checked}");
}

#[test]
fn a_plan_depends_on_no_earlier_solve() {
    for seed in seeds(600) {
        let mut case = Case::new(seed, seed % 3 == 0);
        let unknown = UNKNOWNS[seed as usize % 4];
        let Some(bound) = bind(&mut case, unknown, false) else { continue };
        // Whole numbers make ties.
        let draws = (0..5).map(|_| bound.draw(&mut case.rng).into_iter().map(f64::round).collect_vec()).collect_vec();
        let plan = |task: &Task, values: &Vec<f64>| task.decide(vec![values.clone()], Some(&draws[..1])).ok();
        let used = bound.task();
        assert!(draws.iter().all(|values| plan(&used, values) == plan(&bound.task(), values)), "seed {seed}");
    }
}

/// A packing or a covering LP, with `unknown` numbers.
fn to_scale(seed: u64, unknown: Unknown) -> Bound {
    let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let (size, mut program) =
        (random.random_range(2..6), Program::new([Sense::Maximize, Sense::Minimize][seed as usize % 2]));
    for at in 0..size {
        let (objective, side) = (random.random_range(2.0..5.0), random.random_range(2.0..5.0));
        let bounds = Bounds::new(0.0, if program.sense == Sense::Maximize && random.random() { 1.0 } else { INF });
        program.variables.push(Variable { name: format!("x_{at}"), objective, bounds, integer: false });
        let terms = (0..size).map(|column| ((at + column) % size, random.random_range(1.1..4.0))).take(3).collect();
        let sides = if program.sense == Sense::Maximize { Bounds::new(-INF, side) } else { Bounds::new(side, INF) };
        program.constraints.push(Constraint { name: format!("c_{at}"), terms, sides });
    }
    let place = if unknown == Unknown::Matrix { "variable='x_{i}'," } else { "" };
    let settings =
        [&format!("bind.p={{{place}constraint='c_{{i}}'}}"), "correction=scale", "penalty={proportional=0.5}"];
    Bound {
        program,
        unknown,
        places: (0..size).collect(),
        units: vec![1.0; size],
        settings: settings.map(String::from).into(),
    }
}

#[test]
fn scaling_takes_the_nearest_feasible_multiple() {
    for seed in seeds(200) {
        let bound = to_scale(seed, [Unknown::Sides, Unknown::Matrix][seed as usize / 2 % 2]);
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let (predicted, truth) = (bound.draw(random), [bound.draw(random)]);
        let decided = bound.task().decide(vec![predicted], Some(&truth)).unwrap();
        let (program, (scaled, outcome)) = (bound.with(&truth[0]), decided.revealed.unwrap());
        let room = |row: &Constraint| {
            let load: f64 = row.terms.iter().map(|&(variable, entry)| entry * scaled[variable]).sum();
            (row.sides.upper - load).min(load - row.sides.lower)
        };
        let least = program.constraints.iter().map(room).fold(INF, f64::min);
        assert!(least > -1e-9 && (least < 1e-9 || scaled == decided.amounts), "seed {seed}");
        let (before, after) = (program.objective(&decided.amounts), program.objective(&scaled));
        let expected = (after - outcome.optimum).abs() + 0.5 * (after - before).abs();
        assert!((outcome.regret() - expected).abs() < 1e-9, "seed {seed}");
        if bound.unknown == Unknown::Sides {
            let (data, model) = instances(&bound, random).unwrap();
            check_exactness(&data, &model, seed).unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        }
    }
}
