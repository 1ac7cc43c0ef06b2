//! Decisions for new data, as a table under the user's own names.

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashSet;
use serde_json::{Map, Value};

use super::plans::{self, Attempt};
use crate::data::{Instance, Predictor};
use crate::error::Result;
use crate::formats::{CsvWriter, Source};
use crate::io::{Files, Loader, Need, Part, Project, Selection, Sheets, predicted_heading};
use crate::model::Model;
use crate::parallel::try_map;
use crate::problem::{Owner, Schema};
use crate::problems::Amount;

/// A row for each element of the data, in the order of its files, or for each variable of each plan.
pub struct Decisions {
    /// The headings of the names, and those of the numbers.
    headings: (Vec<String>, Vec<String>),
    chosen: Selection,
    /// For each predicted parameter, its table and its position in the schema.
    predicted: Vec<(usize, usize)>,
    /// Each instance's predicted parameters and decision.
    instances: Vec<(Vec<Vec<f64>>, Attempt)>,
    schema: Schema,
    revealed: bool,
    /// Whether some instance could not be decided or scored, so that a column says which.
    has_status: bool,
}

/// Predicts and decides for each instance of `part`. Those with all their true parameters are scored too.
pub fn decide(project: &Project, model: &Model, part: Part) -> Result<Decisions> {
    decide_in(&project.loader, model, project.select(part, Need::ToDecide)?)
}

/// The same, for each instance in `files`.
pub(crate) fn decide_files(project: &Project, model: &Model, files: &Files<Source>) -> Result<Decisions> {
    let sheets = project.loader.read(files, Need::ToDecide)?;
    decide_in(&project.loader, model, Selection { instances: (0..sheets.len()).collect(), sheets })
}

/// For each predicted parameter, its prediction in each row of `part`. Only the features are read.
pub fn predict(project: &Project, model: &Model, part: Part) -> Result<Vec<Vec<f64>>> {
    let (loader, Selection { sheets, instances: chosen }) = (&project.loader, project.select(part, Need::ToPredict)?);
    let instances = whole_instances(loader, &sheets, &chosen, model)?;
    let column = |block: usize| {
        let predict = |instance: &Option<Instance>| {
            loader.task.budget().check()?;
            instance.as_ref().map_or(Ok(vec![f64::NAN]), |own| model.predict(block, &own.features[block]))
        };
        let values = try_map(instances.par_iter(), predict)?;
        let rows = sheets.file_order(loader.mapping.recipes[block].parameter.table, &chosen);
        Ok(rows.map(|(_, instance, place)| value_at(&values[instance], place)).collect())
    };
    (0..loader.mapping.recipes.len()).map(column).collect()
}

/// Each of the `chosen` instances, unless it lacks something.
fn whole_instances(loader: &Loader, sheets: &Sheets, chosen: &[usize], model: &Model) -> Result<Vec<Option<Instance>>> {
    let is_whole = |instance: &usize| sheets.lack(*instance).is_none();
    let mut whole =
        loader.instances(sheets, &chosen.iter().copied().filter(is_whole).collect_vec(), model.layout())?.into_iter();
    Ok(chosen.iter().map(|instance| is_whole(instance).then(|| whole.next()).flatten()).collect())
}

fn decide_in(loader: &Loader, model: &Model, chosen: Selection) -> Result<Decisions> {
    let (sheets, recipes) = (&chosen.sheets, &loader.mapping.recipes);
    let instances = whole_instances(loader, sheets, &chosen.instances, model)?;
    let decided = try_map(instances.par_iter(), |instance| {
        let Some(instance) = instance else {
            return Ok((vec![vec![f64::NAN]; loader.schema().parameters.len()], Attempt::incomplete(loader.schema())));
        };
        let predicted = model.layout().parameters_of(model, instance)?;
        let decided = Attempt::new(&loader.task, &predicted, instance);
        let named = |error: crate::Error| loader.file.locate(error.within(format_args!("instance {}", instance.name)));
        Ok((predicted, decided.map_err(named)?))
    })?;
    let failed = instances
        .iter()
        .zip(&decided)
        .filter_map(|(one, (_, own))| Some((own.status, &one.as_ref()?.name, own.cause.as_ref()?)));
    for (status, group) in &failed.sorted_by_key(|failure| failure.0).chunk_by(|failure| failure.0) {
        let group = group.collect_vec();
        let (count, (_, first, cause)) = (group.len(), group[0]);
        loader.warn([format!("{count} instance(s) are marked `{status}`, such as `{first}`: {cause}")]);
    }
    let instances = instances.into_iter().flatten().collect_vec();
    let has_some = |instance: &&Instance| {
        recipes.iter().any(|recipe| instance.truth[recipe.position].iter().any(|value| !value.is_nan()))
    };
    let partial = instances
        .iter()
        .filter(|instance| !instance.is_revealed())
        .filter(has_some)
        .map(|instance| &instance.name)
        .collect_vec();
    loader.warn(partial.first().map(|first| {
        format!(
            "{} instance(s), such as `{first}`, have only some of their true values, and are not scored",
            partial.len()
        )
    }));

    let first = &sheets.0[0];
    let keys = first.keys.instance.iter().map(|heading| first.table.names(heading).heading.clone());
    let elements = sheets.0.iter().flat_map(|sheet| sheet.naming()).map(|cells| cells.heading.clone()).collect_vec();
    let predictions = recipes.iter().filter_map(|recipe| match &loader.mapping.sources[recipe.position] {
        Amount::Column(heading) => Some(predicted_heading(heading)),
        Amount::Number(_) => None,
    });
    let (decision, revealed) = (&loader.schema().decision, instances.iter().any(Instance::is_revealed));
    let scores = [format!("corrected_{decision}"), "penalty".into(), "regret".into()].into_iter().filter(|_| revealed);
    let has_status = decided.iter().any(|(_, attempt)| attempt.status != plans::OK);
    let mut headings: (Vec<String>, Vec<String>) = match loader.schema().variables() {
        Some(_) => {
            let numbers = plans::NUMBERS.map(String::from).into_iter().take(if revealed { usize::MAX } else { 1 });
            (keys.chain(plans::NAMES.map(String::from)).collect(), numbers.collect())
        }
        None => {
            let names = keys.chain(elements).chain(has_status.then(|| plans::NAMES[0].into()));
            (names.collect(), predictions.chain([decision.clone()]).chain(scores).collect())
        }
    };
    // One of the user's headings may be the same as one of ours, which comes later.
    let mut taken = FxHashSet::default();
    for heading in headings.0.iter_mut().chain(&mut headings.1) {
        while !taken.insert(heading.clone()) {
            heading.push('_');
        }
    }
    let predicted = recipes.iter().map(|recipe| (recipe.parameter.table, recipe.position)).collect();
    Ok(Decisions {
        headings,
        chosen,
        predicted,
        instances: decided,
        schema: loader.schema().clone(),
        revealed,
        has_status,
    })
}

/// A parameter of the whole instance has one value for all its rows.
fn value_at(values: &[f64], place: usize) -> f64 {
    values[place.min(values.len() - 1)]
}

impl Decisions {
    /// The headings of the columns of names, and those of the columns of numbers.
    pub fn headings(&self) -> (&[String], &[String]) {
        (&self.headings.0, &self.headings.1)
    }

    /// The decision in each row of the first table, or one plan after the other.
    pub fn amounts(&self) -> Vec<f64> {
        if self.schema.variables().is_some() {
            return self.instances.iter().flat_map(|(_, attempt)| attempt.decided.amounts.clone()).collect();
        }
        let rows = self.chosen.sheets.file_order(0, &self.chosen.instances);
        rows.map(|(row, instance, place)| self.amount(&self.instances[instance].1.decided.amounts, row, place))
            .collect()
    }

    /// The one of `amounts` in `row` of the first table. A flow is counted in the direction in which that row has its edge.
    fn amount(&self, amounts: &[f64], row: usize, place: usize) -> f64 {
        let two_way =
            self.schema.tables[0].fields.as_ref().filter(|own| own.owner == Owner::Undirected && !self.schema.binary);
        let from = two_way
            .and_then(|fields| Some((&fields.elements.get(place)?[0], self.chosen.sheets.0[0].naming().next()?)));
        let amount = value_at(amounts, place);
        if from.is_some_and(|(own, cells)| own != cells.name(row)) { 0.0 - amount } else { amount }
    }

    /// Calls `visit` with each row's names and numbers. Cells that do not apply are empty or NaN.
    pub fn each_row(&self, mut visit: impl FnMut(&[&str], &[f64])) {
        if self.schema.variables().is_none() {
            return self.each_element(visit);
        }
        for (&instance, (_, attempt)) in self.chosen.instances.iter().zip(&self.instances) {
            let key = self.chosen.sheets.key(instance).iter().map(String::as_str);
            attempt.each_row(&self.schema, |names, numbers| {
                visit(&key.clone().chain(names).collect_vec(), &numbers[..self.headings.1.len()]);
            });
        }
    }

    fn each_element(&self, mut visit: impl FnMut(&[&str], &[f64])) {
        let (mut names, mut numbers, mut begun) = (Vec::new(), Vec::new(), vec![false; self.instances.len()]);
        for table in 0..self.chosen.sheets.0.len() {
            for (row, instance, place) in self.chosen.sheets.file_order(table, &self.chosen.instances) {
                names.clear();
                names.extend(self.chosen.sheets.key(self.chosen.instances[instance]).iter().map(String::as_str));
                for (other, sheet) in self.chosen.sheets.0.iter().enumerate() {
                    names.extend(sheet.naming().map(|cells| if other == table { cells.name(row) } else { "" }));
                }
                let (predicted, Attempt { decided, status, .. }) = &self.instances[instance];
                names.extend(self.has_status.then_some(*status));
                let cell = |values: &[f64], own: usize| {
                    if own == table { value_at(values, place) } else { f64::NAN }
                };
                numbers.clear();
                numbers.extend(self.predicted.iter().map(|&(own, position)| cell(&predicted[position], own)));
                let amount = |amounts: &[f64]| if table == 0 { self.amount(amounts, row, place) } else { f64::NAN };
                numbers.push(amount(&decided.amounts));
                if self.revealed {
                    // In an instance's first row alone, so that a column's sum is the total.
                    let is_first = !std::mem::replace(&mut begun[instance], true);
                    let once = |number: f64| if is_first { number } else { f64::NAN };
                    let scores = (decided.revealed.as_ref())
                        .map(|(amounts, outcome)| [amount(amounts), once(outcome.penalty), once(outcome.regret())]);
                    numbers.extend(scores.unwrap_or([f64::NAN; 3]));
                }
                visit(&names, &numbers);
            }
        }
    }

    /// The table as CSV. An instance's penalty and regret stand in its first row.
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
    pub(crate) fn to_json(&self) -> Value {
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
    pub(crate) fn instances(&self) -> usize {
        self.instances.iter().filter(|(_, attempt)| attempt.decided.amounts.iter().all(|own| !own.is_nan())).count()
    }
}
