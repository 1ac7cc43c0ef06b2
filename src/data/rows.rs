//! A data set as regressions see it.

use ndarray::{Array1, Array2};

use super::{Dataset, Predicted};
use crate::error::Result;
use crate::parallel::abandonable;

impl Dataset {
    /// Runs `work`, which is about as much as a regression and cannot look at the budget, but waits for it only as
    /// long as that lasts.
    pub(crate) fn regress<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> Result<T> {
        let operations = |(block, predicted): (usize, &Predicted)| {
            let rows: usize = self.instances().iter().map(|instance| instance.features[block].rows().len()).sum();
            let width = predicted.width() as f64;
            rows as f64 * width * (width + 40.0) + 200.0 * predicted.groups() as f64 * width.powi(3)
        };
        // This many take a tenth of a second or so.
        if self.layout().blocks().iter().enumerate().map(operations).sum::<f64>() < 3e8 {
            return Ok(work(self));
        }
        let data = self.clone();
        abandonable(self.budget(), move || work(&data))
    }

    /// All true values of the parameter that `block` predicts.
    pub(crate) fn truths(&self, block: usize) -> Array1<f64> {
        let position = self.layout().parameters()[block];
        self.instances().iter().flat_map(|instance| &instance.truth[position]).copied().collect()
    }

    /// For each set of coefficients of `block`, the rows that use it.
    pub(crate) fn rows(&self, block: usize) -> Vec<Rows> {
        let (predicted, position) = (&self.layout().blocks()[block], self.layout().parameters()[block]);
        let mut groups: Vec<(Vec<f64>, Vec<f64>, Vec<usize>)> = vec![Default::default(); predicted.groups()];
        let share =
            self.instances().iter().map(|instance| instance.truth[position].len()).sum::<usize>() / groups.len();
        groups.iter_mut().for_each(|group| group.0.reserve(share * predicted.features.len()));
        for (at, instance) in self.instances().iter().enumerate() {
            let features = &instance.features[block];
            for (row, (values, &target)) in features.rows().zip(&instance.truth[position]).enumerate() {
                let group = &mut groups[predicted.group(features, row)];
                group.0.extend_from_slice(values);
                group.1.push(target);
                group.2.push(at);
            }
        }
        let rows = |(features, targets, instances): (Vec<f64>, Vec<f64>, _)| Rows {
            features: Array2::from_shape_vec((targets.len(), predicted.features.len()), features).expect("whole rows"),
            targets: targets.into(),
            instances,
        };
        groups.into_iter().map(rows).collect()
    }
}

/// A regression's view of the data.
pub(crate) struct Rows {
    pub features: Array2<f64>,
    pub targets: Array1<f64>,
    /// The instance that each row comes from, in increasing order.
    pub instances: Vec<usize>,
}
