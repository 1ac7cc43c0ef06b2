//! Which way the smoothed regret falls, from two solves of each instance.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::data::{Dataset, Instance};
use crate::error::{ErrorKind, Result};
use crate::model::LinearModel;
use crate::problem::{Loss, lift};

/// The noise on each prediction, in its block's unit.
const NOISE: f64 = 0.7;
/// Under a linear objective: that noise, and the shares of its error by which each prediction moves towards the truth.
const JITTER: f64 = 0.1;
const PUSH: [f64; 2] = [0.6, -0.3];
/// The instances whose gains one thread sums at a time.
const BATCH: usize = 64;

/// How much the regret of `data` falls with each coefficient of `model`, up to a factor.
pub(super) fn gains(data: &Dataset, model: &LinearModel, units: &[f64], seed: u64) -> Result<LinearModel> {
    let (layout, is_linear) = (data.layout(), data.is_linear());
    let by_prediction = data.map(|at, instance| {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(at as u64);
        let mut noise = Vec::new();
        for (&position, unit) in layout.parameters().iter().zip(units) {
            noise.extend(instance.truth[position].iter().map(|_| if random.random() { *unit } else { -unit }));
        }
        let predicted = layout.parameters_of(model, instance)?;
        match is_linear {
            true => by_decisions(data, instance, predicted, &noise),
            false => by_regrets(data, at, predicted, &noise),
        }
    })?;
    let sum = |(instances, gains): (&[std::sync::Arc<Instance>], &[Vec<f64>])| {
        let mut sum = LinearModel::zero(layout);
        for (instance, gains) in instances.iter().zip(gains) {
            let rows = instance.features.iter().enumerate().flat_map(|(block, features)| layout.sets(block, features));
            for ((set, features), &gain) in rows.zip(gains).filter(|own| *own.1 != 0.0) {
                let (intercept, slopes) = sum.coefficients_mut()[set].split_last_mut().expect("a set has an intercept");
                slopes.iter_mut().zip(features).for_each(|(own, feature)| *own += gain * feature);
                *intercept += gain;
            }
        }
        sum
    };
    let sums: Vec<LinearModel> =
        data.instances().par_chunks(BATCH).zip(by_prediction.par_chunks(BATCH)).map(sum).collect();
    Ok(sums.iter().fold(LinearModel::zero(layout), |all, own| all.moved(1.0, own)))
}

/// `parameters`, with `change` of each prediction's place, its value and its true value added to it.
fn changed(
    data: &Dataset,
    instance: &Instance,
    parameters: &[Vec<f64>],
    change: impl Fn(usize, f64, f64) -> f64,
) -> Vec<Vec<f64>> {
    let (mut changed, mut places) = (parameters.to_vec(), 0..);
    for &position in data.layout().parameters() {
        for ((value, &truth), place) in changed[position].iter_mut().zip(&instance.truth[position]).zip(&mut places) {
            *value += change(place, *value, truth);
        }
    }
    changed
}

/// Each prediction's gain: the noise on it, times how much lower the regret is with all the noise than against it.
fn by_regrets(data: &Dataset, at: usize, predicted: Vec<Vec<f64>>, noise: &[f64]) -> Result<Vec<f64>> {
    let instance = &data.instances()[at];
    let [with, against] = [1.0, -1.0].map(|side| {
        let noisy = changed(data, instance, &predicted, |place, _, _| side * NOISE * noise[place]);
        data.task().outcome(noisy, &instance.truth, data.optima()[at], Loss::PostHoc)
    });
    let gain = against?.regret() - with?.regret();
    Ok(noise.iter().map(|noise| gain.copysign(gain * noise)).collect())
}

/// The same for a linear objective, where the gain is how the decision changes as the predictions move towards the
/// truth (Gupta and Huang, 2024). That is far less noisy.
fn by_decisions(data: &Dataset, instance: &Instance, predicted: Vec<Vec<f64>>, noise: &[f64]) -> Result<Vec<f64>> {
    let [nearer, further] = PUSH.map(|push| {
        let moved =
            changed(data, instance, &predicted, |place, value, truth| JITTER * noise[place] + push * (truth - value));
        data.task().answer(&lift(&moved), data.layout().parameters())
    });
    let sign = data.task().schema().sense.sign();
    match nearer.and_then(|nearer| Ok((nearer, further?))) {
        Ok((nearer, further)) => Ok(nearer.amounts.iter().zip(further.amounts).map(|(a, b)| sign * (b - a)).collect()),
        // An unbounded program has no decision, but the truth is on the safe side.
        Err(error) if error.kind() == ErrorKind::Infeasible => {
            let errors =
                data.layout().parameters().iter().flat_map(|&own| instance.truth[own].iter().zip(&predicted[own]));
            Ok(errors.zip(noise).map(|((truth, value), unit)| (truth - value) / unit.abs()).collect())
        }
        Err(error) => Err(error),
    }
}
