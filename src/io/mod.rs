//! From a problem file to data sets.
//!
//! A [`Project`] is a problem file that has been checked against its kind of problem. It loads the file's tables as
//! [`Dataset`](crate::Dataset)s, and matches a [`ModelFile`] to them. It neither trains nor decides.
//!
//! ```
//! use branchlearn::io::{ModelFile, Override, Project};
//! use branchlearn::{problems::Catalog, train};
//!
//! let path = "problems/knapsack-weights.toml".as_ref();
//! let project = Project::open(path, &[Override::new("train.method", "ridge")], &Catalog::default())?;
//! let data = project.load()?;
//! let saved = ModelFile::new(&train(&data.train, project.training())?.model).to_json();
//!
//! let model = project.model(&ModelFile::parse(&saved, "model.json".as_ref())?)?;
//! assert!(data.test.expect("the example has test data").evaluate(&model)?.mean_regret > 0.0);
//! # Ok::<(), branchlearn::Error>(())
//! ```

mod arrays;
mod definition;
mod encoder;
mod fields;
mod gaps;
mod loader;
mod mapping;
mod order;
mod pool;
mod predictions;
mod project;
mod recipe;
mod settings;
mod sheet;
mod sheets;

#[doc(hidden)]
pub use self::{
    arrays::array_elements,
    definition::{Definition, InMemory},
    project::Supplied,
    settings::{Files, PredictSettings},
};
pub(crate) use loader::{Loader, Need, Selection};
pub(crate) use pool::Pool;
pub use pool::{HeldOut, Splits};
pub(crate) use predictions::{load_predictions, predicted_heading};
pub use project::{Part, Project};
pub(crate) use settings::Settings;

pub use crate::formats::program::{parse_program, read_program};
pub use crate::formats::{ModelFile, Override};
pub(crate) use predictions::{predictions_for, predictions_in};
pub(crate) use settings::DataSettings;
pub(crate) use sheets::Sheets;
