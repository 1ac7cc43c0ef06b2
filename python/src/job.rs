//! Runs the crate's work without the GIL, and lets that work call back into Python.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use branchlearn::{Budget, Error, ErrorKind, Result, thread_pool};
use pyo3::ffi;
use pyo3::prelude::*;

use crate::errors::exception;

/// How often the calling thread looks for Ctrl-C.
const POLL: Duration = Duration::from_millis(50);
/// How long interrupted work gets to wind down. A step that cannot be cancelled then ends in the background.
const GRACE: Duration = Duration::from_millis(500);

thread_local! {
    /// Python's name for this thread, or zero before its first callback.
    static THREAD: Cell<u64> = const { Cell::new(0) };
}

/// One call from Python into the crate. Clones share its state.
#[derive(Clone, Default)]
pub struct Job {
    pub budget: Budget,
    /// Python's name for the thread that is in a callback, or zero.
    thread: Arc<AtomicU64>,
}

impl Job {
    /// Runs `callback` with the GIL. An exception ends the whole job, and [`run`](Self::run) raises it as it is.
    pub fn call<T>(&self, callback: impl FnOnce(Python<'_>) -> PyResult<T>) -> Result<T> {
        self.budget.check()?;
        let call = |py: Python<'_>| {
            if THREAD.get() == 0 {
                THREAD.set(py.import("threading")?.call_method0("get_ident")?.extract()?);
            }
            self.thread.store(THREAD.get(), Ordering::Relaxed);
            let result = callback(py);
            self.thread.store(0, Ordering::Relaxed);
            result
        };
        Python::attach(call).map_err(|raised| Error::caused(ErrorKind::Aborted, raised))
    }

    /// Runs `work` on `threads` threads (zero is one for each core), while this one waits for Ctrl-C.
    ///
    /// Work that `calls_back` gets one thread, since a Python solver may well keep state between two calls.
    pub fn run<T: Send + 'static>(
        &self,
        py: Python<'_>,
        threads: usize,
        calls_back: bool,
        work: impl FnOnce() -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        // Unlike the global pool, a new one also works in a process that was forked.
        let pool = thread_pool(if calls_back { 1 } else { threads }).map_err(exception)?;
        let (sender, mut receiver) = channel();
        pool.spawn(move || {
            // This keeps one Python thread state for all the work. Making one for each callback is slow.
            let work = || if calls_back { Python::attach(|py| py.detach(work)) } else { work() };
            _ = sender.send(catch_unwind(AssertUnwindSafe(work)));
        });

        let result = loop {
            if let Some(result) = wait(py, &mut receiver, POLL) {
                break result.unwrap_or_else(|panic| resume_unwind(panic));
            }
            if let Err(signal) = py.check_signals() {
                self.interrupt(py);
                wait(py, &mut receiver, GRACE);
                return Err(signal);
            }
        };
        result.map_err(exception)
    }

    /// Stops the work, and a callback that is under way: signals reach only Python's main thread.
    fn interrupt(&self, _: Python<'_>) {
        self.budget.cancel();
        let thread = self.thread.load(Ordering::Relaxed);
        if thread != 0 {
            // SAFETY: this thread holds the GIL, and the exception's class lives as long as the interpreter.
            unsafe { ffi::PyThreadState_SetAsyncExc(thread as _, ffi::PyExc_KeyboardInterrupt) };
        }
    }
}

fn wait<T: Send>(py: Python<'_>, receiver: &mut Receiver<T>, longest: Duration) -> Option<T> {
    py.detach(move || receiver.recv_timeout(longest).ok())
}
