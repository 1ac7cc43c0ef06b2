//! Comparisons of methods, corrections and penalties: from an experiment file to tables, plots and a report.
//!
//! ```
//! use branchlearn::experiment::{Experiment, Options, compare};
//! use branchlearn::problems::Catalog;
//!
//! let experiment: Experiment = r#"
//!     problems = ["problems/knapsack-weights.toml"]
//!     methods = ["ridge", "bl-c"]
//!     vary = { correction = ["lowest-ratio", "heaviest"] }
//! "#.parse()?;
//! let results = compare(&experiment, &Catalog::default(), &Options::default())?;
//! assert_eq!(results.runs.len(), 4);
//! println!("{}", results.table("regret").expect("every report has it").markdown());
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod case;
mod contender;
mod file;
mod fingerprint;
mod job;
mod measures;
mod outside;
mod plan;
mod report;
mod results;
mod splitting;
mod statistics;
mod store;
mod workers;

use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::sync::Mutex;

pub use file::{Experiment, Problems};
pub use measures::{Measures, Point, Status};
pub use outside::{Held, Learner, Predict};
pub(crate) use report::markup;
pub use report::{Cell, Figure, Rank, ReportTable};
pub use results::{Results, Run, Sample, Setting};
pub use statistics::{Difference, Estimate, Verdict};

use self::plan::{Plan, Work};
use self::report::Folder;
use self::store::Store;
use crate::budget::Budget;
use crate::error::{Error, Result};
use crate::formats::{Output, create_folder};
use crate::problems::Catalog;

/// How to run an experiment. None of it changes a result.
#[derive(Clone, Default)]
pub struct Options<'a> {
    /// The folder for the report, and for finished runs to resume from. Without it nothing is written.
    pub out: Option<PathBuf>,
    /// Whether each plot is written as PDF too.
    pub pdf: bool,
    /// The share of the runs to make. The report is written once all shares are there.
    pub shard: Option<Shard>,
    /// Which finished runs to make again.
    pub rerun: Option<Rerun>,
    /// When to give up. The runs that are finished by then stay in `out`.
    pub budget: Budget,
    /// Told each of [`Results::warnings`] as soon as it is known, which for most is before the first run.
    pub warn: Option<&'a (dyn Fn(&str) + Sync)>,
    /// Told how many runs are finished and how many there are to make, at the start and after each.
    pub progress: Option<&'a (dyn Fn(usize, usize) + Sync)>,
}

/// One of N equal shares of the runs, read from `I/N`. Shard N is shard 0, so that a job array may count from 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let numbers =
            text.split_once('/').and_then(|(i, n)| Some((i.trim().parse::<usize>().ok()?, n.trim().parse().ok()?)));
        match numbers {
            Some((index, count)) if count > 0 && index <= count => Ok(Self { index: index % count, count }),
            _ => Err(Error::input("expected I/N with I from 1 to N, such as 2/8")),
        }
    }
}

impl Shard {
    /// Whether the run at `position` is this shard's. Each round of dealing starts one shard further on, so that a
    /// slow method does not fall to one shard alone.
    fn has(self, position: usize) -> bool {
        (position + position / self.count) % self.count == self.index
    }
}

/// Which finished runs to make again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Rerun {
    /// Those that failed.
    Failed,
    /// All of them.
    All,
}

/// Checks the whole `experiment`, makes the runs that are not yet in the output folder, and writes the report there.
///
/// As many runs go side by side as rayon has threads. One that fails or does not apply is recorded as such, and is no
/// error. The `catalog` may have problems, corrections and penalties of your own.
pub fn compare(experiment: &Experiment, catalog: &Catalog, options: &Options<'_>) -> Result<Results> {
    if options.shard.is_some() && options.out.is_none() {
        return Err(Error::input("shards need an output folder in which to merge"));
    }
    let Plan { mut results, work, inputs } = Plan::new(experiment, catalog, &options.budget)?;
    if options.shard.is_some() && work.iter().flatten().any(|work| work.name.is_none()) {
        let message = "shards merge by resuming each other's runs, so those that use your own code need a `version`";
        return Err(Error::input(message));
    }
    let folder = options.out.as_deref().map(|out| Folder::new(out, &inputs, options.pdf)).transpose()?;
    let store = options.out.as_deref().map(Store::open).transpose()?;
    let warn = |warning: &String| options.warn.iter().for_each(|warn| warn(warning));
    results.warnings.iter().for_each(warn);
    let stored = |work: &Work| store.as_ref()?.get(work.name.as_ref()?);

    let (mut queue, mut others) = (Vec::new(), Vec::new());
    for (position, (run, work)) in
        results.runs.iter_mut().zip(&work).filter_map(|(run, work)| Some((run, work.as_ref()?))).enumerate()
    {
        match (stored(work), options.rerun) {
            _ if options.shard.is_some_and(|shard| !shard.has(position)) => others.push((run, work)),
            (None, _) | (_, Some(Rerun::All)) | (Some(Status::Failed(_)), Some(Rerun::Failed)) => {
                queue.push((run, work))
            }
            (Some(status), _) => {
                run.status = status;
                results.resumed += 1;
            }
        }
    }

    let (runs, queue): (Vec<&mut Run>, Vec<&Work>) = queue.into_iter().unzip();
    let report = |finished: usize| options.progress.iter().for_each(|progress| progress(finished, queue.len()));
    let state = Mutex::new((runs, 0));
    report(0);
    workers::run_all(&queue, catalog, &options.budget, |position, status| {
        store.iter().zip(&queue[position].name).try_for_each(|(store, name)| store.put(name, &status))?;
        let (runs, finished) = &mut *state.lock().expect("no worker has panicked");
        runs[position].status = status;
        *finished += 1;
        report(*finished);
        Ok(())
    })?;
    // Read last, so that the shard that ends last finds them all.
    for (run, work) in others {
        run.status = stored(work).inspect(|_| results.resumed += 1).unwrap_or(Status::Pending);
    }
    results.warnings.extend(results.training_warning().inspect(warn));
    if let Some(folder) = folder.filter(|_| results.is_complete()) {
        folder.write(&results)?;
    }
    Ok(results)
}

/// Writes `splits.csv` into `out`: the part that each instance is in, in each split. Returns the file's path.
///
/// With it another tool can train on the same splits, and its predictions can then stand as a method.
pub fn export_splits(experiment: &Experiment, catalog: &Catalog, out: &Path) -> Result<PathBuf> {
    let (csv, inputs) = plan::splits_csv(experiment, catalog)?;
    create_folder(out)?;
    let path = out.join("splits.csv");
    Output::new(&path, &inputs)?.write(&csv)?;
    Ok(path)
}
