//! Flow shop data.

use rand_chacha::ChaCha8Rng;

use super::{Folder, Request};
use crate::error::Result;

/// The job and the machine in each row of an instance.
pub(super) fn rows(jobs: usize) -> Vec<Vec<String>> {
    itertools::iproduct!(0..jobs, 1..=2).map(|(job, machine)| vec![job.to_string(), machine.to_string()]).collect()
}

pub(super) fn generate(request: &Request, random: &mut ChaCha8Rng) -> Result<Folder> {
    let (mut folder, names) = (Folder::new("flow-shop"), rows(request.size.unwrap_or(10) as usize));
    folder.fill_with_prices(request, None, &["job", "machine"], &names, "time", random)?;
    Ok(folder)
}
