//! A table's rows, gathered into instances and put in element order.

use std::cmp::Reverse;

use indexmap::IndexMap;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::fields;
use super::order::{ASK, Order, Precedents, Rule};
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::formats::number::{are_numbers, folded, look_alikes, name_order, unpadded};
use crate::formats::{Cells, Column, Columns, Source};
use crate::message::nearest;
use crate::{limits, problem};

/// The headings of the columns that say whose row it is.
#[derive(Clone, Debug)]
pub(crate) struct Keys {
    pub instance: Vec<String>,
    pub element: String,
    /// Whether elements may go unnamed, and so stand in the order of the file.
    pub element_optional: bool,
    /// The further columns that name an element.
    pub further: Vec<String>,
    /// The order of the elements. Without one it is that of the rows, on which the instances must then agree.
    pub order: Option<Order>,
}

impl Keys {
    fn columns(&self, spec: &problem::Table) -> Vec<Column> {
        let column = |heading: &String, key: &str| Column {
            hint: format!("Under [columns], {key} = \"…\" gives yours."),
            ..Column::names(heading)
        };
        let element = Column { optional: self.element_optional, ..column(&self.element, &spec.element) };
        let further = self.further.iter().zip(spec.further_keys()).map(|(heading, key)| column(heading, key));
        self.instance.iter().map(|heading| column(heading, "instance")).chain([element]).chain(further).collect()
    }
}

/// One of a problem's tables.
pub(crate) struct Sheet {
    pub table: Columns,
    pub keys: Keys,
    /// Each instance's rows in element order, under its key. Instances are in the order of the file.
    pub instances: IndexMap<Vec<String>, Vec<usize>, FxBuildHasher>,
    /// What some of them lack, by their number. Those that lack a row have theirs in the order of the file.
    pub lacks: FxHashMap<usize, Lack>,
}

/// Why an instance cannot be used.
pub(crate) enum Lack {
    /// It has no row for an element. `row` is one that it has.
    Row {
        row: usize,
        message: String,
    },
    /// Its source or sink is not in the graph.
    Node {
        row: usize,
        message: String,
    },
    Cell {
        row: usize,
        heading: String,
    },
}

impl Lack {
    /// The error at its place in `sheet`, with `more` after its message.
    pub fn error(&self, sheet: &Sheet, more: &str) -> Error {
        match self {
            Self::Row { row, message } | Self::Node { row, message } => {
                Error::input(format!("{message}{more}")).at(sheet.table.place(*row))
            }
            Self::Cell { row, heading } => {
                let message =
                    format!("the cell is empty, or a missing value; fill it in, or remove the instance{more}");
                Error::input(message).at(sheet.table.place(*row).column(format_args!("`{heading}`")))
            }
        }
    }
}

/// The places of an instance's rows in the order of its elements, or what to say of an element that has none.
pub(super) type Ordered = std::result::Result<Vec<usize>, String>;

/// How messages and exports call the instance with this key.
pub(super) fn instance_name(key: &[String]) -> String {
    key.join("/")
}

/// What to say of a table with one row for each instance.
fn wide_table(element: &str) -> String {
    format!(
        "every instance has one row, but each {element} needs a row of its own, with its name under `{element}`; \
         if the {element}s stand side by side in columns, unpivot the table"
    )
}

impl Sheet {
    /// Reads `source`, with the columns `wanted` beside its keys.
    pub fn read(
        source: &Source,
        spec: &problem::Table,
        keys: &Keys,
        wanted: Vec<Column>,
        budget: &Budget,
    ) -> Result<Self> {
        let columns =
            keys.columns(spec).into_iter().chain(wanted).unique_by(|column| (column.heading.clone(), column.is_text));
        let mut sheet = Self {
            table: Columns::of(source, columns.collect(), budget)?,
            keys: keys.clone(),
            instances: IndexMap::default(),
            lacks: FxHashMap::default(),
        };
        let mut instances = sheet.gather();
        let by_rows = sheet.goes_by_rows();
        if by_rows {
            sheet.check_agreement(&[], instances.iter())?;
        }
        let mut previous: Option<(Vec<u32>, Vec<usize>)> = None;
        for (instance, (key, rows)) in instances.iter_mut().enumerate() {
            limits::check(rows.len(), limits::ELEMENTS, "elements in one instance")
                .map_err(|error| error.at(sheet.table.place(rows[0])))?;
            // Most instances list the same elements in the same order as the one before.
            let codes: Vec<u32> = sheet.naming().flat_map(|cells| rows.iter().map(|&row| cells.codes[row])).collect();
            if codes.is_empty() {
                continue;
            }
            let order = match previous.take() {
                Some((known, order)) if known == codes => order,
                _ => match sheet.element_order(spec, key, rows, by_rows)? {
                    Ok(order) => order,
                    Err(message) => {
                        sheet.lacks.insert(instance, Lack::Row { row: rows[0], message });
                        continue;
                    }
                },
            };
            *rows = order.iter().map(|&place| rows[place]).collect();
            previous = Some((codes, order));
        }
        sheet.instances = instances;
        Ok(sheet)
    }

    /// Whether the elements stand in the order of their rows, for want of numbers or a given order.
    pub fn goes_by_rows(&self) -> bool {
        self.keys.order.is_none() && self.naming().next().is_some_and(|cells| !are_numbers(cells.names.iter()))
    }

    /// Fails unless `instances` have their elements in one order, which `trained` is a part of.
    pub fn check_agreement<'a>(
        &self,
        trained: &[String],
        instances: impl Iterator<Item = (&'a Vec<String>, &'a Vec<usize>)>,
    ) -> Result<()> {
        let (cells, mut precedents) = (self.table.names(&self.keys.element), Precedents::default());
        precedents.add(trained.iter().map(String::as_str));
        let other = if trained.is_empty() { "another instance" } else { "the training data" };
        // The longest says most about the order.
        for (key, rows) in instances.sorted_by_key(|(_, rows)| Reverse(rows.len())) {
            let rows = rows.iter().copied().unique_by(|&row| cells.codes[row]).collect_vec();
            if let Some(pair) = precedents.add(rows.iter().map(|&row| cells.name(row))) {
                let ([a, b], name) = (pair.map(|place| cells.name(rows[place])), instance_name(key));
                let message = format!("instance `{name}` has `{a}` before `{b}`, unlike {other}, {ASK}");
                return Err(self.table.error(rows[pair[1]], cells, message));
            }
        }
        Ok(())
    }

    /// Refuses a table that has its elements side by side in one row, and so leaves nothing to choose between.
    pub fn check_long(&self, spec: &problem::Table) -> Result<()> {
        let is_wide = self.naming().count() == 0 && self.instances.len() == self.table.rows();
        match is_wide && self.instances.len() > 1 && !spec.positional {
            true => Err(self.error(0, wide_table(&spec.element))),
            false => Ok(()),
        }
    }

    /// A warning for each column of names in which two differ only in letter case, spacing or leading zeros.
    pub fn near_misses(&self) -> impl Iterator<Item = String> {
        self.table.all_names().filter_map(|cells| {
            let [a, b] = look_alikes(cells.names.iter(), |name| unpadded(&folded(name)))?;
            let (file, heading) = (self.table.path().display(), &cells.heading);
            Some(format!(
                "{file}: `{a}` and `{b}` under `{heading}` count as two names; if they are one, spell them alike"
            ))
        })
    }

    /// The columns that name a row's element, if the file has them.
    pub fn naming(&self) -> impl Iterator<Item = &Cells> {
        [&self.keys.element].into_iter().chain(&self.keys.further).filter_map(|heading| self.table.get(heading, true))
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

    /// The places in `rows` of the instance's elements, in order. None may be there twice.
    fn element_order(&self, spec: &problem::Table, key: &[String], rows: &[usize], by_rows: bool) -> Result<Ordered> {
        let (what, instance) = (&spec.element, instance_name(key));
        if let Some(fields) = &spec.fields {
            return fields::order(fields, &self.table, &self.naming().collect_vec(), &instance, rows);
        }
        let elements = self.table.names(&self.keys.element);
        let names: Vec<&str> = match &spec.fixed {
            Some(fixed) => {
                let (mut names, mut others) = (fixed.iter().map(String::as_str).collect_vec(), Vec::new());
                if spec.is_open {
                    // Unless all that are fixed are there, another name is more likely a slip for one of them.
                    let mut listed: FxHashSet<&str> = rows.iter().map(|&row| elements.name(row)).collect();
                    others.extend(names.iter().all(|name| listed.remove(name)).then_some(listed).into_iter().flatten());
                }
                names.extend(name_order(&others).into_iter().map(|place| others[place]));
                names
            }
            None => {
                let distinct: Vec<&str> = rows.iter().map(|&row| elements.name(row)).unique().collect();
                match &self.keys.order {
                    Some(Order::Listed(all)) => {
                        let here: FxHashSet<&str> = distinct.into_iter().collect();
                        all.iter().map(String::as_str).filter(|name| here.contains(name)).collect()
                    }
                    Some(Order::By(Rule::Rows)) => distinct,
                    None if by_rows => distinct,
                    _ => name_order(&distinct).into_iter().map(|place| distinct[place]).collect(),
                }
            }
        };
        let ranks: FxHashMap<&str, usize> = names.iter().copied().zip(0..).collect();
        let parts = spec
            .parts
            .as_ref()
            .zip(self.keys.further.first())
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
                let list = if spec.fixed.is_some() { "the graph file" } else { "the list `order`" };
                return Err(self.table.error(
                    row,
                    elements,
                    format!("{what} `{}` is not in {list}{guess}", elements.name(row)),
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
                let advice = "remove one if it is a copy, or else name other columns for the instance or the element under [columns]";
                return Err(self.table.error(
                    row,
                    elements,
                    format!("instance `{instance}` already has a row for {twice}, on {line}; {advice}"),
                ));
            }
        }
        let missing = |slot| format!("instance `{instance}` has no row for {}; add one", describe(slot));
        Ok(order.into_iter().enumerate().map(|(slot, place)| place.ok_or_else(|| missing(slot))).collect())
    }
}
