//! The exact loss of many instances along a line.

use std::sync::atomic::{AtomicUsize, Ordering};

use itertools::Itertools;
use rayon::prelude::*;

use super::passes::construct;
use super::{Dataset, Line, Loss};
use crate::budget::Budget;
use crate::error::{ErrorKind, Result};
use crate::limits;
use crate::model::Instance;
use crate::parallel::try_map;
use crate::piecewise::{Interval, Piecewise};

/// The losses of this many instances are summed at once, while they are still in the processor's cache.
const BATCH: usize = 512;

impl Dataset {
    /// Functions on `window` whose sum is the loss of `instances`.
    pub(super) fn losses_along(
        &self,
        instances: &[usize],
        line: &Line,
        loss: Loss,
        window: Interval,
        budget: &Budget,
    ) -> Result<Vec<Piecewise>> {
        let pieces = AtomicUsize::new(0);
        let one = |at: usize, instance: &Instance| {
            let lines = construct(line, instance);
            let function = self.task().loss_along(&lines, &instance.truth, self.optima()[at], loss, window, budget)?;
            // Small functions cannot reach the limit, and counting them would make the threads wait on each other.
            if function.piece_count() * self.len() > limits::LINE_PIECES {
                let so_far = pieces.fetch_add(function.piece_count(), Ordering::Relaxed);
                limits::check(so_far, limits::LINE_PIECES, "pieces on one line")?;
            }
            Ok(function)
        };
        let each = |instances: &[usize]| self.map(instances.par_iter().copied(), one);
        match instances.len() < 4 * BATCH {
            true => each(instances),
            false => try_map(instances.par_chunks(BATCH), |batch| Ok(Piecewise::sum(&each(batch)?))),
        }
    }

    /// The total post-hoc regret at `gammas`, which are two or more, in increasing order.
    pub(crate) fn losses_at(&self, line: &Line, gammas: &[f64], budget: &Budget) -> Result<Vec<f64>> {
        let (first, last) = (gammas[0], gammas[gammas.len() - 1]);
        // No point may fall on an end of the window.
        let window = Interval::new(first - 1e-6 * (last - first), last + 1e-6 * (last - first));
        let along = |instances: &[usize], budget| self.losses_along(instances, line, Loss::PostHoc, window, budget);
        // The first instance shows which is less work: all the pieces, or a decision at each point.
        let brief = budget.with_pieces(gammas.len());
        let pieces = along(&[0], &brief).and_then(|mut functions| {
            functions.extend(along(&(1..self.len()).collect_vec(), budget)?);
            Ok(Piecewise::sum(&functions).at_each(gammas))
        });
        match pieces {
            Err(error) if error.kind() == ErrorKind::Limit => try_map(gammas.par_iter(), |&gamma| {
                budget.check()?;
                Ok(self.mean_loss(&line.at(gamma), Loss::PostHoc)? * self.len() as f64)
            }),
            losses => losses,
        }
    }
}

#[cfg(test)]
mod tests {
    use ndarray::Array2;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::exact::Task;
    use crate::model::{LinearModel, Predicted};
    use crate::problem::PerElement;
    use crate::problems::knapsack::{Heaviest, Knapsack};

    #[test]
    fn few_points_and_many_get_the_loss_of_plain_evaluation() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let mut draw = || (0..16).map(|_| random.random_range(1.0..9.0)).collect_vec();
        let instance = |name: usize| {
            let features = Array2::from_shape_vec((16, 1), draw()).unwrap();
            Instance::new(name, vec![draw(), draw(), vec![25.0]], vec![features])
        };
        let task = Task::corrected(Knapsack, Heaviest, PerElement::fixed(2.0));
        let data = Dataset::new(&task, vec![Predicted::new("weight", ["x"])], (0..5).map(instance).collect()).unwrap();
        let line = Line::coordinate(&LinearModel::from_fn(data.layout(), |_| 1.0), 0);
        for points in [3, 500] {
            let gammas = (0..points).map(|point| 0.1 + f64::from(point) / f64::from(points)).collect_vec();
            for (&gamma, total) in gammas.iter().zip(data.losses_at(&line, &gammas, &Budget::default()).unwrap()) {
                assert!((total - 5.0 * data.mean_loss(&line.at(gamma), Loss::PostHoc).unwrap()).abs() < 1e-9);
            }
        }
    }
}
