//! What the solvers share about lists of items.

use std::cmp::Ordering;

/// The tie rule, on lists of items in increasing order: `Less` if `a` is preferred.
pub(super) fn tie_order(a: &[usize], b: &[usize]) -> Ordering {
    a.iter().rev().cmp(b.iter().rev())
}

/// `Vec::retain` from position `from` on and without a branch, which would be mispredicted half the time.
#[inline]
pub(super) fn keep<T: Copy>(list: &mut Vec<T>, from: usize, wanted: impl Fn(&T) -> bool) {
    let mut kept = from;
    for at in from..list.len() {
        let entry = list[at];
        list[kept] = entry;
        kept += usize::from(wanted(&entry));
    }
    list.truncate(kept);
}
