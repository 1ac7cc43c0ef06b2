//! A program's exact loss along a line of predictions.

use itertools::Itertools;

use super::bound::{BoundProgram, Desk, Judge, Remedy, plan};
use super::recourse::{Recourse, weighted};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::limits;
use crate::lp::{Bounds, Cell, Outcome, Program, Solution, Workspace};
use crate::piecewise::{Affine, Interval, NOISE, Piecewise, Traced, envelope, trace};
use crate::problem::{Against, Loss, Parameters, Regret, lift_all};

/// The relative gap that a solver of integer programs may leave.
const GAP: f64 = 1e-7;

/// Which of a program's numbers a line moves, where its loss has pieces.
#[derive(Clone, Copy)]
pub(super) enum Moving {
    Objective,
    /// An LP's right-hand sides and bounds.
    Limits,
}

impl Moving {
    pub fn of(mut cells: impl Iterator<Item = Cell> + Clone, program: &Program) -> Option<Self> {
        if cells.clone().all(|cell| matches!(cell, Cell::Objective(_))) {
            return Some(Self::Objective);
        }
        let are_limits = cells.all(|cell| !matches!(cell, Cell::Objective(_) | Cell::Entry(..)));
        (are_limits && !program.has_integers()).then_some(Self::Limits)
    }
}

/// The loss of one instance on `window`, for parameters that are `lines` in γ.
pub(super) fn loss_along(
    bound: &BoundProgram,
    lines: &Parameters<Affine>,
    against: Against<'_>,
    window: Interval,
    budget: &Budget,
) -> Result<Piecewise> {
    let offsets = |parameter: usize, element: usize| lines[parameter][element].offset;
    let slopes = bound.binding.slots.iter().map(|slot| slot.scaled(|element| lines[slot.parameter][element].slope));
    let moving = bound.binding.numbers(offsets).zip(slopes).filter(|&(_, slope)| slope != 0.0);
    let moving = moving.map(|((cell, offset), slope)| (cell, Affine::new(slope, offset))).collect_vec();

    let Desk { first, judge } = &mut *bound.desk(offsets);
    bound.reveal(judge, against.truth);
    let budget = &*budget.with_pieces(limits::PIECES_BY_ELEMENTS / bound.program.variables.len().max(1));
    let function = Piecewise::starting_at(window.start);
    let mut walk = Walk { bound, judge, against, budget, function, is_following: false };
    match Moving::of(moving.iter().map(|&(cell, _)| cell), &bound.program) {
        Some(Moving::Objective) => walk.along_objective(first, &moving, window)?,
        Some(Moving::Limits) => walk.along_limits(first, &moving, window)?,
        None => {
            let message =
                "a program has pieces only where a line moves its objective, or else an LP's sides and bounds";
            return Err(Error::new(ErrorKind::Unsuited, message));
        }
    }
    Ok(walk.function)
}

/// The loss so far, and what it takes to continue it.
struct Walk<'a> {
    bound: &'a BoundProgram,
    judge: &'a mut Judge,
    against: Against<'a>,
    budget: &'a Budget,
    function: Piecewise,
    /// Whether the second stage has begun a walk of its own.
    is_following: bool,
}

/// Continues `function` up to `end` with the worst loss, if `error` only says that there is no feasible plan.
fn fail(function: &mut Piecewise, end: f64, error: Error, against: Against<'_>) -> Result<()> {
    let worst = against.worst.filter(|_| error.kind() == ErrorKind::Infeasible).ok_or(error)?;
    function.push(end, worst.into());
    Ok(())
}

impl Walk<'_> {
    fn along_objective(&mut self, first: &mut Workspace, moving: &[(Cell, Affine)], window: Interval) -> Result<()> {
        let mut numbers = first.program().numbers::<Affine, f64>();
        for &(cell, line) in moving {
            if let Cell::Objective(variable) = cell {
                numbers.objective[variable] = line;
            }
        }
        if !self.bound.program.has_integers() {
            return first.simplex()?.walk_objective(&numbers, window, self.budget, |interval, outcome| {
                self.constant(interval.end, plan(outcome, "predicted").map(|solution| solution.values))
            });
        }
        // An integer program is bounded where its relaxation is, and that is on one interval.
        let mut bounded = Interval::new(window.end, window.start);
        first.simplex()?.walk_objective(&numbers, window, self.budget, |interval, outcome| {
            bounded =
                outcome.optimal().map_or(bounded, |_| Interval::new(bounded.start.min(interval.start), interval.end));
            Ok(())
        })?;
        let failure = || plan(Outcome::Unbounded, "predicted");
        if bounded.start > window.start {
            self.constant(bounded.start, failure())?;
        }
        if !bounded.is_empty() {
            self.by_envelope(first, &numbers.objective, bounded)?;
        }
        if self.function.domain().end < window.end { self.constant(window.end, failure()) } else { Ok(()) }
    }

    /// The pieces of an integer program on `window`, from a solve wherever two known plans cross.
    fn by_envelope(&mut self, first: &mut Workspace, objective: &[Affine], window: Interval) -> Result<()> {
        let (sign, budget) = (self.bound.program.sense.sign(), self.budget);
        let (costs, kept) =
            (objective.iter().map(|&line| line * sign).collect_vec(), self.bound.program.numbers::<f64, f64>());
        let mut solve = |costs: &[f64]| {
            costs.iter().enumerate().for_each(|(variable, cost)| first.set(Cell::Objective(variable), sign * cost));
            plan(first.solve(budget)?, "predicted")
        };
        // At a finite end, rounding could leave the program unbounded.
        let inside = Some(window.interior()).filter(|inside| !inside.is_empty()).unwrap_or(window);
        let walked = envelope(&costs, inside, GAP, budget, &mut solve, |Interval { end, .. }, values: Vec<f64>| {
            self.constant(if end == inside.end { window.end } else { end }, Ok(&values))
        });
        kept.objective.iter().enumerate().for_each(|(variable, &own)| first.set(Cell::Objective(variable), own));
        walked.or_else(|error| fail(&mut self.function, window.end, error, self.against))
    }

    /// Continues up to `end` with a plan that does not move.
    fn constant(&mut self, end: f64, values: Result<&[f64]>) -> Result<()> {
        let Self { bound, judge, against, budget, .. } = self;
        let regret = values.and_then(|values| match bound.remedy {
            // This is what `score` gives, without its copy of the plan for each of the many pieces.
            Remedy::None => Ok((judge.truth.objective(values) - against.optimum).abs()),
            _ => Ok(bound.score(judge, values, *against, budget)?.regret.outcome(*against, 0.0, false)?.regret()),
        });
        match regret {
            Ok(regret) => self.function.push(end, regret.into()),
            Err(error) => fail(&mut self.function, end, error, self.against)?,
        }
        Ok(())
    }

    fn along_limits(&mut self, first: &mut Workspace, moving: &[(Cell, Affine)], window: Interval) -> Result<()> {
        let mut numbers = first.program().numbers::<f64, Affine>();
        for &(cell, line) in moving {
            numbers.limit_mut(cell).into_iter().for_each(|limit| *limit = line);
        }
        let bound = self.bound;
        first.simplex()?.walk_bounds(&numbers, window, self.budget, |interval, outcome| {
            match (plan(outcome, "predicted"), &bound.remedy, self.against.loss) {
                (Err(error), ..) => fail(&mut self.function, interval.end, error, self.against),
                (Ok(plan), Remedy::Recourse(recourse), Loss::PostHoc) => self.with_recourse(recourse, interval, plan),
                (Ok(plan), ..) => self.traced(interval, plan.values),
            }
        })
    }

    /// Continues over `interval` with a moving plan that is scaled, or scored as it is.
    fn traced(&mut self, interval: Interval, values: &[Affine]) -> Result<()> {
        let Self { bound, judge: Judge { truth, .. }, against, budget, function, .. } = self;
        let scaled = match (&bound.remedy, against.loss) {
            (Remedy::Scale(scale), Loss::PostHoc) => Some((scale, scale.loads::<Traced>(truth, &lift_all(values)))),
            _ => None,
        };
        let gap = gap(truth, against.optimum, values.iter().copied().enumerate());
        let regret = || match &scaled {
            Some((scale, loads)) => Ok(scale.regret(truth, loads, against.optimum).map(|(regret, _)| regret)),
            None => Ok(Some(Regret::of_gap(Traced::from(gap)).unsigned())),
        };
        trace(interval, budget, regret, |Interval { end, .. }, regret| {
            match regret {
                Some(regret) => regret.append(function, end),
                None => fail(function, end, bound.beyond_repair(), *against)?,
            }
            Ok(())
        })
    }

    /// Continues over `interval` with a moving plan, which the second stage follows by a walk of its own.
    fn with_recourse(&mut self, recourse: &Recourse, interval: Interval, plan: Solution<'_, Affine>) -> Result<()> {
        let Self { bound, judge: Judge { truth, second }, against, budget, function, is_following } = self;
        let emit = |Interval { end, .. }, outcome: Outcome<Solution<'_, Affine>>| {
            let Some(late) = outcome.optimal() else { return fail(function, end, bound.beyond_repair(), *against) };
            let early = recourse.early.iter().map(|&variable| (variable, plan.values[variable]));
            let all = early.chain(recourse.late.iter().copied().zip(late.values.iter().copied()));
            function.push(end, gap(truth, against.optimum, all));
            Ok(())
        };
        if std::mem::replace(is_following, true) {
            let carries = recourse.carries(truth, plan.values, Some(plan.changed));
            return second.simplex()?.walk_on(carries, interval.end, budget, emit);
        }
        let mut numbers = second.program().numbers::<f64, Affine>();
        recourse
            .carries(truth, plan.values, None)
            .for_each(|(column, line)| numbers.bounds[column] = Bounds::fixed(line));
        second.simplex()?.walk_bounds(&numbers, interval, budget, emit)
    }
}

/// How much worse than the `optimum` of `truth` the variables' `values` are.
fn gap(truth: &Program, optimum: f64, values: impl Iterator<Item = (usize, Affine)>) -> Affine {
    let terms = values.map(|(variable, value)| (truth.variables[variable].objective, value));
    weighted(terms.chain([(truth.constant, 1.0.into()), (-optimum, 1.0.into())]), NOISE).0 * truth.sense.sign()
}
