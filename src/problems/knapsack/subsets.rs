//! The shortcut of [`walk`](super::walk) for few items: look at every subset at once.
//!
//! By decreasing value, each subset takes what is left of the half-line on which it fits. Grouping the subsets by
//! value first rules nearly all of them out, so that only a few need sorting.

use std::cell::Cell;

use multiversion::multiversion;

use crate::error::Result;
use crate::piecewise::{Affine, Interval, Real, argsort};
use crate::problem::{Emit, subset_sums};

pub(super) const MAX_ITEMS: usize = 12;
const GROUPS: usize = 128;

/// For each subset, by the bits of its items. Comparing those is the tie rule.
#[derive(Default)]
struct Subsets {
    values: Vec<Real>,
    /// Its weight less the limit.
    slopes: Vec<Real>,
    offsets: Vec<Real>,
    /// It fits up to this γ or, if its slope is negative, from minus this γ on.
    reaches: Vec<f64>,
    /// Twice its group, plus one if its slope is negative.
    slots: Vec<u8>,
}

thread_local! {
    static BUFFERS: Cell<Subsets> = Cell::default();
}

impl Subsets {
    #[inline(always)]
    fn list(&mut self, values: &[Real], weights: &[Affine], limit: Affine) {
        let count = 1 << values.len();
        [&mut self.values, &mut self.slopes, &mut self.offsets]
            .into_iter()
            .for_each(|sums| sums.resize(count, Real(0.0)));
        self.reaches.resize(count, 0.0);
        self.slots.resize(count, 0);
        subset_sums(&mut self.values, Real(0.0), values.iter().copied());
        subset_sums(&mut self.slopes, Real(-limit.slope), weights.iter().map(|weight| Real(weight.slope)));
        subset_sums(&mut self.offsets, Real(-limit.offset), weights.iter().map(|weight| Real(weight.offset)));
        // Without a slope the reach is infinite, or NaN for a subset that fits exactly.
        let reach = |(slope, offset): (&Real, &Real)| {
            let reach = -offset.0 / slope.0.abs();
            if reach < f64::INFINITY { reach } else { f64::INFINITY }
        };
        for (own, pair) in self.reaches.iter_mut().zip(self.slopes.iter().zip(&self.offsets)) {
            *own = reach(pair);
        }
        // The empty subset always fits, though a limit that falls to zero says so only up to rounding.
        self.reaches[0] = f64::INFINITY;

        let scale = (GROUPS - 1) as f64 / values.iter().map(|value| value.0.max(0.0)).sum::<f64>().max(1e-300);
        let slot = |(value, slope): (&Real, &Real)| {
            // Adding 2^52 leaves the nearest whole number in the low bits, which vectorizes as a cast does not.
            let group = (if value.0 > 0.0 { value.0 * scale } else { 0.0 } + (1_u64 << 52) as f64).to_bits();
            (2 * group + u64::from(slope.0 < 0.0)) as u8
        };
        for (own, pair) in self.slots.iter_mut().zip(self.values.iter().zip(&self.slopes)) {
            *own = slot(pair);
        }
    }

    /// The subsets that fit somewhere in `window` where no clearly better one does.
    #[inline(always)]
    fn contenders(&self, window: Interval) -> Vec<usize> {
        let mut covered = [f64::NEG_INFINITY; 2 * GROUPS + 4];
        for (&slot, &reach) in self.slots.iter().zip(&self.reaches) {
            let known = &mut covered[usize::from(slot)];
            *known = if reach > *known { reach } else { *known };
        }
        // Rounding can put equal values in neighbouring groups, so a group is compared with those two above it.
        let (mut open, mut to_beat) = ([window.start, -window.end], [f64::INFINITY; 2 * GROUPS]);
        for group in (0..GROUPS).rev() {
            open = [0, 1].map(|side| f64::max(open[side], covered[2 * group + 4 + side]));
            if open[0] >= -open[1] {
                break;
            }
            to_beat[2 * group..][..2].copy_from_slice(&open);
        }
        let pairs = self.slots.iter().zip(&self.reaches).enumerate();
        pairs.filter(|&(_, (&slot, &reach))| reach > to_beat[usize::from(slot)]).map(|(subset, _)| subset).collect()
    }
}

// Wider vectors change no result: each lane rounds as a single number does.
#[multiversion(targets("x86_64+avx2"))]
pub(super) fn convert(
    values: &[Real],
    weights: &[Affine],
    limit: Affine,
    window: Interval,
    emit: Emit<'_, Vec<usize>>,
) -> Result<()> {
    let mut subsets = BUFFERS.take();
    subsets.list(values, weights, limit);
    let contenders = subsets.contenders(window);
    let items = |subset: usize| -> Vec<usize> {
        let mut items = Vec::with_capacity(MAX_ITEMS);
        items.extend(
            std::iter::successors(Some(subset), |bits| Some(bits & bits.wrapping_sub(1)))
                .take_while(|&bits| bits != 0)
                .map(|bits| bits.trailing_zeros() as usize),
        );
        items
    };
    let (mut open, mut from_right) = (window, Vec::new());
    let keys: Vec<Real> = contenders.iter().map(|&subset| -subsets.values[subset]).collect();
    for subset in argsort(&keys).into_iter().map(|place| contenders[place]) {
        let reach = subsets.reaches[subset];
        if open.is_empty() {
            break;
        } else if subsets.slopes[subset].0 >= 0.0 && reach > open.start {
            let start = std::mem::replace(&mut open.start, reach.min(open.end));
            emit(Interval::new(start, open.start), items(subset))?;
        } else if subsets.slopes[subset].0 < 0.0 && -reach < open.end {
            let end = std::mem::replace(&mut open.end, open.start.max(-reach));
            from_right.push((Interval::new(open.end, end), subset));
        }
    }
    BUFFERS.set(subsets);
    from_right.into_iter().rev().try_for_each(|(interval, subset)| emit(interval, items(subset)))
}
