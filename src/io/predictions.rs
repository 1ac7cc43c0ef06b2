//! Predictions that another tool made.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::encoder::read_parameter;
use super::order::{Order, Rule};
use super::recipe::Recipe;
use super::sheet::{Keys, Sheet, instance_name};
use super::sheets::Sheets;
use super::{Files, Loader, Selection};
use crate::data::{Dataset, Values};
use crate::error::{Error, Place, Result};
use crate::formats::{Column, Columns, Dialect, Source, same_heading};
use crate::parallel::try_map;
use crate::problem::Parameter;
use crate::problems::Amount;

/// The heading under which `decide` writes the predictions for the column `heading`.
pub(crate) fn predicted_heading(heading: &str) -> String {
    format!("predicted_{heading}")
}

/// The `selection` as a data set without features, and its predictions in `files`, which may cover others too.
pub(crate) fn load_predictions(
    loader: &Loader,
    files: &Files<Source>,
    selection: Selection,
) -> Result<(Dataset, Values)> {
    let Selection { sheets, instances } = selection;
    let instances = sheets.whole(instances)?;
    let bare = try_map(instances.par_iter(), |&instance| loader.bare_instance(&sheets, instance))?;
    let values = predictions_for(loader, files, &sheets, &instances)?;
    Ok((loader.bare_dataset(&sheets, bare)?, values))
}

/// The predictions in `files` for `instances` of `sheets`.
pub(crate) fn predictions_for(
    loader: &Loader,
    files: &Files<Source>,
    sheets: &Sheets,
    instances: &[usize],
) -> Result<Values> {
    let (recipes, sources) = (&loader.mapping.recipes, loader.per_table(files)?);
    let columns: Vec<(Sheet, String)> = recipes.iter().map(|recipe| read(loader, recipe, &sources)).try_collect()?;
    let values: Vec<Vec<Vec<f64>>> = try_map(instances.par_iter(), |&instance| {
        recipes
            .iter()
            .zip(&columns)
            .map(|(recipe, column)| matched(&recipe.parameter, column, sheets, instance))
            .collect()
    })?;

    for (block, (recipe, (sheet, heading))) in recipes.iter().zip(&columns).enumerate() {
        let is_true = |(&instance, values): (&usize, &Vec<Vec<f64>>)| {
            loader.truth(sheets, instance).is_ok_and(|truth| truth[recipe.position] == values[block])
        };
        if instances.iter().zip(&values).all(is_true) {
            let (file, own) = (sheet.table.path().display(), predicted_heading(heading));
            loader.warn([format!(
                "{file}: the column `{heading}` that was scored holds the true values; call your predictions `{own}`"
            )]);
        }
        let by_order = sheet.naming().count() == 0 && !recipe.parameter.per_instance;
        loader.warn(by_order.then(|| sheet.unnamed_warning("predictions are matched")));
    }
    Ok(Values(values))
}

/// The sheet and the column with the predictions of `recipe`'s parameter.
fn read(loader: &Loader, recipe: &Recipe, sources: &[Option<&Source>]) -> Result<(Sheet, String)> {
    let Parameter { name, table, .. } = &recipe.parameter;
    let absent = || format!("the predictions for `{name}` need the table `{}`", loader.schema().tables[*table].name());
    // Other tools write UTF-8, as we do, whatever the data was in.
    let dialect = Dialect { encoding: None, ..loader.mapping.dialect.clone() };
    let source = &sources[*table].ok_or_else(|| Error::input(absent()))?.speaking(&dialect);
    let Amount::Column(own) = &loader.mapping.sources[recipe.position] else {
        unreachable!("a predicted parameter has a column")
    };
    // A file from `decide` has the predictions under a heading of their own.
    let (headings, choices) =
        (Columns::headings(source)?, [predicted_heading(name), predicted_heading(own), own.clone(), name.clone()]);
    let is_there = |choice: &&String| headings.iter().any(|heading| same_heading(heading, choice));
    // An array goes by the parameter's name, which is then taken for its column's.
    let is_array = source.frame.as_ref().is_some_and(|frame| frame.stacked.is_some());
    let heading = choices.iter().find(is_there).filter(|_| !is_array).unwrap_or(own);
    let keys = Keys { order: Some(Order::By(Rule::Name)), ..loader.mapping.keys[*table].clone() };
    Ok((loader.sheet(source, *table, &keys, vec![Column { gaps: true, ..Column::numbers(heading) }])?, heading.clone()))
}

/// The predictions of `parameter` for `instance` of `sheets`, matched to its elements by name.
fn matched(
    parameter: &Parameter,
    (sheet, heading): &(Sheet, String),
    sheets: &Sheets,
    instance: usize,
) -> Result<Vec<f64>> {
    let (key, own) = (sheets.key(instance), &sheets.0[parameter.table]);
    let absent = || format!("there are no predictions for instance `{}`", instance_name(key));
    let mut rows =
        sheet.instances.get(key).ok_or_else(|| Error::input(absent()).at(Place::file(sheet.table.path())))?.clone();
    let names = |sheet: &Sheet, rows: &[usize]| {
        rows.iter().zip(0..).map(|(&row, place)| sheet.element_name(row, place)).collect_vec()
    };
    let (first, wanted) = (rows[0], names(own, sheets.rows(instance, parameter.table)));
    let is_aligned = names(sheet, &rows) == wanted || {
        let places: FxHashMap<&String, usize> = wanted.iter().zip(0..).collect();
        rows.sort_by_cached_key(|&row| places.get(&sheet.element_name(row, 0)).copied());
        names(sheet, &rows) == wanted
    };
    if !parameter.per_instance && (!is_aligned || sheet.naming().count() < own.naming().count()) {
        let (name, file) = (instance_name(key), own.table.path().display());
        return Err(sheet
            .error(first, format!("the predictions for instance `{name}` do not name the same elements as {file}")));
    }
    let cells = sheet.table.numbers(heading);
    if let Some(&row) = rows.iter().find(|&&row| cells.numbers[row].is_nan()) {
        return Err(sheet.table.error(
            row,
            cells,
            "the cell is empty, or a missing value; every element needs a prediction",
        ));
    }
    predictions_in(sheet, &rows, parameter, heading)
}

/// The predictions of `parameter` that stand in these `rows` under `heading`.
pub(crate) fn predictions_in(sheet: &Sheet, rows: &[usize], parameter: &Parameter, heading: &str) -> Result<Vec<f64>> {
    let free = Parameter { non_negative: false, repeats: None, ..parameter.clone() };
    read_parameter(sheet, rows, &free, &Amount::Column(heading.to_owned()))
}
