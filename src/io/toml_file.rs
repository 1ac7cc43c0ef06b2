//! TOML files with overrides, and errors that point at the key.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::de::DeTable;
use toml::{Table, Value};

use super::frame::{Frames, Source};
use super::text::{line_at, read_text};
use crate::error::{Error, Place, Result};
use crate::message::unknown;

/// A new value for a key of a file, as `--set KEY=VALUE` gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// The key, dotted if it is nested.
    pub key: String,
    /// The value. An empty string removes the key.
    pub value: Value,
}

impl Override {
    /// Sets `key` to `value`.
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        Self { key: key.to_owned(), value: value.into() }
    }

    fn apply(&self, mut table: &mut Table) -> Result<()> {
        let path: Vec<&str> = self.key.split('.').collect();
        let (last, parents) = path.split_last().expect("a split has a part");
        for &parent in parents {
            let inner = table.entry(parent).or_insert_with(|| Table::new().into()).as_table_mut();
            table = inner.ok_or_else(|| Error::input(format!("cannot set {}: `{parent}` is not a table", self.key)))?;
        }
        if self.value.as_str() == Some("") {
            table.remove(*last);
        } else {
            table.insert((*last).to_owned(), self.value.clone());
        }
        Ok(())
    }
}

impl FromStr for Override {
    type Err = Error;

    /// Reads `KEY=VALUE`, where the value is TOML, or else a bare string.
    fn from_str(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').ok_or_else(|| Error::input(format!("`{text}` is not KEY=VALUE")))?;
        let parsed = value.trim().parse::<Value>().ok().filter(|value| !value.is_datetime());
        Ok(Self::new(key.trim(), parsed.unwrap_or_else(|| value.trim().into())))
    }
}

/// Where some settings came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct TomlFile {
    pub path: PathBuf,
    text: String,
    pub overridden: Vec<String>,
    /// Whether the overrides came from `--set`, which messages then say.
    by_flag: bool,
    frames: Frames,
}

impl TomlFile {
    /// Reads the file at `path` as a `T`, after `overrides`.
    pub fn read<T: DeserializeOwned>(path: &Path, overrides: &[Override]) -> Result<(T, Self)> {
        Self { path: path.to_owned(), text: read_text(path)?, by_flag: true, ..Self::default() }.parse(overrides)
    }

    /// As [`read`](Self::read) for a program, which may have no file, and whose `frames` stand in for files.
    pub fn compose<T: DeserializeOwned>(
        path: Option<&Path>,
        overrides: &[Override],
        frames: &Frames,
    ) -> Result<(T, Self)> {
        let text = path.map(read_text).transpose()?.unwrap_or_default();
        let path = path.map(Path::to_owned).unwrap_or_default();
        Self { path, text, frames: frames.clone(), ..Self::default() }.parse(overrides)
    }

    fn parse<T: DeserializeOwned>(self, overrides: &[Override]) -> Result<(T, Self)> {
        let file = Self { overridden: overrides.iter().map(|one| one.key.clone()).collect(), ..self };
        let mut table: Table = file.text.parse().map_err(|error: toml::de::Error| {
            let advice = match file.path.extension().map(|ending| ending.to_ascii_lowercase()) {
                Some(ending) if ending == "csv" => "; `branchlearn init` drafts a problem file from a table",
                Some(ending) if ending == "json" => "; give the problem file here, and a model after --model or --init",
                _ => "",
            };
            Error::input(format!("this is not valid TOML: {}{advice}", error.message()))
                .at(file.place(error.span().map(|span| span.start)))
        })?;
        overrides.iter().try_for_each(|one| one.apply(&mut table))?;
        Ok((from_table(table).map_err(|error| file.locate(error))?, file))
    }

    /// The folder that the file's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
    }

    /// The table at `path`: a frame, if one has that name in the file's folder.
    pub(super) fn source<'a>(&'a self, path: &'a Path) -> Source<'a> {
        match self.frames.iter().find(|(name, _)| *name == path || self.folder().join(name) == path) {
            Some((name, frame)) => Source { path: name, frame: Some(frame), budget: None },
            None => Source { path, frame: None, budget: None },
        }
    }

    /// The override that sets `key`, a table or list around it, or something in it.
    fn override_of(&self, key: &str) -> Option<&String> {
        let is_in = |inner: &str, outer: &str| {
            inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
        };
        self.overridden.iter().find(|set| is_in(key, set) || is_in(set, key))
    }

    /// Whether `key` has its value from an override, and not from the file.
    pub(crate) fn overrides(&self, key: &str) -> bool {
        self.override_of(key).is_some()
    }

    /// Gives an error about a key the place of that key.
    pub fn locate(&self, mut error: Error) -> Error {
        let Some(key) = error.take_key() else { return error };
        let set = self.override_of(&key);
        if let Some(set) = set.filter(|_| self.by_flag) {
            return error.within(format_args!("--set {set}"));
        }
        if set.is_some() || self.path.as_os_str().is_empty() {
            return if key.is_empty() { error } else { error.within(key) };
        }
        let (root, mut at) = (DeTable::parse(&self.text).ok(), None);
        let mut table = root.as_ref().map(|root| root.get_ref());
        for part in key.split(['.', '[']) {
            let Some((name, value)) = table.and_then(|table| table.iter().find(|(name, _)| name.get_ref() == part))
            else {
                break;
            };
            (at, table) = (Some(name.span().start), value.get_ref().as_table());
        }
        if key.is_empty() { error } else { error.within(key) }.at(self.place(at))
    }

    fn place(&self, at: Option<usize>) -> Place {
        let Some(before) = at.and_then(|at| self.text.get(..at)) else { return Place::file(&self.path) };
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Place::file(&self.path).line(line_at(&self.text, before.len())).column(column)
    }
}

/// `table` as a `T`. An error is under the key at fault.
pub(crate) fn from_table<T: DeserializeOwned>(table: Table) -> Result<T> {
    serde_path_to_error::deserialize(table).map_err(|error| {
        let key = error.path().to_string();
        Error::setting(key.trim_matches('.'), in_plain_words(error.inner().message()))
    })
}

/// The names that `message` has in backticks.
pub(super) fn quoted(message: &str) -> impl Iterator<Item = &str> {
    message.split('`').skip(1).step_by(2)
}

/// Serde's message, with the nearest name where one is unknown.
pub(super) fn in_plain_words(message: &str) -> String {
    let quoted: Vec<&str> = quoted(message).collect();
    match (message.split(" `").next(), quoted.split_first()) {
        (Some("unknown field"), Some((typed, known))) => unknown("key", typed, known),
        (Some("unknown variant"), Some((typed, known))) => unknown("value", typed, known),
        (Some("missing field"), Some((key, _))) => format!("the key `{key}` is missing"),
        _ => message
            .replace("expected usize", "expected a whole number, 0 or more")
            .replace("expected u64", "expected a whole number, 0 or more")
            .replace("expected f64", "expected a number"),
    }
}
