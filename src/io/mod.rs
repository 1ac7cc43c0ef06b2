//! Problem files, tables and model files.

mod dates;
mod decisions;
mod draft;
mod features;
mod frame;
mod graph_file;
mod header;
mod model_file;
mod number;
mod order;
mod output;
mod predictions;
mod project;
mod quotes;
mod records;
mod settings;
mod sheet;
mod table;
mod text;
mod toml_file;

pub use decisions::Decisions;
pub use frame::{Frame, Frames, Series, array_elements};
pub use model_file::{ModelFile, Weights};
pub use order::{Order, Rule};
pub use output::Output;
pub(crate) use project::summary;
pub use project::{HeldOut, Part, Pool, Project, Request, Splits};
pub use records::Regrets;
pub use settings::{DataSettings, Files, PredictSettings, Settings};
pub use toml_file::Override;
pub(crate) use toml_file::TomlFile;

pub(crate) use draft::{Draft, draft};
pub(crate) use graph_file::GraphFile;
pub(crate) use header::same_heading;
pub(crate) use output::{CsvWriter, create_folder, write_file};
pub(crate) use records::{history_csv, record_files};
pub(crate) use table::Table;
pub(crate) use text::read_text;
