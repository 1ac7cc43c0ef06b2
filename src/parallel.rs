//! Work on several threads, with results that do not depend on how many.

use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{Error, Result};

/// A pool of `threads` threads, or of one for each core if that is zero, with stacks that suit recursive solvers.
pub fn thread_pool(threads: usize) -> Result<ThreadPool> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).stack_size(8 << 20).build();
    pool.map_err(|error| Error::input(format!("cannot start the threads: {error}")))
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
