//! Finds stray quotes, which a CSV reader takes for one long cell that swallows rows.

use super::number;

/// What a row of the table looks like.
#[derive(Clone, Copy)]
pub(super) struct RowShape {
    pub delimiter: u8,
    /// The fewest cells that it has.
    pub cells: usize,
    /// The fewest of them that are numbers.
    pub numbers: usize,
}

impl RowShape {
    fn matches(self, line: &str) -> bool {
        let cells = || line.split(char::from(self.delimiter));
        let is_number = |cell: &&str| {
            let cell = cell.trim_matches([' ', '"']);
            number::parse(cell).is_ok() || number::is_missing(cell)
        };
        cells().count() >= self.cells && cells().filter(is_number).count() >= self.numbers
    }
}

const BREAKS: [char; 2] = ['\n', '\r'];

/// The first quote in `text` that opens a cell by mistake, with what is wrong.
pub(super) fn stray(text: &str, shape: RowShape) -> Option<(usize, &'static str)> {
    let bytes = text.as_bytes();
    let ends_cell = |byte: &u8| *byte == shape.delimiter || b"\r\n".contains(byte);
    let quote_from = |from: usize| text[from..].find('"').map(|at| from + at);
    let mut from = 0;
    while let Some(open) = quote_from(from) {
        from = open + 1;
        // Within a cell, a quote is an ordinary character.
        if !bytes[..open].last().is_none_or(ends_cell) {
            continue;
        }
        loop {
            let Some(quote) = quote_from(from) else { return Some((open, "a quote opens here and never closes")) };
            from = quote + 1;
            if bytes.get(from) != Some(&b'"') {
                break;
            }
            from += 1;
        }
        if text[open..from].contains(BREAKS) {
            let first = text[..open].rfind(BREAKS).map_or(0, |at| at + 1);
            let last = text[from..].find(BREAKS).map_or(text.len(), |at| from + at);
            // The lines of a real note add up to one row. Here, two or more are rows on their own.
            let has_rows = text[first..last].split(BREAKS).filter(|line| shape.matches(line)).nth(1).is_some();
            if has_rows || !bytes[from..].iter().find(|&&byte| byte != b' ').is_none_or(ends_cell) {
                return Some((open, "a quote opens here, and the next one is in another row"));
            }
        }
    }
    None
}
