//! The optimal decisions of a linear objective along a line of costs, from any solver.
//!
//! Each decision's cost is a line in γ, and the optimum is their lower envelope. Where two known lines
//! cross, the solver finds either a third below them or the proof of a breakpoint (Eisner and Severance, 1976).

use super::{Affine, Interval, NOISE};
use crate::budget::Budget;
use crate::error::{Error, Result};

/// A decision that takes some amount of each element.
pub trait Amounts {
    /// The elements taken, with their amounts.
    fn entries(&self) -> impl Iterator<Item = (usize, f64)>;
}

/// One of each listed element.
impl Amounts for Vec<usize> {
    fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.iter().map(|&element| (element, 1.0))
    }
}

/// An amount for every element.
impl Amounts for Vec<f64> {
    fn entries(&self) -> impl Iterator<Item = (usize, f64)> {
        self.iter().copied().enumerate().filter(|&(_, amount)| amount != 0.0)
    }
}

/// A decision that the solver gave for `gamma`.
struct Found<D> {
    decision: D,
    gamma: f64,
    cost: Affine,
    /// The cost with every term taken as positive: what errors are relative to.
    size: Affine,
}

impl<D> Found<D> {
    /// Whether this costs less than `other` at `gamma`, by more than the relative `tolerance`.
    fn beats(&self, other: &Self, gamma: f64, tolerance: f64) -> bool {
        let size = self.size + other.size;
        match gamma.is_finite() {
            true => other.cost.at(gamma) - self.cost.at(gamma) > tolerance * size.at(gamma.abs()),
            false => (other.cost.slope - self.cost.slope) * gamma.signum() > tolerance * size.slope,
        }
    }
}

/// Emits the intervals of `window` with the cheapest decision on each, from left to right.
///
/// `solve` minimizes over a fixed set of decisions, to within the relative `tolerance`. It is called about
/// twice a piece. Answers that contradict each other are an error.
pub fn envelope<D: Amounts>(
    costs: &[Affine],
    window: Interval,
    tolerance: f64,
    budget: &Budget,
    mut solve: impl FnMut(&[f64]) -> Result<D>,
    mut emit: impl FnMut(Interval, D) -> Result<()>,
) -> Result<()> {
    let (mut at_gamma, mut solves) = (vec![0.0; costs.len()], 0);
    let mut solve_at = |gamma: f64| -> Result<Found<D>> {
        solves += 1;
        budget.check_pieces(solves / 2)?;
        // Far enough out, only the slopes matter.
        let (by_slope, by_offset) = if gamma.is_finite() { (gamma, 1.0) } else { (gamma.signum(), 0.0) };
        for (cost, line) in at_gamma.iter_mut().zip(costs) {
            *cost = line.slope * by_slope + line.offset * by_offset;
        }
        let decision = solve(&at_gamma)?;
        let (mut cost, mut size) = (Affine::default(), Affine::default());
        for (element, amount) in decision.entries() {
            let term = costs[element] * amount;
            cost = Affine::new(cost.slope + term.slope, cost.offset + term.offset);
            size = Affine::new(size.slope + term.slope.abs(), size.offset + term.offset.abs());
        }
        Ok(Found { decision, gamma, cost, size })
    };
    if costs.iter().all(|cost| cost.slope == 0.0) {
        return emit(window, solve_at(0.0)?.decision);
    }

    let noise = tolerance.max(NOISE);
    let mut start = window.start;
    let mut left = solve_at(window.start)?;
    // Decisions known to be optimal somewhere to the right; the nearest is last.
    let mut ahead = vec![solve_at(window.end)?];
    if window == Interval::ALL {
        // Of parallel lines, the solves at infinity cannot tell which is the lowest.
        ahead.push(solve_at(0.0)?);
    }
    while let Some(right) = ahead.pop() {
        check_optimal(&left, &right, tolerance)?;
        let gap = Affine::new(left.cost.slope - right.cost.slope, left.cost.offset - right.cost.offset);
        if gap.slope <= NOISE * (left.size.slope + right.size.slope) {
            if left.gamma.is_infinite() || (right.gamma.is_finite() && right.beats(&left, right.gamma, noise)) {
                left = right;
            }
            continue;
        }
        let crossing = gap.root().max(start).max(left.gamma).min(right.gamma);
        if left.gamma < crossing && crossing < right.gamma {
            let middle = solve_at(crossing)?;
            if middle.beats(&left, crossing, noise) && middle.beats(&right, crossing, noise) {
                ahead.extend([right, middle]);
                continue;
            }
            check_optimal(&left, &middle, tolerance)?;
        }
        let ended = std::mem::replace(&mut left, right);
        if start < crossing {
            emit(Interval::new(start, crossing), ended.decision)?;
            start = crossing;
        }
    }
    if start < window.end { emit(Interval::new(start, window.end), left.decision) } else { Ok(()) }
}

/// Fails if either answer beats the other on the costs that the other was given for.
fn check_optimal<D>(a: &Found<D>, b: &Found<D>, tolerance: f64) -> Result<()> {
    let tolerance = tolerance.max(1e-9);
    if a.beats(b, b.gamma, tolerance) || b.beats(a, a.gamma, tolerance) {
        return Err(Error::solver(
            "the solver is not optimal: another of its own decisions is better than the one it gave for some costs",
        ));
    }
    Ok(())
}
