//! Instances with their true optima, and plain evaluation on them.

use std::sync::Arc;

use rayon::prelude::*;

use super::{Evaluation, Features, Folds, Instance, Layout, Predicted, Predictions, Values};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::parallel::try_map;
use crate::problem::{Along, Loss, Outcome, Role, Task};

/// An instance without a plan counts as this many times all the optima and true values of its data set together.
const WORST: f64 = 1e4;

/// Instances of a [`Task`] whose true parameters are known. Clones and subsets share the instances.
#[derive(Clone)]
pub struct Dataset {
    task: Task,
    layout: Arc<Layout>,
    instances: Vec<Arc<Instance>>,
    /// They are NaN if the time ran out before all were found.
    optima: Vec<f64>,
}

impl Dataset {
    /// Checks `instances` and solves each for its true optimum.
    pub fn new(task: &Task, predicted: Vec<Predicted>, instances: Vec<Instance>) -> Result<Self> {
        Self::with_layout(task, &Arc::new(Layout::new(task.schema(), predicted)?), instances)
    }

    /// As [`new`](Self::new), for further instances of a layout that exists. If the time of the task's budget runs out
    /// first, regressions can still be fitted to the result, but nothing can be scored on it.
    pub fn with_layout(task: &Task, layout: &Arc<Layout>, instances: Vec<Instance>) -> Result<Self> {
        let mut predicted = layout.parameters().iter().map(|&position| &task.schema().parameters[position]);
        if let Some(constraint) = predicted.find(|parameter| parameter.role == Role::Constraint && !task.corrects()) {
            return Err(Error::input(format!("predicting `{}` needs a correction", constraint.name)));
        }
        if instances.is_empty() {
            return Err(Error::input("there are no instances"));
        }
        let (optima, instances) = (vec![0.0; instances.len()], instances.into_iter().map(Arc::new).collect());
        let data = Self { task: task.under(&Budget::default()), layout: layout.clone(), instances, optima };
        let optima = data.map(|_, instance| {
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
        Self { task: self.task.under(budget), ..self.clone() }
    }

    /// The same instances, for a search: predictions that leave one without a plan are the worst there are, and no error.
    pub(crate) fn lenient(&self) -> Self {
        let values = self.instances.iter().flat_map(|instance| instance.truth.iter().flatten());
        let size: f64 = values.chain(&self.optima).map(|value| value.abs()).sum();
        self.lenient_at(WORST * size.max(1.0))
    }

    /// The same, where such predictions have the regret `worst`.
    pub(crate) fn lenient_at(&self, worst: f64) -> Self {
        Self { task: self.task.lenient(worst), ..self.clone() }
    }

    /// When work on it must stop.
    pub fn budget(&self) -> &Budget {
        self.task.budget()
    }

    /// The instances at `positions`, which may repeat. There must be at least one.
    pub fn subset(&self, positions: impl IntoIterator<Item = usize>) -> Self {
        let (instances, optima) = positions.into_iter().map(|at| (self.instances[at].clone(), self.optima[at])).unzip();
        Self { task: self.task.clone(), layout: self.layout.clone(), instances, optima }
    }

    /// At `most` so many instances, evenly spread over all.
    pub(crate) fn thinned(&self, most: usize) -> Self {
        self.subset((0..self.len()).step_by(self.len().div_ceil(most)))
    }

    /// The same instances under another `layout` of the same parameters, with the `features` of each one's blocks.
    pub(crate) fn with_features(
        &self,
        layout: &Arc<Layout>,
        features: impl Fn(usize, &Instance, usize) -> Features + Sync,
    ) -> Result<Self> {
        let instances = self.map(|at, instance| {
            self.budget().check()?;
            let features = (0..layout.blocks().len()).map(|block| features(at, instance, block)).collect();
            Ok(Arc::new(Instance { name: instance.name.clone(), truth: instance.truth.clone(), features }))
        })?;
        Ok(Self { layout: layout.clone(), instances, ..self.clone() })
    }

    /// The same instances and features, for models that all have an intercept.
    pub(crate) fn with_intercepts(&self) -> Self {
        let blocks = self.layout.blocks().iter().map(|block| Predicted { intercept: true, ..block.clone() });
        Self { layout: self.layout.with_blocks(blocks.collect()), ..self.clone() }
    }

    /// The instances outside `fold`, and those in it. If either would be empty, both are all the instances.
    pub fn split(&self, folds: &Folds, fold: usize) -> (Self, Self) {
        match folds.split(fold) {
            (rest, own) if rest.is_empty() || own.is_empty() => (self.clone(), self.clone()),
            (rest, own) => (self.subset(rest), self.subset(own)),
        }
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

    /// What the problem gives along a line of predictions.
    pub fn along(&self) -> Along {
        self.task.along(self.layout.parameters())
    }

    /// Whether the objective is linear in all that is predicted.
    pub(crate) fn is_linear(&self) -> bool {
        self.layout.parameters().iter().all(|&position| self.task.schema().parameters[position].role == Role::Linear)
    }

    /// Whether `block` predicts a parameter of the constraints.
    pub(crate) fn is_constraint(&self, block: usize) -> bool {
        self.task.schema().parameters[self.layout.parameters()[block]].role == Role::Constraint
    }

    /// Makes all the `predictions`, so that they need not be made again.
    pub fn values(&self, predictions: &dyn Predictions) -> Result<Values> {
        let blocks = 0..self.layout.blocks().len();
        self.map(|at, instance| blocks.clone().map(|block| predictions.of(at, instance, block)).collect()).map(Values)
    }

    /// Decides, corrects and scores every instance.
    pub fn outcomes(&self, predictions: &dyn Predictions, loss: Loss) -> Result<Vec<Outcome>> {
        self.map(|at, instance| {
            let predicted = self.layout.complete(instance, |block| predictions.of(at, instance, block))?;
            self.task.outcome(predicted, &instance.truth, self.optima[at], loss)
        })
    }

    /// The post-hoc regret of `predictions`, and what goes with it.
    pub fn evaluate(&self, predictions: &dyn Predictions) -> Result<Evaluation> {
        Ok(Evaluation::of(&self.outcomes(predictions, Loss::PostHoc)?))
    }

    /// Runs `work` on all instances in parallel. The results keep their order.
    pub(crate) fn map<T: Send>(&self, work: impl Fn(usize, &Instance) -> Result<T> + Sync) -> Result<Vec<T>> {
        self.map_some(0..self.len(), work)
    }

    /// The same, on the instances at `positions`.
    pub(crate) fn map_some<T: Send>(
        &self,
        positions: impl IntoParallelIterator<Item = usize, Iter: IndexedParallelIterator>,
        work: impl Fn(usize, &Instance) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        if self.optima[0].is_nan() {
            return Err(Error::new(ErrorKind::TimeLimit, "the time limit passed before the true optima were found"));
        }
        let one = |at: usize| {
            let instance = &self.instances[at];
            work(at, instance).map_err(|error| error.within(format_args!("instance {}", instance.name)))
        };
        try_map(positions.into_par_iter(), one)
    }
}
