//! `report`: the saving, its interval and the page.

mod common;

use branchlearn::experiment::Difference;
use common::program::{Folder, column, numbers};
use itertools::Itertools;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const REPORT: &str = "report problem.toml --model model.json --on train";

/// Each day the better of two items is taken. `good` ranks them rightly, and `<b>old` wrongly on the odd days.
fn choices() -> Folder {
    let day = |day: usize| format!("{day},a,1,{day},1,1\n{day},b,0,{day},{},{}\n", 2 * (day % 2), 0);
    let folder = Folder::new();
    folder.write("data.csv", "day,item,good,noise,<b>old,value\n".to_owned() + &(0..40).map(day).join(""));
    let settings = "weight = 1\ncapacity = 1\ndata.train = 'data.csv'\ncolumns.instance = 'day'";
    folder.write("problem.toml", format!("kind = 'knapsack'\n{settings}\npredict.value.features = ['good', 'noise']"));
    let model = |slope: f64| {
        format!(
            r#"{{"format": 1, "parameters": {{"value": {{"intercept": 2, "coefficients": {{"good": {slope}, "noise": 0}}}}}}}}"#
        )
    };
    folder.write("model.json", model(1.0)).write("bad.json", model(-1.0));
    folder
}

#[test]
fn the_saving_is_the_difference_in_regret_against_any_baseline() {
    let folder = choices();
    let result = folder.json(&format!("{REPORT} --against <b>old --out page.html"));
    assert_eq!(
        [&result["mean_saving"], &result["total_saving"], &result["baseline"]["mean_objective"]],
        [0.5, 20.0, 0.5]
    );
    assert!(result["importance"]["good"].as_f64().unwrap() > 0.2 && result["importance"]["noise"] == 0.0);
    let page = folder.read("page.html");
    assert!(page.contains("The model saves 0.5000 per day against &lt;b&gt;old") && !page.contains("<b>"));

    folder.ok("decide problem.toml --model bad.json --data data.csv --out bad.csv");
    for (against, saving) in [("bad.json", 1.0), ("bad.csv", 1.0), ("ridge", 0.0)] {
        assert_eq!(folder.number(&format!("{REPORT} --against {against}"), "mean_saving"), saving, "{against}");
    }
    assert!(folder.ok("report problem.toml --model bad.json --on train").starts_with("The model loses 1.000 per day"));
    folder.refuses(&format!("{REPORT} --against god"), &["`god`", "good"]);
    folder.refuses(&format!("{REPORT} --against bad.csv --out bad.csv"), &["bad.csv"]);
}

#[test]
fn a_small_lead_is_called_unclear_and_blank_forecasts_are_left_out() {
    let folder = choices();
    let is_kept = |row: &&str| !row.ends_with(",2,0") || row.starts_with("1,");
    folder.edit("data.csv", |text| {
        text.lines().map(|row| if is_kept(&row) { row.into() } else { row.replace(",2,0", ",,0") }).join("\n")
    });
    let command = format!("{REPORT} --against <b>old");
    assert!(folder.warnings(&command).contains("19 instance(s)"));
    assert!(folder.ok(&command).contains("is unclear") && folder.number(&command, "instances") == 21.0);
}

#[test]
fn the_objective_and_the_savings_agree_with_the_decisions() {
    let folder = Folder::generated("knapsack --instances 30");
    let trained = folder.json("train problem.toml --out model.json");
    let result = folder.json("report problem.toml --model model.json");
    let expected = trained["ridge"]["test_regret"].as_f64().unwrap() - trained["test_regret"].as_f64().unwrap();
    assert!((result["mean_saving"].as_f64().unwrap() - expected).abs() < 1e-9);

    folder.ok("train problem.toml --set penalty= --out model.json");
    let plan = folder.ok("decide problem.toml --set penalty= --model model.json --data test.csv");
    let values = numbers(&folder.read("test.csv"), "value");
    let earned: f64 = numbers(&plan, "corrected_take").iter().zip(values).map(|(taken, value)| taken * value).sum();
    let days = column(&folder.read("test.csv"), "instance").iter().unique().count() as f64;
    assert!(
        (folder.number("evaluate problem.toml --set penalty= --model model.json", "mean_objective") - earned / days)
            .abs()
            < 1e-9
    );
}

#[test]
fn the_interval_covers_the_true_mean_on_correlated_days() {
    let random = &mut ChaCha8Rng::seed_from_u64(0);
    for (days, memory) in [(30, 0.0), (60, 0.5), (150, 0.7), (365, 0.8)] {
        let is_covered = |_: &usize| {
            // Skewed shocks of mean zero, as savings are.
            let mut level = 0.0;
            let series = (0..days + 50).map(|_| {
                level = memory * level - random.random::<f64>().ln() - 1.0;
                level
            });
            let [low, high] = Difference::over_time(&series.collect_vec()[50..]).interval.unwrap();
            low <= 0.0 && 0.0 <= high
        };
        let covered = (0..2000).filter(is_covered).count();
        println!("{days} days, correlation {memory}: {}%", covered as f64 / 20.0);
        assert!((1850..=1940).contains(&covered), "{days} days, correlation {memory}: {covered} of 2000");
    }
}

#[test]
fn held_out_days_stay_unseen_by_ridge_and_seen_days_are_called_so() {
    let folder = Folder::generated("knapsack --instances 30");
    let problem = "problem.toml --set data.test= --set data.holdout=0.5";
    folder.ok(&format!("train {problem} --method ridge --out model.json"));
    let report = |options: &str| folder.ok(&format!("report {problem} --model model.json {options}"));
    assert!(report("--data test.csv").contains("just as well"));
    assert!(report("--data train.csv").contains("was trained on") && !report("").contains("was trained on"));
}
