//! A regressor for each predicted parameter, or for each of its elements.

use std::sync::Arc;

use rayon::prelude::*;

use crate::budget::Budget;
use crate::data::{Dataset, Rows};
use crate::error::Result;
use crate::model::{Model, Regressor, Regressors, Tree};
use crate::train::{Run, StopReason};

/// `fit` gets the rows of the run's data, the same parameter's or element's rows in each of the `others`, and the
/// `budget`. If that runs out, `fit` may return what it has.
pub(super) fn fit_each<const N: usize>(
    run: &mut Run<'_>,
    budget: &Budget,
    others: [Dataset; N],
    fit: impl Fn(Rows, [Rows; N], &Budget) -> Result<Regressor> + Send + Sync + 'static,
) -> Result<Model> {
    let own = budget.clone();
    let blocks = run.data().regress(move |data| {
        let one = |(rows, others): (Rows, _)| match rows.features.is_empty() {
            true => Ok(Arc::new(Regressor::Trees(vec![Tree::leaf(rows.targets.mean().unwrap_or(0.0))]))),
            false => fit(rows, others, &own).map(Arc::new),
        };
        let block = |block: usize| {
            let mut others = others.each_ref().map(|other| other.rows(block).into_iter());
            let with_others = |rows| (rows, others.each_mut().map(|groups| groups.next().expect("one layout")));
            data.rows(block).into_iter().map(with_others).collect::<Vec<_>>().into_par_iter().map(one).collect()
        };
        (0..data.layout().blocks().len()).map(block).collect::<Result<_>>()
    })??;
    run.stop(budget.check().map_or_else(StopReason::from_error, |()| Ok(StopReason::Finished))?);
    Ok(Model::Regressors(Regressors::new(run.data().layout(), blocks)))
}
