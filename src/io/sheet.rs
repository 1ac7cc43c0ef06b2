//! A table's rows, gathered into instances and put in element order.

use std::ops::Range;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::frame::Source;
use super::header::Column;
use super::number::name_order;
use super::table::{Cells, Table};
use crate::error::{Error, Result};
use crate::limits;
use crate::message::nearest;
use crate::problem;

/// The headings of the columns that say whose row it is.
#[derive(Clone, Debug)]
pub(super) struct Keys {
    pub instance: Vec<String>,
    pub element: String,
    /// Whether elements may go unnamed, and so stand in the order of the file.
    pub element_optional: bool,
    pub part: Option<String>,
}

impl Keys {
    fn columns(&self, spec: &problem::Table) -> Vec<Column> {
        let column = |heading: &String, key: &str| Column {
            hint: format!("Under [columns], {key} = \"…\" gives yours."),
            ..Column::names(heading)
        };
        let element = Column { optional: self.element_optional, ..column(&self.element, &spec.element) };
        let part = self.part.iter().zip(&spec.parts).map(|(heading, (key, _))| column(heading, key));
        self.instance.iter().map(|heading| column(heading, "instance")).chain([element]).chain(part).collect()
    }
}

/// One of a problem's tables.
pub(super) struct Sheet {
    pub table: Table,
    pub keys: Keys,
    /// Each instance's rows in element order, under its key. Instances are in the order of the file.
    pub instances: IndexMap<Vec<String>, Vec<usize>, FxBuildHasher>,
}

/// How messages and exports call the instance with this key.
pub(super) fn instance_name(key: &[String]) -> String {
    key.join("/")
}

impl Sheet {
    /// Reads `source`, with the columns `wanted` beside its keys.
    pub fn read(source: Source<'_>, spec: &problem::Table, keys: &Keys, wanted: Vec<Column>) -> Result<Self> {
        let columns =
            keys.columns(spec).into_iter().chain(wanted).unique_by(|column| (column.heading.clone(), column.is_text));
        let mut sheet =
            Self { table: Table::of(source, columns.collect())?, keys: keys.clone(), instances: IndexMap::default() };
        let mut instances = sheet.gather();
        let mut previous: Option<(Vec<u32>, Vec<usize>)> = None;
        for (key, rows) in &mut instances {
            limits::check(rows.len(), limits::ELEMENTS, "elements in one instance")
                .map_err(|error| error.at(sheet.table.place(rows[0])))?;
            // Most instances list the same elements in the same order as the one before.
            let codes: Vec<u32> = sheet.naming().flat_map(|cells| rows.iter().map(|&row| cells.codes[row])).collect();
            if codes.is_empty() {
                continue;
            }
            let order = match previous.take() {
                Some((known, order)) if known == codes => order,
                _ => sheet.element_order(spec, key, rows)?,
            };
            *rows = order.iter().map(|&place| rows[place]).collect();
            previous = Some((codes, order));
        }
        sheet.instances = instances;
        Ok(sheet)
    }

    /// The columns that name a row's element, if the file has them.
    pub fn naming(&self) -> impl Iterator<Item = &Cells> {
        [Some(&self.keys.element), self.keys.part.as_ref()]
            .into_iter()
            .flatten()
            .filter_map(|heading| self.table.get(heading, true))
    }

    /// The name of the element in `row`, which is number `place` of its instance.
    pub fn element_name(&self, row: usize, place: usize) -> String {
        Some(self.naming().map(|cells| cells.name(row)).join("/"))
            .filter(|name| !name.is_empty())
            .unwrap_or_else(|| place.to_string())
    }

    /// The warning that something `goes` by the order of the rows, for want of names.
    pub fn unnamed_warning(&self, goes: &str) -> String {
        let (file, element) = (self.table.path().display(), &self.keys.element);
        format!(
            "{file}: there is no column `{element}`, so {goes} by the order of the rows; under [columns], {element} = \"…\" gives yours"
        )
    }

    /// An error about the instance that `row` belongs to.
    pub fn error(&self, row: usize, message: impl std::fmt::Display) -> Error {
        self.table.error(row, self.table.names(&self.keys.instance[0]), message)
    }

    fn gather(&self) -> IndexMap<Vec<String>, Vec<usize>, FxBuildHasher> {
        let columns: Vec<&Cells> = self.keys.instance.iter().map(|heading| self.table.names(heading)).collect();
        let mut instances = IndexMap::<Vec<String>, Vec<usize>, FxBuildHasher>::default();
        let mut current = 0;
        for row in 0..self.table.rows() {
            if row == 0 || columns.iter().any(|cells| cells.codes[row] != cells.codes[row - 1]) {
                let entry = instances.entry(columns.iter().map(|cells| cells.name(row).to_owned()).collect());
                current = entry.index();
                entry.or_default();
            }
            instances[current].push(row);
        }
        instances
    }

    /// The places in `rows` of the instance's elements, in order. Each must be there exactly once.
    fn element_order(&self, spec: &problem::Table, key: &[String], rows: &[usize]) -> Result<Vec<usize>> {
        let (what, instance) = (&spec.element, instance_name(key));
        let elements = self.table.names(&self.keys.element);
        let names: Vec<&str> = match &spec.fixed {
            Some(fixed) => fixed.iter().map(String::as_str).collect(),
            None => {
                let distinct: Vec<&str> = rows.iter().map(|&row| elements.name(row)).unique().collect();
                name_order(&distinct).into_iter().map(|place| distinct[place]).collect()
            }
        };
        let ranks: FxHashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let parts = spec
            .parts
            .as_ref()
            .zip(self.keys.part.as_ref())
            .map(|((key, values), heading)| (key, values, self.table.names(heading)));
        let width = parts.map_or(1, |(_, values, _)| values.len());
        let describe = |slot: usize| {
            let part = parts.map(|(key, values, _)| format!(" and {key} {}", values[slot % width])).unwrap_or_default();
            format!("{what} `{}`{part}", names[slot / width])
        };

        let mut order = vec![None; names.len() * width];
        for (place, &row) in rows.iter().enumerate() {
            let Some(&rank) = ranks.get(elements.name(row)) else {
                // The slip may be in either file.
                let listed: FxHashSet<&str> = rows.iter().map(|&row| elements.name(row)).collect();
                let absent = names.iter().find(|name| !listed.contains(*name));
                let guess = match (nearest(elements.name(row), &names), absent) {
                    (Some(near), _) if absent.is_none() || !listed.contains(near) => {
                        format!("; did you mean `{near}`?")
                    }
                    (_, Some(absent)) => format!(", and that file's `{absent}` has no row here"),
                    _ => String::new(),
                };
                return Err(self.table.error(
                    row,
                    elements,
                    format!("{what} `{}` is not in the graph file{guess}", elements.name(row)),
                ));
            };
            let part = match parts {
                Some((key, values, cells)) => {
                    values.iter().position(|value| value == cells.name(row)).ok_or_else(|| {
                        self.table.error(
                            row,
                            cells,
                            format!("a {key} is {}, and not `{}`", values.join(" or "), cells.name(row)),
                        )
                    })?
                }
                None => 0,
            };
            if let Some(first) = order[rank * width + part].replace(place) {
                let (twice, line) = (describe(rank * width + part), self.table.row_name(rows[first]));
                let advice = "remove one, or list further instance columns under [columns]";
                return Err(self.table.error(
                    row,
                    elements,
                    format!("instance `{instance}` already has a row for {twice}, on {line}; {advice}"),
                ));
            }
        }
        let missing = |slot| {
            self.table.error(
                rows[0],
                elements,
                format!("instance `{instance}` has no row for {}; add one", describe(slot)),
            )
        };
        order.into_iter().enumerate().map(|(slot, place)| place.ok_or_else(|| missing(slot))).collect()
    }
}

/// All of a problem's tables for one part of the data. They hold the same instances.
pub(super) struct Sheets(pub Vec<Sheet>);

impl Sheets {
    pub fn new(sheets: Vec<Sheet>) -> Result<Self> {
        for pair in sheets.iter().permutations(2) {
            if let Some((key, rows)) = pair[0].instances.iter().find(|(key, _)| !pair[1].instances.contains_key(*key)) {
                let message = format!(
                    "instance `{}` has no rows in {}; add them",
                    instance_name(key),
                    pair[1].table.path().display()
                );
                return Err(pair[0].error(rows[0], message));
            }
        }
        Ok(Self(sheets))
    }

    /// How many instances there are.
    pub fn len(&self) -> usize {
        self.0[0].instances.len()
    }

    /// The key of instance number `instance`, in the order of the first file.
    pub fn key(&self, instance: usize) -> &[String] {
        self.0[0].instances.get_index(instance).expect("an instance's number").0
    }

    /// That instance's rows of table number `table`.
    pub fn rows(&self, instance: usize, table: usize) -> &[usize] {
        if table == 0 { &self.0[0].instances[instance] } else { &self.0[table].instances[self.key(instance)] }
    }

    /// The rows of table number `table` that belong to `instances`, in the order of its file. Each comes with its
    /// instance's position in `instances` and its own in that instance.
    pub fn file_order(&self, table: usize, instances: Range<usize>) -> impl Iterator<Item = (usize, usize, usize)> {
        let mut owners = vec![None; self.0[table].table.rows()];
        for (at, instance) in instances.enumerate() {
            self.rows(instance, table).iter().zip(0..).for_each(|(&row, place)| owners[row] = Some((row, at, place)));
        }
        owners.into_iter().flatten()
    }

    /// `instances` by name, so that the order of a file's rows changes no result.
    pub fn by_name(&self, instances: impl Iterator<Item = usize>) -> Vec<usize> {
        let mut instances: Vec<usize> = instances.collect();
        for column in (0..self.0[0].keys.instance.len()).rev() {
            let names: Vec<&String> = instances.iter().map(|&instance| &self.key(instance)[column]).collect();
            instances = name_order(&names).into_iter().map(|place| instances[place]).collect();
        }
        instances
    }
}
