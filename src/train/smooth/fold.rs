//! One fold's model, which strays further from its start with each round.

use itertools::iproduct;
use ndarray::Array1;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::coarse::Coarse;
use super::directions::{Direction, decorrelated};
use super::search::{Searcher, root_mean_square};
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::problem::{Loss, Outcome};

/// Points of the exact loss in one step's window.
const POINTS: usize = 64;
/// How far the model may stray along each direction in the first round, in spreads of its predictions, and the factor
/// for each round after.
const LEASH: (f64, f64) = (0.12, 1.5);
/// A gain in total loss counts for little unless it is this many typical regrets.
const TEMPERATURE: f64 = 5.0;
const SWEEPS: usize = 2;
/// A window reaches at most this many leashes to each side, and this many times the last step's root mean square γ.
const WINDOW_LEASHES: f64 = 3.0;
const WINDOW_DEVIATIONS: f64 = 4.0;
/// How far one round may move the best level and scale, in widths of their smoothing.
const DRIFT: f64 = 6.0;

/// A direction, with how far the model has gone along it and how far the next step should look.
struct Axis {
    direction: Direction,
    offset: f64,
    reach: f64,
}

pub(super) struct Fold {
    train: Dataset,
    pub held_out: Dataset,
    pub start: LinearModel,
    model: LinearModel,
    /// The mean of `model` over the rounds, in which each round counts as much as all before it.
    pub mean: LinearModel,
    coarse: Vec<Coarse>,
    /// For each block, the spread of the predictions, which is the unit of all steps.
    units: Vec<f64>,
    axes: Vec<Axis>,
    random: ChaCha8Rng,
}

impl Fold {
    /// Sets the level and scale of `start`.
    pub fn new(
        train: Dataset,
        held_out: Dataset,
        start: LinearModel,
        (seed, stream): (u64, u64),
        searcher: &Searcher,
    ) -> Result<Self> {
        let mut random = ChaCha8Rng::seed_from_u64(seed);
        random.set_stream(stream);
        let blocks = 0..train.layout().blocks().len();
        let coarse: Vec<Coarse> = blocks.clone().map(|block| Coarse::new(&train, &start, block)).collect();
        let mut model = start.clone();
        for (most, coarse) in iproduct!([f64::INFINITY, DRIFT], &coarse) {
            model = coarse.tune(&train, model, most, searcher)?;
        }
        let units =
            blocks.map(|block| model.all_predictions(&train, block).std(0.0).max(coarse[block].spread)).collect();
        Ok(Self { train, held_out, start, mean: model.clone(), model, coarse, units, axes: Vec::new(), random })
    }

    /// Round number `round`: sweeps over all directions, then the level and scale again.
    pub fn advance(&mut self, round: usize, searcher: &Searcher) -> Result<()> {
        if round == 0 {
            self.axes = self
                .train
                .regress(decorrelated)?
                .into_iter()
                .map(|direction| Axis { direction, offset: 0.0, reach: f64::INFINITY })
                .collect();
        }
        let leash = (LEASH.0 * LEASH.1.powf(round as f64)).min(1.0);
        let regrets: Array1<f64> =
            self.train.outcomes(&self.model, Loss::PostHoc)?.iter().map(Outcome::regret).collect();
        let temperature = TEMPERATURE * root_mean_square(&regrets);
        if temperature == 0.0 {
            return Ok(());
        }
        for _ in 0..SWEEPS {
            self.axes.shuffle(&mut self.random);
            for axis in &mut self.axes {
                let direction = axis.direction.in_model(&self.model, self.units[axis.direction.block]);
                let leash = if axis.direction.is_level { 1.0 } else { leash };
                let reach = axis.reach.min(WINDOW_LEASHES * leash);
                let gammas: Vec<f64> =
                    (0..POINTS).map(|point| reach * ((2 * point + 1) as f64 / POINTS as f64 - 1.0)).collect();
                let Some(losses) = searcher.losses_at(&self.train, &self.model, &direction, &gammas)? else { continue };

                // Each γ is weighed by how low its loss is, and by how near the start it stays. The step is their mean.
                let energy =
                    |(gamma, loss): (&f64, f64)| loss / temperature + ((axis.offset + gamma) / leash).powi(2) / 2.0;
                let energies: Vec<f64> = gammas.iter().zip(losses).map(energy).collect();
                let least = energies.iter().copied().fold(f64::INFINITY, f64::min);
                let weights: Vec<f64> = energies.iter().map(|energy| (least - energy).exp()).collect();
                let moment = |power: i32| {
                    weights.iter().zip(&gammas).map(|(weight, gamma)| weight * gamma.powi(power)).sum::<f64>()
                };
                let step = moment(1) / moment(0);
                self.model = self.model.moved(step, &direction);
                axis.offset += step;
                axis.reach = (WINDOW_DEVIATIONS * (moment(2) / moment(0)).sqrt()).max(reach / 2.0);
            }
        }
        for coarse in &self.coarse {
            self.model = coarse.tune(&self.train, self.model.clone(), DRIFT, searcher)?;
        }
        let before = if round == 0 { &self.model } else { &self.mean }.coefficients();
        self.mean =
            LinearModel::from_fn(self.model.layout(), |index| before[index].midpoint(self.model.coefficients()[index]));
        Ok(())
    }
}
