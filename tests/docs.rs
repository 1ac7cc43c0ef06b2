//! The commands in the manual run as they are written.

#![cfg(unix)]

mod common;

use std::path::{Path, PathBuf};

use common::program::{Folder, ROOT};
use itertools::Itertools;

const FINDINGS: &str = "findings.md";

/// The shell blocks of `page` that call the program or write a file for it.
fn blocks(page: &Path) -> Vec<String> {
    let text = std::fs::read_to_string(page).unwrap().replace("cargo run --release -- ", "branchlearn ");
    let blocks = text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    blocks
        .filter(|block| block.contains("branchlearn ") || block.starts_with("cp ") || block.starts_with("cat >"))
        .map(String::from)
        .collect()
}

/// Runs `script` beside copies of the examples. Each study gets the options `brief` too.
fn run(script: &str, brief: &str) {
    let setup = format!(
        r#"set -e; ROOT=$1; cp -R "$ROOT/problems" "$ROOT/datasets" .; SLURM_ARRAY_TASK_ID=1
        branchlearn() {{ if [ "$1" = compare ]; then "$0" "$@" {brief}; else "$0" "$@"; fi; }}"#
    );
    let (folder, mut shell) = (Folder::new(), std::process::Command::new("sh"));
    shell.args(["-c", &format!("{setup}\n{script}"), env!("CARGO_BIN_EXE_branchlearn"), ROOT]);
    let output = shell.current_dir(folder.path("")).output().unwrap();
    assert!(output.status.success(), "{script}\n{}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn each_page_runs_from_a_checkout() {
    let docs = std::fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|page| page.is_file() && !page.ends_with(FINDINGS));
    let pages = pages.chain([PathBuf::from(ROOT).join("README.md")]);
    let scripts = pages.map(|page| blocks(&page).concat()).filter(|script| !script.is_empty()).collect_vec();
    assert!(scripts.len() >= 4);
    scripts.iter().for_each(|script| run(script, ""));
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_findings_run_on_the_real_data() {
    let mut blocks = blocks(&Path::new(ROOT).join("docs").join(FINDINGS));
    // The last makes one of the data sets from its publisher's download.
    assert!(blocks.pop().unwrap().starts_with("branchlearn import") && blocks.len() >= 6);
    let script = format!("cd problems/studies; ln -s \"$ROOT/../shared/data\" DATA\n{}", blocks.concat());
    run(&script, "--seed 0 --set train.passes=1 --set train.epochs=1 --set train.trees=2");
}
