//! From a table's cells to an instance's parameters and feature matrices.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use ndarray::Array2;

use super::recipe::{self, Expanded, Factor, Recipe, STAR, cells};
use super::sheet::Sheet;
use super::sheets::Sheets;
use crate::data::{Features, Names, Predicted};
use crate::error::{Place, Result};
use crate::formats::Cells;
use crate::formats::number::meaning;
use crate::limits;
use crate::message::some_of;
use crate::problem::Parameter;
use crate::problems::Amount;

/// For each name of `cells`, the one of `levels` that is spelt the same or else means the same.
fn known_levels<'a>(cells: &Cells, levels: &'a IndexMap<String, f64>) -> Vec<Option<&'a String>> {
    let by_meaning: IndexMap<String, &String> = levels.keys().map(|level| (meaning(level), level)).collect();
    let known = |name: &String| match levels.get_key_value(name) {
        Some((level, _)) => Some(level),
        None => by_meaning.get(&meaning(name)).copied(),
    };
    cells.names.iter().map(known).collect()
}

/// A factor of a column of the feature matrix, ready to read.
enum Reader<'a> {
    Constant(f64),
    /// The cells, and what stands in for a missing one.
    Numbers(&'a Cells, Option<f64>),
    /// Each row's level, and what each level stands for.
    Levels(&'a [u32], Vec<f64>),
}

/// Makes one predicted parameter's features from one sheet.
pub(super) struct Encoder<'a> {
    recipe: &'a Recipe,
    predicted: &'a Predicted,
    sheet: &'a Sheet,
    columns: Vec<Vec<(&'a str, Reader<'a>)>>,
    /// A feature that each row takes from another, to see what it is worth.
    swap: Option<(&'a str, &'a [usize])>,
    /// The columns of the table that are called as a product is, each with that product's position.
    namesakes: Vec<(usize, &'a Cells)>,
    /// For each categorical feature, the model's level for each name of the sheet.
    known: IndexMap<&'a str, Vec<Option<&'a String>>>,
    elements: Option<IndexMap<&'a str, usize>>,
    /// The columns that name the elements, and their texts.
    naming: (Vec<&'a Cells>, Arc<[Vec<String>]>),
}

impl<'a> Encoder<'a> {
    pub fn new(recipe: &'a Recipe, predicted: &'a Predicted, sheets: &'a Sheets) -> Result<Self> {
        let sheet = &sheets.0[recipe.parameter.table];
        limits::check(
            sheet.table.rows() * predicted.features.len(),
            limits::FEATURE_VALUES,
            "feature values in a table",
        )
        .map_err(|error| error.at(Place::file(sheet.table.path())))?;
        if !predicted.order.is_empty() && sheet.goes_by_rows() {
            sheet.check_agreement(&predicted.order, sheet.instances.iter())?;
        }
        let known: IndexMap<&str, Vec<Option<&String>>> = recipe
            .categorical()
            .filter_map(|factor| {
                Some((factor.name.as_str(), known_levels(cells(sheet, factor)?, predicted.levels.get(&factor.name)?)))
            })
            .collect();
        let reader = |(factor, level): (&Factor, Option<&String>)| match (&factor.source, cells(sheet, factor), level) {
            (_, Some(cells), Some(level)) => {
                // An unseen level is each known one in its share, which is the average level.
                let shares = &predicted.levels[&factor.name];
                let share = shares[level];
                let stands_for = |known: &Option<&String>| known.map_or(share, |known| f64::from(known == level));
                Reader::Levels(&cells.codes, known[factor.name.as_str()].iter().map(stands_for).collect())
            }
            (_, Some(cells), None) => Reader::Numbers(cells, predicted.fills.get(&factor.name).copied()),
            (source, None, _) => Reader::Constant(source.number().expect("feature columns are not optional")),
        };
        let expanded = recipe.expand(&predicted.levels)?;
        let namesake = |(column, factors): (usize, &Expanded<'_>)| {
            let headings = recipe::namesakes(factors.iter().map(|(factor, _)| *factor));
            Some((column, headings.iter().find_map(|heading| sheet.table.get(heading, false))?))
        };
        let namesakes = expanded.iter().enumerate().filter_map(namesake).collect();
        let columns = expanded
            .into_iter()
            .map(|column| column.into_iter().map(|own| (own.0.name.as_str(), reader(own))).collect())
            .collect();
        let elements = predicted.elements.as_ref().map(|names| names.iter().map(String::as_str).zip(0..).collect());
        let texts = sheet.naming().map(|cells| cells.names.iter().cloned().collect()).collect();
        let naming = (sheet.naming().collect(), texts);
        Ok(Self { recipe, predicted, sheet, columns, swap: None, namesakes, known, elements, naming })
    }

    /// The same, where row r has the feature `swap.0` of row `swap.1[r]`.
    pub fn swapping(self, swap: (&'a str, &'a [usize])) -> Self {
        Self { swap: Some(swap), namesakes: Vec::new(), ..self }
    }

    /// The features of the instance with these `rows`.
    pub fn encode(&self, rows: &[usize]) -> Result<Features> {
        let name = &self.recipe.parameter.name;
        let mut values = Array2::ones((rows.len(), self.columns.len()));
        for (readers, mut column) in self.columns.iter().zip(values.columns_mut()) {
            for (factor, reader) in readers {
                let swap = self.swap.filter(|swap| swap.0 == *factor);
                let rows: Cow<'_, [usize]> =
                    swap.map_or(rows.into(), |swap| rows.iter().map(|&row| swap.1[row]).collect());
                let pairs = column.iter_mut().zip(&*rows);
                match reader {
                    Reader::Constant(number) => pairs.for_each(|(value, _)| *value *= number),
                    Reader::Numbers(cells, fill) => {
                        for (value, &row) in pairs {
                            let number = cells.numbers[row];
                            *value *= if number.is_nan() { self.stand_in(cells, *fill, row, &rows)? } else { number };
                        }
                    }
                    Reader::Levels(codes, meanings) => {
                        pairs.for_each(|(value, &row)| *value *= meanings[codes[row] as usize])
                    }
                }
            }
        }
        for &(column, cells) in &self.namesakes {
            let differs = |&(&row, product): &(&usize, &f64)| {
                (cells.numbers[row] - product).abs() > 1e-9 * product.abs() && !self.is_filled(column, row)
            };
            if let Some((&row, product)) = rows.iter().zip(values.column(column)).find(differs) {
                let message = format!("this is not the product {product}, so either could be meant. {STAR}");
                return Err(self.sheet.table.error(row, cells, message));
            }
        }
        if self.recipe.parameter.per_instance {
            if let Some(((place, column), _)) =
                values.indexed_iter().find(|&((_, column), &value)| value != values[[0, column]])
            {
                let feature = &self.predicted.features[column];
                return Err(self.sheet.error(
                    rows[place],
                    format!("an instance has one {name}, so its feature `{feature}` must be the same in all its rows"),
                ));
            }
            return Ok(Features::new(values.slice(ndarray::s![..1, ..]).to_owned()));
        }
        let (naming, texts) = &self.naming;
        let codes = rows.iter().flat_map(|&row| naming.iter().map(move |cells| cells.codes[row])).collect();
        let features = Features::new(values).named((!naming.is_empty()).then(|| Names { texts: texts.clone(), codes }));
        let Some(elements) = &self.elements else { return Ok(features) };
        let owner = |(place, &row): (usize, &usize)| {
            let element = self.sheet.element_name(row, place);
            let message =
                || format!("`{name}` is predicted per element, and the model has no coefficients for `{element}`");
            elements.get(element.as_str()).copied().ok_or_else(|| match self.sheet.naming().next() {
                Some(cells) => self.sheet.table.error(row, cells, message()),
                None => self.sheet.error(row, message()),
            })
        };
        Ok(features.owned_by(rows.iter().enumerate().map(owner).collect::<Result<_>>()?))
    }

    fn is_filled(&self, column: usize, row: usize) -> bool {
        self.columns[column].iter().any(|own| matches!(own.1, Reader::Numbers(cells, _) if cells.numbers[row].is_nan()))
    }

    /// What the missing cell in `row` counts as. A feature of the whole instance may stand in another of its `rows`.
    #[cold]
    fn stand_in(&self, cells: &Cells, fill: Option<f64>, row: usize, rows: &[usize]) -> Result<f64> {
        let others = rows.iter().map(|&row| cells.numbers[row]).take_while(|_| self.recipe.parameter.per_instance);
        let unfilled =
            "the cell is missing, and this model has no value for it; fill in a number, or train the model again";
        others
            .into_iter()
            .find(|own| !own.is_nan())
            .or(fill)
            .ok_or_else(|| self.sheet.table.error(row, cells, unfilled))
    }

    /// A warning for each categorical feature that has levels in `rows` which training did not see, and for
    /// per-element coefficients without names.
    pub fn warnings(&self, rows: impl Iterator<Item = usize> + Clone) -> Vec<String> {
        let warning = |factor: &Factor| {
            let (cells, known) = (cells(self.sheet, factor)?, &self.known[factor.name.as_str()]);
            let unseen = rows.clone().filter(|&row| known[cells.codes[row] as usize].is_none());
            let unseen: BTreeSet<&str> = unseen.map(|row| cells.name(row)).collect();
            let listed = some_of(&unseen);
            let file = self.sheet.table.path().display();
            (!unseen.is_empty()).then(|| {
                format!(
                    "{file}: `{}` has levels that training did not see, which count as the average one: {listed}",
                    factor.name
                )
            })
        };
        let unnamed = self.elements.is_some() && self.sheet.naming().count() == 0;
        let by_order = unnamed.then(|| self.sheet.unnamed_warning("elements get their coefficients"));
        self.recipe.categorical().filter_map(warning).chain(by_order).collect()
    }
}

/// The values of `parameter` in the instance with these `rows`. They are NaN where the sheet does not have them.
pub(super) fn read_parameter(
    sheet: &Sheet,
    rows: &[usize],
    parameter: &Parameter,
    source: &Amount,
) -> Result<Vec<f64>> {
    let (name, count) = (&parameter.name, if parameter.per_instance { 1 } else { rows.len() });
    let cells = match source {
        Amount::Number(number) => return Ok(vec![*number; count]),
        Amount::Column(heading) => sheet.table.get(heading, parameter.nodes.is_some()),
    };
    let Some(cells) = cells else { return Ok(vec![f64::NAN; count]) };
    if let Some(nodes) = &parameter.nodes {
        let node = cells.name(rows[0]);
        if let Some(&row) = rows.iter().find(|&&row| cells.name(row) != node) {
            let message = format!("an instance has one {name}, but {} has `{node}`", sheet.table.row_name(rows[0]));
            return Err(sheet.table.error(row, cells, message));
        }
        // An instance with any other name is marked when it is read, unless it needs no trip.
        return Ok(vec![nodes.get_index_of(node).map_or(f64::NAN, |own| own as f64)]);
    }
    for (place, &row) in rows.iter().enumerate() {
        let same = if parameter.per_instance { 0 } else { parameter.repeats.as_ref().map_or(place, |own| own[place]) };
        let (value, first) = (cells.numbers[row], cells.numbers[rows[same]]);
        if parameter.non_negative && value < 0.0 {
            return Err(sheet.table.error(
                row,
                cells,
                format!("a true {name} cannot be negative, and this one is {value}; mend it, or remove the instance"),
            ));
        }
        if value != first && !value.is_nan() && !first.is_nan() {
            let (whose, other) = (if parameter.per_instance { "an instance" } else { "the program" }, rows[same]);
            let message = format!(
                "{whose} has one {name}, but this row has {value} and {} has {first}",
                sheet.table.row_name(other)
            );
            return Err(sheet.table.error(row, cells, message));
        }
    }
    Ok(rows[..count].iter().map(|&row| cells.numbers[row]).collect())
}
