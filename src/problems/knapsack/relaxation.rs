//! The knapsack's LP relaxation, which tells the exact solver where to look.

use super::selection::keep;
use crate::piecewise::Number;

/// What the relaxation shows.
#[derive(Clone, Copy)]
pub(super) struct Relaxation {
    /// The least price on weight at which the items worth their weight fit: the dual value.
    pub price: f64,
    /// An item heavier than this cannot fit, even beside all those of negative weight.
    pub heaviest: f64,
}

impl Relaxation {
    /// What is true of any knapsack.
    pub const NONE: Self = Self { price: 0.0, heaviest: f64::INFINITY };

    /// Finds the price by a weighted quickselect in the buffer `ratios`. `critical` is a guess at the item whose ratio
    /// is the price, and becomes that item.
    pub fn of<N: Number>(
        values: &[N],
        weights: &[N],
        limit: N,
        critical: &mut usize,
        ratios: &mut Vec<(f64, usize)>,
    ) -> Self {
        let weight = |item: usize| weights[item].estimate();
        // With every item of negative weight in, leaving one out is like adding one of positive weight.
        let mut room = limit.estimate() - (0..weights.len()).map(weight).filter(|&weight| weight < 0.0).sum::<f64>();
        let heaviest = room * (1.0 + 1e-9);
        ratios.clear();
        ratios.extend(values.iter().zip(weights).map(|(value, weight)| value.estimate() / weight.estimate()).zip(0..));
        keep(ratios, 0, |&(ratio, item)| (ratio > 0.0) & ratio.is_finite() & (weight(item) <= heaviest));

        let (mut price, mut place) = (0.0, ratios.iter().position(|&(_, item)| item == *critical).unwrap_or(0));
        while let Some(&(pivot, item)) = ratios.get(place) {
            let (mut above, mut from) = (0.0, 0.0);
            for &(ratio, item) in ratios.iter() {
                above += weight(item).abs() * f64::from(ratio > pivot);
                from += weight(item).abs() * f64::from(ratio >= pivot);
            }
            // Only what fits is taken from the room, so that a huge weight cannot swamp the others.
            if from <= room {
                room -= from;
                keep(ratios, 0, |&(ratio, _)| ratio < pivot);
            } else {
                (price, *critical) = (pivot, item);
                if above <= room {
                    break;
                }
                keep(ratios, 0, |&(ratio, _)| ratio > pivot);
            }
            // As good as random, so that no order of the items makes it slow.
            place = (pivot.to_bits().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as usize % ratios.len().max(1);
        }
        // A hair above the critical ratio, so that rounding cannot leave the critical item in.
        Self { price: price * (1.0 + 1e-9), heaviest }
    }
}
