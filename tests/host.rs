//! The command line inside a program of the user's own. It has a process to itself, as it sends signals.

#![cfg(unix)]

mod common;

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use branchlearn::problems::{Catalog, knapsack};
use branchlearn::{Parameters, Penalty};
use common::program::Folder;

static HEARD: AtomicUsize = AtomicUsize::new(0);

extern "C" fn hear(_: libc::c_int) {
    HEARD.fetch_add(1, SeqCst);
}

/// Presses Ctrl-C when it is first charged.
#[derive(Default)]
struct Impatient(AtomicBool);

impl Penalty for Impatient {
    fn charge(&self, _: &[usize], _: &Parameters) -> f64 {
        if !self.0.swap(true, SeqCst) {
            unsafe { libc::raise(libc::SIGINT) };
        }
        1.0
    }
}

#[test]
fn every_call_is_cancelled_and_the_host_keeps_its_handler() {
    unsafe { libc::signal(libc::SIGINT, hear as extern "C" fn(_) as libc::sighandler_t) };
    let folder = Folder::generated("knapsack --instances 30");
    let catalog = Catalog::default().with(knapsack::kind().penalty("impatient", |_, _| Ok(Impatient::default())));
    let [problem, out] = ["problem.toml", "model.json"].map(|name| folder.path(name).display().to_string());
    for call in 1..=2 {
        let arguments = ["branchlearn", "train", &problem, "--out", &out, "--set", "penalty={impatient=1}"];
        assert_eq!((branchlearn::cli::run(arguments, &catalog), HEARD.load(SeqCst)), (130, call));
    }
    unsafe { libc::raise(libc::SIGINT) };
    assert_eq!(HEARD.load(SeqCst), 3);
}
