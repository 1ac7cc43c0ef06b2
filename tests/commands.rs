//! The commands, as a user runs them.

mod common;

use common::program::{Folder, ROOT, column, numbers};
use itertools::Itertools;
use serde_json::{Value, json};

const METHODS: [&str; 22] = [
    "bl-s", "bl-c", "bl", "ridge", "mse", "spo", "blackbox", "intopt-c", "sfge", "knn", "cart", "forest", "mlp",
    "constant", "bl-stack", "boosted", "margin", "pfy", "imle", "pg", "nce", "listwise",
];

/// Two days of three items, of which the model below thinks that all fit.
fn van() -> Folder {
    let folder = Folder::new();
    let problem = "kind = 'knapsack'\ncapacity = 10\ncorrection = 'lowest-ratio'\npenalty = { proportional = 0.5 }\n[data]\ntrain = 'data.csv'\n[predict.weight]\nfeatures = ['size']\n";
    folder.write("problem.toml", problem);
    folder.write("data.csv", "instance,item,size,weight,value\nMon,a,1,6,12\nMon,b,2,5,6\nMon,c,3,3,9\nTue,a,1,2,4\nTue,b,2,3,5\nTue,c,9,9,20\n");
    folder.write(
        "model.json",
        r#"{"format": 1, "parameters": {"weight": {"intercept": 0, "coefficients": {"size": 0.5}}}}"#,
    );
    folder
}

#[test]
fn evaluate_scores_a_worked_example() {
    // Monday drops b, for a penalty of 3. Tuesday drops b and a, for 4.5. Both end at their optimum.
    let expected = json!({"instances": 2, "mean_optimum": 20.5, "mean_regret": 3.75, "normalized_regret": 3.75 / 20.5, "corrected_share": 1.0, "mean_penalty": 3.75, "mean_objective": 16.75});
    assert_eq!(van().json("evaluate problem.toml --model model.json --on train"), expected);
}

#[test]
fn decide_shows_corrections_only_where_the_truth_is_filled_in() {
    let folder = van();
    folder.write(
        "new.csv",
        "item,instance,size,weight,value\nc,Mon,3,3,9\nx,Wed,30,,1\na,Mon,1,6,12\nb,Mon,2,5,6\ny,Wed,2,,1\n",
    );
    let expected = "instance,item,predicted_weight,take,corrected_take,penalty,regret\nMon,c,1.5,1,1,3,3\nWed,x,15,0,,,\nMon,a,0.5,1,1,,\nMon,b,1,1,0,,\nWed,y,1,1,,,\n";
    assert_eq!(folder.ok("decide problem.toml --model model.json --data new.csv"), expected);
    folder.write("new.csv", "instance,item,size,value\nWed,=cmd(),30,1\n");
    assert_eq!(
        folder.ok("decide problem.toml --model model.json --data new.csv"),
        "instance,item,predicted_weight,take\nWed,'=cmd(),15,0\n"
    );
}

#[test]
fn one_exported_table_is_enough() {
    let folder = van();
    let rows = "1,x,a,1,6,12,0.5\n1,x,b,2,5,6,0.5\n1,x,c,3,3,9,9\n1,y,a,1,2,4,0\n1,y,b,2,3,5,2\n1,y,c,9,9,20,9\n";
    folder.write("data.csv", format!("date,truck,Parcel,size,Gross kg,Fee,Rate\n{rows}"));
    folder.edit("problem.toml", |text| {
        let columns = "[columns]\ninstance = ['date', 'truck']\nitem = 'Parcel'\nweight = 'Gross kg'\nvalue = 'Fee'\n";
        text.replace("0.5", "'Rate'").replace("[data]", "[data]\nholdout = 0.5") + columns
    });
    assert_eq!(folder.number("evaluate problem.toml --model model.json --on train", "mean_regret"), 3.0);
    assert_eq!(folder.number("evaluate problem.toml --model model.json", "mean_regret"), 10.0);
    assert!(
        folder
            .ok("decide problem.toml --model model.json --data data.csv")
            .starts_with("date,truck,Parcel,predicted_Gross kg,take,")
    );
    assert_eq!(folder.number("evaluate problem.toml --model model.json --set value=1", "mean_optimum"), 2.0);
}

#[test]
fn every_method_saves_a_model_that_scores_and_decides_as_it_trained() {
    let values = Folder::generated("knapsack --thesis --size 16 --instances 20");
    let flows = Folder::generated("max-flow --size 8 --instances 20");
    for method in METHODS {
        let folder = if ["intopt-c", "bl", "cart"].contains(&method) { &flows } else { &values };
        let trained =
            folder.json(&format!("train problem.toml --method {method} --set train.trees=10 --out model.json"));
        assert!(
            trained["method"] == method && trained["seconds"].is_f64() && trained["stop_reason"].is_string(),
            "{trained}"
        );
        assert_eq!(
            folder.json("evaluate problem.toml --model model.json --on train")["mean_regret"],
            trained["train_regret"],
            "{method}"
        );
        folder.ok("decide problem.toml --model model.json --data test.csv --out decisions.csv");
        assert_eq!(
            folder.json("evaluate problem.toml --predictions decisions.csv")["mean_regret"],
            trained["test_regret"],
            "{method}"
        );
    }
}

#[test]
fn the_thread_count_and_the_test_data_change_no_model() {
    let parameters = |folder: &Folder, options: &str| {
        folder.ok(&format!("train problem.toml --out model.json --set train.trees=10 {options}"));
        serde_json::from_str::<Value>(&folder.read("model.json")).unwrap()["parameters"].clone()
    };
    let (values, flows) = (
        Folder::generated("knapsack --thesis --size 16 --instances 30"),
        Folder::generated("max-flow --size 10 --instances 40"),
    );
    for method in METHODS {
        let linear = ["spo", "blackbox", "pfy", "imle", "pg", "nce", "listwise", "mse"];
        let folder = if linear.contains(&method) { &values } else { &flows };
        assert_eq!(
            parameters(folder, &format!("--method {method} --threads 1")),
            parameters(folder, &format!("--method {method} --threads 2 --set data.test=train.csv")),
            "{method}"
        );
    }
}

#[test]
fn each_shipped_example_trains_and_is_what_its_command_generates() {
    let examples = std::fs::read_dir(format!("{ROOT}/problems"))
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file());
    for path in examples {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let trained = Folder::new().json(&format!("train ~/problems/{name}.toml --method bl-c --passes 1"));
        assert!(trained["train_regret"].as_f64() < trained["ridge"]["train_regret"].as_f64(), "{name}");

        let text = std::fs::read_to_string(&path).unwrap();
        let generated =
            Folder::generated(text.lines().find_map(|line| line.split_once("branchlearn generate ")).unwrap().1);
        for file in std::fs::read_dir(format!("{ROOT}/datasets/{name}")).unwrap().map(Result::unwrap) {
            assert!(
                std::fs::read_to_string(file.path()).unwrap() == generated.read(file.file_name().to_str().unwrap()),
                "{file:?}"
            );
        }
    }
}

#[test]
fn training_reports_its_history_and_why_it_stopped() {
    let folder = Folder::generated("knapsack --instances 40");
    let stop = |options: &str| folder.json(&format!("train problem.toml {options}"))["stop_reason"].clone();
    assert_eq!(
        [stop("--method bl-c --passes 1 --history h.csv"), stop("--method bl-c --passes 50")],
        ["pass-limit", "converged"]
    );
    for method in ["bl-s", "bl-c", "sfge", "mlp"] {
        assert_eq!(stop(&format!("--method {method} --time-limit 0")), "time-limit");
    }
    let history = folder.read("h.csv");
    assert_eq!(column(&history, "coefficient")[8..], ["weight.co2", "weight.intercept"]);
    assert_eq!(numbers(&history, "loss"), numbers(&history, "train_regret"));
    let table = folder.ok("train problem.toml");
    assert!(["bl-s", "ridge", "margin", "train", "mean test gain"].iter().all(|word| table.contains(word)), "{table}");
    assert!(table.lines().filter_map(|line| line.split_once("  ")).map(|row| row.1.trim()).all_unique(), "{table}");
}

#[test]
fn landscape_gives_the_pieces_and_marks_the_minimum() {
    let (folder, command) = (van(), "landscape problem.toml --model model.json --coefficient weight.size");
    let landscape = folder.json(&format!("{command} --out loss.csv"));
    assert_eq!(landscape["current"], json!({"value": 0.5, "mean_regret": 3.75}));
    folder.edit("model.json", |text| text.replace("0.5", &landscape["best"]["value"].to_string()));
    assert_eq!(
        folder.json("evaluate problem.toml --model model.json --on train")["mean_regret"],
        landscape["best"]["mean_regret"]
    );

    let pieces = folder.read("loss.csv");
    assert_eq!(
        numbers(&pieces, "from")[1..],
        numbers(&pieces, "to")[..landscape["pieces"].as_u64().unwrap() as usize - 1]
    );
    assert_eq!(numbers(&pieces, "regret_from").into_iter().reduce(f64::min), landscape["best"]["mean_regret"].as_f64());
    assert_eq!(column(&pieces, "minimum").iter().filter(|cell| !cell.is_empty()).count(), 1);

    for file in ["problem.toml", "model.json", "data.csv"] {
        folder.edit(file, |text| text.replace("size", "<b>&"));
    }
    folder.ok("landscape problem.toml --model model.json --coefficient weight.<b>& --out loss.svg");
    let plot = folder.read("loss.svg");
    assert!(
        plot.contains("weight.&lt;b&gt;&amp;") && plot.contains("minimum: ") && plot.contains("current: "),
        "{plot}"
    );
}

#[test]
fn products_and_levels_are_features() {
    let folder = van();
    // The weight is size × value, and 1 more in a crate.
    let rows = (0..12).map(|row| {
        let (size, value, wrap) = (row % 5 + 1, row % 3 + 1, if row < 3 { "crate" } else { "bag" });
        format!("{},{size},{value},{wrap},{}\n", row / 3, size * value + i32::from(row < 3))
    });
    folder.write("data.csv", format!("instance,size,value,wrap,weight\n{}", rows.collect::<String>()));
    folder.edit("problem.toml", |text| text.replace("['size']", "['size*value']\ncategorical = ['wrap']"));
    folder.ok("train problem.toml --method ridge --set train.strength=0 --out model.json");
    folder.write("new.csv", "instance,size,value,wrap\n1,2,3,bag\n1,2,3,crate\n1,2,3,tube\n");
    let output = folder.run("decide problem.toml --model model.json --data new.csv");
    let predicted = numbers(&String::from_utf8(output.stdout).unwrap(), "predicted_weight");
    assert!(predicted.iter().zip([6.0, 7.0, 6.25]).all(|(a, b)| (a - b).abs() < 1e-9), "{predicted:?}");
    assert!(String::from_utf8(output.stderr).unwrap().contains("average one: tube"));
}

#[test]
fn two_tables_are_given_by_name() {
    let folder = Folder::generated("vertex-cover --instances 10");
    let trained = folder.json("train problem.toml --method ridge --out model.json");
    let decisions =
        folder.ok("decide problem.toml --model model.json --data nodes=test-nodes.csv --data edges=test-edges.csv");
    for (table, blank) in [("nodes", 2), ("edges", 1)] {
        let rows =
            decisions.lines().enumerate().filter(|(line, row)| *line == 0 || row.split(',').nth(blank) == Some(""));
        folder.write(table, rows.map(|(_, row)| format!("{row}\n")).collect::<String>());
    }
    assert_eq!(
        folder.json("evaluate problem.toml --predictions nodes=nodes --predictions edges=edges")["mean_regret"],
        trained["test_regret"]
    );
    folder.refuses("decide problem.toml --model model.json --data test-nodes.csv", &["two tables"]);
}

#[test]
fn shared_coefficients_that_cannot_tell_elements_apart_get_a_warning() {
    let folder = Folder::generated("shortest-path --width 3 --height 2 --instances 10");
    let warning = |options: &str| {
        String::from_utf8(folder.run(&format!("train problem.toml --method ridge {options}")).stderr).unwrap()
    };
    assert!(warning("--set predict.cost.per_element=false").contains("per_element = true"));
    assert_eq!(warning(""), "");
}

#[test]
fn init_drafts_a_file_that_trains() {
    for (kind, options) in [("knapsack", ""), ("max-flow", "--graph edges.csv"), ("flow-shop", "")] {
        let folder = Folder::generated(&format!("{kind} --instances 10"));
        folder.edit("train.csv", |text| text.replacen("instance", "Delivery date", 1));
        folder.ok(&format!("init {kind} --data train.csv {options} --out draft.toml"));
        assert_eq!(folder.json("train draft.toml --method ridge")["method"], "ridge");
        assert!(folder.read("draft.toml").contains("instance = \"Delivery date\"  # CHECK"));
        folder.refuses(&format!("init {kind} --data train.csv --out draft.toml"), &["exists"]);
    }
}

#[test]
fn a_graph_may_have_headings_of_its_own_or_keep_ours() {
    let folder = Folder::generated("min-cost-flow --instances 10");
    let expected = folder.number("train problem.toml --method constant", "train_regret");
    folder.edit("train.csv", |text| text.replacen("edge", "Road", 1));
    let renamed = "train problem.toml --method constant --set columns.edge=Road --set data.test=";
    assert_eq!(folder.number(renamed, "train_regret"), expected);

    folder.edit("edges.csv", |text| text.replacen("edge,from,to,capacity", "Road,Origin,Destination,Trucks", 1));
    folder.ok("init min-cost-flow --data train.csv --graph edges.csv --out draft.toml");
    assert!(folder.read("draft.toml").contains("# capacity = \"…\"  # CHECK"));
    folder.refuses("train draft.toml", &["edges.csv", "[columns], capacity"]);
    folder.ok("train draft.toml --method ridge --set columns.capacity=Trucks --set demand=1");
}

#[test]
fn a_number_never_hides_a_column_unless_it_is_set_in_its_place() {
    let folder = Folder::generated("knapsack --instances 10");
    let expected = folder.number("train problem.toml --method ridge", "test_regret");
    folder.refuses("train problem.toml --set columns.capacity=month", &["capacity", "keep one"]);
    folder.edit("problem.toml", |text| text + "\n[columns]\ncapacity = 'month'\n");
    folder.refuses("train problem.toml", &["problem.toml, line", "keep one"]);
    assert_eq!(folder.number("train problem.toml --method ridge --set capacity=125", "test_regret"), expected);
}

#[test]
fn evaluate_scores_a_table_from_the_working_folder() {
    let folder = Folder::new();
    folder.ok("generate knapsack --instances 10 --out vans");
    let expected = folder.number("train vans/problem.toml --method ridge --out m.json", "train_regret");
    let evaluate = "evaluate vans/problem.toml --model m.json --set data.test= --set data.holdout=0.5";
    assert_eq!(folder.number(&format!("{evaluate} --data vans/train.csv"), "mean_regret"), expected);
}

#[test]
fn generate_follows_its_seed_and_its_options() {
    let train = |arguments: &str| Folder::generated(arguments).read("train.csv");
    assert_ne!(train("knapsack --seed 1"), train("knapsack --seed 2"));
    let strong = train("knapsack --correlation strong --size 7 --instances 3");
    assert!(
        numbers(&strong, "value")
            .iter()
            .zip(numbers(&strong, "weight"))
            .all(|(value, weight)| (value - weight - 10.0).abs() < 1e-9)
    );
    assert_eq!(strong.lines().count(), 22);
    assert!(numbers(&train("knapsack --thesis"), "weight").iter().all(|weight| [3.0, 5.0, 7.0].contains(weight)));

    let grid = "shortest-path --width 4 --height 3 --degree 8 --noise 0 --instances 2";
    let (normalized, raw) = (numbers(&train(grid), "cost"), numbers(&train(&format!("{grid} --unnormalized")), "cost"));
    assert!(
        raw.len() == 2 * 17
            && raw.iter().zip(normalized).all(|(raw, own)| (raw / own / 3.5_f64.powi(8) - 1.0).abs() < 1e-5)
    );

    let folder = Folder::new();
    folder.write("mine.csv", "edge,from,to\nup,A,B\ndown,B,A\non,B,Zürich\nby,A,Zürich\n");
    for kind in ["max-flow", "shortest-path", "min-cost-flow", "vertex-cover"] {
        folder.ok(&format!("generate {kind} --graph mine.csv --source A --sink Zürich --instances 9 --out {kind}"));
        assert!(folder.number(&format!("train {kind}/problem.toml"), "train_regret") >= 0.0);
    }
    folder.refuses("generate knapsack --out max-flow", &["exists", "--force"]);
}

#[test]
fn import_reads_the_published_layout() {
    let folder = Folder::new();
    folder.write(
        "rows.txt",
        (0..12).map(|row| format!("7.0 0.0 1.0 2.0 3.0 4.5 5.5 {row} 7.5 {}\n", 10 + row)).collect::<String>(),
    );
    folder
        .write("flow.txt", "0\t2\n0\t1\n1\t2\n0\t2\n")
        .write("cost.txt", "3 3 0 2\n0 1 30\n1 2 30\n0 2 5\n")
        .write("cover.txt", "0 1\n1 2\n")
        .write("values.txt", "1\n".repeat(12));
    folder
        .write("edges.txt", folder.read("rows.txt").lines().take(8).map(|row| format!("{row}\n")).collect::<String>());
    let imports = [
        ("knapsack --size 4 --capacity 30 --train-values values.txt", (2.0 + 2.0 + 1.0) / 3.0),
        ("max-flow --graph flow.txt", 31.0),
        ("min-cost-flow --graph cost.txt", 5.0 * 16.5 + 15.0 * 30.0),
        ("vertex-cover --graph cover.txt --train-traffic edges.txt", 15.5),
        ("flow-shop --size 1", 31.0),
    ];
    for (options, optimum) in imports {
        folder.ok(&format!("import {options} --train rows.txt --out out --force"));
        assert_eq!(
            folder.number("evaluate out/problem.toml --model out/published-start.json --on train", "mean_optimum"),
            optimum,
            "{options}"
        );
    }
    folder.refuses("import flow-shop --size 5 --train rows.txt --out other", &["12 rows", "instances of 10"]);
}
