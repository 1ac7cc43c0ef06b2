//! A line on the terminal, or in a notebook, that tells how far training has come.

use std::time::{Duration, Instant};

use branchlearn::train::Step;
use pyo3::prelude::*;

/// Quick training shows nothing, and the line changes at most this often.
const PAUSE: Duration = Duration::from_secs(1);
const WIDTH: usize = 79;

pub struct Progress {
    method: &'static str,
    last: Instant,
    is_shown: bool,
}

impl Progress {
    /// There is none if nobody is looking at `sys.stderr`.
    pub fn new(py: Python<'_>, method: &'static str) -> Option<Self> {
        let is_seen = || {
            let sys = py.import("sys")?;
            Ok::<_, PyErr>(
                sys.getattr("modules")?.contains("ipykernel")?
                    || sys.getattr("stderr")?.call_method0("isatty")?.is_truthy()?,
            )
        };
        is_seen().unwrap_or(false).then(|| Self { method, last: Instant::now(), is_shown: false })
    }

    pub fn show(&mut self, step: &Step) {
        if self.last.elapsed() >= PAUSE {
            (self.last, self.is_shown) = (Instant::now(), true);
            write(&format!("{}: {}", self.method, step.progress()));
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if self.is_shown {
            write("");
        }
    }
}

/// Replaces the line. Training goes on if that fails.
fn write(text: &str) {
    let line = format!("\r{text:WIDTH$.WIDTH$}\r");
    _ = Python::attach(|py| {
        let stream = py.import("sys")?.getattr("stderr")?;
        stream.call_method1("write", (line,)).and_then(|_| stream.call_method0("flush")).map(drop)
    });
}
