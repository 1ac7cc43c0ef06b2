//! The MPS format, free and fixed.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::draft::{Draft, Parsed, check_sides, coefficient, fault, limit, sense, unsupported};
use crate::lp::{Bounds, Constraint, Program};

/// Where the fixed format has its fields.
const FIELDS: [Range<usize>; 6] = [1..3, 4..12, 14..22, 24..36, 39..47, 49..61];

type Split = fn(&str) -> Option<Vec<&str>>;

/// The free format reads a fixed file too, unless a name has a space in it.
pub(super) fn parse(text: &str) -> Parsed<Program> {
    parse_with(text, |line| Some(line.split_whitespace().collect())).or_else(|free| {
        parse_with(text, fixed_fields).map_err(|fixed| if fixed.line > free.line { fixed } else { free })
    })
}

/// The fields that are not blank, if nothing stands between them.
fn fixed_fields(line: &str) -> Option<Vec<&str>> {
    let in_field = |place| FIELDS.iter().any(|field| field.contains(&place));
    if line.bytes().enumerate().any(|(place, byte)| byte != b' ' && !in_field(place)) {
        return None;
    }
    let fields =
        FIELDS.iter().map(|field| line.get(field.start.min(line.len())..field.end.min(line.len())).map(str::trim));
    fields.filter(|field| *field != Some("")).collect()
}

fn parse_with(text: &str, split: Split) -> Parsed<Program> {
    let mut parser = Parser {
        draft: Draft::new(),
        line: 0,
        section: String::new(),
        set: None,
        objective: None,
        integer: false,
        seen: FxHashSet::default(),
    };
    for line in text.lines().map(str::trim_end) {
        parser.line += 1;
        if let Some(comment) = line.strip_prefix('*') {
            // PuLP gives the sense in no other way.
            if let Some(word) = comment.strip_prefix("SENSE:").filter(|_| parser.section.is_empty()) {
                parser.sense(&[word.trim()])?;
            }
        } else if line.starts_with(char::is_whitespace) {
            let Some(fields) = split(line) else { return parser.bad("the line is not in fixed columns") };
            parser.data(&fields)?;
        } else if let [heading, rest @ ..] = &line.split_whitespace().collect::<Vec<_>>()[..] {
            parser.heading(heading, rest)?;
        }
    }
    parser.finish()
}

struct Parser<'a> {
    draft: Draft<'a>,
    line: usize,
    section: String,
    /// The name of the section's set of sides, ranges or bounds.
    set: Option<&'a str>,
    objective: Option<&'a str>,
    /// Whether the columns are between the markers of integers.
    integer: bool,
    /// The rows that the present column, or the present section of sides or ranges, has a number for.
    seen: FxHashSet<&'a str>,
}

impl<'a> Parser<'a> {
    fn bad<T>(&self, message: impl Into<String>) -> Parsed<T> {
        fault(self.line, message)
    }

    fn heading(&mut self, heading: &str, rest: &[&str]) -> Parsed<()> {
        let heading = heading.to_ascii_uppercase();
        let order =
            |section: &str| ["ROWS", "COLUMNS", "RHS", "RANGES", "BOUNDS", "ENDATA"].iter().position(|&s| s == section);
        match heading.as_str() {
            _ if self.section == "OBJSENSE" && sense(&heading).is_some() => return self.sense(&[&heading]),
            "QUADOBJ" | "QMATRIX" | "QSECTION" | "QCMATRIX" | "CSECTION" => {
                return unsupported(self.line, "quadratic terms");
            }
            "SOS" | "SETS" => return unsupported(self.line, "special ordered sets"),
            "INDICATORS" => return unsupported(self.line, "indicator constraints"),
            "NAME" | "OBJSENSE" if order(&self.section).is_none() => {}
            _ if order(&heading).is_some() && order(&heading) > order(&self.section) && rest.is_empty() => {}
            _ => return self.bad(format!("the section `{heading}` is unknown, not supported or out of order")),
        }
        if heading == "OBJSENSE" && !rest.is_empty() {
            self.sense(rest)?;
        }
        (self.section, self.set) = (heading, None);
        self.seen.clear();
        Ok(())
    }

    fn data(&mut self, fields: &[&'a str]) -> Parsed<()> {
        match self.section.as_str() {
            "OBJSENSE" => self.sense(fields),
            "ROWS" => self.row(fields),
            "COLUMNS" => self.column(fields),
            "RHS" | "RANGES" => self.sides(fields),
            "BOUNDS" => self.bound(fields),
            _ => self.bad("the line belongs to no section"),
        }
    }

    fn finish(mut self) -> Parsed<Program> {
        if self.section != "ENDATA" {
            return fault(self.line.max(1), "the file ends without ENDATA");
        }
        // The format's defaults: a marked integer without bounds is binary, and a negative upper bound frees the lower.
        for (stated, variable) in self.draft.stated.iter_mut().zip(&self.draft.program.variables) {
            match (stated.lower, stated.upper) {
                (None, None) => stated.binary |= variable.integer,
                (None, Some(upper)) if upper < 0.0 => stated.lower = Some(f64::NEG_INFINITY),
                _ => {}
            }
        }
        Ok(self.draft.finish())
    }

    fn sense(&mut self, fields: &[&str]) -> Parsed<()> {
        let Some(sense) = sense(&fields.concat()) else { return self.bad("the sense must be MIN or MAX") };
        self.draft.program.sense = sense;
        Ok(())
    }

    fn number(&self, field: &str) -> Parsed<f64> {
        match field.parse::<f64>() {
            Ok(number) if !number.is_nan() => Ok(number),
            _ => self.bad(format!("`{field}` is not a number")),
        }
    }

    fn row(&mut self, fields: &[&'a str]) -> Parsed<()> {
        let sides = match (fields.first().map(|kind| kind.to_ascii_uppercase()).as_deref(), fields.len()) {
            (Some("N"), 2) if self.objective.is_none() => None,
            (Some("N"), _) => return unsupported(self.line, "several objectives"),
            (Some("L"), 2) => Some(Bounds::new(f64::NEG_INFINITY, 0.0)),
            (Some("G"), 2) => Some(Bounds::new(0.0, f64::INFINITY)),
            (Some("E"), 2) => Some(Bounds::fixed(0.0)),
            _ => return self.bad("expected N, L, G or E, and a name"),
        };
        let name = fields[1];
        if !self.seen.insert(name) {
            return self.bad(format!("there are two rows named `{name}`"));
        }
        match sides {
            Some(sides) => {
                self.draft.add_constraint(Constraint { name: name.into(), terms: Vec::new(), sides }, self.line)?
            }
            None => self.objective = Some(name),
        }
        Ok(())
    }

    /// One or two rows, each with a number. The objective is `None`.
    fn entries(&mut self, fields: &[&'a str]) -> Parsed<Vec<(Option<usize>, f64)>> {
        if !matches!(fields.len(), 2 | 4) {
            return self.bad("expected one or two rows, each with a number");
        }
        let entry = |&[name, number]: &[&'a str; 2]| {
            let row = self.draft.constraints.get(name).copied();
            if row.is_none() && self.objective != Some(name) {
                return self.bad(format!("there is no row `{name}`"));
            }
            if !self.seen.insert(name) {
                return self.bad(format!("the row `{name}` is given twice"));
            }
            Ok((row, self.number(number)?))
        };
        fields.as_chunks().0.iter().map(entry).collect()
    }

    fn column(&mut self, fields: &[&'a str]) -> Parsed<()> {
        match *fields {
            [_, "'MARKER'", marker @ ("'INTORG'" | "'INTEND'")] => self.integer = marker == "'INTORG'",
            [.., "'MARKER'", _] => return unsupported(self.line, "markers other than INTORG and INTEND"),
            [] => {}
            [name, ref entries @ ..] => {
                let known = self.draft.stated.len();
                let variable = self.draft.variable(name);
                if variable == known {
                    self.seen.clear();
                    self.draft.program.variables[variable].integer = self.integer;
                } else if variable + 1 < known || self.draft.program.variables[variable].integer != self.integer {
                    return self.bad(format!("there are two variables named `{name}`"));
                }
                for (row, number) in self.entries(entries)? {
                    let number = coefficient(number, self.line)?;
                    match row {
                        Some(row) => self.draft.program.constraints[row].terms.push((variable, number)),
                        None => self.draft.program.variables[variable].objective = number,
                    }
                }
            }
        }
        Ok(())
    }

    /// The fields after the name of the set, if they are `named`.
    fn after_set<'f>(&mut self, fields: &'f [&'a str], named: bool) -> Parsed<&'f [&'a str]> {
        let (set, rest) = fields.split_first().filter(|_| named).unwrap_or((&"", fields));
        match *self.set.get_or_insert(set) == *set {
            true => Ok(rest),
            false => self.bad(format!("the line is of a second set in {}, or lacks a field", self.section)),
        }
    }

    fn sides(&mut self, fields: &[&'a str]) -> Parsed<()> {
        let entries = self.after_set(fields, fields.len() % 2 == 1)?;
        for (row, number) in self.entries(entries)? {
            let is_range = self.section == "RANGES";
            let Some(row) = row else {
                if is_range {
                    return self.bad("the objective cannot have a range");
                }
                self.draft.program.constant = -coefficient(number, self.line)?;
                continue;
            };
            let (constraint, number) = (&mut self.draft.program.constraints[row], limit(number));
            let Bounds { lower, upper } = constraint.sides;
            let moved = |side: f64| if side.is_finite() { number } else { side };
            constraint.sides = match is_range {
                false => Bounds::new(moved(lower), moved(upper)),
                true if lower.is_infinite() || (lower == upper && number < 0.0) => {
                    Bounds::new(upper - number.abs(), upper)
                }
                true => Bounds::new(lower, lower + number.abs()),
            };
            check_sides(constraint, self.line)?;
        }
        Ok(())
    }

    fn bound(&mut self, fields: &[&'a str]) -> Parsed<()> {
        let Some((kind, fields)) = fields.split_first() else { return Ok(()) };
        let kind = kind.to_ascii_uppercase();
        let valued = !matches!(kind.as_str(), "FR" | "MI" | "PL" | "BV");
        let (name, number) = match *self.after_set(fields, fields.len() > 1 + usize::from(valued))? {
            _ if kind == "SC" || kind == "SI" => return unsupported(self.line, "semi-continuous variables"),
            [name, number] => (name, Some(self.number(number)?)),
            [name] if !valued => (name, None),
            _ => return self.bad("expected a kind of bound, a set, a variable and a number"),
        };
        let Some(&variable) = self.draft.variables.get(name) else {
            return self.bad(format!("there is no variable `{name}`"));
        };
        let (lower, upper) = match kind.as_str() {
            "LO" | "LI" => (number, None),
            "UP" | "UI" => (None, number),
            "FX" => (number, number),
            "FR" => (Some(f64::NEG_INFINITY), Some(f64::INFINITY)),
            "MI" => (Some(f64::NEG_INFINITY), None),
            "PL" => (None, Some(f64::INFINITY)),
            "BV" => (None, None),
            _ => return self.bad(format!("`{kind}` is not a kind of bound")),
        };
        self.draft.stated[variable].binary |= kind == "BV";
        self.draft.program.variables[variable].integer |= kind == "LI" || kind == "UI";
        self.draft.bound(variable, lower, upper, self.line)
    }
}
