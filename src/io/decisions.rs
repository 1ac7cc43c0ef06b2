//! Decisions for new data, as a table under the user's own names.

use itertools::Itertools;
use rayon::prelude::*;
use serde_json::{Map, Value};

use super::output::CsvWriter;
use super::predictions::predicted_heading;
use super::project::{Need, Project};
use super::settings::Files;
use super::sheet::Sheets;
use crate::error::Result;
use crate::exact::Decided;
use crate::model::{Instance, Predictor};
use crate::problems::Amount;
use crate::training::Model;

/// A row for each element of the data, in the order of its files.
pub struct Decisions {
    /// The headings of the names, and those of the numbers.
    headings: (Vec<String>, Vec<String>),
    sheets: Sheets,
    /// For each predicted parameter, its table and its position in the schema.
    predicted: Vec<(usize, usize)>,
    /// Each instance's predicted parameters and decision.
    instances: Vec<(Vec<Vec<f64>>, Decided)>,
    revealed: bool,
}

impl Project {
    /// Predicts and decides for each instance in `files`. Those with all their true parameters are scored too.
    pub fn decide(&self, model: &Model, files: &Files) -> Result<Decisions> {
        let sheets = self.read(files, Need::ToDecide)?;
        let instances = self.instances(&sheets, &(0..sheets.len()).collect_vec(), model.layout())?;
        let decide = |instance: &Instance| {
            let predicted = model.layout().parameters_of(model as &dyn Predictor, instance)?;
            let decided = self.task().decide(predicted.clone(), instance.is_revealed().then_some(&instance.truth[..]));
            Ok((
                predicted,
                decided.map_err(|error| self.locate(error.within(format_args!("instance {}", instance.name))))?,
            ))
        };
        let decided: Vec<_> = instances.par_iter().map(decide).collect::<Result<_>>()?;
        let has_some = |instance: &&Instance| {
            self.recipes.iter().any(|recipe| instance.truth[recipe.position].iter().any(|value| !value.is_nan()))
        };
        let partial = instances
            .iter()
            .filter(|instance| !instance.is_revealed())
            .filter(has_some)
            .map(|instance| &instance.name)
            .collect_vec();
        self.warn(partial.first().map(|first| {
            format!(
                "{} instance(s), such as `{first}`, have only some of their true values, and are not scored",
                partial.len()
            )
        }));

        let first = &sheets.0[0];
        let keys = first
            .keys
            .instance
            .iter()
            .map(|heading| first.table.names(heading))
            .chain(sheets.0.iter().flat_map(|sheet| sheet.naming()));
        let predictions = self.recipes.iter().filter_map(|recipe| match &self.sources[recipe.position] {
            Amount::Column(heading) => Some(predicted_heading(heading)),
            Amount::Number(_) => None,
        });
        let (decision, revealed) = (&self.schema().decision, instances.iter().any(Instance::is_revealed));
        let scores =
            [format!("corrected_{decision}"), "penalty".into(), "regret".into()].into_iter().filter(|_| revealed);
        let headings = (
            keys.map(|cells| cells.heading.clone()).collect(),
            predictions.chain([decision.clone()]).chain(scores).collect(),
        );
        let predicted = self.recipes.iter().map(|recipe| (recipe.parameter.table, recipe.position)).collect();
        Ok(Decisions { headings, sheets, predicted, instances: decided, revealed })
    }
}

impl Decisions {
    /// Calls `visit` with each row's names and numbers. Cells that do not apply are empty or NaN.
    fn each_row(&self, mut visit: impl FnMut(&[&str], &[f64])) {
        let (mut names, mut numbers) = (Vec::new(), Vec::new());
        for (table, sheet) in self.sheets.0.iter().enumerate() {
            let mut owners = vec![(0, 0); sheet.table.rows()];
            for instance in 0..self.instances.len() {
                self.sheets
                    .rows(instance, table)
                    .iter()
                    .zip(0..)
                    .for_each(|(&row, place)| owners[row] = (instance, place));
            }
            for (row, (instance, place)) in owners.into_iter().enumerate() {
                names.clear();
                names.extend(self.sheets.key(instance).iter().map(String::as_str));
                for (other, sheet) in self.sheets.0.iter().enumerate() {
                    names.extend(sheet.naming().map(|cells| if other == table { cells.name(row) } else { "" }));
                }
                let (predicted, decided) = &self.instances[instance];
                // A parameter of the whole instance has one value for all its rows.
                let cell = |values: &[f64], own: usize| {
                    if own == table { values[place.min(values.len() - 1)] } else { f64::NAN }
                };
                numbers.clear();
                numbers.extend(self.predicted.iter().map(|&(own, position)| cell(&predicted[position], own)));
                numbers.push(cell(&decided.amounts, 0));
                if self.revealed {
                    let scores = decided
                        .revealed
                        .as_ref()
                        .map(|(amounts, outcome)| [cell(amounts, 0), outcome.penalty, outcome.regret()]);
                    numbers.extend(scores.unwrap_or([f64::NAN; 3]));
                }
                visit(&names, &numbers);
            }
        }
    }

    /// The table as CSV. An instance's penalty and regret stand in each of its rows.
    pub fn to_csv(&self) -> Vec<u8> {
        let mut csv = CsvWriter::new(self.headings.0.iter().chain(&self.headings.1));
        self.each_row(|names, numbers| {
            names.iter().for_each(|name| csv.text(name));
            numbers.iter().for_each(|&number| csv.number(number));
            csv.end_row();
        });
        csv.finish()
    }

    /// The table as a list of objects.
    pub fn to_json(&self) -> Value {
        let mut rows = Vec::new();
        self.each_row(|names, numbers| {
            let cells =
                names.iter().map(|&name| Value::from(name)).chain(numbers.iter().map(|&number| Value::from(number)));
            rows.push(Value::from(
                self.headings.0.iter().chain(&self.headings.1).cloned().zip(cells).collect::<Map<_, _>>(),
            ));
        });
        rows.into()
    }

    /// How many instances were decided.
    pub fn instances(&self) -> usize {
        self.instances.len()
    }
}
