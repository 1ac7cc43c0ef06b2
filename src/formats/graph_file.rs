//! A graph as a CSV file of `from` and `to`, and perhaps `edge`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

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
                optional: name == "edge" && theirs == name,
                ..Column::names(heading)
            }
        }))
    }

    pub fn graph(&self) -> Result<Graph> {
        let wanted = self.columns(["edge", "from", "to"])?;
        let table = Columns::of(&self.source, wanted.to_vec(), &Budget::default())?;
        let (edges, [from, to]) =
            (table.get(&wanted[0].heading, true), [1, 2].map(|at| table.names(&wanted[at].heading)));
        let name =
            |row| edges.map_or_else(|| format!("{}/{}", from.name(row), to.name(row)), |own| own.name(row).into());
        let mut firsts = FxHashMap::default();
        if let Some((first, row)) = (0..table.rows()).find_map(|row| Some((firsts.insert(name(row), row)?, row))) {
            let advice = if edges.is_some() { "" } else { ", in a column `edge` here and in the data" };
            let message = format!(
                "edge `{}` is also on {}; give each edge its own name{advice}",
                name(row),
                table.row_name(first)
            );
            return Err(table.error(row, edges.unwrap_or(from), message));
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
        let graph = Graph::new((0..table.rows()).map(|row| (name(row), from.name(row).into(), to.name(row).into())));
        let graph = graph.map_err(|error| error.at(Place::file(&self.source.path)))?;
        Ok(if edges.is_some() { graph } else { graph.named_by_ends() })
    }

    /// A number that is zero or more for each edge.
    pub fn column(&self, name: &str) -> Result<Vec<f64>> {
        let [from, numbers] = self.columns(["from", name])?;
        let heading = numbers.heading.clone();
        let table = Columns::of(&self.source, vec![from, Column { is_text: false, ..numbers }], &Budget::default())?;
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
