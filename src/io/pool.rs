//! A project's files, read once and split in any way.

use std::sync::Arc;

use itertools::Itertools;

use super::Loader;
use super::sheets::Sheets;
use crate::data::{Dataset, Layout};
use crate::error::Result;
use crate::problem::Role;

/// A project's data.
#[derive(Clone)]
#[non_exhaustive]
pub struct Splits {
    /// The data to train on.
    pub train: Dataset,
    /// The data on which methods choose their settings.
    pub valid: Option<Dataset>,
    /// The data to report on.
    pub test: Option<Dataset>,
    /// Which instances of the training file `holdout` made the test data.
    pub held_out: Option<HeldOut>,
}

/// The instances that `holdout` takes from the end of the training file.
#[derive(Clone, Debug, serde::Serialize)]
#[non_exhaustive]
pub struct HeldOut {
    /// How many there are.
    pub instances: usize,
    /// The name of the first.
    pub first: String,
    /// The name of the last.
    pub last: String,
    /// Whether they are the latest by date, and not the last in the file.
    pub by_date: bool,
}

/// The instances of a project's training file, numbered in the file's order, beside its other files.
pub(crate) struct Pool<'a> {
    pub(super) loader: &'a Loader,
    pub train: Sheets,
    pub(super) valid: Option<Sheets>,
    pub(super) test: Option<Sheets>,
}

impl Pool<'_> {
    /// Trains on the instances `train` and tests on `test` or, if that is empty, on the project's test file.
    pub fn split<'a>(&'a self, train: &[usize], test: &[usize]) -> Result<Splits> {
        let (loader, schema) = (self.loader, self.loader.schema());
        self.train.0[0].check_long(&schema.tables[0])?;
        let sorted = self.train.whole(train.iter().copied())?;
        let blocks =
            loader.mapping.recipes.iter().map(|recipe| recipe.learn(&self.train, &sorted)).collect::<Result<_>>();
        let layout = blocks.and_then(|blocks| Layout::new(schema, blocks));
        let layout = Arc::new(layout.map_err(|error| loader.file.locate(error.under("predict")))?);

        let [valid, listed] =
            [&self.valid, &self.test].map(|sheets| sheets.as_ref().map(|all| (all, Vec::from_iter(0..all.len()))));
        let test = if test.is_empty() { listed } else { Some((&self.train, test.to_vec())) };
        // All are read before any is solved, so that a start can be fitted even if the time runs out in solving.
        let read = |(sheets, chosen): (&'a Sheets, Vec<usize>)| {
            Ok((sheets, loader.instances(sheets, &sheets.whole(chosen)?, &layout)?))
        };
        let (train, valid, test) =
            (read((&self.train, sorted))?, valid.map(read).transpose()?, test.map(read).transpose()?);
        let solve = |(sheets, instances)| loader.dataset(sheets, instances, &layout);
        let train = solve(train)?;
        loader.warn(nothing_to_learn(&train));
        Ok(Splits { train, valid: valid.map(solve).transpose()?, test: test.map(solve).transpose()?, held_out: None })
    }
}

/// A warning for each unknown objective whose elements all get the same prediction.
fn nothing_to_learn(data: &Dataset) -> Vec<String> {
    let layout = data.layout();
    let warning = |(block, &position): (usize, &usize)| {
        let (predicted, parameter) = (&layout.blocks()[block], &data.task().schema().parameters[position]);
        let rows = || data.instances().iter().map(|instance| instance.features[block].rows());
        let blind = matches!(parameter.role, Role::Linear | Role::Objective)
            && predicted.elements.is_none()
            && rows().any(|rows| rows.len() > 1);
        (blind && rows().all(|mut rows| rows.all_equal())).then(|| {
            let name = &predicted.name;
            format!("no feature of `{name}` varies within an instance, so shared coefficients cannot tell its elements apart; set per_element = true under [predict.{name}]")
        })
    };
    layout.parameters().iter().enumerate().filter_map(warning).collect()
}
