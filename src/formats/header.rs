//! Finds a table's header, and the wanted columns in it.

use csv::{Reader, ReaderBuilder, StringRecord};
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;

use super::date_parts::Part;
use crate::error::{Error, Result};
use crate::message::nearest;

/// How many rows may stand above the header.
const TITLE_ROWS: usize = 30;

/// A column to read.
#[derive(Clone, Debug)]
pub(crate) struct Column {
    pub heading: String,
    /// Whether it holds names, and not numbers.
    pub is_text: bool,
    /// Whether the file may lack it.
    pub optional: bool,
    /// Whether a cell may be missing. It then reads as NaN, or as a name of its own.
    pub gaps: bool,
    /// What else the user could do, if the file lacks it.
    pub hint: String,
}

impl Column {
    pub fn numbers(heading: &str) -> Self {
        Self { heading: heading.to_owned(), is_text: false, optional: false, gaps: false, hint: String::new() }
    }

    pub fn names(heading: &str) -> Self {
        Self { is_text: true, ..Self::numbers(heading) }
    }

    /// Whether a row may end before it. Any other short row may as well have lost a cell in its middle.
    pub(super) fn may_be_cut(&self) -> bool {
        self.gaps && self.optional
    }

    /// Whether the column `heading` is this one, or has the dates that this one is a part of.
    fn comes_from(&self, heading: &str) -> bool {
        same_heading(heading, &self.heading)
            || Part::of(&self.heading).is_some_and(|(_, own)| same_heading(heading, own))
    }
}

/// Whether two headings differ only in letter case, spacing, or the encoding of accents.
pub(crate) fn same_heading(a: &str, b: &str) -> bool {
    let plain = |text: &str| {
        text.split(|c: char| c.is_whitespace() || c == '_').filter(|word| !word.is_empty()).join(" ").to_lowercase()
    };
    // Most pairs differ at once.
    let initial = |text: &str| text.bytes().find(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    (initial(a) == initial(b) || !a.is_ascii() || !b.is_ascii()) && plain(a).nfc().eq(plain(b).nfc())
}

pub(super) fn reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes())
}

/// A cell that was typed with a space before its quotes still has them.
pub(super) fn unquoted(cell: &str) -> &str {
    let trimmed = cell.trim();
    trimmed
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
        .filter(|_| cell.starts_with(' '))
        .unwrap_or(trimmed)
}

/// The delimiter and the header: of the first rows, that with most of the `wanted` headings, and then most words.
pub(super) fn find_header(text: &str, wanted: &[Column]) -> Option<(u8, StringRecord)> {
    let head = &text[..(0..=text.len().min(1 << 20)).rev().find(|&end| text.is_char_boundary(end))?];
    let mut best: Option<((usize, usize), u8, StringRecord)> = None;
    for delimiter in *b",;\t" {
        let rows = reader(head, delimiter)
            .into_records()
            .flatten()
            .filter(|row| row.iter().any(|cell| !cell.trim().is_empty()));
        for row in rows.take(TITLE_ROWS + 1) {
            let words: Vec<&str> = row.iter().map(unquoted).filter(|cell| cell.contains(char::is_alphabetic)).collect();
            let has = |column: &&Column| row.iter().any(|cell| column.comes_from(unquoted(cell)));
            let score = (wanted.iter().filter(has).count(), words.len());
            if score.0 == wanted.len() && score.0 > 1 {
                return Some((delimiter, row));
            }
            if best.as_ref().is_none_or(|(known, ..)| score > *known) {
                best = Some((score, delimiter, row));
            }
        }
    }
    best.map(|(_, delimiter, row)| (delimiter, row))
}

/// The position in `header` of `column`, one of those `wanted`, unless it is optional and absent.
pub(super) fn locate(column: &Column, wanted: &[Column], header: &StringRecord) -> Result<Option<usize>> {
    let matching = |same: fn(&str, &str) -> bool| {
        header.iter().positions(|cell| same(unquoted(cell), &column.heading)).collect_vec()
    };
    let positions =
        Some(matching(|a, b| a == b)).filter(|exact| !exact.is_empty()).unwrap_or_else(|| matching(same_heading));
    // Without its names, a table would be read in the order of its rows.
    let is_slip = |cell: &str| {
        let taken = wanted.iter().any(|other| same_heading(cell, &other.heading));
        !taken && strsim::damerau_levenshtein(&unquoted(cell).to_lowercase(), &column.heading.to_lowercase()) == 1
    };
    if let Some((_, dates)) = Part::of(&column.heading).filter(|_| positions.is_empty()) {
        return locate(&Column { heading: dates.to_owned(), ..column.clone() }, wanted, header);
    }
    let message = match positions[..] {
        [position] => return Ok(Some(position)),
        [] if column.optional && !(column.is_text && header.iter().any(is_slip)) => return Ok(None),
        [] => {
            let others = header
                .iter()
                .map(unquoted)
                .filter(|cell| !wanted.iter().any(|other| same_heading(cell, &other.heading)));
            let advice = match nearest(&column.heading, others) {
                Some(near) => format!("did you mean `{near}`?"),
                None => format!("the header has {}.", header.iter().map(unquoted).take(30).join(", ")),
            };
            format!("there is no column `{}`; {advice} {}", column.heading, column.hint)
        }
        [a, b, ..] => {
            format!("columns {} and {} are both called `{}`; rename or remove one", a + 1, b + 1, column.heading)
        }
    };
    Err(Error::input(message.trim_end()))
}
