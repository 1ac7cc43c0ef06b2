//! The order of an instance's elements, where the solver takes them by position.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// What the user is asked where the rows leave the order in doubt.
pub(super) const ASK: &str = "and the solver takes them by position; give the order as order = [\"…\", …], or \
    set order = \"rows\" to take each instance as it is, or order = \"name\" if position does not matter";

/// A problem file's `order`.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(untagged, expecting = "expected \"rows\", \"name\", or a list of the elements' names in quotes")]
pub(crate) enum Order {
    /// One of the two rules.
    By(Rule),
    /// That of this list.
    Listed(Vec<String>),
}

/// A rule that puts elements in order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Rule {
    /// As each instance's rows have them.
    Rows,
    /// By name, as numbers if all are numbers.
    Name,
}

/// The orders seen so far: for each element, the first list that had it and its place there.
#[derive(Default)]
pub(super) struct Precedents<'a> {
    places: FxHashMap<&'a str, (usize, usize)>,
    lists: usize,
}

impl<'a> Precedents<'a> {
    /// Takes note of one instance's `names`. Returns the places of two that an earlier list had the other way round.
    pub fn add(&mut self, names: impl Iterator<Item = &'a str>) -> Option<[usize; 2]> {
        self.lists += 1;
        let mut latest = FxHashMap::default();
        names.enumerate().find_map(|(place, name)| {
            let (list, rank) = *self.places.entry(name).or_insert((self.lists, place));
            latest.insert(list, (rank, place)).filter(|before| before.0 > rank).map(|before| [before.1, place])
        })
    }
}
