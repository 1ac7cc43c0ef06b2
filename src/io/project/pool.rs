//! A project's files, read once and split in any way.

use std::sync::Arc;

use itertools::Itertools;

use super::{Project, Splits};
use crate::error::Result;
use crate::exact::{Dataset, Evaluation, Outcome};
use crate::io::Files;
use crate::io::sheet::Sheets;
use crate::model::Layout;
use crate::problem::Role;

/// The instances of a project's training file, numbered in the file's order, beside its other files.
pub struct Pool<'a> {
    pub(super) project: &'a Project,
    pub(super) train: Sheets,
    pub(super) valid: Option<Sheets>,
    pub(super) test: Option<Sheets>,
}

impl Pool<'_> {
    /// How many instances the training file has.
    #[expect(clippy::len_without_is_empty, reason = "a table is never empty")]
    pub fn len(&self) -> usize {
        self.train.len()
    }

    /// The cells that name instance number `instance`.
    pub fn key(&self, instance: usize) -> &[String] {
        self.train.key(instance)
    }

    /// The instances in order of time: by date where their key has one, and else as the file has them.
    pub fn chronology(&self) -> Result<Vec<usize>> {
        self.train.chronology()
    }

    /// Trains on the instances `train` and tests on `test` or, if that is empty, on the project's test file.
    pub fn split(&self, train: &[usize], test: &[usize]) -> Result<Splits> {
        let project = self.project;
        self.train.0[0].check_long(&project.schema().tables[0])?;
        let sorted = self.train.by_name(train.iter().copied());
        let blocks = project.recipes.iter().map(|recipe| recipe.learn(&self.train, &sorted)).collect::<Result<_>>();
        let layout = blocks.and_then(|blocks| Layout::new(project.schema(), blocks));
        let layout = Arc::new(layout.map_err(|error| project.locate(error.under("predict")))?);

        let some = |instances: &[usize]| project.dataset(&self.train, instances.iter().copied(), &layout);
        let all = |sheets: &Option<Sheets>| {
            sheets.as_ref().map(|sheets| project.dataset(sheets, 0..sheets.len(), &layout)).transpose()
        };
        let train = some(train)?;
        project.warn(nothing_to_learn(&train));
        Ok(Splits {
            train,
            valid: all(&self.valid)?,
            test: if test.is_empty() { all(&self.test)? } else { Some(some(test)?) },
            held_out: None,
        })
    }

    /// Scores the predictions in `files` on the test data of [`split`](Self::split), if there is any.
    pub fn evaluate_predictions(&self, files: &Files, test: &[usize]) -> Result<Option<Evaluation>> {
        Ok(self.prediction_outcomes(files, test)?.map(|outcomes| Evaluation::of(&outcomes)))
    }

    /// As [`evaluate_predictions`](Self::evaluate_predictions), for each instance.
    pub fn prediction_outcomes(&self, files: &Files, test: &[usize]) -> Result<Option<Vec<Outcome>>> {
        match (&self.test, test) {
            (None, []) => Ok(None),
            (Some(sheets), []) => self.project.score_predictions(files, sheets, 0..sheets.len()).map(Some),
            _ => self.project.score_predictions(files, &self.train, test.iter().copied()).map(Some),
        }
    }
}

/// A warning for each unknown objective whose elements all get the same prediction.
fn nothing_to_learn(data: &Dataset) -> Vec<String> {
    let layout = data.layout();
    let warning = |(block, &position): (usize, &usize)| {
        let (predicted, parameter) = (&layout.blocks()[block], &data.task().schema().parameters[position]);
        let rows = || data.instances().iter().map(|instance| instance.features[block].rows());
        let blind = matches!(parameter.role, Role::Linear | Role::Objective)
            && predicted.elements.is_none()
            && rows().any(|rows| rows.len() > 1);
        (blind && rows().all(|mut rows| rows.all_equal())).then(|| {
            let name = &predicted.name;
            format!("no feature of `{name}` varies within an instance, so shared coefficients cannot tell its elements apart; set per_element = true under [predict.{name}]")
        })
    };
    layout.parameters().iter().enumerate().filter_map(warning).collect()
}
