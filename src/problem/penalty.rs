//! Penalties: what a correction costs, beyond the objective that it loses.

use super::Parameters;
use crate::error::Result;

/// The charge for a correction. It is never negative.
pub trait Penalty: Send + Sync {
    /// The charge for the `changed` elements of a [`Repair`](super::Repair).
    fn charge(&self, changed: &[usize], truth: &Parameters) -> f64;

    /// [`charge`](Self::charge), for a penalty that can fail. The crate calls only this.
    fn try_charge(&self, changed: &[usize], truth: &Parameters) -> Result<f64> {
        Ok(self.charge(changed, truth))
    }

    /// A further charge for each unit of objective that the correction gives up.
    fn per_unit_lost(&self) -> f64 {
        0.0
    }

    /// Whether the charge for several elements is the sum of their charges. Corrections that search for the
    /// cheapest repair are much faster if so.
    fn is_additive(&self) -> bool {
        false
    }
}

/// Corrections are free.
#[derive(Clone, Copy, Debug)]
pub struct NoPenalty;

impl Penalty for NoPenalty {
    fn charge(&self, _: &[usize], _: &Parameters) -> f64 {
        0.0
    }

    fn is_additive(&self) -> bool {
        true
    }
}

/// A penalty's σ or K.
#[derive(Clone, Copy, Debug)]
pub enum Rate {
    /// The same for all elements.
    Number(f64),
    /// Each element's own, from the parameter at this position.
    Parameter(usize),
}

/// A charge for each changed element.
#[derive(Clone, Copy, Debug)]
pub struct PerElement {
    /// The charge, or its factor.
    pub rate: Rate,
    /// The parameter that the rate multiplies, if any. An element whose worth is negative is free.
    pub worth: Option<usize>,
}

impl PerElement {
    /// `charge` for each element.
    pub fn fixed(charge: f64) -> Self {
        Self { rate: Rate::Number(charge), worth: None }
    }

    /// `share` of each element's true value of the parameter at position `worth`.
    pub fn proportional(share: f64, worth: usize) -> Self {
        Self { rate: Rate::Number(share), worth: Some(worth) }
    }
}

impl Penalty for PerElement {
    fn charge(&self, changed: &[usize], truth: &Parameters) -> f64 {
        let one = |&element: &usize| {
            let rate = match self.rate {
                Rate::Number(rate) => rate,
                Rate::Parameter(position) => truth[position][element],
            };
            rate * self.worth.map_or(1.0, |position| truth[position][element].max(0.0))
        };
        changed.iter().map(one).sum()
    }

    fn is_additive(&self) -> bool {
        true
    }
}

/// This share of the objective that the correction gives up.
#[derive(Clone, Copy, Debug)]
pub struct LostObjective(pub f64);

impl Penalty for LostObjective {
    fn charge(&self, _: &[usize], _: &Parameters) -> f64 {
        0.0
    }

    fn per_unit_lost(&self) -> f64 {
        self.0
    }

    fn is_additive(&self) -> bool {
        true
    }
}
