//! Settings mean what they say, and those that a run reports repeat it.

mod common;

use std::time::Instant;

use common::program::Folder;
use itertools::Itertools;
use serde_json::{Value, json};

fn model(folder: &Folder, options: &str) -> Value {
    folder.ok(&format!("train problem.toml --out model.json {options}"));
    serde_json::from_str(&folder.read("model.json")).unwrap()
}

#[test]
fn the_reported_settings_give_the_same_model_bit_for_bit() {
    let grid = "shortest-path --size 3 --instances 30";
    let all = "bl-s bl-c bl ridge mse spo blackbox sfge knn cart forest mlp constant bl-stack boosted margin";
    let jobs = [
        (grid.to_owned(), all, ""),
        (format!("{grid} --valid-instances 10"), all, "--seed 3"),
        (grid.to_owned(), "spo blackbox pfy imle pg nce listwise", "--set train.p_solve=0.3 --passes 7"),
        (grid.to_owned(), "mse spo mlp", "--set train.learning_rate=0.1"),
        ("max-flow --size 6 --instances 20".to_owned(), "intopt-c", "--passes 5"),
        ("knapsack --size 6 --unknown weight,value --instances 20".to_owned(), "ridge mse sfge", ""),
    ];
    for (data, methods, options) in jobs {
        let folder = Folder::generated(&data);
        for method in methods.split(' ') {
            let first = model(&folder, &format!("--method {method} {options}"));
            let settings = first["settings"].as_object().unwrap().iter();
            let replay = settings.map(|(key, value)| format!("--set train.{key}={value}")).join(" ");
            assert_eq!(model(&folder, &replay)["parameters"], first["parameters"], "{data}: {replay}");
            assert!(!folder.warnings(&format!("train problem.toml {replay}")).contains("does not use"));
        }
    }
}

#[test]
fn passes_is_a_cap_that_leaves_early_stopping_on() {
    let folder = Folder::generated("shortest-path --size 3 --instances 30 --valid-instances 20");
    let open = model(&folder, "--method spo");
    assert_eq!(open["stop_reason"], "no-valid-gain");
    let capped = model(&folder, "--method spo --passes 3000");
    assert_eq!((&capped["stop_reason"], &capped["parameters"]), (&open["stop_reason"], &open["parameters"]));
    assert_eq!(model(&folder, "--method spo --passes 2")["epochs"], 6 * 2);
    assert_eq!(model(&folder, "--method mse --passes 9 --set train.epochs=4")["epochs"], 3 * 4);
}

#[test]
fn a_setting_that_the_method_does_not_use_is_reported_and_not_recorded() {
    let folder = Folder::generated("knapsack --instances 10");
    let options = "--method ridge --passes 3 --set train.trees=5 --set train.strength=1";
    assert!(folder.warnings(&format!("train problem.toml {options}")).contains("ridge does not use `passes`, `trees`"));
    assert_eq!(model(&folder, options)["settings"], json!({ "method": "ridge", "seed": 0, "strength": 1.0 }));
    folder.edit("problem.toml", |text| text + "[train]\ntrees = 5");
    assert_eq!(folder.warnings("train problem.toml --method bl-c --passes 1"), "");

    folder.write("study.toml", "problems = ['problem.toml']\nmethods = ['cart', { method = 'ridge', passes = 2 }]");
    let warnings = folder.warnings("compare study.toml --out out --set train.min_leaf=2 --set train.mu=1");
    assert!(
        warnings.contains("ridge passes=2 does not use `passes`")
            && warnings.contains("experiment does not use `mu`\n")
    );
}

#[test]
fn without_a_valid_file_the_choice_is_refitted_on_all_the_data() {
    let folder = Folder::generated("shortest-path --size 3 --instances 30");
    for method in ["mse", "spo --set train.epochs=9", "sfge --set train.epochs=9"] {
        let chosen = model(&folder, &format!("--method {method} --set train.start=random"));
        let settings = chosen["settings"].as_object().unwrap().iter();
        // With every setting given, one run is made on all the data.
        let whole = model(&folder, &settings.map(|(key, value)| format!("--set train.{key}={value}")).join(" "));
        assert_eq!((&whole["runs"], &whole["parameters"]), (&json!(1), &chosen["parameters"]));
    }
    assert_eq!(model(&folder, "--method spo --set train.epochs=2")["solver_calls"], 2 * (6 * 24 + 30));
}

#[test]
fn a_run_without_a_step_says_that_it_gives_only_the_start() {
    let folder = Folder::generated("knapsack --instances 20");
    for method in ["bl-s", "bl-c", "sfge", "cart", "mlp", "bl-c --passes 0"] {
        let options = format!("--method {method} {}", if method.contains(' ') { "" } else { "--time-limit 0" });
        assert!(folder.warnings(&format!("train problem.toml {options}")).contains("only its start"), "{method}");
        assert_eq!(model(&folder, &options)["only_start"], true);
    }
    assert_eq!(model(&folder, "--method bl-c").get("only_start"), None);
}

#[test]
fn the_time_limit_covers_ridge_and_the_scores() {
    let folder = Folder::new();
    let head = "kind = 'knapsack'\ncapacity = 2\ndata.train = 'data.csv'\n";
    // Uneven levels that overlap are the hardest for ridge.
    folder.write("problem.toml", format!("{head}predict.value.categorical = ['sku', 'shelf']"));
    let row = |row: i32| format!("{},{},{},1,{}\n", row / 5, row * 7 % 950, (row * 7 + row * row % 3) % 950, row % 11);
    folder.write("data.csv", format!("instance,sku,shelf,weight,value\n{}", (0..4000).map(row).join("")));
    for method in ["bl-s", "constant"] {
        let started = Instant::now();
        let trained = folder.json(&format!("train problem.toml --method {method} --time-limit 1"));
        // Ridge on these levels takes several times as long as this loose bound.
        assert!(started.elapsed().as_secs() < 6);
        assert!(trained["ridge"]["train_regret"].is_null());
        assert_eq!(trained["stop_reason"], if method == "bl-s" { "time-limit" } else { "finished" });
    }
}

#[test]
fn the_default_method_keeps_its_gain_over_ridge_on_unseen_data() {
    for (kind, most) in
        [("knapsack", 0.73), ("max-flow", 0.96), ("vertex-cover", 0.93), ("shortest-path --degree 8", 0.52)]
    {
        let mut totals = [0.0; 2];
        for seed in 101..104 {
            let folder = Folder::generated(&format!("{kind} --seed {seed}"));
            for (total, method) in totals.iter_mut().zip(["bl-s", "ridge"]) {
                *total += folder.number(&format!("train problem.toml --method {method}"), "test_regret");
            }
        }
        assert!(totals[0] < most * totals[1], "{kind}: {totals:?}");
    }
}
