//! Numbers that are lines in γ, plus an infinitesimal that breaks ties.

use std::array::from_fn;

use super::sparse::{CANCELLED, Entry};
use crate::piecewise::Affine;

/// How far a term's own past may raise the size of a sum. Without a cap, sizes would grow exponentially.
const INHERITED: f64 = 64.0;

/// slope × γ + offset + tie × ε, where ε is smaller than any positive number.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Perturbed {
    /// The slope, the offset and the tie.
    parts: [f64; 3],
    /// The largest term that went into each part, which its rounding error is relative to.
    sizes: [f64; 3],
}

impl Perturbed {
    #[inline]
    pub fn new(line: Affine, tie: f64) -> Self {
        let parts = [line.slope, line.offset, tie];
        Self { parts, sizes: parts.map(f64::abs) }
    }

    #[inline]
    pub fn line(self) -> Affine {
        Affine::new(self.parts[0], self.parts[1])
    }

    #[inline]
    pub fn tie(self) -> f64 {
        self.parts[2]
    }

    #[inline]
    pub fn is_finite(self) -> bool {
        self.parts[1].is_finite()
    }

    #[inline]
    pub fn minus(self, other: Self) -> Self {
        self.less(other, 1.0)
    }

    /// Whether the line is zero at `gamma`, up to rounding.
    #[inline]
    pub fn vanishes_at(self, gamma: f64) -> bool {
        gamma.is_finite() && self.line().at(gamma).abs() <= CANCELLED * (self.sizes[0] * gamma.abs() + self.sizes[1])
    }

    /// The part that decides the sign just right of `gamma`, after how many more important parts that are zero.
    #[inline]
    pub fn leading(self, gamma: f64) -> (u8, f64) {
        let [slope, offset, tie] = self.parts;
        if slope == 0.0 {
            if offset != 0.0 { (u8::from(gamma.is_infinite()), offset) } else { (2, tie) }
        } else if gamma.is_infinite() {
            (0, -slope)
        } else if self.vanishes_at(gamma) {
            (1, slope)
        } else {
            (0, slope * gamma + offset)
        }
    }

    #[inline]
    pub fn is_negative(self, gamma: f64) -> bool {
        self.leading(gamma).1 < 0.0
    }

    /// Where a number that is not negative now becomes so.
    #[inline]
    pub fn falls_at(self) -> f64 {
        match self.parts[0] {
            slope if slope < 0.0 => self.line().root(),
            0.0 if self.is_negative(0.0) => f64::NEG_INFINITY,
            _ => f64::INFINITY,
        }
    }

    /// Where a number that is negative now stops being so.
    pub fn recovers_at(self) -> f64 {
        if self.parts[0] > 0.0 { self.line().root() } else { f64::INFINITY }
    }
}

impl Entry for Perturbed {
    #[inline]
    fn less(self, other: Self, factor: f64) -> Self {
        // Plain comparisons vectorize; `f64::max` must also look for NaN.
        let sizes: [f64; 3] = from_fn(|part| {
            let (past, cap) = (other.sizes[part], INHERITED * other.parts[part].abs());
            let size = factor.abs() * if past < cap { past } else { cap };
            if size > self.sizes[part] { size } else { self.sizes[part] }
        });
        let parts = from_fn(|part| {
            let rest = self.parts[part] - other.parts[part] * factor;
            if rest.abs() < CANCELLED * sizes[part] { 0.0 } else { rest }
        });
        Self { parts, sizes }
    }

    #[inline]
    fn times(self, factor: f64) -> Self {
        Self { parts: self.parts.map(|part| part * factor), sizes: self.sizes.map(|size| size * factor.abs()) }
    }

    #[inline]
    fn is_zero(self) -> bool {
        self.parts == [0.0; 3]
    }
}

/// A number from 1 to 2 that depends on `seed` alone, and has no simple relation to those of other seeds.
pub(super) fn generic(seed: usize) -> f64 {
    let bits = xxhash_rust::xxh3::xxh3_64(&(seed as u64).to_le_bytes());
    1.0 + bits as f64 / u64::MAX as f64
}
