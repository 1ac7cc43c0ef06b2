//! From a project's files to sheets with the columns that a task needs.

use std::path::{Path, PathBuf};

use super::{Part, Project};
use crate::error::{Error, Place, Result};
use crate::io::features::Recipe;
use crate::io::frame::Source;
use crate::io::header::Column;
use crate::io::settings::Files;
use crate::io::sheet::{Keys, Sheet, Sheets};
use crate::message::unknown;
use crate::problem::Role;
use crate::problems::Amount;

/// What a table must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::io) enum Need {
    /// Features, and all true parameters.
    Everything,
    /// Features and known parameters.
    ToDecide,
    /// Features.
    ToPredict,
    /// All true parameters.
    Truth,
}

impl Project {
    pub(super) fn listed(&self, part: Part) -> Option<&Files> {
        let data = &self.settings.data;
        [&data.train, &data.valid, &data.test][part as usize].as_ref()
    }

    /// The sheets that hold `part`, and which of their instances it is.
    pub(in crate::io) fn read_part(&self, part: Part, need: Need) -> Result<(Sheets, Vec<usize>)> {
        let held_out = part == Part::Test && self.settings.data.holdout.is_some();
        let sheets = self.read_listed(if held_out { Part::Train } else { part }, need)?;
        let instances = match part {
            Part::Train => self.cut(&sheets)?.0,
            _ if held_out => self.cut(&sheets)?.1,
            _ => (0..sheets.len()).collect(),
        };
        Ok((sheets, instances))
    }

    pub(super) fn read_listed(&self, part: Part, need: Need) -> Result<Sheets> {
        let advice = if part == Part::Test { "; name a file, set `holdout`, or use `--on train`" } else { "" };
        let files = self.listed(part).ok_or_else(|| Error::input(format!("there is no {} data{advice}", part.name())));
        let sheets = files.and_then(|files| {
            let resolved = files.relative_to(self.file.folder());
            match files
                .paths()
                .into_iter()
                .zip(resolved.paths())
                .find(|(typed, meant)| typed.is_file() && !meant.exists())
            {
                Some((_, meant)) => Err(Error::input(format!(
                    "there is no file {}; paths start from the problem file's folder",
                    meant.display()
                ))),
                None => self.read(&resolved, need),
            }
        });
        sheets.map_err(|error| self.locate(error.under(format_args!("data.{}", part.name()))))
    }

    /// The instances of the training file that `holdout` leaves to train on, and those that it takes.
    pub(super) fn cut(&self, sheets: &Sheets) -> Result<(Vec<usize>, Vec<usize>)> {
        let count = sheets.len();
        let Some(share) = self.settings.data.holdout else { return Ok(((0..count).collect(), Vec::new())) };
        if count < 2 {
            let message = "one instance cannot be split into training and test data";
            return Err(self.locate(Error::setting("data.holdout", message)));
        }
        let mut train = sheets.chronology()?;
        let test = train.split_off(count - ((share * count as f64).round() as usize).clamp(1, count - 1));
        Ok((train, test))
    }

    /// The file of `files` for each of the schema's tables, where it has one.
    pub(in crate::io) fn per_table<'a>(&self, files: &'a Files) -> Result<Vec<Option<&'a Path>>> {
        let names: Vec<String> = self.schema().tables.iter().map(|table| table.name()).collect();
        match files {
            Files::One(path) if names.len() == 1 => Ok(vec![Some(path)]),
            Files::One(_) => Err(Error::input(format!(
                "this problem has two tables, {}; give each file its table's name",
                names.join(" and ")
            ))),
            Files::Named(paths) => match paths.keys().find(|name| !names.contains(name)) {
                Some(name) => Err(Error::input(unknown("table", name, &names))),
                None => Ok(names.iter().map(|name| paths.get(name).map(PathBuf::as_path)).collect()),
            },
        }
    }

    pub(in crate::io) fn read(&self, files: &Files, need: Need) -> Result<Sheets> {
        let schema = self.schema();
        let sheet = |(table, path): (usize, Option<&Path>)| {
            let path =
                path.ok_or_else(|| Error::input(format!("the table `{}` has no file", schema.tables[table].name())))?;
            let parameters = schema
                .parameters
                .iter()
                .zip(&self.sources)
                .enumerate()
                .filter(|(_, (parameter, _))| parameter.table == table);
            let parameters = parameters.filter_map(|(position, (parameter, source))| {
                let Amount::Column(heading) = source else { return None };
                let predicted = self.recipes.iter().any(|recipe| recipe.position == position);
                let hint = match parameter.role == Role::Penalty || predicted {
                    _ if heading.parse::<f64>().is_ok_and(f64::is_finite) => {
                        "If that is a number, leave out its quotes.".into()
                    }
                    true => format!("Under [columns], {} = \"…\" gives yours.", parameter.name),
                    false => format!(
                        "In the problem file, {} = … gives one number for all, or your column's name.",
                        parameter.name
                    ),
                };
                // Only a revealed instance is charged a penalty.
                let hidden = need == Need::ToPredict
                    || (need == Need::ToDecide && (predicted || parameter.role == Role::Penalty));
                Some(Column { optional: hidden, gaps: hidden, hint, ..Column::numbers(heading) })
            });
            let features = self
                .recipes
                .iter()
                .filter(|recipe| need != Need::Truth && recipe.parameter.table == table)
                .flat_map(Recipe::columns);
            let mut columns: Vec<Column> = parameters.chain(features).collect();
            // Where a column serves twice, the stricter use counts.
            columns.sort_by_key(|column| column.optional);
            self.sheet(path, table, &self.keys[table], columns)
        };
        let sheets: Vec<Sheet> = self.per_table(files)?.into_iter().enumerate().map(sheet).collect::<Result<_>>()?;
        self.warn(sheets.iter().flat_map(Sheet::near_misses));
        Sheets::new(sheets)
    }

    pub(in crate::io) fn source<'a>(&'a self, path: &'a Path) -> Source<'a> {
        Source { budget: Some(&self.budget), ..self.file.source(path) }
    }

    /// Reads the `columns` of the schema's table number `table` from the file or frame at `path`.
    pub(in crate::io) fn sheet(&self, path: &Path, table: usize, keys: &Keys, columns: Vec<Column>) -> Result<Sheet> {
        let (source, spec) = (self.source(path), &self.schema().tables[table]);
        let Some((frame, elements)) = source.frame.and_then(|frame| Some((frame, frame.stacked?))) else {
            return Sheet::read(source, spec, keys, columns);
        };
        let mut frame = frame.keyed(elements, spec, keys).map_err(|error| error.at(Place::file(source.path)))?;
        for (parameter, amount) in self.schema().parameters.iter().zip(&self.sources) {
            if let Amount::Column(heading) = amount {
                frame.rename(&parameter.name, heading);
            }
        }
        Sheet::read(Source { frame: Some(&frame), ..source }, spec, keys, columns)
    }
}
