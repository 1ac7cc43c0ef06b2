//! Chooses the settings that the user left open, by trying them on validation data.

use std::time::Instant;

use itertools::iproduct;
use ordered_float::OrderedFloat;
use rayon::prelude::*;

use super::attempt::{Attempt, Descent, Ground};
use super::surrogate::{Start, Surrogate, open, spreads};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::Model;
use crate::train::adam::{Adam, hold_out};
use crate::train::{Effort, Run, Step, StopReason, Trainer, ranges};

const BATCH: usize = 32;
/// The rates that are tried, in standard deviations of the parameter.
const RATES: [f64; 3] = [0.003, 0.015, 0.075];
/// Without `learning_rate`, the noise of about this many steps is averaged out.
const AVERAGED: usize = 100;

/// A run with its settings, and the steps that wait to be shown if it is the one that is kept.
struct Tried<L> {
    settings: Descent<L>,
    attempt: Attempt,
    steps: Vec<(Step, Option<Model>)>,
}

impl<L: Surrogate> Trainer for Descent<L> {
    const NAME: &str = L::NAME;
    const ABOUT: &str = L::ABOUT;

    fn check(&self) -> Result<()> {
        ranges::count("averaged", self.averaged, ranges::MANY)?;
        ranges::non_negative("strength", self.strength).and(self.adam.check()).and(self.loss.check())
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        L::obstacle(data)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (all, valid, init, seed) = (run.data.clone(), run.valid.clone(), run.init.clone(), run.seed);
        let spreads = spreads(&all);
        let (candidates, keeps_best) = (self.candidates(init.is_some(), spreads[0]), self.adam.keeps_best());
        let (part, held_out) = hold_out(&all, seed);
        let ground = |data, valid| candidates[0].ground(data, valid, init.as_ref(), &spreads, seed);
        let mut tally = Tally { watched: run.is_watched(), effort: Effort::default(), cut_short: None };

        let (kept, repeats) = match (&candidates[..], &valid) {
            ([only], _) if valid.is_some() || !keeps_best => {
                let attempt = only
                    .attempt(&ground(&all, valid.as_ref().filter(|_| keeps_best))?, &mut |step, model| {
                        run.record(step, model)
                    })?;
                tally.add(&attempt);
                (Tried { settings: only.clone(), attempt, steps: Vec::new() }, true)
            }
            (_, Some(valid)) => (tally.choose(&candidates, &ground(&all, Some(valid))?)?, true),
            (_, None) => {
                let first = tally.choose(&candidates, &ground(&part, Some(&held_out))?)?;
                match ground(&all, keeps_best.then_some(&all)).and_then(|ground| tally.refit(&first, &all, &ground)) {
                    Ok(refit) => refit.map_or((first, false), |refit| (refit, true)),
                    Err(error) => {
                        tally.cut_short = Some(StopReason::from_error(error)?);
                        (first, false)
                    }
                }
            }
        };

        let Tried { settings, attempt: Attempt { start, model, end, records, .. }, steps } = kept;
        *self = settings;
        self.strength.take_if(|_| self.start != Some(Start::Ridge));
        if repeats {
            // With these, a run goes straight to the same model.
            (self.adam.epochs, self.adam.keep_best) = (Some(end.kept_epoch), Some(false));
        }
        // The work is done, so the hook has nothing left to end.
        steps.into_iter().for_each(|(step, model)| _ = run.replay(step, model));
        run.stop(tally.cut_short.unwrap_or(end.stop_reason));
        (run.report.start, run.report.records) = (Some(start), records);
        run.report.effort = Some(Effort { kept_epoch: end.kept_epoch, ..tally.effort });
        Ok(model.into())
    }
}

impl<L: Surrogate> Descent<L> {
    /// These settings, with each combination of those that they leave open.
    fn candidates(&self, has_init: bool, spread: f64) -> Vec<Self> {
        // A rate that is given is for plain Adam, as the papers run it.
        let is_plain = self.adam.learning_rate.is_some();
        let scales = self.scale_targets.unwrap_or(!is_plain);
        let rates = open(self.adam.learning_rate, &RATES.map(|rate| if scales { rate } else { rate * spread }));
        let starts = match self.start {
            _ if has_init => vec![None],
            None if !is_plain => L::STARTS.iter().copied().map(Some).collect(),
            start => vec![start.or(Some(Start::Random))],
        };
        let candidate = |(learning_rate, loss, start)| Self {
            adam: Adam { learning_rate, batch: self.adam.batch.or(Some(BATCH)), ..self.adam.clone() },
            scale_targets: Some(scales),
            averaged: self.averaged.or(Some(if is_plain { 1 } else { AVERAGED })),
            strength: self.strength,
            start,
            loss,
        };
        iproduct!(rates, self.loss.candidates(spread), starts).map(candidate).collect()
    }
}

/// Makes runs, and adds up their work.
struct Tally {
    watched: bool,
    effort: Effort,
    cut_short: Option<StopReason>,
}

impl Tally {
    fn add(&mut self, Attempt { end, solver_calls, .. }: &Attempt) {
        self.effort.runs += 1;
        self.effort.epochs += end.epochs;
        self.effort.solver_calls += solver_calls;
        self.cut_short = self.cut_short.or(Some(end.stop_reason).filter(|reason| reason.is_cut_short()));
    }

    /// The run of `candidates` that does best on the validation data.
    fn choose<L: Surrogate>(&mut self, candidates: &[Descent<L>], ground: &Ground<'_>) -> Result<Tried<L>> {
        let try_out = |settings: &Descent<L>| {
            let (started, mut steps) = (Instant::now(), Vec::new());
            let attempt = settings.attempt(ground, &mut |step, model| {
                steps.push((
                    Step { seconds: started.elapsed().as_secs_f64(), ..step },
                    self.watched.then(|| model.into()),
                ));
                Ok(())
            })?;
            Ok(Tried { settings: settings.clone(), attempt, steps })
        };
        let mut runs = Vec::new();
        for result in candidates.par_iter().map(try_out).collect::<Vec<Result<_>>>() {
            match result {
                Err(error) if !runs.is_empty() => self.cut_short = Some(StopReason::from_error(error)?),
                tried => runs.push(tried.inspect(|tried| self.add(&tried.attempt))?),
            }
        }
        Ok(runs.into_iter().min_by_key(|tried| tried.attempt.end.loss.map(OrderedFloat)).expect("there are candidates"))
    }

    /// The `first` run again, on `all` the data. Epochs and runs differ by chance, so where the best epoch is kept,
    /// that is the best on all the data, and there is none if the first run's model is better still.
    fn refit<L: Surrogate>(
        &mut self,
        first: &Tried<L>,
        all: &Dataset,
        ground: &Ground<'_>,
    ) -> Result<Option<Tried<L>>> {
        let (mut settings, keeps_best) = (first.settings.clone(), first.settings.adam.keeps_best());
        (settings.adam.epochs, settings.adam.keep_best) = (Some(first.attempt.end.epochs), Some(keeps_best));
        let to_beat = keeps_best.then(|| L::validate(all, &first.attempt.model)).transpose()?;
        let mut refit = self.choose(&[settings], ground)?;
        refit.steps.iter_mut().for_each(|(step, _)| step.loss = step.valid_loss.take());
        refit.attempt.end.stop_reason = first.attempt.end.stop_reason;
        Ok((self.cut_short.is_none() && refit.attempt.end.loss <= to_beat).then_some(refit))
    }
}
