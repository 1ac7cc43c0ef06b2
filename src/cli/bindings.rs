//! Guesses a program's `[bind]` table from its names and a table's columns.

use indexmap::IndexMap;
use itertools::Itertools;
use ordered_float::OrderedFloat;
use toml::{Table, Value};

use super::families::{Family, families};
use super::profile::Profile;
use crate::error::{Error, Place, Result};
use crate::formats::number::in_program;
use crate::formats::{Cells, Column, Columns, same_heading};
use crate::lp::{Bounds, Program};
use crate::message::unknown;

/// Of the columns that might name the elements, so many are tried, and at most three together.
const KEYS: usize = 8;
/// Places of one kind whose numbers are this close in size are taken to hold the same parameter.
const ALIKE: f64 = 1.25;

/// Words in a column's heading that tell its kind of place.
const HINTS: [(&[&str], &[&str]); 3] = [
    (&["variable"], &["cost", "price", "profit", "value", "fee", "wage", "return", "revenue", "margin"]),
    (&["constraint"], &["demand", "need", "load", "capacity", "supply", "budget"]),
    (&["constraint", "variable"], &["weight", "volume", "size", "grade", "share", "yield", "usage"]),
];

/// What is guessed for a problem file.
pub(super) struct Bindings {
    /// Each parameter's places.
    pub bind: Table,
    /// The other places that have a number for each element.
    pub others: Vec<Value>,
    /// The patterns of the variables that look like recourse, and those of the others.
    pub recourse: (Vec<String>, Vec<String>),
    pub predict: Vec<String>,
}

/// A place, with the file's number there for each row of the first instance.
struct Candidate {
    keys: Vec<(&'static str, String)>,
    numbers: Vec<f64>,
    /// What tells the rows' cells apart. Rows that share a cell must have the same value.
    cells: Vec<(usize, usize)>,
}

impl Candidate {
    fn place(&self, factor: f64, plus: f64) -> Value {
        let numbers = [("factor", factor, 1.0), ("plus", plus, 0.0)].into_iter().filter(|own| own.1 != own.2);
        let names = self.keys.iter().map(|(key, name)| (key.to_string(), Value::from(name.as_str())));
        names.chain(numbers.map(|(key, number, _)| (key.to_owned(), number.into()))).collect::<Table>().into()
    }

    /// The place, if its numbers are a line of `values`.
    fn fitted(&self, values: &[f64]) -> Option<Value> {
        let other = values.iter().position(|&value| value != values[0])?;
        let tidy = |number: f64| format!("{number:.6e}").parse().unwrap_or(number);
        let factor: f64 = tidy((self.numbers[other] - self.numbers[0]) / (values[other] - values[0]));
        let plus: f64 =
            Some(self.numbers[0] - factor * values[0]).filter(|plus| plus.abs() > 1e-6 * self.size()).map_or(0.0, tidy);
        let fits = |(number, value): (&f64, &f64)| (factor * value + plus - number).abs() <= 1e-5 * self.size();
        // A few numbers fit some line by chance.
        let distinct = values.iter().map(|own| own.to_bits()).unique().count();
        let is_telling = distinct >= if (factor.abs(), plus) == (1.0, 0.0) { 3 } else { 5 };
        (is_telling && factor != 0.0 && self.numbers.iter().zip(values).all(fits)).then(|| self.place(factor, plus))
    }

    fn is_named(&self, cells: &Cells) -> bool {
        self.keys[0].1.to_lowercase().contains(&in_program(&cells.heading).to_lowercase())
    }

    fn kind(&self) -> Vec<&str> {
        self.keys.iter().map(|key| key.0).collect()
    }

    fn size(&self) -> f64 {
        self.numbers.iter().map(|number| number.abs()).sum::<f64>() / self.numbers.len() as f64
    }
}

/// The places at which `program` has a number for each member of its families of `variables` and `constraints`.
fn candidates(program: &Program, variables: &[Family], constraints: &[Family]) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut add = |keys: &[(&'static str, &Family)], number: &dyn Fn(usize, usize) -> f64| {
        let cells = keys[0].1.members.iter().copied().zip(keys[keys.len() - 1].1.members.iter().copied()).collect_vec();
        let numbers = cells.iter().map(|&(first, last)| number(first, last)).collect_vec();
        if numbers.iter().all(|number| number.is_finite()) && numbers.iter().any(|&number| number != 0.0) {
            let keys = keys.iter().map(|&(key, family)| (key, family.pattern.clone())).collect();
            found.push(Candidate { keys, numbers, cells });
        }
    };
    let side = |Bounds { lower, upper }: Bounds| if lower.is_finite() { lower } else { upper };
    constraints
        .iter()
        .for_each(|family| add(&[("constraint", family)], &|row, _| side(program.constraints[row].sides)));
    let terms = program
        .constraints
        .iter()
        .zip(0..)
        .flat_map(|(own, row)| own.terms.iter().map(move |term| ((row, term.0), term.1)));
    let entries: IndexMap<(usize, usize), f64> = terms.collect();
    let entry = |row: usize, variable: usize| entries.get(&(row, variable)).copied().unwrap_or(f64::NAN);
    for family in variables {
        let (first, count) = (family.members[0], family.members.len());
        add(&[("variable", family)], &|at, _| program.variables[at].objective);
        if !program.variables[first].integer || program.variables[first].bounds.upper != 1.0 {
            add(&[("upper", family)], &|at, _| program.variables[at].bounds.upper);
            add(&[("lower", family)], &|at, _| program.variables[at].bounds.lower);
        }
        let single = program.constraints.iter().enumerate().filter(|&(row, _)| entries.contains_key(&(row, first)));
        let single =
            single.map(|(row, own)| Family { pattern: own.name.clone(), members: vec![row; count] }).collect_vec();
        for rows in single.iter().chain(constraints) {
            // In a constraint for each of its own elements, a variable's coefficient is seldom data.
            let is_crossed =
                rows.members.iter().zip(&family.members).unique().count() > family.members.iter().unique().count();
            if is_crossed || rows.members.iter().all_equal() {
                add(&[("constraint", rows), ("variable", family)], &entry);
            }
        }
    }
    found
}

/// The places that the names, the heading's words or else the sizes suggest for the column `cells`. `rows` are those of
/// the first instance.
fn by_likeness(candidates: &[Candidate], cells: &Cells, rows: &[usize]) -> Vec<Value> {
    let mean = cells.numbers.iter().filter(|number| number.is_finite()).sum::<f64>() / cells.numbers.len() as f64;
    let holds = |own: &&Candidate| {
        let values = own.cells.iter().zip(rows).map(|(cell, &row)| (cell, cells.numbers[row].to_bits()));
        values.unique().count() == own.cells.iter().unique().count()
    };
    let hinted = HINTS.iter().find(|(_, words)| words.iter().any(|word| cells.heading.to_lowercase().contains(word)));
    let doubt = |own: &Candidate| (!own.is_named(cells), hinted.is_none_or(|(kind, _)| own.kind() != *kind));
    let distance = |own: &Candidate, size: f64| OrderedFloat((own.size() / size).ln().abs());
    let Some(best) = candidates.iter().filter(holds).min_by_key(|own| (doubt(own), distance(own, mean.abs()))) else {
        return Vec::new();
    };
    let is_alike = |own: &&Candidate| {
        (doubt(own), own.kind()) == (doubt(best), best.kind()) && distance(own, best.size()).0 <= ALIKE.ln()
    };
    let alike = candidates.iter().filter(holds).filter(is_alike);
    alike.map(|own| own.place((own.numbers.iter().sum::<f64>() * mean).signum(), 0.0)).collect()
}

/// Guesses for the table of `profile`, whose instances are named under `instance`. The columns to `predict` may be given.
pub(super) fn guess(program: &Program, profile: &Profile, instance: &str, predict: &[String]) -> Result<Bindings> {
    let (headings, path) = (&profile.headings, &profile.source.path);
    let numbers = headings.iter().filter(|own| own.1).map(|own| Column { gaps: true, ..Column::numbers(&own.0) });
    let names = headings.iter().map(|own| own.0.as_str()).chain([instance]).unique();
    let names = names.map(|heading| Column { gaps: true, ..Column::names(heading) });
    let table = Columns::of(&profile.source, names.chain(numbers).collect(), &Default::default())?;
    let key = |row: &usize| table.names(instance).codes[*row];
    let instances: Vec<Vec<usize>> = (0..table.rows()).into_group_map_by(key).into_values().sorted().collect();

    let (rows, variables) = (&instances[0], program.variables.iter().map(|own| own.name.as_str()).collect_vec());
    let constraints = program.constraints.iter().map(|own| own.name.as_str()).collect_vec();
    let find = |keys: &[&Cells]| [&variables, &constraints].map(|names| families(names, keys, rows));
    let varies = |cells: &&Cells| !rows.iter().map(|&row| cells.codes[row]).all_equal();
    let is_in_names = |cells: &&Cells| {
        let all = variables.iter().chain(&constraints).map(|name| in_program(name)).join(" ");
        rows.iter().map(|&row| cells.name(row)).unique().take(20).all(|name| all.contains(&in_program(name)))
    };
    let columns = table.all_names().filter(varies).filter(is_in_names).take(KEYS).collect_vec();
    let names_rows =
        |keys: &Vec<&Cells>| rows.iter().map(|&row| keys.iter().map(|own| own.codes[row]).collect_vec()).all_unique();
    let keys = (1..=3).flat_map(|count| columns.iter().copied().combinations(count)).filter(names_rows);
    let Some(keys) = keys.into_iter().find(|keys| find(keys).iter().any(|found| !found.is_empty())) else {
        let cause = format!(
            "the program's names do not hold the names of the rows of an instance, which `{instance}` is taken to name"
        );
        let advice = "if a variable is called x_north, say, a column must have `north`, in the same letter case";
        return Err(Error::input(format!("{cause}; {advice}")).at(Place::file(path)));
    };
    let [of_variables, of_constraints] = find(&keys);
    let mut places = candidates(program, &of_variables, &of_constraints);

    let is_key = |heading: &str| heading == instance || keys.iter().any(|cells| cells.heading == heading);
    let parameters =
        headings.iter().filter(|own| own.1 && !is_key(&own.0)).map(|own| table.numbers(&own.0)).collect_vec();
    let element = |row: usize| keys.iter().map(|cells| cells.codes[row]).collect_vec();
    let in_order =
        instances.iter().filter(|own| own.iter().map(|&row| element(row)).eq(rows.iter().map(|&row| element(row))));
    let (in_order, mut bind) = (in_order.collect_vec(), Table::new());
    for cells in &parameters {
        let values = in_order.iter().map(|rows| rows.iter().map(|&row| cells.numbers[row]).collect_vec()).collect_vec();
        let fitted = |own: &Candidate| values.iter().find_map(|values| own.fitted(values));
        let found = places.extract_if(.., |own| fitted(own).is_some()).filter_map(|own| fitted(&own)).collect_vec();
        bind.extend((!found.is_empty()).then(|| (cells.heading.clone(), found.into())));
    }
    let column = |name: &String| {
        let absent = || Error::input(unknown("column to predict", name, parameters.iter().map(|own| &own.heading)));
        parameters.iter().copied().find(|own| same_heading(&own.heading, name)).ok_or_else(absent)
    };
    // The unknown is most likely the last column that has a place, or that a place is named after.
    let has_place = |own: &&Cells| bind.contains_key(&own.heading) || places.iter().any(|place| place.is_named(own));
    let last = parameters.iter().copied().rfind(has_place).or(parameters.last().copied());
    let unknowns: Vec<&Cells> =
        if predict.is_empty() { last.into_iter().collect() } else { predict.iter().map(column).try_collect()? };
    for cells in unknowns.iter().filter(|own| !bind.contains_key(&own.heading)).collect_vec() {
        let found = by_likeness(&places, cells, rows);
        places.retain(|own| ![1.0, -1.0].iter().any(|&factor| found.contains(&own.place(factor, 0.0))));
        bind.insert(cells.heading.clone(), found.into());
    }
    if bind.is_empty() || bind.values().any(|places| places.as_array().is_some_and(Vec::is_empty)) {
        return Err(
            Error::input("no column of numbers has a place in the program; write [bind] by hand").at(Place::file(path))
        );
    }

    // A variable that is in one constraint alone, with no cap of its own, takes up that constraint's slack.
    let uses = program.constraints.iter().flat_map(|own| &own.terms).map(|term| term.0).counts();
    let caps = bind
        .values()
        .filter_map(Value::as_array)
        .flatten()
        .filter_map(|place| place.get("upper")?.as_str())
        .collect_vec();
    let is_late = |Family { pattern, members }: &Family| {
        let is_open = |variable: usize| {
            program.variables[variable].bounds.upper.is_infinite() || caps.contains(&pattern.as_str())
        };
        members.iter().all(|&variable| uses.get(&variable) == Some(&1) && is_open(variable))
    };
    let starred = |family: &Family| {
        keys.iter().fold(family.pattern.clone(), |text, own| text.replace(&format!("{{{}}}", own.heading), "*"))
    };
    let (late, early): (Vec<_>, Vec<_>) = of_variables.iter().partition(|family| is_late(family));
    let (late, early) = if early.is_empty() { (early, late) } else { (late, early) };
    Ok(Bindings {
        bind,
        others: places.iter().map(|own| own.place(1.0, 0.0)).collect(),
        recourse: (late.into_iter().map(starred).collect(), early.into_iter().map(starred).collect()),
        predict: unknowns.iter().map(|cells| cells.heading.clone()).collect(),
    })
}
