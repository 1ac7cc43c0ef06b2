//! Means with standard errors, and paired differences with confidence intervals.

use std::f64::consts::PI;

use statrs::distribution::{ContinuousCDF, StudentsT};
use statrs::statistics::Statistics;

/// The coverage of the intervals.
const CONFIDENCE: f64 = 0.95;

/// A mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Estimate {
    /// The mean.
    pub mean: f64,
    /// Its standard error, if it is of two values or more.
    pub error: Option<f64>,
}

/// A mean paired difference in regret. Below zero, the first method is the better one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Difference {
    /// The mean.
    pub mean: f64,
    /// Its 95% confidence interval, if there is data to make one from.
    pub interval: Option<[f64; 2]>,
}

/// What a [`Difference`] shows of the first method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The whole interval is below zero.
    Better,
    /// The whole interval is above zero.
    Worse,
    /// The interval holds zero, or there is none.
    Unclear,
}

impl Verdict {
    /// Its name in the report.
    pub fn name(self) -> &'static str {
        ["better", "worse", "unclear"][self as usize]
    }
}

pub(super) fn mean(values: &[f64]) -> f64 {
    values.mean()
}

/// The variance of the mean of `values`, and its degrees of freedom.
fn variance_of_mean(values: &[f64]) -> Option<(f64, f64)> {
    let count = values.len() as f64;
    // Equal values must give zero, and not rounding noise.
    let variance = || values.iter().map(|value| value - values[0]).variance();
    (values.len() > 1).then(|| (variance() / count, count - 1.0))
}

impl Estimate {
    /// The mean of `values`, if there are any.
    pub fn of(values: &[f64]) -> Option<Self> {
        let error = variance_of_mean(values).map(|(variance, _)| variance.sqrt());
        (!values.is_empty()).then(|| Self { mean: mean(values), error })
    }
}

impl Difference {
    /// From the difference on each split, by Student's t.
    ///
    /// Splits that share data agree more than independent ones would. Given their `overlap`, the ratio of test to
    /// training instances, the variance of the mean is s²(1/n + overlap) and not s²/n (Nadeau and Bengio, 2003).
    pub fn over_splits(differences: &[f64], overlap: Option<f64>) -> Option<Self> {
        let widening = 1.0 + differences.len() as f64 * overlap.unwrap_or(0.0);
        let part = variance_of_mean(differences).map(|(variance, freedom)| (variance * widening, freedom));
        (!differences.is_empty()).then(|| Self::new(mean(differences), part.as_slice()))
    }

    /// From one split: the difference on each test instance, as a mean over the seeds, and under each seed.
    /// The seeds alone would miss the luck of the test data, and call any gap between two fixed models a win.
    pub fn on_one_split(by_instance: &[f64], by_seed: &[f64]) -> Self {
        let parts = variance_of_mean(by_instance).map(|part| [Some(part), variance_of_mean(by_seed)]);
        Self::new(mean(by_seed), &parts.into_iter().flatten().flatten().collect::<Vec<_>>())
    }

    /// From the difference on each instance, in order of time, where neighbours may be alike.
    ///
    /// The slowest waves of a series vary as its mean does, so the variance is taken from a few of them (the
    /// equal-weighted cosine estimator: Lazarus, Lewis, Stock and Watson, 2018). Fewer waves bear longer memories.
    pub fn over_time(differences: &[f64]) -> Self {
        let (count, centre) = (differences.len() as f64, mean(differences));
        let waves = (0.25 * count.powf(2.0 / 3.0)).round().max(3.0).min(count - 1.0);
        let power = |wave: usize| {
            let term =
                |(at, value): (usize, &f64)| (value - centre) * (PI * wave as f64 * (at as f64 + 0.5) / count).cos();
            2.0 / count * differences.iter().enumerate().map(term).sum::<f64>().powi(2)
        };
        let variance = (1..=waves as usize).map(power).sum::<f64>() / waves / count;
        Self::new(centre, (waves > 0.0).then_some((variance, waves)).as_slice())
    }

    /// `parts` are variances that add up, each with its degrees of freedom (Welch and Satterthwaite).
    fn new(mean: f64, parts: &[(f64, f64)]) -> Self {
        let variance: f64 = parts.iter().map(|part| part.0).sum();
        let freedom = parts.iter().map(|(own, freedom)| (own / variance).powi(2) / freedom).sum::<f64>().recip();
        // Without any variance the degrees of freedom are undefined, and the interval is a point.
        let t = StudentsT::new(0.0, 1.0, freedom).map_or(0.0, |t| t.inverse_cdf(0.5 + CONFIDENCE / 2.0));
        let margin = t * variance.sqrt();
        Self { mean, interval: (!parts.is_empty()).then_some([mean - margin, mean + margin]) }
    }

    /// Whether the interval shows one method to be the better one.
    pub fn verdict(&self) -> Verdict {
        match self.interval {
            Some([_, high]) if high < 0.0 => Verdict::Better,
            Some([low, _]) if low > 0.0 => Verdict::Worse,
            _ => Verdict::Unclear,
        }
    }
}
