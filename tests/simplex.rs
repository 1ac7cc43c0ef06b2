//! The simplex against a general solver, and its walks against its plain solves.

mod random_programs;

use branchlearn::lp::{Bounds, Numbers, Outcome, Simplex, Solution, Solver, solve};
use branchlearn::piecewise::{Affine, Interval};
use branchlearn::{Budget, ErrorKind, io::parse_program};
use rand::prelude::*;
use random_programs::{Case, INF, seeds, small};

type Pieces = Vec<(Interval, Outcome<Vec<Affine>>)>;

#[test]
fn optima_equal_a_general_solvers() {
    let (budget, mut kinds, mut unchecked) = (Budget::default(), [0; 3], 0);
    for seed in seeds(3000) {
        let case = Case::new(seed, false);
        let found = Simplex::new(&case.scaled).unwrap().solve(&case.scaled.numbers(), &budget);
        let found = case.unscale(found.unwrap_or_else(|error| panic!("seed {seed}: {error}")));
        kinds[usize::from(found == Outcome::Infeasible) + 2 * usize::from(found == Outcome::Unbounded)] += 1;
        #[cfg(feature = "highs")]
        case.assert_as_good(found.clone(), solve(&case.plain, Solver::Highs, &budget).unwrap(), seed);
        // microlp gives up on a few programs whose rows repeat up to rounding.
        match solve(&case.plain, Solver::Microlp, &budget) {
            Ok(truth) => case.assert_as_good(found, truth, seed),
            Err(_) => unchecked += 1,
        }
    }
    assert!(kinds.iter().all(|&count| count > 100) && 500 * unchecked < seeds(3000).end, "{kinds:?}, {unchecked}");
}

fn moving_objective(case: &mut Case) -> Numbers<Affine, f64> {
    let mut numbers: Numbers<Affine, f64> = case.scaled.numbers();
    for (cost, factor) in numbers.objective.iter_mut().zip(&case.columns) {
        cost.slope = small(&mut case.rng, 0.1) * case.weight / factor;
    }
    numbers
}

fn moving_bounds(case: &mut Case) -> Numbers<f64, Affine> {
    let mut numbers: Numbers<f64, Affine> = case.scaled.numbers();
    let share = *[0.1, 0.5].choose(&mut case.rng).unwrap();
    for (bounds, factor) in
        numbers.bounds.iter_mut().chain(&mut numbers.sides).zip(case.columns.iter().chain(&case.rows))
    {
        if case.rng.random_bool(share) {
            let slope = small(&mut case.rng, 0.1);
            let other = if case.rng.random_bool(0.8) { slope } else { small(&mut case.rng, 0.1) };
            (bounds.lower.slope, bounds.upper.slope) = (slope * factor, other * factor);
        }
    }
    numbers
}

fn at<C: Copy + Into<Affine>, B: Copy + Into<Affine>>(numbers: &Numbers<C, B>, gamma: f64) -> Numbers {
    let value = |line: Affine| (Affine::from(line.offset) + Affine::from(line.slope * gamma)).offset;
    let both = |bounds: &Bounds<B>| Bounds::new(value(bounds.lower.into()), value(bounds.upper.into()));
    Numbers {
        objective: numbers.objective.iter().map(|&cost| value(cost.into())).collect(),
        bounds: numbers.bounds.iter().map(both).collect(),
        sides: numbers.sides.iter().map(both).collect(),
    }
}

fn window(case: &mut Case) -> Interval {
    Interval::new(
        *[-INF, -INF, -10.0, 0.0].choose(&mut case.rng).unwrap(),
        *[INF, INF, 10.0].choose(&mut case.rng).unwrap(),
    )
}

/// Keeps a piece, after checking that its list of changes is complete.
fn keep<N: Copy + Into<Affine>>(
    pieces: &mut Pieces,
    interval: Interval,
    outcome: Outcome<Solution<N>>,
) -> branchlearn::Result<()> {
    let previous = pieces.iter().rev().find_map(|piece| piece.1.clone().optimal());
    let outcome = outcome.map(|Solution { values, changed }| {
        let mut lines = previous.unwrap_or(vec![Affine::default(); values.len()]);
        changed.iter().for_each(|&variable| lines[variable] = values[variable].into());
        assert!(lines.iter().copied().eq(values.iter().map(|&value| value.into())));
        lines
    });
    pieces.push((interval, outcome));
    Ok(())
}

/// Asserts that the pieces tile `window`, and that cold solves inside each give its solution.
fn assert_walk(
    case: &Case,
    pieces: &[(Interval, Outcome<Vec<Affine>>)],
    window: Interval,
    at: impl Fn(f64) -> Numbers,
    seed: u64,
) {
    let (mut start, mut simplex) = (window.start, Simplex::new(&case.scaled).unwrap());
    for (interval, outcome) in pieces {
        assert!(interval.start == start && !interval.is_empty(), "seed {seed}");
        start = interval.end;
        let inner = interval.inner_point();
        let near = [interval.start, interval.end]
            .map(|end| if end.is_finite() { end + 0.013 * (inner - end) } else { inner + 97.3 * end.signum() });
        for gamma in near {
            simplex.start_from(None);
            let plain = case.unscale(simplex.solve(&at(gamma), &Budget::default()).unwrap());
            let walked = case.unscale(outcome.clone().map(|lines| lines.iter().map(|line| line.at(gamma)).collect()));
            let same = match (&plain, &walked) {
                (Outcome::Optimal(a), Outcome::Optimal(b)) => {
                    a.iter().zip(b).all(|(a, b)| (a - b).abs() < 1e-6 * (1.0 + a.abs()))
                }
                _ => plain == walked,
            };
            assert!(same, "seed {seed}, {gamma} in {interval:?}: {walked:?} for {plain:?}");
        }
    }
    assert_eq!(start, window.end, "seed {seed}");
}

#[test]
fn the_start_changes_no_bit_of_a_solution() {
    let budget = Budget::default();
    for seed in seeds(3000) {
        let mut case = Case::new(seed, false);
        let (mut cold, numbers) = (Simplex::new(&case.scaled).unwrap(), case.scaled.numbers());
        let mut warm = cold.clone();
        let expected = cold.solve(&numbers, &budget).unwrap();
        for other in [at(&moving_objective(&mut case), 7.0), at(&moving_bounds(&mut case), 1.0)] {
            cold.solve(&other, &budget).unwrap();
            warm.start_from(Some(&cold.basis()));
            assert_eq!(warm.solve(&numbers, &budget).unwrap(), expected, "seed {seed}");
        }
    }
}

#[test]
fn a_walk_of_the_objective_equals_plain_solves() {
    for seed in seeds(2000) {
        let mut case = Case::new(seed, false);
        let (numbers, window, mut pieces) = (moving_objective(&mut case), window(&mut case), Pieces::new());
        let mut simplex = Simplex::new(&case.scaled).unwrap();
        simplex.solve(&at(&numbers, 3.0), &Budget::default()).unwrap();
        simplex.walk_objective(&numbers, window, &Budget::default(), |i, o| keep(&mut pieces, i, o)).unwrap();
        assert!(pieces.windows(2).all(|pair| pair[0].1 != pair[1].1), "seed {seed}");
        assert_walk(&case, &pieces, window, |gamma| at(&numbers, gamma), seed);
    }
}

#[test]
fn a_walk_of_the_bounds_equals_plain_solves() {
    for seed in seeds(2000) {
        let mut case = Case::new(seed, false);
        let (numbers, window, mut pieces) = (moving_bounds(&mut case), window(&mut case), Pieces::new());
        let mut simplex = Simplex::new(&case.scaled).unwrap();
        simplex.solve(&at(&numbers, 3.0), &Budget::default()).unwrap();
        simplex.walk_bounds(&numbers, window, &Budget::default(), |i, o| keep(&mut pieces, i, o)).unwrap();
        assert_walk(&case, &pieces, window, |gamma| at(&numbers, gamma), seed);
    }
}

#[test]
fn a_second_stage_follows_the_first() {
    let budget = Budget::default();
    for seed in seeds(2000) {
        let mut case = Case::new(seed, false);
        let (mut simplex, mut first) = (Simplex::new(&case.scaled).unwrap(), Pieces::new());
        match seed % 3 {
            0 => simplex
                .walk_objective(&moving_objective(&mut case), Interval::ALL, &budget, |i, o| keep(&mut first, i, o)),
            _ => simplex.walk_bounds(&moving_bounds(&mut case), Interval::ALL, &budget, |i, o| keep(&mut first, i, o)),
        }
        .unwrap();
        let decided: Vec<usize> = (0..case.columns.len()).filter(|_| case.rng.random_bool(0.4)).collect();
        let (mut numbers, mut second): (Numbers<f64, Affine>, _) = (case.scaled.numbers(), Pieces::new());
        for (interval, lines) in first.into_iter().filter_map(|piece| Some((piece.0, piece.1.optimal()?))) {
            decided.iter().for_each(|&variable| numbers.bounds[variable] = Bounds::fixed(lines[variable]));
            let (fixed, done) = (decided.iter().map(|&variable| (variable, lines[variable])), second.len());
            match done {
                0 => simplex.walk_bounds(&numbers, interval, &budget, |i, o| keep(&mut second, i, o)).unwrap(),
                _ => simplex.walk_on(fixed, interval.end, &budget, |i, o| keep(&mut second, i, o)).unwrap(),
            }
            assert_walk(&case, &second[done..], interval, |gamma| at(&numbers, gamma), seed);
        }
    }
}

#[test]
fn bad_calls_are_errors() {
    let program = parse_program("max\n x\nst\n x <= 3\nend", "toy.lp".as_ref()).unwrap();
    let (mut simplex, budget) = (Simplex::new(&program).unwrap(), Budget::default());
    let spoilers: [fn(&mut Numbers); 4] = [
        |n| n.objective[0] = f64::NAN,
        |n| n.sides.clear(),
        |n| n.bounds[0] = Bounds::FREE,
        |n| n.sides[0].lower = INF,
    ];
    for spoil in spoilers {
        let mut numbers = program.numbers();
        spoil(&mut numbers);
        assert_eq!(simplex.solve(&numbers, &budget).unwrap_err().kind(), ErrorKind::Input);
    }
    assert!(simplex.walk_on([], 1.0, &budget, |_, _| Ok(())).is_err());
    assert_eq!(simplex.solve(&program.numbers(), &budget).unwrap(), Outcome::Optimal(vec![3.0]));
    budget.cancel();
    let stopped = simplex.walk_bounds(&program.numbers(), Interval::ALL, &budget, |_, _| Ok(()));
    assert_eq!(stopped.unwrap_err().kind(), ErrorKind::Interrupted);
}
