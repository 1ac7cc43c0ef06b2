//! One run of training: what a method is given, and where it reports.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::ridge::{Strengths, ridge_on};
use super::{CacheRecords, Effort, Search, Step, StopReason};
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::model::{LinearModel, Model};

/// Sees each step and the model after it, and may end the run. Its time does not count as training time.
pub type Hook<'a> = &'a mut (dyn FnMut(&Step, &Model) -> ControlFlow<()> + 'a);

/// One run of training. It stops when the budget of its data runs out.
pub struct Run<'a> {
    pub(super) data: Dataset,
    pub(super) valid: Option<Dataset>,
    pub(super) init: Option<LinearModel>,
    pub(super) seed: u64,
    hook: Option<Hook<'a>>,
    started: Instant,
    in_hook: Duration,
    pub(super) report: Report,
}

/// What a method has said of its run so far.
#[derive(Clone, Default)]
pub(super) struct Report {
    pub start: Option<LinearModel>,
    pub starts_at_ridge: bool,
    /// What the method `margin` would give, if this run came by it.
    pub margin: Option<LinearModel>,
    pub latest: Option<Model>,
    pub history: Vec<Step>,
    pub stop_reason: Option<StopReason>,
    pub search: Option<Search>,
    pub effort: Option<Effort>,
    pub records: Option<CacheRecords>,
}

impl<'a> Run<'a> {
    /// A run that trains on `data`.
    pub fn on(data: &Dataset) -> Self {
        let (started, in_hook, report) = (Instant::now(), Duration::ZERO, Report::default());
        Self { data: data.clone(), valid: None, init: None, seed: 0, hook: None, started, in_hook, report }
    }

    /// Gives it data on which to choose settings. Without any, methods that need some hold out training data.
    pub fn validated(self, valid: Option<&Dataset>) -> Self {
        Self { valid: valid.cloned(), ..self }
    }

    /// Gives it the model to start from.
    pub fn starting_from(self, init: Option<LinearModel>) -> Self {
        Self { init, ..self }
    }

    /// Shows each step to `hook`.
    pub fn watched(self, hook: Hook<'a>) -> Self {
        Self { hook: Some(hook), ..self }
    }

    /// The data to train on.
    pub fn data(&self) -> &Dataset {
        &self.data
    }

    /// The data on which to choose settings.
    pub fn valid(&self) -> Option<&Dataset> {
        self.valid.as_ref()
    }

    /// The seed of all random choices.
    pub fn seed(&self) -> u64 {
        self.seed
    }

    /// The model to start from: the user's, or else ridge of the given `strength` or a cross-validated one. A strength
    /// that is not used is taken away.
    pub fn start(&mut self, strength: &mut Option<f64>) -> Result<LinearModel> {
        Ok(self.start_and_strengths(strength)?.0)
    }

    /// The same, with the strengths if it is ridge.
    pub(super) fn start_and_strengths(
        &mut self,
        strength: &mut Option<f64>,
    ) -> Result<(LinearModel, Option<Strengths>)> {
        strength.take_if(|_| self.init.is_some());
        let (start, strengths) = match self.init.clone() {
            Some(init) => (init, None),
            None => {
                let (model, strengths) = ridge_on(&self.data, &Strengths::all(&self.data, *strength), |_, own| own)?;
                (model, Some(strengths))
            }
        };
        self.report.starts_at_ridge = self.init.is_none();
        Ok((self.report.start.insert(start).clone(), strengths))
    }

    /// Notes a step and the `model` after it, which is the result if the run is cut short before the next.
    pub fn record(&mut self, step: Step, model: impl Into<Model>) -> Result<()> {
        let seconds = self.started.elapsed().saturating_sub(self.in_hook).as_secs_f64();
        self.replay(Step { seconds, ..step }, Some(model.into()))
    }

    /// Says why training ends. Without this, the method has simply finished.
    pub fn stop(&mut self, reason: StopReason) {
        self.report.stop_reason = Some(reason);
    }

    /// Notes a step that has its own time. Only a run that is not watched can do without its model.
    pub(super) fn replay(&mut self, step: Step, model: Option<Model>) -> Result<()> {
        let called = Instant::now();
        let ends = self.hook.as_mut().zip(model.as_ref()).is_some_and(|(hook, model)| hook(&step, model).is_break());
        self.in_hook += called.elapsed();
        self.report.history.push(step);
        self.report.latest = model;
        if ends { Err(Error::new(ErrorKind::Interrupted, "the hook ended the run")) } else { Ok(()) }
    }

    pub(super) fn is_watched(&self) -> bool {
        self.hook.is_some()
    }
}
