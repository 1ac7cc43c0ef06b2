//! `evaluate` and `decide`: the commands that put a model to use.

use std::path::{Path, PathBuf};

use clap::{ArgGroup, Args};
use serde_json::json;

use super::console::table;
use super::context::{Context, PartArgs, ProblemArgs, files};
use super::scores::{REGRET, objective};
use crate::error::Result;
use crate::formats::Output;
use crate::io::ModelFile;
use crate::message::rounded;
use crate::workflow::{decide_files, evaluate_predictions};

#[derive(Args)]
#[command(group(ArgGroup::new("source").required(true).args(["model", "predictions"])))]
pub(super) struct Evaluate {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The model to score
    #[arg(long)]
    model: Option<PathBuf>,
    /// Predictions to score: the instance, the element and the predicted parameters. With two tables: nodes=CSV, edges=CSV
    #[arg(long, value_name = "CSV")]
    predictions: Vec<PathBuf>,
    #[command(flatten)]
    part: PartArgs,
}

impl Evaluate {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let project = context.open(&self.problem, self.part.overrides()?)?;
        let evaluation = match &self.model {
            Some(path) => {
                let model = project.model(&ModelFile::read(path)?)?;
                project.load_part(self.part.on, model.layout())?.evaluate(&model)?
            }
            None => evaluate_predictions(&project, &files(&self.predictions)?.within(Path::new("")), self.part.on)?,
        };
        context.console.warnings(&project);
        let sense = project.task().schema().sense;
        context.console.result(&evaluation.to_json(sense), || {
            let percent = |share: f64| format!("{}%", rounded(100.0 * share, 4));
            let rows = [
                (format!("{} instances", self.part.on.name()), evaluation.instances.to_string()),
                (format!("mean {} achieved", objective(sense)), rounded(evaluation.mean_objective(sense), 6)),
                ("mean optimum".into(), rounded(evaluation.mean_optimum, 6)),
                ("mean regret".into(), rounded(evaluation.mean_regret, 6)),
                ("  of which penalty".into(), rounded(evaluation.mean_penalty, 6)),
                ("normalized regret".into(), evaluation.normalized_regret.map_or("none".into(), percent)),
                ("decisions corrected".into(), percent(evaluation.corrected_share)),
            ];
            format!("{}\n\n{REGRET}", table(rows.map(|(name, value)| vec![name, value]), 1))
        })
    }
}

#[derive(Args)]
pub(super) struct Decide {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The model that predicts
    #[arg(long)]
    model: PathBuf,
    /// The instances to decide. The predicted parameters may be absent or blank. With two tables: nodes=CSV, edges=CSV
    #[arg(long, value_name = "CSV", required = true)]
    data: Vec<PathBuf>,
    /// Where to write the decisions [default: standard output]
    #[arg(long, value_name = "CSV")]
    out: Option<PathBuf>,
}

impl Decide {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let (project, data) = (context.open(&self.problem, [])?, files(&self.data)?);
        let inputs: Vec<PathBuf> =
            project.inputs().into_iter().chain(data.all().into_iter().cloned()).chain([self.model.clone()]).collect();
        let output = self.out.as_ref().map(|path| Output::new(path, &inputs)?.holding("csv")).transpose()?;
        let decisions =
            decide_files(&project, &project.model(&ModelFile::read(&self.model)?)?, &data.within(Path::new("")))?;
        context.console.warnings(&project);
        match output {
            Some(output) => {
                output.write(&decisions.to_csv())?;
                let (instances, path) = (decisions.instances(), output.path().display().to_string());
                context.console.result(&json!({ "instances": instances, "out": path }), || {
                    format!("Decisions for {instances} instance(s) are in {path}.")
                })
            }
            None if context.console.json => context.console.result(&decisions.to_json(), String::new),
            None => context.console.write(&decisions.to_csv()),
        }
    }
}
