//! Instances with their true optima, against which another tool's predictions are scored again and again.

use itertools::Itertools;
use rayon::prelude::*;

use crate::data::{Dataset, Values};
use crate::error::{Error, Result};
use crate::io::{Need, Part, Project, Selection};
use crate::limits::MAGNITUDE;
use crate::parallel::try_map;
use crate::problem::Loss;
use crate::train::Slopes;

/// A built-in solver's work on up to so many predictions is over sooner than other threads could take it up.
const QUICK: usize = 10_000;

/// A data set whose predictions come in the order of its table.
///
/// Those of a batch of instances are a list for each predicted parameter. A list has one instance after the other, and
/// an instance's rows as the table has them.
pub struct Truths {
    data: Dataset,
    /// For each predicted parameter and instance, its rows: their numbers in the table, and their places in the instance.
    rows: Vec<Vec<Vec<(usize, usize)>>>,
}

impl Truths {
    /// Reads `part` of the project's data, and solves it.
    pub fn load(project: &Project, part: Part) -> Result<Self> {
        // An instance that was left out would shift the numbers of the others.
        let (loader, Selection { sheets, instances }) = (&project.loader, project.select(part, Need::Truth)?);
        if let Some((sheet, lack)) = instances.iter().find_map(|&instance| sheets.lack(instance)) {
            return Err(lack.error(sheet, ""));
        }
        let bare = try_map(instances.par_iter(), |&instance| loader.bare_instance(&sheets, instance))?;
        let rows = loader.mapping.recipes.iter().map(|recipe| {
            let mut rows = vec![Vec::new(); instances.len()];
            if recipe.parameter.per_instance {
                rows.iter_mut().enumerate().for_each(|(at, own)| own.push((at, 0)));
            } else {
                let in_order = sheets.file_order(recipe.parameter.table, &instances).enumerate();
                in_order.for_each(|(row, (_, at, place))| rows[at].push((row, place)));
            }
            rows
        });
        Ok(Self { rows: rows.collect(), data: loader.bare_dataset(&sheets, bare)?.under(project.task().budget()) })
    }

    /// The instances, in the order in which the table first has them.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// For each instance, the numbers of the table's rows that `block` has predictions for, and their true values.
    pub fn rows(&self, block: usize) -> impl Iterator<Item = Vec<(usize, f64)>> {
        let position = self.data.layout().parameters()[block];
        let each = self.rows[block].iter().zip(self.data.instances());
        each.map(move |(rows, own)| rows.iter().map(|&(row, place)| (row, own.truth[position][place])).collect())
    }

    /// Whether the calling thread should itself do the work on a batch of these `lists`.
    pub fn is_quick(&self, lists: &[Vec<f64>]) -> bool {
        !self.data.task().is_slow() && lists.iter().map(Vec::len).sum::<usize>() <= QUICK
    }

    /// The `lists` of predictions for `batch`, in the solver's order.
    pub fn values(&self, batch: &[usize], lists: &[Vec<f64>]) -> Result<Values> {
        if batch.is_empty() || batch.iter().any(|&at| at >= self.data.len()) || lists.len() != self.rows.len() {
            return Err(Error::input("expected some of the instances, and predictions for each unknown parameter"));
        }
        let mut values = vec![Vec::new(); batch.len()];
        for ((rows, list), block) in self.rows.iter().zip(lists).zip(self.data.layout().blocks()) {
            let (name, count) = (&block.name, batch.iter().map(|&at| rows[at].len()).sum::<usize>());
            if list.len() != count {
                return Err(Error::input(format!(
                    "there are {} predictions for {count} values of `{name}`",
                    list.len()
                )));
            }
            let mut list = list.iter();
            for (&at, blocks) in batch.iter().zip(&mut values) {
                let mut own = vec![0.0; rows[at].len()];
                rows[at].iter().zip(&mut list).for_each(|(&(_, place), &value)| own[place] = value);
                if let Some(value) = own.iter().find(|value| value.is_nan() || value.abs() > MAGNITUDE) {
                    let instance = &self.data.instances()[at].name;
                    return Err(Error::input(format!("instance {instance}: a prediction of `{name}` is {value:e}")));
                }
                blocks.push(own);
            }
        }
        Ok(Values(values))
    }

    /// The post-hoc regret of each instance of `batch`.
    pub fn regrets(&self, batch: &[usize], lists: &[Vec<f64>]) -> Result<Vec<f64>> {
        let (data, Values(values)) = (&self.data, self.values(batch, lists)?);
        let one = |(&at, values): (&usize, &Vec<Vec<f64>>)| {
            let instance = &data.instances()[at];
            let predicted = data.layout().complete(instance, |block| Ok(values[block].clone()))?;
            let outcome = data.task().outcome(predicted, &instance.truth, data.optima()[at], Loss::PostHoc);
            Ok(outcome.map_err(|error| error.within(format_args!("instance {}", instance.name)))?.regret())
        };
        if self.is_quick(lists) {
            batch.iter().zip(&values).map(one).collect()
        } else {
            try_map(batch.par_iter().zip(&values), one)
        }
    }

    /// The gradient of `loss`, in the form of `lists`.
    pub fn gradient(&self, loss: &mut Slopes, batch: &[usize], lists: &[Vec<f64>]) -> Result<Vec<Vec<f64>>> {
        let mut slopes = self.values(batch, lists)?.0.into_iter().map(|blocks| blocks.concat()).collect_vec();
        loss.differentiate(batch, &mut slopes)?;
        let mut gradient = lists.iter().map(|list| Vec::with_capacity(list.len())).collect_vec();
        for (&at, slopes) in batch.iter().zip(&slopes) {
            let mut first = 0;
            for (rows, list) in self.rows.iter().zip(&mut gradient) {
                list.extend(rows[at].iter().map(|&(_, place)| slopes[first + place]));
                first += rows[at].len();
            }
        }
        Ok(gradient)
    }
}
