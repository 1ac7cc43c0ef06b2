//! Runs an ordinary algorithm for every γ at once.
//!
//! Each run stands at a probe just right of the last breakpoint. A comparison answers for the probe and
//! notes where its answer would change; the nearest such point ends the piece and starts the next run.

use std::cell::Cell;
use std::cmp::Ordering;
use std::hint::select_unpredictable;
use std::marker::PhantomData;
use std::ops::{Add, Div, Mul};

use super::number::{derived_operators, sign};
use super::{Affine, Interval, NOISE, Number, SLIVER};
use crate::budget::Budget;
use crate::error::Result;

/// Where estimates are taken for a probe at −∞.
const FAR: f64 = 1e50;

thread_local! {
    // Both are finite, so that zero times them is zero. The extremes of f64 stand for the infinities.

    /// Where the current run stands.
    static PROBE: Cell<f64> = const { Cell::new(0.0) };
    /// How far right of the probe all its comparisons hold.
    static END: Cell<f64> = const { Cell::new(f64::MAX) };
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
}

impl Number for Traced {
    const TRACED: bool = true;

    #[inline]
    fn constant(self) -> Option<f64> {
        (self.0.slope == 0.0).then_some(self.0.offset)
    }

    #[inline]
    fn estimate(self) -> f64 {
        let probe = PROBE.get();
        self.0.slope * if probe < -FAR { -FAR } else { probe } + self.0.offset
    }
}

impl PartialOrd for Traced {
    #[inline(always)]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        // Most comparisons come out the same, and clearly so, at both ends of what is left of the piece.
        let (own, [probe, end]) = (self.0, [PROBE.get(), END.get()]);
        let (slope, offset) = (own.slope - other.0.slope, own.offset - other.0.offset);
        let (here, there) = (slope * probe + offset, slope * end + offset);
        let noise = 2.0 * NOISE * ((own.slope * probe).abs() + own.offset.abs());
        if (here.abs() > noise) & (here * there > 0.0) {
            return Some(if here > 0.0 { Ordering::Greater } else { Ordering::Less });
        }
        Some(narrow(own - other.0))
    }
}

/// The sign of `gap` at the probe. Ends the piece at its root, if that lies ahead.
fn narrow(gap: Affine) -> Ordering {
    if gap.slope == 0.0 {
        return sign(gap.offset);
    }
    // Placing the root against the probe agrees with the breakpoints already found.
    let root = gap.root();
    let ahead = root > PROBE.get();
    END.set(select_unpredictable(ahead & (root < END.get()), root, END.get()));
    select_unpredictable((gap.slope > 0.0) != ahead, Ordering::Greater, Ordering::Less)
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

derived_operators!(Traced);

/// Runs `run` just right of `start`. Returns its result and the γ up to which that holds.
#[inline]
pub(crate) fn just_after<T>(start: f64, run: impl FnOnce() -> T) -> (T, f64) {
    let probe = if start.is_finite() { start + SLIVER * start.abs() } else { f64::MIN };
    // Runs nest when a solver waits on a thread pool that hands this thread other work.
    let outer = (PROBE.replace(probe), END.replace(f64::MAX));
    let result = run();
    PROBE.set(outer.0);
    let end = END.replace(outer.1);
    (result, if end < f64::MAX { end } else { f64::INFINITY })
}

/// Splits `window` into the intervals on which every comparison of [`Traced`] numbers in `run` keeps its
/// answer, and emits each with the result of `run` there, from left to right.
#[inline]
pub fn trace<T>(
    window: Interval,
    budget: &Budget,
    mut run: impl FnMut() -> Result<T>,
    mut emit: impl FnMut(Interval, T) -> Result<()>,
) -> Result<()> {
    let (mut start, mut pieces) = (window.start, 0);
    while start < window.end {
        pieces += 1;
        budget.check_pieces(pieces)?;
        let (result, end) = just_after(start, &mut run);
        let end = end.min(window.end);
        emit(Interval::new(start, end), result?)?;
        start = end;
    }
    Ok(())
}
