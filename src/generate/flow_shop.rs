//! Flow shop data.

use rand_chacha::ChaCha8Rng;

use super::Folder;
use super::shape::Shape;
use crate::error::Result;

/// The job and the machine in each row of an instance.
pub(super) fn rows(jobs: usize) -> Vec<Vec<String>> {
    itertools::iproduct!(0..jobs, 1..=2).map(|(job, machine)| vec![job.to_string(), machine.to_string()]).collect()
}

pub(super) fn generate(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let names = rows(shape.size.unwrap_or(10) as usize);
    folder.fill_with_prices(shape, None, &["job", "machine"], &names, "time", random)
}
