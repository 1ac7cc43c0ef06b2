//! Intervals of γ.

/// Breakpoints closer than this, relative to their size, are one breakpoint seen through rounding.
pub(crate) const SLIVER: f64 = 1e-11;

/// An open interval of γ. Either end may be infinite.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    /// The left end.
    pub start: f64,
    /// The right end.
    pub end: f64,
}

impl Interval {
    /// The whole real line.
    pub const ALL: Self = Self::new(f64::NEG_INFINITY, f64::INFINITY);

    /// The interval from `start` to `end`.
    #[inline]
    pub const fn new(start: f64, end: f64) -> Self {
        Self { start, end }
    }

    /// Whether it holds no point.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    /// Whether both ends are finite.
    #[inline]
    pub fn is_bounded(self) -> bool {
        self.start.is_finite() && self.end.is_finite()
    }

    /// Whether `gamma` lies strictly inside.
    #[inline]
    pub fn contains(self, gamma: f64) -> bool {
        self.start < gamma && gamma < self.end
    }

    /// The part shared with `other`.
    #[inline]
    pub fn intersect(self, other: Self) -> Self {
        Self::new(self.start.max(other.start), self.end.min(other.end))
    }

    /// The midpoint, or one unit inside the finite end of an unbounded interval, or zero for the whole line.
    pub fn inner_point(self) -> f64 {
        // Far from zero, one unit would still be on the breakpoint.
        let unit = |end: f64| (1e-6 * end.abs()).max(1.0);
        match (self.start.is_finite(), self.end.is_finite()) {
            (true, true) => self.start.midpoint(self.end),
            (true, false) => self.start + unit(self.start),
            (false, true) => self.end - unit(self.end),
            (false, false) => 0.0,
        }
    }

    /// The part that is safely off both ends. It is empty for a sliver.
    #[inline]
    pub fn interior(self) -> Self {
        let margin = |end: f64| if end.is_finite() { 4.0 * SLIVER * end.abs() } else { 0.0 };
        Self::new(self.start + margin(self.start), self.end - margin(self.end))
    }
}
