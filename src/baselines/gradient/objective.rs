//! The gradients of squared error, SPO+ (Elmachtoub and Grigas) and Blackbox (Vlastelica et al.).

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
        let blocks = || valid.layout().parameters().iter().enumerate();
        let pairs = valid.instances().iter().flat_map(|instance| {
            blocks().flat_map(|(block, &position)| {
                model.predictions(block, &instance.features[block]).zip(&instance.truth[position])
            })
        });
        let (sum, count) =
            pairs.fold((0.0, 0.0), |(sum, count), (value, truth)| (sum + (value - truth).powi(2), count + 1.0));
        Ok(sum / count)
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
