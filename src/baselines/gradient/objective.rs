//! The gradients of squared error, SPO+ (Elmachtoub and Grigas) and Blackbox (Vlastelica et al.).

use ndarray::Array1;

use super::cache::Oracle;
use super::{CacheRecords, Gradient};
use crate::error::Result;
use crate::exact::Dataset;
use crate::history::Step;
use crate::method::BlackboxLoss;
use crate::model::LinearModel;

/// The mean squared error of each parameter.
pub(super) struct Mse<'a>(pub &'a Dataset);

impl Gradient for Mse<'_> {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        for (&at, values) in batch.iter().zip(values) {
            let truth =
                self.0.layout().parameters().iter().flat_map(|&position| &self.0.instances()[at].truth[position]);
            values.iter_mut().zip(truth).for_each(|(value, truth)| *value = 2.0 * (*value - truth));
        }
        Ok(())
    }

    /// The two-stage approach never looks at a decision.
    fn validate(&self, valid: &Dataset, model: &LinearModel) -> Result<f64> {
        let errors = |block: usize| valid.predictions(model, block) - valid.truths(block);
        let errors: Array1<f64> = (0..valid.layout().blocks().len()).flat_map(errors).collect();
        Ok(errors.dot(&errors) / errors.len() as f64)
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(0), ..Step::default() }
    }
}

/// How a linear objective's gradient comes from optimal decisions.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    Spo,
    Blackbox { lambda: f64, loss: BlackboxLoss },
}

pub(super) struct Decisive<'a> {
    pub oracle: Oracle<'a>,
    pub rule: Rule,
}

impl Gradient for Decisive<'_> {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        // The rules are for costs. The oracle takes values in the problem's own sense.
        let (data, targets) = (self.oracle.data(), self.oracle.targets());
        let (sign, position) = (data.task().schema().sense.sign(), data.layout().parameters()[0]);
        for (&at, values) in batch.iter().zip(values) {
            let (truth, target) = (&data.instances()[at].truth[position], &targets[at]);
            match self.rule {
                Rule::Spo => {
                    values.iter_mut().zip(truth).for_each(|(value, truth)| *value = 2.0 * *value - truth);
                    let decision = self.oracle.decide(at, 0, values)?;
                    values
                        .iter_mut()
                        .zip(target)
                        .zip(decision)
                        .for_each(|((slope, best), own)| *slope = 2.0 * sign * (best - own));
                }
                Rule::Blackbox { lambda, loss } => {
                    let decision = self.oracle.decide(at, 0, values)?;
                    match loss {
                        BlackboxLoss::Regret => {
                            values.iter_mut().zip(truth).for_each(|(value, truth)| *value += lambda * truth)
                        }
                        BlackboxLoss::Hamming => values
                            .iter_mut()
                            .zip(target)
                            .for_each(|(value, best)| *value += sign * lambda * (1.0 - 2.0 * best)),
                    }
                    let (pushed, factor) = (self.oracle.decide(at, 1, values)?, sign / lambda);
                    values
                        .iter_mut()
                        .zip(pushed)
                        .zip(decision)
                        .for_each(|((slope, pushed), own)| *slope = factor * (pushed - own));
                }
            }
        }
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        self.oracle.end_epoch()
    }

    fn into_records(self: Box<Self>) -> Option<CacheRecords> {
        self.oracle.into_records()
    }
}

#[cfg(test)]
mod tests {
    use ndarray::{Array2, array};
    use rand::{RngExt, SeedableRng};

    use super::super::standardized::Standardized;
    use super::*;
    use crate::exact::Task;
    use crate::method::Training;
    use crate::model::{Features, Instance, Predicted};
    use crate::problem::{Linear, Parameter, Parameters, Role, Schema, Sense, Table, dot, lift};

    /// Pick one of the elements.
    fn pick_one(sense: Sense, predicted: Predicted, instances: Vec<Instance>) -> (Dataset, Vec<Vec<f64>>) {
        let solver = move |values: &[f64], _: &Parameters| {
            let best =
                (0..values.len()).min_by(|&a, &b| (sense.sign() * values[a]).total_cmp(&(sense.sign() * values[b])));
            Ok((0..values.len()).map(|element| f64::from(Some(element) == best)).collect())
        };
        let task =
            Task::new(Linear::new(Schema::new(sense, Table::new("item"), [Parameter::new("y", Role::Linear)]), solver));
        let data = Dataset::new(&task, vec![predicted], instances).unwrap();
        let targets = data.instances().iter().map(|instance| task.solve(&lift(&instance.truth)).unwrap()).collect();
        (data, targets)
    }

    #[test]
    fn blackbox_matches_worked_cases_in_both_senses() {
        // The truth favours element 0, and the prediction element 1, by 1. Each push must be larger than that.
        for (sense, truth, predicted) in
            [(Sense::Minimize, [1.0, 3.0], [5.0, 4.0]), (Sense::Maximize, [3.0, 1.0], [4.0, 5.0])]
        {
            let instance = Instance::new(0, vec![truth.to_vec()], vec![array![[0.0], [1.0]]]);
            let ((data, targets), settings) =
                (pick_one(sense, Predicted::new("y", ["x"]), vec![instance]), Training::default());
            for loss in [BlackboxLoss::Regret, BlackboxLoss::Hamming] {
                for (lambda, size) in [(2.0, 0.5), (0.4, 0.0)] {
                    let oracle = Oracle::new(&data, &targets, &settings).unwrap();
                    let mut values = [predicted.to_vec()];
                    Decisive { oracle, rule: Rule::Blackbox { lambda, loss } }
                        .differentiate(&[0], &mut values)
                        .unwrap();
                    assert_eq!(values[0], [sense.sign() * size, -sense.sign() * size], "{sense:?} {loss:?} {lambda}");
                }
            }
        }
    }

    #[test]
    fn mse_and_spo_match_finite_differences_in_the_weights() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for (sense, form, spo) in itertools::iproduct!([Sense::Minimize, Sense::Maximize], 0..3, [false, true]) {
            let instance = |name: usize| {
                let features = Features::new(Array2::from_shape_fn((3, 2), |_| random.random_range(0.0..9.0)));
                let features = vec![if form == 2 { features.owned_by(vec![2, 0, 1]) } else { features }];
                Instance {
                    name: name.to_string(),
                    truth: vec![(0..3).map(|_| random.random_range(0.0..3.0)).collect()],
                    features,
                }
            };
            let predicted = Predicted::new("y", ["a", "b"]);
            let (data, targets) = pick_one(
                sense,
                if form == 0 { predicted } else { predicted.per_element(0..3) },
                (0..4).map(instance).collect(),
            );
            let (features, settings) = (Standardized::new(&data, &[2.0]), Training::default());
            let weights: Vec<f64> = features.fan_ins().map(|_| random.random_range(-1.0..1.0)).collect();

            let loss = |weights: &[f64]| {
                let (instance, sign) = (&data.instances()[1], sense.sign());
                let predictions: Vec<f64> = features.model(weights).predictions(0, &instance.features[0]).collect();
                let pairs = predictions.iter().zip(&instance.truth[0]);
                let shifted: Vec<f64> =
                    pairs.clone().map(|(predicted, truth)| sign * (2.0 * predicted - truth)).collect();
                let spo_plus = dot(&shifted, &targets[1]) - shifted.iter().copied().fold(f64::INFINITY, f64::min);
                if spo { spo_plus } else { pairs.map(|(predicted, truth)| (predicted - truth).powi(2)).sum() }
            };
            let oracle = Oracle::new(&data, &targets, &settings).unwrap();
            let method: &mut dyn Gradient =
                if spo { &mut Decisive { oracle, rule: Rule::Spo } } else { &mut Mse(&data) };
            let (mut values, mut gradient) = ([Vec::new()], vec![0.0; weights.len()]);
            features.predict(&weights, 1, &mut values[0]);
            method.differentiate(&[1], &mut values).unwrap();
            features.accumulate(1, &values[0], &mut gradient);
            for (index, slope) in gradient.into_iter().enumerate() {
                let [above, below] = [1e-6, -1e-6].map(|step| {
                    let mut moved = weights.clone();
                    moved[index] += step;
                    loss(&moved)
                });
                assert!(
                    (slope - (above - below) / 2e-6).abs() < 1e-6,
                    "{sense:?}, form {form}, spo {spo}, weight {index}"
                );
            }
        }
    }
}
