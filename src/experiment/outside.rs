//! What a program brings to an experiment in place of files: its own learners, and a problem that it holds in memory.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;
use ndarray::{Array1, Array2};

use super::fingerprint;
use crate::data::{Dataset, Rows, Values};
use crate::error::{Error, Result};
use crate::io::{DataSettings, Definition, InMemory, Override, Project, Supplied};
use crate::problems::Catalog;

/// Gives a prediction for each row of features.
pub type Predict = Box<dyn Fn(Array2<f64>) -> Result<Vec<f64>>>;

/// Another tool's regression. A method's table names it under `estimator`.
pub trait Learner: Send + Sync {
    /// Fits the `targets` to the rows of `features`.
    fn fit(&self, features: Array2<f64>, targets: Array1<f64>, seed: u64) -> Result<Predict>;
}

/// One fit for each predicted parameter or, where each element has its own coefficients, for each element.
pub(super) struct Fits(Vec<Vec<Predict>>);

impl Fits {
    pub fn new(learner: &dyn Learner, data: &Dataset, seed: u64) -> Result<Self> {
        let block =
            |block| data.rows(block).into_iter().map(|rows| learner.fit(rows.features, rows.targets, seed)).collect();
        (0..data.layout().blocks().len()).map(block).collect::<Result<_>>().map(Self)
    }

    pub fn values(&self, data: &Dataset) -> Result<Values> {
        let mut values = vec![Vec::new(); data.len()];
        for ((block, fits), predicted) in self.0.iter().enumerate().zip(data.layout().blocks()) {
            let predict = |(rows, predict): (Rows, &Predict)| {
                let count = rows.targets.len();
                let own = if count == 0 { Vec::new() } else { predict(rows.features)? };
                let wrong = || Error::solver(format!("the estimator gave {} predictions for {count} rows", own.len()));
                if own.len() == count { Ok(own.into_iter()) } else { Err(wrong()) }
            };
            let mut groups: Vec<_> = data.rows(block).into_iter().zip(fits).map(predict).collect::<Result<_>>()?;
            for (instance, values) in data.instances().iter().zip(&mut values) {
                let features = &instance.features[block];
                values.push(
                    (0..features.rows().len())
                        .filter_map(|row| groups[predicted.group(features, row)].next())
                        .collect(),
                );
            }
        }
        Ok(Values(values))
    }
}

/// A problem whose data is in memory.
#[doc(hidden)]
pub struct Held {
    /// The problem file, if there is one, and the changes to it.
    pub path: Option<PathBuf>,
    pub overrides: Vec<Override>,
    pub memory: InMemory,
    pub supplied: Supplied,
}

impl Held {
    /// The project, with the experiment's `overrides`.
    pub(super) fn open(&self, overrides: &[Override], catalog: &Catalog) -> Result<Project> {
        let is_held = |key: &str| match key.split('.').next() {
            Some("data") => {
                self.supplied.train.is_some() && !DataSettings::READING.iter().any(|own| key.ends_with(own))
            }
            Some("graph") => self.memory.graph.is_some(),
            Some("program") => self.memory.program.is_some(),
            _ => self.supplied.arrays.iter().any(|array| array == key),
        };
        if let Some(one) = overrides.iter().find(|one| is_held(&one.key)) {
            return Err(Error::input(format!("`{}` comes with the data, so it cannot be set or varied", one.key)));
        }
        let predict = self.supplied.predict.clone().map(|table| Override::new("predict", table));
        let overrides: Vec<Override> =
            self.overrides.iter().cloned().chain(predict).chain(overrides.to_vec()).collect();
        let definition = Definition::compose(self.path.as_deref(), &overrides, &self.memory, catalog)?;
        Project::supplied(definition, Supplied { predict: None, ..self.supplied.clone() })
    }

    /// The hash of what is neither in its settings nor in its data.
    pub(super) fn fingerprint(&self) -> String {
        fingerprint::of(&format!("{:?} {:?}", self.memory.graph, self.memory.program))
    }
}

/// All that a program has brought.
#[derive(Clone, Default)]
pub(super) struct Outside {
    pub learners: IndexMap<String, Arc<dyn Learner>>,
    pub held: Option<Arc<Held>>,
}

impl fmt::Debug for Outside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.learners.keys()).finish_non_exhaustive()
    }
}
