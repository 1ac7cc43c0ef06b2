//! From a table's cells to an instance's parameters and feature matrices.

use std::collections::BTreeSet;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use ndarray::Array2;

use super::header::{Column, same_heading};
use super::number::{meaning, name_order};
use super::settings::PredictSettings;
use super::sheet::{Sheet, Sheets};
use super::table::Cells;
use crate::error::{Error, Place, Result};
use crate::limits;
use crate::message::some_of;
use crate::model::{Features, Levels, Predicted};
use crate::problem::{Parameter, Schema};
use crate::problems::Amount;

/// One factor of a feature.
#[derive(Clone, Debug)]
struct Factor {
    /// As the problem file spells it.
    name: String,
    source: Amount,
    categorical: bool,
}

/// How one predicted parameter's features are made.
#[derive(Clone, Debug)]
pub(super) struct Recipe {
    pub parameter: Parameter,
    /// The parameter's position in the schema.
    pub position: usize,
    settings: PredictSettings,
    /// Each feature of the problem file, as a product.
    products: Vec<Vec<Factor>>,
}

const STAR: &str = "In a feature, `*` means a product; rename a column that has it in its name.";

/// The headings of a column that could be meant in place of `product`.
fn namesakes<'a>(product: impl IntoIterator<Item = &'a Factor>) -> Vec<String> {
    let names = product.into_iter().map(|factor| factor.name.as_str()).collect_vec();
    if names.len() > 1 { vec![names.join("*"), names.join(" * ")] } else { Vec::new() }
}

/// A column of the feature matrix: a product with a level picked for each categorical factor.
type Expanded<'a> = Vec<(&'a Factor, Option<&'a String>)>;

impl Recipe {
    /// `settings` stand under `key`. `sources` says where each parameter of `schema` comes from, and `predicted` which
    /// of them are unknown.
    pub fn new(
        key: &str,
        schema: &Schema,
        position: usize,
        settings: &PredictSettings,
        sources: &[Amount],
        predicted: &[usize],
    ) -> Result<Self> {
        let is_categorical = |name: &str| settings.categorical.iter().any(|listed| listed.trim() == name);
        let factor = |name: &str| {
            let source =
                schema.position(name).map_or_else(|| Amount::Column(name.to_owned()), |known| sources[known].clone());
            let reveals = |&&unknown: &&usize| match (&source, &sources[unknown]) {
                (Amount::Column(own), Amount::Column(secret)) => same_heading(own, secret),
                _ => false,
            };
            match predicted.iter().find(reveals) {
                Some(&unknown) => Err(Error::input(format!(
                    "`{name}` is the true value of the predicted `{}`, so it cannot be a feature",
                    schema.parameters[unknown].name
                ))),
                None if name.is_empty() => Err(Error::input("a feature, or a factor of one, has no name")),
                None => Ok(Factor {
                    name: name.to_owned(),
                    categorical: is_categorical(name) && matches!(source, Amount::Column(_)),
                    source,
                }),
            }
        };
        let product = |feature: &String| feature.split('*').map(str::trim).map(factor).collect::<Result<Vec<_>>>();
        for name in &settings.categorical {
            product(name).map_err(|error| error.under(format_args!("{key}.categorical")))?;
        }
        let mentioned = |name: &&String| {
            settings.features.iter().flat_map(|feature| feature.split('*')).any(|factor| factor.trim() == name.trim())
        };
        let features = settings.features.iter().chain(settings.categorical.iter().filter(|name| !mentioned(name)));
        let products: Vec<Vec<Factor>> = features.map(product).collect::<Result<_>>()?;
        if let Some(twice) =
            products.iter().map(|product| product.iter().map(|factor| &factor.name).join("*")).duplicates().next()
        {
            return Err(Error::input(format!("the feature `{twice}` is listed twice")));
        }
        if products.is_empty() && !settings.intercept {
            return Err(Error::input("without features or an intercept there is nothing to train"));
        }
        limits::check(products.len(), limits::FEATURES, "features for one parameter")?;
        Ok(Self { parameter: schema.parameters[position].clone(), position, settings: settings.clone(), products })
    }

    pub fn per_element(&self) -> bool {
        self.settings.per_element
    }

    /// The columns that the features are made from.
    pub fn columns(&self) -> impl Iterator<Item = Column> {
        let columns = |product: &Vec<Factor>| {
            let hint = if product.len() > 1 { STAR } else { "" };
            let column = |factor: &Factor| match &factor.source {
                Amount::Column(heading) => {
                    Some(Column { is_text: factor.categorical, hint: hint.into(), ..Column::numbers(heading) })
                }
                Amount::Number(_) => None,
            };
            let namesakes = namesakes(product).into_iter();
            let namesakes = namesakes.map(|heading| Column { optional: true, gaps: true, ..Column::numbers(&heading) });
            product.iter().filter_map(column).chain(namesakes).collect_vec()
        };
        self.products.iter().flat_map(columns)
    }

    fn categorical(&self) -> impl Iterator<Item = &Factor> {
        self.products.iter().flatten().filter(|factor| factor.categorical).unique_by(|factor| &factor.name)
    }

    /// The layout that the training `instances` of `sheets` call for.
    pub fn learn(&self, sheets: &Sheets, instances: &[usize]) -> Result<Predicted> {
        let sheet = &sheets.0[self.parameter.table];
        let rows = || {
            instances
                .iter()
                .flat_map(|&instance| sheets.rows(instance, self.parameter.table).iter().copied().enumerate())
        };
        let mut levels = Levels::new();
        for factor in self.categorical() {
            let cells = cells(sheet, factor).expect("a categorical factor is a column");
            // Spellings that mean the same are one level, under the first of them.
            let mut merged = IndexMap::<String, (&str, usize)>::new();
            for (name, count) in rows().map(|(_, row)| cells.name(row)).counts().into_iter().sorted_unstable() {
                merged.entry(meaning(name)).or_insert((name, 0)).1 += count;
            }
            let (names, counts): (Vec<&str>, Vec<usize>) = merged.into_values().unzip();
            let total = counts.iter().sum::<usize>() as f64;
            let shares =
                name_order(&names).into_iter().map(|place| (names[place].to_owned(), counts[place] as f64 / total));
            levels.insert(factor.name.clone(), shares.collect());
        }
        // Every instance has its elements in order, so with a graph this is the graph's order.
        let elements =
            || rows().map(|(place, row)| sheet.element_name(row, place)).collect::<IndexSet<_>>().into_iter().collect();
        let longest =
            instances.iter().rev().map(|&one| sheets.rows(one, self.parameter.table)).max_by_key(|rows| rows.len());
        let order = longest.filter(|_| sheet.goes_by_rows()).into_iter().flatten();
        let order = order.map(|&row| sheet.table.names(&sheet.keys.element).name(row).to_owned()).unique().collect();
        Ok(Predicted { order, ..self.predicted(levels, self.settings.per_element.then(elements))? })
    }

    /// The layout with these `levels` and `elements`.
    pub fn predicted(&self, levels: Levels, elements: Option<Vec<String>>) -> Result<Predicted> {
        let name = |column: Expanded<'_>| {
            let factor = |(factor, level): (&Factor, Option<&String>)| {
                level.map_or(factor.name.clone(), |level| format!("{}={level}", factor.name))
            };
            column.into_iter().map(factor).join("*")
        };
        let features = self.expand(&levels)?.into_iter().map(name).collect_vec();
        if let Some(twice) = features.iter().duplicates().next() {
            return Err(Error::input(format!("`{twice}` names both a level and another feature; rename the column")));
        }
        Ok(Predicted {
            name: self.parameter.name.clone(),
            features,
            intercept: self.settings.intercept,
            elements,
            levels,
            order: Vec::new(),
        })
    }

    fn expand<'a>(&'a self, levels: &'a Levels) -> Result<Vec<Expanded<'a>>> {
        let choices = |factor: &'a Factor| match levels.get(&factor.name).filter(|_| factor.categorical) {
            Some(levels) => Ok(levels.keys().map(|level| (factor, Some(level))).collect_vec()),
            None if factor.categorical => {
                Err(Error::input(format!("the model has no levels for the categorical `{}`", factor.name)))
            }
            None => Ok(vec![(factor, None)]),
        };
        let mut columns = Vec::new();
        for product in &self.products {
            let choices: Vec<_> = product.iter().map(choices).collect::<Result<_>>()?;
            columns.extend(choices.into_iter().multi_cartesian_product().take(limits::FEATURES + 1));
            limits::check(
                columns.len(),
                limits::FEATURES,
                "features for one parameter, with each level of a categorical one counted",
            )?;
        }
        Ok(columns)
    }
}

fn cells<'a>(sheet: &'a Sheet, factor: &Factor) -> Option<&'a Cells> {
    match &factor.source {
        Amount::Column(heading) => sheet.table.get(heading, factor.categorical),
        Amount::Number(_) => None,
    }
}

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
    Numbers(&'a [f64]),
    /// Each row's level, and what each level stands for.
    Levels(&'a [u32], Vec<f64>),
}

/// Makes one predicted parameter's features from one sheet.
pub(super) struct Encoder<'a> {
    recipe: &'a Recipe,
    predicted: &'a Predicted,
    sheet: &'a Sheet,
    columns: Vec<Vec<Reader<'a>>>,
    /// The columns of the table that are called as a product is, each with that product's position.
    namesakes: Vec<(usize, &'a Cells)>,
    /// For each categorical feature, the model's level for each name of the sheet.
    known: IndexMap<&'a str, Vec<Option<&'a String>>>,
    elements: Option<IndexMap<&'a str, usize>>,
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
            (_, Some(cells), None) => Reader::Numbers(&cells.numbers),
            (source, None, _) => Reader::Constant(source.number().expect("feature columns are not optional")),
        };
        let expanded = recipe.expand(&predicted.levels)?;
        let namesake = |(column, factors): (usize, &Expanded<'_>)| {
            let headings = namesakes(factors.iter().map(|(factor, _)| *factor));
            Some((column, headings.iter().find_map(|heading| sheet.table.get(heading, false))?))
        };
        let namesakes = expanded.iter().enumerate().filter_map(namesake).collect();
        let columns = expanded.into_iter().map(|column| column.into_iter().map(reader).collect()).collect();
        let elements = predicted.elements.as_ref().map(|names| names.iter().map(String::as_str).zip(0..).collect());
        Ok(Self { recipe, predicted, sheet, columns, namesakes, known, elements })
    }

    /// The features of the instance with these `rows`.
    pub fn encode(&self, rows: &[usize]) -> Result<Features> {
        let name = &self.recipe.parameter.name;
        let mut values = Array2::ones((rows.len(), self.columns.len()));
        for (readers, mut column) in self.columns.iter().zip(values.columns_mut()) {
            for reader in readers {
                let pairs = column.iter_mut().zip(rows);
                match reader {
                    Reader::Constant(number) => pairs.for_each(|(value, _)| *value *= number),
                    Reader::Numbers(numbers) => pairs.for_each(|(value, &row)| *value *= numbers[row]),
                    Reader::Levels(codes, meanings) => {
                        pairs.for_each(|(value, &row)| *value *= meanings[codes[row] as usize])
                    }
                }
            }
        }
        for &(column, cells) in &self.namesakes {
            let differs =
                |&(&row, product): &(&usize, &f64)| (cells.numbers[row] - product).abs() > 1e-9 * product.abs();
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
        let Some(elements) = &self.elements else { return Ok(Features::new(values)) };
        let owner = |(place, &row): (usize, &usize)| {
            let element = self.sheet.element_name(row, place);
            let message =
                || format!("`{name}` is predicted per element, and the model has no coefficients for `{element}`");
            elements.get(element.as_str()).copied().ok_or_else(|| match self.sheet.naming().next() {
                Some(cells) => self.sheet.table.error(row, cells, message()),
                None => self.sheet.error(row, message()),
            })
        };
        Ok(Features::new(values).owned_by(rows.iter().enumerate().map(owner).collect::<Result<_>>()?))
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
        Amount::Column(heading) => sheet.table.get(heading, false),
    };
    let Some(cells) = cells else { return Ok(vec![f64::NAN; count]) };
    let first = cells.numbers[rows[0]];
    for &row in rows {
        let value = cells.numbers[row];
        if parameter.non_negative && value < 0.0 {
            return Err(sheet.table.error(
                row,
                cells,
                format!("a true {name} cannot be negative, and this one is {value}; mend it, or remove the instance"),
            ));
        }
        if parameter.per_instance && value != first && !(value.is_nan() && first.is_nan()) {
            let message = format!(
                "an instance has one {name}, but this row has {value} and {} has {first}",
                sheet.table.row_name(rows[0])
            );
            return Err(sheet.table.error(row, cells, message));
        }
    }
    Ok(rows[..count].iter().map(|&row| cells.numbers[row]).collect())
}
