//! A line of models.

use std::ops::Range;

use super::LinearModel;
use crate::data::Instance;
use crate::error::Result;
use crate::exact::Line;
use crate::piecewise::Affine;

/// The models `origin` + γ × `direction`.
#[derive(Clone, Debug)]
pub struct ModelLine {
    origin: LinearModel,
    direction: LinearModel,
    /// No coefficient outside this range moves.
    moving: Range<usize>,
    /// The γ of the model that the search starts from.
    current: f64,
}

impl ModelLine {
    /// The line through `model` on which γ is its coefficient number `index`.
    pub fn coordinate(model: &LinearModel, index: usize) -> Self {
        let mut origin = model.clone();
        let current = std::mem::take(&mut origin.coefficients_mut()[index]);
        let direction = LinearModel::from_fn(model.layout(), |other| f64::from(other == index));
        Self { current, ..Self::through(&origin, direction) }
    }

    /// The line from `model` along `direction`.
    pub fn through(model: &LinearModel, direction: LinearModel) -> Self {
        let (steps, moves) = (direction.coefficients(), |&step: &f64| step != 0.0);
        let moving = steps.iter().position(moves).unwrap_or(0)..steps.iter().rposition(moves).map_or(0, |at| at + 1);
        Self { origin: model.clone(), direction, moving, current: 0.0 }
    }
}

impl Line for ModelLine {
    type Point = LinearModel;

    fn construct(&self, _: usize, instance: &Instance, block: usize) -> Result<Vec<Affine>> {
        let line = |(set, values): (Range<usize>, &[f64])| {
            let moves = set.start < self.moving.end && self.moving.start < set.end;
            let slope = if moves { self.direction.apply(set.clone(), values) } else { 0.0 };
            Affine::new(slope, self.origin.apply(set, values))
        };
        Ok(self.origin.layout().sets(block, &instance.features[block]).map(line).collect())
    }

    fn at(&self, gamma: f64) -> LinearModel {
        self.origin.moved(gamma, &self.direction)
    }

    fn current(&self) -> f64 {
        self.current
    }
}
