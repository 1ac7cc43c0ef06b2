//! Ridge through a power link, and the choice of that link.

use ndarray::Array1;
use rayon::prelude::*;

use super::ridge::{Strengths, ridge_on};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::{LinearModel, Link};
use crate::parallel::try_map;

const POWERS: [f64; 7] = [0.7, 0.5, 1.0 / 3.0, 0.25, 0.2, 0.125, 0.0];
/// Where some target is not positive, the floor lies this many standard deviations below the least.
const CLEARANCE: f64 = 0.01;
/// The ceiling lies this many times as far above the floor as the largest target.
const HEADROOM: f64 = 4.0;
/// A sample may have this many instances for each coefficient of an element.
const ENOUGH: usize = 20;

/// For each block, the link under which ridge has the least absolute error, if that is less than `plain` ridge has.
/// They are compared on a `sample` of so many instances, or more for a wide model.
pub(super) fn fit_links(
    data: &Dataset,
    plain: &LinearModel,
    strengths: &Strengths,
    sample: usize,
) -> Result<Vec<Option<Link>>> {
    let blocks = 0..data.layout().blocks().len();
    let logs: Vec<Link> = blocks.clone().map(|block| logarithm(&data.truths(block))).collect();
    let width = data.layout().blocks().iter().map(|block| block.width()).max().unwrap_or(1);
    let data = &data.thinned(sample.max(ENOUGH * width));
    let errors = try_map(POWERS.into_par_iter(), |power| {
        let links: Vec<Link> = logs.iter().map(|&log| Link { power, ..log }).collect();
        let model = ridge_through(data, strengths, links.iter().copied().map(Some).collect())?.0;
        let each = |(block, link): (usize, Link)| {
            (
                absolute_error(data, block, model.all_predictions(data, block).mapv(|value| link.target(value))),
                Some(link),
            )
        };
        Ok(links.into_iter().enumerate().map(each).collect::<Vec<_>>())
    })?;
    let best = |block: usize| {
        let linear = (absolute_error(data, block, plain.all_predictions(data, block)), None);
        errors.iter().map(|own| own[block]).fold(linear, |best, own| if own.0 < best.0 { own } else { best }).1
    };
    Ok(blocks.map(best).collect())
}

/// [`ridge_on`] each block's targets as its link gives them. A block without one keeps its targets.
pub(super) fn ridge_through(
    data: &Dataset,
    strengths: &Strengths,
    links: Vec<Option<Link>>,
) -> Result<(LinearModel, Strengths)> {
    ridge_on(data, strengths, move |block, target| links[block].map_or(target, |link| link.linked(target)))
}

/// The total for the `predictions` of `block` in all of `data`.
pub(super) fn absolute_error(data: &Dataset, block: usize, predictions: Array1<f64>) -> f64 {
    (predictions - data.truths(block)).abs().sum()
}

/// The logarithm, shifted so that it takes all of `targets`.
fn logarithm(targets: &Array1<f64>) -> Link {
    let (least, most) =
        (targets.fold(f64::INFINITY, |a, &b| a.min(b)), targets.fold(f64::NEG_INFINITY, |a, &b| a.max(b)));
    let clearance = (CLEARANCE * targets.std(0.0)).max(1e-9 * least.abs()).max(f64::MIN_POSITIVE);
    let floor = if least > 0.0 { 0.0 } else { least - clearance };
    let unit = (targets.mean().unwrap_or(0.0) - floor).max(clearance);
    Link { power: 0.0, floor, unit, ceiling: floor + HEADROOM * (most - floor) }
}
