//! A problem file, checked: the one path from settings to data sets.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use super::definition::{Definition, InMemory};
use super::mapping::mapping;
use super::sheets::Sheets;
use super::{Files, HeldOut, Loader, Need, Pool, Selection, Splits};
use crate::budget::Budget;
use crate::data::{Dataset, Layout};
use crate::error::{Error, Result};
use crate::formats::{ModelFile, Override, Source, TomlFile};
use crate::keyed;
use crate::model::Model;
use crate::problem::Task;
use crate::problems::Catalog;
use crate::train::Training;

/// A part of the data.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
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

/// What a program gives in place of a problem file's data.
#[derive(Clone, Default)]
pub struct Supplied {
    /// The training data, which takes the place of all of `[data]`.
    pub train: Option<Files<Source>>,
    /// The validation data.
    pub valid: Option<Files<Source>>,
    /// The test data.
    pub test: Option<Files<Source>>,
    /// The `[predict]` tables.
    pub predict: Option<toml::Table>,
    /// The headings that name an instance.
    pub instance: Option<Vec<String>>,
    /// The parameters that are arrays, whatever the file gives for them.
    pub arrays: Vec<String>,
}

/// A problem file whose settings have been checked against its kind of problem.
#[derive(Clone)]
pub struct Project {
    pub(crate) definition: Definition,
    pub(crate) loader: Loader,
    /// The tables of each [`Part`].
    parts: [Option<Files<Source>>; 3],
}

impl Project {
    /// Reads the problem file at `path`, with `overrides`.
    pub fn open(path: &Path, overrides: &[Override], catalog: &Catalog) -> Result<Self> {
        let (settings, file) = TomlFile::read(path, overrides)?;
        Self::new(Definition::new(settings, &file, &InMemory::default(), catalog).map_err(|error| file.locate(error))?)
    }

    /// The project with a program's own data.
    #[doc(hidden)]
    pub fn supplied(
        mut definition: Definition,
        Supplied { train, valid, test, predict, instance, arrays }: Supplied,
    ) -> Result<Self> {
        let settings = &mut definition.settings;
        if let Some(predict) = predict {
            settings.predict = keyed::read(predict).map_err(|error| error.nested("predict"))?;
        }
        settings.columns.extend(instance.map(|headings| ("instance".into(), headings.into())));
        settings.problem.retain(|key, _| !arrays.iter().any(|array| array == key));
        if train.is_some() {
            let data = &mut settings.data;
            (data.train, data.valid, data.test, data.holdout) = Default::default();
        }
        let Self { definition, loader, parts: [own_train, own_valid, own_test] } = Self::new(definition)?;
        Ok(Self { definition, loader, parts: [train.or(own_train), valid.or(own_valid), test.or(own_test)] })
    }

    fn new(definition: Definition) -> Result<Self> {
        let Definition { settings, file, task, warnings, .. } = &definition;
        let mapping = mapping(&definition).map_err(|error| file.locate(error))?;
        let loader = Loader {
            task: task.clone(),
            mapping,
            file: file.clone(),
            warnings: Arc::new(Mutex::new(warnings.clone())),
        };
        let parts = [&settings.data.train, &settings.data.valid, &settings.data.test];
        Ok(Self {
            parts: parts.map(|files| files.as_ref().map(|files| files.within(file.folder()))),
            loader,
            definition,
        })
    }

    /// The project, which gives up loading its data when `budget` runs out.
    pub fn under(mut self, budget: &Budget) -> Self {
        self.loader.task = self.loader.task.under(budget);
        self
    }

    /// The problem, correction and penalty.
    pub fn task(&self) -> &Task {
        &self.loader.task
    }

    /// The method and its settings.
    pub fn training(&self) -> &Training {
        &self.definition.training
    }

    /// Every file that the project reads.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let data = self.parts.iter().flatten().flat_map(Files::all).map(|source| &source.path);
        data.chain(self.definition.files.values()).chain([&self.definition.file.path]).cloned().collect()
    }

    /// Takes what the user should know of the data read so far.
    pub fn warnings(&self) -> Vec<String> {
        std::mem::take(&mut self.loader.warnings.lock().expect("warnings are only appended"))
    }

    /// Gives an error about a setting its place in the problem file.
    pub(crate) fn locate(&self, error: Error) -> Error {
        self.definition.file.locate(error)
    }

    /// The model in `file`, for the parameters and features that the project predicts.
    pub fn model(&self, file: &ModelFile) -> Result<Model> {
        let recipes = self.loader.mapping.recipes.iter();
        let blocks = recipes.map(|recipe| {
            file.predicted(&recipe.parameter.name, |levels, elements| recipe.predicted(levels, elements))
        });
        let layout = Layout::new(self.loader.schema(), blocks.collect::<Result<_>>()?);
        file.model(&Arc::new(layout.map_err(|error| file.mismatch(error))?))
    }

    /// Reads all parts of the data. The levels of categorical features come from the training part alone.
    pub fn load(&self) -> Result<Splits> {
        let pool = self.pool()?;
        let (train, test) = self.cut(&pool.train)?;
        let key = |instance: Option<&usize>| Some(pool.train.name(*instance?));
        let (instances, by_date) = (test.len(), pool.train.is_dated());
        let held_out =
            key(test.first()).zip(key(test.last())).map(|(first, last)| HeldOut { instances, first, last, by_date });
        Ok(Splits { held_out, ..pool.split(&train, &test)? })
    }

    /// Reads one part of the data, for a model of this `layout`.
    pub fn load_part(&self, part: Part, layout: &Arc<Layout>) -> Result<Dataset> {
        let Selection { sheets, instances } = self.select(part, Need::Everything)?;
        let instances = self.loader.instances(&sheets, &sheets.whole(instances)?, layout)?;
        self.loader.dataset(&sheets, instances, layout)
    }

    /// Reads all the files, for splits of the caller's own.
    pub(crate) fn pool(&self) -> Result<Pool<'_>> {
        let read =
            |part: Part| self.parts[part as usize].as_ref().map(|_| self.read(part, Need::Everything)).transpose();
        let others = || rayon::join(|| read(Part::Valid), || read(Part::Test));
        let (train, (valid, test)) = rayon::join(|| self.read(Part::Train, Need::Everything), others);
        Ok(Pool { loader: &self.loader, train: train?, valid: valid?, test: test? })
    }

    /// The sheets that hold `part`, and which of their instances it is.
    pub(crate) fn select(&self, part: Part, need: Need) -> Result<Selection> {
        let held_out = part == Part::Test && self.definition.settings.data.holdout.is_some();
        let sheets = self.read(if held_out { Part::Train } else { part }, need)?;
        let instances = match part {
            Part::Train => self.cut(&sheets)?.0,
            _ if held_out => self.cut(&sheets)?.1,
            _ => (0..sheets.len()).collect(),
        };
        Ok(Selection { sheets, instances })
    }

    /// All of the tables that are listed for `part`.
    pub(crate) fn read(&self, part: Part, need: Need) -> Result<Sheets> {
        let advice = if part == Part::Test { "; name a file, set `holdout`, or use `--on train`" } else { "" };
        let absent = || Error::input(format!("there is no {} data{advice}", part.name()));
        let is_from_here = |path: &Path| path.strip_prefix(self.definition.file.folder()).is_ok_and(Path::is_file);
        let sheets = self.parts[part as usize].as_ref().ok_or_else(absent).and_then(|files| {
            match files
                .all()
                .iter()
                .find(|source| source.frame.is_none() && !source.path.exists() && is_from_here(&source.path))
            {
                Some(meant) => Err(Error::input(format!(
                    "there is no file {}; paths start from the problem file's folder",
                    meant.path.display()
                ))),
                None => self.loader.read(files, need),
            }
        });
        sheets.map_err(|error| self.locate(error.under(format_args!("data.{}", part.name()))))
    }

    /// The instances of the training file that `holdout` leaves to train on, and those that it takes.
    fn cut(&self, sheets: &Sheets) -> Result<(Vec<usize>, Vec<usize>)> {
        let count = sheets.len();
        let Some(share) = self.definition.settings.data.holdout else { return Ok(((0..count).collect(), Vec::new())) };
        if count < 2 {
            let message = "one instance cannot be split into training and test data";
            return Err(self.locate(Error::setting("data.holdout", message)));
        }
        let mut train = sheets.chronology()?;
        let test = train.split_off(count - ((share * count as f64).round() as usize).clamp(1, count - 1));
        Ok((train, test))
    }
}
