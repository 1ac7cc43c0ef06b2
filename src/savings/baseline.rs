//! What a model is measured against, and its predictions.

use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use crate::data::{Dataset, Values};
use crate::error::{Error, Result};
use crate::formats::{Column, ModelFile, Source};
use crate::io::{Files, Part, Project, Sheets, predictions_for, predictions_in};
use crate::message::some_of;
use crate::train::ridge;

/// Another way to predict.
pub enum Against {
    /// Ridge regression on the model's features, fitted to this project's training data.
    Ridge(Box<Project>),
    /// Columns of the data: one for each predicted parameter, in the order of the `[predict]` tables.
    Columns(Vec<String>),
    /// Another tool's predictions.
    Predictions(Files<Source>),
    /// Another model, and what to call it.
    Model(String, Arc<ModelFile>),
}

impl Against {
    /// The model or the predictions in `files`, as their ending tells.
    pub fn files(files: Files<Source>) -> Result<Self> {
        match files {
            Files::One(Source { path, .. }) if path.extension().is_some_and(|ending| ending == "json") => {
                Ok(Self::Model(file_name(&path), Arc::new(ModelFile::read(&path)?)))
            }
            tables => Ok(Self::Predictions(tables)),
        }
    }

    /// The columns with these `headings`. None at all, or just `ridge`, stands for ridge regression on `project`.
    pub fn names(headings: Vec<String>, project: &Project) -> Self {
        if headings.is_empty() || headings == ["ridge"] {
            Self::Ridge(Box::new(project.clone()))
        } else {
            Self::Columns(headings)
        }
    }

    pub(super) fn name(&self) -> String {
        match self {
            Self::Ridge(_) => "ridge regression".into(),
            Self::Columns(headings) => headings.join(" and "),
            Self::Predictions(files) => files.all().into_iter().map(|source| file_name(&source.path)).join(" and "),
            Self::Model(name, _) => name.clone(),
        }
    }

    /// The project, which also reads the baseline's columns.
    pub(super) fn reading(&self, project: &Project) -> Result<Project> {
        let mut project = project.clone();
        let (Self::Columns(headings), mapping) = (self, &mut project.loader.mapping) else { return Ok(project) };
        if headings.len() != mapping.recipes.len() {
            let names = mapping.recipes.iter().map(|recipe| &recipe.parameter.name).join(", ");
            return Err(Error::input(format!("name one column to compare with for each of {names}, in that order")));
        }
        let hint = "What the model is compared with must be a column, or a file that exists.";
        let column = |heading: &String| Column { gaps: true, hint: hint.into(), ..Column::numbers(heading) };
        let columns = mapping.recipes.iter().zip(headings);
        mapping.further = columns.map(|(recipe, heading)| (recipe.parameter.table, column(heading))).collect();
        Ok(project)
    }

    /// Those of `instances` for which the baseline has every prediction.
    pub(super) fn covered(&self, project: &Project, sheets: &Sheets, instances: Vec<usize>) -> Result<Vec<usize>> {
        let has = |instance: usize, (table, column): &(usize, Column)| {
            let cells = sheets.0[*table].table.numbers(&column.heading);
            sheets.rows(instance, *table).iter().all(|&row| !cells.numbers[row].is_nan())
        };
        let is_covered = |&instance: &usize| project.loader.mapping.further.iter().all(|own| has(instance, own));
        let (kept, blank): (Vec<usize>, Vec<usize>) = instances.into_iter().partition(is_covered);
        let names = some_of(blank.iter().map(|&instance| sheets.name(instance)));
        let message = format!("{} instance(s) have missing cells under `{}`: {names}", blank.len(), self.name());
        if kept.is_empty() {
            return Err(Error::input(message));
        }
        project.loader.warn((!blank.is_empty()).then(|| format!("{message}. They are left out of the comparison")));
        Ok(kept)
    }

    /// The predictions for `instances` of `sheets`, which make up `data`.
    pub(super) fn values(
        &self,
        project: &Project,
        (sheets, instances): (&Sheets, &[usize]),
        data: &Dataset,
    ) -> Result<Values> {
        let loader = &project.loader;
        match self {
            Self::Ridge(own) => {
                let train =
                    own.clone().under(data.budget()).load_part(Part::Train, data.layout())?.under(data.budget());
                data.values(&ridge(&train, None)?.0)
            }
            Self::Columns(headings) => {
                let of = |&instance: &usize| {
                    let parameters = loader.mapping.recipes.iter().map(|recipe| &recipe.parameter);
                    let each = parameters.zip(headings).map(|(own, heading)| {
                        predictions_in(&sheets.0[own.table], sheets.rows(instance, own.table), own, heading)
                    });
                    each.try_collect()
                };
                instances.iter().map(of).try_collect().map(Values)
            }
            Self::Predictions(files) => predictions_for(loader, files, sheets, instances),
            Self::Model(_, file) => {
                let model = project.model(file)?;
                let own = loader.instances(sheets, instances, model.layout())?;
                data.with_features(model.layout(), |at, _, block| own[at].features[block].clone())?.values(&model)
            }
        }
    }
}

/// A page may be passed on, so it shows no folders.
pub(super) fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
