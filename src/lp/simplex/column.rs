//! One column's numbers, and how far it is from spoiling the basis.

use super::perturbed::Perturbed;
use super::sparse::Entry;
use crate::lp::program::Bounds;
use crate::piecewise::Affine;

/// Where a column stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Status {
    Basic,
    #[default]
    AtLower,
    AtUpper,
}

impl Status {
    /// The direction in which a column leaves this bound.
    #[inline]
    pub fn inward(self) -> f64 {
        if self == Self::AtUpper { -1.0 } else { 1.0 }
    }

    #[inline]
    pub fn opposite(self) -> Self {
        if self == Self::AtUpper { Self::AtLower } else { Self::AtUpper }
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Column {
    pub status: Status,
    /// Whether the bounds are equal for every γ. Such a column never enters, and its reduced cost is not kept up.
    pub fixed: bool,
    pub value: Perturbed,
    pub reduced_cost: Perturbed,
    pub lower: Perturbed,
    pub upper: Perturbed,
    pub cost: Perturbed,
}

impl Column {
    /// Takes new bounds, each widened by its tie. No basic column is then ever on a bound, so the simplex cannot cycle.
    #[inline]
    pub fn set_bounds(&mut self, bounds: Bounds<Affine>, [_, below, above]: [f64; 3]) {
        self.fixed = bounds.upper - bounds.lower == Affine::default();
        self.lower = Perturbed::new(bounds.lower, if self.fixed { 0.0 } else { -below });
        self.upper = if self.fixed { self.lower } else { Perturbed::new(bounds.upper, above) };
    }

    #[inline]
    pub fn bound(&self, side: Status) -> Perturbed {
        if side == Status::AtUpper { self.upper } else { self.lower }
    }

    #[inline]
    pub fn rest_at(&mut self, side: Status) {
        self.status = side;
        self.value = self.bound(side);
    }

    #[inline]
    pub fn can_enter(&self) -> bool {
        self.status != Status::Basic && !self.fixed
    }

    /// How far the value is inside the bound on `side`, if there is one.
    #[inline]
    pub fn room(&self, side: Status) -> Option<Perturbed> {
        let bound = self.bound(side);
        bound.is_finite().then(|| self.value.minus(bound).times(side.inward()))
    }

    /// What it costs to move one unit off the bound.
    #[inline]
    pub fn price(&self) -> Perturbed {
        self.reduced_cost.times(self.status.inward())
    }

    /// The least `key` of the room that a basic column has on each side, with that side.
    #[inline]
    pub fn least_room(&self, key: impl Fn(Perturbed) -> f64) -> (f64, Status) {
        if self.status != Status::Basic {
            return (f64::INFINITY, self.status);
        }
        let below = self.room(Status::AtLower).map_or(f64::INFINITY, &key);
        let above = self.room(Status::AtUpper).map_or(f64::INFINITY, &key);
        if above < below { (above, Status::AtUpper) } else { (below, Status::AtLower) }
    }

    /// The `key` of the price of a column that can enter.
    #[inline]
    pub fn price_key(&self, key: impl Fn(Perturbed) -> f64) -> f64 {
        if self.can_enter() { key(self.price()) } else { f64::INFINITY }
    }
}
