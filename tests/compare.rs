//! `compare` on the command line: results, resuming, shards, splits, outside predictions and bad input.

mod common;

use std::collections::BTreeSet;
use std::process::Stdio;

use common::close;
use common::program::{Folder, ROOT, column, numbers};
use itertools::{Itertools, izip};

const COMPARE: &str = "compare e.toml --out out";

/// A small knapsack with unknown weights, and an experiment on it.
fn knapsack(experiment: &str) -> Folder {
    let folder = Folder::generated("knapsack --instances 20 --test-instances 10 --size 6");
    folder.write("e.toml", format!("problems = ['problem.toml']\n{experiment}"));
    folder
}

fn results(folder: &Folder, heading: &str) -> Vec<String> {
    column(&folder.read("out/results.csv"), heading)
}

fn stored(folder: &Folder) -> Vec<std::path::PathBuf> {
    let paths = std::fs::read_dir(folder.path("out/runs")).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "json")).sorted().collect()
}

#[test]
fn each_run_gives_what_train_gives() {
    let folder = knapsack(
        "methods = ['ridge', 'bl-c', { method = 'sfge', epochs = 2 }]\nseeds = [0, 1]\n\
         [vary]\ncapacity = [60, 90]\npenalty = [{ fixed = 500 }]",
    );
    let shown = folder.ok(COMPARE);
    assert!(shown.contains("sfge epochs=2") && shown.contains("12 runs (12 done)"), "{shown}");
    let rows = ["method", "seed", "capacity", "test_regret"].map(|heading| results(&folder, heading));
    assert_eq!(rows[0].len(), 12);
    for (method, seed, capacity, regret) in izip!(&rows[0], &rows[1], &rows[2], &rows[3]) {
        let method = method.replace(" epochs", " --set train.epochs");
        let train = format!(
            "train problem.toml --method {method} --seed {seed} --set capacity={capacity} --set penalty={{fixed=500}}"
        );
        assert_eq!(folder.number(&train, "test_regret"), regret.parse::<f64>().unwrap(), "{train}");
    }
    let csv = folder.read("out/results.csv");
    let [regrets, lost, paid] = ["test_regret", "lost_objective", "penalty_paid"].map(|name| numbers(&csv, name));
    assert!(izip!(regrets, lost, &paid).all(|(regret, lost, paid)| close(regret, lost + paid, 1e-12, 0.0)));
    assert!(paid.iter().any(|&paid| paid > 0.0) && numbers(&csv, "seconds").iter().all(|&seconds| seconds > 0.0));
}

#[test]
fn the_command_line_overrides_both_files() {
    let folder = knapsack("methods = ['ridge']\nsplits = { count = 3 }\nvary = { capacity = [60, 90] }");
    folder
        .ok(&format!("{COMPARE} --set capacity=70 --set methods=['constant'] --seed 4 --problems A=. B=problem.toml"));
    assert_eq!(results(&folder, "group"), ["A", "B"]);
    assert_eq!(results(&folder, "seed"), ["4", "4"]);
    let regret = folder.number("train problem.toml --method constant --set capacity=70", "test_regret");
    assert_eq!(numbers(&folder.read("out/results.csv"), "test_regret"), [regret; 2]);
}

#[test]
fn what_does_not_apply_is_shown_and_a_failure_stops_nothing() {
    let folder = Folder::generated("max-flow --instances 10 --size 8");
    folder.write(
        "e.toml",
        "problems = ['.']\n\
         methods = ['ridge', 'spo']\n\
         vary = { correction = ['scale', 'reroute'], penalty = [{ fixed = 5 }] }",
    );
    let json = folder.json(COMPARE);
    let (statuses, reasons) = (results(&folder, "status"), results(&folder, "reason"));
    assert_eq!(statuses, ["not applicable", "not applicable", "done", "not applicable"]);
    assert!(reasons[0].starts_with("`fixed` does not suit the correction `scale`"), "{}", reasons[0]);
    assert!(reasons[3].starts_with("spo cannot train this problem"), "{}", reasons[3]);
    assert_eq!(json["results"][3]["test_regret"], serde_json::Value::Null);
    assert!(folder.read("out/report.html").contains("n/a"));

    let folder = Folder::generated("knapsack --thesis --instances 6");
    let methods = "{ method = 'spo', cache = 'filter', filter = [1, 0], p_solve = 0 }, 'ridge'";
    folder.write("e.toml", format!("problems = ['.']\nmethods = [{methods}]"));
    assert_eq!(folder.number(COMPARE, "failed"), 1.0);
    assert_eq!(results(&folder, "status"), ["failed", "done"]);
    assert!(folder.read("out/report.html").contains("it has 2 entries, and an instance has 48 elements"));
    assert_eq!(folder.number(COMPARE, "resumed"), 2.0);
    assert_eq!(folder.number(&format!("{COMPARE} --rerun failed"), "resumed"), 1.0);
    assert_eq!(folder.number(&format!("{COMPARE} --rerun all"), "resumed"), 0.0);
    assert_eq!(folder.run(&format!("{COMPARE} --set methods=['intopt-c']")).status.code(), Some(2));
}

#[test]
fn only_runs_whose_settings_or_data_changed_are_made_again() {
    let folder = knapsack("methods = ['ridge', { method = 'bl-c', passes = 1 }]\nvary = { capacity = [60, 90] }");
    let resumed = || folder.number(COMPARE, "resumed");
    assert_eq!(resumed(), 0.0);
    let first = folder.read("out/results.csv");
    assert_eq!((resumed(), folder.read("out/results.csv")), (4.0, first));

    folder.edit("problem.toml", |text| format!("# A remark.\n{text}"));
    folder.edit("e.toml", |text| text.replace("passes = 1", "passes = 1, label = 'exact'").replace("90]", "90, 120]"));
    assert_eq!(resumed(), 4.0);
    folder.edit("e.toml", |text| text.replace("passes = 1", "passes = 2"));
    assert_eq!(resumed(), 3.0);
    folder.edit("problem.toml", |text| text.replace("lowest-ratio", "heaviest"));
    assert_eq!(resumed(), 0.0);
    folder.edit("test.csv", |text| format!("{}1\n", text.trim_end()));
    assert_eq!(resumed(), 0.0);

    for (path, damage) in stored(&folder).iter().zip([true, false].iter().cycle()) {
        let text = std::fs::read_to_string(path).unwrap();
        assert!(text.starts_with(r#"{"format":1,"#));
        std::fs::write(path, if *damage { text[..40].into() } else { text.replacen(":1,", ":2,", 1) }).unwrap();
    }
    assert_eq!(resumed(), 0.0);
}

#[test]
fn a_run_stored_in_format_1_opens_whole() {
    let folder = knapsack("methods = ['bl-c']");
    folder.ok(COMPARE);
    let old = include_str!("runs/format-1.json");
    std::fs::write(&stored(&folder)[0], old).unwrap();
    assert_eq!(folder.json(COMPARE)["resumed"], 1);
    let status = &serde_json::from_str::<serde_json::Value>(old).unwrap()["status"];
    assert_eq!(
        numbers(&folder.read("out/results.csv"), "test_regret"),
        [status["done"]["test"]["mean_regret"].as_f64().unwrap()]
    );
    let read: branchlearn::experiment::Status = serde_json::from_value(status.clone()).unwrap();
    assert_eq!(&serde_json::to_value(read).unwrap(), status);
}

#[test]
fn a_changed_graph_or_start_is_noticed() {
    let folder = Folder::generated("min-cost-flow --instances 8 --size 8");
    folder.write("e.toml", "problems = ['.']\nmethods = ['ridge', { method = 'bl-c', init = 'start.json' }]");
    folder.ok("train problem.toml --method ridge --out start.json");
    folder.ok(COMPARE);
    folder.ok("train problem.toml --method constant --out start.json");
    assert_eq!(folder.number(COMPARE, "resumed"), 1.0);
    let regret = folder.number("train problem.toml --method bl-c --init start.json", "test_regret");
    assert_eq!(numbers(&folder.read("out/results.csv"), "test_regret")[1], regret);
    folder.edit("edges.csv", |text| format!("{}0\n", text.trim_end()));
    assert_eq!(folder.number(COMPARE, "resumed"), 0.0);
}

#[cfg(unix)]
#[test]
fn finished_runs_survive_an_interrupt_and_a_kill() {
    // The second method never ends by itself, so that the signal finds it under way.
    for (signal, code) in [("-INT", Some(130)), ("-KILL", None)] {
        let folder = knapsack("methods = ['ridge', { method = 'mse', epochs = 1000000000, learning_rate = 0.1 }]");
        let mut child = folder.command(COMPARE).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        while stored(&folder).is_empty() {
            assert!(child.try_wait().unwrap().is_none());
            std::thread::sleep(std::time::Duration::from_millis(5));
        }
        let kill = format!("kill {signal} {}", child.id());
        assert!(std::process::Command::new("sh").args(["-c", &kill]).status().unwrap().success());
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), code);
        assert_eq!(String::from_utf8_lossy(&output.stderr).contains("the same command resumes"), code.is_some());
        assert_eq!(stored(&folder).len(), 1);
        folder.edit("e.toml", |text| text.replace("1000000000", "2"));
        assert_eq!(folder.number(COMPARE, "resumed"), 1.0);
    }
}

#[test]
fn shards_merge_into_the_same_report() {
    let folder = knapsack("methods = ['ridge', 'spo', 'bl-c']\nsplits = { count = 4 }");
    folder.ok("compare e.toml --out whole --threads 1");
    for shards in [["1/3", "3/3", "2/3"], ["0/3", "1/3", "2/3"]] {
        _ = std::fs::remove_dir_all(folder.path("out"));
        let counts = shards.map(|shard| {
            assert!(!folder.path("out/report.html").exists());
            let before = stored(&folder).len();
            folder.ok(&format!("{COMPARE} --shard {shard}"));
            stored(&folder).len() - before
        });
        assert_eq!(counts.iter().sorted().collect_vec(), [&2, &3, &3]);
        assert_eq!(folder.read("out/differences.csv"), folder.read("whole/differences.csv"));
        assert_eq!(results(&folder, "test_regret"), column(&folder.read("whole/results.csv"), "test_regret"));
    }
    assert_eq!(folder.number(COMPARE, "resumed"), 8.0);
    for shard in ["4/3", "1/0", "one"] {
        assert_eq!(folder.run(&format!("{COMPARE} --shard {shard}")).status.code(), Some(2));
    }
}

/// The training and test instances of each split that `splits` makes of 20.
fn exported(splits: &str) -> Vec<[BTreeSet<u32>; 2]> {
    let folder = knapsack(&format!("methods = ['ridge']\nsplits = {{ {splits} }}\nvary.capacity = [60, 90]"));
    folder.ok(&format!("{COMPARE} --export-splits"));
    let csv = folder.read("out/splits.csv");
    let mut splits: Vec<[BTreeSet<u32>; 2]> = Vec::new();
    for (split, part, instance) in izip!(numbers(&csv, "split"), column(&csv, "part"), numbers(&csv, "instance")) {
        splits.resize(split as usize + 1, Default::default());
        assert!(splits[split as usize][usize::from(part == "test")].insert(instance as u32));
    }
    assert!(splits.iter().all(|[train, test]| train.is_disjoint(test)));
    splits
}

#[test]
fn splits_deal_out_whole_instances() {
    let random = exported("count = 3, test = 0.25");
    assert!(random.iter().all(|[train, test]| (train.len(), test.len()) == (15, 5)) && random.iter().all_unique());
    assert_eq!(exported("count = 4, test = 0.25")[..3], random);
    assert_ne!(exported("count = 3, test = 0.25, seed = 1"), random);

    let folds = exported("kind = 'k-fold', count = 3");
    assert!(folds.iter().flat_map(|[_, test]| test).copied().sorted().eq(0..20));
    assert!(folds.iter().all(|[train, test]| train.len() + test.len() == 20 && test.len() >= 6));

    let rolling = exported("kind = 'chronological', count = 2, test = 0.4");
    assert_eq!(rolling, [[(0..12).collect(), (12..16).collect()], [(0..16).collect(), (16..20).collect()]]);
}

#[test]
fn predictions_made_on_exported_splits_stand_as_a_method() {
    let folder = knapsack(
        "methods = ['ridge', { label = 'outside', predictions = 'p{split}-{capacity}.csv' }]\n\
         splits = { kind = 'k-fold', count = 2 }\nvary.capacity = [60]",
    );
    folder.refuses(COMPARE, &["p0-60.csv", "cannot read it"]);
    folder.ok(&format!("{COMPARE} --export-splits"));
    let (splits, table) = (folder.read("out/splits.csv"), folder.read("train.csv"));
    for split in 0..2 {
        let trains = |row: &&str| splits.contains(&format!(",{split},train,{}\n", row.split(',').next().unwrap()));
        folder.write("part.csv", table.lines().take(1).chain(table.lines().filter(trains)).join("\n"));
        folder.ok("train problem.toml --method ridge --set data.train=part.csv --out model.json");
        folder.ok(&format!("decide problem.toml --model model.json --data train.csv --out p{split}-60.csv"));
    }
    folder.ok(COMPARE);
    let regrets = numbers(&folder.read("out/results.csv"), "test_regret");
    assert_eq!((regrets[0], regrets[2]), (regrets[1], regrets[3]));
    assert_ne!(regrets[0], regrets[2]);

    folder.write("p1-60.csv", table);
    assert_eq!(folder.number(COMPARE, "resumed"), 3.0);
    assert_eq!(results(&folder, "test_regret")[3], "0");

    // On one split the interval is over the test instances.
    let json = folder.json(&format!("{COMPARE} --set splits={{count=1}}"));
    assert!(json["differences"][0]["high"].is_number(), "{json}");

    folder.edit("e.toml", |text| text.replace("{split}", "1").replace("k-fold", "random"));
    assert!(String::from_utf8_lossy(&folder.run(COMPARE).stderr).contains("one file of predictions for all"));
}

#[test]
fn listed_splits_that_share_data_are_known_to_overlap() {
    let folder = Folder::new();
    for (name, seed, instances) in [("a", 1, 10), ("b", 2, 10), ("c", 1, 12)] {
        folder.ok(&format!("generate knapsack --instances {instances} --seed {seed} --out {name}"));
    }
    folder.write("e.toml", "problems = { apart = ['a', 'b'], shared = ['a', 'c'] }\nmethods = ['ridge', 'constant']");
    folder.ok(COMPARE);
    assert_eq!(column(&folder.read("out/differences.csv"), "splits_overlap"), ["false", "false", "true", "true"]);
    assert!(folder.read("out/report.html").contains("The splits overlap"));
}

#[test]
fn bad_input_is_refused_before_any_run() {
    let ridge = |rest: &str| format!("methods = ['ridge']\n{rest}");
    let method = |entry: &str| format!("methods = ['ridge', {entry}]");
    let cases: [(String, &[&str]); 22] = [
        (String::new(), &["e.toml", "methods: list at least one"]),
        ("method = ['ridge']".into(), &["e.toml, line 2", "did you mean `methods`?"]),
        (method("'rigde'"), &["e.toml, line 2", "did you mean `ridge`?"]),
        (method("'ridge'"), &["`ridge` is listed twice"]),
        (method("{ method = 'bl', pases = 1 }"), &["line 2", "did you mean `passes`?"]),
        (method("{ method = 'bl', lable = 'x' }"), &["did you mean `label`?"]),
        (method("{ method = 'bl', passes = 'x' }"), &["methods[1].passes:", "a whole number"]),
        (method("{ method = 'spo', p_solve = 5 }"), &["p_solve: expected a fraction"]),
        (method("{ label = 'x' }"), &["give a `method`"]),
        (method("{ predictions = 'train.csv' }"), &["no predictions for instance"]),
        (method("{ method = 'bl', init = 'none.json' }"), &["none.json"]),
        (ridge("seeds = [1, 1]"), &["line 3", "`1` is listed twice"]),
        (ridge("baseline = 'rige'"), &["line 3", "did you mean `ridge`?"]),
        (ridge("[vary]\ncapacity = 100"), &["line 4", "expected a list, as in [100]"]),
        (ridge("[vary]\ncapacity = []"), &["line 4", "list at least one"]),
        (ridge("[vary]\ncapacity = [100, -1]"), &["e.toml, line 4", "vary.capacity", "-1"]),
        (ridge("[vary]\ncorrection = ['heaviest', 'heavyest']"), &["e.toml, line 4", "did you mean `heaviest`?"]),
        (ridge("[vary]\ndata.test = ['test.csv', 'none.csv']"), &["none.csv"]),
        (ridge("[vary]\ntrain.seed = [1, 2]"), &["`seeds`"]),
        (ridge("[set]\ndata.test = ''"), &["line 4", "the file's name is empty"]),
        (ridge("splits = { kind = 'k-fold', count = 21 }"), &["line 3", "the table has 20"]),
        (ridge("splits = { count = 9999999 }"), &["past the limit"]),
    ];
    let folder = knapsack("");
    for (experiment, parts) in cases {
        folder.write("e.toml", format!("problems = ['problem.toml']\n{experiment}"));
        folder.refuses(COMPARE, parts);
        assert!(!folder.path("out").exists(), "{experiment}");
    }
    folder.write("e.toml", "problems = ['problem.toml']\nmethods = ['ridge']");
    folder.refuses(&format!("{COMPARE} --set data.test="), &["compared on test data"]);
}

#[test]
fn outputs_are_checked_first_and_replace_no_input() {
    let folder = knapsack("methods = ['ridge']\nset.data.test = 'results.csv'");
    let test = folder.read("test.csv");
    folder.write("results.csv", &test);
    folder.refuses("compare e.toml --out .", &["results.csv", "it is an input"]);
    assert_eq!(folder.read("results.csv"), test);
    folder.refuses("compare e.toml --out test.csv", &["test.csv", "cannot make this folder"]);
    std::fs::create_dir_all(folder.path("out/report.html")).unwrap();
    folder.refuses(COMPARE, &["report.html", "it is a folder"]);
    assert!(stored(&folder).is_empty());
}

#[test]
fn every_study_runs_as_shipped() {
    let studies = std::fs::read_dir(format!("{ROOT}/problems/studies")).unwrap();
    let names = studies.map(|study| study.unwrap().file_name().into_string().unwrap()).collect_vec();
    assert!(names.len() >= 10);
    for name in names {
        let brief = "--seed 0 --set train.passes=1 --set train.epochs=1 --set train.trees=2";
        let json = Folder::new().json(&format!("compare ~/problems/studies/{name} --out out {brief}"));
        assert!(json["results"].as_array().unwrap().iter().all(|run| run["status"] == "done"), "{name}");
    }
}

#[test]
fn a_study_runs_on_an_imported_knapsack_of_unknown_values() {
    let folder = Folder::new();
    let rows =
        |count: usize| (0..count).map(|row| format!("0 0 1 2 3 {row} 5 {} 7 {}\n", row % 4, 9 + row % 5)).join("");
    folder.write("train.txt", rows(30)).write("rest.txt", rows(6)).write("weights.txt", "30\n50\n70\n");
    folder.ok("import knapsack --weights weights.txt --train train.txt --valid rest.txt --test rest.txt --out energy");
    assert_eq!(numbers(&folder.read("energy/valid.csv"), "weight"), [30.0, 50.0, 70.0, 30.0, 50.0, 70.0]);
    let json = folder.json("compare ~/problems/studies/cache-starts.toml --out out --problems energy --seed 0");
    // Only one item fits in 60: that of value 10 on the first day, and of value 13 on the second.
    assert_eq!(json["results"][0]["mean_optimum"], 11.5);
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_authors_regrets_come_out_of_an_experiment() {
    let folder = Folder::new();
    folder.write(
        "e.toml",
        "methods = [{ method = 'bl-c', init = 'published-start.json', passes = 3 }]\nset.predict.weight.intercept = false",
    );
    let splits = (0..3).map(|split| format!("~/../shared/data/knapsack-weights/split-{split}")).join(" ");
    folder.ok(&format!("{COMPARE} --problems {splits}"));
    let regrets = numbers(&folder.read("out/results.csv"), "test_regret");
    assert_eq!(regrets.iter().map(|regret| format!("{regret:.4}")).collect_vec(), ["22.7463", "19.2483", "18.7818"]);
}

#[test]
fn completions_know_the_commands() {
    for shell in ["bash", "zsh", "fish"] {
        assert!(Folder::new().ok(&format!("completions {shell}")).contains("export-splits"));
    }
}
