//! The names of a program that differ only in the names of a table's elements, such as `buy_0`, `buy_1` and so on.

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;

use crate::formats::Cells;
use crate::formats::number::in_program;

/// The names that fit one pattern.
pub(super) struct Family {
    pub pattern: String,
    /// For each of the instance's rows, the index of its name.
    pub members: Vec<usize>,
}

/// Where `word` stands in `name` with no letter or digit next to it.
fn places<'a>(name: &'a str, word: &'a str) -> impl Iterator<Item = usize> + 'a {
    let is_joined = |next: Option<char>, own: Option<char>| {
        next.zip(own).is_some_and(|(next, own)| next.is_alphanumeric() && next.is_numeric() == own.is_numeric())
    };
    name.match_indices(word).map(|(at, _)| at).filter(move |&at| {
        !is_joined(name[..at].chars().next_back(), word.chars().next())
            && !is_joined(name[at + word.len()..].chars().next(), word.chars().next_back())
    })
}

/// The families among `names` with a member for each of `rows`, and with some of the `columns` as their fields. One
/// that is only a part of another, as `ship_a_{to}` is of `ship_{from}_{to}`, is left out.
pub(super) fn families(names: &[&str], columns: &[&Cells], rows: &[usize]) -> Vec<Family> {
    let mut found: Vec<Family> = Vec::new();
    for some in (1..=columns.len()).rev().flat_map(|count| columns.iter().copied().combinations(count)) {
        let known: IndexSet<usize> = found.iter().flat_map(|family| family.members.iter().copied()).collect();
        let is_new = |family: &Family| !family.members.iter().all(|member| known.contains(member));
        found.extend(with_fields(names, &some, rows).into_iter().filter(is_new));
    }
    found
}

/// Those with a field for each of the `columns`.
fn with_fields(names: &[&str], columns: &[&Cells], rows: &[usize]) -> Vec<Family> {
    let index: IndexMap<String, usize> = names.iter().map(|name| in_program(name)).zip(0..).collect();
    let spelt = |row: usize| columns.iter().map(move |cells| in_program(cells.name(row)));
    // A field's gap is a control character, which no name has.
    let gap = |field: usize| char::from(1 + field as u8);
    let filled = |pattern: &str, words: &mut dyn Iterator<Item = String>| {
        words.enumerate().fold(pattern.to_owned(), |text, (field, word)| text.replace(gap(field), &word))
    };

    // Each way to find the first row's names in a name is a pattern to try.
    let mut patterns: IndexSet<String> = names.iter().map(ToString::to_string).collect();
    for (field, word) in spelt(rows[0]).enumerate() {
        let with_field = |pattern: &String| {
            let with_gap = |at: usize| format!("{}{}{}", &pattern[..at], gap(field), &pattern[at + word.len()..]);
            places(&pattern.replace(|own: char| own.is_ascii_punctuation(), "_"), &word).map(with_gap).collect_vec()
        };
        patterns = patterns.iter().flat_map(with_field).collect();
    }
    let family = |pattern: String| {
        let member = |&row: &usize| index.get(&in_program(&filled(&pattern, &mut spelt(row)))).copied();
        let fields = &mut columns.iter().map(|cells| format!("{{{}}}", cells.heading));
        let members = rows.iter().map(member).collect::<Option<_>>()?;
        Some(Family { members, pattern: filled(&pattern, fields) })
    };
    patterns.into_iter().filter(|pattern| !pattern.contains(['{', '}', '*'])).filter_map(family).collect()
}
