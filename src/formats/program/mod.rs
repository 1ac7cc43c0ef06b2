//! LP and MPS files. Whatever a [`Program`] cannot express is an error with its line.

mod draft;
mod lp;
mod lp_tokens;
mod mps;

use std::path::Path;

use super::text::read_text;
use crate::error::{Error, Place, Result};
use crate::limits;
use crate::lp::Program;

/// Reads the LP or MPS file at `path`.
pub fn read_program(path: &Path) -> Result<Program> {
    parse_program(&read_text(path)?, path)
}

/// Reads `text` in the format that the extension of `file` names: CPLEX's LP format, or MPS, free or fixed.
pub fn parse_program(text: &str, file: &Path) -> Result<Program> {
    let parse = match file.extension().map(|extension| extension.to_ascii_lowercase()) {
        Some(extension) if extension == "lp" => lp::parse,
        Some(extension) if extension == "mps" => mps::parse,
        _ => return Err(Error::input("the name of a program's file must end in .lp or .mps").at(Place::file(file))),
    };
    limits::check(text.len(), limits::PROGRAM_BYTES, "bytes in a program")
        .map_err(|error| error.at(Place::file(file)))?;
    // A line may end as on any system.
    parse(&text.replace("\r\n", "\n").replace('\r', "\n"))
        .map_err(|fault| Error::input(fault.message).at(Place::file(file).line(fault.line)))
}
