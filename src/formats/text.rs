//! Files as text.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8};

use crate::error::{Error, Place, Result};
use crate::limits;

/// The text of the file at `path`: UTF-8, or UTF-16 with a byte-order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    decode(&read_bytes(path, open(path)?)?, UTF_8, "save the file as UTF-8", path)
}

fn unreadable(path: &Path, error: std::io::Error) -> Error {
    Error::input(format!("cannot read it: {error}")).at(Place::file(path))
}

pub(super) fn within_limit(path: &Path, size: usize) -> Result<()> {
    limits::check(size, limits::FILE_BYTES, "bytes in a file").map_err(|error| error.at(Place::file(path)))
}

pub(super) fn open(path: &Path) -> Result<File> {
    let file = File::open(path).map_err(|error| unreadable(path, error))?;
    within_limit(path, file.metadata().map_err(|error| unreadable(path, error))?.len() as usize).map(|()| file)
}

/// All that `reader` gives of the file at `path`. A pipe or a compressed file does not know its size beforehand.
pub(super) fn read_bytes(path: &Path, reader: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity(path.metadata().map_or(0, |own| own.len() as usize) + 1);
    let size = reader.take(limits::FILE_BYTES as u64 + 1).read_to_end(&mut bytes);
    within_limit(path, size.map_err(|error| unreadable(path, error))?).map(|()| bytes)
}

pub(super) fn decode(bytes: &[u8], encoding: &'static Encoding, advice: &str, path: &Path) -> Result<String> {
    let (text, _, malformed) = encoding.decode(bytes);
    match text.find(if malformed { '\u{fffd}' } else { '\0' }) {
        Some(at) => Err(Error::input(format!("this is not {} text; {advice}", encoding.name()))
            .at(Place::file(path).line(line_at(&text, at)))),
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
