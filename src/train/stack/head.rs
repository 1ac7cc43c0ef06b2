//! The head: its search, and the choice between it and the linear model.

use std::ops::ControlFlow;

use super::mix::Mix;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::{Base, LinearModel, Model, Stack};
use crate::train::ridge::{Strengths, ridge_on};
use crate::train::smooth::{Fitted, Regrets, Smooth, Starts};
use crate::train::{Run, Step};

/// The standard errors by which the linear model, or the stack, must win on held-out data to stand alone.
const EVIDENCE: (f64, f64) = (1.0, 2.0);

/// A stack whose head is still to be found.
pub(super) struct Headless {
    pub stack: Stack,
    /// The run's data as the head sees it. The training data has the bases' out-of-fold predictions.
    pub train: Dataset,
    pub valid: Option<Dataset>,
    pub mixes: Vec<Mix>,
}

impl Headless {
    /// The better of the stack and the `linear` model or, if neither is clearly better, their mean.
    pub fn train(&self, run: &mut Run<'_>, smooth: &mut Smooth, linear: Fitted) -> Result<Model> {
        let head = self.search(run, smooth, &linear.model)?;
        let on_all = |model: &LinearModel, train: &Dataset, valid: Option<&Dataset>| {
            Regrets::of([train].into_iter().chain(valid).map(|part| (part, model)))
        };
        let (own, other) = match (head.held_out, linear.held_out) {
            (Some(own), Some(other)) if own.match_up(&other) => (own, other),
            _ => (
                on_all(&head.model, &self.train, self.valid.as_ref())?,
                on_all(&linear.model, run.data(), run.valid())?,
            ),
        };
        let chosen = match self.stack.head_like(&linear.model) {
            _ if other.beat(&own, EVIDENCE.0) => None,
            // Under a linear objective a better prediction seldom fails to carry over.
            Some(_) if self.train.is_linear() => Some(head.model),
            Some(like) if !own.beat(&other, EVIDENCE.1) => Some(like.moved(0.5, &head.model.moved(-1.0, &like))),
            None if !own.beat(&other, 0.0) => None,
            _ => Some(head.model),
        };
        let Some(stack) = chosen.map(|head| self.stack.under(head)) else { return Ok(linear.model.into()) };
        // The search saw out-of-fold predictions, and the finished bases may leave another instance without a plan.
        let may_fail = run.data().task().was_lenient();
        Ok(if may_fail && Regrets::of([(run.data(), &stack)])?.fails {
            linear.model.into()
        } else {
            Model::Stack(stack)
        })
    }

    /// Its rounds follow those of `run`. Until the head is known to be better, the `linear` model is their result.
    fn search(&self, run: &mut Run<'_>, smooth: &mut Smooth, linear: &LinearModel) -> Result<Fitted> {
        let (seed, first) = (run.seed(), run.report.history.last().map_or(0, |last| last.round + 1));
        let mut hook = |step: &Step, _: &Model| {
            let recorded = run.record(Step { round: first + step.round, ..step.clone() }, linear.clone());
            if recorded.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        let mut inner = Run::on(&self.train).validated(self.valid.as_ref()).watched(&mut hook);
        inner.seed = seed;
        let head = smooth.descend(&mut inner, &self.starts()?)?;
        run.report.stop_reason = { inner }.report.stop_reason;
        Ok(head)
    }

    /// The mix of the bases alone, and ridge on all that the head reads.
    fn starts(&self) -> Result<Starts> {
        let (mut mixed, mut spreads) = (self.stack.head().clone(), Vec::new());
        for (block, Mix { weights, .. }) in self.mixes.iter().enumerate() {
            let (bases, own) = (&self.stack.bases(block).each, mixed.block_mut(block));
            let first = own.len() - 1 - bases.len();
            own[first..][..weights.len()].copy_from_slice(weights);
            spreads.push(bases.iter().position(|base| matches!(base, Base::Spread(_))).map(|place| first + place));
        }
        let (ridge, strengths) = ridge_on(&self.train, &Strengths::all(&self.train, None), |_, target| target)?;
        let mut starts = Starts::new(vec![mixed.clone(), ridge], move |part| {
            Ok(vec![mixed.clone(), ridge_on(part, &strengths, |_, target| target)?.0])
        });
        starts.spreads = spreads;
        Ok(starts)
    }
}
