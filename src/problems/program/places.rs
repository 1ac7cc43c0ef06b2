//! The places of `[bind]`, found in a program.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Deserialize;

use super::pattern::Pattern;
use super::relation::Relation;
use crate::error::{Error, Result};
use crate::limits;
use crate::lp::{Cell, Program};

/// Where a parameter stands. `factor` times its value, and `plus`, replaces the file's number there.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table such as { variable = \"x_{item}\" }")]
pub(super) struct Place {
    variable: Option<String>,
    constraint: Option<String>,
    upper: Option<String>,
    lower: Option<String>,
    pub factor: Option<f64>,
    pub plus: Option<f64>,
}

/// The values that each field has in names that fit their pattern in only one way.
#[derive(Default)]
pub(super) struct Known(FxHashSet<(String, String)>);

/// The variables or the constraints that a pattern is for.
#[derive(Clone, Copy)]
enum Among {
    Variables,
    Constraints,
}

impl Among {
    fn names(self, program: &Program) -> Vec<&str> {
        match self {
            Self::Variables => program.variables.iter().map(|variable| variable.name.as_str()).collect(),
            Self::Constraints => program.constraints.iter().map(|constraint| constraint.name.as_str()).collect(),
        }
    }
}

impl Known {
    /// Takes note of the names that `place` matches.
    pub fn add(&mut self, place: &Place, program: &Program) -> Result<()> {
        let variables = [&place.variable, &place.upper, &place.lower].map(|text| (text, Among::Variables));
        for (text, among) in variables.into_iter().chain([(&place.constraint, Among::Constraints)]) {
            let Some(pattern) = text.as_deref().map(Pattern::with_fields).transpose()? else { continue };
            for name in among.names(program) {
                if let [only] = &pattern.readings(name)[..] {
                    self.0.extend(pattern.fields().into_iter().zip(only.iter().map(ToString::to_string)));
                }
            }
        }
        Ok(())
    }

    /// The indices of the names that fit `text`. One that fits in several ways is read in that with most known values.
    fn find(&self, text: &str, among: Among, program: &Program) -> Result<Relation<usize>> {
        let (pattern, names) = (Pattern::with_fields(text)?, among.names(program));
        let (fields, mut rows) = (pattern.fields(), Vec::new());
        let known = |values: &Vec<&str>| {
            let pairs = fields.iter().cloned().zip(values.iter().map(ToString::to_string));
            pairs.filter(|pair| self.0.contains(pair)).count()
        };
        for (index, name) in names.iter().enumerate() {
            match &pattern.readings(name).into_iter().max_set_by_key(known)[..] {
                [] => {}
                [one, other, ..] if known(one) == fields.len() => {
                    let (one, other) = (one.join(", "), other.join(", "));
                    let advice = "put a separator between the fields that their values do not have";
                    return Err(Error::input(format!("`{name}` fits `{text}` as ({one}) and as ({other}); {advice}")));
                }
                // Where no other name tells how to split it, any way will do, as rows are matched to the whole.
                [first, ..] => rows.push((first.iter().map(ToString::to_string).collect(), index)),
            }
        }
        let things = if matches!(among, Among::Variables) { "variables" } else { "constraints" };
        if rows.is_empty() { Err(pattern.unmatched(things, names.into_iter())) } else { Ok(Relation { fields, rows }) }
    }
}

impl Place {
    /// Its cells, under the values of their fields. Entries that the matrix lacks are added to it.
    pub fn cells(&self, program: &mut Program, known: &Known) -> Result<Relation<Cell>> {
        if let Some(number) = self.factor.into_iter().chain(self.plus).find(|own| !own.is_finite()) {
            return Err(Error::input(format!("`factor` and `plus` must be finite, and not {number}")));
        }
        let of_variables = |text: &str, cell: fn(usize) -> Cell| {
            let Relation { fields, rows } = known.find(text, Among::Variables, program)?;
            Ok(Relation { fields, rows: rows.into_iter().map(|(values, index)| (values, cell(index))).collect() })
        };
        match [&self.variable, &self.constraint, &self.upper, &self.lower].map(Option::as_deref) {
            [Some(variable), None, None, None] => of_variables(variable, Cell::Objective),
            [None, None, Some(variable), None] => of_variables(variable, Cell::Upper),
            [None, None, None, Some(variable)] => of_variables(variable, Cell::Lower),
            [None, Some(constraint), None, None] => {
                sides(known.find(constraint, Among::Constraints, program)?, program)
            }
            [Some(variable), Some(constraint), None, None] => {
                let rows = known.find(constraint, Among::Constraints, program)?;
                match entries(&rows, &known.find(variable, Among::Variables, program)?, program)? {
                    none if none.rows.is_empty() => {
                        Err(Error::input(format!("`{constraint}` and `{variable}` have no element in common")))
                    }
                    entries => Ok(entries),
                }
            }
            _ => Err(Error::input("a place has a `variable`, a `constraint`, both of those, an `upper` or a `lower`")),
        }
    }
}

/// The right-hand sides of the constraints `found`. An equality's is both its sides.
fn sides(found: Relation<usize>, program: &Program) -> Result<Relation<Cell>> {
    let mut rows = Vec::new();
    for (values, row) in found.rows {
        let constraint = &program.constraints[row];
        let (lower, upper) = (constraint.sides.lower, constraint.sides.upper);
        if lower != upper && lower.is_finite() == upper.is_finite() {
            let (name, advice) = (&constraint.name, "write it with one right-hand side, or as two constraints");
            return Err(Error::input(format!("`{name}` runs from {lower} to {upper}; {advice}")));
        }
        let both = [(lower, Cell::LowerSide(row)), (upper, Cell::UpperSide(row))];
        rows.extend(both.into_iter().filter(|(side, _)| side.is_finite()).map(|(_, cell)| (values.clone(), cell)));
    }
    Ok(Relation { fields: found.fields, rows })
}

fn entries(rows: &Relation<usize>, columns: &Relation<usize>, program: &mut Program) -> Result<Relation<Cell>> {
    let mut positions = FxHashMap::default();
    for &(_, row) in &rows.rows {
        positions.extend(program.constraints[row].terms.iter().zip(0..).map(|(term, at)| ((row, term.0), at)));
    }
    rows.join(columns, (limits::BOUND_NUMBERS, "bound numbers"), |&row, &column| {
        let terms = &mut program.constraints[row].terms;
        let add = || {
            terms.push((column, 0.0));
            terms.len() - 1
        };
        Cell::Entry(row, *positions.entry((row, column)).or_insert_with(add))
    })
}

/// How messages call `cell`.
pub(super) fn describe(cell: Cell, program: &Program) -> String {
    let (variable, row) = (|at: usize| &program.variables[at].name, |at: usize| &program.constraints[at]);
    match cell {
        Cell::Objective(at) => format!("the objective's coefficient of `{}`", variable(at)),
        Cell::Lower(at) => format!("the lower bound of `{}`", variable(at)),
        Cell::Upper(at) => format!("the upper bound of `{}`", variable(at)),
        Cell::LowerSide(at) | Cell::UpperSide(at) => format!("the right-hand side of `{}`", row(at).name),
        Cell::Entry(at, term) => {
            format!("the coefficient of `{}` in `{}`", variable(row(at).terms[term].0), row(at).name)
        }
    }
}
