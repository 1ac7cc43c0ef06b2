//! `compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use indexmap::IndexMap;
use itertools::Itertools;
use serde_json::json;

use super::console::table;
use super::context::Context;
use super::interrupt::Listener;
use crate::error::{Error, ErrorKind, Result};
use crate::experiment::{
    Experiment, Options, Problems, ReportTable, Rerun, Results, Shard, Status, compare, export_splits,
};
use crate::io::Override;

/// More paired differences than this are left to the report.
const DIFFERENCES: usize = 20;

#[derive(Args)]
pub(super) struct Compare {
    /// The experiment file
    experiment: PathBuf,
    /// The folder for the report. The runs that are finished there are not made again
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Problem files or folders, in place of the experiment's problems and splits. NAME=PATH keeps problems apart
    #[arg(long, value_name = "PATH", num_args = 1..)]
    problems: Vec<String>,
    /// Override a key of the experiment file, or else of every problem file
    #[arg(long = "set", value_name = "KEY=VALUE")]
    overrides: Vec<Override>,
    /// Make only share I of N of the runs. The shard that ends last writes the report
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Make finished runs again
    #[arg(long, value_name = "WHICH")]
    rerun: Option<Rerun>,
    /// Write each plot as PDF too
    #[arg(long)]
    pdf: bool,
    /// Write splits.csv, for another tool to train on the same splits, and make no run
    #[arg(long, conflicts_with_all = ["shard", "rerun"])]
    export_splits: bool,
}

impl Compare {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let (experiment, console) = (self.experiment(context)?, &context.console);
        if self.export_splits {
            let path = export_splits(&experiment, context.catalog, &self.out)?.display().to_string();
            return console.result(&json!({ "splits": path }), || format!("The splits are in {path}."));
        }
        let listener = Listener::start();
        let bar = console.progress("checking", Some(0));
        let progress = |finished: usize, total: usize| {
            bar.set_prefix("runs");
            bar.set_length(total as u64);
            bar.set_position(finished as u64);
        };
        let warn = |warning: &str| bar.suspend(|| console.warn(warning));
        let options = Options {
            out: Some(self.out.clone()),
            pdf: self.pdf,
            shard: self.shard,
            rerun: self.rerun,
            budget: listener.0.clone(),
            warn: Some(&warn),
            progress: Some(&progress),
        };
        let results = compare(&experiment, context.catalog, &options).map_err(|error| match error.kind() {
            ErrorKind::Interrupted => {
                let kept =
                    format!("the finished runs are kept in {}, and the same command resumes", self.out.display());
                Error::new(ErrorKind::Interrupted, format!("interrupted; {kept}"))
            }
            _ => error,
        })?;
        bar.finish_and_clear();
        self.report(context, &results)
    }

    fn experiment(&self, context: &Context<'_>) -> Result<Experiment> {
        let no_splits = (!self.problems.is_empty()).then(|| Override::remove("splits"));
        let seeds = context.seed.map(|seed| Override::new("seeds", vec![seed]));
        let overrides = no_splits.into_iter().chain(self.overrides.iter().cloned()).chain(seeds).collect_vec();
        let experiment = Experiment::open(&self.experiment, &overrides)?;
        Ok(if self.problems.is_empty() { experiment } else { experiment.on(problems(&self.problems)?) })
    }

    fn report(&self, context: &Context<'_>, results: &Results) -> Result<()> {
        let failed = results.runs.iter().filter(|run| matches!(run.status, Status::Failed(_))).count();
        let report = results.is_complete().then(|| self.out.join("report.html").display().to_string());
        let mut json =
            json!({ "runs": results.runs.len(), "resumed": results.resumed, "failed": failed, "report": report });
        if context.console.json {
            results.to_json().as_object().into_iter().flatten().for_each(|(key, rows)| json[key] = rows.clone());
        }
        context.console.result(&json, || {
            let resumed =
                if results.resumed > 0 { format!(" {} were finished before.", results.resumed) } else { String::new() };
            let overview = results.overview() + &resumed;
            match &report {
                Some(report) => format!("{}\n\n{overview}\nThe report is {report}.", terminal_tables(results)),
                None => format!("{overview}\nThe last shard writes the report, as does this command without --shard."),
            }
        })?;
        results.check()?;
        if failed > 0 {
            context.console.warn(format_args!("{failed} run(s) failed; --rerun failed tries them again"));
        }
        Ok(())
    }
}

/// The problems of `--problems`: paths, or `NAME=PATH` for each.
fn problems(arguments: &[String]) -> Result<Problems> {
    let mut groups = IndexMap::<String, Vec<String>>::new();
    let named =
        arguments.iter().filter_map(|argument| argument.split_once('=').filter(|_| !Path::new(argument).exists()));
    named.for_each(|(name, path)| groups.entry(name.into()).or_default().push(path.into()));
    match groups.values().map(Vec::len).sum::<usize>() {
        0 => Ok(Problems::Listed(arguments.to_vec())),
        named if named == arguments.len() => Ok(Problems::Named(groups)),
        _ => Err(Error::input("--problems: give every path a name, as in POLSKA=split-0, or none")),
    }
}

fn terminal_tables(results: &Results) -> String {
    let text = |shown: ReportTable| {
        let (key, plain) = match shown.name {
            "matrix" => (" (* best in its row, † not clearly worse)", "{}  "),
            _ => ("", "{}"),
        };
        format!("{}{key}\n{}", shown.title, table(shown.lines(str::to_owned, ["{} *", "{} †", plain]), shown.labels))
    };
    let is_shown = |table: &ReportTable| match table.name {
        "differences" => table.rows.len() <= DIFFERENCES,
        name => matches!(name, "summary" | "matrix" | "missing"),
    };
    let shown = results.tables().into_iter().filter(is_shown);
    shown.sorted_by_key(|table| table.name != "summary").map(text).join("\n\n")
}
