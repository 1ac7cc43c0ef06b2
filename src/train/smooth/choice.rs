//! The choice among the rounds.

use super::regrets::Regrets;
use crate::model::LinearModel;

/// A round is left out of the mean if it loses on held-out data by this many standard errors.
const CLEAR: f64 = 2.0;
/// Under a linear objective, more rounds seldom do harm, and a few held-out instances often say that they do. So a
/// later one is dropped only if it loses by this many.
const HARM: f64 = 1.0;

/// A model, and the regrets of the folds behind it on instances that they had not seen.
#[derive(Clone)]
pub(super) struct Checkpoint {
    pub model: LinearModel,
    pub regrets: Regrets,
}

/// The mean of the `rounds` that the best does not clearly beat, as held-out data is too noisy to pick one. If the
/// search `is_steady`, it is the latest of them.
pub(super) fn choose(rounds: &[Checkpoint], is_steady: bool) -> Checkpoint {
    let best = rounds.iter().min_by(|a, b| a.regrets.mean().total_cmp(&b.regrets.mean())).expect("a first round");
    let within = |evidence: f64| rounds.iter().filter(move |own| !best.regrets.beat(&own.regrets, evidence));
    if is_steady {
        return within(HARM).next_back().unwrap_or(best).clone();
    }
    let (models, regrets): (Vec<_>, Vec<_>) = within(CLEAR).map(|own| (&own.model, &own.regrets)).unzip();
    let share = (models.len() as f64).recip();
    let model = models.iter().fold(LinearModel::zero(best.model.layout()), |sum, own| sum.moved(share, own));
    Checkpoint { model, regrets: Regrets::mean_of(&regrets) }
}
