//! Tables in memory, which stand in for files.

use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;

use super::header::Column;
use super::number::{self, Mark, are_numbers, name_order};
use super::sheet::Keys;
use super::table::{Cells, Table};
use crate::budget::Budget;
use crate::error::{Error, Place, Result};
use crate::{limits, problem};

/// Frames, under the names that settings give in place of a file's.
pub type Frames = IndexMap<PathBuf, Frame>;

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
    pub(super) columns: Vec<(String, Arc<Series>)>,
    pub(super) rows: usize,
    /// The rows of each instance, if they go by position and not by name.
    pub(super) stacked: Option<usize>,
}

/// Where a table is.
#[derive(Clone, Copy)]
pub(super) struct Source<'a> {
    /// A file's path, or a frame's name.
    pub path: &'a Path,
    pub frame: Option<&'a Frame>,
    /// When to give up reading it.
    pub budget: Option<&'a Budget>,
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
    /// the elements are those of [`array_elements`], and parameters go by their own names.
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

    /// Each row's name in the column `heading`, spelt as it is once read. Errors call the frame `name`.
    pub fn names(&self, name: &Path, heading: &str) -> Result<Vec<String>> {
        let table = Table::of(Source { path: name, frame: Some(self), budget: None }, vec![Column::names(heading)])?;
        let cells = table.names(heading);
        Ok((0..self.rows).map(|row| cells.name(row).to_owned()).collect())
    }

    /// A stacked frame with the columns `keys` that a file would have.
    pub(super) fn keyed(&self, elements: usize, spec: &problem::Table, keys: &Keys) -> Result<Self> {
        let column = |heading: &String, texts: Vec<String>, code: &dyn Fn(usize) -> usize| {
            let codes = (0..self.rows).map(|row| code(row) as u32).collect();
            (heading.clone(), Arc::new(Series::Texts(codes, texts)))
        };
        let (names, parts) = element_keys(spec, elements)?;
        let width = parts.len().max(1);
        let instances = || (0..self.rows / elements).map(|instance| instance.to_string()).collect();
        let mut frame = self.clone();
        frame.columns.extend(keys.instance.iter().map(|heading| column(heading, instances(), &|row| row / elements)));
        frame.columns.push(column(&keys.element, names, &|row| row % elements / width));
        frame.columns.extend(keys.part.as_ref().map(|heading| column(heading, parts, &|row| row % width)));
        Ok(frame)
    }

    /// Gives the column called `name`, if there is one, the `heading` that the settings have for it.
    pub(super) fn rename(&mut self, name: &str, heading: &str) {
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

/// The order in which an array has the elements `names`: increasing if all are numbers, and otherwise as they are.
pub(super) fn array_order<S: AsRef<str>>(names: &[S]) -> Vec<usize> {
    match are_numbers(names) {
        true => name_order(names),
        false => (0..names.len()).collect(),
    }
}

/// The names of the elements, and of each one's parts, that `count` positions of an array stand for.
fn element_keys(spec: &problem::Table, count: usize) -> Result<(Vec<String>, Vec<String>)> {
    let parts = spec.parts.as_ref().map(|(_, values)| values.clone()).unwrap_or_default();
    let (what, width) = (&spec.element, parts.len().max(1));
    match &spec.fixed {
        Some(names) if names.len() * width != count => {
            Err(Error::input(format!("an instance has {count} values, and the graph has {} {what}s", names.len())))
        }
        Some(names) => Ok((array_order(names).into_iter().map(|place| names[place].clone()).collect(), parts)),
        None if !count.is_multiple_of(width) => {
            Err(Error::input(format!("an instance has {count} values, and each {what} needs {width}")))
        }
        None => Ok(((0..count / width).map(|element| element.to_string()).collect(), parts)),
    }
}

/// The elements of table `spec` that `count` positions of an array stand for, as a model names them.
///
/// Without a graph they are numbered from 0. A graph's go by increasing name if all names are numbers, and otherwise
/// in the graph's order.
pub fn array_elements(spec: &problem::Table, count: usize) -> Result<Vec<String>> {
    Ok(match element_keys(spec, count)? {
        (names, parts) if parts.is_empty() => names,
        (names, parts) => names.iter().cartesian_product(&parts).map(|(name, part)| format!("{name}/{part}")).collect(),
    })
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
            cells.code_of(text).ok_or_else(|| (row, number::NO_NAME.to_owned()))
        };
        let number = |text: &str, row: usize| match number::parse(text) {
            Ok((number, Mark::None | Mark::Point | Mark::PointOrThousands)) => Ok(number),
            Ok(_) => Err((row, format!("`{text}` is text with a comma; convert the column to numbers"))),
            Err(_) if column.gaps && number::is_missing(text) => Ok(f64::NAN),
            Err(message) => Err((row, message)),
        };
        match (self, column.is_text) {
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
