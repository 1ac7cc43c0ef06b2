//! Runs the program in a scratch folder.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder with what `generate ARGUMENTS` makes.
    pub fn generated(arguments: &str) -> Self {
        let folder = Self::new();
        folder.ok(&format!("generate {arguments} --out ."));
        folder
    }

    /// A copy of the folder `name` in tests/cases.
    pub fn case(name: &str) -> Self {
        let folder = Self::new();
        for file in std::fs::read_dir(format!("{ROOT}/tests/cases/{name}")).unwrap().map(Result::unwrap) {
            std::fs::copy(file.path(), folder.0.path().join(file.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        std::fs::write(self.path(name), contents).unwrap();
        self
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn edit(&self, name: &str, change: impl FnOnce(String) -> String) -> &Self {
        self.write(name, change(self.read(name)))
    }

    /// The program with `arguments`, which are split at spaces. `~` stands for the project's folder.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_branchlearn"));
        let expand =
            |word: &str| word.strip_prefix("~/").map_or(PathBuf::from(word), |rest| Path::new(ROOT).join(rest));
        command.current_dir(self.0.path()).args(arguments.split_whitespace().map(expand));
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// The standard output of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// The number under `key` in a run's JSON.
    #[track_caller]
    pub fn number(&self, arguments: &str, key: &str) -> f64 {
        self.json(arguments)[key].as_f64().unwrap()
    }

    /// The standard error of a run that must succeed.
    #[track_caller]
    pub fn warnings(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        let text = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.success(), "{arguments}: {text}");
        text
    }

    /// Checks that a run is refused with status 2 and one line, which has all of `parts`.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, parts: &[&str]) {
        let output = self.run(arguments);
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(
            (output.status.code(), message.lines().count(), output.stdout.len()),
            (Some(2), 1, 0),
            "{arguments}: {message}"
        );
        assert!(parts.iter().all(|part| message.contains(part)), "{arguments}: expected {parts:?} in {message}");
    }
}

/// The cells under `heading` in CSV `text`.
pub fn column(text: &str, heading: &str) -> Vec<String> {
    let mut reader = csv::Reader::from_reader(text.as_bytes());
    let position = reader
        .headers()
        .unwrap()
        .iter()
        .position(|own| own == heading)
        .unwrap_or_else(|| panic!("no column {heading}"));
    reader.records().map(|row| row.unwrap()[position].to_owned()).collect()
}

pub fn numbers(text: &str, heading: &str) -> Vec<f64> {
    column(text, heading).iter().map(|cell| cell.parse().unwrap()).collect()
}
