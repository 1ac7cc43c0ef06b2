//! Imports point down the list of modules in docs/extending.md.

use std::fs;
use std::path::Path;

fn source(path: &Path) -> String {
    match fs::read_dir(path) {
        Ok(entries) => entries.map(|entry| source(&entry.unwrap().path())).collect(),
        Err(_) => fs::read_to_string(path).unwrap().lines().filter(|line| !line.trim().starts_with("//")).collect(),
    }
}

#[test]
fn no_module_imports_one_above_it() {
    let manual = fs::read_to_string("docs/extending.md").unwrap();
    let rows = manual.split("## The crate's modules").nth(1).unwrap().lines().filter(|line| line.starts_with("| `"));
    let modules: Vec<&str> =
        rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    for path in fs::read_dir("src").unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_stem().unwrap().to_str().unwrap();
        let Some(rank) = modules.iter().position(|&module| module == name) else {
            assert!(["lib", "main"].contains(&name), "the manual lacks `{name}`");
            continue;
        };
        let code = source(&path);
        for above in &modules[..rank] {
            assert!(!code.contains(&format!("crate::{above}::")), "`{name}` imports `{above}`");
        }
    }
}
