//! `train`.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::context::{Context, ProblemArgs};
use super::interrupt::Listener;
use super::records::{history_csv, record_files};
use super::scores::{Scores, regrets};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{Output, create_folder};
use crate::io::{ModelFile, Override, Project};
use crate::model::Model;
use crate::train::Step;
use crate::workflow::{self, Schedule};

#[derive(Args)]
pub(super) struct Train {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The method [default: that of the problem file, or else bl-s]
    #[arg(long, value_name = "M")]
    method: Option<String>,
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
    /// Write the records of the solution cache into this folder, for a method such as spo that has one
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
        let mut schedule = Schedule::start(listener.0);
        let project = self.open(context)?;
        schedule.limit = project.training().time_limit;
        let (outputs, project) = (self.outputs(&project)?, project.under(&schedule.loading()));
        let splits = workflow::load(&project)?;
        context.console.warnings(&project);
        let init = self.init.as_deref().map(ModelFile::read).transpose()?;

        let (budget, mut curve) = (schedule.training(Scores::MODELS), Vec::new());
        let bar = context.console.progress(project.training().method, None);
        let mut hook = |step: &Step, model: &Model| {
            bar.set_message(step.progress());
            curve.extend(outputs.history.as_ref().map(|_| regrets(&splits, model, &budget).unwrap_or_default()));
            ControlFlow::Continue(())
        };
        let is_watched = outputs.history.is_some() || !bar.is_hidden();
        let trained = workflow::fit(&project, &splits, init.as_ref(), &budget, is_watched.then_some(&mut hook as _))?;
        bar.finish_and_clear();
        context.console.warnings(&project);

        // The model is saved even if it cannot be scored.
        let budget = schedule.scoring();
        let own = regrets(&splits, &trained.model, &budget);
        let known = own.as_ref().copied().unwrap_or_default();
        let scores = own.and_then(|own| Scores::new(&splits, &trained, own, &budget));
        let interrupted = listener.0.is_cancelled();
        let is_free = |output: &&Output| !(interrupted && output.replaces());
        let named = outputs.model.as_ref().filter(is_free);
        let rescue = (interrupted && named.is_none()).then(|| rescue_output(self.out.as_deref())).transpose()?;
        let saved = named.or(rescue.as_ref());
        if let Some(output) = saved {
            output.write(workflow::model_file(&project, &splits, &trained, known).to_json().as_bytes())?;
        }
        if let Some(output) = outputs.history.as_ref().filter(is_free) {
            output.write(&history_csv(&trained.history, &curve))?;
        }
        // The records belong together, so all are written or none.
        let records = trained.records.iter().filter(|_| outputs.records.iter().all(|output| is_free(&output)));
        for (output, (_, contents)) in outputs.records.iter().zip(records.flat_map(record_files)) {
            output.write(&contents)?;
        }
        scores?.report(&context.console, &splits, &trained, saved.map(Output::path))?;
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

    fn open(&self, context: &Context<'_>) -> Result<Project> {
        let overrides = [
            self.method.as_deref().map(|method| Override::new("train.method", method)),
            self.time_limit.map(|seconds| Override::new("train.time_limit", seconds)),
            self.records.as_ref().map(|_| Override::new("train.records", true)),
            context.seed.map(|seed| Override::new("train.seed", seed)),
        ];
        let mut project = context.open(&self.problem, overrides.into_iter().flatten())?;
        if let Some(most) = self.passes {
            let training = &mut project.definition.training;
            let key = if training.method.takes("max_epochs") { "max_epochs" } else { "passes" };
            *training = training.clone().with(key, most);
        }
        Ok(project)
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
            if !project.training().method.takes("records") {
                return Err(Error::input(
                    "--records is for methods with a solution cache, such as spo and blackbox; --history serves other methods",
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
