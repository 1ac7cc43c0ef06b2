//! The table with which `train` ends.

use std::path::Path;

use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;

use super::console::{Console, table};
use crate::budget::Budget;
use crate::data::{Dataset, Predicted, Predictions};
use crate::error::{ErrorKind, Result};
use crate::io::{HeldOut, Splits};
use crate::message::{one_line, rounded};
use crate::problem::Sense;
use crate::train::{Method, Run, Search, StopReason, Trained, Training, ridge};
use crate::workflow::{Regrets, summary};

const PARTS: [&str; 3] = ["train", "valid", "test"];

pub(super) const REGRET: &str =
    "Regret is how much worse the decisions turn out than the optimum, which knows the true values. Lower is better.";

/// What an objective of this `sense` is called.
pub(super) fn objective(sense: Sense) -> &'static str {
    if sense == Sense::Maximize { "gain" } else { "cost" }
}

/// The mean regret of `model` on each part, as far as `budget` reaches. It is infinite where an instance has no plan.
pub(super) fn regrets(splits: &Splits, model: &dyn Predictions, budget: &Budget) -> Result<Regrets> {
    let regret = |data: Option<&Dataset>| match data.map(|data| data.under(budget).evaluate(model)) {
        Some(Err(error)) if error.is_stop() => Ok(None),
        Some(Err(error)) if error.kind() == ErrorKind::Infeasible => Ok(Some(f64::INFINITY)),
        evaluation => Ok(evaluation.transpose()?.map(|evaluation| evaluation.mean_regret)),
    };
    // The test part tells most, so it goes first.
    let test = regret(splits.test.as_ref())?;
    Ok([regret(Some(&splits.train))?, regret(splits.valid.as_ref())?, test])
}

/// The regrets of ridge with a margin, where a constraint is predicted and the method is another.
fn with_margin(splits: &Splits, trained: &Trained, budget: &Budget) -> Result<Option<Regrets>> {
    let data = &splits.train.under(budget);
    let has_margin = |(block, predicted): (usize, &Predicted)| predicted.intercept && data.is_constraint(block);
    let is_wanted = trained.settings.method != Method::Margin && trained.stop_reason != StopReason::Interrupted;
    if !is_wanted || !data.layout().blocks().iter().enumerate().any(has_margin) {
        return Ok(None);
    }
    if let Some(model) = &trained.margin {
        return regrets(splits, model, budget).map(Some);
    }
    let mut training = Training::of(Method::Margin);
    training.seed = trained.settings.seed;
    if let Some(strength) = trained.settings.get("strength") {
        training = training.with("strength", strength.clone());
    }
    let ridge = trained.start.clone().filter(|_| trained.starts_at_ridge);
    match training.run(Run::on(data).starting_from(ridge)) {
        Ok(margin) if margin.stop_reason.is_cut_short() => Ok(Some(Regrets::default())),
        Ok(margin) => regrets(splits, &margin.model, budget).map(Some),
        Err(error) if error.kind() == ErrorKind::Infeasible => Ok(None),
        Err(error) => Err(error),
    }
}

/// The regrets of the start, of the trained model and of the baselines.
pub(super) struct Scores {
    before: Option<Regrets>,
    after: Regrets,
    ridge: Regrets,
    margin: Option<Regrets>,
}

impl Scores {
    /// How many models are scored.
    pub const MODELS: usize = 3;

    pub fn new(splits: &Splits, trained: &Trained, after: Regrets, budget: &Budget) -> Result<Self> {
        let before = trained.start.as_ref().map(|start| regrets(splits, start, budget)).transpose()?;
        let known = if trained.settings.method == Method::Ridge { Some(after) } else { before };
        let is_known = trained.starts_at_ridge || (trained.settings.method == Method::Ridge && !trained.only_start);
        let ridge = known.filter(|_| is_known).map(Ok).unwrap_or_else(|| {
            match ridge(&splits.train.under(budget), trained.settings.get("strength").and_then(toml::Value::as_float)) {
                Ok((ridge, _)) => regrets(splits, &ridge, budget),
                Err(error) => StopReason::from_error(error).map(|_| Regrets::default()),
            }
        })?;
        Ok(Self { before, after, ridge, margin: with_margin(splits, trained, budget)? })
    }

    pub fn report(self, console: &Console, splits: &Splits, trained: &Trained, saved: Option<&Path>) -> Result<()> {
        let Self { before, after, ridge, margin } = self;
        let (method, mut summary) = (trained.settings.method, summary(trained, after));
        let present = [true, splits.valid.is_some(), splits.test.is_some()];
        let lacks =
            |regrets: &Regrets| regrets.iter().zip(present).any(|(regret, present)| present && regret.is_none());
        if [after, ridge].iter().chain(&before).chain(&margin).any(lacks) {
            console.warn("there was no time for some of the scores; `evaluate` gives the model's");
        }
        if [after, ridge].iter().chain(&before).chain(&margin).flatten().any(|regret| *regret == Some(f64::INFINITY)) {
            console.warn("`inf` means that an instance has no plan, or none that can be repaired; `evaluate` names it");
        }
        summary["held_out"] = json!(splits.held_out);
        let parts = |[train, valid, test]: Regrets| json!({ "train_regret": train, "valid_regret": valid, "test_regret": test });
        summary["seconds"] = trained.seconds.into();
        summary["start"] = before.map(parts).into();
        summary["ridge"] = parts(ridge);
        summary["margin"] = margin.map(parts).into();

        let sense = splits.train.task().schema().sense;
        let data = [Some(&splits.train), splits.valid.as_ref(), splits.test.as_ref()];
        let optima = data.map(|data| data.map(|data| data.optima().iter().sum::<f64>() / data.len() as f64));
        for ((part, optimum), regret) in PARTS.iter().zip(optima).zip(after) {
            summary[format!("{part}_objective")] = optimum.zip(regret).map(|(a, b)| sense.achieved(a, b)).into();
        }

        console.result(&summary, || {
            let rows = [
                Some((method.name(), after)),
                before.filter(|&own| own != ridge).map(|before| ("start", before)),
                (method != Method::Ridge).then_some(("ridge", ridge)),
                margin.map(|margin| ("margin", margin)),
                Some(("optimum", optima.map(|optimum| optimum.map(|_| 0.0)))),
            ];
            let work = match (trained.effort, trained.search.zip(trained.history.last())) {
                (Some(effort), _) => {
                    format!("{} run(s), {} epochs, {} solver calls, ", effort.runs, effort.epochs, effort.solver_calls)
                }
                (None, Some((Search::WholeLine, last))) => format!("{} pass(es), ", last.round),
                (None, Some((_, last))) => format!("{} round(s), ", last.round),
                (None, None) => String::new(),
            };
            let kept = saved.map_or("Not saved: --out names a file for the model.".into(), |path| {
                format!("Saved in {}.", path.display())
            });
            let stop = match trained.stop_reason {
                StopReason::NoValidGain => "held-out regret stopped falling".into(),
                _ => summary["stop_reason"].as_str().unwrap_or_default().replace('-', " "),
            };
            let held_out =
                splits.held_out.as_ref().map_or(String::new(), |HeldOut { instances, first, last, by_date }| {
                    let which = if *by_date { "latest by date" } else { "last in the file" };
                    one_line(&format!("The test instances are the {instances} {which}, from {first} to {last}.")) + "\n"
                });
            let made_of = match (summary["made_of"].as_str(), method == Method::BlStack) {
                (Some(parts), _) => one_line(&format!("The model: {parts}.")) + "\n",
                (None, true) if !trained.stop_reason.is_cut_short() => {
                    "The model is that of bl-s, as the stack did no better on held-out data.\n".into()
                }
                (None, _) => String::new(),
            };
            format!(
                "{}\n\n{REGRET}\n{made_of}{held_out}Training took {work}{} s ({stop}). {kept}",
                comparison(rows.into_iter().flatten(), optima, sense),
                rounded(trained.seconds, 2)
            )
        })
    }
}

/// The regrets of the named `models` on each part that has one of the mean `optima`, and their objective on the last.
fn comparison<'a>(models: impl Iterator<Item = (&'a str, Regrets)>, optima: Regrets, sense: Sense) -> String {
    let parts = (0..PARTS.len()).filter(|&part| optima[part].is_some()).collect_vec();
    let last = parts[parts.len() - 1];
    // Models with the same figures share a row.
    let mut rows = IndexMap::<Vec<String>, Vec<&str>>::new();
    for (name, regrets) in models {
        let achieved = optima[last].zip(regrets[last]).map(|(optimum, regret)| sense.achieved(optimum, regret));
        let figures = parts.iter().map(|&part| regrets[part]).chain([achieved.filter(|own| !own.is_nan())]);
        rows.entry(figures.map(|own| own.map_or("-".into(), |own| rounded(own, 6))).collect()).or_default().push(name);
    }
    let header = ["mean regret"].into_iter().chain(parts.iter().map(|&part| PARTS[part])).map(String::from);
    let header = header.chain([format!("mean {} {}", PARTS[last], objective(sense))]).collect();
    table(
        [header].into_iter().chain(rows.into_iter().map(|(cells, names)| [vec![names.join(", ")], cells].concat())),
        1,
    )
}
