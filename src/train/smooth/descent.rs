//! One model's way down. In each step, half of its instances point out a direction, and the other half say how far it
//! holds.

use rand::RngExt;
use rand::seq::index::sample;
use rand_chacha::ChaCha8Rng;

use super::downhill::gains;
use super::levels::Units;
use super::pace::Pace;
use super::search::{Searcher, Window};
use super::teacher::Teacher;
use super::whitening::Whitening;
use crate::data::{Dataset, Folds};
use crate::error::Result;
use crate::model::LinearModel;
use crate::parallel::random_stream;

/// The spacings of a window for the first level, for a later one, and for a step.
const SPACINGS: [usize; 3] = [4, 2, 2];
/// The features' correlations are taken from at most so many instances, or as many as a search reads.
const CORRELATED: usize = 10_000;

pub(super) struct Descent {
    pub data: Dataset,
    pub units: Units,
    pub searcher: Searcher,
    model: LinearModel,
    /// The mean of `model` over the steps, in which later ones count for more.
    pub mean: LinearModel,
    steps: usize,
    pace: Pace,
    reach: f64,
    /// The recent directions, of which later ones count for more.
    drift: LinearModel,
    whitening: Option<Whitening>,
    random: ChaCha8Rng,
}

impl Descent {
    /// Sets the level of `start`.
    pub fn new(
        data: &Dataset,
        start: &LinearModel,
        units: &Units,
        searcher: Searcher,
        (seed, stream): (u64, u64),
    ) -> Result<Self> {
        let random = random_stream(seed, stream);
        let (data, units, model, mean) = (data.clone(), units.clone(), start.clone(), start.clone());
        let (pace, drift) = (Pace::of(&data, searcher.is_frugal), LinearModel::zero(start.layout()));
        let (steps, reach, whitening) = (0, pace.reach.0, None);
        let mut descent = Self { data, units, searcher, model, mean, steps, pace, reach, drift, whitening, random };
        descent.mean = descent.levelled(SPACINGS[0])?;
        descent.model = descent.mean.clone();
        Ok(descent)
    }

    /// Goes on with the lessons of `teacher` in place of its instances.
    pub fn learn_from(&mut self, teacher: &Teacher) -> Result<()> {
        if let Some(lessons) = teacher.lessons(&self.data, &mut self.random)? {
            (self.data, self.pace) = (lessons, self.pace.taught());
        }
        Ok(())
    }

    /// The mean model, at its best level. Under a linear objective the steps keep that, as it needs no margin.
    pub fn result(&mut self) -> Result<LinearModel> {
        if self.data.is_linear() { Ok(self.mean.clone()) } else { self.levelled(SPACINGS[1]) }
    }

    fn levelled(&mut self, spacings: usize) -> Result<LinearModel> {
        let (sample, mut model) = (self.sample(), self.mean.clone());
        self.units.set_levels(&sample, &mut model, spacings, &mut self.searcher).map(|()| model)
    }

    fn sample(&mut self) -> Dataset {
        self.at_most(self.pace.sample)
    }

    /// At `most` so many instances. They are drawn at random, as every so many-th might all fall on one weekday.
    fn at_most(&mut self, most: usize) -> Dataset {
        // A quick solver's rare hard instance only skips a search.
        let data =
            if self.data.task().is_slow() { self.data.clone() } else { self.data.under(&self.data.budget().rough()) };
        if most >= data.len() {
            return data;
        }
        let mut chosen = sample(&mut self.random, self.data.len(), most).into_vec();
        chosen.sort_unstable();
        data.subset(chosen)
    }

    /// Makes a few steps, and more for a larger model. Returns the longest.
    pub fn round(&mut self) -> Result<f64> {
        if self.steps == 0 && !self.searcher.is_frugal {
            let sample = self.sample();
            self.units.set_scales(&sample, &mut self.model, &mut self.searcher)?;
        }
        let whitening = self
            .whitening
            .take()
            .map_or_else(|| self.at_most(CORRELATED.max(self.pace.sample)).regress(Whitening::of), Ok)?;
        let longest =
            (0..self.pace.steps).try_fold(0.0, |longest: f64, _| self.step(&whitening).map(|step| longest.max(step)));
        self.whitening = Some(whitening);
        longest
    }

    fn step(&mut self, whitening: &Whitening) -> Result<f64> {
        let (sample, seed) = (self.sample(), self.random.random());
        let (pointing, judging) = sample.split(&Folds::shuffled(sample.len(), 2, seed), 0);
        self.searcher.solves += 2 * pointing.len();
        let gains = gains(&pointing, &self.model, &self.units.each, self.pace.probe, seed);
        let Some(gains) = self.searcher.unless_limit(gains)? else { return Ok(0.0) };
        let some = judging.thinned(100);
        let steepest = self.units.normalized(&some, &whitening.steepest(&gains, &self.units.each));
        self.drift = steepest.moved(self.pace.momentum, &self.drift);
        let direction = self.units.normalized(&some, &self.drift);
        let window = Window { first: 0.0, spacing: self.reach / SPACINGS[2] as f64, spacings: SPACINGS[2] };
        let step = self.searcher.step(&judging, &mut self.model, &direction, window)?.gamma;
        (self.steps, self.reach) = (self.steps + 1, (self.reach / 2.0 + step).max(self.pace.reach.1));
        self.mean = self.mean.moved(3.0 / (self.steps + 2) as f64, &self.model.moved(-1.0, &self.mean));
        Ok(step)
    }
}
