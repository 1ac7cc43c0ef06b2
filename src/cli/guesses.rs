//! Guesses at which of the user's columns are ours.

use itertools::Itertools;

use super::profile::{Dates, Profile};
use crate::formats::same_heading;

/// A heading with one of these is unlikely to hold the true values.
const FORECASTS: [&str; 5] = ["forecast", "predict", "estimat", "plan", "expect"];

/// One of our columns, and the user's heading for it.
pub(super) type Guess<'a> = (&'a str, Option<String>);

/// The column that names an instance. If it `must` be guessed, it is the first for want of a better.
pub(super) fn instance(Profile { headings, dates, .. }: &Profile, must: bool) -> Option<String> {
    let dated = dates.as_ref().map(|Dates { heading, has_times, .. }| match has_times {
        true => format!("date({heading})"),
        false => heading.clone(),
    });
    let named = headings.iter().map(|own| &own.0).find(|own| same_heading(own, "instance")).cloned();
    let first = headings.first().filter(|_| must).map(|(heading, _)| heading.clone());
    named.or(dated).or_else(|| guess(headings, "instance", &["date", "day", "scenario", "run"])).or(first)
}

/// The column that names an element of an `instance`. For want of a better it is an identifier, or the time of day.
pub(super) fn element(profile: &Profile, name: &str, instance: Option<&str>) -> Option<String> {
    let time = profile.dates.as_ref().filter(|dates| dates.has_times).map(|dates| format!("time({})", dates.heading));
    let words = profile.headings.iter().filter(|own| !own.1).collect_vec();
    let others = profile.identifiers(&words).into_iter().map(String::from).chain(time);
    let tells_apart = |own: &String| instance.is_some_and(|instance| profile.tell_apart([instance, own]));
    guess(&profile.headings, name, &["name", "sku"]).or_else(|| others.into_iter().find(tells_apart))
}

/// The heading for our column `name`: the same, or else the first that has one of the `words` in it.
pub(super) fn guess(headings: &[(String, bool)], name: &str, words: &[&str]) -> Option<String> {
    let all = || headings.iter().map(|(heading, _)| heading);
    let has_word = |heading: &&String| {
        heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| word == name || words.contains(&word))
    };
    let is_forecast = |heading: &str| FORECASTS.iter().any(|word| heading.to_lowercase().contains(word));
    let same = all().find(|heading| same_heading(heading, name));
    same.or_else(|| all().filter(has_word).min_by_key(|heading| (is_forecast(heading), heading.len()))).cloned()
}

/// Adds the columns of the `graph`: its edges and their ends, and the numbers `asked` for.
pub(super) fn add_graph_columns<'a>(
    columns: &mut Vec<Guess<'a>>,
    graph: &[(String, bool)],
    data: &[(String, bool)],
    asked: &'a [String],
) {
    let named = guess(graph, "edge", &["name", "id"]);
    // A plain list of roads has its two ends first, whatever they are called.
    let mut first = graph.iter().map(|own| own.0.clone()).filter(|own| Some(own) != named.as_ref() || graph.len() == 2);
    let from = guess(graph, "from", &["origin", "source", "start", "tail"]).or(first.next());
    let to = guess(graph, "to", &["destination", "target", "end", "head"]).or(first.next());
    let is_end = |own: &String| [from.as_ref(), to.as_ref()].contains(&Some(own));
    let is_in_data = |own: &String| data.iter().any(|(other, _)| same_heading(own, other));
    let (named, has_ends) = (named.filter(|own| !is_end(own)), [&from, &to].into_iter().flatten().all(is_in_data));
    let shared = graph.iter().map(|own| own.0.clone()).find(|own| !has_ends && !is_end(own) && is_in_data(own));
    match columns.iter().position(|(name, _)| *name == "edge") {
        // The edges then go by their ends.
        Some(place) if named.is_none() && shared.is_none() => _ = columns.remove(place),
        Some(place) => columns[place].1 = named.filter(is_in_data).or(shared).or(columns[place].1.take()),
        None => columns.extend(named.map(|heading| ("edge", Some(heading)))),
    }
    columns.extend([("from", from), ("to", to)]);
    columns.extend(asked.iter().map(|name| (name.as_str(), guess(graph, name, &[]))));
}
