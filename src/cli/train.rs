//! `train`.

use std::path::PathBuf;
use std::sync::Mutex;

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::console::table;
use super::{Context, ProblemArgs};
use crate::baselines::ridge;
use crate::error::{Error, ErrorKind, Result};
use crate::history::{Monitor, Step, StopReason};
use crate::io::{
    ModelFile, Output, Override, Project, Regrets, Splits, create_folder, history_csv, record_files, summary,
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
    /// The most passes over the coefficients; for bl-s the rounds, and for a gradient method the epochs
    #[arg(long, value_name = "N")]
    passes: Option<u32>,
    /// Stop after this long, with the best model so far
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
        let project = context.open(&self.problem, self.overrides(context))?;
        let (settings, outputs) = (&project.settings().train, self.outputs(&project)?);
        let splits = project.load()?;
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
                curve.lock().expect("steps come one by one").push(splits.regrets(model).unwrap_or_default());
            }
        };
        let monitor = Monitor {
            budget: context.interruptible(),
            hook: (outputs.history.is_some() || !bar.is_hidden()).then_some(&hook),
        };
        let trained = project.train(&splits, init.as_ref(), monitor)?;
        bar.finish_and_clear();
        context.console.warnings(&project);

        // The model is saved even if it cannot be scored.
        let regrets = splits.regrets(&trained.model);
        let interrupted = trained.stop_reason == StopReason::Interrupted;
        let rescue = (interrupted && outputs.model.is_none()).then(rescue_output).transpose()?;
        let saved = outputs.model.as_ref().or(rescue.as_ref());
        if let Some(output) = saved {
            output.write(
                project.model_file(&trained, regrets.as_ref().copied().unwrap_or_default()).to_json().as_bytes(),
            )?;
        }
        if let Some(output) = &outputs.history {
            output.write(&history_csv(&trained.history, &curve.into_inner().expect("training is over")))?;
        }
        for (output, (_, contents)) in outputs.records.iter().zip(trained.records.iter().flat_map(record_files)) {
            output.write(&contents)?;
        }
        report(context, &splits, &trained, init.is_some(), regrets?, saved)?;
        match saved.filter(|_| interrupted) {
            Some(output) => Err(Error::new(
                ErrorKind::Interrupted,
                format!("interrupted; the best model so far is saved in {}", output.path().display()),
            )),
            None => Ok(()),
        }
    }

    fn overrides(&self, context: &Context<'_>) -> impl Iterator<Item = Override> {
        let overrides = [
            self.method.map(|method| Override::new("train.method", method.to_string())),
            self.passes.map(|passes| Override::new("train.passes", passes)),
            self.passes.map(|passes| Override::new("train.epochs", passes)),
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

/// A new file for a model that the user gave no place.
fn rescue_output() -> Result<Output> {
    let free = (1..).map(|number| PathBuf::from(format!("interrupted-{number}.json"))).find(|path| !path.exists());
    Output::new(&free.expect("some number is free"), &[])
}

fn report(
    context: &Context<'_>,
    splits: &Splits,
    trained: &Trained,
    has_init: bool,
    after: Regrets,
    saved: Option<&Output>,
) -> Result<()> {
    let (method, mut summary) = (trained.settings.method, summary(trained, after));
    let before = trained.start.as_ref().map(|start| splits.regrets(start)).transpose()?;
    let ridge = match (method, before) {
        (Method::Ridge, _) => after,
        (Method::BlS | Method::BlC | Method::Bl, Some(before)) if !has_init => before,
        _ => splits.regrets(&ridge(&splits.train, trained.settings.strength).0)?,
    };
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
            ["train", "valid", "test"].into_iter().zip(after).filter_map(|(name, regret)| regret.map(|_| name));
        let header = ["mean regret"].into_iter().chain(headings).map(String::from).collect();
        let row = |(name, regrets): (String, Regrets)| {
            [name].into_iter().chain(regrets.into_iter().flatten().map(|regret| rounded(regret, 6))).collect()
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
        format!(
            "{}\n\n{work}{} s ({stop}). {kept}",
            table([header].into_iter().chain(rows.into_iter().flatten().map(row)), 1),
            rounded(trained.seconds, 2)
        )
    })
}
