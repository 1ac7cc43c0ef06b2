//! More instances to learn a linear objective from, where a regression through a power link decides far better than a
//! linear model.
//!
//! The regression needs few instances, as it sees every true value. The search needs many, as it sees only decisions.
//! So the regression serves as a teacher: its predictions stand in for the true values of blends of the real instances.

use ndarray::Array2;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::pace::has_plenty;
use crate::data::{Dataset, Features, Instance, Predicted, Predictor};
use crate::error::{ErrorKind, Result};
use crate::model::{LinearModel, Link};
use crate::train::power::{absolute_error, fit_links, ridge_through};
use crate::train::ridge::Strengths;

/// A teacher needs this many instances for each coefficient of an element.
const FEWEST: usize = 5;
/// The instances on which errors are compared.
const SAMPLE: usize = 100;
/// There are so many lessons, unless they would have more than so many features in all. There are never fewer than
/// real instances.
const LESSONS: (usize, usize) = (1_000, 4_000_000);
/// The shares of three instances in a blend. They add up to one, and so do their squares, which gives the blends'
/// features the means and covariances of the real ones.
const SHARES: [f64; 3] = [2.0 / 3.0, 2.0 / 3.0, -1.0 / 3.0];

/// Each block's link for a teacher of `data`, if one may help. `plain` is ridge, and `strengths` suit a link.
pub(super) fn links(data: &Dataset, plain: &LinearModel, strengths: &Strengths) -> Result<Option<Vec<Option<Link>>>> {
    // A link needs an intercept, and a slow solver has no solves to spare for lessons.
    let suits = |own: &Predicted| own.intercept && own.elements.is_some() && data.len() >= FEWEST * own.width();
    let is_wanted = data.is_linear() && !data.task().is_slow() && !has_plenty(data);
    if !(is_wanted && data.layout().blocks().iter().all(suits) && can_blend(data)) {
        return Ok(None);
    }
    let links = fit_links(data, plain, strengths, SAMPLE)?;
    Ok(links.iter().any(Option::is_some).then_some(links))
}

/// Whether all instances have the same elements and the same known parameters, on which the features might depend.
fn can_blend(data: &Dataset) -> bool {
    let first = &data.instances()[0];
    let known = || (0..first.truth.len()).filter(|position| !data.layout().parameters().contains(position));
    data.instances().iter().all(|own| {
        known().all(|position| own.truth[position] == first.truth[position])
            && own.features.iter().zip(&first.features).all(|(own, first)| own.owners().eq(first.owners()))
    })
}

pub(super) struct Teacher {
    model: LinearModel,
    links: Vec<Option<Link>>,
    /// Each block's least true value. One below that may be no valid input, such as a negative cost on a cycle.
    least: Vec<f64>,
}

impl Teacher {
    pub fn fit(data: &Dataset, links: &[Option<Link>], strengths: &Strengths) -> Result<Self> {
        let (model, _) = ridge_through(data, strengths, links.to_vec())?;
        let least = (0..links.len()).map(|block| data.truths(block).into_iter().fold(f64::INFINITY, f64::min));
        Ok(Self { model, links: links.to_vec(), least: least.collect() })
    }

    /// Whether it has under half the absolute error of `other` on `data`. That is far less noisy than a gain in regret.
    pub fn halves_error(&self, other: &LinearModel, data: &Dataset) -> bool {
        let data = &data.thinned(SAMPLE);
        (0..self.links.len()).all(|block| {
            let own = self.model.all_predictions(data, block).mapv(|value| self.target(block, value));
            absolute_error(data, block, own) < absolute_error(data, block, other.all_predictions(data, block)) / 2.0
        })
    }

    fn target(&self, block: usize, value: f64) -> f64 {
        self.links[block].map_or(value, |link| link.target(value)).max(self.least[block])
    }

    /// Blends of the instances of `data`, unless the solver cannot solve them all.
    pub fn lessons(&self, data: &Dataset, random: &mut ChaCha8Rng) -> Result<Option<Dataset>> {
        let lesson = |_| {
            let parts = SHARES.map(|share| (share, &data.instances()[random.random_range(0..data.len())]));
            let blended = |(block, like): (usize, &Features)| {
                let mut values = Array2::zeros(like.values().dim());
                parts.iter().for_each(|(share, part)| values.scaled_add(*share, part.features[block].values()));
                like.with_values(values)
            };
            let first = parts[0].1;
            let features = first.features.iter().enumerate().map(blended).collect();
            let blend = Instance { name: format!("{} (blended)", first.name), truth: first.truth.clone(), features };
            Ok(Instance { truth: data.layout().parameters_of(self, &blend)?, ..blend })
        };
        let count = LESSONS.0.min(LESSONS.1 / data.layout().coefficient_count()).max(data.len());
        let lessons = (0..count).map(lesson).collect::<Result<_>>()?;
        match Dataset::with_layout(&data.task().under(&data.budget().rough()), data.layout(), lessons) {
            Err(error) if matches!(error.kind(), ErrorKind::Input | ErrorKind::Limit | ErrorKind::Infeasible) => {
                Ok(None)
            }
            lessons => Ok(Some(lessons?.under(data.budget()))),
        }
    }
}

impl Predictor for Teacher {
    fn predict(&self, block: usize, features: &Features) -> Result<Vec<f64>> {
        Ok(self.model.predictions(block, features).map(|value| self.target(block, value)).collect())
    }
}
