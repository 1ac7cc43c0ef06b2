//! A problem file, checked: the one path from settings to data sets.

mod pool;
mod run;
mod setup;

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use itertools::Itertools;
pub use pool::Pool;
use rayon::prelude::*;
pub(crate) use run::summary;

use super::features::{Encoder, Recipe, read_parameter};
use super::frame::{Frames, Source};
use super::settings::{Files, Settings};
use super::sheet::{Keys, Sheet, Sheets, instance_name};
use super::table::Column;
use super::toml_file::{Override, TomlFile};
use crate::error::{Error, Place, Result, try_map, unknown};
use crate::exact::{Dataset, Task};
use crate::model::{Instance, Layout};
use crate::problem::{Role, Schema};
use crate::problems::{Amount, Catalog};

/// A part of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Part {
    /// The training data.
    Train,
    /// The validation data.
    Valid,
    /// The test data.
    Test,
}

impl Part {
    /// Its key under `[data]`.
    pub fn name(self) -> &'static str {
        ["train", "valid", "test"][self as usize]
    }
}

/// A project's data.
#[derive(Clone)]
pub struct Splits {
    /// The data to train on.
    pub train: Dataset,
    /// The data on which methods choose their settings.
    pub valid: Option<Dataset>,
    /// The data to report on.
    pub test: Option<Dataset>,
}

/// What a table must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    /// Features, and all true parameters.
    Everything,
    /// Features and known parameters.
    ToDecide,
    /// Features.
    ToPredict,
    /// All true parameters.
    Truth,
}

/// Settings as a program gives them: a problem file or none, changes to it, and tables in memory.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The problem file. Without one, paths are relative to the working folder.
    pub file: Option<PathBuf>,
    /// The keys to set, in order.
    pub overrides: Vec<Override>,
    /// What to read in place of the files of these names.
    pub frames: Frames,
}

impl Request {
    fn read(&self) -> Result<(Settings, TomlFile)> {
        TomlFile::compose(self.file.as_deref(), &self.overrides, &self.frames)
    }

    /// The settings so far and their problem, for a program that has yet to say what is predicted.
    pub fn outline(&self, catalog: &Catalog) -> Result<(Settings, Task)> {
        let (settings, file) = self.read()?;
        let task = setup::task(&settings, &file, catalog).map_err(|error| file.locate(error))?;
        Ok((settings, task))
    }

    /// The project, checked just as a problem file is.
    pub fn open(&self, catalog: &Catalog) -> Result<Project> {
        let (settings, file) = self.read()?;
        setup::check(settings, file.clone(), catalog).map_err(|error| file.locate(error))
    }
}

/// A problem file whose settings have been checked against its kind of problem.
pub struct Project {
    settings: Settings,
    file: TomlFile,
    task: Task,
    /// Where each of the schema's parameters comes from.
    pub(super) sources: Vec<Amount>,
    pub(super) keys: Vec<Keys>,
    pub(super) recipes: Vec<Recipe>,
    warnings: Mutex<Vec<String>>,
}

impl Project {
    /// Reads the problem file at `path`, with `overrides`.
    pub fn open(path: &Path, overrides: &[Override], catalog: &Catalog) -> Result<Self> {
        let (settings, file) = TomlFile::read(path, overrides)?;
        setup::check(settings, file.clone(), catalog).map_err(|error| file.locate(error))
    }

    /// A project whose paths are relative to the working folder.
    pub fn new(settings: Settings, catalog: &Catalog) -> Result<Self> {
        setup::check(settings, TomlFile::default(), catalog)
    }

    /// The settings, with any overrides.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The problem, correction and penalty.
    pub fn task(&self) -> &Task {
        &self.task
    }

    pub(super) fn schema(&self) -> &Schema {
        self.task.schema()
    }

    /// Every file that the project reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let data = [Part::Train, Part::Valid, Part::Test]
            .into_iter()
            .filter_map(|part| self.listed(part))
            .flat_map(Files::paths);
        let graph = self.settings.problem.get("graph").and_then(|graph| graph.as_str()).map(Path::new);
        let relative = data.map(PathBuf::as_path).chain(graph).map(|path| self.file.folder().join(path));
        relative.chain([self.file.path.clone()]).collect()
    }

    /// Takes what the user should know of the data read so far.
    pub fn warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.warnings.lock().expect("warnings are only appended"))
    }

    pub(super) fn warn(&self, new: impl IntoIterator<Item = String>) {
        self.warnings.lock().expect("warnings are only appended").extend(new);
    }

    /// Gives an error about a setting its place in the problem file.
    pub fn locate(&self, error: Error) -> Error {
        self.file.locate(error)
    }

    /// Reads all parts of the data. The levels of categorical features come from the training part alone.
    pub fn load(&self) -> Result<Splits> {
        let pool = self.pool()?;
        let cut = self.cut(pool.len())?;
        pool.split(&(0..cut).collect_vec(), &(cut..pool.len()).collect_vec())
    }

    /// Reads all the files, for splits of the caller's own.
    pub fn pool(&self) -> Result<Pool<'_>> {
        let read = |part: Part| self.listed(part).map(|_| self.read_listed(part, Need::Everything)).transpose();
        let others = || rayon::join(|| read(Part::Valid), || read(Part::Test));
        let (train, (valid, test)) = rayon::join(|| self.read_listed(Part::Train, Need::Everything), others);
        Ok(Pool { project: self, train: train?, valid: valid?, test: test? })
    }

    /// Reads one part of the data, for a model of this `layout`.
    pub fn load_part(&self, part: Part, layout: &Arc<Layout>) -> Result<Dataset> {
        let (sheets, instances) = self.read_part(part, Need::Everything)?;
        self.dataset(&sheets, instances, layout)
    }

    fn listed(&self, part: Part) -> Option<&Files> {
        let data = &self.settings.data;
        [&data.train, &data.valid, &data.test][part as usize].as_ref()
    }

    /// The sheets that hold `part`, and which of their instances it is.
    pub(super) fn read_part(&self, part: Part, need: Need) -> Result<(Sheets, Range<usize>)> {
        let held_out = part == Part::Test && self.settings.data.holdout.is_some();
        let sheets = self.read_listed(if held_out { Part::Train } else { part }, need)?;
        let instances = match part {
            Part::Train => 0..self.cut(sheets.len())?,
            _ if held_out => self.cut(sheets.len())?..sheets.len(),
            _ => 0..sheets.len(),
        };
        Ok((sheets, instances))
    }

    fn read_listed(&self, part: Part, need: Need) -> Result<Sheets> {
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

    /// How many of the `count` instances of the training file are left after `holdout`.
    fn cut(&self, count: usize) -> Result<usize> {
        match self.settings.data.holdout {
            None => Ok(count),
            Some(_) if count < 2 => {
                Err(self
                    .locate(Error::setting("data.holdout", "one instance cannot be split into training and test data")))
            }
            Some(share) => Ok(count - ((share * count as f64).round() as usize).clamp(1, count - 1)),
        }
    }

    /// The file of `files` for each of the schema's tables, where it has one.
    pub(super) fn per_table<'a>(&self, files: &'a Files) -> Result<Vec<Option<&'a Path>>> {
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

    pub(super) fn read(&self, files: &Files, need: Need) -> Result<Sheets> {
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
            self.sheet(path, table, columns)
        };
        Sheets::new(self.per_table(files)?.into_iter().enumerate().map(sheet).collect::<Result<_>>()?)
    }

    pub(super) fn source<'a>(&'a self, path: &'a Path) -> Source<'a> {
        self.file.source(path)
    }

    /// Reads the `columns` of the schema's table number `table` from the file or frame at `path`.
    pub(super) fn sheet(&self, path: &Path, table: usize, columns: Vec<Column>) -> Result<Sheet> {
        let (source, spec, keys) = (self.source(path), &self.schema().tables[table], &self.keys[table]);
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

    /// The true parameters of `instance`.
    pub(super) fn truth(&self, sheets: &Sheets, instance: usize) -> Result<Vec<Vec<f64>>> {
        let parameters = self.schema().parameters.iter().zip(&self.sources);
        parameters
            .map(|(parameter, source)| {
                read_parameter(&sheets.0[parameter.table], sheets.rows(instance, parameter.table), parameter, source)
            })
            .collect()
    }

    pub(super) fn instances(&self, sheets: &Sheets, instances: &[usize], layout: &Layout) -> Result<Vec<Instance>> {
        let encoders = self
            .recipes
            .iter()
            .zip(layout.blocks())
            .map(|(recipe, predicted)| Ok((recipe.parameter.table, Encoder::new(recipe, predicted, sheets)?)));
        let encoders: Vec<(usize, Encoder<'_>)> = encoders.collect::<Result<_>>()?;
        for (table, encoder) in &encoders {
            self.warn(encoder.warnings(instances.iter().flat_map(|&instance| sheets.rows(instance, *table)).copied()));
        }
        let one = |&instance: &usize| {
            let features = encoders
                .iter()
                .map(|(table, encoder)| encoder.encode(sheets.rows(instance, *table)))
                .collect::<Result<_>>()?;
            Ok(Instance { name: instance_name(sheets.key(instance)), truth: self.truth(sheets, instance)?, features })
        };
        try_map(instances.par_iter(), one)
    }

    fn dataset(
        &self,
        sheets: &Sheets,
        instances: impl Iterator<Item = usize>,
        layout: &Arc<Layout>,
    ) -> Result<Dataset> {
        let instances = self.instances(sheets, &sheets.by_name(instances), layout)?;
        let data = Dataset::with_layout(&self.task, layout, instances)
            .map_err(|error| self.locate(error).at(Place::file(sheets.0[0].table.path())))?;
        if data.optima().iter().all(|&optimum| optimum == 0.0) {
            let file = sheets.0[0].table.path().display();
            self.warn([format!(
                "{file}: every true optimum is zero, so no decision matters; check the problem's settings"
            )]);
        }
        Ok(data)
    }
}
