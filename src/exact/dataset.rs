//! Instances with their true optima, and plain evaluation on them.

use std::sync::Arc;

use ndarray::{Array1, Array2};
use rayon::prelude::*;
use serde::Serialize;

use super::{Loss, Outcome, Task};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{Instance, Layout, LinearModel, Predicted, Predictor};
use crate::parallel::{abandonable, try_map};
use crate::problem::Role;

/// Instances of a [`Task`] whose true parameters are known. Clones and subsets share the instances.
#[derive(Clone)]
pub struct Dataset {
    task: Task,
    layout: Arc<Layout>,
    instances: Vec<Arc<Instance>>,
    /// They are NaN if the time ran out before all were found.
    optima: Vec<f64>,
    budget: Budget,
}

/// How a predictor's decisions fare on a [`Dataset`].
#[derive(Clone, Copy, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct Evaluation {
    /// How many instances there are.
    pub instances: usize,
    /// The mean true optimum.
    pub mean_optimum: f64,
    /// The mean post-hoc regret.
    pub mean_regret: f64,
    /// The sum of regrets over the sum of |true optimum|, unless that is zero.
    pub normalized_regret: Option<f64>,
    /// The share of decisions that had to be corrected.
    pub corrected_share: f64,
    /// The part of the mean regret that is penalty.
    pub mean_penalty: f64,
}

impl Evaluation {
    /// Sums up `outcomes`, of which there must be at least one.
    pub fn of(outcomes: &[Outcome]) -> Self {
        let mean =
            |term: fn(&Outcome) -> f64| outcomes.iter().fold(0.0, |sum, one| sum + term(one)) / outcomes.len() as f64;
        let (mean_regret, size) = (mean(Outcome::regret), mean(|outcome| outcome.optimum.abs()));
        Self {
            instances: outcomes.len(),
            mean_optimum: mean(|outcome| outcome.optimum),
            mean_regret,
            normalized_regret: (size > 0.0).then(|| mean_regret / size),
            corrected_share: mean(|outcome| f64::from(outcome.corrected)),
            mean_penalty: mean(|outcome| outcome.penalty),
        }
    }
}

impl Dataset {
    /// Checks `instances` and solves each for its true optimum.
    pub fn new(task: &Task, predicted: Vec<Predicted>, instances: Vec<Instance>) -> Result<Self> {
        Self::with_layout(task, &Arc::new(Layout::new(task.schema(), predicted)?), instances)
    }

    /// As [`new`](Self::new), for further instances of a layout that exists.
    pub fn with_layout(task: &Task, layout: &Arc<Layout>, instances: Vec<Instance>) -> Result<Self> {
        Self::solved_within(task, layout, instances, &Budget::default())
    }

    /// If the time runs out first, regressions can still be fitted to the result, but nothing can be scored on it.
    pub(crate) fn solved_within(
        task: &Task,
        layout: &Arc<Layout>,
        instances: Vec<Instance>,
        budget: &Budget,
    ) -> Result<Self> {
        let mut predicted = layout.parameters().iter().map(|&position| &task.schema().parameters[position]);
        if let Some(constraint) = predicted.find(|parameter| parameter.role == Role::Constraint && !task.corrects()) {
            return Err(Error::input(format!("predicting `{}` needs a correction", constraint.name)));
        }
        if instances.is_empty() {
            return Err(Error::input("there are no instances"));
        }
        let (optima, instances) = (vec![0.0; instances.len()], instances.into_iter().map(Arc::new).collect());
        let data = Self { task: task.clone(), layout: layout.clone(), instances, optima, budget: Budget::default() };
        let optima = data.under(budget).map(0..data.len(), |_, instance| {
            layout.check(task.schema(), instance)?;
            if !instance.is_revealed() {
                return Err(Error::input("a true parameter is missing"));
            }
            task.optimum(&instance.truth)
        });
        match optima {
            Err(error) if error.kind() == ErrorKind::TimeLimit => {
                Ok(Self { optima: vec![f64::NAN; data.len()], ..data })
            }
            optima => Ok(Self { optima: optima?, ..data }),
        }
    }

    /// The same instances, on which all work stops when `budget` runs out.
    pub fn under(&self, budget: &Budget) -> Self {
        Self { budget: budget.clone(), ..self.clone() }
    }

    /// When work on it must stop.
    pub fn budget(&self) -> &Budget {
        &self.budget
    }

    /// Runs `work`, which is about as much as a regression and cannot look at the budget, but waits for it only as
    /// long as that lasts.
    pub(crate) fn regress<T: Send + 'static>(&self, work: impl FnOnce(&Self) -> T + Send + 'static) -> Result<T> {
        let operations = |(block, predicted): (usize, &Predicted)| {
            let rows: usize = self.instances.iter().map(|instance| instance.features[block].rows().len()).sum();
            let width = predicted.width() as f64;
            rows as f64 * width * (width + 40.0) + 200.0 * predicted.groups() as f64 * width.powi(3)
        };
        // This many take a tenth of a second or so.
        if self.layout.blocks().iter().enumerate().map(operations).sum::<f64>() < 3e8 {
            return Ok(work(self));
        }
        let data = self.clone();
        abandonable(&self.budget, move || work(&data))
    }

    /// The instances at `positions`, which may repeat. There must be at least one.
    pub fn subset(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        let (instances, optima) = positions.into_iter().map(|at| (self.instances[at].clone(), self.optima[at])).unzip();
        Self { task: self.task.clone(), layout: self.layout.clone(), instances, optima, budget: self.budget.clone() }
    }

    /// The problem, correction and penalty.
    pub fn task(&self) -> &Task {
        &self.task
    }

    /// What is predicted, and from what.
    pub fn layout(&self) -> &Arc<Layout> {
        &self.layout
    }

    /// The instances.
    pub fn instances(&self) -> &[Arc<Instance>] {
        &self.instances
    }

    /// Each instance's true optimum.
    pub fn optima(&self) -> &[f64] {
        &self.optima
    }

    /// How many instances there are.
    #[expect(clippy::len_without_is_empty, reason = "a data set is never empty")]
    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// Decides, corrects and scores every instance.
    pub fn outcomes(&self, predictor: &dyn Predictor, loss: Loss) -> Result<Vec<Outcome>> {
        self.map(0..self.len(), |at, instance| {
            let predicted = self.layout.parameters_of(predictor, instance)?;
            self.task.outcome(predicted, &instance.truth, self.optima[at], loss)
        })
    }

    /// The post-hoc regret of `predictor`, and what goes with it.
    pub fn evaluate(&self, predictor: &dyn Predictor) -> Result<Evaluation> {
        Ok(Evaluation::of(&self.outcomes(predictor, Loss::PostHoc)?))
    }

    /// The mean `loss` of `predictor`.
    pub fn mean_loss(&self, predictor: &dyn Predictor, loss: Loss) -> Result<f64> {
        Ok(Evaluation::of(&self.outcomes(predictor, loss)?).mean_regret)
    }

    /// Runs `work` on the instances at `positions` in parallel. The results keep their order.
    pub(crate) fn map<T: Send>(
        &self,
        positions: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        work: impl Fn(usize, &Instance) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if self.optima[0].is_nan() {
            return Err(Error::new(ErrorKind::TimeLimit, "the time limit passed before the true optima were found"));
        }
        let one = |at: usize| {
            self.budget.check()?;
            let instance = &self.instances[at];
            work(at, instance).map_err(|error| error.within(format_args!("instance {}", instance.name)))
        };
        try_map(positions.into_par_iter(), one)
    }

    /// All true values of the parameter that `block` predicts.
    pub(crate) fn truths(&self, block: usize) -> Array1<f64> {
        let position = self.layout.parameters()[block];
        self.instances.iter().flat_map(|instance| &instance.truth[position]).copied().collect()
    }

    /// All predictions of `model` for `block`, in the order of [`truths`](Self::truths).
    pub(crate) fn predictions(&self, model: &LinearModel, block: usize) -> Array1<f64> {
        let mut predictions = Vec::new();
        for instance in &self.instances {
            predictions.extend(model.predictions(block, &instance.features[block]));
        }
        predictions.into()
    }

    /// For each set of coefficients of `block`, the rows that use it.
    pub(crate) fn rows(&self, block: usize) -> Vec<Rows> {
        let (predicted, position) = (&self.layout.blocks()[block], self.layout.parameters()[block]);
        let mut groups: Vec<(Vec<f64>, Vec<f64>, Vec<usize>)> = vec![Default::default(); predicted.groups()];
        let share = self.instances.iter().map(|instance| instance.truth[position].len()).sum::<usize>() / groups.len();
        groups.iter_mut().for_each(|group| group.0.reserve(share * predicted.features.len()));
        for (at, instance) in self.instances.iter().enumerate() {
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
