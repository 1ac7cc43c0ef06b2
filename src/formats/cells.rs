//! One column of a table, as it was read.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::date_parts::Part;
use super::number;

/// One column's cells. Names are numbered in the order in which they first appear.
#[derive(Clone, Default)]
pub(crate) struct Cells {
    pub numbers: Vec<f64>,
    pub codes: Vec<u32>,
    pub names: IndexSet<String, FxBuildHasher>,
    /// The heading as the file has it.
    pub heading: String,
    pub(super) position: usize,
    /// The part of the file's dates that they are, if the file has no such column itself.
    pub(super) part: Option<Part>,
}

impl Cells {
    pub fn name(&self, row: usize) -> &str {
        &self.names[self.codes[row] as usize]
    }

    /// Adds the cells of `later` rows.
    pub(super) fn append(&mut self, later: Self) {
        let codes: Vec<u32> = later.names.into_iter().map(|name| self.names.insert_full(name).0 as u32).collect();
        self.codes.extend(later.codes.into_iter().map(|code| codes[code as usize]));
        self.numbers.extend(later.numbers);
    }

    /// The number of the name in `cell`. Unless there may be `gaps`, a cell that says that it is missing has none.
    pub(super) fn code_of(&mut self, cell: &str, gaps: bool) -> Option<u32> {
        let name = Some(number::name(cell)).filter(|name| gaps || !number::is_missing_name(name))?;
        let name = if name.is_empty() { number::MISSING.into() } else { name };
        Some(self.names.get_index_of(&*name).unwrap_or_else(|| self.names.insert_full(name.into_owned()).0) as u32)
    }
}
