//! Files as text.

use std::io::Read;
use std::path::Path;

use crate::error::{Error, Place, Result};
use crate::limits;

/// The text of the file at `path`: UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let place = || Place::file(path);
    let unreadable = |error: std::io::Error| Error::input(format!("cannot read it: {error}")).at(place());
    let file = std::fs::File::open(path).map_err(unreadable)?;
    let within_limit =
        |size: usize| limits::check(size, limits::FILE_BYTES, "bytes in a file").map_err(|error| error.at(place()));
    let size = file.metadata().map_err(unreadable)?.len() as usize;
    within_limit(size)?;
    // A pipe does not know its size.
    let mut bytes = Vec::with_capacity(size + 1);
    within_limit(file.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?)?;

    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    match text.find(if malformed { '\u{fffd}' } else { '\0' }) {
        Some(at) => {
            Err(Error::input("this is not UTF-8 text; save the file as UTF-8 (from a spreadsheet: as CSV UTF-8)")
                .at(place().line(line_at(&text, at))))
        }
        None => Ok(text.into_owned()),
    }
}

/// The number of the line that holds byte `at`, whatever the line endings.
pub(super) fn line_at(text: &str, at: usize) -> usize {
    let bytes = text.as_bytes();
    let ends_line =
        |&index: &usize| bytes[index] == b'\n' || (bytes[index] == b'\r' && bytes.get(index + 1) != Some(&b'\n'));
    1 + (0..at.min(bytes.len())).filter(ends_line).count()
}
