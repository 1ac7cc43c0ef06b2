//! One harness holds every problem, correction and penalty to brute force.

mod common;

use branchlearn::exact::{Line, Losses, Ray, landscape, line_search, losses_at};
use branchlearn::model::ModelLine;
use branchlearn::train::{Run, Slopes};
use branchlearn::{LinearModel, Loss, Method, Training, check_exactness};
use common::cases::{self, Case, Dice};
use common::close;
use rand::RngExt;

/// Thirty seeds meet every combination of scale, whole or real numbers, and shared or per-element coefficients.
const SEEDS: u64 = 30;

fn check_line(case: &Case, line: &ModelLine, dice: &mut Dice) {
    let name = &case.name;
    let landscape = landscape(&case.data, line, Loss::PostHoc).unwrap();
    let (best, current) = (landscape.best, landscape.current.loss);
    let at_best = case.brute_force(&line.at(best.gamma));
    assert!(close(best.loss, at_best, 1e-7, case.scale), "{name}: {best:?} is really {at_best}");

    let stretches = landscape.stretches();
    for _ in 0..12 {
        let around = stretches[dice.random.random_range(0..stretches.len())].interval;
        let gamma = match around.is_bounded() && around.end - around.start > 1e-6 * case.scale {
            true => around.start + (around.end - around.start) * dice.random.random_range(0.01..0.99),
            false => {
                case.scale * dice.random.random_range(-1.0..1.0) * 10_f64.powf(dice.random.random_range(-1.0..3.0))
            }
        };
        let (piecewise, truth) = (landscape.means_at(&[gamma])[0], case.brute_force(&line.at(gamma)));
        assert!(
            close(piecewise, truth, 1e-7, case.scale),
            "{name}: at {gamma} the loss is {piecewise}, and really {truth}"
        );
        assert!(truth >= best.loss - 1e-7 * (current + case.scale), "{name}: {truth} at {gamma} beats {best:?}");
    }

    // The search that prunes must do as well as the one that does not.
    let losses = Losses::of(&line.at(line.current()), &case.data, Loss::PostHoc).unwrap();
    let pruned = line_search(&case.data, line, Loss::PostHoc, &losses).unwrap();
    let pruned = pruned.map_or(current, |(_, losses)| losses.mean());
    assert!(close(pruned, best.loss, 1e-7, current + case.scale), "{name}: pruning gives {pruned}, and not {best:?}");
}

/// The gradient equals a finite difference of the brute-force regret, smoothed on a fine grid.
fn check_gradient(case: &Case, dice: &mut Dice) {
    let (instance, width) = (&case.data.instances()[0], 1.5 * case.scale);
    let predicted = case.data.layout().parameters_of(&case.model, instance).unwrap();
    let positions = case.data.layout().parameters();
    let mut slopes = [positions.iter().flat_map(|&own| predicted[own].clone()).collect()];
    let settings = toml::Table::from_iter([("width".into(), width.into())]);
    Slopes::new(&case.data, "smoothed", settings, 0).unwrap().differentiate(&[0], &mut slopes).unwrap();

    let places: Vec<_> =
        positions.iter().flat_map(|&own| (0..predicted[own].len()).map(move |row| (own, row))).collect();
    let chosen = dice.random.random_range(0..places.len());
    let regret = |point: i32| {
        let (mut moved, gamma) = (predicted.clone(), (f64::from(point) + 0.37) / 80.0);
        moved[places[chosen].0][places[chosen].1] += gamma * width;
        (gamma, (case.regret)(&moved, &instance.truth))
    };
    let regrets: Vec<(f64, f64)> = (-400..400).map(regret).collect();
    let smoothed = |centre: f64| {
        let terms = regrets.iter().map(|(gamma, regret)| regret * (-(gamma - centre).powi(2) / 2.0).exp());
        terms.sum::<f64>() / 80.0 / std::f64::consts::TAU.sqrt()
    };
    let (expected, found) = ((smoothed(1e-3) - smoothed(-1e-3)) / 2e-3, slopes[0][chosen] * width);
    // The grid misplaces each jump by up to half a step.
    let variation: f64 = regrets.windows(2).map(|pair| (pair[1].1 - pair[0].1).abs()).sum();
    let tolerance = 2e-3 * variation + 1e-5 * (regrets[0].1 + regrets[799].1 + case.scale);
    assert!((found - expected).abs() <= tolerance, "{}: {found}, and really {expected}", case.name);
}

fn check_training(case: &Case) {
    let name = &case.name;
    let fit = Training::of(Method::BlC)
        .with("passes", 2)
        .run(Run::on(&case.data).starting_from(Some(case.model.clone())))
        .unwrap();
    let losses: Vec<f64> = fit.history.iter().map(|step| step.loss.unwrap()).collect();
    assert!(losses.is_sorted_by(|a, b| a >= b), "{name}: {losses:?}");
    assert!(close(losses[0], case.brute_force(&case.model), 1e-9, case.scale), "{name}");
    assert_eq!(losses[losses.len() - 1], case.data.evaluate(&fit.model).unwrap().mean_regret, "{name}");
}

fn check(cases: fn(u64) -> Vec<Case>) {
    for seed in 0..SEEDS {
        let dice = &mut Dice::new(seed);
        for case in cases(seed) {
            let count = case.model.coefficients().len();
            for _ in 0..3 {
                check_line(&case, &ModelLine::coordinate(&case.model, dice.random.random_range(0..count)), dice);
            }
            let direction = LinearModel::from_fn(case.data.layout(), |_| dice.random.random_range(-1.0..1.0));
            check_line(&case, &ModelLine::through(&case.model, direction), dice);
            check_training(&case);
            if seed < SEEDS / 3 {
                check_gradient(&case, dice);
            }
            check_exactness(&case.data, &case.model, seed).unwrap_or_else(|error| panic!("{}: {error}", case.name));
        }
    }
}

#[test]
fn knapsack() {
    check(cases::knapsacks);
}

#[test]
fn max_flow() {
    check(cases::max_flows);
}

#[test]
fn vertex_cover() {
    check(cases::vertex_covers);
}

#[test]
fn shortest_path_and_min_cost_flow() {
    check(cases::cheapest_flows);
}

#[test]
fn flow_shop() {
    check(cases::flow_shops);
}

#[test]
fn the_loss_of_bl_ignores_feasibility() {
    for case in (0..6).flat_map(cases::knapsacks).step_by(7) {
        let line = ModelLine::coordinate(&case.model, 0);
        let landscape = landscape(&case.data, &line, Loss::Uncorrected).unwrap();
        for gamma in [-3.21, -0.437, 0.719, 5.63].map(|gamma| gamma * case.scale) {
            let gaps = case.data.instances().iter().zip(case.data.optima()).map(|(instance, optimum)| {
                let chosen =
                    common::truth::knapsack(&case.data.layout().parameters_of(&line.at(gamma), instance).unwrap());
                let values = instance.truth[0].iter().enumerate().filter(|(item, _)| chosen >> item & 1 == 1);
                (optimum - values.map(|(_, value)| value).sum::<f64>()).abs()
            });
            assert!(close(landscape.total.at(gamma).unwrap(), gaps.sum(), 1e-9, case.scale), "{}", case.name);
        }
    }
}

#[test]
fn thousands_of_instances_match_brute_force_too() {
    for mut case in (0..2).flat_map(|seed| cases::knapsacks(seed).into_iter().chain(cases::max_flows(seed)).step_by(3))
    {
        case.data = case.data.subset((0..case.data.len()).cycle().take(2100));
        check_line(&case, &ModelLine::coordinate(&case.model, 0), &mut Dice::new(0));
    }
}

#[test]
fn a_line_of_bare_predictions_has_the_loss_of_the_models_that_make_them() {
    for case in (0..4).flat_map(|seed| cases::knapsacks(seed).into_iter().chain(cases::max_flows(seed)).step_by(5)) {
        let (data, mut dice) = (&case.data, Dice::new(0));
        let direction = LinearModel::from_fn(data.layout(), |_| dice.random.random_range(-1.0..1.0));
        let ray = Ray { base: data.values(&case.model).unwrap(), direction: data.values(&direction).unwrap() };
        // Few points are solved one by one, and many are read off the pieces.
        for points in [1, 2, 300] {
            let gammas: Vec<f64> = (0..points).map(|point| case.scale * (0.0137 * f64::from(point) - 1.91)).collect();
            for (&gamma, total) in gammas.iter().zip(losses_at(data, &ray, &gammas).unwrap()).step_by(29) {
                let truth = case.brute_force(&case.model.moved(gamma, &direction));
                assert!(close(total / data.len() as f64, truth, 1e-7, case.scale), "{}", case.name);
            }
        }
        let [bare, modelled] = [
            landscape(data, &ray, Loss::PostHoc).unwrap().best.loss,
            landscape(data, &ModelLine::through(&case.model, direction), Loss::PostHoc).unwrap().best.loss,
        ];
        assert!(close(bare, modelled, 1e-7, case.scale), "{}: {bare} and {modelled}", case.name);
    }
}
