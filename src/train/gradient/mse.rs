//! The mean squared error of each parameter.

use ndarray::Array1;
use serde::{Deserialize, Serialize};

use super::surrogate::{Basis, Gradient, Start, Surrogate};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::train::Step;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Mse {}

impl Surrogate for Mse {
    const NAME: &str = "mse";
    const ABOUT: &str = "The linear model by Adam on squared error";
    // Our small steps would take long to reach targets far from zero.
    const STARTS: &[Start] = &[Start::Mean];

    /// The two-stage approach never looks at a decision.
    fn validate(valid: &Dataset, model: &LinearModel) -> Result<f64> {
        let errors = |block: usize| model.all_predictions(valid, block) - valid.truths(block);
        let errors: Array1<f64> = (0..valid.layout().blocks().len()).flat_map(errors).collect();
        Ok(errors.dot(&errors) / errors.len() as f64)
    }

    fn gradient(&self, Basis { data, spreads, .. }: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        Ok((Box::new(Errors(data.clone())), spreads.iter().copied().fold(f64::INFINITY, f64::min).powi(2) / spreads[0]))
    }
}

struct Errors(Dataset);

impl Gradient for Errors {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        for (&at, values) in batch.iter().zip(values) {
            let truth =
                self.0.layout().parameters().iter().flat_map(|&position| &self.0.instances()[at].truth[position]);
            values.iter_mut().zip(truth).for_each(|(value, truth)| *value = 2.0 * (*value - truth));
        }
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(0), ..Step::default() }
    }
}
