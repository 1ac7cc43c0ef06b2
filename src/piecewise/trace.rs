//! Runs an ordinary algorithm for every γ at once.
//!
//! Each run stands at a probe just right of the last breakpoint. A comparison answers for the probe and
//! notes where its answer would change; the nearest such point ends the piece and starts the next run.

use std::cell::Cell;
use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{Add, Div, Mul};

use super::number::sign;
use super::{Affine, Interval, Number, SLIVER};
use crate::budget::Budget;
use crate::error::Result;
use crate::limits;

thread_local! {
    /// Where the current run stands.
    static PROBE: Cell<f64> = const { Cell::new(0.0) };
    /// How far right of the probe all its comparisons hold.
    static END: Cell<f64> = const { Cell::new(f64::INFINITY) };
}

/// A number aγ + b, whose comparisons are meaningful inside [`trace`].
///
/// It cannot be sent to another thread, where its comparisons would go unnoted.
#[derive(Clone, Copy, Debug)]
pub struct Traced(Affine, PhantomData<*const ()>);

impl Traced {
    /// The line that this number follows.
    #[inline]
    pub fn line(self) -> Affine {
        self.0
    }

    /// How `self` compares with `other` at the probe, and the γ up to which that holds.
    #[inline]
    fn compare(self, other: Self) -> (Ordering, f64) {
        let gap = self.0 - other.0;
        if gap.slope == 0.0 {
            return (sign(gap.offset), f64::INFINITY);
        }
        // Placing the root needs no finite probe, and agrees with the breakpoints already found.
        let root = gap.root();
        if root > PROBE.get() { (sign(-gap.slope), root) } else { (sign(gap.slope), f64::INFINITY) }
    }
}

impl Number for Traced {
    const TRACED: bool = true;

    #[inline]
    fn constant(self) -> Option<f64> {
        (self.0.slope == 0.0).then_some(self.0.offset)
    }

    #[inline]
    fn estimate(self) -> f64 {
        self.0.slope * PROBE.get().max(-1e50) + self.0.offset
    }

    #[inline]
    fn glance(self, other: Self) -> Ordering {
        self.compare(other).0
    }
}

impl PartialOrd for Traced {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        let (order, end) = self.compare(*other);
        END.set(if end < END.get() { end } else { END.get() });
        Some(order)
    }
}

impl From<Affine> for Traced {
    #[inline]
    fn from(line: Affine) -> Self {
        Self(line, PhantomData)
    }
}

impl From<f64> for Traced {
    #[inline]
    fn from(constant: f64) -> Self {
        Affine::from(constant).into()
    }
}

impl Add for Traced {
    type Output = Self;
    #[inline]
    fn add(self, other: Self) -> Self {
        (self.0 + other.0).into()
    }
}

impl Mul<f64> for Traced {
    type Output = Self;
    #[inline]
    fn mul(self, factor: f64) -> Self {
        (self.0 * factor).into()
    }
}

impl Div<f64> for Traced {
    type Output = Self;
    #[inline]
    fn div(self, divisor: f64) -> Self {
        (self.0 / divisor).into()
    }
}

/// Runs `run` just right of `start`. Returns its result and the γ up to which that holds.
#[inline]
pub(crate) fn just_after<T>(start: f64, run: impl FnOnce() -> T) -> (T, f64) {
    let probe = if start.is_finite() { start + SLIVER * start.abs() } else { start };
    // Runs nest when a solver waits on a thread pool that hands this thread other work.
    let outer = (PROBE.replace(probe), END.replace(f64::INFINITY));
    let result = run();
    PROBE.set(outer.0);
    (result, END.replace(outer.1))
}

/// Splits `window` into the intervals on which every comparison of [`Traced`] numbers in `run` keeps its
/// answer, and emits each with the result of `run` there, from left to right.
///
/// ```
/// use branchlearn::Budget;
/// use branchlearn::piecewise::{Affine, Interval, Number, Traced, trace};
///
/// let gamma = Traced::from(Affine::new(1.0, 0.0));
/// let mut pieces = Vec::new();
/// let run = || Ok(gamma.max(Traced::from(3.0)).line());
/// trace(Interval::ALL, &Budget::default(), run, |interval, line| Ok(pieces.push((interval.end, line))))?;
/// assert_eq!(pieces, [(3.0, Affine::from(3.0)), (f64::INFINITY, Affine::new(1.0, 0.0))]);
/// # Ok::<(), branchlearn::Error>(())
/// ```
#[inline]
pub fn trace<T>(
    window: Interval,
    budget: &Budget,
    mut run: impl FnMut() -> Result<T>,
    mut emit: impl FnMut(Interval, T) -> Result<()>,
) -> Result<()> {
    let (mut start, mut pieces) = (window.start, 0);
    while start < window.end {
        budget.check()?;
        pieces += 1;
        limits::check(pieces, limits::INSTANCE_PIECES, "pieces for one instance and line")?;
        let (result, end) = just_after(start, &mut run);
        let end = end.min(window.end);
        emit(Interval::new(start, end), result?)?;
        start = end;
    }
    Ok(())
}
