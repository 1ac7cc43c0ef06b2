//! Input that could silently lose rows or change the problem gives the right answer, a refusal or a warning.

mod common;

use common::program::{Folder, column, numbers};
use itertools::Itertools;
use serde_json::json;

const EVALUATE: &str = "evaluate problem.toml --model model.json --on train";
const DECIDE: &str = "decide problem.toml --model model.json --data data.csv";

#[test]
fn a_stray_quote_is_refused_where_it_opens() {
    let folder = Folder::case("stray-quote");
    let table = folder.read("data.csv");
    for command in [EVALUATE, DECIDE, "init knapsack --data data.csv"] {
        folder.write("data.csv", &table).refuses(command, &["line 3", "never closes"]);
        for second in ["tue,b,5,6,5,\"ok", "tue,b,5,6,5,12\"", "tue,b,5,6,5,a 12\" pipe"] {
            folder.write("data.csv", table.replace("tue,b,5,6,5,ok", second));
            folder.refuses(command, &["line 3", "another row"]);
        }
    }
    folder.write("data.csv", table.replace('"', "").replace("note", "\"note")).refuses(EVALUATE, &["line 1", "quote"]);

    let graph = Folder::generated("max-flow --instances 5");
    graph.edit("edges.csv", |text| text.replacen("\n3,", "\n\"3,", 1).replacen("\n6,", "\n6\",", 1));
    graph.refuses("train problem.toml", &["edges.csv, line 5", "quote"]);
}

#[test]
fn a_note_may_have_lines_commas_and_quotes() {
    let folder = Folder::case("stray-quote");
    let table = folder.read("data.csv");
    for note in ["\"fragile,\nkeep dry, cool, dark, flat, and, above all, upright\"", "\"a 12\"\" pipe\r\n\"", "12\""] {
        assert_eq!(folder.write("data.csv", table.replace("\"fragile", note)).ok(DECIDE).lines().count(), 7);
    }
    folder.write("data.csv", "note,instance,item,x,value,weight\n\"one\ntwo\",mon,a,4,5,4\nok,mon,b,5,6,5\n");
    assert_eq!(column(&folder.ok(DECIDE), "item"), ["a", "b"]);
}

#[test]
fn only_rounding_may_exceed_a_capacity() {
    let folder = Folder::case("knapsack-overfull");
    assert_eq!(folder.number(EVALUATE, "mean_optimum"), 7.0);
    let optimum = |weights: &[&str], capacity: &str| {
        let rows = weights.iter().enumerate().map(|(item, weight)| format!("day,{item},1,{weight}\n")).join("");
        folder.write("data.csv", format!("instance,item,value,weight\n{rows}"));
        folder.write("problem.toml", "kind = 'knapsack'\ndata.train = 'data.csv'\npredict.value.features = []");
        let command = format!("evaluate problem.toml --predictions data.csv --on train --set capacity={capacity}");
        folder.number(&command, "mean_optimum")
    };
    assert_eq!(optimum(&["0.1", "0.2"], "0.3"), 2.0);
    assert_eq!(optimum(&["99999.9", "0.1"], "100000"), 2.0);
    assert_eq!(optimum(&["0.5", "0.50000000001"], "1"), 1.0);
    assert_eq!(optimum(&["4000000000000001", "4000000000000000"], "8000000000000000"), 1.0);
    assert_eq!(optimum(&["4000000000000001", "3999999999999999"], "8000000000000000"), 2.0);
    assert_eq!(optimum(&["3999999999999997", "3"], "4000000000000000"), 2.0);
    assert_eq!(optimum(&["1000000000000001"; 8], "4000000000000003"), 3.0);
}

#[test]
fn a_flow_that_is_one_over_a_large_capacity_is_corrected() {
    let folder = Folder::new();
    folder.write("edges.csv", "edge,from,to\na,s,m\nb,m,t\n");
    let head = "kind = 'max-flow'\ngraph = 'edges.csv'\nsource = 's'\nsink = 't'\ncorrection = 'scale'\n";
    folder.write("problem.toml", format!("{head}data.train = 'data.csv'\npredict.capacity.features = []"));
    folder.write(
        "data.csv",
        "instance,edge,capacity,predicted_capacity\n1,a,2000000000000001,3e15\n1,b,2e15,2000000000000001\n",
    );
    let scored = folder.json("evaluate problem.toml --predictions data.csv --on train");
    assert_eq!((&scored["mean_optimum"], &scored["corrected_share"]), (&json!(2e15), &json!(1.0)));
}

/// The newest-first export, with each date as `spell` gives it from its year, month and day.
fn dated(spell: fn(&str, &str, &str) -> String) -> Folder {
    let folder = Folder::case("newest-first");
    folder.edit("data.csv", |text| {
        let (header, rows) = text.split_once('\n').unwrap();
        let row = |row: &str| format!("\"{}\"{}\n", spell(&row[..4], &row[5..7], &row[8..10]), &row[10..]);
        format!("{header}\n{}", rows.lines().map(row).join(""))
    });
    folder
}

#[test]
fn the_latest_dates_are_held_out_in_any_order_and_spelling() {
    let folder = Folder::case("newest-first");
    let command = "train problem.toml --method ridge";
    assert!(folder.ok(command).contains("the 12 latest by date, from 2025-01-29 to 2025-02-09"));
    folder.edit("data.csv", |text| text.lines().take(1).chain(text.lines().skip(1).sorted()).join("\n"));
    let sorted = folder.number(command, "test_regret");
    let spellings: [fn(&str, &str, &str) -> String; 8] = [
        |y, m, d| format!("{y}-{m}-{d}"),
        |y, m, d| format!("{y}-{m}-{d}T06:00:00+01:00"),
        |y, m, d| format!("{y}{m}{d}"),
        |y, m, d| format!("{d}.{m}.{y}"),
        |y, m, d| format!("{}/{}/{y} 9:30 PM", m.trim_start_matches('0'), d.trim_start_matches('0')),
        |y, m, d| format!("{d}/{m}/{}", &y[2..]),
        |y, m, d| format!("{d}-{}-{}", if m == "01" { "Jan" } else { "Feb" }, &y[2..]),
        |y, m, d| format!("{} {d}, {y}", if m == "01" { "January" } else { "February" }),
    ];
    for spell in spellings {
        assert_eq!(dated(spell).number(command, "test_regret"), sorted, "{}", spell("2025", "01", "02"));
    }
    let numbered = dated(|_, m, d| format!("run{m}{d}")).json(command);
    assert_eq!(
        numbered["held_out"],
        json!({ "instances": 12, "first": "run0112", "last": "run0101", "by_date": false })
    );
}

#[test]
fn dates_in_doubt_are_refused_where_time_matters() {
    let ambiguous = dated(|y, m, d| {
        format!(
            "{:02}/{}/{y}",
            (d.parse::<u8>().unwrap() - 1) % 12 + 1,
            m.parse::<u8>().unwrap() * 3 + (d.parse::<u8>().unwrap() - 1) / 12
        )
    });
    ambiguous.refuses("train problem.toml", &["day or the month first", "2026-03-01"]);
    ambiguous.ok("train problem.toml --method ridge --set data.holdout=");
    let mixed = dated(|y, m, d| if d == "20" { format!("{d}.{m}.{y}") } else { format!("{y}-{m}-{d}") });
    mixed.refuses("train problem.toml", &["`20.01.2025` is not a date written like the others"]);
}

#[test]
fn chronological_splits_go_by_date() {
    let folder = Folder::case("newest-first");
    folder.write(
        "study.toml",
        "problems = ['problem.toml']\nmethods = ['ridge']\nsplits = { kind = 'chronological', count = 1 }",
    );
    folder.ok("compare study.toml --out out --export-splits");
    let splits = folder.read("out/splits.csv");
    let by_date = column(&splits, "instance").into_iter().zip(column(&splits, "part")).sorted();
    assert_eq!(by_date.map(|(_, part)| part).dedup().collect_vec(), ["train", "test"]);
}

/// Four items a day, whose values are 10 × `flag` plus `b`. `cell` spells the flag.
fn flagged(cell: fn(bool) -> &'static str) -> String {
    let row = |row: i32| {
        format!(
            "{},{},{},{b},2,{},1,{}\n",
            row / 4,
            row % 4,
            cell(row % 3 == 0),
            row % 7,
            10 * i32::from(row % 3 == 0) + row % 5,
            b = row % 5
        )
    };
    format!("instance,item,flag,b,c,other,weight,value\n{}", (0..24).map(row).join(""))
}

fn with_features(features: &str) -> Folder {
    let folder = Folder::new();
    folder.write(
        "problem.toml",
        format!("kind = 'knapsack'\ncapacity = 2\ndata.train = 'data.csv'\n[predict.value]\n{features}"),
    );
    folder
}

#[test]
fn a_level_is_known_however_a_tool_spells_it() {
    let folder = with_features("features = ['b']\ncategorical = ['flag']");
    type Spelling = fn(bool) -> &'static str;
    let groups: [[Spelling; 3]; 2] = [
        [
            |on| if on { "1" } else { "0" },
            |on| if on { "TRUE" } else { "FALSE" },
            |on| if on { "True" } else { "false" },
        ],
        [
            |on| if on { "2025-01-02" } else { "2025-01-01" },
            |on| if on { "2025-01-02T00:00:00.000000" } else { "2025-01-01T00:00:00.000000" },
            |on| if on { "2025-01-02 00:00:00" } else { "2025-01-01 00:00:00" },
        ],
    ];
    for [trained, used] in
        groups.into_iter().flat_map(|group| group.into_iter().permutations(2)).map(|pair| [pair[0], pair[1]])
    {
        folder.write("data.csv", flagged(trained)).ok("train problem.toml --method ridge --out model.json");
        let expected = folder.ok(DECIDE);
        assert_eq!(folder.write("data.csv", flagged(used)).ok(DECIDE), expected);
    }
}

#[test]
fn a_column_named_like_a_product_is_never_replaced_by_it() {
    let folder = with_features("features = ['b*c']");
    folder.write("data.csv", flagged(|_| "0").replace("other", "b*c"));
    folder.refuses("train problem.toml", &["line 3, column `b*c`", "not the product 2"]);
    folder
        .write("data.csv", "instance,item,b,c,b*c,weight,value\n1,a,2,3,6,1,1\n1,b,4,5,20,1,2\n")
        .ok("train problem.toml");
    folder
        .write("data.csv", "instance,item,b*c,weight,value\n1,a,6,1,1\n")
        .refuses("train problem.toml", &["means a product"]);
}

#[test]
fn the_regrets_that_decide_writes_add_up_to_the_total() {
    for (kind, data) in [("knapsack", "test.csv"), ("vertex-cover", "nodes=test-nodes.csv --data edges=test-edges.csv")]
    {
        let folder = Folder::generated(&format!("{kind} --instances 20 --test-instances 30"));
        folder.ok("train problem.toml --method ridge --out model.json");
        let scored = folder.json("evaluate problem.toml --model model.json");
        let decided = folder.ok(&format!("decide problem.toml --model model.json --data {data}"));
        for name in ["regret", "penalty"] {
            let cells = column(&decided, name).into_iter().filter_map(|cell| cell.parse::<f64>().ok()).collect_vec();
            assert_eq!(cells.len(), 30);
            assert!((cells.iter().sum::<f64>() / 30.0 - scored[format!("mean_{name}")].as_f64().unwrap()).abs() < 1e-9);
        }
    }
}

#[test]
fn names_that_nearly_match_are_reported() {
    Folder::case("node-typo").refuses(EVALUATE, &["edges.csv, line", "`Bern`", "`bern`"]);
    assert!(Folder::case("split-key").warnings(EVALUATE).contains("`007` and `7` under `instance`"));
    let folder = Folder::case("stray-quote");
    folder.edit("data.csv", |text| text.replace('"', "").replace("tue,c", "Tue,c"));
    assert!(folder.warnings(DECIDE).contains("`tue` and `Tue`"));
    assert_eq!(numbers(&folder.ok(DECIDE), "take").len(), 6);
}

#[test]
fn a_wide_table_is_told_to_give_each_item_a_row() {
    let folder = Folder::case("wide-table");
    folder.ok("init knapsack --data data.csv --out problem.toml");
    folder.refuses("train problem.toml", &["each item needs a row"]);
}

#[test]
fn edges_on_no_route_are_reported() {
    for kind in ["max-flow", "shortest-path"] {
        let folder = Folder::new();
        folder.write("own.csv", "edge,from,to\na,s,m\nb,m,t\nbackwards,x,m\ndead,m,y\nreturn,t,s\n");
        folder.ok(&format!("generate {kind} --graph own.csv --source s --sink t --instances 5 --out ."));
        let warnings = folder.warnings("train problem.toml --method ridge");
        assert!(
            warnings.contains("2 edge(s) lie on no route from `s` to `t`") && warnings.contains(": backwards, dead\n")
        );
    }
}
