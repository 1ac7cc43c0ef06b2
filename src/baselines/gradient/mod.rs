//! The linear model by gradient methods: mini-batches and Adam on standardized features.

mod cache;
mod intopt;
mod objective;
mod records;
mod run;
mod sfge;
mod standardized;
mod tuning;

pub use records::{Agreement, Audited, CacheRecords, CachedSolution, ElementShare, Picks};
pub use tuning::Effort;
pub(crate) use tuning::descend;

use crate::error::Result;
use crate::exact::Dataset;
use crate::history::Step;
use crate::method::Method;
use crate::model::LinearModel;
use crate::problem::Role;

/// What sets one gradient method apart from the others.
trait Gradient {
    /// For each instance of `batch`, turns its predictions (block after block) into the loss's gradient in them.
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()>;

    /// What settings and epochs are chosen by.
    fn validate(&self, valid: &Dataset, model: &LinearModel) -> Result<f64> {
        Ok(valid.evaluate(model)?.mean_regret)
    }

    /// Ends an epoch, and returns its counts.
    fn end_epoch(&mut self) -> Step;

    /// The records of the run, if it keeps any.
    fn into_records(self: Box<Self>) -> Option<CacheRecords> {
        None
    }
}

/// Why `method` cannot train on `data`, if it cannot.
pub(crate) fn obstacle(method: Method, data: &Dataset) -> Option<String> {
    let (task, predicted) = (data.task(), data.layout().parameters());
    let mut parameters = predicted.iter().map(|&position| &task.schema().parameters[position]);
    match method {
        Method::Spo | Method::Blackbox => {
            parameters.find(|parameter| parameter.role != Role::Linear).map(|parameter| match parameter.role {
                Role::Objective => format!("the objective is not linear in `{}`", parameter.name),
                _ => format!("`{}` is in the constraints, and it learns only a linear objective", parameter.name),
            })
        }
        Method::IntoptC if task.scaling_rate().is_none() || predicted != [0] => {
            Some("it needs max flow with the correction `scale`".into())
        }
        _ => None,
    }
}
