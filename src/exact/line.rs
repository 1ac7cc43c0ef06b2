//! A line of predictions.

use crate::data::{Instance, Predictions, Values};
use crate::error::{Error, Result};
use crate::piecewise::Affine;

/// The predictions base + γ × direction, for the instances of a data set.
pub trait Line: Sync {
    /// The predictions at one γ.
    type Point: Predictions;

    /// Construct, the paper's first pass: what [`Predictions::of`] would give, as aγ + b.
    fn construct(&self, at: usize, instance: &Instance, block: usize) -> Result<Vec<Affine>>;

    /// The predictions at `gamma`. They have the last word on a move's loss, so they should round as in later use.
    fn at(&self, gamma: f64) -> Self::Point;

    /// The γ that a search starts from.
    fn current(&self) -> f64 {
        0.0
    }
}

/// The line through any predictions, which [`Dataset::values`](crate::Dataset::values) gets from any model.
#[derive(Clone, Debug)]
pub struct Ray {
    /// The predictions at γ = 0.
    pub base: Values,
    /// What one unit of γ adds to them.
    pub direction: Values,
}

impl Line for Ray {
    type Point = Values;

    fn construct(&self, at: usize, instance: &Instance, block: usize) -> Result<Vec<Affine>> {
        let (base, direction) = (self.base.of(at, instance, block)?, self.direction.of(at, instance, block)?);
        if base.len() != direction.len() || !base.iter().chain(&direction).all(|value| value.is_finite()) {
            return Err(Error::input("a line needs a finite base and direction for each element"));
        }
        Ok(direction.into_iter().zip(base).map(|(slope, offset)| Affine::new(slope, offset)).collect())
    }

    fn at(&self, gamma: f64) -> Values {
        let mut moved = self.base.clone();
        let steps = self.direction.0.iter().flatten().flatten();
        moved.0.iter_mut().flatten().flatten().zip(steps).for_each(|(value, step)| *value += gamma * step);
        moved
    }
}
