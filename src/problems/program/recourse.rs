//! The second stage: the program in the late variables alone, once the early ones are fixed and the truth is known.

use itertools::Itertools;

use super::binding::Binding;
use super::pattern::Pattern;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::lp::{Bounds, Cell, Constraint, Program, Variable, Workspace};
use crate::piecewise::Affine;

/// A sum that misses zero or a side by this share of its terms is there but for a solver's rounding.
const ROUNDING: f64 = 1e-9;

/// The sum of some lines times their weights, with the size of its constant terms. What nearly cancels is zero.
#[inline]
pub(super) fn weighted(terms: impl Iterator<Item = (f64, Affine)>, rounding: f64) -> (Affine, f64) {
    let (mut sums, mut sizes) = ([0.0; 2], [0.0; 2]);
    for (weight, line) in terms {
        let parts = [weight * line.slope, weight * line.offset];
        sums = [sums[0] + parts[0], sums[1] + parts[1]];
        sizes = [sizes[0] + parts[0].abs(), sizes[1] + parts[1].abs()];
    }
    let [slope, offset] = [0, 1].map(|part| if sums[part].abs() <= rounding * sizes[part] { 0.0 } else { sums[part] });
    (Affine::new(slope, offset), sizes[1])
}

/// A row of the second stage. A fixed column of its own carries what the early variables add to it.
enum Link {
    /// A constraint with a late variable or a bound number, with the positions of its early and its late terms.
    Constraint { row: usize, early: Vec<usize>, late: Vec<usize> },
    /// The bounds of an early variable, of which one is a bound number.
    Bounds(usize),
}

impl Link {
    fn sides(&self, truth: &Program) -> Bounds {
        match *self {
            Self::Constraint { row, .. } => truth.constraints[row].sides,
            Self::Bounds(variable) => truth.variables[variable].bounds,
        }
    }

    /// Its early or its late variables, with their coefficients.
    fn terms<'a>(&'a self, truth: &'a Program, of_late: bool) -> impl Iterator<Item = (usize, f64)> + 'a {
        let (terms, positions, own): (&[_], &[_], _) = match self {
            Self::Constraint { row, early, late } => {
                (&truth.constraints[*row].terms, if of_late { late } else { early }, None)
            }
            Self::Bounds(variable) => (&[], &[], (!of_late).then_some((*variable, 1.0))),
        };
        positions.iter().map(|&at| terms[at]).chain(own)
    }
}

/// Its program has the late variables, and then a column for each link.
pub(super) struct Recourse {
    pub late: Vec<usize>,
    pub early: Vec<usize>,
    links: Vec<Link>,
    /// For each variable, the links in which it is early.
    touching: Vec<Vec<usize>>,
}

impl Recourse {
    /// The second stage in which the variables that match one of `names` may change.
    pub fn new(program: &Program, binding: &Binding, names: &[String]) -> Result<Self> {
        let variables = || program.variables.iter().map(|variable| variable.name.as_str());
        let mut is_late = vec![false; program.variables.len()];
        for name in names {
            let pattern = Pattern::with_wildcards(name)?;
            let matched = variables().positions(|name| !pattern.readings(name).is_empty()).collect_vec();
            if matched.is_empty() && name.contains('{') {
                return Err(Error::input(format!("`{name}` matches no variable; write * in place of each field")));
            } else if matched.is_empty() {
                return Err(pattern.unmatched("variables", variables()));
            }
            matched.into_iter().for_each(|variable| is_late[variable] = true);
        }
        let (late, early): (Vec<usize>, Vec<usize>) = (0..is_late.len()).partition(|&variable| is_late[variable]);
        if early.is_empty() {
            return Err(Error::input("it matches every variable, so nothing is decided before the truth is known"));
        }

        let is_bound = |cell: Cell| binding.cells.contains(&cell);
        let of_constraint = |(row, constraint): (usize, &Constraint)| {
            let terms = 0..constraint.terms.len();
            let (late, early): (Vec<_>, _) = terms.clone().partition(|&at| is_late[constraint.terms[at].0]);
            let mut cells = terms.map(|at| Cell::Entry(row, at)).chain([Cell::LowerSide(row), Cell::UpperSide(row)]);
            (!late.is_empty() || cells.any(is_bound)).then_some(Link::Constraint { row, early, late })
        };
        let bounded = early.iter().copied().filter(|&own| is_bound(Cell::Lower(own)) || is_bound(Cell::Upper(own)));
        let links = program.constraints.iter().enumerate().filter_map(of_constraint).chain(bounded.map(Link::Bounds));
        let (links, mut touching) = (links.collect_vec(), vec![Vec::new(); is_late.len()]);
        for (at, link) in links.iter().enumerate() {
            link.terms(program, false).for_each(|(variable, _)| touching[variable].push(at));
        }
        Ok(Self { late, early, links, touching })
    }

    /// The second stage of `whole`, with nothing carried yet.
    pub fn program(&self, whole: &Program) -> Program {
        let mut second = Program::new(whole.sense);
        second.variables.extend(self.late.iter().map(|&variable| whole.variables[variable].clone()));
        for link in &self.links {
            let name = match *link {
                Link::Constraint { row, .. } => whole.constraints[row].name.clone(),
                Link::Bounds(variable) => whole.variables[variable].name.clone(),
            };
            let own = |(variable, entry): (usize, f64)| (self.late.partition_point(|&late| late < variable), entry);
            let terms = link.terms(whole, true).map(own).chain([(second.variables.len(), 1.0)]).collect();
            second.constraints.push(Constraint { name: name.clone(), terms, sides: link.sides(whole) });
            second.variables.push(Variable { name, objective: 0.0, bounds: Bounds::fixed(0.0), integer: false });
        }
        second
    }

    /// Gives `second` the numbers of `truth`.
    pub fn reveal(&self, truth: &Program, second: &mut Workspace) {
        for (own, &variable) in self.late.iter().enumerate() {
            let Variable { objective, bounds, .. } = truth.variables[variable];
            second.set(Cell::Objective(own), objective);
            second.set(Cell::Lower(own), bounds.lower);
            second.set(Cell::Upper(own), bounds.upper);
        }
        for (row, link) in self.links.iter().enumerate() {
            second.set(Cell::LowerSide(row), link.sides(truth).lower);
            second.set(Cell::UpperSide(row), link.sides(truth).upper);
            link.terms(truth, true).zip(0..).for_each(|((_, entry), at)| second.set(Cell::Entry(row, at), entry));
        }
    }

    /// The column of each link, or only of those with a `changed` variable, and what the plan `values` puts there.
    pub fn carries<N: Copy + Into<Affine>>(
        &self,
        truth: &Program,
        values: &[N],
        changed: Option<&[usize]>,
    ) -> impl Iterator<Item = (usize, Affine)> {
        let touched = |changed: &[usize]| changed.iter().flat_map(|&own| &self.touching[own]).copied().sorted().dedup();
        let links = changed.map_or_else(|| (0..self.links.len()).collect_vec(), |changed| touched(changed).collect());
        links.into_iter().map(move |at| {
            let terms = self.links[at].terms(truth, false).map(|(variable, entry)| (entry, values[variable].into()));
            let ((line, size), Bounds { lower, upper }) = (weighted(terms, ROUNDING), self.links[at].sides(truth));
            let is_met = |side: &f64| line.slope == 0.0 && (line.offset - side).abs() <= ROUNDING * size;
            (self.late.len() + at, [lower, upper].into_iter().find(is_met).map_or(line, Affine::from))
        })
    }

    /// Whether the plan `values` is feasible as it is, late variables and all.
    pub fn admits(&self, truth: &Program, values: &[f64]) -> bool {
        let is_within = |terms: &mut dyn Iterator<Item = (usize, f64)>, Bounds { lower, upper }: Bounds| {
            let (sum, size) = weighted(terms.map(|(variable, entry)| (entry, values[variable].into())), ROUNDING);
            (lower - ROUNDING * size..=upper + ROUNDING * size).contains(&sum.offset)
        };
        let holds =
            |link: &Link| is_within(&mut link.terms(truth, false).chain(link.terms(truth, true)), link.sides(truth));
        self.links.iter().all(holds)
            && self.late.iter().all(|&own| is_within(&mut [(own, 1.0)].into_iter(), truth.variables[own].bounds))
    }

    /// The plan `values` with the best late variables for `truth`, if any make it feasible.
    pub fn complete(
        &self,
        truth: &Program,
        values: &[f64],
        second: &mut Workspace,
        budget: &Budget,
    ) -> Result<Option<Vec<f64>>> {
        for (column, carried) in self.carries(truth, values, None) {
            second.set(Cell::Lower(column), carried.offset);
            second.set(Cell::Upper(column), carried.offset);
        }
        Ok(second.solve(budget)?.optimal().map(|late| {
            let mut completed = values.to_vec();
            self.late.iter().zip(late).for_each(|(&variable, value)| completed[variable] = value);
            completed
        }))
    }
}
