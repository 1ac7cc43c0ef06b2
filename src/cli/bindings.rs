//! Guesses a program's `[bind]` table from its names and a table's columns.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use toml::{Table, Value};

use super::families::{Family, families};
use crate::error::{Error, Place, Result};
use crate::formats::number::in_program;
use crate::formats::{Cells, Column, Columns, Source, same_heading};
use crate::lp::{Bounds, Program};
use crate::message::unknown;

/// Of the columns that might name the elements, so many are tried, and at most three together.
const KEYS: usize = 8;
/// Places of one kind whose numbers are this close in size are taken to hold the same parameter.
const ALIKE: f64 = 1.25;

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
}

impl Candidate {
    fn place(&self, factor: f64, plus: f64) -> Value {
        let numbers = [("factor", factor, 1.0), ("plus", plus, 0.0)].into_iter().filter(|own| own.1 != own.2);
        let names = self.keys.iter().map(|(key, name)| (key.to_string(), Value::from(name.as_str())));
        names.chain(numbers.map(|(key, number, _)| (key.to_owned(), number.into()))).collect::<Table>().into()
    }

    /// The place, if its numbers are a line of `values`.
    fn fitted(&self, values: &[f64]) -> Option<Value> {
        let other = values
            .iter()
            .position(|&value| value != values[0])
            .filter(|_| values.iter().map(|own| own.to_bits()).unique().count() > 2)?;
        let tidy = |number: f64| format!("{number:.6e}").parse().unwrap_or(number);
        let factor: f64 = tidy((self.numbers[other] - self.numbers[0]) / (values[other] - values[0]));
        let plus: f64 =
            Some(self.numbers[0] - factor * values[0]).filter(|plus| plus.abs() > 1e-6 * self.size()).map_or(0.0, tidy);
        let fits = |(number, value): (&f64, &f64)| (factor * value + plus - number).abs() <= 1e-5 * self.size();
        (factor != 0.0 && self.numbers.iter().zip(values).all(fits)).then(|| self.place(factor, plus))
    }

    fn size(&self) -> f64 {
        self.numbers.iter().map(|number| number.abs()).sum::<f64>() / self.numbers.len() as f64
    }
}

/// The places at which `program` has a number for each member of its families of `variables` and `constraints`.
fn candidates(program: &Program, variables: &[Family], constraints: &[Family]) -> Vec<Candidate> {
    let mut found = Vec::new();
    let mut add = |keys: &[(&'static str, &String)], numbers: Vec<f64>| {
        if numbers.iter().all(|number| number.is_finite()) && numbers.iter().any(|&number| number != 0.0) {
            found.push(Candidate { keys: keys.iter().map(|&(key, name)| (key, name.clone())).collect(), numbers });
        }
    };
    for Family { pattern, members } in constraints {
        let side = |Bounds { lower, upper }: Bounds| if lower.is_finite() { lower } else { upper };
        add(&[("constraint", pattern)], members.iter().map(|&row| side(program.constraints[row].sides)).collect());
    }
    for Family { pattern, members } in variables {
        let each = || members.iter().map(|&variable| &program.variables[variable]);
        add(&[("variable", pattern)], each().map(|variable| variable.objective).collect());
        if each().all(|variable| !variable.integer || variable.bounds.upper != 1.0) {
            add(&[("upper", pattern)], each().map(|variable| variable.bounds.upper).collect());
            add(&[("lower", pattern)], each().map(|variable| variable.bounds.lower).collect());
        }
        for constraint in program.constraints.iter().filter(|own| own.terms.iter().any(|term| term.0 == members[0])) {
            let entries: IndexMap<usize, f64> = constraint.terms.iter().copied().collect();
            let numbers = members.iter().map(|variable| entries.get(variable).copied().unwrap_or(f64::NAN));
            add(&[("constraint", &constraint.name), ("variable", pattern)], numbers.collect());
        }
    }
    found
}

/// The places that the names or else the sizes suggest for the column `cells`.
fn by_likeness(candidates: &[Candidate], cells: &Cells) -> Vec<Value> {
    let (word, count) = (in_program(&cells.heading).to_lowercase(), cells.numbers.len() as f64);
    let mean = cells.numbers.iter().filter(|number| number.is_finite()).sum::<f64>() / count;
    let is_named = |own: &Candidate| own.keys[0].1.to_lowercase().contains(&word);
    let distance = |own: &&Candidate| (!is_named(own), (own.size() / mean.abs()).ln().abs());
    let Some(best) =
        candidates.iter().min_by(|a, b| distance(a).partial_cmp(&distance(b)).unwrap_or(std::cmp::Ordering::Equal))
    else {
        return Vec::new();
    };
    let kind = |own: &Candidate| (own.keys.iter().map(|key| key.0).collect_vec(), is_named(own));
    let alike =
        candidates.iter().filter(|own| kind(own) == kind(best) && (own.size() / best.size()).ln().abs() <= ALIKE.ln());
    alike.map(|own| own.place((own.numbers.iter().sum::<f64>() * mean).signum(), 0.0)).collect()
}

/// Guesses for the table at `path`, whose instances are named under `instance`. The columns to `predict` may be given.
pub(super) fn guess(program: &Program, path: &Path, instance: Option<&str>, predict: &[String]) -> Result<Bindings> {
    let headings = Columns::survey(path)?;
    let numbers = headings.iter().filter(|own| own.1).map(|own| Column { gaps: true, ..Column::numbers(&own.0) });
    let names = headings.iter().map(|own| Column { gaps: true, ..Column::names(&own.0) });
    let table = Columns::of(&Source::file(path), names.chain(numbers).collect(), &Default::default())?;
    let key = |row: &usize| instance.map(|heading| table.names(heading).codes[*row]);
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
        let cause = "no column names the rows of an instance as the program names its variables or constraints";
        return Err(Error::input(format!("{cause}; `buy_3` needs a column with a 3 in it")).at(Place::file(path)));
    };
    let ([of_variables, of_constraints], mut places) = (find(&keys), Vec::new());
    for some in keys.iter().copied().powerset().filter(|some| (1..keys.len()).contains(&some.len())) {
        let [variables, constraints] = find(&some);
        places.extend(candidates(program, &variables, &constraints));
    }
    places.splice(0..0, candidates(program, &of_variables, &of_constraints));

    let is_key = |heading: &str| Some(heading) == instance || keys.iter().any(|cells| cells.heading == heading);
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
    let last = parameters.iter().copied().rfind(|own| bind.is_empty() || bind.contains_key(&own.heading));
    let unknowns: Vec<&Cells> =
        if predict.is_empty() { last.into_iter().collect() } else { predict.iter().map(column).try_collect()? };
    for cells in unknowns.iter().filter(|own| !bind.contains_key(&own.heading)).collect_vec() {
        let found = by_likeness(&places, cells);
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
    Ok(Bindings {
        bind,
        others: places.iter().map(|own| own.place(1.0, 0.0)).collect(),
        recourse: (late.into_iter().map(starred).collect(), early.into_iter().map(starred).collect()),
        predict: unknowns.iter().map(|cells| cells.heading.clone()).collect(),
    })
}
