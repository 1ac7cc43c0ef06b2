//! The quotient of two lines.

use super::{Affine, Interval};

/// `numerator` / `denominator`, which has the form c + k/(γ − p).
///
/// It is kept as a quotient because c and k/(γ − p) cancel badly when the pole p is far away.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ratio {
    /// The line above.
    pub numerator: Affine,
    /// The line below. It must not be zero on the ratio's interval, ends included.
    pub denominator: Affine,
}

impl Ratio {
    /// The value at `gamma`, or the limit at infinity.
    #[inline]
    pub fn at(self, gamma: f64) -> f64 {
        let Self { numerator: above, denominator: below } = self;
        match gamma.is_finite() {
            true => (above.slope * gamma + above.offset) / (below.slope * gamma + below.offset),
            false => above.slope / below.slope,
        }
    }

    /// The derivative times the squared denominator, which is constant.
    #[inline]
    fn determinant(self) -> f64 {
        let Self { numerator: above, denominator: below } = self;
        super::affine::settled_sum(above.slope * below.offset, -above.offset * below.slope)
    }

    /// The same function as a line, if it is one.
    #[inline]
    pub(super) fn as_line(self) -> Option<Affine> {
        if self.denominator.slope == 0.0 {
            return Some(self.numerator / self.denominator.offset);
        }
        (self.determinant() == 0.0).then(|| self.at(f64::INFINITY).into())
    }

    /// A line that stays below the ratio on `interval`. The gap shrinks with the square of the width.
    #[inline]
    pub(super) fn lower_line(self, interval: Interval) -> Affine {
        let Interval { start, end } = interval;
        if !interval.is_bounded() {
            return self.at(start).min(self.at(end)).into();
        }
        let Self { numerator: above, denominator: below } = self;
        let value = |line: Affine, gamma: f64| line.slope * gamma + line.offset;
        let (middle, determinant) = (0.5 * (start + end), self.determinant());
        let convex = determinant * below.slope * value(below, middle) < 0.0;
        // A tangent lies below a convex function, and the chord below a concave one. The point nearer zero rounds less.
        let ends = if start.abs() < end.abs() { (start, end) } else { (end, start) };
        let (near, far) = std::hint::select_unpredictable(convex, (middle, middle), ends);
        let inverse = (value(below, near) * value(below, far)).recip();
        let slope = determinant * inverse;
        Affine::new(slope, value(above, near) * value(below, far) * inverse - slope * near)
    }
}
