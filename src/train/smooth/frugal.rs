//! The search for a slow solver with unknowns in its constraints, or without a linear objective.
//!
//! The level and the scale of the predictions are most of the gain, so they come first. In each round after that, one
//! half of the instances points out a direction, and the other half says how far it holds.

use ndarray::Array1;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::directions::{Direction, decorrelated};
use super::search::root_mean_square;
use super::staggered::least;
use crate::data::{Dataset, Folds, Layout};
use crate::error::Result;
use crate::model::{LinearModel, ModelLine};
use crate::problem::{Loss, Outcome, dot};
use crate::train::{Run, Step, StopReason};

// Distances are in units of the start's root mean square error.

/// That error counts as at least this share of the size of the truth.
const LEAST_ERROR: f64 = 1e-3;
/// The solves of each instance for the level, before the rounds and after them, and for a round's step.
const LEVEL_SOLVES: (usize, usize) = (6, 4);
const STEP_SOLVES: usize = 4;
/// The distance between one instance's points in a search for the level, if it were the only instance.
const LEVEL_SPACING: f64 = 2.2;
/// How many windows that search tries while the best is at an end. Each is twice as wide as the last.
const WINDOWS: usize = 6;
/// The noise on each prediction that shows the way downhill.
const NOISE: f64 = 0.6;
/// How far the first step may go, and any step at least.
const REACH: (f64, f64) = (0.5, 0.1);
/// The rounds end after so many in a row whose steps were a trifle.
const PATIENCE: usize = 4;
const TRIFLE: f64 = 0.01;
/// The fewest and the most rounds that are allowed by default.
const ROUNDS: (usize, usize) = (12, 48);
/// The standard errors by which the rounds must beat the level alone. They have seen the data, so it takes several.
const EVIDENCE: f64 = 2.0;

struct Frugal {
    data: Dataset,
    model: LinearModel,
    /// For each block, the root mean square error of the start, which is the unit of all steps.
    errors: Vec<f64>,
    directions: Vec<Direction>,
    /// How far the next step may go, in those units.
    reach: f64,
    /// The solves since the last step was recorded.
    solves: usize,
}

impl Frugal {
    /// Moves along `direction` to the best γ in `window`, and returns that.
    fn step(&mut self, data: &Dataset, direction: &LinearModel, window: [f64; 2], solves: usize) -> Result<f64> {
        let gamma = least(data, &ModelLine::through(&self.model, direction.clone()), window, solves)?;
        self.model = self.model.moved(gamma, direction);
        self.solves += solves * data.len();
        Ok(gamma)
    }

    /// Searches `reach` units to each side along `direction`, and further while the best is at an end.
    fn settle(&mut self, direction: &LinearModel, mut reach: f64, solves: usize) -> Result<()> {
        for _ in 0..WINDOWS {
            if self.step(&self.data.clone(), direction, [-reach, reach], solves)?.abs() < 0.99 * reach {
                break;
            }
            reach *= 2.0;
        }
        Ok(())
    }

    /// The direction that raises all predictions of `block` by one unit: by the intercepts, or else by the scale.
    fn level(&self, block: usize) -> LinearModel {
        let predicted = &self.data.layout().blocks()[block];
        if !predicted.intercept {
            return self.in_units(block, self.only(block));
        }
        let mut level = LinearModel::zero(self.data.layout());
        level.block_mut(block).chunks_mut(predicted.width()).for_each(|set| set[set.len() - 1] = self.errors[block]);
        level
    }

    /// The model's `block` alone.
    fn only(&self, block: usize) -> LinearModel {
        let mut own = LinearModel::zero(self.data.layout());
        own.block_mut(block).copy_from_slice(self.model.block(block));
        own
    }

    /// `direction`, at the length at which it moves the predictions of `block` by one unit.
    fn in_units(&self, block: usize, mut direction: LinearModel) -> LinearModel {
        let factor = self.errors[block] / root_mean_square(&direction.all_predictions(&self.data, block));
        direction.block_mut(block).iter_mut().for_each(|own| *own *= if factor.is_finite() { factor } else { 0.0 });
        direction
    }

    /// The direction in which the regret of `data` falls, from a mirrored pair of noisy predictions for each instance.
    fn downhill(&self, data: &Dataset, seed: u64) -> Result<LinearModel> {
        let layout = data.layout();
        let slopes = data.map(|at, instance| {
            let mut random = ChaCha8Rng::seed_from_u64(seed);
            random.set_stream(at as u64);
            let mut pair = [layout.parameters_of(&self.model, instance)?, Vec::new()];
            pair[1] = pair[0].clone();
            let mut signs = Vec::new();
            for (&position, error) in layout.parameters().iter().zip(&self.errors) {
                for element in 0..pair[0][position].len() {
                    let sign = if random.random() { 1.0 } else { -1.0 };
                    pair[0][position][element] += sign * NOISE * error;
                    pair[1][position][element] -= sign * NOISE * error;
                    signs.push(sign);
                }
            }
            let [above, below] =
                pair.map(|own| data.task().outcome(own, &instance.truth, data.optima()[at], Loss::PostHoc));
            let fall = below?.regret() - above?.regret();
            Ok(Vec::from_iter(signs.into_iter().map(|sign| sign * fall)))
        })?;
        let mut raw = LinearModel::zero(layout);
        for (instance, slopes) in data.instances().iter().zip(slopes) {
            let rows = instance.features.iter().enumerate().flat_map(|(block, features)| layout.sets(block, features));
            for ((set, features), slope) in rows.zip(slopes) {
                let own = &mut raw.coefficients_mut()[set];
                own.iter_mut().zip(features.iter().chain([&1.0])).for_each(|(own, feature)| *own += slope * feature);
            }
        }
        // In decorrelated directions, so that the features' units and offsets do not matter.
        let mut downhill = LinearModel::zero(layout);
        for direction in &self.directions {
            direction.add_to(&mut downhill, direction.slope_of(&raw) * self.errors[direction.block]);
        }
        let sizes = self.errors.iter().enumerate();
        let sizes = sizes.map(|(block, error)| root_mean_square(&downhill.all_predictions(data, block)) / error);
        let sizes: Vec<f64> = sizes.collect();
        let size = dot(&sizes, &sizes).sqrt();
        Ok(LinearModel::zero(layout).moved(if size > 0.0 { size.recip() } else { 0.0 }, &downhill))
    }

    /// One round. Returns whether it has moved the model by more than a trifle.
    fn round(&mut self, seed: u64) -> Result<bool> {
        let (pointing, checking) = self.data.split(&Folds::shuffled(self.data.len(), 2, seed), 0);
        let direction = self.downhill(&pointing, seed)?;
        self.solves += 2 * pointing.len();
        let gamma = self.step(&checking, &direction, [0.0, self.reach], STEP_SOLVES)?;
        self.reach = (self.reach / 2.0 + gamma).max(REACH.1);
        Ok(gamma > TRIFLE)
    }

    /// Sets each block's level, from so many `solves` of each instance. The fewer the instances, the further apart
    /// their points lie, which leaves a wider margin against the errors of other days.
    fn set_levels(&mut self, solves: usize) -> Result<()> {
        let spacing = LEVEL_SPACING * (self.data.len() as f64).powf(-0.2);
        (0..self.errors.len())
            .try_for_each(|block| self.settle(&self.level(block), spacing * (solves - 2) as f64 / 2.0, solves))
    }

    /// The step of `round`, after which the best model's `regrets` may be known.
    fn report(&mut self, round: usize, regrets: Option<&Array1<f64>>) -> Step {
        let solver_calls = Some(std::mem::take(&mut self.solves) as u64);
        Step { round, loss: regrets.and_then(|regrets| regrets.mean()), solver_calls, ..Step::default() }
    }

    /// Each instance's regret.
    fn regrets(&mut self) -> Result<Array1<f64>> {
        self.solves += self.data.len();
        Ok(self.data.outcomes(&self.model, Loss::PostHoc)?.iter().map(Outcome::regret).collect())
    }
}

/// The most rounds that suit a model of `layout`, unless the settings give a number of passes.
pub(super) fn rounds_for(layout: &Layout) -> usize {
    ((3.0 * (layout.coefficient_count() as f64).sqrt()) as usize).clamp(ROUNDS.0, ROUNDS.1)
}

/// Trains from `start`, for at most so many `rounds`.
pub(super) fn train(run: &mut Run<'_>, start: &LinearModel, rounds: usize) -> Result<LinearModel> {
    let (data, mut random) = (run.data().clone(), ChaCha8Rng::seed_from_u64(run.seed()));
    let error = |block: usize| {
        let truth = data.truths(block);
        let error = root_mean_square(&(start.all_predictions(&data, block) - &truth));
        Some(error.max(LEAST_ERROR * root_mean_square(&truth))).filter(|&error| error > 0.0).unwrap_or(1.0)
    };
    let (errors, directions) = ((0..data.layout().blocks().len()).map(error).collect(), data.regress(decorrelated)?);
    let mut frugal = Frugal { data, model: start.clone(), errors, directions, reach: REACH.0, solves: 0 };
    let mut best = (frugal.regrets()?, start.clone());
    let mean = |regrets: &Array1<f64>| regrets.mean().unwrap_or(0.0);
    if mean(&best.0) == 0.0 {
        return Ok(best.1);
    }

    frugal.set_levels(LEVEL_SOLVES.0)?;
    // Where predictions are nearly perfect, a margin only costs.
    best = Some((frugal.regrets()?, frugal.model.clone())).filter(|own| mean(&own.0) < mean(&best.0)).unwrap_or(best);
    run.record(frugal.report(0, Some(&best.0)), best.1.clone())?;
    run.stop(StopReason::PassLimit);

    let (mut average, mut idle) = (frugal.model.clone(), 0);
    for round in 1..=rounds {
        idle = if frugal.round(random.random())? { 0 } else { idle + 1 };
        // Later rounds count for more.
        average = average.moved(3.0 / (round + 2) as f64, &frugal.model.moved(-1.0, &average));
        if round < rounds && idle < PATIENCE {
            run.record(frugal.report(round, None), best.1.clone())?;
            continue;
        }
        frugal.model = average;
        frugal.set_levels(LEVEL_SOLVES.1)?;
        let regrets = frugal.regrets()?;
        let gains = &best.0 - &regrets;
        // A model that leaves an instance without a plan is replaced by any better one.
        let needed = if frugal.data.task().worst() > Some(mean(&best.0) * gains.len() as f64) { EVIDENCE } else { 0.0 };
        if mean(&gains) > needed * gains.std(0.0) / (gains.len() as f64).sqrt() {
            best = (regrets, frugal.model.clone());
        }
        run.stop(if round < rounds { StopReason::NoValidGain } else { StopReason::PassLimit });
        run.record(frugal.report(round, Some(&best.0)), best.1.clone())?;
        break;
    }
    Ok(best.1)
}
