//! Tables as they are exported: with missing cells, timestamps, compression and other encodings.

mod common;

use std::io::Write;

use common::program::{Folder, column, numbers};
use itertools::{Itertools, iproduct};

const TRAIN: &str = "train problem.toml --method ridge --out model.json";
const DECIDE: &str = "decide problem.toml --model model.json --data new.csv";
const HEADER: &str = "When,row id,region,x,value,weight\n";

/// Three items on each of 20 days. `change` may replace a row, given its day and item.
fn table(change: impl Fn(usize, usize, String) -> String) -> String {
    let row = |(day, item): (usize, usize)| {
        let (x, region) = ((3 * day + 5 * item) % 7, ["EU", "NA"][day % 2]);
        change(
            day,
            item,
            format!("{day:02}/03/2026 0{item}:30,{},{region},{x},{},2\n", 3 * day + item, 2 * x + item + 1),
        )
    };
    HEADER.to_owned() + &iproduct!(1..=20, 0..3).map(row).join("")
}

fn cell(row: &str, place: usize, text: &str) -> String {
    row.trim().split(',').enumerate().map(|(at, own)| if at == place { text } else { own }).join(",") + "\n"
}

fn folder(table: String) -> Folder {
    let folder = Folder::new();
    let predict = "[predict.value]\nfeatures = ['x', 'weekday(When)']\ncategorical = ['region']";
    let columns = "[columns]\ninstance = 'date(When)'\nitem = 'time(When)'";
    folder.write(
        "problem.toml",
        format!("kind = 'knapsack'\ncapacity = 4\ndata.train = 'data.csv'\n{predict}\n{columns}"),
    );
    folder.write("data.csv", table);
    folder
}

fn model(folder: &Folder, options: &str) -> serde_json::Value {
    folder.ok(&format!("{TRAIN} {options}"));
    serde_json::from_str::<serde_json::Value>(&folder.read("model.json")).unwrap()["parameters"].take()
}

#[test]
fn a_missing_feature_counts_as_the_training_mean_in_any_spelling() {
    let with = |text: &str| table(|day, item, row| if (day, item) == (2, 1) { cell(&row, 3, text) } else { row });
    let others = column(&with(""), "x").iter().filter_map(|cell| cell.parse::<f64>().ok()).collect_vec();
    let mean = others.iter().sum::<f64>() / others.len() as f64;
    let expected = model(&folder(with(&mean.to_string())), "");
    for text in ["", "NA", "N/A", "NaN", "null", "#N/A", "?"] {
        let folder = folder(with(text));
        assert_eq!(model(&folder, ""), expected, "{text}");
        assert!(folder.warnings(TRAIN).contains("1 under `x` (line 6)"));
        folder.refuses(&format!("{TRAIN} --set data.missing=refuse"), &["`x`", "line 6"]);
        folder.write(
            "new.csv",
            format!("When,region,x,weight\n2026-04-01 01:00,EU,{text},2\n2026-04-01 02:00,EU,{mean},2\n"),
        );
        assert!(numbers(&folder.ok(DECIDE), "predicted_value").iter().all_equal());
    }
}

#[test]
fn an_instance_without_a_true_value_is_left_out_unless_too_many_are() {
    let blank =
        |days: usize| folder(table(|day, item, row| if day <= days && item == 0 { cell(&row, 4, "NA") } else { row }));
    let without = folder(table(|day, _, row| if day <= 2 { String::new() } else { row }));
    assert_eq!(model(&blank(2), ""), model(&without, ""));
    assert!(blank(2).warnings(TRAIN).contains("2 of 20 instances are left out"));
    blank(3).refuses(TRAIN, &["3 of 20", "2026-03-03"]);
}

#[test]
fn a_missing_category_is_a_level_beside_north_america() {
    let folder = folder(table(|day, _, row| if day == 4 { cell(&row, 2, "") } else { row }));
    let levels = model(&folder, "")["value"]["levels"]["region"].take();
    assert_eq!(levels.as_object().unwrap().keys().sorted().collect_vec(), ["(missing)", "EU", "NA"]);
}

#[test]
fn decide_marks_an_instance_that_lacks_a_known_number() {
    let folder = folder(table(|_, _, row| row));
    folder.ok(TRAIN);
    let plan =
        folder.write("new.csv", "When,region,x,weight\n2026-04-01 01:00,EU,1,\n2026-04-02 01:00,EU,1,2\n").ok(DECIDE);
    assert_eq!(column(&plan, "take"), ["", "1"]);
    assert_eq!(column(&plan, "status")[0], "incomplete");
}

#[test]
fn the_order_of_day_and_month_is_asked_for_where_it_is_in_doubt() {
    let early = |row: fn(usize, String) -> String| {
        folder(table(|day, _, own| if day <= 12 { row(day, own) } else { String::new() }))
    };
    let (slashed, iso) = (early(|_, row| row), early(|day, row| format!("2026-03-{day:02}{}", &row[10..])));
    slashed.refuses(TRAIN, &["day or the month", "day-first"]);
    assert_eq!(model(&slashed, "--set data.dates=day-first"), model(&iso, ""));
    assert!(slashed.ok("init knapsack --data data.csv --out draft.toml").contains("dates ="));
}

#[test]
fn compression_encoding_and_title_rows_change_nothing() {
    let text = table(|_, _, row| row.replace("EU", "Süd"));
    let (folder, mut packed) = (folder(text.clone()), flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    let expected = model(&folder, "");
    packed.write_all(text.as_bytes()).unwrap();
    assert_eq!(model(folder.write("data.csv.gz", packed.finish().unwrap()), "--set data.train=data.csv.gz"), expected);
    assert_eq!(model(folder.write("data.csv", "A title\n".repeat(30) + &text), ""), expected);
    folder.write("data.csv", encoding_rs::WINDOWS_1252.encode(&text).0).refuses(TRAIN, &["UTF-8", "encoding ="]);
    assert_eq!(model(&folder, "--set data.encoding=windows-1252"), expected);
    folder
        .write("data.parquet", "PAR1")
        .refuses("train problem.toml --set data.train=data.parquet", &["Parquet", "to_csv"]);
}

#[test]
fn a_model_is_a_start_for_data_with_new_levels() {
    let folder = folder(table(|_, _, row| row));
    folder.ok(TRAIN);
    folder.write("data.csv", table(|day, _, row| if day > 17 { cell(&row, 2, "Asia") } else { row }));
    folder.ok("train problem.toml --init model.json --out newer.json");
    assert!(folder.read("newer.json").contains("region=Asia"));
}

#[test]
fn a_draft_finds_timestamps_identifiers_and_elements_of_different_kinds() {
    let folder = folder(table(|_, item, row| if item == 2 { cell(&row, 4, "500") } else { row }));
    let result = folder.json("init knapsack --data data.csv --predict value --out draft.toml");
    assert!(result["fill_in"][0].as_str().unwrap().contains("capacity"));
    let draft: toml::Table = folder.read("draft.toml").parse().unwrap();
    assert_eq!(draft["columns"], toml::toml! { instance = "date(When)" item = "time(When)" }.into());
    assert_eq!(draft["predict"]["value"], toml::toml! { features = ["x"] per_element = true }.into());
    folder.ok("train draft.toml --set capacity=4");
}
