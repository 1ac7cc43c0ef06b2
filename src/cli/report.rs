//! `report`.

use std::path::{Path, PathBuf};

use clap::Args;

use super::context::{Context, PartArgs, ProblemArgs, files};
use crate::error::Result;
use crate::formats::Output;
use crate::io::{ModelFile, Override};
use crate::message::one_line;
use crate::savings::{Against, Savings};

#[derive(Args)]
pub(super) struct Report {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The model to report on
    #[arg(long)]
    model: PathBuf,
    /// The column of today's forecast, a predictions file or another model. Repeat it for several unknowns [default: ridge]
    #[arg(long, value_name = "COLUMN")]
    against: Vec<PathBuf>,
    #[command(flatten)]
    part: PartArgs,
    /// Where to write the page
    #[arg(long, value_name = "HTML")]
    out: Option<PathBuf>,
}

impl Report {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let seed = context.seed.map(|seed| Override::new("train.seed", seed));
        let project = context.open(&self.problem, self.part.overrides()?.into_iter().chain(seed))?;
        let named = files(&self.against).ok().filter(|files| files.all().iter().all(|path| path.is_file()));
        let others = named.iter().flat_map(|files| files.all()).chain([&self.model]).cloned();
        let inputs: Vec<PathBuf> = project.inputs().into_iter().chain(others).collect();
        let output = self.out.as_ref().map(|path| Output::new(path, &inputs)?.holding("html")).transpose()?;
        let against = match named.filter(|_| !self.against.is_empty()) {
            Some(files) => Against::files(files.within(Path::new("")))?,
            None => {
                // `--data` must not give ridge the held-out instances to train on.
                let names = self.against.iter().map(|name| name.to_string_lossy().into_owned()).collect();
                Against::names(names, &context.open(&self.problem, [])?)
            }
        };
        let savings = Savings::measure(&project, &ModelFile::read(&self.model)?, &against, self.part.on)?;
        savings.warnings().iter().for_each(|warning| context.console.warn(warning));
        output.iter().try_for_each(|output| output.write(savings.html().as_bytes()))?;
        let page = output.map_or("--out names a file for the whole page.".into(), |output| {
            format!("The page is in {}.", output.path().display())
        });
        context.console.result(&savings.to_json(), || format!("{}\n{page}", one_line(&savings.summary())))
    }
}
