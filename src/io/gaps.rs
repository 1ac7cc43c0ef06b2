//! Missing cells and rows: which are filled in, which instances are left out, and what the user is told.

use itertools::Itertools;

use super::loader::Need;
use super::mapping::Mapping;
use super::settings::Missing;
use super::sheet::{Lack, Sheet};
use super::sheets::Sheets;
use crate::error::{Error, Place, Result};
use crate::formats::Cells;
use crate::formats::number::{is_missing, is_missing_level};
use crate::message::{nearest, some_of};
use crate::problem::{Parameter, Role, Schema};
use crate::problems::Amount;

/// At most one in so many instances may be left out.
const MOST: usize = 10;
/// The places that are named for each column.
const SHOWN: usize = 3;

/// Notes in `sheets` which instances lack a value that the `need` calls for. Returns the warning, if anything is missing.
pub(super) fn settle(sheets: &mut Sheets, schema: &Schema, mapping: &Mapping, need: Need) -> Result<Option<String>> {
    for (position, (parameter, source)) in schema.parameters.iter().zip(&mapping.sources).enumerate() {
        let is_later = parameter.role == Role::Penalty || mapping.recipes.iter().any(|own| own.position == position);
        match source {
            _ if need == Need::ToPredict || (need == Need::ToDecide && is_later) => {}
            Amount::Column(heading) => mark(&mut sheets.0[parameter.table], heading, parameter, need)?,
            Amount::Number(_) => {}
        }
    }
    let lacking = (0..sheets.len()).filter(|&instance| sheets.lack(instance).is_some()).collect_vec();
    let features = if need == Need::Truth { [Vec::new(), Vec::new()] } else { features(sheets, mapping) };
    let [numbers, levels] = features.map(|columns| (!columns.is_empty()).then(|| columns.join(", ")));
    let is_scored = matches!(need, Need::Everything | Need::Truth);
    let too_many = if is_scored { MOST * lacking.len() > sheets.len() } else { lacking.len() == sheets.len() };
    let count = format!("{} of {} instances", lacking.len(), sheets.len());
    let listed = (!lacking.is_empty()).then(|| instances(sheets, &lacking));

    let file = sheets.0[0].table.path();
    if mapping.missing == Missing::Refuse {
        let parts = [numbers, levels, listed].into_iter().flatten().join("; ");
        let refusal = Error::input(format!("missing = \"refuse\" is set, and these are missing: {parts}"));
        return if parts.is_empty() { Ok(None) } else { Err(refusal.at(Place::file(file))) };
    }
    if let Some((listed, (sheet, lack))) =
        listed.as_ref().filter(|_| too_many).zip(lacking.first().and_then(|&own| sheets.lack(own)))
    {
        let more = format!(". {count} lack something, which is too many to leave out: {listed}");
        return Err(lack.error(sheet, if sheets.len() > 1 { &more } else { "" }));
    }
    let parts = [
        numbers.map(|own| format!("missing features are filled with their training mean: {own}")),
        levels.map(|own| format!("missing categories count as a level of their own: {own}")),
        listed.map(|own| format!("{count} are {}: {own}", if is_scored { "left out" } else { "not decided" })),
    ];
    let warning = parts.into_iter().flatten().join("; ");
    Ok((!warning.is_empty()).then(|| format!("{}: {warning}", file.display())))
}

/// Marks each instance of `sheet` that has a missing cell of `parameter` under `heading`. One whose trip has an unknown
/// node is marked when deciding, so that the others are still decided, and is otherwise an error.
fn mark(sheet: &mut Sheet, heading: &str, parameter: &Parameter, need: Need) -> Result<()> {
    let Some(cells) = sheet.table.get(heading, parameter.nodes.is_some()) else { return Ok(()) };
    let is_unusable = |&row: &usize| match &parameter.nodes {
        Some(nodes) => !nodes.contains(cells.name(row)),
        None => is_blank(cells, row),
    };
    for (instance, rows) in sheet.instances.values().enumerate() {
        let Some(row) = rows.iter().copied().filter(is_unusable).min() else { continue };
        let lack = match parameter.nodes.as_ref().filter(|_| !is_blank(cells, row) && !is_missing(cells.name(row))) {
            None => Lack::Cell { row, heading: cells.heading.clone() },
            Some(nodes) => {
                let guess = nearest(cells.name(row), nodes.iter()).map(|near| format!("; did you mean `{near}`?"));
                let message = format!("the graph has no node `{}`{}", cells.name(row), guess.unwrap_or_default());
                if need != Need::ToDecide {
                    return Err(sheet.table.error(row, cells, message));
                }
                Lack::Node { row, message }
            }
        };
        sheet.lacks.entry(instance).or_insert(lack);
    }
    Ok(())
}

/// The numeric and the categorical features with missing cells, each with their count and first places.
fn features(sheets: &Sheets, mapping: &Mapping) -> [Vec<String>; 2] {
    let columns = mapping.recipes.iter().flat_map(|own| own.columns().map(|column| (own.parameter.table, column)));
    let columns = columns
        .filter(|(_, column)| !column.optional)
        .unique_by(|(table, own)| (*table, own.heading.clone(), own.is_text));
    let mut found = [Vec::new(), Vec::new()];
    for (table, column) in columns {
        let sheet = &sheets.0[table];
        let Some(cells) = sheet.table.get(&column.heading, column.is_text).filter(|cells| has_gaps(cells)) else {
            continue;
        };
        let kept = (0..sheets.len()).filter(|&instance| sheets.lack(instance).is_none());
        let rows = kept
            .flat_map(|instance| sheets.rows(instance, table))
            .copied()
            .filter(|&row| is_blank(cells, row))
            .sorted()
            .collect_vec();
        let places = rows
            .iter()
            .take(SHOWN)
            .map(|&row| sheet.table.row_name(row))
            .chain((rows.len() > SHOWN).then(|| "…".into()));
        let text = format!("{} under `{}` ({})", rows.len(), cells.heading, places.format(", "));
        found[usize::from(column.is_text)].extend((!rows.is_empty()).then_some(text));
    }
    found
}

fn is_blank(cells: &Cells, row: usize) -> bool {
    cells.numbers.get(row).map_or_else(|| is_missing_level(cells.name(row)), |number| number.is_nan())
}

fn has_gaps(cells: &Cells) -> bool {
    cells.numbers.iter().any(|number| number.is_nan()) || cells.names.iter().any(|name| is_missing_level(name))
}

/// The `lacking` instances, by what they lack.
fn instances(sheets: &Sheets, lacking: &[usize]) -> String {
    let what = |instance: usize| match sheets.lack(instance) {
        Some((_, Lack::Cell { heading, .. })) => format!("a value under `{heading}`"),
        Some((_, Lack::Node { message, .. })) => format!("a trip, as {message}"),
        _ => "a row".into(),
    };
    let groups = lacking.iter().copied().into_group_map_by(|&instance| what(instance));
    let group = |(what, own): (String, Vec<usize>)| {
        format!("{} without {what} ({})", own.len(), some_of(own.iter().map(|&instance| sheets.name(instance))))
    };
    groups.into_iter().sorted_by_key(|(_, own)| own[0]).map(group).join(", ")
}
