//! Charts as SVG and PDF.

mod axis;
mod bars;
mod chart;
mod pdf;
mod style;

pub(crate) use bars::{Bar, Bars};
pub(crate) use chart::{Chart, Extras, Series};
pub(crate) use pdf::Pdf;
pub(crate) use style::Mark;
