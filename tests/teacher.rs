//! The default method on few instances of a linear objective, where a regression can teach it.

mod common;

use std::fmt::Write;

use common::program::{Folder, numbers};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

const ELEMENTS: usize = 12;

/// 80 training and 600 test instances. Each element's `target` comes from its own mix of four features, and a noise
/// from −1 to 1. The weights are whole, so the column `capacity` always comes to 8.
fn folder(problem: &str, [element, parameter]: [&str; 2], target: impl Fn(f64, f64) -> f64) -> Folder {
    let (folder, mut random) = (Folder::new(), ChaCha8Rng::seed_from_u64(0));
    let mixes: Vec<[f64; 4]> = (0..ELEMENTS).map(|_| [(); 4].map(|()| random.random_range(-0.7..0.7))).collect();
    for (name, instances) in [("train.csv", 80), ("test.csv", 600)] {
        let mut table = format!("instance,{element},a,b,c,d,capacity,weight,{parameter}\n");
        for instance in 0..instances {
            let features: [f64; 4] = [(); 4].map(|()| random.sample(StandardNormal));
            let (cells, capacity) =
                (features.map(|own| own.to_string()).join(","), 8.1 + f64::from(instance % 2) / 2.0);
            for (number, mix) in mixes.iter().enumerate() {
                let mixed = mix.iter().zip(features).map(|(share, own)| share * own).sum();
                let value = target(mixed, random.random_range(-1.0..1.0));
                writeln!(table, "{instance},{number},{cells},{capacity},{},{value}", 1 + number % 6).unwrap();
            }
        }
        folder.write(name, table);
    }
    let data = "[data]\ntrain = 'train.csv'\ntest = 'test.csv'";
    let features = "features = ['a', 'b', 'c', 'd']\nper_element = true";
    folder.write("problem.toml", format!("{problem}\n{data}\n[predict.{parameter}]\n{features}"));
    folder
}

fn knapsack(value: impl Fn(f64, f64) -> f64) -> Folder {
    folder("kind = 'knapsack'", ["item", "value"], value)
}

fn steep(mixed: f64, noise: f64) -> f64 {
    (1.5 * mixed).exp() * (1.0 + 0.3 * noise)
}

/// The test regret where the capacity is one number, and where it differs, so that instances cannot be blended. The
/// feasible decisions are the same.
fn with_and_without_lessons(folder: &Folder) -> [f64; 2] {
    ["--set capacity=8", ""].map(|options| folder.number(&format!("train problem.toml {options}"), "test_regret"))
}

#[test]
fn lessons_lower_the_regret_where_the_targets_grow_steeply() {
    let [taught, plain] = with_and_without_lessons(&knapsack(steep));
    assert!(taught < 0.9 * plain, "{taught} {plain}");
}

#[test]
fn there_are_no_lessons_where_the_targets_are_linear() {
    let [taught, plain] = with_and_without_lessons(&knapsack(|mixed, noise| 10.0 + mixed + noise));
    assert_eq!(taught, plain);
}

#[test]
fn a_teacher_that_beats_only_the_start_does_no_harm() {
    // Through a link, the long tail of a feature makes for wild predictions.
    let skewed = |(column, cell): (usize, &str)| match cell.parse::<f64>() {
        Ok(feature) if (2..6).contains(&column) => feature.exp().to_string(),
        _ => cell.to_owned(),
    };
    let folder = knapsack(|mixed, noise| (1.2 * mixed).exp() * (1.0 + 0.3 * noise));
    // It takes the larger table to show that a teacher beats the start.
    let table = folder.read("test.csv").lines().map(|row| row.split(',').enumerate().map(skewed).join(",")).join("\n");
    let [taught, plain] = with_and_without_lessons(folder.write("train.csv", &table).write("test.csv", &table));
    assert!(taught <= plain, "{taught} {plain}");
}

#[test]
fn lessons_do_not_depend_on_the_threads_and_the_history_has_the_real_regret() {
    let folder = knapsack(steep);
    let [one, three] = [1, 3].map(|threads| {
        let options = format!("--set capacity=8 --threads {threads} --history steps.csv --out model.json");
        folder.ok(&format!("train problem.toml {options}"));
        folder.read("model.json")
    });
    assert_eq!(one, three);
    assert_eq!(numbers(&folder.read("steps.csv"), "loss"), numbers(&folder.read("steps.csv"), "train_regret"));
}

#[test]
fn free_edges_on_a_cycle_give_no_lesson_a_negative_cost() {
    let problem = "kind = 'shortest-path'\ngraph = 'edges.csv'\nundirected = true\nsource = 0\nsink = 8";
    let folder = folder(problem, ["edge", "cost"], |mixed, noise| (steep(mixed, noise) - 0.1).max(0.0));
    let ends =
        (0..9).flat_map(|node| [(node % 3 < 2).then_some((node, node + 1)), (node < 6).then_some((node, node + 3))]);
    let edges = ends.flatten().enumerate().map(|(edge, (from, to))| format!("{edge},{from},{to}\n"));
    folder.write("edges.csv", format!("edge,from,to\n{}", edges.collect::<String>()));
    let trained = folder.json("train problem.toml");
    assert!(trained["test_regret"].as_f64() < trained["ridge"]["test_regret"].as_f64(), "{trained}");
}
