//! The trait that a method implements, and the handle by which it is named.

use std::fmt;

use serde::Serialize;
use serde::de::DeserializeOwned;
use toml::Table;

use super::Run;
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::keyed;
use crate::model::Model;

/// A way to train. Its fields are its settings: keys of a problem file's `[train]` table, each with a default.
pub trait Trainer: Default + Serialize + DeserializeOwned {
    /// Its name in problem files and reports.
    const NAME: &str;
    /// A line for the command's help.
    const ABOUT: &str = "";
    /// Whether the user may give it a model to [start](Run::start) from.
    const TAKES_START: bool = true;

    /// Fails on a setting that is out of range, by [`Error::setting`] with the field's name.
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// Why it cannot train on `_data`, if it cannot.
    fn obstacle(_data: &Dataset) -> Option<String> {
        None
    }

    /// Trains a model, and leaves in `self` the settings that would give it again.
    ///
    /// When time is up, any work on the run's data fails. Pass that error on, and the result is the last model that
    /// was [recorded](Run::record).
    fn train(&mut self, run: &mut Run<'_>) -> Result<Model>;
}

/// A [`Trainer`] under its name.
#[derive(Clone, Copy)]
pub struct Method {
    pub(super) name: &'static str,
    pub(crate) about: &'static str,
    pub(super) takes_start: bool,
    pub(super) obstacle: fn(&Dataset) -> Option<String>,
    pub(crate) keys: fn() -> Vec<String>,
    pub(super) check: fn(&Table) -> Result<()>,
    /// Leaves the settings that it used in the table.
    pub(super) train: fn(&mut Table, &mut Run<'_>) -> Result<Model>,
    /// Whether it is this crate's code.
    pub(crate) built_in: bool,
}

impl Method {
    /// The method that `T` implements.
    pub const fn of<T: Trainer>() -> Self {
        Self {
            name: T::NAME,
            about: T::ABOUT,
            takes_start: T::TAKES_START,
            obstacle: T::obstacle,
            keys: keyed::keys::<T>,
            check: |settings| configured::<T>(settings).map(drop),
            train: |settings, run| {
                let mut trainer = configured::<T>(settings).map_err(|error| error.nested("train"))?;
                let model = trainer.train(run);
                *settings = Table::try_from(trainer).unwrap_or_default();
                model
            },
            built_in: false,
        }
    }

    /// Its name in problem files.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Whether `key` is one of its settings.
    pub fn takes(self, key: &str) -> bool {
        (self.keys)().iter().any(|own| own == key)
    }
}

/// The trainer with those of `settings` that are its own.
fn configured<T: Trainer>(settings: &Table) -> Result<T> {
    let mut all = Table::try_from(T::default()).unwrap_or_default();
    let (keys, mut trainer) = (keyed::keys::<T>(), T::default());
    // One at a time, since an error in a flattened field would not know its key.
    for (key, value) in settings.iter().filter(|(key, _)| keys.contains(key)) {
        all.insert(key.clone(), value.clone());
        trainer = keyed::read(all.clone()).map_err(|error: Error| error.under(key))?;
    }
    trainer.check().map(|()| trainer)
}

impl PartialEq for Method {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl fmt::Debug for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name)
    }
}
