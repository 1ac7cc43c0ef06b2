//! A graph as a CSV file of `edge`, `from` and `to`.

use std::path::Path;

use super::frame::{Frame, Source};
use super::header::Column;
use super::table::Table;
use crate::error::{Place, Result};
use crate::problems::Graph;

/// Where a graph is, and under which headings.
pub(crate) struct GraphFile<'a> {
    pub path: &'a Path,
    /// The user's heading for each of ours.
    pub heading: &'a dyn Fn(&str) -> String,
}

impl GraphFile<'_> {
    pub fn graph(&self) -> Result<Graph> {
        self.graph_from(None)
    }

    /// A number that is zero or more for each edge.
    pub fn column(&self, name: &str) -> Result<Vec<f64>> {
        self.column_from(None, name)
    }

    /// The graph in `frame`, or else in the file.
    pub(super) fn graph_from(&self, frame: Option<&Frame>) -> Result<Graph> {
        let headings = ["edge", "from", "to"].map(self.heading);
        let table = Table::of(
            Source { path: self.path, frame },
            headings.iter().map(|heading| Column::names(heading)).collect(),
        )?;
        let [edges, from, to] = headings.map(|heading| table.names(&heading));
        if let Some(row) = (0..table.rows()).find(|&row| edges.codes[row] as usize != row) {
            let first = table.row_name(edges.codes[row] as usize);
            return Err(table.error(
                row,
                edges,
                format!("edge `{}` is also on {first}; give each edge its own name", edges.name(row)),
            ));
        }
        Graph::new((0..table.rows()).map(|row| (edges.name(row), from.name(row), to.name(row))))
            .map_err(|error| error.at(Place::file(self.path)))
    }

    pub(super) fn column_from(&self, frame: Option<&Frame>, name: &str) -> Result<Vec<f64>> {
        let heading = (self.heading)(name);
        let wanted = vec![Column::names(&(self.heading)("edge")), Column::numbers(&heading)];
        let table = Table::of(Source { path: self.path, frame }, wanted)?;
        let cells = table.numbers(&heading);
        match cells.numbers.iter().position(|&number| number < 0.0) {
            Some(row) => Err(table.error(
                row,
                cells,
                format!("a {name} cannot be negative, and this one is {}", cells.numbers[row]),
            )),
            None => Ok(cells.numbers.clone()),
        }
    }
}
