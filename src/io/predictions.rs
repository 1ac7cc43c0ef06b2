//! Scoring predictions that another tool made.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::features::read_parameter;
use super::header::{Column, same_heading};
use super::order::{Order, Rule};
use super::project::{Need, Part, Project};
use super::settings::Files;
use super::sheet::{Keys, Sheet, Sheets, instance_name};
use super::table::Table;
use crate::error::{Error, Place, Result};
use crate::exact::{Evaluation, Loss, Outcome};
use crate::parallel::try_map;
use crate::problem::Parameter;
use crate::problems::Amount;

/// The heading under which `decide` writes the predictions for the column `heading`.
pub(super) fn predicted_heading(heading: &str) -> String {
    format!("predicted_{heading}")
}

impl Project {
    /// Scores the predictions in `files` on `part`. They may cover other instances too.
    pub fn evaluate_predictions(&self, files: &Files, part: Part) -> Result<Evaluation> {
        Ok(Evaluation::of(&self.prediction_outcomes(files, part)?))
    }

    /// How each instance of `part` fares under the predictions in `files`, in the order of a data set's instances.
    pub fn prediction_outcomes(&self, files: &Files, part: Part) -> Result<Vec<Outcome>> {
        let (sheets, instances) = self.read_part(part, Need::Truth)?;
        self.score_predictions(files, &sheets, instances.into_iter())
    }

    pub(super) fn score_predictions(
        &self,
        files: &Files,
        sheets: &Sheets,
        instances: impl Iterator<Item = usize>,
    ) -> Result<Vec<Outcome>> {
        let predictions = self.read_predictions(files)?;
        let differs = AtomicBool::new(false);
        let outcome = |&instance: &usize| {
            let (key, truth) = (sheets.key(instance), self.truth(sheets, instance)?);
            let mut predicted = truth.clone();
            for (recipe, (sheet, source)) in self.recipes.iter().zip(&predictions) {
                let (own, own_rows) =
                    (&sheets.0[recipe.parameter.table], sheets.rows(instance, recipe.parameter.table));
                let absent = || {
                    Error::input(format!("there are no predictions for instance `{}`", instance_name(key)))
                        .at(Place::file(sheet.table.path()))
                };
                let mut rows = sheet.instances.get(key).ok_or_else(absent)?.clone();
                let names = |sheet: &Sheet, rows: &[usize]| -> Vec<String> {
                    rows.iter().zip(0..).map(|(&row, place)| sheet.element_name(row, place)).collect()
                };
                let (one_for_all, wanted) = (recipe.parameter.per_instance, names(own, own_rows));
                if names(sheet, &rows) != wanted {
                    let places: FxHashMap<&String, usize> = wanted.iter().zip(0..).collect();
                    rows.sort_by_cached_key(|&row| places.get(&sheet.element_name(row, 0)).copied());
                }
                if !one_for_all && (names(sheet, &rows) != wanted || sheet.naming().count() < own.naming().count()) {
                    let message = format!(
                        "the predictions for instance `{}` do not name the same elements as {}",
                        instance_name(key),
                        own.table.path().display()
                    );
                    return Err(sheet.error(sheet.instances[key][0], message));
                }
                let any_sign = Parameter { non_negative: false, ..recipe.parameter.clone() };
                predicted[recipe.position] = read_parameter(sheet, &rows, &any_sign, source)?;
            }
            differs.fetch_or(predicted != truth, Ordering::Relaxed);
            let score = || self.task().outcome(predicted, &truth, self.task().optimum(&truth)?, Loss::PostHoc);
            score().map_err(|error| self.locate(error.within(format_args!("instance {}", instance_name(key)))))
        };
        let outcomes = try_map(sheets.by_name(instances).par_iter(), outcome)?;
        for (recipe, (sheet, source)) in self.recipes.iter().zip(&predictions) {
            let file = sheet.table.path().display();
            if let (Amount::Column(heading), false) = (source, differs.load(Ordering::Relaxed)) {
                let own = predicted_heading(heading);
                self.warn([format!("{file}: the column `{heading}` that was scored holds the true values; call your predictions `{own}`")]);
            }
            if sheet.naming().count() == 0 && !recipe.parameter.per_instance {
                self.warn([sheet.unnamed_warning("predictions are matched")]);
            }
        }
        Ok(outcomes)
    }

    /// For each predicted parameter, the sheet and the column with its predictions.
    fn read_predictions(&self, files: &Files) -> Result<Vec<(Sheet, Amount)>> {
        let (schema, paths) = (self.schema(), self.per_table(files)?);
        let read = |position: usize| {
            let Parameter { name, table, .. } = &schema.parameters[position];
            let path = paths[*table].ok_or_else(|| {
                Error::input(format!("the predictions for `{name}` need the table `{}`", schema.tables[*table].name()))
            })?;
            let Amount::Column(own) = &self.sources[position] else {
                unreachable!("a predicted parameter has a column")
            };
            // A file from `decide` has the predictions under a heading of their own.
            let headings = Table::headings(self.source(path))?;
            let choices = [predicted_heading(name), predicted_heading(own), own.clone(), name.clone()];
            let heading = choices
                .iter()
                .find(|choice| headings.iter().any(|heading| same_heading(heading, choice)))
                .unwrap_or(own);
            // Predictions are matched by name, whatever their order.
            let keys = Keys { order: Some(Order::By(Rule::Name)), ..self.keys[*table].clone() };
            let sheet = self.sheet(path, *table, &keys, vec![Column::numbers(heading)])?;
            Ok((sheet, Amount::Column(heading.clone())))
        };
        self.recipes.iter().map(|recipe| read(recipe.position)).collect()
    }
}
