//! Each solver against brute force or an LP solver, and each shortcut against tracing.

mod common;

use branchlearn::piecewise::{Affine, Interval, Real};
use branchlearn::problem::{convert_by_tracing, lift};
use branchlearn::problems::Graph;
use branchlearn::problems::cheapest_flow::CheapestFlow;
use branchlearn::problems::knapsack::Knapsack;
use branchlearn::problems::max_flow::MaxFlow;
use branchlearn::problems::vertex_cover::VertexCover;
use branchlearn::{Budget, Problem, Task};
use common::cases::Dice;
use common::{close, truth};
use itertools::Itertools;
use rand::RngExt;

/// The LP solver's own accuracy: it gives 17.00000008 for a maximum flow of 17.
const LP_TOLERANCE: f64 = 1e-7;

fn bits(chosen: Vec<usize>) -> usize {
    chosen.into_iter().map(|element| 1 << element).sum()
}

fn signed(dice: &mut Dice, count: usize, high: f64) -> Vec<f64> {
    dice.amounts(count, high)
        .into_iter()
        .map(|amount| if dice.random.random_bool(0.2) { -amount } else { amount })
        .collect()
}

fn few_weights(dice: &mut Dice, count: usize) -> Vec<f64> {
    (0..count).map(|_| dice.scale * [3.0, 5.0, 7.0][dice.random.random_range(0..3)]).collect()
}

#[test]
fn knapsack_decisions_and_ties_match_brute_force() {
    for seed in 0..900 {
        let dice = &mut Dice::new(seed);
        let items = 1 + seed as usize % 13;
        let weights = if seed % 5 < 2 { few_weights(dice, items) } else { signed(dice, items, 7.0) };
        let parameters = [signed(dice, items, 5.0), weights, signed(dice, 1, 30.0)];
        assert_eq!(
            bits(Knapsack.solve::<Real>(&lift(&parameters)).unwrap()),
            truth::knapsack(&parameters),
            "seed {seed}"
        );
    }
}

#[test]
fn large_knapsacks_match_dynamic_programming() {
    for seed in 0..60 {
        let dice = &mut Dice::new(seed);
        let weights =
            (0..120)
                .map(|_| {
                    if seed % 2 == 0 {
                        dice.random.random_range(1..100)
                    } else {
                        3 + 2 * dice.random.random_range(0..3)
                    }
                })
                .collect_vec();
        let values = weights
            .iter()
            .map(|&weight| weight as f64 + if seed % 4 < 2 { 10.0 } else { dice.random.random_range(-20.0..20.0) })
            .collect_vec();
        let mut best = vec![0.0; weights.iter().sum::<usize>() / 4];
        for (&weight, value) in weights.iter().zip(&values) {
            (weight..best.len()).rev().for_each(|room| best[room] = f64::max(best[room], best[room - weight] + value));
        }
        let parameters = [values, weights.iter().map(|&weight| weight as f64).collect(), vec![best.len() as f64 - 1.0]];
        assert!(
            close(Task::new(Knapsack).optimum(&parameters).unwrap(), best[best.len() - 1], 1e-12, 0.0),
            "seed {seed}"
        );
    }
}

#[test]
fn large_knapsacks_break_ties_as_dynamic_programming_does() {
    for seed in 0..200 {
        let random = &mut Dice::new(seed).random;
        let weights: Vec<usize> = (0..20 + seed).map(|_| random.random_range(0..12)).collect();
        let values: Vec<usize> = weights.iter().map(|weight| weight + random.random_range(0..3)).collect();
        let capacity = random.random_range(0..weights.iter().sum());
        // The best value for each room, with each number of the first items.
        let mut best = vec![vec![0; capacity + 1]];
        for (&weight, value) in weights.iter().zip(&values) {
            let before = best.last().unwrap();
            let with = |room: usize| room.checked_sub(weight).map_or(0, |left| before[left] + value);
            best.push((0..=capacity).map(|room| before[room].max(with(room))).collect());
        }
        let (mut room, mut expected) = (capacity, Vec::new());
        for item in (0..weights.len()).rev() {
            if best[item + 1][room] > best[item][room] {
                expected.insert(0, item);
                room -= weights[item];
            }
        }
        // Tenths are not exact, so the ties must also survive rounding.
        let parameters =
            [values, weights, vec![capacity]].map(|all| all.iter().map(|&one| one as f64 / 10.0).collect());
        let chosen = Knapsack.solve::<Real>(&lift::<f64, _>(&parameters)).unwrap();
        let worth = |items: &Vec<usize>| Knapsack.objective::<Real>(items, &parameters);
        assert!(Knapsack.feasible::<Real>(&chosen, &parameters) && worth(&chosen) == worth(&expected), "seed {seed}");
        // With more items the knapsack may count as hard, and then the first optimum wins.
        assert!(seed >= 100 || chosen == expected, "seed {seed}");
    }
}

#[test]
fn an_item_that_cannot_fit_changes_nothing_however_large_or_valuable() {
    let dice = &mut Dice::new(3);
    let (values, weights) = (dice.amounts(1000, 50.0), dice.amounts(1000, 50.0));
    let capacity = weights.iter().sum::<f64>() / 4.0;
    let solve = |extra: &[(f64, f64)]| {
        let (mut values, mut weights) = (values.clone(), weights.clone());
        values.extend(extra.iter().map(|(value, _)| value * capacity));
        weights.extend(extra.iter().map(|(_, weight)| weight * capacity));
        Knapsack.solve::<Real>(&lift(&[values, weights, vec![capacity]])).unwrap()
    };
    for extra in [&[(0.01, 1e20)][..], &[(1e3, 2.0)], &[(5.0, 1e20), (1e15, 10.0)]] {
        assert_eq!(solve(extra), solve(&[]));
    }
}

#[test]
fn weights_typed_to_fill_the_capacity_fit() {
    let optimum =
        |last: f64| Task::new(Knapsack).optimum(&[vec![1.0; 3], vec![33.33, 33.33, last], vec![100.0]]).unwrap();
    assert_eq!((optimum(33.34), optimum(33.340_001)), (3.0, 2.0));
}

#[test]
fn flows_match_an_lp_solver() {
    for seed in (0..300).step_by(3) {
        let (dice, cyclic) = (&mut Dice::new(seed), seed % 4 < 2);
        let edges = dice.edges(11, 35, cyclic);
        let (graph, capacities) = (Graph::numbered(edges.clone()).unwrap(), dice.amounts(edges.len(), 20.0));
        let most = Task::new(MaxFlow::new(graph.clone(), "0", "11").unwrap())
            .optimum(std::slice::from_ref(&capacities))
            .unwrap();
        assert!(close(most, truth::max_flow(&edges, 11, &capacities).0, 1e-9, 1.0), "seed {seed}");
        assert!(close(most, truth::flow_by_lp(&edges, 11, &capacities, None), LP_TOLERANCE, 1.0), "seed {seed}");

        let costs = if cyclic { dice.amounts(edges.len(), 9.0) } else { signed(dice, edges.len(), 9.0) };
        let path = Task::new(CheapestFlow::shortest_path(graph.clone(), "0", "11").unwrap())
            .optimum(std::slice::from_ref(&costs))
            .unwrap();
        assert!(
            close(path, truth::flow_by_lp(&edges, 11, &vec![1.0; edges.len()], Some((&costs, 1.0))), LP_TOLERANCE, 1.0),
            "seed {seed}"
        );

        let task = Task::new(CheapestFlow::min_cost_flow(graph, "0", "11", capacities.clone()).unwrap());
        let cheapest = task.optimum(&[costs.clone(), vec![0.9 * most]]).unwrap();
        assert!(
            close(cheapest, truth::flow_by_lp(&edges, 11, &capacities, Some((&costs, 0.9 * most))), LP_TOLERANCE, 1.0),
            "seed {seed}"
        );
        assert!(task.optimum(&[costs, vec![most + 1.0]]).unwrap_err().to_string().contains("cannot be met"));
    }
}

#[test]
fn vertex_covers_and_ties_match_brute_force() {
    for seed in 0..200 {
        let dice = &mut Dice::new(seed);
        let edges = dice.edges(9, seed as usize % 20, false);
        let parameters = [signed(dice, 10, 4.0), dice.amounts(edges.len(), 9.0)];
        let problem = VertexCover::new(Graph::numbered(edges.clone()).unwrap(), true).unwrap();
        assert_eq!(
            bits(problem.solve::<Real>(&lift(&parameters)).unwrap()),
            truth::vertex_cover(&edges, &parameters),
            "seed {seed}"
        );
    }
}

/// Compares `convert` with tracing, and both with the plain solver, in the middle of each piece of either.
fn check_shortcut<P, D>(problem: &P, lines: &[Vec<Affine>], window: Interval, seed: u64)
where
    P: Problem<Decision<Real> = D> + Problem<Decision<branchlearn::piecewise::Traced> = D>,
    D: PartialEq + std::fmt::Debug,
{
    let (mut quick, mut traced) = (Vec::new(), Vec::new());
    problem
        .convert(lines, window, &Budget::default(), &mut |interval, decision| {
            quick.push((interval, decision));
            Ok(())
        })
        .unwrap();
    convert_by_tracing(problem, lines, window, &Budget::default(), &mut |interval, decision| {
        traced.push((interval, decision));
        Ok(())
    })
    .unwrap();
    let wide = |interval: &Interval| {
        interval.is_bounded() && interval.end - interval.start > 1e-7 * (1.0 + interval.end.abs())
    };
    let inner =
        quick.iter().chain(&traced).map(|(interval, _)| interval.intersect(Interval::new(-1e4, 1e4))).filter(wide);
    for gamma in inner.map(|interval| interval.start + 0.381_966 * (interval.end - interval.start)) {
        let plain: Vec<Vec<Real>> =
            lines.iter().map(|lines| lines.iter().map(|line| Real(line.at(gamma))).collect()).collect();
        let plain = problem.solve(&plain).unwrap();
        for pieces in [&quick, &traced] {
            assert_eq!(
                pieces[pieces.partition_point(|(interval, _)| interval.end < gamma)].1,
                plain,
                "seed {seed}, at {gamma}"
            );
        }
    }
}

fn lines(dice: &mut Dice, offsets: Vec<f64>, moves: bool) -> Vec<Affine> {
    let slopes = signed(dice, offsets.len(), 4.0);
    slopes
        .into_iter()
        .zip(offsets)
        .map(|(slope, offset)| Affine::new(if moves { slope } else { 0.0 }, offset))
        .collect()
}

#[test]
fn shortcuts_match_tracing_and_the_plain_solver() {
    for seed in 0..120 {
        let dice = &mut Dice::new(seed);
        let window = [
            Interval::ALL,
            Interval::new(-0.5, 2.0),
            Interval::new(0.0, f64::INFINITY),
            Interval::new(f64::NEG_INFINITY, 1.0),
        ][seed as usize / 6 % 4];
        // Every subset, the walk, the envelope over weight classes, and the envelope over any weights.
        for (items, classes, moving) in [
            (9, false, [false, true, seed % 5 == 0]),
            (15, false, [false, true, seed % 5 == 0]),
            (14, true, [true, false, false]),
            (12, false, [true, false, false]),
        ] {
            let weights = if classes { few_weights(dice, items) } else { dice.amounts(items, 9.0) };
            let offsets = [signed(dice, items, 9.0), weights, dice.amounts(1, 40.0)];
            let lines =
                offsets.into_iter().zip(moving).map(|(offsets, moves)| lines(dice, offsets, moves)).collect_vec();
            check_shortcut(&Knapsack, &lines, window, seed);
        }

        let edges = dice.edges(8, 12, seed % 4 < 2);
        let graph = Graph::numbered(edges.clone()).unwrap();
        let [nodes, traffic, costs] = [9, edges.len(), edges.len()].map(|count| {
            let offsets = signed(dice, count, 9.0);
            lines(dice, offsets, true)
        });
        check_shortcut(&VertexCover::new(graph.clone(), true).unwrap(), &[nodes, traffic], window, seed);
        let capacities = (0..edges.len()).map(|edge| if edge < 8 { 3.0 } else { 1.0 }).collect();
        check_shortcut(
            &CheapestFlow::min_cost_flow(graph, "0", "8", capacities).unwrap(),
            &[costs, vec![2.5.into()]],
            window,
            seed,
        );
    }
}
