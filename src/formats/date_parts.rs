//! Columns such as `date(Time)` and `weekday(Time)`, which are made from a column of dates.

use indexmap::IndexSet;
use itertools::Itertools;
use jiff::civil::{Date, Time};

use super::dates::{self, ASK, DayOrder};
use super::number::{self, MISSING};
use super::{Cells, Column};

/// A part of a date with its time of day.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Date,
    Time,
    Weekday,
    Month,
    Week,
    Hour,
}

const PARTS: [(&str, Part); 6] = [
    ("date", Part::Date),
    ("time", Part::Time),
    ("weekday", Part::Weekday),
    ("month", Part::Month),
    ("week", Part::Week),
    ("hour", Part::Hour),
];

/// The position of a name among its column's, and what is wrong with it.
type Fault = (usize, String);

impl Part {
    /// The part that `heading` asks for, and the heading of the dates.
    pub fn of(heading: &str) -> Option<(Self, &str)> {
        let (name, inner) = heading.strip_suffix(')')?.split_once('(')?;
        PARTS.into_iter().find(|part| part.0 == name.trim()).map(|(_, part)| (part, inner.trim()))
    }

    /// Turns `cells`, which were read as names, into this part of each. An error has the first bad row.
    pub fn take(self, cells: &mut Cells, column: &Column, order: Option<DayOrder>) -> Result<(), (usize, String)> {
        let (names, codes) = (std::mem::take(&mut cells.names), std::mem::take(&mut cells.codes));
        let is_there = |name: &&String| !(column.gaps && number::is_missing(name));
        let there = names.iter().filter(is_there).map(String::as_str).collect_vec();
        let parts = match self {
            Self::Date | Self::Time if !column.is_text => {
                return Err((0, "a date or a time is no number; use weekday, week, month or hour of it".into()));
            }
            Self::Time | Self::Hour => self.of_times(&there),
            _ => self.of_dates(&there, order),
        };
        let row_of = |name: &str| codes.iter().position(|&code| names[code as usize] == name).unwrap_or(0);
        let mut parts = parts.map_err(|(at, why)| (row_of(there[at]), format!("`{}` {why}", there[at])))?.into_iter();
        let parts = names.iter().map(|name| is_there(&name).then(|| parts.next()).flatten().unwrap_or(MISSING.into()));
        if column.is_text {
            let new = parts.map(|part| cells.names.insert_full(part).0 as u32).collect_vec();
            cells.codes = codes.iter().map(|&code| new[code as usize]).collect();
        } else {
            let numbers = parts.map(|part| part.parse().unwrap_or(f64::NAN)).collect_vec();
            cells.numbers = codes.iter().map(|&code| numbers[code as usize]).collect();
        }
        Ok(())
    }

    /// Times are those on the clock, whatever their zone. A date alone is at midnight.
    fn of_times(self, names: &[&str]) -> Result<Vec<String>, Fault> {
        let time = |name: &str| match dates::split(name) {
            (_, Some(time)) => dates::clock(time).map(|(time, _)| time),
            (day, None) => dates::formats(None).find_map(|format| dates::date(format, day)).map(|_| Time::midnight()),
        };
        let text = |time: Time| match (self, time.second()) {
            (Self::Hour, _) => time.hour().to_string(),
            (_, 0) => time.strftime("%H:%M").to_string(),
            _ => time.strftime("%H:%M:%S").to_string(),
        };
        let each = names.iter().enumerate();
        each.map(|(at, name)| time(name).map(text).ok_or_else(|| (at, "has no time of day such as 13:30".into())))
            .collect()
    }

    /// The whole column must be written in one way, and all the ways that fit it must agree.
    fn of_dates(self, names: &[&str], order: Option<DayOrder>) -> Result<Vec<String>, Fault> {
        let mut days = IndexSet::new();
        let places = names.iter().map(|name| days.insert_full(dates::split(name).0).0).collect_vec();
        let first_of = |day: usize| places.iter().position(|&own| own == day).unwrap_or(0);
        let text = |date: Date| match self {
            Self::Weekday => date.weekday().to_monday_zero_offset().to_string(),
            Self::Month => date.month().to_string(),
            Self::Week => date.iso_week_date().week().to_string(),
            _ => date.to_string(),
        };
        let read = |format| days.iter().map_while(|day| dates::date(format, day).map(text)).collect_vec();
        let (whole, cut): (Vec<_>, Vec<_>) = dates::formats(order).map(read).partition(|own| own.len() == days.len());
        match &whole.into_iter().unique().collect_vec()[..] {
            [only] => Ok(places.iter().map(|&day| only[day].clone()).collect()),
            [one, other, ..] => {
                let differing = one.iter().zip(other).position(|(a, b)| a != b).unwrap_or(0);
                Err((first_of(differing), format!("may have the day or the month first; {ASK}")))
            }
            [] => match cut.iter().map(Vec::len).max().unwrap_or(0) {
                0 => Err((0, "is not a date; write it as in 2026-03-01".into())),
                odd => Err((first_of(odd), "is not a date written like those before it".into())),
            },
        }
    }
}
