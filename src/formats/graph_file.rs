//! A graph as a CSV file of `edge`, `from` and `to`.

use itertools::Itertools;

use super::number::{folded, look_alikes};
use super::{Column, Columns, Source, same_heading};
use crate::budget::Budget;
use crate::error::{Place, Result};
use crate::problems::Graph;

/// Where a graph is, and under which headings.
pub(crate) struct GraphFile<'a> {
    pub source: Source,
    /// The user's heading for each of ours.
    pub heading: &'a dyn Fn(&str) -> String,
}

impl GraphFile<'_> {
    /// Our columns `names`, under the user's headings. One that only the data tables have leaves the graph with ours.
    fn columns<const N: usize>(&self, names: [&str; N]) -> Result<[Column; N]> {
        let headings = if (self.heading)("edge") == "edge" { Vec::new() } else { Columns::headings(&self.source)? };
        let has = |wanted: &str| headings.iter().any(|heading| same_heading(heading, wanted));
        Ok(names.map(|name| {
            let theirs = (self.heading)(name);
            let heading = if name == "edge" && !has(&theirs) && has(name) { name } else { &theirs };
            Column {
                hint: format!("Under a problem file's [columns], {name} = \"…\" gives yours."),
                ..Column::names(heading)
            }
        }))
    }

    pub fn graph(&self) -> Result<Graph> {
        let wanted = self.columns(["edge", "from", "to"])?;
        let table = Columns::of(&self.source, wanted.to_vec(), &Budget::default())?;
        let [edges, from, to] = wanted.map(|column| table.names(&column.heading));
        if let Some(row) = (0..table.rows()).find(|&row| edges.codes[row] as usize != row) {
            let first = table.row_name(edges.codes[row] as usize);
            return Err(table.error(
                row,
                edges,
                format!("edge `{}` is also on {first}; give each edge its own name", edges.name(row)),
            ));
        }
        let nodes = from.names.iter().chain(&to.names).unique();
        if let Some([a, b]) = look_alikes(nodes, folded) {
            let (row, cells) = (0..table.rows())
                .cartesian_product([from, to])
                .find(|(row, cells)| cells.name(*row) == b)
                .expect("the node is in a row");
            let message = format!("`{a}` and `{b}` would be two nodes; spell them alike, or rename one");
            return Err(table.error(row, cells, message));
        }
        Graph::new((0..table.rows()).map(|row| (edges.name(row), from.name(row), to.name(row))))
            .map_err(|error| error.at(Place::file(&self.source.path)))
    }

    /// A number that is zero or more for each edge.
    pub fn column(&self, name: &str) -> Result<Vec<f64>> {
        let [edges, numbers] = self.columns(["edge", name])?;
        let heading = numbers.heading.clone();
        let table = Columns::of(&self.source, vec![edges, Column { is_text: false, ..numbers }], &Budget::default())?;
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
