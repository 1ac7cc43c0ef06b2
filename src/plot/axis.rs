//! The range and the ticks of an axis.

use std::ops::Range;

use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use crate::message::rounded;

/// An axis's tick, without trailing zeros.
pub(super) fn tick(number: &f64) -> String {
    let text = rounded(*number, 7);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').to_owned() + exponent } else { text }
}

/// The range of `values`, with a margin.
pub(super) fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
    let (low, high) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
    // Ticks need a range that is more than rounding.
    let margin = if high - low > 1e-9 * high.abs() {
        margin * (high - low)
    } else if high == 0.0 {
        1.0
    } else {
        0.1 * high.abs()
    };
    low - margin..high + margin
}

/// An axis that is linear or logarithmic. On the second kind, `range` is that of the logarithms.
pub(super) struct Axis {
    pub range: Range<f64>,
    pub log: bool,
    /// Whether its values are counts, so that no tick stands between two.
    pub whole: bool,
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range.clone()).map(&if self.log { value.log10() } else { *value }, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (range, most) = (self.range(), hint.max_num_points());
        let powers = self.range.start.floor() as i32..=self.range.end.ceil() as i32;
        let multiples = |factors: &[f64]| -> Vec<f64> {
            let all = itertools::iproduct!(powers.clone(), factors).map(|(power, factor)| factor * 10_f64.powi(power));
            all.filter(|value| range.contains(value)).collect()
        };
        let choices: &[&[f64]] = if self.log { &[&[1.0], &[1.0, 3.0], &[1.0, 2.0, 5.0]] } else { &[] };
        match choices.iter().map(|factors| multiples(factors)).find(|ticks| ticks.len() >= 3) {
            Some(ticks) => ticks.iter().copied().step_by(ticks.len().div_ceil(most.max(1))).collect(),
            None => {
                let ticks = RangedCoordf64::from(range).key_points(hint).into_iter();
                ticks.filter(|tick| !self.whole || (tick - tick.round()).abs() < 1e-9).collect()
            }
        }
    }

    fn range(&self) -> Range<f64> {
        if self.log { 10_f64.powf(self.range.start)..10_f64.powf(self.range.end) } else { self.range.clone() }
    }
}
