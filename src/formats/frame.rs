//! Tables in memory, which stand in for files.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use itertools::Itertools;

use super::header::Column;
use super::number::{self, Mark};
use super::{Cells, Dialect};
use crate::error::{Error, Place, Result};
use crate::limits;

/// The cells of one column. Either kind may be read as numbers or as names, just as a file's text is.
#[derive(Clone, Debug)]
pub enum Series {
    /// Numbers, with NaN for an empty cell.
    Numbers(Vec<f64>),
    /// Each row's position in a list of texts, and that list.
    Texts(Vec<u32>, Vec<String>),
}

/// A table in memory. Clones share the cells.
#[derive(Clone, Debug)]
pub struct Frame {
    pub(crate) columns: Vec<(String, Arc<Series>)>,
    pub(crate) rows: usize,
    /// The rows of each instance, if they go by position and not by name.
    pub(crate) stacked: Option<usize>,
}

/// Where a table is.
#[derive(Clone, Debug)]
pub struct Source {
    /// The file's path, or what messages call the frame.
    pub path: PathBuf,
    /// The table, if it is in memory.
    pub frame: Option<Frame>,
    pub(crate) dialect: Dialect,
}

impl Source {
    /// The file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), frame: None, dialect: Dialect::default() }
    }

    /// A `frame`, which messages call `name`.
    pub fn memory(name: &str, frame: Frame) -> Self {
        Self { frame: Some(frame), ..Self::file(name) }
    }

    /// The same table, to be read in `dialect`.
    pub(crate) fn speaking(&self, dialect: &Dialect) -> Self {
        Self { dialect: dialect.clone(), ..self.clone() }
    }
}

impl Frame {
    /// A table with the columns that a file would have.
    pub fn new(columns: impl IntoIterator<Item = (String, Series)>) -> Result<Self> {
        let columns = columns.into_iter().map(|(heading, series)| (heading, Arc::new(series))).collect_vec();
        let rows = columns.first().map_or(0, |(_, series)| series.len());
        for (heading, series) in &columns {
            if series.len() != rows {
                return Err(Error::input(format!("`{heading}` has {} rows, and not {rows}", series.len())));
            }
            if matches!(&**series, Series::Texts(codes, texts) if codes.iter().any(|&code| code as usize >= texts.len()))
            {
                return Err(Error::input(format!("`{heading}` has a code that stands for no text")));
            }
        }
        Ok(Self { columns, rows, stacked: None })
    }

    /// Arrays of `instances` × `elements`, each flattened into a column. No column names an instance or an element:
    /// the elements go by position, and parameters go by their own names.
    pub fn stacked(
        instances: usize,
        elements: usize,
        columns: impl IntoIterator<Item = (String, Series)>,
    ) -> Result<Self> {
        let (frame, rows) = (Self::new(columns)?, instances.saturating_mul(elements));
        if rows == 0 {
            return Err(Error::input(format!("there are {instances} instances of {elements} elements")));
        }
        if frame.rows != rows && !frame.columns.is_empty() {
            return Err(Error::input(format!("{} rows are not {instances} × {elements}", frame.rows)));
        }
        Ok(Self { rows, stacked: Some(elements), ..frame })
    }

    /// Gives the column called `name`, if there is one, the `heading` that the settings have for it.
    pub(crate) fn rename(&mut self, name: &str, heading: &str) {
        self.columns.iter_mut().filter(|(own, _)| own == name).for_each(|(own, _)| *own = heading.to_owned());
    }
}

/// How messages point at `row` of a frame.
pub(super) fn row_name(row: usize, stacked: Option<usize>) -> String {
    match stacked {
        Some(elements) => format!("position [{}, {}]", row / elements, row % elements),
        None => format!("row {row}"),
    }
}

/// The place of `row` in the frame called `name`.
pub(super) fn row_place(name: &Path, row: usize, stacked: Option<usize>) -> Place {
    Place::file(Path::new(&format!("{}, {}", name.display(), row_name(row, stacked))))
}

impl Series {
    fn len(&self) -> usize {
        match self {
            Self::Numbers(numbers) => numbers.len(),
            Self::Texts(codes, _) => codes.len(),
        }
    }

    /// Reads the series into `cells` as `column`, or gives the first bad row and what is wrong with it.
    pub(super) fn fill(&self, column: &Column, cells: &mut Cells) -> std::result::Result<(), (usize, String)> {
        let name = |text: &str, cells: &mut Cells, row: usize| {
            cells.code_of(text, column.gaps).ok_or_else(|| (row, number::NO_NAME.to_owned()))
        };
        let number = |text: &str, row: usize| match number::parse(text) {
            Ok((number, Mark::None | Mark::Point | Mark::PointOrThousands)) => Ok(number),
            Ok(_) => Err((row, format!("`{text}` is text with a comma; convert the column to numbers"))),
            Err(_) if column.gaps && number::is_missing(text) => Ok(f64::NAN),
            Err(message) => Err((row, message)),
        };
        match (self, column.is_text || cells.part.is_some()) {
            (Self::Numbers(numbers), false) => {
                let is_odd = |value: &f64| value.is_nan() || value.abs() > limits::MAGNITUDE;
                for row in numbers.iter().positions(is_odd) {
                    number(&format!("{:e}", numbers[row]), row)?;
                }
                cells.numbers.clone_from(numbers);
            }
            (Self::Texts(codes, texts), false) => {
                cells.numbers = each_code(codes, texts, number)?;
            }
            (Self::Numbers(numbers), true) => {
                let mut known = rustc_hash::FxHashMap::default();
                for (row, &value) in numbers.iter().enumerate() {
                    let text = || if value.is_nan() { String::new() } else { (value + 0.0).to_string() };
                    // Whole floats differ in their high bits alone, which hash badly.
                    let code = match known.entry(value.to_bits().swap_bytes()) {
                        Entry::Occupied(code) => *code.get(),
                        Entry::Vacant(free) => *free.insert(name(&text(), cells, row)?),
                    };
                    cells.codes.push(code);
                }
            }
            (Self::Texts(codes, texts), true) => {
                cells.codes = each_code(codes, texts, |text, row| name(text, cells, row))?;
            }
        }
        Ok(())
    }
}

/// What `read` makes of each row's text. It sees a text once, with the first row that has it.
fn each_code<T: Copy, E>(
    codes: &[u32],
    texts: &[String],
    mut read: impl FnMut(&str, usize) -> std::result::Result<T, E>,
) -> std::result::Result<Vec<T>, E> {
    let mut known = vec![None; texts.len()];
    let one = |(row, &code): (usize, &u32)| match known[code as usize] {
        Some(value) => Ok(value),
        None => Ok(*known[code as usize].insert(read(&texts[code as usize], row)?)),
    };
    codes.iter().enumerate().map(one).collect()
}
