//! The CPLEX LP format.

use std::cmp::Ordering;

use itertools::Itertools;

use super::draft::{Draft, Parsed, coefficient, fault, limit, sense, unsupported};
use super::lp_tokens::{Dialect, Kind, Section, Token, heading, tokenize};
use crate::lp::{Bounds, Constraint, Program};

pub(super) fn parse(text: &str) -> Parsed<Program> {
    let dialect = Dialect::of(text);
    let mut parser = Parser { tokens: tokenize(text, dialect)?, next: 0, dialect, draft: Draft::new() };
    parser.objective()?;
    parser.sections()?;
    parser.finish()
}

struct Parser<'a> {
    tokens: Vec<Token<'a>>,
    next: usize,
    dialect: Dialect,
    draft: Draft<'a>,
}

/// The lower and the upper limit that `something relation number` sets.
fn limits(relation: Ordering, number: f64) -> (Option<f64>, Option<f64>) {
    (relation.is_ge().then_some(number), relation.is_le().then_some(number))
}

impl<'a> Parser<'a> {
    fn peek(&self, ahead: usize) -> Token<'a> {
        self.tokens[(self.next + ahead).min(self.tokens.len() - 1)]
    }

    fn expected<T>(&self, what: &str) -> Parsed<T> {
        match self.peek(0) {
            Token { kind: Kind::EndOfFile, line, .. } => fault(line, format!("expected {what}, but the file ends")),
            Token { text, line, .. } => fault(line, format!("expected {what}, not `{text}`")),
        }
    }

    /// The heading that comes next, if one does. Writers indent a variable that is named like one, or give no clue.
    fn heading(&self) -> Parsed<Option<(Section, usize)>> {
        let Token { text, line, indented, .. } = self.peek(0);
        match heading(self.tokens.get(self.next..).unwrap_or_default()) {
            Some((_, 1)) if self.draft.variables.contains_key(text) => match indented {
                true => Ok(None),
                false if self.dialect != Dialect::Standard => Ok(heading(&self.tokens[self.next..])),
                false => fault(line, format!("`{text}` could be a heading or the variable; rename the variable")),
            },
            found => Ok(found),
        }
    }

    fn section_ends(&self) -> Parsed<bool> {
        Ok(self.peek(0).kind == Kind::EndOfFile || self.heading()?.is_some())
    }

    fn objective(&mut self) -> Parsed<()> {
        let Some(sense) = sense(self.peek(0).text) else { return self.expected("Minimize or Maximize") };
        self.draft.program.sense = sense;
        self.next += 1;
        let line = self.peek(0).line;
        if self.peek(0).text == "multi-objectives"
            || [0, 2].map(|ahead| self.peek(ahead).text) == ["multi", "objectives"]
        {
            return unsupported(line, "several objectives");
        }
        self.label();
        let (terms, constant) = self.expression()?;
        terms.into_iter().for_each(|(variable, factor)| self.draft.program.variables[variable].objective = factor);
        self.draft.program.constant = constant;
        match self.peek(1).kind {
            Kind::Colon => unsupported(self.peek(0).line, "several objectives"),
            _ => Ok(()),
        }
    }

    fn sections(&mut self) -> Parsed<()> {
        loop {
            let Some((section, length)) = self.heading()? else { return self.expected("+, -, a section or End") };
            let line = self.peek(0).line;
            self.next += length;
            match section {
                Section::Objective => return unsupported(line, "several objectives"),
                Section::End if self.peek(0).kind == Kind::EndOfFile => return Ok(()),
                Section::End => return self.expected("nothing after End"),
                _ => {}
            }
            while !self.section_ends()? {
                match section {
                    Section::Constraints => self.constraint()?,
                    Section::Bounds => self.bound()?,
                    Section::Unsupported(what) => return unsupported(line, what),
                    _ => {
                        let variable = self.variable()?;
                        self.draft.program.variables[variable].integer = true;
                        self.draft.stated[variable].binary |= section == Section::Binaries;
                    }
                }
            }
        }
    }

    fn finish(mut self) -> Parsed<Program> {
        for (stated, variable) in self.draft.stated.iter_mut().zip(&self.draft.program.variables) {
            if let (None, Some(upper)) = (stated.lower, stated.upper) {
                if self.dialect == Dialect::OrTools {
                    stated.lower = Some(f64::NEG_INFINITY);
                } else if upper < 0.0 {
                    let name = &variable.name;
                    let message =
                        format!("`{name}` is at least 0 unless stated otherwise; write -inf <= {name} <= {upper}");
                    return fault(stated.line, message);
                }
            }
        }
        Ok(self.draft.finish())
    }

    fn label(&mut self) -> Option<&'a str> {
        let name = self.peek(0);
        (matches!(name.kind, Kind::Name | Kind::Number(_)) && self.peek(1).kind == Kind::Colon).then(|| {
            self.next += 2;
            name.text
        })
    }

    fn variable(&mut self) -> Parsed<usize> {
        let token = self.peek(0);
        if token.kind != Kind::Name || self.peek(1).kind == Kind::Colon {
            return self.expected("a variable");
        }
        self.next += 1;
        Ok(self.draft.variable(token.text))
    }

    /// The product of the signs that come next, if any do.
    fn signs(&mut self) -> Option<f64> {
        let mut product = None;
        while let Kind::Sign(sign) = self.peek(0).kind {
            product = Some(sign * product.unwrap_or(1.0));
            self.next += 1;
        }
        product
    }

    fn relation(&mut self) -> Parsed<Ordering> {
        let Kind::Relation(relation) = self.peek(0).kind else { return self.expected("<=, >= or =") };
        self.next += 1;
        Ok(relation)
    }

    /// A signed number, which may be infinite.
    fn number(&mut self) -> Parsed<f64> {
        let sign = self.signs().unwrap_or(1.0);
        let token = self.peek(0);
        let number = match token.kind {
            Kind::Number(number) => limit(number),
            _ if ["inf", "infinity"].iter().any(|word| token.text.eq_ignore_ascii_case(word)) => f64::INFINITY,
            _ => return self.expected("a number"),
        };
        self.next += 1;
        Ok(sign * number)
    }

    /// Takes `number relation` if a variable follows on its line, and gives the relation as that variable sees it.
    fn left_limit(&mut self) -> Option<(Ordering, f64)> {
        let start = self.next;
        if let Ok(number) = self.number()
            && let Ok(relation) = self.relation()
            && (0..)
                .map(|ahead| self.peek(ahead))
                .take_while(|token| !token.opens_line)
                .any(|token| token.kind == Kind::Name)
        {
            return Some((relation.reverse(), number));
        }
        self.next = start;
        None
    }

    /// The limits of what has just been read, from the `left` one and from `relation number`.
    fn both_limits(&mut self, left: Option<(Ordering, f64)>) -> Parsed<(Option<f64>, Option<f64>)> {
        let line = self.peek(0).line;
        let right = match left.is_none() || matches!(self.peek(0).kind, Kind::Relation(_)) {
            true => Some((self.relation()?, self.number()?)),
            false => None,
        };
        let [a, b] = [left, right].map(|side| side.map_or((None, None), |(relation, number)| limits(relation, number)));
        if a.0.and(b.0).or(a.1.and(b.1)).is_some() {
            return fault(line, "the two relations of a range must point the same way");
        }
        if !self.peek(0).opens_line && self.peek(1).kind != Kind::Colon {
            return self.expected("the end of the line");
        }
        Ok((a.0.or(b.0), a.1.or(b.1)))
    }

    /// The terms in the order of their variables, and the constant.
    fn expression(&mut self) -> Parsed<(Vec<(usize, f64)>, f64)> {
        let (mut terms, mut constant, start) = (Vec::new(), 0.0, self.next);
        loop {
            let first = self.next == start;
            let sign = match self.signs() {
                Some(sign) => sign,
                None if first && !matches!(self.peek(0).kind, Kind::Relation(_)) && !self.section_ends()? => 1.0,
                None => break,
            };
            let mut factor = sign;
            if let Token { kind: Kind::Number(number), line, .. } = self.peek(0) {
                factor *= coefficient(number, line)?;
                self.next += 1;
                if self.peek(0).kind != Kind::Name || self.peek(1).kind == Kind::Colon || self.section_ends()? {
                    constant += factor;
                    continue;
                }
            }
            let Token { text, line, .. } = self.peek(0);
            if text.parse::<f64>().is_ok() {
                return fault(line, format!("`{text}` can be neither a coefficient nor a variable"));
            }
            terms.push((self.variable()?, factor));
        }
        terms.sort_by_key(|term| term.0);
        // These writers merge terms, so a repeated name is two variables.
        if self.dialect == Dialect::Spaced
            && let Some(pair) = terms.windows(2).find(|pair| pair[0].0 == pair[1].0)
        {
            let name = &self.draft.program.variables[pair[0].0].name;
            return fault(self.tokens[start].line, format!("there are two variables named `{name}`"));
        }
        let merged = terms.into_iter().coalesce(|a, b| if a.0 == b.0 { Ok((a.0, a.1 + b.1)) } else { Err((a, b)) });
        Ok((merged.collect(), constant))
    }

    fn constraint(&mut self) -> Parsed<()> {
        let line = self.peek(0).line;
        let name = self.label().map_or_else(|| format!("R{}", self.draft.constraints.len()), String::from);
        let left = self.left_limit();
        let (terms, constant) = self.expression()?;
        let (lower, upper) = self.both_limits(left)?;
        let sides =
            Bounds::new(lower.unwrap_or(f64::NEG_INFINITY) - constant, upper.unwrap_or(f64::INFINITY) - constant);
        self.draft.add_constraint(Constraint { name, terms, sides }, line)
    }

    fn bound(&mut self) -> Parsed<()> {
        let line = self.peek(0).line;
        let left = self.left_limit();
        let variable = self.variable()?;
        let (lower, upper) = if left.is_none() && self.peek(0).text.eq_ignore_ascii_case("free") {
            self.next += 1;
            (Some(f64::NEG_INFINITY), Some(f64::INFINITY))
        } else {
            self.both_limits(left)?
        };
        self.draft.bound(variable, lower, upper, line)
    }
}
