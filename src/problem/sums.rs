//! Sums over decisions, which most problems need.

use std::ops::Add;

use crate::piecewise::Number;

/// One for each `chosen` element and zero for the others: the [`Problem::amounts`](super::Problem::amounts) of a selection.
pub fn indicator<N: Number>(chosen: &[usize], elements: usize) -> Vec<N> {
    let mut amounts = vec![N::zero(); elements];
    chosen.iter().for_each(|&element| amounts[element] = N::from(1.0));
    amounts
}

/// The sum of `values` over the `chosen` elements.
#[inline]
pub fn total<N: From<f64>>(chosen: &[usize], values: &[f64]) -> N {
    chosen.iter().map(|&element| values[element]).sum::<f64>().into()
}

/// The sum of `amounts` times `values`.
#[inline]
pub fn dot(amounts: &[f64], values: &[f64]) -> f64 {
    amounts.iter().zip(values).map(|(amount, value)| amount * value).sum()
}

/// Sets `sums[bits]` to `start` plus the `terms` that `bits` picks, for every subset of them.
#[inline(always)]
pub(crate) fn subset_sums<T: Copy + Add<Output = T>>(sums: &mut [T], start: T, terms: impl Iterator<Item = T>) {
    sums[0] = start;
    for (bit, term) in terms.enumerate() {
        let (without, with) = sums.split_at_mut(1 << bit);
        with.iter_mut().zip(without).for_each(|(sum, before)| *sum = *before + term);
    }
}
