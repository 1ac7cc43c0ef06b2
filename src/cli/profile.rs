//! What `init` can tell from a table's cells.

use itertools::Itertools;

use crate::error::Result;
use crate::formats::dates::DayOrder;
use crate::formats::{Column, Columns, Dialect, Source, same_heading};

/// A heading that ends in one of these words names things, and measures nothing.
const IDENTIFIERS: [&str; 12] =
    ["id", "key", "code", "index", "idx", "no", "nr", "sku", "zip", "postcode", "row", "unnamed"];

/// A table, as far as a draft needs to know it.
pub(super) struct Profile {
    /// The table's file, in which dates of either order can be read.
    pub source: Source,
    /// Each heading, with whether it has numbers.
    pub headings: Vec<(String, bool)>,
    /// The first column of dates.
    pub dates: Option<Dates>,
}

pub(super) struct Dates {
    pub heading: String,
    /// Whether the rows of one day have different times.
    pub has_times: bool,
    /// The orders of day and month that fit the column, unless its form makes that plain.
    pub orders: Vec<DayOrder>,
}

impl Profile {
    pub fn of(source: Source) -> Result<Self> {
        let mut profile = Self { headings: Columns::survey(&source)?, source, dates: None };
        let reading =
            |order| profile.source.speaking(&Dialect { dates: Some(order), ..profile.source.dialect.clone() });
        let count = |source: &Source, heading: String| {
            Some(read(source, [Column::names(&heading)])?.names(&heading).names.len())
        };
        let dates = |(heading, _): &(String, bool)| {
            let days = |order| Some((order, count(&reading(order), format!("date({heading})"))?));
            let fitting = [DayOrder::DayFirst, DayOrder::MonthFirst].into_iter().filter_map(days).collect_vec();
            let has_times = fitting.first()?.1 < count(&profile.source, heading.clone())?;
            let is_plain = fitting.len() == 2 && count(&profile.source, format!("date({heading})")).is_some();
            let orders = fitting.into_iter().map(|own| own.0).filter(|_| !is_plain).collect();
            Some(Dates { heading: heading.clone(), has_times, orders })
        };
        let dates = profile.headings.iter().filter(|own| !own.1).find_map(dates);
        if let Some(&order) = dates.as_ref().and_then(|dates| dates.orders.first()) {
            profile.source = reading(order);
        }
        Ok(Self { dates, ..profile })
    }

    /// Whether no two rows have the same names under `headings`.
    pub fn tell_apart(&self, headings: [&str; 2]) -> bool {
        read(&self.source, headings.map(Column::names)).is_some_and(|table| {
            (0..table.rows()).map(|row| headings.map(|heading| table.names(heading).codes[row])).all_unique()
        })
    }

    /// The columns that name one of the `nodes` for each instance, which the column `instance` names.
    pub fn trip_columns(&self, instance: &str, nodes: &[&str]) -> Vec<&str> {
        let is_end = |heading: &&str| {
            read(&self.source, [instance, heading].map(Column::names)).is_some_and(|table| {
                let (keys, ends) = (table.names(instance), table.names(heading));
                let is_steady = keys.codes.iter().zip(&ends.codes).unique().count() == keys.names.len();
                is_steady && ends.names.iter().all(|name| nodes.contains(&name.as_str()))
            })
        };
        // Small numbers are seldom nodes, unless their heading says so.
        let named =
            self.headings.iter().filter(|own| !own.1 || ["source", "sink"].iter().any(|end| same_heading(&own.0, end)));
        named.map(|own| own.0.as_str()).filter(|&heading| heading != instance).filter(is_end).collect()
    }

    /// Those of `headings` that name or count rows, whether with numbers or not.
    pub fn identifiers<'a>(&self, headings: &[&'a (String, bool)]) -> Vec<&'a str> {
        let numeric = headings.iter().filter(|own| own.1).map(|own| Column::numbers(&own.0));
        let table = read(&self.source, numeric);
        let counts = |heading: &str| {
            let numbers =
                table.as_ref().and_then(|table| table.get(heading, false)).map_or(&[][..], |own| &own.numbers);
            numbers.len() > 4 && numbers.windows(2).all(|pair| pair[1] == pair[0] + 1.0)
        };
        let is_called_one = |heading: &str| {
            let last = heading.rsplit(|own: char| !own.is_alphabetic()).find(|word| !word.is_empty()).unwrap_or("");
            let is_id = last.ends_with("Id") || (last.ends_with("ID") && last != last.to_uppercase());
            // A price index is a measure.
            let is_measure = last.eq_ignore_ascii_case("index") && last != heading;
            is_id || (IDENTIFIERS.contains(&last.to_lowercase().as_str()) && !is_measure)
        };
        headings.iter().map(|own| own.0.as_str()).filter(|&heading| is_called_one(heading) || counts(heading)).collect()
    }

    /// Whether the elements that `keys` name account for most of the spread of `target`, and each has `enough` rows.
    pub fn differ_in_kind(&self, keys: &[&str], target: &str, enough: usize) -> Option<bool> {
        let table = read(&self.source, keys.iter().map(|key| Column::names(key)).chain([Column::numbers(target)]))?;
        let element = |row: usize| keys.iter().map(|key| table.names(key).codes[row]).collect_vec();
        let known = table.numbers(target).numbers.iter().enumerate().filter(|(_, own)| !own.is_nan());
        let groups = known.map(|(row, &number)| (element(row), number)).into_group_map().into_values().collect_vec();
        let spread = |numbers: &Vec<f64>| {
            let mean = numbers.iter().sum::<f64>() / numbers.len() as f64;
            numbers.iter().map(|own| (own - mean).powi(2)).sum::<f64>()
        };
        let is_rich = groups.iter().all(|own| own.len() >= enough);
        Some(is_rich && 2.0 * groups.iter().map(spread).sum::<f64>() < spread(&groups.concat()))
    }
}

/// These are only guesses, so a column that cannot be read is left for training to report.
fn read(source: &Source, columns: impl IntoIterator<Item = Column>) -> Option<Columns> {
    let columns = columns.into_iter().map(|column| Column { gaps: true, ..column });
    Columns::of(source, columns.collect(), &Default::default()).ok()
}
