//! A line of models.

use std::ops::Range;

use crate::model::{Features, LinearModel};
use crate::piecewise::Affine;

/// The models `origin` + γ × `direction`.
#[derive(Clone, Debug)]
pub struct Line {
    origin: LinearModel,
    direction: LinearModel,
    /// No coefficient outside this range moves.
    moving: Range<usize>,
    /// The γ of the model that the search starts from.
    pub current: f64,
}

impl Line {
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

    /// The model at `gamma`.
    pub fn at(&self, gamma: f64) -> LinearModel {
        self.origin.moved(gamma, &self.direction)
    }

    /// The block of its models that predicts the parameter at `position` in the schema, if any does.
    pub(super) fn block_of(&self, position: usize) -> Option<usize> {
        self.origin.layout().block_of(position)
    }

    /// The prediction for each row of `features`, as aγ + b.
    pub(super) fn predictions(&self, block: usize, features: &Features) -> Vec<Affine> {
        let line = |(set, values): (Range<usize>, &[f64])| {
            let moves = set.start < self.moving.end && self.moving.start < set.end;
            let slope = if moves { self.direction.apply(set.clone(), values) } else { 0.0 };
            Affine::new(slope, self.origin.apply(set, values))
        };
        self.origin.layout().sets(block, features).map(line).collect()
    }
}
