//! The files that are read and written: tables, graphs, programs, TOML and models.

mod cells;
mod columns;
mod date_parts;
pub(crate) mod dates;
mod frame;
mod graph_file;
mod header;
mod model_entry;
mod model_file;
pub(crate) mod number;
mod output;
pub(crate) mod program;
mod quotes;
mod rows;
mod table_file;
mod text;
mod toml_file;
mod workbook;

pub(crate) use cells::Cells;
pub(crate) use columns::Columns;
pub use frame::{Frame, Series, Source};
pub(crate) use graph_file::GraphFile;
pub(crate) use header::{Column, same_heading};
pub use model_file::{ModelFile, Weights};
pub use output::Output;
pub(crate) use output::{CsvWriter, create_folder, write_file};
pub use table_file::Dialect;
pub(crate) use table_file::encoding;
pub(crate) use text::read_text;
pub use toml_file::Override;
pub(crate) use toml_file::TomlFile;
