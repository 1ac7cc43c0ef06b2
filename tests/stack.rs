//! `bl-stack`, and the baselines `boosted` and `margin`.

mod common;

use std::fmt::Write;

use common::program::{Folder, numbers};
use itertools::Itertools;
use serde_json::Value;

fn trained(folder: &Folder, method: &str) -> Value {
    folder.json(&format!("train problem.toml --method {method} --out model.json"))
}

fn regret(result: &Value) -> f64 {
    result["test_regret"].as_f64().unwrap()
}

fn parameters(folder: &Folder, method: &str) -> Value {
    trained(folder, method);
    serde_json::from_str::<Value>(&folder.read("model.json")).unwrap()["parameters"].clone()
}

/// Choose three of eight items, whose values `value` makes of a feature from 0 to 1 and a noise from −1 to 1.
fn three_of_eight(value: impl Fn(f64, f64) -> f64) -> Folder {
    use rand::{RngExt, SeedableRng};
    let (folder, mut random) = (Folder::new(), rand_chacha::ChaCha8Rng::seed_from_u64(0));
    let mut table = String::from("instance,item,x,value\n");
    for row in 0..1600 {
        let x = random.random();
        writeln!(table, "{},{},{x},{}", row / 8, row % 8, value(x, random.random_range(-1.0..1.0))).unwrap();
    }
    let problem = "kind = 'knapsack'\ncapacity = 3\nweight = 1\n[data]\ntrain = 'data.csv'\nholdout = 0.3\n";
    folder.write("problem.toml", format!("{problem}[predict.value]\nfeatures = ['x']")).write("data.csv", table);
    folder
}

#[test]
fn it_beats_the_linear_model_and_the_trees_alone_on_irregular_data() {
    let folder = Folder::generated("newsvendor --irregular --size 5");
    let [stack, linear] = ["bl-stack", "bl-s"].map(|method| trained(&folder, method));
    trained(&folder, "boosted");
    let tuned = folder.json("landscape problem.toml --model model.json --coefficient demand.intercept --on test");
    assert!(regret(&stack) < 0.5 * regret(&linear), "{stack} {linear}");
    assert!(regret(&stack) < tuned["best"]["mean_regret"].as_f64().unwrap(), "{stack}");
    assert!(stack["made_of"].as_str().unwrap().contains("the predicted size of the error"));
}

#[test]
fn it_finds_a_power_link() {
    let folder = Folder::generated("shortest-path --size 3 --degree 8 --instances 100 --test-instances 300");
    // The frugal search has no teacher, and so makes no use of a link.
    let [stack, taught, linear] =
        ["bl-stack", "bl-s", "bl-s --set train.frugal=true"].map(|method| trained(&folder, method));
    assert!(regret(&stack) < 0.8 * regret(&linear), "{stack} {linear}");
    assert!(regret(&stack) < regret(&taught), "{stack} {taught}");
    assert!(stack["made_of"].as_str().unwrap().contains("ridge on the "));
}

#[test]
fn where_the_bases_add_nothing_the_model_is_that_of_bl_s() {
    let folder = three_of_eight(|x, noise| 5.0 + 4.0 * x + noise);
    assert_eq!(parameters(&folder, "bl-stack"), parameters(&folder, "bl-s"));
}

#[test]
fn targets_may_be_negative_or_zero() {
    let hump = |x: f64, noise: f64| 4.0 - 60.0 * (x - 0.5).powi(2) + 0.2 * noise;
    for folder in [three_of_eight(hump), three_of_eight(|x, noise| hump(x, noise).max(0.0))] {
        assert!(regret(&trained(&folder, "bl-stack")) < 0.2 * regret(&trained(&folder, "bl-s")));
    }
}

#[test]
fn threads_change_nothing_and_the_landscape_is_over_the_head() {
    let folder = Folder::generated("knapsack --irregular --size 6 --instances 120");
    assert_eq!(parameters(&folder, "bl-stack --threads 1"), parameters(&folder, "bl-stack --threads 3"));
    let line = folder.json("landscape problem.toml --model model.json --coefficient weight.@trees --on test");
    assert_eq!(line["current"]["mean_regret"], folder.json("evaluate problem.toml --model model.json")["mean_regret"]);
    folder.refuses("train problem.toml --init model.json", &["linear", "stack"]);
    folder
        .refuses("evaluate problem.toml --model model.json --set predict.weight.features=['co2']", &["in this order"]);
}

#[test]
fn trees_know_an_edge_by_its_name() {
    let folder = Folder::generated("shortest-path --size 3 --instances 150");
    trained(&folder, "boosted");
    let predictions =
        || numbers(&folder.ok("decide problem.toml --model model.json --data test.csv"), "predicted_cost");
    let before = predictions();
    folder.edit("edges.csv", |text| {
        text.lines().take(1).chain(text.lines().skip(1).collect_vec().into_iter().rev()).join("\n")
    });
    assert_eq!(predictions(), before);
}

#[test]
fn margin_moves_only_the_intercept_and_is_what_the_table_shows() {
    for data in ["knapsack", "newsvendor --size 4 --instances 80"] {
        let folder = Folder::generated(data);
        let [ridge, margin] = ["ridge", "margin"].map(|method| parameters(&folder, method));
        let [ridge, margin] = [&ridge, &margin].map(|own| own.as_object().unwrap().values().next().unwrap());
        assert!(ridge["coefficients"] == margin["coefficients"] && ridge["intercept"] != margin["intercept"]);
        let (default, margin) = (trained(&folder, "bl-s"), trained(&folder, "margin"));
        assert_eq!(default["margin"]["test_regret"], margin["test_regret"]);
        assert!(margin["train_regret"].as_f64() < margin["ridge"]["train_regret"].as_f64());
    }
    assert!(trained(&Folder::generated("knapsack --unknown value"), "bl-s")["margin"].is_null());
}

#[test]
fn a_new_element_is_predicted_alike_in_any_row() {
    let folder = three_of_eight(|x, _| x);
    let rows = (0..600).map(|row| format!("{},{},1,{}\n", row / 3, ["b", "d", "f"][row % 3], 10 * (row % 3))).join("");
    trained(folder.write("data.csv", format!("instance,item,x,value\n{rows}")), "boosted");
    folder.write("new.csv", "instance,item,x\n1,a,1\n1,c,1\n1,g,1\n");
    let predicted = numbers(&folder.ok("decide problem.toml --model model.json --data new.csv"), "predicted_value");
    assert!(predicted.iter().all_equal() && (predicted[0] - 10.0).abs() < 1.0, "{predicted:?}");
}
