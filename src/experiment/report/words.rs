//! How the report puts experiments, settings and numbers into words.

use itertools::Itertools;

use crate::experiment::results::Results;
use crate::experiment::statistics::Estimate;
use crate::message::rounded;

impl Results {
    /// One line on the size of the experiment, and on how its runs ended.
    pub fn overview(&self) -> String {
        let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let (fewest, most) =
            self.settings.iter().map(|setting| setting.splits).minmax().into_option().unwrap_or_default();
        let splits = if fewest == most { count(most, "split") } else { format!("{fewest} to {most} splits") };
        let sizes = [
            count(self.settings.len(), "setting"),
            splits,
            count(self.methods.len(), "method"),
            count(self.seeds, "seed"),
        ];
        let endings = self.runs.iter().map(|run| run.status.name()).sorted().dedup_with_count();
        let endings = endings.map(|(count, name)| format!("{count} {name}")).join(", ");
        format!("{}: {} ({endings}).", sizes.join(" × "), count(self.runs.len(), "run"))
    }

    /// How a setting reads in one line.
    pub(super) fn describe(&self, setting: usize) -> String {
        self.keys.iter().zip(&self.settings[setting].values).map(|(key, value)| named(key, value)).join(", ")
    }

    /// What the ± stands for.
    pub(super) fn spread(&self) -> &'static str {
        match (self.settings.iter().map(|setting| setting.splits).minmax().into_option(), self.seeds) {
            (Some((1, 1)), 1) => "One run each.",
            (Some((1, 1)), _) => "Mean ± standard error over the seeds.",
            (Some((1, _)), 2..) => "Mean ± standard error over the splits or, with one split, over the seeds.",
            _ => "Mean ± standard error over the splits.",
        }
    }
}

/// A value with its key, unless it speaks for itself.
pub(super) fn named(key: &str, value: &str) -> String {
    if ["group", "method", "correction"].contains(&key) { value.into() } else { format!("{key} {value}") }
}

pub(super) fn plus_minus(Estimate { mean, error }: Estimate) -> String {
    match error.filter(|&error| error > 0.0) {
        Some(error) => format!("{} ± {}", to_precision(mean, Some(error)), to_precision(error, Some(error))),
        None => to_precision(mean, None),
    }
}

/// `number` down to the second digit of its `error`, or to four digits of its own.
fn to_precision(number: f64, error: Option<f64>) -> String {
    match error.filter(|&error| error > 1e-6 * number.abs() && (1e-7..1e9).contains(&error)) {
        Some(error) => format!("{number:.*}", (1.0 - error.log10().floor()).max(0.0) as usize),
        None if number.fract() == 0.0 && number.abs() < 1e9 => number.to_string(),
        None => rounded(number, 4),
    }
}

pub(super) fn signed(number: f64, error: Option<f64>) -> String {
    // An end of an interval that rounds to zero would hide which side it is on.
    let size = Some(to_precision(number.abs(), error)).filter(|size| size.parse() != Ok(0.0));
    let size = size.unwrap_or_else(|| rounded(number.abs(), 1));
    if number == 0.0 { size } else { format!("{}{size}", if number < 0.0 { '−' } else { '+' }) }
}
