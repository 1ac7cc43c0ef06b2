//! Outputs are safe, interruptions keep the work, and stored models stay readable.

mod common;

use std::process::Stdio;

use branchlearn::io::{ModelFile, Project};
use branchlearn::problems::Catalog;
use branchlearn::{Method, Training, train};
use common::program::{Folder, ROOT};

#[test]
fn outputs_are_checked_before_the_data_is_read_and_are_never_inputs() {
    let folder = Folder::generated("max-flow --instances 5");
    folder.ok("train problem.toml --method ridge --out model.json");
    let before = ["problem.toml", "train.csv", "edges.csv", "model.json"].map(|name| folder.read(name));
    folder.refuses(
        "train problem.toml --set data.test=absent.csv --out nowhere/model.json",
        &["nowhere/model.json", "no folder"],
    );
    folder.refuses("train problem.toml --out .", &["it is a folder"]);
    folder.refuses("train problem.toml --out a --history ./a", &["same file"]);
    folder.refuses("train problem.toml --out other.toml", &["ends in .toml"]);
    for command in [
        "train problem.toml --out ./train.csv",
        "train problem.toml --out edges.csv",
        "train problem.toml --history problem.toml",
        "train problem.toml --init model.json --out model.json",
        "decide problem.toml --model model.json --data test.csv --out test.csv",
    ] {
        folder.refuses(command, &["is an input"]);
    }
    folder.refuses("train problem.toml --method spo --out model.json", &["cannot train"]);
    assert_eq!(["problem.toml", "train.csv", "edges.csv", "model.json"].map(|name| folder.read(name)), before);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 5);
}

#[test]
#[cfg(unix)]
fn a_file_is_replaced_whole_and_a_link_stays_a_link() {
    let folder = Folder::generated("knapsack --instances 5");
    folder.write("real.json", "old");
    std::os::unix::fs::symlink("real.json", folder.path("link.json")).unwrap();
    // Someone who has the old file open keeps all of it.
    let reader = std::fs::File::open(folder.path("real.json")).unwrap();
    folder.ok("train problem.toml --method ridge --out link.json");
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old");
    assert!(folder.path("link.json").is_symlink() && folder.read("real.json").contains("parameters"));
    std::os::unix::fs::symlink("train.csv", folder.path("alias.csv")).unwrap();
    folder.refuses("train problem.toml --out alias.csv", &["is an input"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_closed_pipe_or_a_full_disk_is_no_panic() {
    let folder = Folder::generated("knapsack --instances 900");
    folder.ok("train problem.toml --method ridge --out model.json");
    let decide = "decide problem.toml --model model.json --data train.csv";
    let mut child = folder.command(decide).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let closed = child.wait_with_output().unwrap();
    assert!(closed.status.success() && closed.stderr.is_empty());

    let full = folder.command(decide).stdout(std::fs::File::create("/dev/full").unwrap()).output().unwrap();
    assert!(full.status.code() == Some(2) && String::from_utf8(full.stderr).unwrap().contains("No space"));
    folder.refuses("train problem.toml --method ridge --out /dev/full", &["cannot write", "No space"]);
}

#[test]
#[cfg(target_os = "linux")]
fn ctrl_c_saves_the_model_so_far_and_replaces_no_file() {
    let folder = Folder::generated("knapsack --instances 50");
    folder.write("good.json", "good").write("good.csv", "good");
    let runs = [
        ("--out model.json", "model.json"),
        ("", "interrupted-1.json"),
        ("--out good.json --history good.csv", "interrupted-2.json"),
    ];
    for (out, saved) in runs {
        let endless = format!("train problem.toml --method sfge --set train.epochs=4000000000 {out}");
        let child = folder.command(&endless).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // Reading so little data takes far less than half a second of the processor's time.
        let is_training = || {
            let status = std::fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
            status.rsplit_once(") ").unwrap().1.split(' ').nth(11).unwrap().parse::<u32>().unwrap() > 50
        };
        for _ in (0..3000).take_while(|_| !is_training()) {
            std::thread::sleep(std::time::Duration::from_millis(10));
        }
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!(output.status.code(), Some(130));
        assert!(String::from_utf8(output.stderr).unwrap().contains(&format!("model so far is saved in {saved}")));
        assert!(folder.number(&format!("evaluate problem.toml --model {saved}"), "mean_regret") >= 0.0);
    }
    assert_eq!([folder.read("good.json"), folder.read("good.csv")], ["good"; 2]);
}

#[test]
#[cfg(unix)]
fn an_open_log_is_added_to_and_a_dangling_link_is_followed() {
    let folder = Folder::generated("knapsack --instances 5");
    for (appends, before) in [(true, "earlier\n"), (false, "")] {
        let log = std::fs::File::options().write(true).append(appends).open(folder.write("log", before).path("log"));
        let mut command = folder.command("train problem.toml --method ridge --out /dev/stdout");
        assert!(command.stdout(log.unwrap()).status().unwrap().success());
        let log = folder.read("log");
        assert!(log.starts_with(&format!("{before}{{")) && log.contains("parameters") && log.contains("mean regret"));
    }
    std::os::unix::fs::symlink("later.json", folder.path("link.json")).unwrap();
    folder.ok("train problem.toml --method ridge --out link.json");
    assert!(folder.path("link.json").is_symlink() && folder.read("later.json").contains("parameters"));
    std::os::unix::fs::symlink("loop.json", folder.path("loop.json")).unwrap();
    folder.refuses("train problem.toml --out loop.json", &["loop"]);
}

#[test]
fn a_saved_model_predicts_bit_for_bit_the_same() {
    for (problem, method) in itertools::iproduct!(
        ["knapsack-both", "shortest-path"],
        [Method::Ridge, Method::Knn, Method::Forest, Method::Mlp, Method::BlStack, Method::Boosted]
    ) {
        let project =
            Project::open(format!("{ROOT}/problems/{problem}.toml").as_ref(), &[], &Catalog::default()).unwrap();
        let data = project.load().unwrap().train;
        let model = train(&data, &Training::of(method).with("trees", 3).with("epochs", 2)).unwrap().model;
        let loaded = project
            .model(&ModelFile::parse(&ModelFile::new(&model).to_json(), "model.json".as_ref()).unwrap())
            .unwrap();
        for instance in data.instances() {
            assert_eq!(
                data.layout().parameters_of(&model, instance).unwrap(),
                data.layout().parameters_of(&loaded, instance).unwrap()
            );
        }
    }
}

#[test]
fn the_stored_models_of_format_1_give_the_regret_that_they_record() {
    let models =
        ["linear", "per-element", "knn", "cart", "forest", "mlp"].map(|name| ("tests/models/problem".to_owned(), name));
    let kinds = ["knapsack-both", "max-flow", "vertex-cover", "shortest-path", "min-cost-flow", "flow-shop"]
        .map(|name| (format!("problems/{name}"), name));
    for (problem, name) in models.into_iter().chain(kinds) {
        let recorded =
            ModelFile::read(format!("{ROOT}/tests/models/{name}.json").as_ref()).unwrap().notes["train_regret"]
                .as_f64()
                .unwrap();
        let regret = Folder::new()
            .number(&format!("evaluate ~/{problem}.toml --model ~/tests/models/{name}.json --on train"), "mean_regret");
        assert!(recorded > 0.0 && (regret - recorded).abs() < 1e-9, "{name}: {regret}");
    }
}
