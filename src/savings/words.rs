//! The result in plain sentences.

use itertools::Itertools;
use jiff::civil::Date;

use super::Savings;
use crate::experiment::Verdict;
use crate::message::rounded;

/// What to call the instances with these `names`, which stand under `headings`.
pub(super) fn noun(headings: &[String], names: &[String]) -> &'static str {
    let dates: Option<Vec<Date>> = names.iter().map(|name| Date::strptime("%F", name).ok()).collect();
    let is_daily = dates.is_some_and(|dates| dates.windows(2).any(|pair| pair[0].tomorrow().ok() == Some(pair[1])));
    let heading = if is_daily { "day".into() } else { headings.join(" ").to_lowercase() };
    ["day", "date", "week", "month"].into_iter().find(|&own| own == heading).unwrap_or("instance")
}

/// `number` with at least four digits, and with its thousands set apart.
pub(super) fn amount(number: f64) -> String {
    let size = match number.abs() {
        size if (1e3..1e15).contains(&size) => {
            format!("{size:.0}").as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).join(",")
        }
        size => rounded(size, 4),
    };
    if number < 0.0 { format!("−{size}") } else { size }
}

impl Savings {
    /// Whether the model wins or loses, and by how much.
    pub(super) fn headline(&self) -> String {
        let (noun, against, size) = (self.noun, &self.against, amount(self.mean().abs()));
        let result = format!("The model {} {size} per {noun} against {against}", self.direction());
        match self.difference.verdict() {
            _ if self.each().all(|saving| saving == 0.0) => format!("The model does just as well as {against}"),
            Verdict::Unclear => format!("{result}, but the difference is unclear"),
            Verdict::Better | Verdict::Worse => result,
        }
    }

    fn direction(&self) -> &'static str {
        if self.mean() < 0.0 { "loses" } else { "saves" }
    }

    /// The total, and the intervals.
    pub(super) fn details(&self) -> String {
        let (noun, count) = (self.noun, self.names.len());
        let (word, total) = (self.direction(), amount(count as f64 * self.mean().abs()));
        let plural = if count == 1 { "" } else { "s" };
        let mut text = format!("Over {count} {noun}{plural} it {word} {total} in all.");
        text += &match self.interval() {
            None => format!(" One {noun} is too few to tell how much of that is luck."),
            Some([low, high]) if low < 0.0 && high > 0.0 => {
                let [loss, saving, all_loss, all_saving] =
                    [-low, high, -low * count as f64, high * count as f64].map(amount);
                format!(
                    " That may be luck: the 95% interval runs from a loss of {loss} to a saving of {saving} per {noun}, \
                     and from a loss of {all_loss} to a saving of {all_saving} in all."
                )
            }
            Some(ends) => {
                let [low, high] = if self.mean() < 0.0 { [-ends[1], -ends[0]] } else { ends };
                let [low, high, all_low, all_high] = [low, high, low * count as f64, high * count as f64].map(amount);
                format!(" The 95% interval is {low} to {high} per {noun}, and {all_low} to {all_high} in all.")
            }
        };
        if self.is_seen {
            text += " The model was trained on some or all of this data, so expect less from it on new data.";
        }
        text
    }

    /// The result in a few sentences.
    pub fn summary(&self) -> String {
        format!("{}. {}", self.headline(), self.details())
    }
}
