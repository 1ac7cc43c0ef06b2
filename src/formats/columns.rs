//! The one reader of CSV files, and of the frames that stand in for them.

use std::path::Path;

use csv::StringRecord;

use super::Cells;
use super::date_parts::Part;
use super::dates::DayOrder;
use super::frame::{Frame, Source, row_name, row_place};
use super::header::{Column, find_header, locate, reader, same_heading, unquoted};
use super::number;
use super::quotes::{RowShape, stray};
use super::rows::{CsvText, Rows, start_of};
use super::table_file::read_table;
use super::text::line_at;
use crate::budget::Budget;
use crate::error::{Error, Place, Result};

/// Some columns of a CSV file or a frame.
pub(crate) struct Columns {
    file: CsvText,
    /// Where each row starts in the text.
    starts: Vec<usize>,
    /// The frame that stands in for the text.
    frame: Option<Frame>,
    wanted: Vec<Column>,
    found: Vec<Option<Cells>>,
    /// What the user has said of the dates.
    pub day_order: Option<DayOrder>,
}

/// The delimiter and the header of `text`, once its quotes are known to swallow no row.
fn header_of(text: &str, path: &Path, wanted: &[Column]) -> Result<(u8, StringRecord)> {
    let (delimiter, header) =
        find_header(text, wanted).ok_or_else(|| Error::input("the file is empty").at(Place::file(path)))?;
    let cells = header.iter().filter(|heading| !heading.trim().is_empty()).count().max(2);
    let numbers = wanted.iter().filter(|column| !column.is_text && !column.optional).count();
    // Where no column is asked for, any may hold numbers.
    let numbers = if wanted.is_empty() { 1 } else { numbers };
    // A row may leave off the cells that may be blank.
    let cells = cells.saturating_sub(wanted.iter().filter(|column| column.may_be_cut()).count()).max(2);
    match stray(text, RowShape { delimiter, cells, numbers }) {
        Some((at, fault)) => Err(Error::input(format!("{fault}; remove it, or close it where the cell ends"))
            .at(Place::file(path).line(line_at(text, at)))),
        None => Ok((delimiter, header)),
    }
}

/// How many cells show whether a column has numbers.
const SURVEYED: usize = 200;

impl Columns {
    /// The headings of a file, each with whether its first cells are numbers.
    pub fn survey(Source { path, dialect, .. }: &Source) -> Result<Vec<(String, bool)>> {
        let text = read_table(path, dialect)?;
        let (delimiter, header) = header_of(&text, path, &[])?;
        let rows = reader(&text, delimiter).into_records().flatten().filter(|row| start_of(row) > start_of(&header));
        // A column's first cells may all be missing, so each is judged by the first that are not.
        let mut seen = vec![(0, true); header.len()];
        for row in rows {
            for ((count, numeric), cell) in seen.iter_mut().zip(&row).filter(|((count, _), _)| *count < SURVEYED) {
                let cell = Some(unquoted(cell)).filter(|cell| !number::is_missing(cell));
                (*count, *numeric) = (
                    *count + usize::from(cell.is_some()),
                    *numeric && cell.is_none_or(|own| number::parse(own).is_ok()),
                );
            }
            if seen.iter().all(|own| own.0 == SURVEYED) {
                break;
            }
        }
        let numeric = |position: usize| seen[position].0 > 0 && seen[position].1;
        let headings = header.iter().map(unquoted).enumerate().filter(|(_, heading)| !heading.is_empty());
        Ok(headings.map(|(position, heading)| (heading.to_owned(), numeric(position))).collect())
    }

    /// Reads the `wanted` columns of a file or a frame.
    pub fn of(Source { path, frame, dialect }: &Source, wanted: Vec<Column>, budget: &Budget) -> Result<Self> {
        let text = if frame.is_some() { String::new() } else { read_table(path, dialect)? };
        let (starts, found, day_order) = (Vec::new(), Vec::new(), dialect.dates);
        let file = CsvText { path: path.clone(), text };
        let mut table = Self { file, starts, frame: frame.clone(), wanted, found, day_order };
        let mut found = match frame {
            Some(frame) => table.read_frame(frame)?,
            None => table.read_text(budget)?,
        };
        for (column, cells) in table.wanted.iter().zip(&mut found) {
            let Some((part, cells)) = cells.as_mut().and_then(|cells| Some((cells.part?, cells))) else { continue };
            part.take(cells, column, day_order).map_err(|(row, message)| table.error(row, cells, message))?;
            cells.heading.clone_from(&column.heading);
        }
        Ok(Self { found, ..table })
    }

    fn read_text(&mut self, budget: &Budget) -> Result<Vec<Option<Cells>>> {
        let (delimiter, header) = header_of(&self.file.text, &self.file.path, &self.wanted)?;
        let empty = self.locate_all(&header).map_err(|error| error.at(self.file.place_at(start_of(&header))))?;
        let Rows { starts, found, .. } = self.file.read_rows(delimiter, &header, &self.wanted, &empty, budget)?;
        self.starts = starts;
        if self.starts.is_empty() {
            return Err(Error::input("there are no rows under the header").at(self.file.place_at(start_of(&header))));
        }
        Ok(found)
    }

    fn read_frame(&self, frame: &Frame) -> Result<Vec<Option<Cells>>> {
        let header = frame.columns.iter().map(|(heading, _)| heading).collect();
        let mut found = self.locate_all(&header).map_err(|error| error.at(Place::file(&self.file.path)))?;
        if frame.rows == 0 {
            return Err(Error::input("there are no rows").at(Place::file(&self.file.path)));
        }
        for (column, cells) in self.wanted.iter().zip(&mut found) {
            let Some(cells) = cells else { continue };
            let filled = frame.columns[cells.position].1.fill(column, cells);
            filled.map_err(|(row, message)| self.error(row, cells, message))?;
        }
        Ok(found)
    }

    /// The headings of a file or a frame.
    pub fn headings(source: &Source) -> Result<Vec<String>> {
        Ok(match &source.frame {
            Some(frame) => frame.columns.iter().map(|(heading, _)| heading.clone()).collect(),
            None => Self::survey(source)?.into_iter().map(|(heading, _)| heading).collect(),
        })
    }

    fn locate_all(&self, header: &StringRecord) -> Result<Vec<Option<Cells>>> {
        let cells = |column: &Column, position: usize| {
            let heading = unquoted(&header[position]).to_owned();
            let part = Part::of(&column.heading).filter(|_| !same_heading(&heading, &column.heading)).map(|own| own.0);
            Cells { heading, position, part, ..Cells::default() }
        };
        let find = |column| Ok(locate(column, &self.wanted, header)?.map(|position| cells(column, position)));
        self.wanted.iter().map(find).collect()
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn rows(&self) -> usize {
        self.frame.as_ref().map_or(self.starts.len(), |frame| frame.rows)
    }

    /// The column that was asked for under `heading`, unless it is optional and absent.
    pub fn get(&self, heading: &str, is_text: bool) -> Option<&Cells> {
        self.found[self.wanted.iter().position(|column| column.heading == heading && column.is_text == is_text)?]
            .as_ref()
    }

    /// All the columns of names.
    pub fn all_names(&self) -> impl Iterator<Item = &Cells> {
        self.found.iter().flatten().filter(|cells| !cells.names.is_empty())
    }

    /// A column of names that is not optional.
    pub fn names(&self, heading: &str) -> &Cells {
        self.get(heading, true).expect("the column was asked for")
    }

    /// A column of numbers that is not optional.
    pub fn numbers(&self, heading: &str) -> &Cells {
        self.get(heading, false).expect("the column was asked for")
    }

    /// How a message refers to `row`: `line 7` of a file, or `row 5` of a frame.
    pub fn row_name(&self, row: usize) -> String {
        match &self.frame {
            Some(frame) => row_name(row, frame.stacked),
            None => format!("line {}", self.file.line_from(self.starts[row])),
        }
    }

    pub fn place(&self, row: usize) -> Place {
        match &self.frame {
            Some(frame) => row_place(&self.file.path, row, frame.stacked),
            None => self.file.place_at(self.starts[row]),
        }
    }

    /// An error about the cell of `cells` in `row`.
    pub fn error(&self, row: usize, cells: &Cells, message: impl std::fmt::Display) -> Error {
        Error::input(message).at(self.place(row).column(format_args!("`{}`", cells.heading)))
    }
}
