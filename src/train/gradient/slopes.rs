//! The gradient of a loss in the predictions, for a model that is trained elsewhere.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use toml::Table;

use super::surrogate::{Basis, Gradient, Surrogate, spreads};
use super::{blackbox, difference, intopt, mse, perturbed, ranking, sfge, spo};
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::exact::smoothed_slopes;
use crate::keyed;
use crate::message::unknown;
use crate::parallel::try_map;
use crate::train::{Step, ranges};

/// The usual width, as a share of the true values' mean distance from their mean.
const WIDTH: f64 = 1.0;

/// The slope of the regret, smoothed by a Gaussian along each element.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Smoothed {
    /// The Gaussian's standard deviation, in the parameter's own units.
    width: Option<f64>,
}

impl Surrogate for Smoothed {
    const NAME: &str = "smoothed";
    const ABOUT: &str = "";

    fn check(&self) -> Result<()> {
        ranges::positive("width", self.width)
    }

    fn gradient(&self, Basis { data, spreads, .. }: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let widths = Slopes::usual_widths(data).into_iter().map(|usual| self.width.unwrap_or(usual)).collect();
        // The Gaussian often reaches predictions without a plan, which must weigh much, but not drown all else.
        let worst = 2.0 * data.optima().iter().chain(spreads).fold(0.0, |most: f64, own| most.max(own.abs()));
        Ok((Box::new(Exact { data: data.lenient_at(worst), widths }), 1.0))
    }
}

struct Exact {
    data: Dataset,
    widths: Vec<f64>,
}

impl Gradient for Exact {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        let one = |(&at, values): (&usize, &mut Vec<f64>)| {
            let named = |error: Error| error.within(format_args!("instance {}", self.data.instances()[at].name));
            smoothed_slopes(&self.data, at, values, &self.widths).map(|slopes| *values = slopes).map_err(named)
        };
        try_map(batch.par_iter().zip(values), one).map(drop)
    }

    fn is_serial(&self) -> bool {
        false
    }

    fn end_epoch(&mut self) -> Step {
        Step::default()
    }
}

/// One loss on one data set. It keeps its cache and its random numbers from one batch to the next.
///
/// ```
/// use branchlearn::data::{Dataset, Instance, Predicted};
/// use branchlearn::{Task, ndarray::array, problems::knapsack::Knapsack, train::Slopes};
///
/// let day = Instance::new("Mon", vec![vec![3.0, 5.0], vec![1.0, 1.0], vec![1.0]], vec![array![[0.0], [1.0]]]);
/// let data = Dataset::new(&Task::new(Knapsack), vec![Predicted::new("value", ["x"])], vec![day])?;
/// let mut values = [vec![4.2, 4.0]];
/// Slopes::new(&data, "smoothed", Default::default(), 0)?.differentiate(&[0], &mut values)?;
/// assert!(values[0][0] > 0.0 && values[0][1] < 0.0);
/// # Ok::<(), branchlearn::Error>(())
/// ```
pub struct Slopes(Box<dyn Gradient>);

type Maker = (&'static str, fn(&Dataset, Table, u64) -> Result<Slopes>);

const LOSSES: [Maker; 11] = [
    maker::<Smoothed>(),
    maker::<spo::Spo>(),
    maker::<blackbox::Blackbox>(),
    maker::<perturbed::Pfy>(),
    maker::<perturbed::Imle>(),
    maker::<difference::Pg>(),
    maker::<ranking::Nce>(),
    maker::<ranking::Listwise>(),
    maker::<intopt::IntOpt>(),
    maker::<sfge::Sfge>(),
    maker::<mse::Mse>(),
];

const fn maker<L: Surrogate>() -> Maker {
    (L::NAME, |data, settings, seed| {
        if let Some(key) = settings.keys().find(|key| !keyed::keys::<L>().contains(key)) {
            return Err(Error::input(unknown(&format!("setting of {}", L::NAME), key, keyed::keys::<L>())));
        }
        if let Some(reason) = L::obstacle(data) {
            return Err(Error::new(ErrorKind::Unsuited, format!("{} does not suit this problem: {reason}", L::NAME)));
        }
        let (loss, spreads): (L, _) = (keyed::read(settings)?, spreads(data));
        let candidates = loss.check().map(|()| loss.candidates(spreads[0]))?;
        Ok(Slopes(candidates[candidates.len() / 2].gradient(&Basis::of::<L>(data, &spreads, seed)?)?.0))
    })
}

impl Slopes {
    /// The `loss` of this name, which is `smoothed` or a gradient method's. Where `settings` leave one of its own open,
    /// it takes the middle of the values that the method would try.
    pub fn new(data: &Dataset, loss: &str, settings: Table, seed: u64) -> Result<Self> {
        let unnamed = || Error::input(unknown("loss", loss, LOSSES.map(|(name, _)| name)));
        LOSSES.into_iter().find(|(name, _)| *name == loss).ok_or_else(unnamed)?.1(data, settings, seed)
    }

    /// For each predicted parameter, the width that `smoothed` has unless it is given one.
    pub fn usual_widths(data: &Dataset) -> Vec<f64> {
        let width = |(block, spread): (usize, f64)| {
            let truth = data.truths(block);
            let distance = (&truth - truth.mean().unwrap_or(0.0)).abs().mean();
            WIDTH * distance.filter(|&distance| distance > 1e-9 * spread).unwrap_or(spread)
        };
        spreads(data).into_iter().enumerate().map(width).collect()
    }

    /// For each instance of `batch`, turns its predictions, one parameter after the other, into the loss's gradient.
    pub fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        self.0.differentiate(batch, values)
    }

    /// Whether it works on the calling thread alone.
    pub fn is_serial(&self) -> bool {
        self.0.is_serial()
    }
}
