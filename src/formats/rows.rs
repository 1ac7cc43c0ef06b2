//! The rows of a CSV file, which several threads read.

use std::ops::Range;
use std::path::PathBuf;

use csv::StringRecord;
use itertools::Itertools;
use rayon::prelude::*;

use super::Cells;
use super::header::{Column, reader, unquoted};
use super::number::{self, Mark};
use super::text::line_at;
use crate::budget::Budget;
use crate::error::{Error, Place, Result};
use crate::parallel::try_map;

/// The bytes that one thread reads at a time: at least so many, or one in so many.
const SPAN: (usize, usize) = (1 << 16, 64);

/// The first cell with each decimal mark: its row's start, its heading and its text.
type Marks = [Option<(usize, String, String)>; 5];

/// Some rows, in the order of the file.
pub(super) struct Rows {
    /// Where each starts in the text.
    pub starts: Vec<usize>,
    pub found: Vec<Option<Cells>>,
    marks: Marks,
}

impl Rows {
    fn followed_by(mut self, later: Self) -> Self {
        self.starts.extend(later.starts);
        self.found.iter_mut().flatten().zip(later.found.into_iter().flatten()).for_each(|(own, more)| own.append(more));
        self.marks.iter_mut().zip(later.marks).for_each(|(own, later)| *own = own.take().or(later));
        self
    }
}

pub(super) fn start_of(record: &StringRecord) -> usize {
    record.position().map_or(0, |position| position.byte() as usize)
}

/// `text`, cut at some ends of rows. It stays whole if it has quotes, as those may hold a line break.
fn spans(text: &str) -> Vec<Range<usize>> {
    let size = if text.contains('"') { text.len() } else { SPAN.0.max(text.len() / SPAN.1) };
    let next =
        |cut: &usize| Some(cut + size + text.as_bytes().get(cut + size..)?.iter().position(|&byte| byte == b'\n')?);
    std::iter::successors(Some(0), next).chain([text.len()]).tuple_windows().map(|(start, end)| start..end).collect()
}

/// The text of a CSV file.
pub(super) struct CsvText {
    pub path: PathBuf,
    pub text: String,
}

impl CsvText {
    /// The place of the row that has this `start`.
    pub fn place_at(&self, start: usize) -> Place {
        Place::file(&self.path).line(self.line_from(start))
    }

    /// A record's start is before the line breaks that lead up to it.
    pub fn line_from(&self, start: usize) -> usize {
        let breaks = self.text.as_bytes()[start..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line_at(&self.text, start + breaks)
    }

    /// Fills `found`, the empty cells of the `wanted` columns, with the rows under `header`.
    pub fn read_rows(
        &self,
        delimiter: u8,
        header: &StringRecord,
        wanted: &[Column],
        found: &[Option<Cells>],
        budget: &Budget,
    ) -> Result<Rows> {
        let read = |span| self.read_span(span, delimiter, header, wanted, found.to_vec(), budget);
        let parts = try_map(spans(&self.text).into_par_iter(), read)?;
        let rows = parts.into_iter().reduce(Rows::followed_by).expect("a text has a span");
        self.check_marks(&rows.marks, delimiter).map(|()| rows)
    }

    fn read_span(
        &self,
        span: Range<usize>,
        delimiter: u8,
        header: &StringRecord,
        wanted: &[Column],
        mut found: Vec<Option<Cells>>,
        budget: &Budget,
    ) -> Result<Rows> {
        // The spans of a wide table have too few rows for the check below.
        if span.start > 0 {
            budget.check()?;
        }
        let mut columns: Vec<(&Column, &mut Cells)> =
            wanted.iter().zip(&mut found).filter_map(|(column, cells)| Some((column, cells.as_mut()?))).collect();
        // Only cells that may be blank may be left off the end of a row.
        let may_lack = |position: &usize| {
            header[*position].trim().is_empty()
                || columns.iter().any(|(column, cells)| column.may_be_cut() && cells.position == *position)
        };
        let shortest = header.len() - (0..header.len()).rev().take_while(may_lack).count();
        let mut marks = Marks::default();

        let (mut rows, mut row, mut starts) =
            (reader(&self.text[span.clone()], delimiter), StringRecord::new(), Vec::new());
        while rows.read_record(&mut row).map_err(|error| Error::input(error).at(Place::file(&self.path)))? {
            if starts.len() % 1024 == 1023 {
                budget.check()?;
            }
            let start = span.start + start_of(&row);
            if start <= start_of(header) || row.as_slice().trim_start().is_empty() {
                continue;
            }
            if row.len() < shortest || row.iter().skip(header.len()).any(|cell| !cell.trim().is_empty()) {
                let advice = if row.len() < shortest {
                    "complete or remove it"
                } else {
                    "put quotes around any cell that holds the separator"
                };
                let message = format!("the row has {} cells and the header {}; {advice}", row.len(), header.len());
                return Err(Error::input(message).at(self.place_at(start)));
            }
            for (column, cells) in &mut columns {
                let cell = row.get(cells.position).unwrap_or("");
                let fail = |message: &str, cells: &Cells| {
                    Err(Error::input(message).at(self.place_at(start).column(format_args!("`{}`", cells.heading))))
                };
                if column.is_text || cells.part.is_some() {
                    match cells.code_of(unquoted(cell), column.gaps) {
                        Some(code) => cells.codes.push(code),
                        None => return fail(number::NO_NAME, cells),
                    }
                    continue;
                }
                let (value, mark) = match number::parse(cell).or_else(|_| number::parse(unquoted(cell))) {
                    Ok(parsed) => parsed,
                    Err(_) if column.gaps && number::is_missing(unquoted(cell)) => (f64::NAN, Mark::None),
                    Err(message) => return fail(&message, cells),
                };
                cells.numbers.push(value);
                marks[mark as usize].get_or_insert_with(|| (start, cells.heading.clone(), cell.trim().to_owned()));
            }
            starts.push(start);
        }
        Ok(Rows { starts, found, marks })
    }

    /// Fails unless it is clear which mark stands before the decimals.
    fn check_marks(&self, marks: &Marks, delimiter: u8) -> Result<()> {
        let fail = |(start, heading, _): &(usize, String, String), message: String| {
            Err(Error::input(message).at(self.place_at(*start).column(format_args!("`{heading}`"))))
        };
        let [_, point, grouping_point, comma, grouping_comma] = marks;
        match (point.as_ref().or(grouping_point.as_ref()), comma.as_ref().or(grouping_comma.as_ref())) {
            (Some(point), Some(comma)) => {
                let (first, second) = if point.0 <= comma.0 { (point, comma) } else { (comma, point) };
                fail(
                    second,
                    format!(
                        "`{}` and `{}` before it use different decimal marks; use one mark, and no thousands separators",
                        second.2, first.2
                    ),
                )
            }
            (Some(cell), None) if point.is_none() && delimiter == b';' => fail(
                cell,
                format!(
                    "beside semicolons, the point in `{}` may mark decimals or thousands; write decimal commas, and no thousands separators",
                    cell.2
                ),
            ),
            (None, Some(cell)) if comma.is_none() && delimiter != b';' => fail(
                cell,
                format!(
                    "the comma in `{}` may mark decimals or thousands; write decimal points, and no thousands separators",
                    cell.2
                ),
            ),
            _ => Ok(()),
        }
    }
}
