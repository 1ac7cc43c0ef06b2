//! Work on several threads, with results that do not depend on how many.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;
use std::time::Duration;

use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::budget::Budget;
use crate::error::{Error, Result};

/// A pool of `threads` threads, or of one for each core if that is zero, with stacks that suit recursive solvers.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    pool.map_err(|error| Error::input(format!("cannot start the threads: {error}")))
}

/// The random numbers of one task. They are fixed by `seed`, and independent of those of any other `stream`.
pub(crate) fn random_stream(seed: u64, stream: u64) -> ChaCha8Rng {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// Runs `work` on `items` in parallel. The results keep their order, and an error is that of the first item that fails.
pub(crate) fn try_map<I: IndexedParallelIterator, T: Send>(
    items: I,
    work: impl Fn(I::Item) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let failed = AtomicUsize::new(usize::MAX);
    let one = |(at, item): (usize, I::Item)| {
        (at < failed.load(Ordering::Relaxed))
            .then(|| work(item).inspect_err(|_| _ = failed.fetch_min(at, Ordering::Relaxed)))
    };
    items.enumerate().map(one).collect::<Vec<_>>().into_iter().map_while(|result| result).collect()
}

/// Runs `work` on threads of its own. If `budget` runs out first, it is left to end in the background.
pub(crate) fn abandonable<T: Send + 'static>(budget: &Budget, work: impl FnOnce() -> T + Send + 'static) -> Result<T> {
    budget.check()?;
    let (sender, receiver) = channel();
    thread_pool(rayon::current_num_threads())?.spawn(move || _ = sender.send(catch_unwind(AssertUnwindSafe(work))));
    loop {
        // Work that does look at the budget gets one more wait, in which to hand over what it has.
        let lasts = budget.check();
        if let Ok(result) = receiver.recv_timeout(Duration::from_millis(50)) {
            return Ok(result.unwrap_or_else(|panic| resume_unwind(panic)));
        }
        lasts?;
    }
}
