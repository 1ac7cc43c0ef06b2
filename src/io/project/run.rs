//! From a project's data to a trained model and its file: the path that every front end takes.

use serde_json::{Value, json};

use super::{Project, Splits};
use crate::budget::Budget;
use crate::error::Result;
use crate::exact::Dataset;
use crate::history::Monitor;
use crate::io::{ModelFile, Regrets};
use crate::method::{Method, Training};
use crate::model::Predictor;
use crate::training::{Options, Trained, train_with};

impl Splits {
    /// The mean regret of `model` on each part, as far as `budget` reaches.
    pub fn regrets(&self, model: &dyn Predictor, budget: &Budget) -> Result<Regrets> {
        let regret = |data: Option<&Dataset>| match data.map(|data| data.under(budget).evaluate(model)) {
            Some(Err(error)) if error.is_stop() => Ok(None),
            evaluation => Ok(evaluation.transpose()?.map(|evaluation| evaluation.mean_regret)),
        };
        let test = regret(self.test.as_ref())?;
        Ok([regret(Some(&self.train))?, regret(self.valid.as_ref())?, test])
    }
}

impl Project {
    /// The project with at `most` so many passes, rounds or epochs, as its method counts them.
    pub(crate) fn capped(mut self, most: Option<u32>) -> Self {
        let (train, Some(most)) = (&mut self.settings.train, most) else { return self };
        let counts_epochs =
            Training { max_epochs: Some(0), ..Training::of(train.method) }.relevant().max_epochs.is_some();
        *if counts_epochs { &mut train.max_epochs } else { &mut train.passes } = Some(most as usize);
        self.file.overridden.push(if counts_epochs { "train.max_epochs" } else { "train.passes" }.into());
        self
    }

    /// Trains on `splits` as the settings say, starting from `init` if it is given.
    pub fn train(&self, splits: &Splits, init: Option<&ModelFile>, monitor: Monitor<'_>) -> Result<Trained> {
        let init = init.map(|file| file.start(splits.train.layout())).transpose()?;
        let options = Options { valid: splits.valid.as_ref(), init, monitor };
        let trained = train_with(&splits.train, &self.settings.train, options).map_err(|error| self.locate(error))?;
        let asked = json!(self.settings.train);
        let given = asked.as_object().into_iter().flat_map(|asked| asked.keys().map(String::as_str));
        let given = given.filter(|key| self.file.overrides(&format!("train.{key}")));
        self.warn(Training::unused(&trained.settings.method.to_string(), &[&trained.settings], given));
        self.warn(trained.warning());
        Ok(trained)
    }

    /// The model with how it came about. It has no time in it, so that the same run gives the same file.
    pub fn model_file(&self, trained: &Trained, regrets: Regrets) -> ModelFile {
        let (mut file, settings) = (ModelFile::new(&trained.model), &self.settings);
        let problem = json!({ "kind": settings.kind, "correction": settings.correction, "penalty": settings.penalty });
        file.notes.insert("problem".into(), problem);
        if let Value::Object(summary) = summary(trained, regrets) {
            file.notes.extend(summary.into_iter().filter(|(_, value)| !value.is_null()));
        }
        file
    }
}

/// What a run of training did, and the regrets that it reached.
pub(crate) fn summary(trained: &Trained, [train, valid, test]: Regrets) -> Value {
    let mut summary = json!({
        "method": trained.settings.method,
        "train_regret": train,
        "valid_regret": valid,
        "test_regret": test,
        "stop_reason": trained.stop_reason,
    });
    if trained.only_start {
        summary["only_start"] = true.into();
    }
    let counts = match (trained.effort, trained.history.last()) {
        (Some(effort), _) => json!(effort),
        (None, Some(last)) => {
            let search = if trained.settings.method == Method::BlS { "window" } else { "whole-line" };
            json!({ "passes": last.round, "steps": trained.history.len() - 1, "search": search })
        }
        (None, None) => json!({}),
    };
    counts.as_object().into_iter().flatten().for_each(|(key, count)| summary[key] = count.clone());
    summary["settings"] = json!(trained.settings);
    summary
}
