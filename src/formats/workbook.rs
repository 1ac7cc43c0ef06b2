//! A sheet of an Excel workbook, as CSV with a line for each row.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use calamine::{Data, Reader, Xlsx, XlsxError};
use itertools::Itertools;
use jiff::civil::Date;

use super::text::within_limit;
use crate::error::{Error, Place, Result};
use crate::message::{some_of, unknown};

/// The sheet called `wanted`, or else the only one.
pub(super) fn read(file: File, wanted: Option<&str>, path: &Path) -> Result<String> {
    let fault = |message: String| Error::input(message).at(Place::file(path));
    let damaged = |error: XlsxError| fault(format!("this is not a readable .xlsx workbook ({error}); save it again"));
    let mut book = Xlsx::new(BufReader::new(file)).map_err(damaged)?;
    let names = book.sheet_names();
    let name = match (wanted, &names[..]) {
        (_, [only]) => only,
        (Some(wanted), _) => {
            let is_wanted = |name: &&String| name.to_lowercase() == wanted.to_lowercase();
            names.iter().find(is_wanted).ok_or_else(|| fault(unknown("sheet", wanted, &names)))?
        }
        (None, _) => {
            let advice = "name one under [data], as in sheet = \"…\", or give `init` the option --sheet";
            return Err(fault(format!("it has the sheets {}; {advice}", some_of(&names))));
        }
    };
    // Cell by cell, since one stray cell far away would make the whole range too large for memory.
    let (mut reader, mut cells, mut size) = (book.worksheet_cells_reader(name).map_err(damaged)?, Vec::new(), 0);
    while let Some(cell) = reader.next_cell().map_err(damaged)? {
        let text = text(cell.get_value().clone().into());
        size += text.len() + 1;
        within_limit(path, size)?;
        cells.extend((!text.is_empty()).then(|| (cell.get_position(), text)));
    }
    cells.sort_by_key(|cell| cell.0);
    let width = cells.iter().map(|((_, column), _)| *column as usize + 1).max().unwrap_or(0);
    let (mut csv, mut line) = (String::new(), 0);
    for (row, cells) in &cells.into_iter().chunk_by(|((row, _), _)| *row) {
        within_limit(path, csv.len() + (row - line) as usize + width)?;
        let mut texts = vec![String::new(); width];
        cells.for_each(|((_, column), text)| texts[column as usize] = text);
        csv += &("\n".repeat((row - line) as usize) + &texts.join(","));
        line = row;
    }
    Ok(csv)
}

fn text(cell: Data) -> String {
    match cell {
        Data::DateTime(moment) => {
            // Times that a formula adds up drift, so they are rounded to the second.
            let ((year, month, day, hour, ..), days) = (moment.to_ymd_hms_milli(), moment.as_f64());
            let clock = |seconds: i64| format!("{:02}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            let seconds = |days: f64| (days * 86400.0).round() as i64;
            let date = Date::new(year as i16, month as i8, day as i8).ok();
            // Rounding may reach the next day.
            let is_late = seconds(days.fract()) == 86400 && hour == 23;
            match (
                date.and_then(|own| if is_late { own.tomorrow().ok() } else { Some(own) }),
                seconds(days.fract()) % 86400,
            ) {
                _ if days < 1.0 || moment.is_duration() => clock(seconds(days)),
                (Some(date), 0) => date.to_string(),
                (Some(date), time) => format!("{date} {}", clock(time)),
                (None, _) => days.to_string(),
            }
        }
        Data::String(text) if !text.is_empty() => {
            format!("\"{}\"", text.replace('"', "\"\"").replace(['\r', '\n'], " "))
        }
        other => other.to_string(),
    }
}
