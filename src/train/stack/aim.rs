//! The losses that boosted trees minimize, on the rows of one instance.

use ndarray::Array1;

/// An instance's errors are mostly alike, as on a day with a storm, and its rows are no separate evidence of that. So
/// this share of their mean is taken off each.
pub(super) const COMMON: f64 = 0.45;
/// An error of more than this many standard deviations of the target counts in proportion, and not by its square.
const OUTLIER: f64 = 0.7;
/// One huge error would throw its leaf far past the mark if the gamma deviance's slope had no bound.
const STEEPEST: f64 = 10.0;

/// What the trees are to predict.
#[derive(Clone, Copy)]
pub(super) enum Aim {
    /// The target, by Huber's loss.
    Target,
    /// The logarithm of the mean of targets that are not negative, by the gamma deviance.
    LogMean,
}

impl Aim {
    /// The prediction to start from, what one unit of the trees' stands for, and the `targets` in those terms. The trees
    /// work in single precision, so they get targets of about one.
    pub fn standardized(self, targets: &Array1<f64>) -> (f64, f64, Vec<f64>) {
        let (mean, spread) = (targets.mean().unwrap_or(0.0), targets.std(0.0).max(f64::MIN_POSITIVE));
        match (self, mean.max(f64::MIN_POSITIVE)) {
            (Self::Target, _) => (mean, spread, ((targets - mean) / spread).to_vec()),
            (Self::LogMean, size) => (size.ln(), 1.0, (targets / size).to_vec()),
        }
    }

    pub fn loss(self, predictions: &[f64], targets: &[f64]) -> f64 {
        let huber = |error: f64| error.abs().min(OUTLIER) * (2.0 * error.abs() - error.abs().min(OUTLIER));
        match self {
            Self::Target => errors(predictions, targets, COMMON).map(huber).sum(),
            Self::LogMean => predictions.iter().zip(targets).map(|(own, target)| target * (-own).exp() + own).sum(),
        }
    }

    pub fn slopes(self, predictions: &[f64], targets: &[f64], slopes: &mut [f32]) {
        match self {
            Self::Target => {
                // The share comes off once in the loss, and once more in its derivative.
                let errors = errors(predictions, targets, COMMON * (2.0 - COMMON));
                slopes.iter_mut().zip(errors).for_each(|(slope, error)| *slope = error.clamp(-OUTLIER, OUTLIER) as f32);
            }
            Self::LogMean => {
                for ((slope, own), target) in slopes.iter_mut().zip(predictions).zip(targets) {
                    *slope = (1.0 - target * (-own).exp()).max(-STEEPEST) as f32;
                }
            }
        }
    }
}

/// The errors, each less a `share` of their mean.
fn errors(predictions: &[f64], targets: &[f64], share: f64) -> impl Iterator<Item = f64> {
    let errors = predictions.iter().zip(targets).map(|(own, target)| own - target);
    let common = if targets.len() > 1 { share * errors.clone().sum::<f64>() / targets.len() as f64 } else { 0.0 };
    errors.map(move |error| error - common)
}
