//! Published and independently computed values on the real data in `../shared/data`.

mod common;

use common::program::{Folder, ROOT};

const DATA: &str = "~/../shared/data";

fn from_published_start(folder: &str, parameter: &str, passes: usize) -> String {
    let options = format!("--method bl-c --passes {passes} --set predict.{parameter}.intercept=false");
    format!("train {DATA}/{folder}/problem.toml --init {DATA}/{folder}/published-start.json {options}")
}

#[test]
#[ignore = "needs ../shared/data"]
fn evaluate_gives_every_expected_value() {
    let mut rows = csv::Reader::from_path(format!("{ROOT}/../shared/data/expected.csv")).unwrap();
    let rows: Vec<(String, String, String, f64, f64)> = rows.deserialize().map(Result::unwrap).collect();
    assert!(rows.len() > 40);
    for (folder, model, settings, optimum, regret) in rows {
        let settings: String = settings.split_whitespace().map(|setting| format!(" --set {setting}")).collect();
        let result = Folder::new()
            .json(&format!("evaluate {DATA}/{folder}/problem.toml --model {DATA}/{folder}/{model}{settings}"));
        for (key, expected) in [("mean_optimum", optimum), ("mean_regret", regret)] {
            assert!((result[key].as_f64().unwrap() - expected).abs() <= 1e-6, "{folder} {model}{settings}: {result}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn evaluate_gives_every_expected_value_of_the_programs() {
    let mut rows = csv::Reader::from_path(format!("{ROOT}/../shared/data/programs/expected.csv")).unwrap();
    let rows: Vec<(String, String, f64, f64)> = rows.deserialize().map(Result::unwrap).collect();
    assert_eq!(rows.len(), 5);
    for (problem, model, optimum, regret) in rows {
        let result = Folder::new().json(&format!("evaluate {DATA}/programs/{problem} --model {DATA}/programs/{model}"));
        for (key, expected) in [("mean_optimum", optimum), ("mean_regret", regret)] {
            assert!((result[key].as_f64().unwrap() - expected).abs() <= 1e-6, "{problem}: {result}");
        }
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn bl_c_gives_the_authors_knapsack_regrets() {
    for (split, published) in [22.7463, 19.2483, 18.7818].into_iter().enumerate() {
        let regret = Folder::new()
            .number(&from_published_start(&format!("knapsack-weights/split-{split}"), "weight", 3), "test_regret");
        assert!((regret - published).abs() < 5e-5, "split {split}: {regret}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn bl_c_under_scale_trains_well_and_stays_in_proportion() {
    let folder = Folder::new();
    let regret = folder.number(
        &(from_published_start("max-flow-polska/split-0", "capacity", 5) + " --out model.json"),
        "train_regret",
    );
    assert!(regret <= 9.25, "{regret}");
    let decisions = folder.ok(&format!("decide {DATA}/max-flow-polska/split-0/problem.toml --model model.json --data {DATA}/max-flow-polska/split-0/test.csv"));
    assert!(common::program::numbers(&decisions, "predicted_capacity").iter().all(|capacity| capacity.abs() < 1e6));
}

#[test]
#[ignore = "needs ../shared/data"]
fn ridge_of_strength_zero_is_least_squares() {
    for problem in ["knapsack-weights/split-0", "vertex-cover-abilene", "shortest-path-deg8"] {
        let folder = Folder::new();
        let ours = folder.number(
            &format!("train {DATA}/{problem}/problem.toml --method ridge --set train.strength=0"),
            "test_regret",
        );
        let theirs = folder.number(
            &format!("evaluate {DATA}/{problem}/problem.toml --model {DATA}/{problem}/least-squares.json"),
            "mean_regret",
        );
        assert!((ours - theirs).abs() < 1e-9, "{problem}: {ours} and {theirs}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_published_layout_imports_to_the_same_data() {
    let layout = format!("{DATA}/published-layout");
    let imports = [
        (
            "knapsack-weights",
            format!("knapsack --train {layout}/knapsack-weights.txt --train-values {layout}/knapsack-values.txt"),
        ),
        (
            "max-flow-polska",
            format!("max-flow --train {layout}/max-flow-capacities.txt --graph {layout}/max-flow-graph.txt"),
        ),
    ];
    for (problem, import) in imports {
        let (folder, model) = (Folder::new(), format!("--model {DATA}/{problem}/split-0/least-squares.json"));
        folder.ok(&format!("import {import} --out ."));
        assert_eq!(
            folder.json(&format!("evaluate problem.toml {model} --on train")),
            folder.json(&format!("evaluate {DATA}/{problem}/split-0/problem.toml {model}"))
        );
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn gradient_methods_for_constraints_beat_least_squares_on_polska() {
    for method in ["intopt-c", "sfge"] {
        let regret = Folder::new()
            .number(&format!("train {DATA}/max-flow-polska/split-0/problem.toml --method {method}"), "test_regret");
        assert!(regret <= 10.5, "{method}: {regret}");
    }
}

#[test]
#[ignore = "needs ../shared/data"]
fn least_squares_loses_to_the_published_forecast_on_dispatch() {
    let files = format!("{DATA}/programs/dispatch/problem.toml --model {DATA}/programs/dispatch/least-squares.json");
    assert!(
        Folder::new()
            .ok(&format!("report {files} --against net_load_forecast"))
            .starts_with("The model loses 183,808 per day")
    );
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_graph_cases_have_their_optima() {
    let cases = [
        ("undirected", 2.0),
        ("graph-without-edge-names", 2.0),
        ("isolated-node", 1.0),
        ("source-per-instance", 4.0),
        ("negative-edge-with-cycle", 3.0),
    ];
    for (case, optimum) in cases {
        let folder = format!("{DATA}/../cases/{case}");
        let result =
            Folder::new().json(&format!("evaluate {folder}/problem.toml --model {folder}/model.json --on train"));
        assert_eq!([&result["mean_optimum"], &result["mean_regret"]], [optimum, 0.0], "{case}");
    }
}
