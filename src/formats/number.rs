//! Numbers and names as spreadsheets, pandas and R write them.

use std::borrow::Cow;

use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

use super::dates;
use crate::limits;

/// What to say of an empty cell where a name is needed.
pub(super) const NO_NAME: &str = "the cell is empty or NA; fill in a name, or remove the row";

/// The level of a categorical feature's empty cells.
pub(super) const MISSING: &str = "(missing)";

/// How a cell marks its decimals.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Mark {
    None,
    Point,
    /// A point as in 1.234, which may group thousands.
    PointOrThousands,
    Comma,
    /// A comma as in 1,234, which may group thousands.
    CommaOrThousands,
}

/// Whether `cell` says that there is no value.
pub(crate) fn is_missing(cell: &str) -> bool {
    ["", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "?", MISSING]
        .iter()
        .any(|word| cell.eq_ignore_ascii_case(word))
}

/// The number in `cell`, or what is wrong with it.
#[inline]
pub(super) fn parse(cell: &str) -> Result<(f64, Mark), String> {
    match cell.parse::<f64>() {
        Ok(number) if number.abs() <= limits::MAGNITUDE => Ok((number, mark(cell))),
        _ => parse_unusual(cell.trim()),
    }
}

#[inline]
fn mark(number: &str) -> Mark {
    let digits = number.trim_start_matches(['-', '+']).as_bytes();
    let Some(at) = digits.iter().position(|byte| b".,".contains(byte)) else { return Mark::None };
    let may_group = digits.len() == at + 4
        && (1..=3).contains(&at)
        && digits[0] != b'0'
        && digits[at + 1..].iter().all(u8::is_ascii_digit);
    match (digits[at], may_group) {
        (b'.', false) => Mark::Point,
        (b'.', true) => Mark::PointOrThousands,
        (_, false) => Mark::Comma,
        (_, true) => Mark::CommaOrThousands,
    }
}

/// Whether `cell` is a tool's word for a missing name. `none` and `Nan` may well be names.
pub(crate) fn is_missing_name(cell: &str) -> bool {
    ["", "NA", "N/A", "#N/A", "<NA>", "NaN", "nan"].contains(&cell)
}

/// Whether the level `name` says that there is none. `NA` may be North America, and so stays a level apart.
pub(crate) fn is_missing_level(name: &str) -> bool {
    [MISSING, "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "null", "NULL", "?"].contains(&name)
}

#[cold]
fn parse_unusual(cell: &str) -> Result<(f64, Mark), String> {
    if let Some(truth) = ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word)) {
        return Ok((truth as f64, Mark::None));
    }
    if cell.is_empty() {
        return Err("the cell is empty; fill in a number, or remove the instance".into());
    }
    let plain = cell.replace('−', "-");
    let shown = shortened(cell);
    match plain.replacen(',', ".", 1).parse::<f64>() {
        Ok(number) if number.abs() <= limits::MAGNITUDE => Ok((number, mark(&plain))),
        Ok(number) if number.is_finite() => {
            Err(format!("`{shown}` is past the limit of {:e} on numbers", limits::MAGNITUDE))
        }
        _ if is_missing(cell) => Err(format!("`{shown}` is a missing value; fill in a number, or remove the instance")),
        Ok(_) => Err(format!("`{shown}` is not a finite number; fill one in, or remove the instance")),
        Err(_) if cell.contains(|c: char| c.is_ascii_digit()) => {
            Err(format!("`{shown}` is not a number; write it without units or thousands separators"))
        }
        Err(_) => Err(format!(
            "`{shown}` is not a number; mend or remove the row or, for a feature with named levels, list it under `categorical`"
        )),
    }
}

fn shortened(cell: &str) -> String {
    if cell.chars().count() > 40 { cell.chars().take(40).chain(['…']).collect() } else { cell.to_owned() }
}

/// The one spelling of the name in `cell`: `3.0` is `3`, and an accent is the same however it is encoded.
pub(crate) fn name(cell: &str) -> Cow<'_, str> {
    let cell = cell.trim();
    // This undoes the apostrophe with which we keep a name from being a formula.
    let cell = cell.strip_prefix('\'').filter(|rest| rest.starts_with(super::output::FORMULA_STARTS)).unwrap_or(cell);
    let digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    match cell.split_once(['.', ',']) {
        // Three zeros may as well be a thousand.
        Some((whole, zeros))
            if digits(whole.strip_prefix('-').unwrap_or(whole))
                && digits(zeros)
                && zeros.len() != 3
                && zeros.bytes().all(|byte| byte == b'0') =>
        {
            whole.into()
        }
        _ if cell.is_ascii() => cell.into(),
        _ => cell.nfc().collect::<String>().into(),
    }
}

/// The positions of `names` in order: as numbers if all are numbers, and otherwise as text.
pub(crate) fn name_order<S: AsRef<str>>(names: &[S]) -> Vec<usize> {
    let numbers: Option<Vec<f64>> =
        names.iter().map(|name| name.as_ref().parse().ok().filter(|number: &f64| number.is_finite())).collect();
    let mut order: Vec<usize> = (0..names.len()).collect();
    let by_text = |a: usize, b: usize| names[a].as_ref().cmp(names[b].as_ref());
    match numbers {
        Some(numbers) => order.sort_by(|&a, &b| numbers[a].total_cmp(&numbers[b]).then_with(|| by_text(a, b))),
        None => order.sort_by(|&a, &b| by_text(a, b)),
    }
    order
}

/// Whether all `names` are numbers.
pub(crate) fn are_numbers<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> bool {
    names.into_iter().all(|name| name.as_ref().parse().is_ok_and(f64::is_finite))
}

/// What the level `name` stands for, whichever tool wrote it: TRUE is 1, and a date is the same in any unit of time.
pub(crate) fn meaning(name: &str) -> String {
    let truth = ["false", "true"].iter().position(|word| name.eq_ignore_ascii_case(word));
    (truth.map(|truth| truth.to_string()))
        .or_else(|| is_missing_level(name).then(|| MISSING.to_owned()))
        .or_else(|| dates::iso(name).map(|moment| moment.to_string()))
        .or_else(|| dates::nanoseconds(name).map(|count| format!("{count} nanoseconds")))
        .unwrap_or_else(|| name.to_owned())
}

/// `name` in lower case and with single spaces.
pub(crate) fn folded(name: &str) -> String {
    name.split_whitespace().join(" ").to_lowercase()
}

/// `name` as modelling tools spell it in a program's file, where `New York` is `New_York` and `9:30` is `9_30`.
pub(crate) fn in_program(name: &str) -> String {
    name.replace(|letter: char| !letter.is_alphanumeric(), "_")
}

/// `name` without the zeros that a spreadsheet would drop from a whole number.
pub(crate) fn unpadded(name: &str) -> String {
    if name.bytes().all(|byte| byte.is_ascii_digit()) { name.trim_start_matches('0') } else { name }.to_owned()
}

/// The first two of the distinct `names` that have the same `key`.
pub(crate) fn look_alikes<'a>(
    mut names: impl Iterator<Item = &'a String>,
    key: impl Fn(&str) -> String,
) -> Option<[&'a String; 2]> {
    let mut seen = FxHashMap::default();
    names.find_map(|name| Some([seen.insert(key(name), name)?, name]))
}

/// The order in which an array has the elements `names`: increasing if all are numbers, and otherwise as they are.
pub(crate) fn array_order<S: AsRef<str>>(names: &[S]) -> Vec<usize> {
    match are_numbers(names) {
        true => name_order(names),
        false => (0..names.len()).collect(),
    }
}
