//! What the command line and Python do with a project: the one path from its settings to a model, and on to decisions.

mod decisions;
mod fit;
mod plans;
mod schedule;
mod truths;

pub(crate) use decisions::decide_files;
pub use decisions::{Decisions, decide, predict};
pub use fit::{Regrets, evaluate_predictions, fit, load, model_file};
pub(crate) use fit::{has_seen, summary};
pub use schedule::Schedule;
pub use truths::Truths;

pub use crate::formats::{Frame, Output, Series, Source, Weights};

/// The keys of a `[train]` table, for the built-in methods.
pub fn training_keys() -> Vec<String> {
    crate::train::Training::keys(crate::train::Method::ALL)
}

/// Each row's name in the column `heading` of `source`, spelt as it is once read.
pub fn names(source: &Source, heading: &str) -> crate::Result<Vec<String>> {
    let table = crate::formats::Columns::of(source, vec![crate::formats::Column::names(heading)], &Default::default())?;
    Ok((0..table.rows()).map(|row| table.names(heading).name(row).to_owned()).collect())
}
