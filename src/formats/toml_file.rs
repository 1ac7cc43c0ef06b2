//! TOML files with overrides, and errors that point at the key.

use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::DeserializeOwned;
use toml::de::DeTable;
use toml::{Table, Value};

use super::text::{line_at, read_text};
use crate::error::{Error, Place, Result};
use crate::keyed;

/// A new value for a key of a file, as `--set KEY=VALUE` gives it.
#[derive(Clone, Debug, PartialEq)]
pub struct Override {
    /// The key, dotted if it is nested.
    pub key: String,
    /// The value, or none to remove the key.
    pub value: Option<Value>,
}

impl Override {
    /// Sets `key` to `value`.
    pub fn new(key: &str, value: impl Into<Value>) -> Self {
        Self { key: key.to_owned(), value: Some(value.into()) }
    }

    /// Removes `key`.
    pub fn remove(key: &str) -> Self {
        Self { key: key.to_owned(), value: None }
    }

    /// Sets each key of `table`. Where `merges` says so of a key, its own table is gone into, and not set whole.
    pub fn each_of(table: &Table, merges: &dyn Fn(&str) -> bool) -> Vec<Self> {
        let entry = |(key, value): (&String, &Value)| match value.as_table().filter(|_| merges(key)) {
            Some(inner) => {
                let nested = Self::each_of(inner, &|inner| merges(&format!("{key}.{inner}"))).into_iter();
                nested.map(|one| Self { key: format!("{key}.{}", one.key), ..one }).collect()
            }
            None => vec![Self::new(key, value.clone())],
        };
        table.iter().flat_map(entry).collect()
    }

    fn apply(&self, mut table: &mut Table) -> Result<()> {
        let path: Vec<&str> = self.key.split('.').collect();
        let (last, parents) = path.split_last().expect("a split has a part");
        for &parent in parents {
            let inner = table.entry(parent).or_insert_with(|| Table::new().into()).as_table_mut();
            table = inner.ok_or_else(|| Error::input(format!("cannot set {}: `{parent}` is not a table", self.key)))?;
        }
        match &self.value {
            Some(value) => table.insert((*last).to_owned(), value.clone()),
            None => table.remove(*last),
        };
        Ok(())
    }
}

impl FromStr for Override {
    type Err = Error;

    /// Reads `KEY=VALUE`, where the value is TOML, or else a bare string. `KEY=` removes the key.
    fn from_str(text: &str) -> Result<Self> {
        let (key, value) = text.split_once('=').ok_or_else(|| Error::input(format!("`{text}` is not KEY=VALUE")))?;
        let parsed = value.trim().parse::<Value>().ok().filter(|value| !value.is_datetime());
        let bare = || Some(value.trim()).filter(|value| !value.is_empty()).map(Value::from);
        Ok(Self { key: key.trim().to_owned(), value: parsed.or_else(bare) })
    }
}

/// Where some settings came from.
#[derive(Clone, Debug, Default)]
pub(crate) struct TomlFile {
    pub path: PathBuf,
    text: String,
    overridden: Vec<String>,
    /// Whether the overrides came from `--set`, which messages then say.
    by_flag: bool,
}

impl TomlFile {
    /// Reads the file at `path` as a `T`, after `overrides`.
    pub fn read<T: DeserializeOwned>(path: &Path, overrides: &[Override]) -> Result<(T, Self)> {
        Self { path: path.to_owned(), text: read_text(path)?, by_flag: true, ..Self::default() }.parse(overrides)
    }

    /// As [`read`](Self::read) for a program, which may have no file.
    pub fn compose<T: DeserializeOwned>(path: Option<&Path>, overrides: &[Override]) -> Result<(T, Self)> {
        let text = path.map(read_text).transpose()?.unwrap_or_default();
        Self { path: path.map(Path::to_owned).unwrap_or_default(), text, ..Self::default() }.parse(overrides)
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
        Ok((keyed::read(table).map_err(|error| file.locate(error))?, file))
    }

    /// The folder that the file's paths are relative to.
    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(Path::new(""))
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
            return error.flagged(set);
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
