//! What the commands share.

use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use crate::error::{Error, Result};
use crate::io::{Files, Override, Part, Project};
use crate::problems::Catalog;

/// A problem file and changes to it.
#[derive(Args)]
pub(super) struct ProblemArgs {
    /// The problem file
    problem: PathBuf,
    /// Override a key of the problem file, dotted if nested. The value is TOML, or else a bare string; KEY= removes the key
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
}

/// The instances to score on.
#[derive(Args)]
pub(super) struct PartArgs {
    /// The part of the data
    #[arg(long, default_value = "test", value_name = "PART")]
    pub on: Part,
    /// Score on this table, in place of a part of the problem's data. With two tables: nodes=CSV, edges=CSV
    #[arg(long, value_name = "CSV", conflicts_with = "on")]
    data: Vec<PathBuf>,
}

impl PartArgs {
    /// The overrides that make `--data` the test part.
    pub fn overrides(&self) -> Result<Vec<Override>> {
        if self.data.is_empty() {
            return Ok(Vec::new());
        }
        let here = std::env::current_dir().map_err(Error::input)?;
        let test = toml::Value::try_from(files(&self.data)?.map(|path| here.join(path))).map_err(Error::input)?;
        Ok(vec![Override::new("data.test", test), Override::remove("data.holdout")])
    }
}

/// What every command has at hand.
pub(super) struct Context<'a> {
    pub catalog: &'a Catalog,
    pub console: Console,
    pub seed: Option<i64>,
}

impl Context<'_> {
    pub fn open(&self, args: &ProblemArgs, more: impl IntoIterator<Item = Override>) -> Result<Project> {
        Project::open(&args.problem, &args.overrides.iter().cloned().chain(more).collect::<Vec<_>>(), self.catalog)
    }
}

/// The files of `--data` or `--predictions`: one path, or `TABLE=PATH` for each table.
pub(super) fn files(arguments: &[PathBuf]) -> Result<Files> {
    let named = |argument: &PathBuf| {
        let (table, path) = argument.to_str()?.split_once('=').filter(|_| !argument.exists())?;
        table.chars().all(char::is_alphabetic).then(|| (table.to_owned(), path.into()))
    };
    match (arguments, arguments.iter().map(named).collect::<Option<indexmap::IndexMap<_, _>>>()) {
        (_, Some(paths)) if paths.len() == arguments.len() => Ok(Files::Named(paths)),
        ([path], _) => Ok(Files::One(path.clone())),
        _ => Err(Error::input("give one file, or each table's once, as in nodes=a.csv and edges=b.csv")),
    }
}
