//! The public piecewise type: sums and minima.

use branchlearn::piecewise::{Affine, Interval, Piecewise, Ratio, Real, argsort};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const END: f64 = f64::INFINITY;

fn steps(pieces: &[(f64, f64)]) -> Piecewise {
    let mut function = Piecewise::starting_at(-END);
    pieces.iter().for_each(|&(end, value)| function.push(end, value.into()));
    function
}

fn best(function: &Piecewise, near: f64) -> (f64, f64) {
    let minimum = function.minimum(near, 1e-9).unwrap();
    (minimum.gamma, minimum.value)
}

#[test]
fn a_flat_minimum_is_the_middle_of_the_leftmost_best_stretch() {
    let halves = [
        steps(&[(0.0, 5.0), (1.0, 0.1), (4.0, 0.3), (6.0, 5.0), (9.0, 0.0), (END, 5.0)]),
        steps(&[(1.0, 0.2), (6.0, 0.0), (END, 0.3)]),
    ];
    assert_eq!(best(&Piecewise::sum(&halves), 7.0).0, 2.0);
    assert_eq!(best(&steps(&[(3.0, 1.0), (END, 2.0)]), 9.0), (2.0, 1.0));
    assert_eq!(best(&steps(&[(3.0, 2.0), (END, 1.0)]), 9.0), (4.0, 1.0));
    assert_eq!(best(&steps(&[(END, 1.0)]), 9.0), (9.0, 1.0));
}

#[test]
fn one_breakpoint_seen_through_rounding_hides_no_minimum() {
    let sum = Piecewise::sum(&[steps(&[(0.3, 9.0), (END, 0.0)]), steps(&[(0.1 + 0.2, 0.0), (END, 10.0)])]);
    assert_eq!(best(&sum, 0.0).1, 9.0);
}

#[test]
fn a_huge_term_leaves_no_trace_in_the_sum() {
    let sum = Piecewise::sum(&[steps(&[(0.0, 1e18), (END, 0.0)]), steps(&[(1.0, 3e-6), (2.0, 1e-6), (END, 2e-6)])]);
    let (gamma, value) = best(&sum, 0.0);
    assert!(gamma == 1.5 && (value - 1e-6).abs() < 1e-20, "{value} at {gamma}");
}

#[test]
fn a_ratio_has_its_minimum_inside() {
    // γ + 4/γ is least at 2.
    let mut function = steps(&[(0.5, 100.0)]);
    function.push_ratio(
        END,
        Affine::new(1.0, 0.0),
        Ratio { numerator: 4.0.into(), denominator: Affine::new(1.0, 0.0) },
    );
    let (gamma, value) = best(&function, 50.0);
    assert!((gamma - 2.0).abs() < 1e-4 && (value - 4.0).abs() <= 1e-9, "{value} at {gamma}");
}

#[test]
fn an_infimum_at_an_open_end_or_at_infinity_is_approached() {
    let mut cliff = steps(&[(0.0, 9.0)]);
    cliff.push(5.0, Affine::new(-1.0, 6.0));
    cliff.push(END, 9.0.into());
    let (gamma, value) = best(&cliff, 0.0);
    assert!(gamma < 5.0 && value <= 1.0 + 1e-9);

    let mut tail = steps(&[(1.0, 9.0)]);
    tail.push_ratio(END, 2.0.into(), Ratio { numerator: 1.0.into(), denominator: Affine::new(1.0, 0.0) });
    let minimum = tail.minimum(0.0, 1e-6).unwrap();
    assert!(minimum.value <= 2.0 + 1e-6 && minimum.gamma < 1e7, "{minimum:?}");
}

#[test]
fn a_function_that_falls_for_ever_has_no_minimum() {
    let mut function = steps(&[(0.0, 1.0)]);
    function.push(END, Affine::new(-1.0, 0.0));
    assert_eq!(function.minimum(0.0, 1e-9), None);
}

fn random_function(random: &mut ChaCha8Rng) -> Piecewise {
    let (mut function, mut start) = (steps(&[(-10.0, 30.0)]), -10.0);
    while start < 10.0 {
        let end = start + random.random_range(0.1..12.0);
        let pole = if random.random_bool(0.5) {
            start - random.random_range(0.05..3.0)
        } else {
            end + random.random_range(0.05..3.0)
        };
        let mut line = || Affine::new(random.random_range(-0.3..0.3), random.random_range(-2.0..2.0));
        function.push_ratio(end, line(), Ratio { numerator: line(), denominator: Affine::new(1.0, -pole) });
        start = end;
    }
    function.push(END, 30.0.into());
    function
}

#[test]
fn sums_of_ratios_match_their_terms_and_no_point_beats_the_minimum() {
    for seed in 0..100 {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        let terms: Vec<Piecewise> = (0..1 + seed % 12).map(|_| random_function(&mut random)).collect();
        let by_hand = |gamma: f64| terms.iter().map(|term| term.at(gamma).unwrap()).sum::<f64>();
        let sum = Piecewise::sum(&terms);
        let (gamma, value) = best(&sum, 0.0);
        assert!((by_hand(gamma) - value).abs() < 1e-9, "seed {seed}");

        let grid: Vec<f64> = (0..4000).map(|step| -12.0 + 0.009 * f64::from(step) + 1e-4).collect();
        let reach = sum.reach_of(value + 1.0);
        for (&gamma, own) in grid.iter().zip(sum.at_each(&grid)) {
            assert!((own - by_hand(gamma)).abs() < 1e-9 && own >= value - 1e-9, "seed {seed}, at {gamma}");
            assert!(own > value + 1.0 || reach.contains(gamma), "seed {seed}, at {gamma}");
        }
    }
}

#[test]
fn a_sum_that_is_large_enough_to_run_in_parallel_matches_its_terms() {
    let mut random = ChaCha8Rng::seed_from_u64(0);
    let terms: Vec<Piecewise> = (0..3000).map(|_| random_function(&mut random)).collect();
    let by_hand = |gamma: f64| terms.iter().map(|term| term.at(gamma).unwrap()).sum::<f64>();
    let sum = Piecewise::sum(&terms);
    let (gamma, value) = best(&sum, 0.0);
    assert!(sum.piece_count() > 10_000 && (by_hand(gamma) - value).abs() < 1e-7);
    for gamma in (0..300).map(|_| random.random_range(-15.0..25.0)) {
        assert!((sum.at(gamma).unwrap() - by_hand(gamma)).abs() < 1e-7 && by_hand(gamma) >= value, "at {gamma}");
    }
}

#[test]
fn a_sum_is_defined_where_all_its_terms_are() {
    let mut short = Piecewise::starting_at(1.0);
    short.push(2.0, 1.0.into());
    let sum = Piecewise::sum(&[short, steps(&[(0.0, 7.0), (1.5, 2.0), (END, 3.0)])]);
    assert_eq!(
        (sum.domain(), sum.at(1.2), sum.at(1.7), sum.at(3.0)),
        (Interval::new(1.0, 2.0), Some(3.0), Some(4.0), None)
    );
}

#[test]
fn sorting_is_safe_with_comparisons_that_are_not_transitive() {
    assert_eq!(argsort(&[Real(0.1 + 0.2), Real(0.3), Real(-1.0)]), [2, 0, 1]);
    let chain: Vec<Real> = (0..200).map(|step| Real(1.0 + 6e-13 * f64::from(step * 77 % 200))).collect();
    let order = argsort(&chain);
    assert!(order.windows(2).all(|pair| chain[pair[0]] <= chain[pair[1]]));
    assert_eq!(order.iter().collect::<std::collections::BTreeSet<_>>().len(), 200);
}
