//! Checks on the settings of methods.

use std::fmt::Display;

use crate::error::{Error, Result};
use crate::limits::MAGNITUDE;

/// More than any count needs.
pub(super) const MANY: usize = 1_000_000_000;

pub(super) fn expect<T: Display>(
    key: &str,
    value: Option<T>,
    what: impl Display,
    holds: impl Fn(&T) -> bool,
) -> Result<()> {
    value
        .filter(|value| !holds(value))
        .map_or(Ok(()), |value| Err(Error::setting(key, format!("expected {what}, and not {value}"))))
}

pub(super) fn positive(key: &str, value: Option<f64>) -> Result<()> {
    expect(key, value, "a positive number", |&value| value > 0.0 && value <= MAGNITUDE)
}

pub(super) fn non_negative(key: &str, value: Option<f64>) -> Result<()> {
    expect(key, value, "a number that is 0 or more", |value| (0.0..=f64::MAX).contains(value))
}

pub(super) fn fraction(key: &str, value: Option<f64>) -> Result<()> {
    expect(key, value, "a fraction from 0 to 1", |value| (0.0..=1.0).contains(value))
}

pub(super) fn count(key: &str, value: Option<usize>, most: usize) -> Result<()> {
    expect(key, value, format_args!("a number from 1 to {most}"), |value| (1..=most).contains(value))
}
