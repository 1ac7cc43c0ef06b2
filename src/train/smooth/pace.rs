//! How a descent looks for its directions, and how far and how often it steps.

use crate::data::Dataset;

/// With this many rows for each coefficient, the noise of a direction matters less than its bias.
const PLENTY: usize = 200;
/// A search reads at most so many instances, or so many for each coefficient.
const SAMPLE: (usize, usize) = (4_000, 20);
/// A linear objective's directions are far less noisy. So many instances will do, or one in so many.
const LINEAR_SAMPLE: (usize, usize) = (200, 8);

/// How the two solves of an instance differ from the model's predictions.
#[derive(Clone, Copy)]
pub(super) struct Probe {
    /// The noise on each prediction, in units of the start's error.
    pub noise: f64,
    /// Under a linear objective, the shares of its error by which each prediction moves towards the truth. Large ones
    /// give steady directions, which lean towards the regression.
    pub push: Option<[f64; 2]>,
}

#[derive(Clone, Copy)]
pub(super) struct Pace {
    pub probe: Probe,
    /// How far the first step may go, and any step at least, in units of the start's error.
    pub reach: (f64, f64),
    /// The share of each direction that carries over to the next.
    pub momentum: f64,
    /// The steps in a round.
    pub steps: usize,
    /// The most instances that a search reads.
    pub sample: usize,
}

impl Pace {
    pub fn of(data: &Dataset, is_frugal: bool) -> Self {
        let coefficients = data.layout().coefficient_count();
        let (few, many) = (coefficients.isqrt().min(12), (coefficients / 2).clamp(5, 16));
        let (noise, push, reach, momentum, steps) = match (data.is_linear(), is_frugal) {
            (false, true) => (0.7, None, (0.4, 0.1), 0.0, few.max(3)),
            (false, false) => (0.4, None, (0.4, 0.1), 0.6, few.max(5)),
            (true, _) if has_plenty(data) => (0.03, Some([0.25, -0.2]), (0.2, 0.1), 0.7, many),
            (true, _) => (0.03, Some([0.6, -0.3]), (0.1, 0.03), 0.0, many),
        };
        let enough = if data.is_linear() { LINEAR_SAMPLE.0.max(data.len() / LINEAR_SAMPLE.1) } else { usize::MAX };
        let sample = SAMPLE.0.max(SAMPLE.1 * coefficients).min(enough);
        Self { probe: Probe { noise, push }, reach, momentum, steps, sample }
    }

    /// The pace for a teacher's lessons. Their true values have no noise, so a smaller sample gives steady directions.
    pub fn taught(self) -> Self {
        let probe = Probe { push: Some([0.8, -0.4]), ..self.probe };
        Self { probe, momentum: 0.7, sample: self.sample / 2, ..self }
    }
}

/// Whether `data` has many rows for each coefficient.
pub(super) fn has_plenty(data: &Dataset) -> bool {
    let features = data.instances().iter().flat_map(|instance| &instance.features);
    features.map(|own| own.rows().len()).sum::<usize>() >= PLENTY * data.layout().coefficient_count()
}
