//! Branch and bound, in which each node is a few dual pivots away from its parent.

use itertools::Itertools;

use super::column::Status;
use super::optimize::Patience;
use super::pivot::Step;
use super::tableau::Tableau;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::lp::program::Bounds;

/// The search gives up past so many nodes.
const NODES: usize = 200_000;
/// It also does where the tableaus that wait for their turn have so many columns together.
const WAITING_COLUMNS: usize = 1_000_000;
/// Under a rough budget, it ends once it has a solution and has seen so many nodes.
const ROUGH_NODES: usize = 100;
/// A value this near a whole number, relatively, is whole. A big M would turn any more into a real amount.
const WHOLE: f64 = 1e-13;
/// A node must promise to beat the best solution by this share of its objective's terms.
const GAIN: f64 = 1e-11;

/// What branching on one variable, to one side, has cost so far for each unit that it moved.
#[derive(Clone, Copy, Default)]
struct PseudoCost {
    sum: f64,
    count: f64,
}

impl PseudoCost {
    fn mean(self) -> Option<f64> {
        (self.count > 0.0).then(|| self.sum / self.count)
    }
}

/// A solved relaxation.
struct Node {
    tableau: Tableau,
    cost: f64,
}

pub(super) struct Search<'a> {
    budget: &'a Budget,
    /// Whether each variable must be whole.
    integer: &'a [bool],
    /// For each variable and then for all together: down, and up.
    pseudo_costs: Vec<[PseudoCost; 2]>,
    /// The cost that a node must get below, and the best solution so far.
    to_beat: f64,
    best: Option<Vec<f64>>,
}

impl<'a> Search<'a> {
    /// The best solution below `root`, which is solved.
    pub fn run(root: &Tableau, integer: &'a [bool], budget: &'a Budget) -> Result<Option<Vec<f64>>> {
        let pseudo_costs = vec![Default::default(); integer.len() + 1];
        let mut search = Self { budget, integer, pseudo_costs, to_beat: f64::INFINITY, best: None };
        let mut waiting = vec![Node { tableau: root.clone(), cost: cost(root).0 }];
        for nodes in 0.. {
            let has_enough = budget.is_rough() && nodes >= ROUGH_NODES && search.best.is_some();
            let Some(node) = waiting.pop().filter(|_| !has_enough) else { break };
            let (before, room) = (waiting.len(), WAITING_COLUMNS / root.columns.len());
            search.expand(node, &mut waiting)?;
            if nodes > NODES || waiting.len() > room {
                return Err(Error::limit("the search is too large"));
            }
            // When a dive has ended, the next starts from the cheapest node, unless too many are waiting already.
            if waiting.len() == before {
                waiting.retain(|node| node.cost < search.to_beat);
                let cheapest = waiting.iter().position_min_by(|a, b| a.cost.total_cmp(&b.cost));
                let next = cheapest.filter(|_| 2 * waiting.len() < room).map(|at| waiting.remove(at));
                waiting.extend(next);
            }
        }
        Ok(search.best)
    }

    /// Adds the children of `node` to `waiting`, with the cheaper one last, or keeps its solution if that is whole.
    fn expand(&mut self, mut node: Node, waiting: &mut Vec<Node>) -> Result<()> {
        match self.choose(&node.tableau) {
            Some((variable, value)) => {
                self.fix_costly(&mut node);
                waiting.extend(
                    self.split(&node, variable, value)?.into_iter().sorted_by(|a, b| b.cost.total_cmp(&a.cost)),
                );
            }
            // A solution must also be whole and feasible on fresh numbers.
            None if node.tableau.age > 0 => {
                node.tableau.refresh()?;
                waiting.extend(self.solve(node.tableau)?);
            }
            None => self.keep(&node.tableau),
        }
        Ok(())
    }

    /// Those children of `node` that may hold a better solution, with `variable` below and above its `value`.
    fn split(&mut self, node: &Node, variable: usize, value: f64) -> Result<Vec<Node>> {
        let (column, unit) = (&node.tableau.columns[variable], node.tableau.form.units[variable]);
        let [lower, upper] = [column.lower, column.upper].map(|bound| (bound.line().offset * unit).round());
        let mut children = Vec::new();
        for (side, (lower, upper)) in [(lower, value.floor()), (value.ceil(), upper)].into_iter().enumerate() {
            let (mut child, bounds) = (node.tableau.clone(), Bounds::new((lower / unit).into(), (upper / unit).into()));
            child.columns[variable].set_bounds(bounds, child.form.ties[variable]);
            child.watchers.value_changed(variable);
            let child = if lower <= upper { self.solve(child)? } else { None };
            let reached = child.as_ref().map_or(self.to_beat, |child| child.cost);
            for at in [variable, self.integer.len()].into_iter().filter(|_| reached.is_finite()) {
                let distance = [value - value.floor(), value.ceil() - value][side];
                self.pseudo_costs[at][side].sum += (reached - node.cost).max(0.0) / distance.max(1e-3);
                self.pseudo_costs[at][side].count += 1.0;
            }
            children.extend(child);
        }
        Ok(children)
    }

    /// The dual simplex, unless it shows that nothing here beats the best solution. Ties need not be settled.
    fn solve(&self, mut tableau: Tableau) -> Result<Option<Node>> {
        let mut patience = Patience::new(&tableau, self.budget);
        loop {
            let (cost, worst) = (cost(&tableau).0, tableau.most_infeasible(0.0));
            let is_out = |&(index, side): &(usize, Status)| {
                tableau.columns[index].room(side).is_some_and(|room| room.line().offset < 0.0)
            };
            if cost >= self.to_beat {
                return Ok(None);
            }
            let Some((leaving, side)) = worst.filter(is_out) else { return Ok(Some(Node { tableau, cost })) };
            patience.spend()?;
            if tableau.dual_step(leaving, side, 0.0)? == Step::Endless {
                return Ok(None);
            }
        }
    }

    /// The fractional variable whose two branches promise to raise the cost most, with its value.
    fn choose(&self, tableau: &Tableau) -> Option<(usize, f64)> {
        let overall =
            self.pseudo_costs[self.integer.len()].map(|all| all.mean().filter(|&mean| mean > 0.0).unwrap_or(1.0));
        let score = |variable: usize, value: f64| {
            let rate = |side: usize| self.pseudo_costs[variable][side].mean().map_or(1.0, |own| own / overall[side]);
            (rate(0) * (value - value.floor())).max(1e-6) * (rate(1) * (value.ceil() - value)).max(1e-6)
        };
        let whole = tableau.inverse.basic.iter().filter(|&&own| self.integer.get(own) == Some(&true));
        let values = whole.map(|&variable| (variable, tableau.value(variable).line().offset));
        let fractional = values.filter(|(_, value)| (value - value.round()).abs() > WHOLE * value.abs().max(1.0));
        let scored = fractional.map(|(variable, value)| (score(variable, value), variable, value));
        scored.max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1))).map(|(_, variable, value)| (variable, value))
    }

    /// Fixes the integers that cannot move by one unit and still beat the best solution.
    fn fix_costly(&self, Node { tableau: Tableau { columns, form, .. }, cost }: &mut Node) {
        for ((column, unit), _) in columns.iter_mut().zip(&form.units).zip(self.integer).filter(|own| *own.1) {
            column.fixed |=
                column.status != Status::Basic && *cost + column.price().line().offset / unit >= self.to_beat;
        }
    }

    /// Takes the solution of `tableau` as the best.
    fn keep(&mut self, tableau: &Tableau) {
        let value = |(variable, &is_whole): (usize, &bool)| {
            let value = tableau.value(variable).line().offset;
            // Adding zero turns −0 into 0.
            0.0 + if is_whole { value.round() } else { value }
        };
        let (cost, size) = cost(tableau);
        (self.to_beat, self.best) = (cost - GAIN * size, Some(self.integer.iter().enumerate().map(value).collect()));
    }
}

/// The cost of the present values, and the size of its terms.
fn cost(tableau: &Tableau) -> (f64, f64) {
    let terms = tableau.columns.iter().map(|column| column.cost.line().offset * column.value.line().offset);
    terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
}
