//! `train`.

use std::path::{Path, PathBuf};
use std::sync::Mutex;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::console::table;
use super::interrupt::Listener;
use super::{Context, ProblemArgs};
use crate::baselines::ridge;
use crate::budget::{Budget, Schedule};
use crate::error::{Error, ErrorKind, Result};
use crate::history::{Monitor, Step, StopReason};
use crate::io::{
    HeldOut, ModelFile, Output, Override, Project, Regrets, Splits, create_folder, history_csv, record_files, summary,
};
use crate::message::{one_line, rounded};
use crate::method::Method;
use crate::model::LinearModel;
use crate::training::Trained;

#[derive(Args)]
pub(super) struct Train {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The method [default: that of the problem file, or else bl-s]
    #[arg(long, value_name = "M")]
    method: Option<Method>,
    /// The model to start from [default: ridge]
    #[arg(long, value_name = "MODEL")]
    init: Option<PathBuf>,
    /// The most passes over the coefficients; for bl-s the rounds, and for a gradient method or mlp the epochs
    #[arg(long, value_name = "N")]
    passes: Option<u32>,
    /// End the whole command after this long, with the best model so far
    #[arg(long, value_name = "SECONDS")]
    time_limit: Option<f64>,
    /// Where to save the model
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Write the regret, time and solver calls after each step or epoch
    #[arg(long, value_name = "CSV")]
    history: Option<PathBuf>,
    /// spo and blackbox: write the solution cache's records into this folder
    #[arg(long, value_name = "DIR")]
    records: Option<PathBuf>,
}

/// The files to write, all checked before training starts.
struct Outputs {
    model: Option<Output>,
    history: Option<Output>,
    records: Vec<Output>,
}

impl Train {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let listener = Listener::start();
        let mut schedule = Schedule::start(listener.0, None);
        let project = context.open(&self.problem, self.overrides(context))?;
        let project = project.capped(self.passes);
        schedule.limit = project.settings().train.time_limit;
        let project = project.under(schedule.loading());
        let (settings, outputs) = (&project.settings().train, self.outputs(&project)?);
        let splits = project.load().map_err(|error| match error.kind() {
            ErrorKind::TimeLimit => Error::new(error.kind(), "the time limit passed before the data was read"),
            _ => error,
        })?;
        let budget = schedule.training(3);
        context.console.warnings(&project);
        let init = self.init.as_deref().map(ModelFile::read).transpose()?;

        let bar = context.console.progress(settings.method, None);
        let curve = Mutex::new(Vec::new());
        let hook = |step: &Step, model: &LinearModel| {
            let loss =
                step.loss.or(step.valid_loss).map(|loss| format!("loss {}", rounded(loss, 6))).unwrap_or_default();
            bar.set_message(format!(
                "round {}  {loss}  {}",
                step.round,
                one_line(step.coefficient.as_deref().unwrap_or(""))
            ));
            if outputs.history.is_some() {
                curve.lock().expect("steps come one by one").push(splits.regrets(model, &budget).unwrap_or_default());
            }
        };
        let monitor =
            Monitor { budget: budget.clone(), hook: (outputs.history.is_some() || !bar.is_hidden()).then_some(&hook) };
        let trained = project.train(&splits, init.as_ref(), monitor)?;
        bar.finish_and_clear();
        context.console.warnings(&project);

        let budget = schedule.scoring();
        // The model is saved even if it cannot be scored.
        let regrets = splits.regrets(&trained.model, &budget);
        let others = references(&splits, &trained, init.is_some(), &budget);
        let interrupted = listener.0.is_cancelled();
        let is_free = |output: &&Output| !(interrupted && output.replaces());
        let named = outputs.model.as_ref().filter(is_free);
        let rescue = (interrupted && named.is_none()).then(|| rescue_output(self.out.as_deref())).transpose()?;
        let saved = named.or(rescue.as_ref());
        if let Some(output) = saved {
            output.write(
                project.model_file(&trained, regrets.as_ref().copied().unwrap_or_default()).to_json().as_bytes(),
            )?;
        }
        if let Some(output) = outputs.history.as_ref().filter(is_free) {
            output.write(&history_csv(&trained.history, &curve.into_inner().expect("training is over")))?;
        }
        // The records belong together, so all are written or none.
        let records = trained.records.iter().filter(|_| outputs.records.iter().all(|output| is_free(&output)));
        for (output, (_, contents)) in outputs.records.iter().zip(records.flat_map(record_files)) {
            output.write(&contents)?;
        }
        report(context, &splits, &trained, regrets?, others?, saved)?;
        match saved.filter(|_| interrupted) {
            Some(output) => Err(Error::new(
                ErrorKind::Interrupted,
                format!(
                    "interrupted; no file was replaced, and the model so far is saved in {}",
                    output.path().display()
                ),
            )),
            None => Ok(()),
        }
    }

    fn overrides(&self, context: &Context<'_>) -> impl Iterator<Item = Override> {
        let overrides = [
            self.method.map(|method| Override::new("train.method", method.to_string())),
            self.time_limit.map(|seconds| Override::new("train.time_limit", seconds)),
            self.records.as_ref().map(|_| Override::new("train.records", true)),
            context.seed.map(|seed| Override::new("train.seed", seed)),
        ];
        overrides.into_iter().flatten()
    }

    fn outputs(&self, project: &Project) -> Result<Outputs> {
        let inputs: Vec<PathBuf> = project.inputs().into_iter().chain(self.init.clone()).collect();
        let output = |path: &PathBuf| Output::new(path, &inputs);
        let (model, history) = (
            self.out.as_ref().map(|path| output(path)?.holding("json")).transpose()?,
            self.history.as_ref().map(|path| output(path)?.holding("csv")).transpose()?,
        );
        let mut records = Vec::new();
        if let Some(folder) = &self.records {
            if !matches!(project.settings().train.method, Method::Spo | Method::Blackbox) {
                return Err(Error::input(
                    "--records is for spo and blackbox, which have a solution cache; --history serves other methods",
                ));
            }
            create_folder(folder)?;
            records = record_files(&Default::default())
                .iter()
                .map(|(name, _)| output(&folder.join(name)))
                .collect::<Result<_>>()?;
        }
        if model.iter().chain(&history).chain(&records).array_combinations().any(|[a, b]| a.same_as(b)) {
            return Err(Error::input("two of --out, --history and --records lead to the same file"));
        }
        Ok(Outputs { model, history, records })
    }
}

/// A new file for the model of an interrupted run, beside `out` if the user named one.
fn rescue_output(out: Option<&Path>) -> Result<Output> {
    let name = |number: usize| out.unwrap_or(Path::new("")).with_file_name(format!("interrupted-{number}.json"));
    Output::new(&(1..).map(name).find(|path| path.symlink_metadata().is_err()).expect("some number is free"), &[])
}

/// The regrets of the start, and of ridge unless that is the method.
fn references(splits: &Splits, trained: &Trained, has_init: bool, budget: &Budget) -> Result<[Option<Regrets>; 2]> {
    let before = trained.start.as_ref().map(|start| splits.regrets(start, budget)).transpose()?;
    let ridge = match trained.settings.method {
        Method::Ridge => None,
        Method::BlS | Method::BlC | Method::Bl if !has_init && !trained.only_start => before,
        _ => match ridge(&splits.train.under(budget), trained.settings.strength) {
            Ok((ridge, _)) => Some(splits.regrets(&ridge, budget)?),
            Err(error) => StopReason::from_error(error).map(|_| Some(Regrets::default()))?,
        },
    };
    Ok([before, ridge])
}

fn report(
    context: &Context<'_>,
    splits: &Splits,
    trained: &Trained,
    after: Regrets,
    [before, ridge]: [Option<Regrets>; 2],
    saved: Option<&Output>,
) -> Result<()> {
    let (method, mut summary) = (trained.settings.method, summary(trained, after));
    let (ridge, present) = (ridge.unwrap_or(after), [true, splits.valid.is_some(), splits.test.is_some()]);
    let lacks = |regrets: &Regrets| regrets.iter().zip(present).any(|(regret, present)| present && regret.is_none());
    if [after, ridge].iter().chain(&before).any(lacks) {
        context.console.warn("there was no time for some of the scores; `evaluate` gives the model's");
    }
    summary["held_out"] = json!(splits.held_out);
    let parts =
        |[train, valid, test]: Regrets| json!({ "train_regret": train, "valid_regret": valid, "test_regret": test });
    summary["seconds"] = trained.seconds.into();
    summary["start"] = before.map(parts).into();
    summary["ridge"] = parts(ridge);

    context.console.result(&summary, || {
        let rows = [
            before.map(|before| ("start".into(), before)),
            Some((method.to_string(), after)),
            (method != Method::Ridge).then(|| ("ridge".into(), ridge)),
        ];
        let headings =
            ["train", "valid", "test"].into_iter().zip(present).filter_map(|(name, present)| present.then_some(name));
        let header = ["mean regret"].into_iter().chain(headings).map(String::from).collect();
        let row = |(name, regrets): (String, Regrets)| {
            let shown = regrets.into_iter().zip(present).filter(|&(_, present)| present);
            [name]
                .into_iter()
                .chain(shown.map(|(regret, _)| regret.map_or("-".into(), |regret| rounded(regret, 6))))
                .collect()
        };
        let work = match (trained.effort, trained.history.last()) {
            (Some(effort), _) => {
                format!("{} run(s), {} epochs, {} solver calls, ", effort.runs, effort.epochs, effort.solver_calls)
            }
            (None, Some(last)) if method == Method::BlS => format!("{} round(s) on windows of each line, ", last.round),
            (None, Some(last)) => format!("{} pass(es) on whole lines, ", last.round),
            (None, None) => String::new(),
        };
        let kept = saved.map_or("Not saved: --out names a file for the model.".into(), |output| {
            format!("Saved in {}.", output.path().display())
        });
        let stop = match trained.stop_reason {
            StopReason::NoValidGain => "held-out regret stopped falling".into(),
            _ => summary["stop_reason"].as_str().unwrap_or_default().replace('-', " "),
        };
        let held_out = splits.held_out.as_ref().map_or(String::new(), |HeldOut { instances, first, last, by_date }| {
            let which = if *by_date { "latest by date" } else { "last in the file" };
            one_line(&format!("The test instances are the {instances} {which}, from {first} to {last}.")) + "\n"
        });
        format!(
            "{}\n\n{held_out}{work}{} s ({stop}). {kept}",
            table([header].into_iter().chain(rows.into_iter().flatten().map(row)), 1),
            rounded(trained.seconds, 2)
        )
    })
}
