//! Times the whole knapsack study against one run of the authors' program, side by side.
//!
//! ```text
//! cargo bench --bench study -- [KNAPSACK] SPLITS
//! ```
//!
//! KNAPSACK is the folder `Knapsack` of github.com/Elizabethxyhu/CPAIOR_BranchAndLearnWithCorrection, with `train_BALC`
//! built in it. SPLITS holds the imported folders `split-0` to `split-4`. Without KNAPSACK the study alone is timed.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

fn seconds(command: &mut Command) -> f64 {
    let started = Instant::now();
    let status = command.stdout(Stdio::null()).status().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(status.success(), "{command:?}: {status}");
    started.elapsed().as_secs_f64()
}

fn study(splits: &Path, scratch: &Path) -> f64 {
    let experiment = Path::new(env!("CARGO_MANIFEST_DIR")).join("problems/studies/corrections.toml");
    let mut command = Command::new(env!("CARGO_BIN_EXE_branchlearn"));
    command.arg("compare").arg(experiment).arg("--out").arg(scratch.join("study")).arg("--problems");
    seconds(command.args((0..5).map(|split| splits.join(format!("split-{split}")))))
}

/// Split 0, three passes, capacity 100, their correction A and penalty I.
fn authors_run(folder: &Path, scratch: &Path) -> f64 {
    let data = |name: &str| folder.join(format!("data/{name}/{name}(0).txt"));
    let mut command = Command::new(folder.join("train_BALC"));
    command.arg(data("ridge_para")).arg("3").args([data("train_weight"), data("train_weakly_correlated_value")]);
    command.args([scratch.join("runtime.txt"), data("test_weight"), scratch.join("predicted.txt")]);
    seconds(command.args(["100", "1", "0"]))
}

fn main() {
    // Cargo adds `--bench`.
    let paths: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let Some((splits, peer)) = paths.split_last() else {
        return eprintln!("usage: cargo bench --bench study -- [KNAPSACK] SPLITS");
    };
    let scratch = tempfile::tempdir().expect("a temporary folder");
    let ours = study(Path::new(splits), scratch.path());
    println!("the study, 360 runs: {ours:.1} s");
    if let Some(folder) = peer.first() {
        let theirs = authors_run(Path::new(folder), scratch.path());
        println!("the authors' one run: {theirs:.1} s, or {:.1} times as long", theirs / ours);
    }
}
