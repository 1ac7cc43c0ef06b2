//! The number trait that solvers are written over.

use std::cmp::Ordering;
use std::fmt::Debug;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Div, Mul, Neg, Sub, SubAssign};

use super::affine::settled_sum;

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

    /// A rough value, for heuristics that speed a solver up and never change its answer.
    fn estimate(self) -> f64;

    /// Compares without narrowing the interval of γ. An answer that depends on it must be confirmed by
    /// ordinary comparisons.
    #[inline]
    fn glance(self, other: Self) -> Ordering {
        self.partial_cmp(&other).unwrap_or(Ordering::Equal)
    }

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
}

/// The sign, with the NaN of ∞ − ∞ as a tie.
#[inline]
pub(super) fn sign(value: f64) -> Ordering {
    (value > 0.0).cmp(&(value < 0.0))
}

/// The operators that follow from `+`, scaling and `partial_cmp`.
macro_rules! derived_operators {
    ($number:ty) => {
        impl Neg for $number {
            type Output = Self;
            #[inline]
            fn neg(self) -> Self {
                self * -1.0
            }
        }
        impl Sub for $number {
            type Output = Self;
            #[inline]
            fn sub(self, other: Self) -> Self {
                self + -other
            }
        }
        impl AddAssign for $number {
            #[inline]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }
        impl SubAssign for $number {
            #[inline]
            fn sub_assign(&mut self, other: Self) {
                *self = *self - other;
            }
        }
        impl Sum for $number {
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
derived_operators!(super::Traced);

/// Makes a traced result depend on how `a` and `b` compare.
#[inline]
fn confirm<N: Number>(a: N, b: N) {
    let _ = a.partial_cmp(&b);
}

/// The position and value of the least number; the first, on a tie.
///
/// Unlike a running minimum, it splits γ only where the winner changes.
#[inline]
pub fn argmin<N: Number>(values: impl Iterator<Item = N> + Clone) -> Option<(usize, N)> {
    let least = values.clone().enumerate().reduce(|a, b| if b.1.glance(a.1).is_lt() { b } else { a })?;
    if N::TRACED {
        values.for_each(|value| confirm(value, least.1));
    }
    Some(least)
}

/// The positions of `keys` by increasing key; ties keep their order. It splits γ only where the order changes.
pub fn argsort<N: Number>(keys: &[N]) -> Vec<usize> {
    // Estimates are totally ordered and nearly right, which leaves little for the insertion sort to do.
    let mut order: Vec<usize> = (0..keys.len()).collect();
    order.sort_by(|&a, &b| keys[a].estimate().total_cmp(&keys[b].estimate()));
    for next in 1..order.len() {
        let mut at = next;
        while at > 0 && keys[order[at]].glance(keys[order[at - 1]]).then(order[at].cmp(&order[at - 1])).is_lt() {
            order.swap(at, at - 1);
            at -= 1;
        }
    }
    if N::TRACED {
        order.windows(2).for_each(|pair| confirm(keys[pair[0]], keys[pair[1]]));
    }
    order
}

/// The most that fits in `limit`: 1e-9 of it more, so that 33.33 + 33.33 + 33.34 fits in 100.
#[inline]
pub fn with_slack<N: Number>(limit: N) -> N {
    limit + limit.abs() * 1e-9
}

/// Whether `load` fits in `limit`, by [`with_slack`].
#[inline]
pub fn fits<N: Number>(load: N, limit: f64) -> bool {
    load <= N::from(with_slack(Real(limit)).0)
}

/// Whether each load [`fits`] its limit. Where one does not, γ is split on that one alone.
#[inline]
pub fn all_fit<N: Number>(mut loads: impl Iterator<Item = (N, f64)> + Clone) -> bool {
    match loads.clone().find(|&(load, limit)| load.glance(N::from(with_slack(Real(limit)).0)).is_gt()) {
        Some((load, limit)) => fits(load, limit),
        None => !N::TRACED || loads.all(|(load, limit)| fits(load, limit)),
    }
}
