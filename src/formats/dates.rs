//! Dates and times of day, as exports spell them.

use itertools::Itertools;
use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::fmt::strtime::BrokenDownTime;
use jiff::tz::Offset;

/// The ways to write a date, once every separator is a space.
const DATES: [&str; 19] = [
    "%Y %m %d", "%d %m %Y", "%m %d %Y", "%d %m %y", "%m %d %y", "%Y%m%d", "%d %b %Y", "%d %B %Y", "%b %d %Y",
    "%B %d %Y", "%d %b %y", "%Y %b %d", "%G W%V", "%Y %m", "%m %Y", "%b %Y", "%B %Y", "%b %y", "%y %m %d",
];
const TIMES: [&str; 4] = ["%I:%M:%S %p", "%I:%M %p", "%H:%M:%S%.f", "%H:%M"];

/// Which comes first in a date such as 03/04/2026.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize, serde::Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum DayOrder {
    DayFirst,
    MonthFirst,
}

/// What the user is asked where that is in doubt.
pub(crate) const ASK: &str =
    "write the dates as in 2026-03-01, or set dates = \"day-first\" or \"month-first\" under [data]";

/// The usual ways to write a date that agree with `order`.
pub(super) fn formats(order: Option<DayOrder>) -> impl Iterator<Item = &'static str> {
    let barred = order.map(|order| if order == DayOrder::DayFirst { "%m %d" } else { "%d %m" });
    DATES[..DATES.len() - 1].iter().copied().filter(move |format| barred.is_none_or(|own| !format.starts_with(own)))
}

/// The time of day in `text`, and how many seconds its zone is ahead of UTC.
pub(super) fn clock(text: &str) -> Option<(Time, i32)> {
    TIMES.iter().find_map(|format| {
        let (time, used) = BrokenDownTime::parse_prefix(format, text).ok()?;
        let offset = match text[used..].trim() {
            "" | "Z" | "UTC" => Offset::UTC,
            zone => ["%:z", "%z"].iter().find_map(|format| BrokenDownTime::parse(format, zone).ok())?.offset()?,
        };
        Some((time.to_time().ok()?, offset.seconds()))
    })
}

/// The date in `text`, and the time of day if one follows.
pub(super) fn split(text: &str) -> (&str, Option<&str>) {
    match text.find(':').map(|colon| text[..colon].rfind([' ', 'T', '_'])) {
        Some(Some(cut)) if !text[..cut].trim().is_empty() => (&text[..cut], Some(&text[cut + 1..])),
        Some(_) => ("", Some(text)),
        None => (text, None),
    }
}

/// The moment that `text` names, if its date is written as `format` says.
fn moment(format: &str, text: &str) -> Option<DateTime> {
    let (day, time) = split(text);
    let (date, (time, ahead)) = (date(format, day)?, time.map_or(Some((Time::midnight(), 0)), clock)?);
    date.to_datetime(time).checked_sub(jiff::SignedDuration::from_secs(ahead.into())).ok()
}

/// The date in `text`, if it is written as `format` says.
pub(super) fn date(format: &str, text: &str) -> Option<Date> {
    let words = text.split([' ', '-', '/', '.', ',']).filter(|word| !word.is_empty());
    let is_weekday = |word: &&str| ["%a", "%A"].iter().any(|format| BrokenDownTime::parse(format, word).is_ok());
    let words = words.skip_while(is_weekday).join(" ");
    if words.split(' ').count() != format.split(' ').count() || (format == "%Y%m%d" && words.len() != 8) {
        return None;
    }
    let mut date = BrokenDownTime::parse(format, words).ok()?;
    match (date.iso_week(), date.day()) {
        (Some(_), _) => date.set_weekday(Some(Weekday::Monday)),
        (None, None) => date.set_day(Some(1)).ok()?,
        (None, Some(_)) => {}
    }
    date.to_date().ok().filter(|date| (1900..2200).contains(&date.year()))
}

/// The moment in `text`, if it starts with the year and so can be read in one way only.
pub(super) fn iso(text: &str) -> Option<DateTime> {
    moment(DATES[0], text)
}

/// The length of a duration as NumPy writes it, which cuts a long text short: `86400000000000 nanose`.
pub(super) fn nanoseconds(text: &str) -> Option<i128> {
    let (count, unit) = text.split_once(' ').filter(|(_, unit)| unit.len() > 2)?;
    let units = ["nanoseconds", "microseconds", "milliseconds", "seconds", "minutes", "hours", "days"];
    let larger = units.iter().position(|name| name.starts_with(unit))?;
    Some(i128::from(count.parse::<i64>().ok()?) * [1000, 1000, 1000, 60, 60, 24][..larger].iter().product::<i128>())
}

/// What a column of names is.
pub(crate) enum Reading {
    /// Dates, with the place of each in time. Equal moments share a place.
    Dates(Vec<usize>),
    /// Times of day, likewise.
    Times(Vec<usize>),
    /// Dates whose order in time is not known, because of the name at this position and for this reason.
    Unclear(usize, &'static str),
    Other,
}

/// Reads the distinct `names` of a column as dates or times of day.
pub(crate) fn read<S: AsRef<str>>(names: &[S], order: Option<DayOrder>) -> Reading {
    let names = || names.iter().map(AsRef::as_ref);
    if let Some(times) = names().map(clock).collect::<Option<Vec<_>>>() {
        return Reading::Times(places(&times));
    }
    // 2024.1 is as likely a number as a month, and 20240301 as likely a date as a number.
    let is_number = |name: &str| name.len() != 8 && name.parse::<f64>().is_ok();
    if names().all(is_number) {
        return Reading::Other;
    }
    let whole = |format: &str| names().map(|name| moment(format, name)).collect::<Option<Vec<_>>>();
    let unlikely = DATES[DATES.len() - 1];
    let orders = formats(order).filter_map(whole).map(|moments| places(&moments)).unique().collect_vec();
    match &orders[..] {
        [only] => Reading::Dates(only.clone()),
        [one, other, ..] => {
            let differing = one.iter().zip(other).position(|(a, b)| a != b).unwrap_or(0);
            Reading::Unclear(differing, "may have the day or the month first")
        }
        [] => whole(unlikely).map_or_else(|| odd_one(&names().collect_vec()), |all| Reading::Dates(places(&all))),
    }
}

/// Among names that are mostly dates of one kind, the first that is not.
fn odd_one(names: &[&str]) -> Reading {
    let sample = || names.iter().step_by(names.len().div_ceil(20)).filter(|name| name.parse::<f64>().is_err());
    let hits = |format: &&&str| sample().filter(|name| moment(format, name).is_some()).count();
    let format = DATES.iter().rev().max_by_key(hits).filter(|format| 2 * hits(format) > names.len().min(20));
    let odd = format.and_then(|format| names.iter().position(|name| moment(format, name).is_none()));
    odd.map_or(Reading::Other, |odd| Reading::Unclear(odd, "is not a date written like the others"))
}

fn places<T: Ord>(moments: &[T]) -> Vec<usize> {
    let sorted = moments.iter().sorted_unstable().collect_vec();
    moments.iter().map(|moment| sorted.partition_point(|&other| other < moment)).collect()
}
