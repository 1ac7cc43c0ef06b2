//! A problem file, checked: the one path from settings to data sets.

mod instances;
mod pool;
mod read;
mod run;
mod setup;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

pub use pool::Pool;
pub(super) use read::Need;
pub(crate) use run::summary;

use super::features::Recipe;
use super::frame::Frames;
use super::settings::{Files, Settings};
use super::sheet::{Keys, instance_name};
use super::toml_file::{Override, TomlFile};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::exact::{Dataset, Task};
use crate::model::Layout;
use crate::problem::Schema;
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
    /// Which instances of the training file `holdout` made the test data.
    pub held_out: Option<HeldOut>,
}

/// The instances that `holdout` takes from the end of the training file.
#[derive(Clone, Debug, serde::Serialize)]
pub struct HeldOut {
    /// How many there are.
    pub instances: usize,
    /// The name of the first.
    pub first: String,
    /// The name of the last.
    pub last: String,
    /// Whether they are the latest by date, and not the last in the file.
    pub by_date: bool,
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
        let task = setup::task(&settings, &file, catalog, &Mutex::default()).map_err(|error| file.locate(error))?;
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
    /// Whether the task runs none of the user's own code.
    pub(crate) built_in: bool,
    warnings: Mutex<Vec<String>>,
    budget: Budget,
}

impl Project {
    /// Reads the problem file at `path`, with `overrides`.
    pub fn open(path: &Path, overrides: &[Override], catalog: &Catalog) -> Result<Self> {
        let (settings, file) = TomlFile::read(path, overrides)?;
        setup::check(settings, file.clone(), catalog).map_err(|error| file.locate(error))
    }

    /// The project, which gives up loading its data when `budget` runs out.
    pub fn under(self, budget: Budget) -> Self {
        Self { budget, ..self }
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
        let (train, test) = self.cut(&pool.train)?;
        let key = |instance: Option<&usize>| Some(instance_name(pool.key(*instance?)));
        let held_out = key(test.first()).zip(key(test.last())).map(|(first, last)| HeldOut {
            instances: test.len(),
            first,
            last,
            by_date: pool.train.is_dated(),
        });
        Ok(Splits { held_out, ..pool.split(&train, &test)? })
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
        self.dataset(&sheets, instances.into_iter(), layout)
    }
}
