//! Hashes that tell whether a stored run is still the one asked for, and whether splits share data.

use std::path::Path;

use rustc_hash::FxHashSet;
use serde::Serialize;
use xxhash_rust::xxh3::{Xxh3, xxh3_128};

use super::case::Loaded;
use crate::error::{Error, Place, Result};

/// The hash of `value`, as text. It is the same on every machine.
pub(super) fn of(value: &impl Serialize) -> String {
    format!("{:032x}", xxh3_128(&serde_json::to_vec(value).expect("settings have only text for keys")))
}

pub(super) fn of_file(path: &Path) -> Result<String> {
    let bytes =
        std::fs::read(path).map_err(|error| Error::input(format!("cannot read it: {error}")).at(Place::file(path)))?;
    Ok(format!("{:032x}", xxh3_128(&bytes)))
}

/// The hash of a case as it was read. Where its files are, and columns that it does not use, make no difference.
pub(super) fn of_case(loaded: &Loaded) -> Result<String> {
    let mut data = Xxh3::new();
    for (part, instances) in loaded.parts() {
        data.update(part.as_bytes());
        for instance in instances.instances() {
            data.update(instance.name.as_bytes());
            instance.truth.iter().for_each(|values| add(&mut data, values));
            for features in &instance.features {
                for (row, values) in features.rows().enumerate() {
                    data.update(&(features.owner(row) as u64).to_le_bytes());
                    add(&mut data, values);
                }
            }
        }
    }
    let (files, mut settings) = (&loaded.project.definition.files, loaded.project.definition.settings.clone());
    (settings.data, settings.train) = Default::default();
    for (key, path) in files {
        settings.problem.insert(key.clone(), of_file(path)?.into());
    }
    loaded.case.held.iter().for_each(|held| data.update(held.fingerprint().as_bytes()));
    Ok(of(&(format!("{:032x}", data.digest128()), settings)))
}

/// A hash for each row of features with its true value. Files may name, and even group, the same rows differently.
pub(super) fn of_rows(loaded: &Loaded) -> FxHashSet<u64> {
    let position = loaded.train.layout().parameters()[0];
    let instances = loaded.parts().flat_map(|(_, data)| data.instances());
    let rows = instances.flat_map(|instance| instance.features[0].rows().zip(&instance.truth[position]));
    let mut hasher = Xxh3::new();
    let hash = |(features, &truth): (&[f64], &f64)| {
        hasher.reset();
        add(&mut hasher, features);
        add(&mut hasher, &[truth]);
        hasher.digest()
    };
    rows.map(hash).collect()
}

fn add(hasher: &mut Xxh3, numbers: &[f64]) {
    hasher.update(&(numbers.len() as u64).to_le_bytes());
    numbers.iter().for_each(|number| hasher.update(&number.to_le_bytes()));
}
