//! From tables to sheets with the columns that a task needs, and on to instances and data sets.

use std::sync::{Arc, Mutex};

use ndarray::Array2;
use rayon::prelude::*;

use super::encoder::{Encoder, read_parameter};
use super::mapping::Mapping;
use super::recipe::Recipe;
use super::sheet::{Keys, Sheet};
use super::sheets::Sheets;
use super::{Files, arrays, gaps};
use crate::data::{Dataset, Features, Instance, Layout, Predicted};
use crate::error::{Error, Place, Result};
use crate::formats::{Column, Source, TomlFile};
use crate::message::{nearest, unknown};
use crate::parallel::try_map;
use crate::problem::{Role, Schema, Task};
use crate::problems::Amount;

/// What a table must hold.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Need {
    /// Features, and all true parameters.
    Everything,
    /// Features and known parameters.
    ToDecide,
    /// Features.
    ToPredict,
    /// All true parameters.
    Truth,
}

/// Some instances of some sheets, by number.
pub(crate) struct Selection {
    pub sheets: Sheets,
    pub instances: Vec<usize>,
}

/// Reads tables for a task, within its budget.
#[derive(Clone)]
pub(crate) struct Loader {
    pub task: Task,
    pub mapping: Mapping,
    pub file: TomlFile,
    pub(super) warnings: Arc<Mutex<Vec<String>>>,
}

impl Loader {
    pub fn schema(&self) -> &Schema {
        self.task.schema()
    }

    pub fn warn(&self, new: impl IntoIterator<Item = String>) {
        let mut warnings = self.warnings.lock().expect("warnings are only appended");
        // A file may be read twice.
        let new: Vec<String> = new.into_iter().filter(|own| !warnings.contains(own)).collect();
        warnings.extend(new);
    }

    /// The file of `files` for each of the schema's tables, where it has one.
    pub(super) fn per_table<'a>(&self, files: &'a Files<Source>) -> Result<Vec<Option<&'a Source>>> {
        let names: Vec<String> = self.schema().tables.iter().map(|table| table.name()).collect();
        match files {
            Files::One(path) if names.len() == 1 => Ok(vec![Some(path)]),
            Files::One(_) => Err(Error::input(format!(
                "this problem has two tables, {}; give each file its table's name",
                names.join(" and ")
            ))),
            Files::Named(paths) => match paths.keys().find(|name| !names.contains(name)) {
                Some(name) => Err(Error::input(unknown("table", name, &names))),
                None => Ok(names.iter().map(|name| paths.get(name)).collect()),
            },
        }
    }

    pub fn read(&self, files: &Files<Source>, need: Need) -> Result<Sheets> {
        let schema = self.schema();
        let sheet = |(table, path): (usize, Option<&Source>)| {
            let path =
                path.ok_or_else(|| Error::input(format!("the table `{}` has no file", schema.tables[table].name())))?;
            let parameters = schema
                .parameters
                .iter()
                .zip(&self.mapping.sources)
                .enumerate()
                .filter(|(_, (parameter, _))| parameter.table == table);
            let parameters = parameters.filter_map(|(position, (parameter, source))| {
                let Amount::Column(heading) = source else { return None };
                let predicted = self.mapping.recipes.iter().any(|recipe| recipe.position == position);
                let hint = match parameter.role == Role::Penalty || predicted {
                    _ if parameter.nodes.is_some() => {
                        let nodes = parameter.nodes.iter().flat_map(|nodes| nodes.iter());
                        let guess = nearest(heading, nodes).map(|near| format!("; did you mean `{near}`?"));
                        format!(
                            "The problem file names it as the {}, and the graph has no node `{heading}` either{}",
                            parameter.name,
                            guess.unwrap_or(".".into())
                        )
                    }
                    _ if heading.parse::<f64>().is_ok_and(f64::is_finite) => {
                        "If that is a number, leave out its quotes.".into()
                    }
                    true => format!("Under [columns], {} = \"…\" gives yours.", parameter.name),
                    false => format!(
                        "In the problem file, {} = … gives one number for all, or your column's name.",
                        parameter.name
                    ),
                };
                // Only a revealed instance is charged a penalty.
                let hidden = need == Need::ToPredict
                    || (need == Need::ToDecide && (predicted || parameter.role == Role::Penalty));
                let is_text = parameter.nodes.is_some();
                Some(Column { optional: hidden, gaps: true, is_text, hint, ..Column::numbers(heading) })
            });
            let features = self
                .mapping
                .recipes
                .iter()
                .filter(|recipe| need != Need::Truth && recipe.parameter.table == table)
                .flat_map(Recipe::columns);
            let further = self.mapping.further.iter().filter(|own| own.0 == table).map(|own| own.1.clone());
            let mut columns: Vec<Column> = parameters.chain(features).chain(further).collect();
            // Where a column serves twice, the stricter use counts.
            columns.sort_by_key(|column| column.optional);
            self.sheet(&path.speaking(&self.mapping.dialect), table, &self.mapping.keys[table], columns)
        };
        let sheets: Vec<Sheet> = self.per_table(files)?.into_iter().enumerate().map(sheet).collect::<Result<_>>()?;
        self.warn(sheets.iter().flat_map(Sheet::near_misses));
        let mut sheets = Sheets::new(sheets)?;
        self.warn(gaps::settle(&mut sheets, schema, &self.mapping, need)?);
        Ok(sheets)
    }

    /// Reads the `columns` of the schema's table number `table` from `source`.
    pub(super) fn sheet(&self, source: &Source, table: usize, keys: &Keys, columns: Vec<Column>) -> Result<Sheet> {
        let (mut source, spec) = (source.clone(), &self.schema().tables[table]);
        if let Some((elements, frame)) = source.frame.as_mut().and_then(|frame| Some((frame.stacked?, frame))) {
            let named = arrays::named(frame, elements, spec, &keys.instance, (&keys.element, &keys.further));
            *frame = named.map_err(|error| error.at(Place::file(&source.path)))?;
            for (parameter, amount) in self.schema().parameters.iter().zip(&self.mapping.sources) {
                if let Amount::Column(heading) = amount {
                    frame.rename(&parameter.name, heading);
                }
            }
        }
        Sheet::read(&source, spec, keys, columns, self.task.budget())
    }

    /// The true parameters of `instance`.
    pub(super) fn truth(&self, sheets: &Sheets, instance: usize) -> Result<Vec<Vec<f64>>> {
        let parameters = self.schema().parameters.iter().zip(&self.mapping.sources);
        parameters
            .map(|(own, source)| read_parameter(&sheets.0[own.table], sheets.rows(instance, own.table), own, source))
            .collect()
    }

    pub fn instances(&self, sheets: &Sheets, instances: &[usize], layout: &Layout) -> Result<Vec<Instance>> {
        let blocks = self.mapping.recipes.iter().zip(layout.blocks());
        let encoders =
            blocks.map(|(recipe, predicted)| Ok((recipe.parameter.table, Encoder::new(recipe, predicted, sheets)?)));
        let encoders: Vec<(usize, Encoder<'_>)> = encoders.collect::<Result<_>>()?;
        for (table, encoder) in &encoders {
            self.warn(encoder.warnings(instances.iter().flat_map(|&instance| sheets.rows(instance, *table)).copied()));
        }
        try_map(instances.par_iter(), |&instance| {
            self.task.budget().check()?;
            let features = encoders.iter().map(|(table, encoder)| encoder.encode(sheets.rows(instance, *table)));
            let (name, features) = (sheets.name(instance), features.collect::<Result<_>>()?);
            Ok(Instance { name, truth: self.truth(sheets, instance)?, features })
        })
    }

    /// The features of `block` for each of `instances`, where row r has the feature `name` of row `swap[r]`.
    pub fn swapped_features(
        &self,
        (sheets, instances): (&Sheets, &[usize]),
        (layout, block): (&Layout, usize),
        swap: (&str, &[usize]),
    ) -> Result<Vec<Features>> {
        let recipe = &self.mapping.recipes[block];
        let encoder = Encoder::new(recipe, &layout.blocks()[block], sheets)?.swapping(swap);
        try_map(instances.par_iter(), |&instance| encoder.encode(sheets.rows(instance, recipe.parameter.table)))
    }

    /// `instance` with its true parameters, and no features.
    pub fn bare_instance(&self, sheets: &Sheets, instance: usize) -> Result<Instance> {
        let truth = self.truth(sheets, instance)?;
        let features = self.mapping.recipes.iter().map(|own| Array2::zeros((truth[own.position].len(), 0))).collect();
        Ok(Instance::new(sheets.name(instance), truth, features))
    }

    /// The data set of such `instances`.
    pub fn bare_dataset(&self, sheets: &Sheets, instances: Vec<Instance>) -> Result<Dataset> {
        let blocks = self.mapping.recipes.iter().map(|own| Predicted::new(&own.parameter.name, [""; 0])).collect();
        self.dataset(sheets, instances, &Arc::new(Layout::new(self.schema(), blocks)?))
    }

    /// Solves the `instances` of `sheets` for their true optima.
    pub fn dataset(&self, sheets: &Sheets, instances: Vec<Instance>, layout: &Arc<Layout>) -> Result<Dataset> {
        let file = sheets.0[0].table.path();
        let data = Dataset::with_layout(&self.task, layout, instances)
            .map_err(|error| self.file.locate(error).at(Place::file(file)))?;
        let pointless = "every true optimum is zero, so no decision matters; check the problem's settings";
        self.warn(
            data.optima().iter().all(|&optimum| optimum == 0.0).then(|| format!("{}: {pointless}", file.display())),
        );
        Ok(data)
    }
}
