//! A program as it is being read, with the rules that both formats share.

use rustc_hash::FxHashMap;

use crate::limits::MAGNITUDE;
use crate::lp::{Bounds, Constraint, Program, Variable};
use crate::problem::Sense;

/// Solvers take a bound or a side of this size as infinite.
const INFINITE: f64 = 1e20;
/// The variables, fixed at one, by which Gurobi, OR-Tools and Pyomo write the objective's constant.
const CONSTANTS: [&str; 2] = ["Constant", "ONE_VAR_CONSTANT"];
/// The row by which Pyomo fixes its own in an MPS file.
const CONSTANT_ROW: &str = "c_e_ONE_VAR_CONSTANT";

/// What is wrong with a file, and where.
pub(super) struct Fault {
    pub line: usize,
    pub message: String,
}

pub(super) type Parsed<T> = Result<T, Fault>;

pub(super) fn fault<T>(line: usize, message: impl Into<String>) -> Parsed<T> {
    Err(Fault { line, message: message.into() })
}

pub(super) fn unsupported<T>(line: usize, what: &str) -> Parsed<T> {
    fault(line, format!("{what} are not supported"))
}

pub(super) fn coefficient(number: f64, line: usize) -> Parsed<f64> {
    if number.abs() <= MAGNITUDE {
        Ok(number)
    } else {
        fault(line, format!("{number:e} is too large for a coefficient"))
    }
}

/// A number as a bound or a side.
pub(super) fn limit(number: f64) -> f64 {
    if number.abs() >= INFINITE { f64::INFINITY.copysign(number) } else { number }
}

/// The sense that `word` names, in any case.
pub(super) fn sense(word: &str) -> Option<Sense> {
    match word.to_ascii_lowercase().as_str() {
        "min" | "minimize" | "minimise" | "minimum" => Some(Sense::Minimize),
        "max" | "maximize" | "maximise" | "maximum" => Some(Sense::Maximize),
        _ => None,
    }
}

/// What a file says of one variable's bounds.
#[derive(Clone, Copy, Default)]
pub(super) struct Stated {
    pub lower: Option<f64>,
    pub upper: Option<f64>,
    pub binary: bool,
    /// The last line that gave a bound.
    pub line: usize,
}

pub(super) struct Draft<'a> {
    pub program: Program,
    pub stated: Vec<Stated>,
    pub variables: FxHashMap<&'a str, usize>,
    pub constraints: FxHashMap<String, usize>,
}

impl<'a> Draft<'a> {
    pub fn new() -> Self {
        let program = Program::new(Sense::Minimize);
        Self { program, stated: Vec::new(), variables: FxHashMap::default(), constraints: FxHashMap::default() }
    }

    /// The index of the variable, which is added if it is new.
    pub fn variable(&mut self, name: &'a str) -> usize {
        *self.variables.entry(name).or_insert_with(|| {
            self.program.variables.push(Variable {
                name: name.into(),
                objective: 0.0,
                bounds: Bounds::FREE,
                integer: false,
            });
            self.stated.push(Stated::default());
            self.stated.len() - 1
        })
    }

    pub fn add_constraint(&mut self, constraint: Constraint, line: usize) -> Parsed<()> {
        if self.constraints.insert(constraint.name.clone(), self.program.constraints.len()).is_some() {
            return fault(line, format!("there are two constraints named `{}`", constraint.name));
        }
        check_sides(&constraint, line)?;
        self.program.constraints.push(constraint);
        Ok(())
    }

    pub fn bound(&mut self, variable: usize, lower: Option<f64>, upper: Option<f64>, line: usize) -> Parsed<()> {
        let (stated, name) = (&mut self.stated[variable], &self.program.variables[variable].name);
        for (old, new) in [(&mut stated.lower, lower), (&mut stated.upper, upper)] {
            if new.map(limit).is_some_and(|new| old.replace(new).is_some_and(|old| old != new)) {
                return fault(line, format!("`{name}` already has another bound on that side"));
            }
        }
        stated.line = line;
        match Bounds::new(stated.lower.unwrap_or(0.0), stated.upper.unwrap_or(0.0)).is_proper() {
            true => Ok(()),
            false => fault(line, format!("a bound of `{name}` is infinite on the wrong side")),
        }
    }

    /// The program, where a bound that is still not stated is zero below and infinite above.
    pub fn finish(mut self) -> Program {
        for (variable, stated) in self.program.variables.iter_mut().zip(&self.stated) {
            let (lower, upper) = (stated.lower.unwrap_or(0.0), stated.upper.unwrap_or(f64::INFINITY));
            variable.bounds =
                if stated.binary { Bounds::new(lower.max(0.0), upper.min(1.0)) } else { Bounds::new(lower, upper) };
            variable.integer |= stated.binary;
        }
        CONSTANTS.iter().for_each(|name| fold_constant(&mut self.program, name));
        self.program
    }
}

pub(super) fn check_sides(constraint: &Constraint, line: usize) -> Parsed<()> {
    match constraint.sides.is_proper() {
        true => Ok(()),
        false => fault(line, format!("a side of `{}` is infinite in the wrong direction", constraint.name)),
    }
}

/// Removes the variable `name`, if all that it does is to stand for the objective's constant.
fn fold_constant(program: &mut Program, name: &str) {
    let Some(index) = program.variables.iter().position(|variable| variable.name == name) else { return };
    let one = Bounds::fixed(1.0);
    let fixes = |row: &Constraint| row.name == CONSTANT_ROW && row.terms == [(index, 1.0)] && row.sides == one;
    let mut rows = program.constraints.iter().filter(|row| row.terms.iter().any(|term| term.0 == index)).peekable();
    let bounds = program.variables[index].bounds;
    let fixed = bounds == one || (rows.peek().is_some() && (bounds.lower..=bounds.upper).contains(&1.0));
    if fixed && rows.all(fixes) {
        program.constant += program.variables.remove(index).objective;
        program.constraints.retain(|row| !fixes(row));
        let terms = program.constraints.iter_mut().flat_map(|row| &mut row.terms);
        terms.for_each(|term| term.0 -= usize::from(term.0 > index));
    }
}
