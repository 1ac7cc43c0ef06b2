//! The number trait that solvers are written over.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::hint::select_unpredictable;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::affine::{NOISE, settled_sum};

/// A number that can be added, scaled by an `f64` and compared.
///
/// Any deterministic algorithm made of these operations can be trained exactly. Two numbers cannot be
/// multiplied, as the product would not be linear in γ.
///
/// Numbers that differ only by rounding (a relative 1e-12) compare as equal. Such comparisons are not
/// transitive, which the standard library's sorts may panic on: sort with [`argsort`].
pub trait Number:
    Copy
    + Debug
    + From<f64>
    + PartialOrd
    + Add<Output = Self>
    + Sub<Output = Self>
    + Neg<Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + AddAssign
    + SubAssign
    + Sum
    + 'static
{
    /// Whether each comparison narrows an interval of γ.
    const TRACED: bool = false;

    /// The value, if it does not depend on γ.
    fn constant(self) -> Option<f64>;

    /// A rough value, for choosing an order of search that speeds a solver up and never changes its answer. Do not
    /// compute with it: a number compared with its own estimate has a breakpoint at every γ.
    fn estimate(self) -> f64;

    /// Zero.
    #[inline]
    fn zero() -> Self {
        Self::from(0.0)
    }

    /// The greater of the two.
    #[inline]
    fn max(self, other: Self) -> Self {
        if other > self { other } else { self }
    }

    /// The lesser of the two.
    #[inline]
    fn min(self, other: Self) -> Self {
        if other < self { other } else { self }
    }

    /// The absolute value.
    #[inline]
    fn abs(self) -> Self {
        if self < Self::zero() { -self } else { self }
    }
}

/// Without any allowance for rounding.
impl Number for f64 {
    #[inline]
    fn constant(self) -> Option<f64> {
        Some(self)
    }

    #[inline]
    fn estimate(self) -> f64 {
        self
    }
}

/// The plain number: an `f64` that treats rounding noise as a tie, just as [`Traced`](super::Traced) does.
#[derive(Clone, Copy, Debug, Default)]
pub struct Real(pub f64);

impl Number for Real {
    #[inline]
    fn constant(self) -> Option<f64> {
        Some(self.0)
    }

    #[inline]
    fn estimate(self) -> f64 {
        self.0
    }
}

impl From<f64> for Real {
    #[inline]
    fn from(value: f64) -> Self {
        Self(value)
    }
}

impl Add for Real {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        Self(settled_sum(self.0, other.0))
    }
}

impl Mul<f64> for Real {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self(self.0 * factor)
    }
}

impl Div<f64> for Real {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f64) -> Self {
        Self(self.0 / divisor)
    }
}

impl PartialOrd for Real {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(sign((*self - *other).0))
    }

    // The same answers as `partial_cmp` gives, in far fewer instructions.

    #[inline]
    fn lt(&self, other: &Self) -> bool {
        let rise = other.0 - self.0;
        (rise > 0.0) & (rise >= NOISE * self.0.abs())
    }

    #[inline]
    fn gt(&self, other: &Self) -> bool {
        -*self < -*other
    }

    #[inline]
    fn le(&self, other: &Self) -> bool {
        !self.gt(other)
    }

    #[inline]
    fn ge(&self, other: &Self) -> bool {
        !self.lt(other)
    }
}

/// The sign, with the NaN of ∞ − ∞ as a tie.
#[inline]
pub(super) fn sign(value: f64) -> Ordering {
    select_unpredictable(
        value > 0.0,
        Ordering::Greater,
        select_unpredictable(value < 0.0, Ordering::Less, Ordering::Equal),
    )
}

/// The operators that follow from `+`, scaling and `partial_cmp`.
macro_rules! derived_operators {
    ($number:ty) => {
        impl std::ops::Neg for $number {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                self * -1.0
            }
        }
        impl std::ops::Sub for $number {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                self + -other
            }
        }
        impl std::ops::AddAssign for $number {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl std::ops::SubAssign for $number {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
        impl std::iter::Sum for $number {
            #[inline]
            fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
                terms.fold(Self::zero(), Add::add)
            }
        }
        impl PartialEq for $number {
            #[inline]
            fn eq(&self, other: &Self) -> bool {
                self.partial_cmp(other) == Some(Ordering::Equal)
            }
        }
    };
}
derived_operators!(Real);
pub(super) use derived_operators;

/// The position and value of the least number; the first, on a tie.
///
/// Unlike a running minimum, it splits γ only where the winner changes.
#[inline(always)]
pub fn argmin<N: Number>(values: impl Iterator<Item = N> + Clone) -> Option<(usize, N)> {
    let (mut guess, mut lowest) = (0, f64::INFINITY);
    for (at, value) in values.clone().enumerate() {
        let estimate = value.estimate();
        (guess, lowest) = select_unpredictable(estimate < lowest, (at, estimate), (guess, lowest));
    }
    let mut least = (guess, values.clone().nth(guess)?);
    for (at, value) in values.enumerate() {
        if at != guess
            && value.partial_cmp(&least.1).is_some_and(|order| order.is_le() && (order.is_lt() || at < least.0))
        {
            least = (at, value);
        }
    }
    Some(least)
}

/// The positions of `keys` by increasing key; ties keep their order. It splits γ only where the order changes.
pub fn argsort<N: Number>(keys: &[N]) -> Vec<usize> {
    // Estimates are totally ordered and nearly right, so the insertion sort mostly just confirms neighbours.
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].estimate().total_cmp(&keys[b].estimate()));
    for next in 1..order.len() {
        let mut at = next;
        while at > 0 && (keys[order[at]], order[at]) < (keys[order[at - 1]], order[at - 1]) {
            order.swap(at, at - 1);
            at -= 1;
        }
    }
    order
}

/// Whether `load` fits in `limit`, but for rounding: 0.1 + 0.2 fits in 0.3. Whole numbers below 2^53 have no rounding,
/// and compare exactly.
#[inline]
pub fn fits<N: Number>(load: N, limit: f64) -> bool {
    const WHOLE: f64 = (1_u64 << 53) as f64;
    let is_over_by_a_unit = |load: f64| (load - limit >= 1.0) & (limit.abs() < WHOLE);
    load <= N::from(limit) && !load.constant().is_some_and(is_over_by_a_unit)
}

/// Whether each load [`fits`] its limit. Where one does not, γ is split on that one alone.
#[inline(always)]
pub fn all_fit<N: Number>(mut loads: impl Iterator<Item = (N, f64)> + Clone) -> bool {
    // The worst overload is likely to last longest.
    let (mut worst, mut most) = (0, 0.0);
    for (at, (load, limit)) in loads.clone().enumerate() {
        let excess = load.estimate() - limit;
        (worst, most) = select_unpredictable(excess > most, (at, excess), (worst, most));
    }
    let overloaded = most > 0.0 && loads.clone().nth(worst).is_some_and(|(load, limit)| !fits(load, limit));
    !overloaded && loads.all(|(load, limit)| fits(load, limit))
}
