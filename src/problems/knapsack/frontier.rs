//! The selections that no lighter one beats (Nemhauser and Ullmann), each kept as a base with some items flipped.

use itertools::Itertools;

use crate::piecewise::Number;

/// The link of the selection in which nothing is flipped.
pub(super) const BASE: u32 = u32::MAX;

/// A selection.
#[derive(Clone, Copy)]
pub(super) struct State<N> {
    pub weight: N,
    pub value: N,
    /// The most that it can be worth after further flips.
    pub bound: N,
    pub link: u32,
}

/// What flipping one item in or out does to a [`State`].
#[derive(Clone, Copy)]
pub(super) struct Flip<N> {
    pub item: usize,
    pub weight: N,
    pub value: N,
    /// How far the bound falls.
    pub loss: N,
}

/// The items behind the links of states.
#[derive(Default)]
pub(super) struct Selections {
    pub in_base: Vec<bool>,
    /// The link before, and the item flipped.
    pub links: Vec<(u32, u32)>,
}

impl Selections {
    /// Fills `flipped` with each of `states` after `flip`.
    #[inline]
    pub fn flip<N: Number>(&mut self, states: &[State<N>], flip: Flip<N>, flipped: &mut Vec<State<N>>) {
        flipped.clear();
        flipped.extend(states.iter().zip(self.links.len() as u32..).map(|(state, link)| State {
            weight: state.weight + flip.weight,
            value: state.value + flip.value,
            bound: state.bound - flip.loss,
            link,
        }));
        self.links.extend(states.iter().map(|state| (state.link, flip.item as u32)));
    }

    /// Fills `merged` with the frontier of two frontiers. All go by increasing weight, and so by increasing value.
    #[inline]
    pub fn merge<N: Number>(&self, left: &[State<N>], right: &[State<N>], merged: &mut Vec<State<N>>) {
        merged.clear();
        for &state in left.iter().merge_by(right, |a, b| a.weight <= b.weight) {
            match merged.last_mut() {
                Some(last) if !self.beats((state.value, [state.link]), (last.value, [last.link])) => {}
                Some(last) if state.weight <= last.weight => *last = state,
                _ => merged.push(state),
            }
        }
    }

    /// Whether `a` is worth more than `b`, or as much and is without the last item on which they differ. Each is a
    /// value, with a link for each of some separate sets of items.
    #[inline]
    pub fn beats<N: Number, const SETS: usize>(&self, a: (N, [u32; SETS]), b: (N, [u32; SETS])) -> bool {
        let wins_tie = || {
            let last = a.1.into_iter().zip(b.1).filter_map(|(a, b)| self.last_difference(a, b)).max();
            last.is_some_and(|(item, flipped_in_a)| self.in_base[item as usize] == flipped_in_a)
        };
        a.0 > b.0 || (a.0 >= b.0 && wins_tie())
    }

    /// The last item that only one of the two has flipped, and whether that is `a`.
    #[cold]
    fn last_difference(&self, mut a: u32, mut b: u32) -> Option<(u32, bool)> {
        // Later flips have higher links, so both lists can be followed in step to the link that they share.
        let mut last = None;
        while a != b {
            let item = |link: u32| (link != BASE).then(|| self.links[link as usize].1);
            let (in_a, in_b) = match item(a) == item(b) {
                true => (true, true),
                false => (a.wrapping_add(1) > b.wrapping_add(1), a.wrapping_add(1) < b.wrapping_add(1)),
            };
            if in_a != in_b {
                last = last.max(item(if in_a { a } else { b }).map(|item| (item, in_a)));
            }
            a = if in_a { self.links[a as usize].0 } else { a };
            b = if in_b { self.links[b as usize].0 } else { b };
        }
        last
    }

    /// The items of the base after the flips of all `links`, in increasing order.
    pub fn items(&self, links: &[u32]) -> Vec<usize> {
        let mut items: Vec<usize> = self.in_base.iter().map(|&taken| usize::from(taken)).collect();
        for mut link in links.iter().copied() {
            while link != BASE {
                let (before, item) = self.links[link as usize];
                items[item as usize] ^= 1;
                link = before;
            }
        }
        let mut count = 0;
        for item in 0..items.len() {
            let taken = items[item];
            items[count] = item;
            count += taken;
        }
        items.truncate(count);
        items
    }
}
