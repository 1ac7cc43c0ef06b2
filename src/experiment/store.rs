//! Finished runs on disk: a file each, named by the hash of all that the run depends on.
//!
//! Each file is written in one step, so that a kill loses only the runs under way, and shards need no lock.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::measures::Status;
use crate::error::Result;
use crate::formats::{Output, create_folder, write_file};

/// The version of a run's file. It is part of each run's name too, so that no version replaces another's files.
pub(super) const FORMAT: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Stored<S> {
    format: u32,
    status: S,
}

pub(super) struct Store(PathBuf);

impl Store {
    /// The store in the output folder `out`, which is made and checked to be writable.
    pub fn open(out: &Path) -> Result<Self> {
        let store = Self(out.join("runs"));
        create_folder(&store.0)?;
        Output::new(&store.path("run"), &[])?;
        Ok(store)
    }

    /// The run called `name`. One whose file is damaged, or of another format, is not there, and so is run again.
    pub fn get(&self, name: &str) -> Option<Status> {
        let stored: Stored<Status> = serde_json::from_slice(&std::fs::read(self.path(name)).ok()?).ok()?;
        (stored.format == FORMAT).then_some(stored.status)
    }

    pub fn put(&self, name: &str, status: &Status) -> Result<()> {
        write_file(&self.path(name), &serde_json::to_vec(&Stored { format: FORMAT, status }).expect("plain data"))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.join(format!("{name}.json"))
    }
}
