//! Which numbers of a program come from which parameter and element.

use std::cmp::Reverse;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use itertools::Itertools;
use ordered_float::OrderedFloat;
use rustc_hash::FxHashSet;
use toml::Value;

use super::places::{Known, Place, describe};
use super::relation::Relation;
use crate::error::{Error, Result};
use crate::lp::{Cell, Program};
use crate::problem::{Fields, Owner, Parameter, Role, Schema, Table};
use crate::{keyed, limits};

/// One number of the program: `factor` times a value of a parameter, and `plus`.
pub(super) struct Slot {
    pub cell: Cell,
    pub parameter: usize,
    /// The elements that have this value. There are several if the parameter has fewer fields than the table.
    pub elements: Arc<[usize]>,
    pub factor: f64,
    pub plus: f64,
}

impl Slot {
    /// `factor` times the mean of `value` over the elements, which is exact if they agree.
    #[inline]
    pub fn scaled(&self, value: impl Fn(usize) -> f64) -> f64 {
        let first = value(self.elements[0]);
        let apart: f64 = self.elements[1..].iter().map(|&element| value(element) - first).sum();
        self.factor * (first + apart / self.elements.len() as f64)
    }
}

/// A program's `[bind]` table.
pub(super) struct Binding {
    pub schema: Schema,
    pub slots: Vec<Slot>,
    pub cells: FxHashSet<Cell>,
}

/// A parameter's cells, each with its `factor` and `plus`.
type Cells = Relation<(Cell, f64, f64)>;

impl Binding {
    /// Finds the places of `bind` in `program`. No parameter may have one of the `taken` names.
    pub fn new(program: &mut Program, bind: Value, taken: &[&str]) -> Result<Self> {
        let (places, mut known) = (read(bind, taken)?, Known::default());
        for (name, own) in &places {
            own.iter().try_for_each(|place| known.add(place, program)).map_err(blame(name))?;
        }
        let found = places.iter().map(|(name, own)| cells(own, program, &known).map_err(blame(name)));
        let found: Vec<Cells> = found.try_collect()?;
        let table = elements(&found).map_err(|error| error.under("bind"))?;
        if let Some(field) = table.fields.iter().find(|&field| places.contains_key(field) || field == "instance") {
            return Err(Error::setting(
                "bind",
                format!("`{field}` cannot be a field, as another column has that name"),
            ));
        }

        let variables = program.variables.iter().map(|variable| variable.name.clone()).collect();
        let schema = Schema::new(program.sense, as_table(&table), []).planning(variables).deciding("value");
        let mut binding = Self { schema, slots: Vec::new(), cells: FxHashSet::default() };
        for (name, cells) in places.keys().zip(&found) {
            binding.add(name, cells, &table, program).map_err(blame(name))?;
        }
        Ok(binding)
    }

    fn add(&mut self, name: &str, cells: &Cells, table: &Relation<()>, program: &Program) -> Result<()> {
        let keys = table.project(&cells.fields).map(|(key, ())| key).collect_vec();
        let shared = |(key, elements): (_, Vec<usize>)| (key, Arc::<[usize]>::from(elements));
        let groups: IndexMap<_, _> = keys.iter().zip(0..).into_group_map().into_iter().map(shared).collect();
        let (per_instance, only) = (cells.fields.is_empty(), Arc::<[usize]>::from([0]));
        for (key, (cell, factor, plus)) in &cells.rows {
            limits::check(self.slots.len() + 1, limits::BOUND_NUMBERS, "bound numbers")?;
            if !self.cells.insert(*cell) {
                return Err(Error::input(format!("{} is bound twice", describe(*cell, program))));
            }
            let Some(elements) = groups.get(key).map(|elements| if per_instance { &only } else { elements }) else {
                let (what, fields) = (describe(*cell, program), table.fields.join(" and "));
                return Err(Error::input(format!("the table has a row for each {fields}, and none gives {what}")));
            };
            let parameter = self.schema.parameters.len();
            self.slots.push(Slot { cell: *cell, parameter, elements: elements.clone(), factor: *factor, plus: *plus });
        }
        let is_linear = cells.rows.iter().all(|(_, (cell, ..))| matches!(cell, Cell::Objective(_)));
        let repeats =
            (!per_instance && groups.len() < keys.len()).then(|| keys.iter().map(|key| groups[key][0]).collect());
        let parameter = Parameter::new(name, if is_linear { Role::Linear } else { Role::Constraint });
        self.schema.parameters.push(Parameter { per_instance, repeats, ..parameter });
        Ok(())
    }

    /// Makes it bad input for a true value to be negative, where it would put a negative number into a constraint.
    pub fn forbid_negatives(&mut self) {
        for slot in self.slots.iter().filter(|slot| slot.factor > 0.0 && slot.plus <= 0.0) {
            self.schema.parameters[slot.parameter].non_negative |= !matches!(slot.cell, Cell::Objective(_));
        }
    }

    /// Each bound cell with its number, given the `value` of each parameter and element.
    #[inline]
    pub fn numbers(&self, value: impl Fn(usize, usize) -> f64) -> impl Iterator<Item = (Cell, f64)> {
        self.slots
            .iter()
            .map(move |slot| (slot.cell, slot.scaled(|element| value(slot.parameter, element)) + slot.plus))
    }
}

fn blame(name: &str) -> impl Fn(Error) -> Error {
    move |error| error.under(format_args!("bind.{name}"))
}

/// Each parameter's places.
fn read(bind: Value, taken: &[&str]) -> Result<IndexMap<String, Vec<Place>>> {
    let table = bind.as_table().filter(|table| !table.is_empty());
    let expected =
        || Error::setting("bind", "expected parameters with their places, as price = { variable = \"x_{item}\" }");
    let one = |(name, value): (&String, &Value)| {
        let places = value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
        if taken.contains(&name.as_str()) || places.is_empty() {
            let taken = "this name is taken; if it is the setting, move its line above the first [table]";
            let fault = if places.is_empty() { "it has no place" } else { taken };
            return Err(blame(name)(Error::input(fault)));
        }
        let places = places.into_iter().map(keyed::read).try_collect();
        Ok((name.clone(), places.map_err(|error: Error| error.nested(&format!("bind.{name}")))?))
    };
    table.ok_or_else(expected)?.iter().map(one).collect()
}

/// The cells of one parameter's `places`. It has the fields that all of them have, and is the same along any other.
fn cells(places: &[Place], program: &mut Program, known: &Known) -> Result<Cells> {
    let found: Vec<Relation<Cell>> = places.iter().map(|place| place.cells(program, known)).try_collect()?;
    let is_shared = |field: &&String| found.iter().all(|own| own.fields.contains(field));
    let fields = found[0].fields.iter().filter(is_shared).cloned().collect_vec();
    if fields.is_empty() && found.iter().all(|own| !own.fields.is_empty()) {
        let all = found.iter().flat_map(|own| &own.fields).unique().map(|field| format!("{{{field}}}")).join(", ");
        return Err(Error::input(format!("its places have no field in common: they have {all}")));
    }
    let mut rows = Vec::new();
    for (own, place) in found.iter().zip(places) {
        let (factor, plus) = (place.factor.unwrap_or(1.0), place.plus.unwrap_or(0.0));
        rows.extend(own.project(&fields).map(|(key, &cell)| (key, (cell, factor, plus))));
    }
    Ok(Relation { fields, rows })
}

/// The elements: every combination of the fields' values that the `parameters` have. They go by increasing name in a
/// field whose names are all numbers, and otherwise as the program has them.
fn elements(parameters: &[Cells]) -> Result<Relation<()>> {
    let mut table = Relation { fields: Vec::new(), rows: vec![(Vec::new(), ())] };
    let distinct =
        |cells: &Cells, fields: &[String]| cells.project(fields).map(|(key, _)| (key, ())).unique().collect();
    for cells in parameters.iter().sorted_by_key(|cells| Reverse(cells.fields.len())) {
        if cells.fields.iter().any(|field| !table.fields.contains(field)) {
            let own = Relation { fields: cells.fields.clone(), rows: distinct(cells, &cells.fields) };
            table = table.join(&own, (limits::ELEMENTS, "elements in one instance"), |(), ()| ())?;
        } else if cells.fields.len() == table.fields.len() {
            table.rows = table.rows.into_iter().chain(distinct(cells, &table.fields)).unique().collect();
        }
    }
    for field in (0..table.fields.len()).rev() {
        let names: IndexSet<String> = table.rows.iter().map(|(key, ())| key[field].clone()).collect();
        let numbers: Option<Vec<f64>> = names.iter().map(|name| name.parse().ok()).collect();
        table.rows.sort_by_cached_key(|(key, ())| {
            let place = names.get_index_of(&key[field]).unwrap_or(0);
            OrderedFloat(numbers.as_ref().map_or(place as f64, |numbers| numbers[place]))
        });
    }
    Ok(table)
}

fn as_table(Relation { fields, rows }: &Relation<()>) -> Table {
    match fields.is_empty() {
        true => Table::new("element"),
        false => Table::of_fields(Fields {
            owner: Owner::Program,
            columns: fields.clone(),
            elements: rows.iter().map(|row| row.0.clone()).collect(),
        }),
    }
}
