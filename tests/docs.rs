//! The commands in the manual run as they are written.

#![cfg(unix)]

mod common;

use common::program::{Folder, ROOT};

/// Runs the calls of the program in the shell blocks of `page`, in order, beside copies of the examples.
fn follow(page: &str) {
    let text =
        std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap().replace("cargo run --release --", "branchlearn");
    let blocks = text.split("```sh\n").skip(1).map(|block| block.split("```").next().unwrap());
    let commands: Vec<&str> = blocks.flat_map(str::lines).filter(|line| line.starts_with("branchlearn ")).collect();
    assert!(!commands.is_empty(), "{page}");
    let script = format!(
        "set -e; cp -R \"$1/problems\" \"$1/datasets\" .; branchlearn() {{ \"$0\" \"$@\"; }}\n{}",
        commands.join("\n")
    );
    let (folder, mut shell) = (Folder::new(), std::process::Command::new("sh"));
    let output = shell
        .args(["-c", &script, env!("CARGO_BIN_EXE_branchlearn"), ROOT])
        .current_dir(folder.path(""))
        .output()
        .unwrap();
    assert!(output.status.success(), "{page}: {}", String::from_utf8_lossy(&output.stderr));
}

#[test]
fn readme() {
    follow("README.md");
}

#[test]
fn commands() {
    follow("docs/commands.md");
}

#[test]
fn methods() {
    follow("docs/methods.md");
}
