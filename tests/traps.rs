//! Numerical traps give right answers, and input past a limit gets a refusal.

mod common;

use std::fmt::Write;

use common::program::{Folder, numbers};

const LINEAR: [&str; 7] = ["bl-s", "bl-c", "ridge", "mse", "sfge", "constant", "margin"];
const OTHERS: [&str; 5] = ["knn", "cart", "mlp", "bl-stack", "boosted"];

/// A knapsack with unknown weights, whose `rows` are the instance, the `features`, the weight and the value.
fn knapsack(capacity: f64, features: &[&str], rows: impl IntoIterator<Item = Vec<f64>>) -> Folder {
    let folder = Folder::new();
    let head =
        format!("kind = 'knapsack'\ncapacity = {capacity:e}\ncorrection = 'drop-all'\npenalty = {{ fixed = 3 }}\n");
    folder.write(
        "problem.toml",
        format!("{head}[data]\ntrain = 'data.csv'\n[predict.weight]\nfeatures = {features:?}\n"),
    );
    let mut table = format!("instance,{},weight,value\n", features.join(","));
    rows.into_iter().for_each(|row| writeln!(table, "{}", itertools::join(row, ",")).unwrap());
    folder.write("data.csv", table);
    folder
}

/// The training regret, once the model is known to hold finite numbers and to load.
fn regret(folder: &Folder, options: &str) -> f64 {
    let trained = folder.number(&format!("train problem.toml --out model.json --method {options}"), "train_regret");
    assert!(!folder.read("model.json").split("\"parameters\"").nth(1).unwrap().contains("null"), "{options}");
    assert_eq!(
        folder.number("evaluate problem.toml --model model.json --on train", "mean_regret"),
        trained,
        "{options}"
    );
    trained
}

/// How far off each prediction of the last model is.
fn errors(folder: &Folder) -> Vec<f64> {
    let predicted = numbers(&folder.ok("decide problem.toml --model model.json --data data.csv"), "predicted_weight");
    predicted.iter().zip(numbers(&folder.read("data.csv"), "weight")).map(|(a, b)| (a - b).abs()).collect()
}

/// Forty instances of six items, each as two causes, a noise and a value.
fn causes() -> impl Iterator<Item = (f64, [f64; 4])> {
    let wave = |row: u32, pace: f64| (f64::from(row) * pace).sin().abs();
    (0..240).map(move |row| {
        (f64::from(row / 6), [wave(row, 1.3), wave(row, 2.9), wave(row, 7.7), 1.0 + 9.0 * wave(row, 0.61)])
    })
}

#[test]
fn features_may_be_on_any_scale_or_constant_or_repeated() {
    let weight = |[a, b, noise, _]: [f64; 4]| 1.0 + 3.0 * a + 2.0 * b + noise;
    let plain = knapsack(10.0, &["a", "b"], causes().map(|(day, x)| vec![day, x[0], x[1], weight(x), x[3]]));
    let wild = knapsack(
        10.0,
        &["a", "b", "still"],
        causes().map(|(day, x)| vec![day, 1e-9 * x[0], 1.7e12 + 8.64e7 * x[1], 1e12 / 3.0, weight(x), x[3]]),
    );
    let twice = knapsack(
        10.0,
        &["a", "b", "again", "zero"],
        causes().map(|(day, x)| vec![day, x[0], x[1], -2.0 * x[0], 0.0, weight(x), x[3]]),
    );
    for method in ["ridge --set train.strength=0", "bl-s", "knn", "cart"] {
        assert!((regret(&plain, method) - regret(&wild, method)).abs() < 1e-9, "{method}");
    }
    assert!(
        (regret(&plain, "ridge --set train.strength=0") - regret(&twice, "ridge --set train.strength=0")).abs() < 1e-9
    );
    for folder in [&wild, &twice] {
        assert!(regret(folder, "bl-c").max(regret(folder, "bl-s")) < regret(folder, "ridge"));
        assert!(regret(folder, "sfge") < regret(folder, "ridge"));
        for method in ["mse", "mlp"] {
            regret(folder, method);
            // The noise alone gives 0.27, and the mean weight 0.95.
            assert!(errors(folder).iter().sum::<f64>() / 240.0 < 0.4, "{method}");
        }
    }
}

#[test]
fn the_default_method_loses_nothing_where_prediction_is_perfect() {
    let exact = knapsack(
        10.0,
        &["a", "b"],
        causes().map(|(day, [a, b, _, value])| vec![day, a, b, 1.0 + 3.0 * a + 2.0 * b, value]),
    );
    assert_eq!(regret(&exact, "bl-s"), 0.0);
}

#[test]
fn the_default_method_keeps_what_only_part_of_the_period_shows() {
    // The last quarter of the days is a season of its own, with much heavier items.
    let row = |(day, [a, _, noise, value]): (f64, [f64; 4])| {
        let season = (day / 10.0).floor();
        vec![day, a, season, 1.0 + a + 0.2 * noise + if season == 3.0 { 5.0 } else { 0.0 }, value]
    };
    let folder = knapsack(14.0, &["a", "season"], causes().map(row));
    regret(folder.edit("problem.toml", |text| text + "categorical = ['season']"), "bl-s");
    assert!(errors(&folder).iter().all(|&error| error < 1.0));
}

#[test]
fn the_smallest_and_the_most_lopsided_problems_train() {
    let rows = |count: usize, value: f64| {
        causes().take(count).map(move |(day, [a, b, c, d])| vec![day, a, b, c, d, 1.0 + a, value * d])
    };
    let features = ["a", "b", "c", "d"];
    let cases = [
        ("one item", knapsack(10.0, &features, rows(1, 1.0))),
        ("more coefficients than rows", knapsack(10.0, &features, rows(3, 1.0))),
        ("nothing fits", knapsack(0.0, &features, rows(60, 1.0))),
        ("everything fits", knapsack(1e9, &features, rows(60, 1.0))),
        ("a zero optimum", knapsack(3.0, &features, rows(60, 0.0))),
    ];
    for (name, folder) in &cases {
        for method in LINEAR.into_iter().chain(OTHERS) {
            assert_eq!(regret(folder, method), 0.0, "{name}, {method}");
        }
    }
    assert!(cases[4].1.json("evaluate problem.toml --model model.json --on train")["normalized_regret"].is_null());
}

#[test]
fn a_max_flow_without_a_path_is_zero() {
    let folder = Folder::generated("max-flow --size 6 --instances 9");
    folder.edit("problem.toml", |text| text.replace("source", "was").replace("sink", "source").replace("was", "sink"));
    for method in LINEAR.into_iter().chain(["intopt-c"]) {
        assert_eq!(regret(&folder, method), 0.0, "{method}");
    }
    assert!(
        numbers(&folder.ok("decide problem.toml --model model.json --data test.csv"), "flow")
            .iter()
            .all(|&flow| flow == 0.0)
    );
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let train = "train problem.toml --method ridge";
    knapsack(1.0, &["a"], vec![vec![0.0, 1.0, 1.0, 1.0]; 100_001]).refuses(train, &["data.csv", "100000 elements"]);
    let levels = knapsack(1.0, &["a"], (0..2001).map(|row| vec![0.0, f64::from(row), 1.0, 1.0]));
    levels.refuses(&format!("{train} --set predict.weight.categorical=['a']"), &["2000 features"]);
    levels.edit("data.csv", |text| text.lines().take(400).map(|row| format!("{row}\n")).collect());
    levels.refuses(
        &format!("{train} --set predict.weight.categorical=['a'] --set predict.weight.per_element=true"),
        &["100000 coefficients"],
    );
    std::fs::File::create(levels.path("data.csv")).unwrap().set_len(3 << 30).unwrap();
    levels.refuses(train, &["data.csv", "bytes in a file"]);
    Folder::generated("vertex-cover --size 300 --edges 900 --instances 1").refuses(train, &["too hard"]);
    Folder::new().refuses("generate knapsack --instances 4000000000 --out .", &["bytes in a file"]);
}

#[test]
fn a_line_with_too_many_pieces_is_refused_and_the_default_method_does_without_them() {
    let shop = Folder::generated("flow-shop --size 10000 --instances 1 --test-instances 1");
    let features = "--set predict.time.features=['price_forecast','co2']";
    shop.refuses(&format!("train problem.toml {features} --method bl-c"), &["past the limit of 5000 pieces", "bl-s"]);
    assert!(shop.run(&format!("train problem.toml {features} --passes 1")).stderr.is_empty());
}

#[test]
fn a_hard_knapsack_is_solved_or_stopped() {
    let weight = |row: u32| 50.0 + 40.0 * f64::from(row).sin();
    let equal_ratios = knapsack(1500.0, &["a"], (0..90).map(|row| vec![0.0, weight(row), weight(row), weight(row)]));
    equal_ratios.ok("train problem.toml --out model.json");
    let optimum = equal_ratios.number("evaluate problem.toml --model model.json --on train", "mean_optimum");
    assert!((optimum - 1500.0).abs() < 1e-6, "{optimum}");
    let strong = Folder::generated("knapsack --correlation strong --size 40 --instances 20");
    assert_eq!(strong.json("train problem.toml --method bl-c --time-limit 0.05")["stop_reason"], "time-limit");
}

#[test]
fn the_default_method_says_that_it_searches_windows() {
    let easy = Folder::generated("knapsack --instances 10");
    assert_eq!(easy.json("train problem.toml")["search"], "window");
    assert_eq!(easy.json("train problem.toml --method bl-c")["search"], "whole-line");
    assert!(easy.run("train problem.toml").stderr.is_empty());
}
