//! The least smoothed loss on a window of a line.
//!
//! Where an instance's loss has few pieces there, those give the exact loss, and a triangle smooths it. Otherwise each
//! instance is solved at a few points, and its loss is taken to be straight between them. The instances' points are
//! staggered, so on average that is the same triangle.

use ndarray::Array1;

use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::exact::{Line, few_pieces};
use crate::model::{LinearModel, ModelLine};
use crate::piecewise::Interval;
use crate::problem::{Along, Loss, dot};

/// The readings of the smoothed loss in each spacing.
const READINGS: usize = 16;
/// Steps of this share of a spacing spread any number of instances evenly over it.
const GOLDEN: f64 = 0.618_033_988_749_895;
/// Pieces are built if an instance has at most this many for each solve that its points would take. A linear
/// objective takes two solves a piece, and may have only one.
const PIECES: usize = 3;
/// Fewer instances than this each get two sets of points, unless the run is frugal.
const FEW: usize = 1_000;
/// Losses within this share of the least are as good.
const AS_GOOD: f64 = 1e-4;

/// The γ from `first` on, for so many `spacings`. The triangle reaches one spacing to each side.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub first: f64,
    pub spacing: f64,
    pub spacings: usize,
}

impl Window {
    /// The window with so many `spacings` around zero.
    pub fn around(spacing: f64, spacings: usize) -> Self {
        Self { first: -spacing * spacings as f64 / 2.0, spacing, spacings }
    }

    fn gamma(self, reading: isize) -> f64 {
        self.first + self.spacing * reading as f64 / READINGS as f64
    }

    fn readings(self) -> std::ops::RangeInclusive<isize> {
        0..=(READINGS * self.spacings) as isize
    }

    /// The solves of each instance that reach across it.
    fn solves(self) -> usize {
        self.spacings + 2
    }
}

/// Where a search has ended.
pub(super) struct Found {
    pub gamma: f64,
    /// Whether a wider window might do better: the best is at an end, or some instance still has no plan there.
    pub is_open: bool,
}

/// Makes the searches of one run, and counts their work.
#[derive(Default)]
pub(super) struct Searcher {
    /// Whether it makes as few solves as it can, and so never builds pieces.
    pub is_frugal: bool,
    pub solves: usize,
    /// The searches that were past a limit.
    pub skipped: usize,
}

impl Searcher {
    pub fn frugal() -> Self {
        Self { is_frugal: true, ..Self::default() }
    }

    /// The result of `work`, unless that is past a limit.
    pub fn unless_limit<T>(&mut self, work: Result<T>) -> Result<Option<T>> {
        let is_limit = work.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit);
        self.skipped += usize::from(is_limit);
        if is_limit { Ok(None) } else { work.map(Some) }
    }

    /// Moves `model` along `direction`, to the least smoothed loss of `data` in `window`.
    pub fn step(
        &mut self,
        data: &Dataset,
        model: &mut LinearModel,
        direction: &LinearModel,
        window: Window,
    ) -> Result<Found> {
        // A knapsack has no fast way to its pieces where its values and its weights move together.
        let moving = (0..data.layout().blocks().len()).filter(|&own| direction.block(own).iter().any(|&by| by != 0.0));
        let is_traced = data.task().schema().knapsack.is_some() && moving.count() > 1;
        let tries_pieces = !self.is_frugal && !is_traced && data.along() == Along::Pieces;
        let losses = self.smoothed(data, &ModelLine::through(model, direction.clone()), window, tries_pieces);
        let Some(losses) = self.unless_limit(losses)? else { return Ok(Found { gamma: 0.0, is_open: false }) };
        // Of the points that are as good as the best, the nearest.
        let least = losses.iter().copied().fold(f64::INFINITY, f64::min);
        let good = window.readings().zip(losses).filter(|&(_, loss)| loss <= least + least.abs() * AS_GOOD);
        let best =
            good.map(|(reading, _)| reading).min_by(|&a, &b| window.gamma(a).abs().total_cmp(&window.gamma(b).abs()));
        let (best, fails) =
            (best.unwrap_or(0), data.task().worst().is_some_and(|worst| least > worst / READINGS as f64));
        *model = model.moved(window.gamma(best), direction);
        Ok(Found { gamma: window.gamma(best), is_open: fails || best == 0 || best == *window.readings().end() })
    }

    /// The smoothed total loss at each reading of `window`.
    fn smoothed(&mut self, data: &Dataset, line: &impl Line, window: Window, tries_pieces: bool) -> Result<Vec<f64>> {
        if tries_pieces {
            let side = READINGS as isize;
            let ends = Interval::new(window.gamma(-side), window.gamma(window.readings().end() + side));
            let most = if data.is_linear() { 1 } else { PIECES } * window.solves();
            if let Some(total) = few_pieces(data, line, ends, most)? {
                let gammas: Vec<f64> = (1 - side..window.readings().end() + side).map(|at| window.gamma(at)).collect();
                let triangle: Vec<f64> =
                    (1 - side..side).map(|at| (side - at.abs()) as f64 / (side * side) as f64).collect();
                return Ok(total
                    .at_each(&gammas)
                    .windows(triangle.len())
                    .map(|losses| dot(losses, &triangle))
                    .collect());
            }
        }
        let repeats = if self.is_frugal { 1 } else { 1 + usize::from(data.len() < FEW) };
        self.solves += repeats * window.solves() * data.len();
        staggered(data, line, window, repeats)
    }
}

/// The total loss at each reading of `window`, from so many `repeats` of each instance's few points.
fn staggered(data: &Dataset, line: &impl Line, window: Window, repeats: usize) -> Result<Vec<f64>> {
    let losses = data.map(|at, instance| {
        let lines = data.layout().complete(instance, |block| line.construct(at, instance, block))?;
        let mut sum = Array1::zeros(window.readings().count());
        for repeat in 0..repeats {
            let shift = (0.5 + at as f64 * GOLDEN + repeat as f64 / repeats as f64).fract();
            let regret = |point: usize| {
                let gamma = window.first + window.spacing * (point as f64 - shift);
                let predicted = lines.iter().map(|lines| lines.iter().map(|line| line.at(gamma)).collect()).collect();
                Ok(data.task().outcome(predicted, &instance.truth, data.optima()[at], Loss::PostHoc)?.regret())
            };
            let regrets: Vec<f64> = (0..window.solves()).map(regret).collect::<Result<_>>()?;
            for (reading, sum) in sum.iter_mut().enumerate() {
                let place = reading as f64 / READINGS as f64 + shift;
                let left = (place as usize).min(window.spacings);
                *sum += (regrets[left] + (regrets[left + 1] - regrets[left]) * (place - left as f64)) / repeats as f64;
            }
        }
        Ok(sum)
    })?;
    Ok(losses.into_iter().reduce(|sum: Array1<f64>, own| sum + own).unwrap_or_default().to_vec())
}
