//! Things that are named by the values of some fields.

use itertools::Itertools;

use crate::error::Result;
use crate::limits;

/// Rows that each have a value for every field, and a `T`.
pub(super) struct Relation<T> {
    pub fields: Vec<String>,
    pub rows: Vec<(Vec<String>, T)>,
}

impl<T> Relation<T> {
    /// Each row's values of `fields`, which are among its own.
    pub fn project<'a>(&'a self, fields: &[String]) -> impl Iterator<Item = (Vec<String>, &'a T)> + use<'a, T> {
        let places = fields.iter().filter_map(|field| self.fields.iter().position(|own| own == field)).collect_vec();
        self.rows.iter().map(move |(values, own)| (places.iter().map(|&place| values[place].clone()).collect(), own))
    }

    /// The pairs of rows that agree on the fields that both have. There may be at `most` so many of `what`.
    pub fn join<U, V>(
        &self,
        other: &Relation<U>,
        (most, what): (usize, &str),
        mut pair: impl FnMut(&T, &U) -> V,
    ) -> Result<Relation<V>> {
        let (shared, new): (Vec<_>, Vec<_>) = other.fields.iter().cloned().partition(|own| self.fields.contains(own));
        let partners = other.project(&shared).map(|(key, _)| key).zip(other.project(&new)).into_group_map();
        let mut rows = Vec::new();
        for ((key, own), (values, _)) in self.project(&shared).zip(&self.rows) {
            for (further, theirs) in partners.get(&key).into_iter().flatten() {
                limits::check(rows.len() + 1, most, what)?;
                rows.push(([values.as_slice(), further].concat(), pair(own, theirs)));
            }
        }
        Ok(Relation { fields: [self.fields.clone(), new].concat(), rows })
    }
}
