//! `init`, `generate` and `import`: the commands that make problem files.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;
use serde_json::json;

use super::context::{Context, files};
use super::draft::{Draft, FILL, draft};
use crate::error::{Error, Place, Result};
use crate::formats::Output;
use crate::generate::{self, Folder, Request};
use crate::io::DataSettings;
use crate::message::one_line;

#[derive(Args)]
pub(super) struct Init {
    /// The kind of problem: knapsack, max-flow, vertex-cover, shortest-path, min-cost-flow, flow-shop or program
    kind: String,
    /// Your table. With two tables: nodes=CSV, edges=CSV
    #[arg(long, value_name = "CSV", required = true)]
    data: Vec<PathBuf>,
    /// Your graph, as a CSV file of edge, from and to
    #[arg(long, value_name = "CSV")]
    graph: Option<PathBuf>,
    /// Your LP or MILP, as an .lp or .mps file
    #[arg(long, value_name = "FILE", required_if_eq("kind", "program"))]
    program: Option<PathBuf>,
    /// The unknown parameters, separated by commas [default: the kind's usual ones]
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    predict: Vec<String>,
    /// The sheet, if the table is in a workbook with several
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The table's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    encoding: Option<String>,
    /// Where to write the draft, which must be a new file [default: standard output]
    #[arg(long, value_name = "TOML")]
    out: Option<PathBuf>,
}

impl Init {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let folder = self.out.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let (kind, data) = (context.catalog.find(&self.kind)?, files(&self.data)?);
        let (graph, program) = (self.graph.as_deref(), self.program.as_deref());
        let reading =
            &DataSettings { sheet: self.sheet.clone(), encoding: self.encoding.clone(), ..Default::default() };
        let text = draft(&Draft { kind, data: &data, reading, graph, program, predict: &self.predict, folder })?;
        match &self.out {
            Some(path) if path.exists() => Err(Error::input("it exists; choose another name").at(Place::file(path))),
            Some(path) => {
                Output::new(path, &[])?.write(text.as_bytes())?;
                let path = path.display().to_string();
                let marked = text.lines().zip(1..).filter(|(line, _)| line.contains("# CHECK"));
                let marked = marked.map(|(line, number): (&str, usize)| format!("line {number}: {line}"));
                let (open, guessed): (Vec<String>, Vec<String>) = marked.partition(|line| line.contains(FILL));
                context.console.result(&json!({ "problem": path, "fill_in": open, "check": guessed }), || {
                    let lists = [("Still to be filled in", &open), ("Guesses to look over", &guessed)];
                    let lists = lists.iter().filter(|(_, lines)| !lines.is_empty()).map(|(title, lines)| {
                        format!("\n\n{title}:\n  {}", lines.iter().map(|line| one_line(line)).join("\n  "))
                    });
                    format!("The draft is in {path}.{}", lists.format(""))
                })
            }
            None => context.console.result(&json!({ "draft": text }), || text.trim_end().to_owned()),
        }
    }
}

#[derive(Args)]
struct Destination {
    /// The folder to fill
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// Replace files that are there
    #[arg(long)]
    force: bool,
}

impl Destination {
    fn write(&self, folder: Folder, context: &Context<'_>) -> Result<()> {
        let path = folder.write(&self.out, self.force)?.display().to_string();
        context
            .console
            .result(&json!({ "problem": path }), || format!("The problem file is {path}, with its data beside it."))
    }
}

#[derive(Args)]
pub(super) struct Generate {
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    request: Request,
}

impl Generate {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        self.destination
            .write(generate::generate(self.request.clone(), context.seed.unwrap_or(0).unsigned_abs())?, context)
    }
}

#[derive(Args)]
#[group(skip)]
pub(super) struct Import {
    #[command(flatten)]
    destination: Destination,
    #[command(flatten)]
    request: generate::Import,
}

impl Import {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        self.destination.write(generate::import(&self.request)?, context)
    }
}
