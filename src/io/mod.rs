//! Problem files, tables and model files.

mod decisions;
mod draft;
mod features;
mod graph_file;
mod model_file;
mod number;
mod output;
mod predictions;
mod project;
mod records;
mod settings;
mod sheet;
mod table;
mod text;
mod toml_file;

pub use decisions::Decisions;
pub use model_file::ModelFile;
pub use output::Output;
pub use project::{Part, Pool, Project, Splits};
pub use settings::{DataSettings, Files, PredictSettings, Settings};
pub use toml_file::Override;
pub(crate) use toml_file::TomlFile;

pub(crate) use draft::{Draft, draft};
pub(crate) use graph_file::GraphFile;
pub(crate) use output::{CsvWriter, create_folder, write_file};
pub(crate) use records::{Regrets, history_csv, record_files};
pub(crate) use table::{Table, same_heading};
pub(crate) use text::read_text;
