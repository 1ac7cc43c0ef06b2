//! Which way the smoothed regret falls, from two solves of each instance.

use rand::RngExt;
use rayon::prelude::*;

use super::pace::Probe;
use crate::data::{Dataset, Instance};
use crate::error::{ErrorKind, Result};
use crate::model::LinearModel;
use crate::parallel::random_stream;
use crate::problem::{Loss, lift};

/// The instances whose gains one thread sums at a time.
const BATCH: usize = 64;

/// How much the regret of each instance falls with each prediction of `model`, up to a factor.
fn slopes(data: &Dataset, model: &LinearModel, units: &[f64], probe: Probe, seed: u64) -> Result<Vec<Vec<f64>>> {
    let layout = data.layout();
    data.map(|at, instance| {
        let mut random = random_stream(seed, at as u64);
        let mut noise = Vec::new();
        for (&position, unit) in layout.parameters().iter().zip(units) {
            noise.extend(instance.truth[position].iter().map(|_| if random.random() { *unit } else { -unit }));
        }
        let predicted = layout.parameters_of(model, instance)?;
        match probe.push {
            Some(push) => by_decisions(data, instance, predicted, (&noise, probe.noise), push),
            None => by_regrets(data, at, predicted, (&noise, probe.noise)),
        }
    })
}

/// The same for all of `data`, and for each coefficient.
pub(super) fn gains(
    data: &Dataset,
    model: &LinearModel,
    units: &[f64],
    probe: Probe,
    seed: u64,
) -> Result<LinearModel> {
    let (layout, by_prediction) = (data.layout(), slopes(data, model, units, probe, seed)?);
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
fn by_regrets(data: &Dataset, at: usize, predicted: Vec<Vec<f64>>, (noise, size): (&[f64], f64)) -> Result<Vec<f64>> {
    let instance = &data.instances()[at];
    let [with, against] = [1.0, -1.0].map(|side| {
        let noisy = changed(data, instance, &predicted, |place, _, _| side * size * noise[place]);
        data.task().outcome(noisy, &instance.truth, data.optima()[at], Loss::PostHoc)
    });
    let gain = against?.regret() - with?.regret();
    Ok(noise.iter().map(|noise| gain.copysign(gain * noise)).collect())
}

/// The same for a linear objective, where the gain is how the decision changes as the predictions move towards the
/// truth (Gupta and Huang, 2024). That is far less noisy.
fn by_decisions(
    data: &Dataset,
    instance: &Instance,
    predicted: Vec<Vec<f64>>,
    (noise, size): (&[f64], f64),
    push: [f64; 2],
) -> Result<Vec<f64>> {
    let [nearer, further] = push.map(|push| {
        let moved =
            changed(data, instance, &predicted, |place, value, truth| size * noise[place] + push * (truth - value));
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
