//! One problem file under one combination of settings, with one split of its data.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::outside::Held;
use super::splitting::Partition;
use crate::budget::Budget;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::formats::Source;
use crate::io::{Files, ModelFile, Need, Override, Part, Project, Selection, Splits, load_predictions};
use crate::model::LinearModel;
use crate::problem::{Loss, Outcome};
use crate::problems::Catalog;

/// What it takes to load a case. Data is loaded when it is needed, so that a large experiment fits in memory.
#[derive(Clone)]
pub(super) struct Case {
    pub path: PathBuf,
    /// The problem, if it is not the file at `path`.
    pub held: Option<Arc<Held>>,
    pub overrides: Vec<Override>,
    /// The instances of the training table to use, in place of the problem file's own parts.
    pub partition: Option<Partition>,
}

/// A case's data.
pub(super) struct Loaded {
    pub project: Project,
    pub train: Dataset,
    pub valid: Option<Dataset>,
    pub test: Dataset,
    pub case: Case,
}

impl Case {
    pub fn open(&self, catalog: &Catalog, budget: &Budget) -> Result<Project> {
        let project = match &self.held {
            Some(held) => held.open(&self.overrides, catalog),
            None => Project::open(&self.path, &self.overrides, catalog),
        };
        Ok(project?.under(budget))
    }

    pub fn load(&self, catalog: &Catalog, budget: &Budget) -> Result<Loaded> {
        let project = self.open(catalog, budget)?;
        let Splits { train, valid, test, .. } = match &self.partition {
            Some(Partition { train, test }) => project.pool()?.split(train, test)?,
            None => project.load()?,
        };
        let advice = "methods are compared on test data; give `test` or `holdout`, or [splits] in the experiment";
        let test = test.ok_or_else(|| project.locate(Error::setting("data", advice)))?;
        Ok(Loaded { project, train, valid, test, case: self.clone() })
    }
}

impl Loaded {
    /// The training, validation and test data, under those parts' names.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &Dataset)> {
        let parts =
            [(Part::Train, Some(&self.train)), (Part::Valid, self.valid.as_ref()), (Part::Test, Some(&self.test))];
        parts.into_iter().filter_map(|(part, data)| Some((part.name(), data?)))
    }

    /// The folder of the problem file.
    pub fn folder(&self) -> &Path {
        self.case.path.parent().unwrap_or(Path::new(""))
    }

    /// The linear model in the file at `path`.
    pub fn start(&self, path: &Path) -> Result<LinearModel> {
        ModelFile::read(path)?.start(self.train.layout())
    }

    /// Scores outside predictions on the test data.
    pub fn score(&self, files: &Files<Source>) -> Result<Vec<Outcome>> {
        let selection = match &self.case.partition {
            Some(partition) => {
                Selection { sheets: self.project.read(Part::Train, Need::Truth)?, instances: partition.test.clone() }
            }
            None => self.project.select(Part::Test, Need::Truth)?,
        };
        let (data, values) = load_predictions(&self.project.loader, files, selection)?;
        data.under(self.project.task().budget()).outcomes(&values, Loss::PostHoc)
    }
}
