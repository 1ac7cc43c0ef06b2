//! A table of the best value at each whole weight near the capacity (after Pisinger, 1997).
//!
//! It starts at the greedy selection, and flips the items whose ratios are nearest the price first. The later ones can
//! only lose, so the weights that are far from the capacity drop out, and in the end all do.

use fixedbitset::{Block, FixedBitSet};
use itertools::Itertools;

use super::hard::Hard;
use crate::budget::Budget;
use crate::error::Result;
use crate::problem::total;

/// The most cells in all rows, and in one.
const CELLS: usize = 4_000_000_000;
const WIDTH: usize = 50_000_000;
const BITS: usize = Block::BITS as usize;

/// The weights at which flipping `item` is best.
struct Row {
    item: usize,
    /// What the flip adds to the weight.
    shift: isize,
    /// The cell of the capacity.
    full: usize,
    flips: FixedBitSet,
}

/// The optimum, unless the weights are not whole or the table grows too large.
pub(super) fn solve(hard: &Hard, budget: &Budget) -> Result<Option<Vec<usize>>> {
    if !hard.is_whole {
        return Ok(None);
    }
    let (Hard { values, weights, limit, .. }, (order, count, price)) = (hard, hard.greedy(0.0));
    let (value, room) = (total::<f64>(&order[..count], values), limit - total::<f64>(&order[..count], weights));
    if room > WIDTH as f64 {
        return Ok(None);
    }
    let (bound, mut taken) = (value + room * price, vec![false; order.len()]);
    order[..count].iter().for_each(|&item| taken[item] = true);
    // Unused room counts as weight, so the best selection is in the cell of the capacity.
    let (mut best, mut full, gain) = (vec![value; room as usize + 1], room as usize, hard.gain(bound));
    let (mut rows, mut cells, mut padded) = (Vec::new(), 0, Vec::new());

    let loss_rate = |item: usize| (values[item] / weights[item] - price).abs();
    for item in order.into_iter().sorted_by(|&a, &b| loss_rate(a).total_cmp(&loss_rate(b))) {
        let (rate, needed) = (loss_rate(item), best[full] + gain);
        if bound - rate * weights[item] < needed {
            continue;
        }
        let has_hope = |&cell: &usize| {
            let room = full as f64 - cell as f64;
            best[cell] + room * price - room.abs() * rate >= needed
        };
        let (first, last) =
            ((0..full).find(has_hope).unwrap_or(full), (full..best.len()).rfind(has_hope).unwrap_or(full));
        if first == last {
            break;
        }
        let weight = weights[item] as usize;
        let width = last + 1 - first + weight;
        cells += width;
        if cells > CELLS || width > WIDTH {
            return Ok(None);
        }
        budget.check()?;

        let none = || std::iter::repeat_n(f64::NEG_INFINITY, weight);
        padded.clear();
        padded.extend(none().chain(best[first..=last].iter().copied()).chain(none()));
        let (low, high) = (&padded[weight..], &padded[..width]);
        let (kept, flipped, sign) = if taken[item] { (high, low, -1) } else { (low, high, 1) };
        full = full - first + weight * usize::from(taken[item]);
        let flips = better(kept, flipped, sign as f64 * values[item], &mut best);
        rows.push(Row { item, shift: sign * weight as isize, full, flips });
    }

    let mut excess = 0;
    for Row { item, shift, full, flips } in rows.into_iter().rev() {
        if flips[full.wrapping_add_signed(excess)] {
            (taken[item], excess) = (!taken[item], excess - shift);
        }
    }
    Ok(Some(taken.into_iter().positions(|taken| taken).collect()))
}

/// Makes each cell of `best` the greater of `kept` and of `flipped` plus `value`. Returns where that is the second.
fn better(kept: &[f64], flipped: &[f64], value: f64, best: &mut Vec<f64>) -> FixedBitSet {
    best.clear();
    best.extend(
        kept.iter().zip(flipped).map(|(&kept, flipped)| if flipped + value > kept { flipped + value } else { kept }),
    );
    let block = |(best, kept): (&[f64], &[f64])| {
        best.iter().zip(kept).rfold(0, |bits: Block, (best, kept)| bits << 1 | Block::from(best > kept))
    };
    FixedBitSet::with_capacity_and_blocks(best.len(), best.chunks(BITS).zip(kept.chunks(BITS)).map(block))
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn it_finds_the_best_of_all_subsets() {
        let random = &mut ChaCha8Rng::seed_from_u64(0);
        for case in 0..600 {
            let weights = (0..case % 11).map(|_| f64::from(random.random_range(1..40))).collect_vec();
            let spread = [0.0, 3.0, 50.0][case % 3];
            let values = weights.iter().map(|own| own + 5.0 * (case % 2) as f64 + spread * random.random::<f64>());
            let (values, limit) = (values.collect_vec(), f64::from(random.random_range(40..150)));
            let fitting = (0..values.len()).powerset().filter(|items| total::<f64>(items, &weights) <= limit);
            let best = fitting.map(|items| total(&items, &values)).fold(0.0, f64::max);

            let hard = Hard::new(&values, &weights, limit);
            let chosen = solve(&hard, &Budget::default()).unwrap();
            assert_eq!(chosen.is_none(), values.is_empty());
            let items = hard.items(chosen.unwrap_or_default());
            assert!(total::<f64>(&items, &weights) <= limit, "case {case}");
            assert!((total::<f64>(&items, &values) - best).abs() < 1e-6, "case {case}");
        }
    }
}
