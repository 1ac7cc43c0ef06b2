//! What a task asks of a program.

use super::bound::{BoundProgram, Remedy, plan};
use super::walk::{Moving, loss_along};
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Result};
use crate::lp::Cell;
use crate::piecewise::{Affine, Interval, Piecewise, Real};
use crate::problem::{Against, Along, Answer, Outcome, Packing, Parameters, Passes, dot};

impl BoundProgram {
    /// The plan for `predicted`, the plan after its repair, and how it fares.
    fn judge(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        budget: &Budget,
    ) -> Result<(Vec<f64>, Vec<f64>, Outcome)> {
        let mut desk = self.desk(|parameter, element| predicted[parameter][element].0);
        let values = plan(desk.first.solve(budget)?, "predicted")?;
        self.reveal(&mut desk.judge, against.truth);
        let scored = self.score(&mut desk.judge, &values, against, budget)?;
        Ok((values, scored.values, scored.regret.outcome(against, 0.0, scored.corrected)?))
    }
}

impl Passes for BoundProgram {
    fn optimum(&self, truth: &Parameters, budget: &Budget) -> Result<f64> {
        let mut desk = self.desk(|parameter, element| truth[parameter][element]);
        let values = plan(desk.first.solve(budget)?, "true")?;
        Ok(desk.first.program().objective(&values))
    }

    fn solve(&self, parameters: &Parameters<Real>, budget: &Budget) -> Result<Vec<f64>> {
        plan(self.desk(|parameter, element| parameters[parameter][element].0).first.solve(budget)?, "predicted")
    }

    fn outcome(
        &self,
        predicted: &Parameters<Real>,
        against: Against<'_>,
        amounts: Option<&mut Vec<f64>>,
        budget: &Budget,
    ) -> Result<Outcome> {
        let (_, repaired, outcome) = self.judge(predicted, against, budget)?;
        amounts.into_iter().for_each(|amounts| amounts.clone_from(&repaired));
        Ok(outcome)
    }

    fn answer(
        &self,
        parameters: &Parameters<Real>,
        linear: &[usize],
        against: Option<Against<'_>>,
        budget: &Budget,
    ) -> Result<Answer> {
        let (values, regret) = match against {
            Some(against) => self.judge(parameters, against, budget).map(|(values, _, own)| (values, own.regret()))?,
            None => (self.solve(parameters, budget)?, 0.0),
        };
        let mut amounts: Vec<Vec<f64>> = linear.iter().map(|&own| vec![0.0; parameters[own].len()]).collect();
        // The objective's coefficients, less what those parameters add to them.
        let mut rest: Vec<f64> = self.program.variables.iter().map(|variable| variable.objective).collect();
        for slot in &self.binding.slots {
            let Cell::Objective(variable) = slot.cell else { continue };
            rest[variable] = slot.plus;
            match linear.iter().position(|&own| own == slot.parameter) {
                Some(block) => {
                    let share = slot.factor * values[variable] / slot.elements.len() as f64;
                    slot.elements.iter().for_each(|&element| amounts[block][element] += share);
                }
                None => rest[variable] += slot.scaled(|element| parameters[slot.parameter][element].0),
            }
        }
        Ok(Answer { amounts: amounts.concat(), term: dot(&rest, &values), regret })
    }

    fn loss_along(
        &self,
        lines: &Parameters<Affine>,
        against: Against<'_>,
        window: Interval,
        budget: &Budget,
    ) -> Result<Piecewise> {
        loss_along(self, lines, against, window, budget)
    }

    fn along(&self, predicted: &[usize]) -> Along {
        let has_pieces = |&parameter: &usize| {
            let slots = self.binding.slots.iter().filter(|slot| slot.parameter == parameter);
            Moving::of(slots.map(|slot| slot.cell), &self.program).is_some()
        };
        if predicted.iter().all(has_pieces) { Along::Pieces } else { Along::Points }
    }

    fn is_slow(&self) -> bool {
        true
    }

    fn region(&self, truth: &Parameters, linear: &[usize]) -> Vec<u64> {
        let others = truth.iter().enumerate().filter(|(position, _)| !linear.contains(position));
        others.flat_map(|(_, values)| values.iter().map(|value| value.to_bits())).collect()
    }

    fn packing(&self, _: &Parameters) -> Result<Packing> {
        match &self.remedy {
            Remedy::Scale(scale) => Ok(scale.packing(&self.program, &self.binding)),
            _ => Err(Error::new(ErrorKind::Unsuited, "the program does not have the correction `scale`")),
        }
    }
}
