//! Makes the runs side by side, each on one thread so that their times are comparable.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::case::{Case, Loaded};
use super::fingerprint;
use super::measures::Status;
use super::plan::Work;
use crate::budget::Budget;
use crate::error::{Error, ErrorKind, Place, Result};
use crate::parallel::thread_pool;
use crate::problems::Catalog;

/// Runs `queue` with as many workers as rayon has threads. `finish` gets each run's position and status at once.
pub(super) fn run_all(
    queue: &[&Work],
    catalog: &Catalog,
    budget: &Budget,
    finish: impl Fn(usize, Status) -> Result<()> + Sync,
) -> Result<()> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        // Runs of one case are adjacent in the queue, so the last data often serves again.
        let mut held: Option<(&Arc<Case>, Loaded)> = None;
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(work) = queue.get(position) else { return Ok(()) };
            budget.check()?;
            let loaded = match held.take().filter(|(case, _)| Arc::ptr_eq(case, &work.case)) {
                Some((_, loaded)) => loaded,
                None => reload(work, catalog, budget)?,
            };
            let result = work.job.run(&loaded);
            // A run that was cut short is no result, and no failure either.
            budget.check()?;
            match result {
                Err(error) if error.kind() == ErrorKind::Aborted => return Err(error),
                result => {
                    finish(position, result.map_or_else(Status::from, |measures| Status::Done(Box::new(measures))))?
                }
            }
            held = Some((&work.case, loaded));
        }
    };
    let worker = || {
        // After an error the others finish the run that they have, and find the queue empty.
        thread_pool(1)?.install(take_turns).inspect_err(|_: &Error| next.store(queue.len(), Ordering::Relaxed))
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..rayon::current_num_threads().min(queue.len())).map(|_| scope.spawn(worker)).collect();
        let join = |worker: std::thread::ScopedJoinHandle<'_, _>| {
            worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        workers.into_iter().try_for_each(join)
    })
}

/// The data of `work`, which must be what was checked: its result is stored under that data's hash.
fn reload(work: &Work, catalog: &Catalog, budget: &Budget) -> Result<Loaded> {
    let loaded = work.case.load(catalog, budget)?;
    match fingerprint::of_case(&loaded)? == work.data {
        true => Ok(loaded),
        false => Err(Error::input("it or its data changed during the experiment; run the same command again")
            .at(Place::file(&work.case.path))),
    }
}
