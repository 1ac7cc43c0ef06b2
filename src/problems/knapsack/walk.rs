//! Convert for known values, with weights or a capacity that move with γ.
//!
//! Each selection fits on a half-line of γ. So whatever fits somewhere in an interval fits at one of its ends, and
//! the better of the two ends' optima is optimal for as long as it fits. The interval shrinks from both ends, at one
//! solve a piece.

use std::cmp::Ordering;

use super::packer::Packer;
use super::selection::tie_order;
use crate::budget::Budget;
use crate::error::Result;
use crate::piecewise::{Affine, Interval, Real, SLIVER, Traced, just_after};
use crate::problem::Emit;

/// One end of the interval that is still to cover. The right end sees γ mirrored, so that both walk rightwards.
struct End<'a> {
    values: &'a [Real],
    weights: Vec<Affine>,
    limit: Affine,
    at: f64,
    /// The optimum just past `at`, its value, and the γ at which it stops fitting.
    chosen: Vec<usize>,
    value: Real,
    fits_until: f64,
    /// A step past `fits_until` that rounding cannot hide.
    step: f64,
    /// About how much value each piece has lost lately, which tells the solver what to expect.
    decline: f64,
}

struct Buffers<'a> {
    packer: &'a mut Packer<Real>,
    weights: Vec<Real>,
}

impl<'a> End<'a> {
    fn new(
        values: &'a [Real],
        weights: Vec<Affine>,
        limit: Affine,
        at: f64,
        buffers: &mut Buffers<'_>,
    ) -> Result<Self> {
        let mut end = Self {
            values,
            weights,
            limit,
            at,
            chosen: Vec::new(),
            value: Real(0.0),
            fits_until: at,
            step: SLIVER * at.abs(),
            decline: 0.0,
        };
        end.advance(buffers)?;
        Ok(end)
    }

    /// Moves to where the selection stops fitting, and finds the optimum there.
    fn advance(&mut self, buffers: &mut Buffers<'_>) -> Result<()> {
        self.at = self.fits_until;
        let mut step = 0.0;
        while self.fits_until <= self.at {
            step = self.step.max(4.0 * step);
            self.chosen = self.solve(self.at + step, buffers)?;
            let excess = self.chosen.iter().fold(-self.limit, |sum, &item| sum + self.weights[item]);
            // The empty selection always fits, though a limit that falls to zero says so only up to rounding.
            self.fits_until = if excess.slope > 0.0 && !self.chosen.is_empty() { excess.root() } else { f64::INFINITY };
            self.step = SLIVER * (self.fits_until.abs() + (self.limit.offset / excess.slope).abs()) + f64::MIN_POSITIVE;
        }
        let before = std::mem::replace(&mut self.value, self.chosen.iter().map(|&item| self.values[item]).sum());
        self.decline += 0.2 * ((before.0 - self.value.0).max(0.0) - self.decline);
        Ok(())
    }

    fn solve(&self, gamma: f64, buffers: &mut Buffers<'_>) -> Result<Vec<usize>> {
        if gamma.is_finite() {
            buffers.weights.clear();
            buffers.weights.extend(self.weights.iter().map(|weight| Real(weight.slope * gamma) + Real(weight.offset)));
            return buffers.packer.solve_hoping(
                Real(self.value.0 - 4.0 * self.decline),
                self.values,
                &buffers.weights,
                Real(self.limit.at(gamma).max(0.0)),
            );
        }
        let values: Vec<Traced> = self.values.iter().map(|value| value.0.into()).collect();
        let weights: Vec<Traced> = self.weights.iter().map(|&weight| weight.into()).collect();
        just_after(f64::NEG_INFINITY, || Packer::default().solve(&values, &weights, self.limit.into())).0
    }
}

pub(super) fn convert(
    values: &[Real],
    weights: &[Affine],
    limit: Affine,
    window: Interval,
    packer: &mut Packer<Real>,
    budget: &Budget,
    emit: Emit<'_, Vec<usize>>,
) -> Result<()> {
    let buffers = &mut Buffers { packer, weights: Vec::new() };
    let mut left = End::new(values, weights.to_vec(), limit, window.start, buffers)?;
    let mut right = End::new(
        values,
        weights.iter().map(|weight| weight.mirrored()).collect(),
        limit.mirrored(),
        -window.end,
        buffers,
    )?;
    let mut from_right = Vec::new();
    for pieces in 1.. {
        budget.check_pieces(pieces)?;
        let open = Interval::new(left.at, -right.at);
        let left_wins = match left.value.partial_cmp(&right.value) {
            Some(Ordering::Equal) => tie_order(&left.chosen, &right.chosen).is_le(),
            order => order == Some(Ordering::Greater),
        };
        let (winner, other) = if left_wins { (&mut left, &right) } else { (&mut right, &left) };
        let chosen = std::mem::take(&mut winner.chosen);
        if winner.fits_until >= -other.at {
            emit(open, chosen)?;
            break;
        }
        match left_wins {
            true => emit(Interval::new(open.start, winner.fits_until), chosen)?,
            false => from_right.push((Interval::new(-winner.fits_until, open.end), chosen.into_boxed_slice())),
        }
        winner.advance(buffers)?;
    }
    from_right.into_iter().rev().try_for_each(|(interval, chosen)| emit(interval, chosen.into()))
}
