//! Lines aγ + b, with arithmetic that does not mistake rounding for a difference.

use std::ops::{Add, Div, Mul, Neg, Sub};

/// A sum this much smaller than its terms is rounding noise, and counts as zero.
pub(crate) const NOISE: f64 = 1e-12;

/// `a + b`, or zero where the two cancel. Noise left standing would invent breakpoints and break ties.
#[inline]
pub(super) fn settled_sum(a: f64, b: f64) -> f64 {
    let sum = a + b;
    if sum.abs() < NOISE * a.abs() { 0.0 } else { sum }
}

/// The line `slope` × γ + `offset`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Affine {
    /// The coefficient of γ.
    pub slope: f64,
    /// The value at γ = 0.
    pub offset: f64,
}

impl Affine {
    /// The line `slope` × γ + `offset`.
    #[inline]
    pub const fn new(slope: f64, offset: f64) -> Self {
        Self { slope, offset }
    }

    /// The value at `gamma`, which may be infinite.
    #[inline]
    pub fn at(self, gamma: f64) -> f64 {
        if self.slope == 0.0 { self.offset } else { self.slope * gamma + self.offset }
    }

    /// Where a sloped line is zero.
    #[inline]
    pub fn root(self) -> f64 {
        -self.offset / self.slope
    }

    /// The line of −γ.
    #[inline]
    pub fn mirrored(self) -> Self {
        Self::new(-self.slope, self.offset)
    }
}

impl From<f64> for Affine {
    #[inline]
    fn from(constant: f64) -> Self {
        Self::new(0.0, constant)
    }
}

impl Add for Affine {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(settled_sum(self.slope, other.slope), settled_sum(self.offset, other.offset))
    }
}

impl Neg for Affine {
    type Output = Self;
    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.slope, -self.offset)
    }
}

impl Sub for Affine {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul<f64> for Affine {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.slope * factor, self.offset * factor)
    }
}

impl Div<f64> for Affine {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f64) -> Self {
        Self::new(self.slope / divisor, self.offset / divisor)
    }
}
