//! Charts as SVG.

mod axis;
mod bars;
mod chart;
mod style;

pub(crate) use bars::{Bar, Bars};
pub(crate) use chart::{Chart, Extras, Series};
pub(crate) use style::Mark;
