//! How a predicted parameter's features are made from a table's columns.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use super::settings::PredictSettings;
use super::sheet::Sheet;
use super::sheets::Sheets;
use crate::data::{Fills, Levels, Predicted};
use crate::error::{Error, Result};
use crate::formats::number::{meaning, name_order};
use crate::formats::{Cells, Column, same_heading};
use crate::limits;
use crate::problem::{Parameter, Schema};
use crate::problems::Amount;

/// One factor of a feature.
#[derive(Clone, Debug)]
pub(super) struct Factor {
    /// As the problem file spells it.
    pub name: String,
    pub source: Amount,
    categorical: bool,
}

/// How one predicted parameter's features are made.
#[derive(Clone, Debug)]
pub(crate) struct Recipe {
    pub parameter: Parameter,
    /// The parameter's position in the schema.
    pub position: usize,
    settings: PredictSettings,
    /// Each feature of the problem file, as a product.
    products: Vec<Vec<Factor>>,
}

pub(super) const STAR: &str = "In a feature, `*` means a product; rename a column that has it in its name.";

/// The headings of a column that could be meant in place of `product`.
pub(super) fn namesakes<'a>(product: impl IntoIterator<Item = &'a Factor>) -> Vec<String> {
    let names = product.into_iter().map(|factor| factor.name.as_str()).collect_vec();
    if names.len() > 1 { vec![names.join("*"), names.join(" * ")] } else { Vec::new() }
}

/// A column of the feature matrix: a product with a level picked for each categorical factor.
pub(super) type Expanded<'a> = Vec<(&'a Factor, Option<&'a String>)>;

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
                Amount::Column(heading) => Some(Column {
                    is_text: factor.categorical,
                    gaps: true,
                    hint: hint.into(),
                    ..Column::numbers(heading)
                }),
                Amount::Number(_) => None,
            };
            let namesakes = namesakes(product).into_iter();
            let namesakes = namesakes.map(|heading| Column { optional: true, gaps: true, ..Column::numbers(&heading) });
            product.iter().filter_map(column).chain(namesakes).collect_vec()
        };
        self.products.iter().flat_map(columns)
    }

    pub(super) fn categorical(&self) -> impl Iterator<Item = &Factor> {
        self.factors().filter(|factor| factor.categorical)
    }

    fn factors(&self) -> impl Iterator<Item = &Factor> {
        self.products.iter().flatten().unique_by(|factor| &factor.name)
    }

    /// The columns of `sheets` that the features are made from, under their names in the problem file.
    pub fn named_cells<'a>(&'a self, sheets: &'a Sheets) -> impl Iterator<Item = (&'a str, &'a Cells)> {
        self.factors().filter_map(|own| Some((own.name.as_str(), cells(&sheets.0[self.parameter.table], own)?)))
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
        let mut fills = Fills::new();
        for (factor, cells) in
            self.factors().filter(|own| !own.categorical).filter_map(|own| Some((own, cells(sheet, own)?)))
        {
            let numbers = rows().map(|(_, row)| cells.numbers[row]).filter(|number| !number.is_nan());
            let (count, sum) = numbers.fold((0.0, 0.0), |(count, sum), number| (count + 1.0, sum + number));
            if count == 0.0 {
                let row = rows().next().map_or(0, |(_, row)| row);
                return Err(sheet.table.error(
                    row,
                    cells,
                    "every cell of this feature is missing in the training data",
                ));
            }
            fills.insert(factor.name.clone(), sum / count);
        }
        // Every instance has its elements in order, so with a graph this is the graph's order.
        let elements =
            || rows().map(|(place, row)| sheet.element_name(row, place)).collect::<IndexSet<_>>().into_iter().collect();
        let longest =
            instances.iter().rev().map(|&one| sheets.rows(one, self.parameter.table)).max_by_key(|rows| rows.len());
        let order = longest.filter(|_| sheet.goes_by_rows()).into_iter().flatten();
        let order = order.map(|&row| sheet.table.names(&sheet.keys.element).name(row).to_owned()).unique().collect();
        Ok(Predicted { order, fills, ..self.predicted(levels, self.settings.per_element.then(elements))? })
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
            fills: Fills::new(),
            order: Vec::new(),
        })
    }

    pub(super) fn expand<'a>(&'a self, levels: &'a Levels) -> Result<Vec<Expanded<'a>>> {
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

pub(super) fn cells<'a>(sheet: &'a Sheet, factor: &Factor) -> Option<&'a Cells> {
    match &factor.source {
        Amount::Column(heading) => sheet.table.get(heading, factor.categorical),
        Amount::Number(_) => None,
    }
}
