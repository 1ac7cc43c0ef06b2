//! Guesses at which of the user's columns are ours.

use super::profile::{Dates, Profile};
use crate::formats::same_heading;

/// One of our columns, and the user's heading for it.
pub(super) type Guess<'a> = (&'a str, Option<String>);

/// The column that names an instance. If it `must` be guessed, it is the first for want of a better.
pub(super) fn instance(Profile { headings, dates, .. }: &Profile, must: bool) -> Option<String> {
    let dated = dates.as_ref().map(|Dates { heading, has_times, .. }| match has_times {
        true => format!("date({heading})"),
        false => heading.clone(),
    });
    let named = guess(headings, "instance", &["scenario", "run"]);
    let first = headings.first().filter(|_| must).map(|(heading, _)| heading.clone());
    named.or(dated).or_else(|| guess(headings, "instance", &["date", "day"])).or(first)
}

/// The column that names an element, which is the time of day if there is no other.
pub(super) fn element(Profile { headings, dates, .. }: &Profile, name: &str) -> Option<String> {
    let time = dates.as_ref().filter(|dates| dates.has_times).map(|dates| format!("time({})", dates.heading));
    guess(headings, name, &["name", "sku"]).or(time)
}

/// The heading for our column `name`: the same, or else the first that has one of the `words` in it.
pub(super) fn guess(headings: &[(String, bool)], name: &str, words: &[&str]) -> Option<String> {
    let all = || headings.iter().map(|(heading, _)| heading);
    let has_word = |heading: &&String| {
        heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| word == name || words.contains(&word))
    };
    let same = all().find(|heading| same_heading(heading, name));
    same.or_else(|| all().filter(has_word).min_by_key(|heading| heading.len())).cloned()
}

/// Adds the columns of the `graph`: its edges and their ends, and the numbers `asked` for.
pub(super) fn add_graph_columns<'a>(
    columns: &mut Vec<Guess<'a>>,
    graph: &[(String, bool)],
    data: &[(String, bool)],
    asked: &'a [String],
) {
    let from = guess(graph, "from", &["origin", "source", "start", "tail"]);
    let to = guess(graph, "to", &["destination", "target", "end", "head"]);
    let others = graph.iter().map(|own| &own.0).filter(|&own| ![from.as_ref(), to.as_ref()].contains(&Some(own)));
    let shared = others.into_iter().find(|heading| data.iter().any(|(other, _)| same_heading(heading, other))).cloned();
    let named = guess(graph, "edge", &["name", "id"]).filter(|own| ![from.as_ref(), to.as_ref()].contains(&Some(own)));
    match columns.iter().position(|(name, _)| *name == "edge") {
        // The edges then go by their ends.
        Some(place) if named.is_none() && shared.is_none() => _ = columns.remove(place),
        Some(place) => {
            columns[place].1 = named.filter(|own| data.iter().any(|other| same_heading(own, &other.0))).or(shared)
        }
        None => columns.extend(named.map(|heading| ("edge", Some(heading)))),
    }
    columns.extend([("from", from), ("to", to)]);
    columns.extend(asked.iter().map(|name| (name.as_str(), guess(graph, name, &[]))));
}
