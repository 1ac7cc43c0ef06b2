//! From a project's data to a trained model and its file.

use serde_json::{Value, json};
use xxhash_rust::xxh3::xxh3_64;

use crate::budget::Budget;
use crate::data::{Dataset, Evaluation, Instance};
use crate::error::{Error, ErrorKind, Result};
use crate::formats::{ModelFile, Source};
use crate::io::{Files, Need, Part, Project, Splits, load_predictions};
use crate::model::Model;
use crate::train::{Hook, Run, Trained};

/// The note in a model file with a hash of the last training instance.
const LAST_SEEN: &str = "last_seen";

/// A model's mean regret on the training, validation and test data, where that is known.
pub type Regrets = [Option<f64>; 3];

/// Loads all parts of the data, or says that there was no time to.
pub fn load(project: &Project) -> Result<Splits> {
    project.load().map_err(|error| match error.kind() {
        ErrorKind::TimeLimit => Error::new(error.kind(), "the time limit passed before the data was read"),
        _ => error,
    })
}

/// Trains on `splits` as the project's settings say, starting from `init` if it is given.
pub fn fit(
    project: &Project,
    splits: &Splits,
    init: Option<&ModelFile>,
    budget: &Budget,
    hook: Option<Hook<'_>>,
) -> Result<Trained> {
    let init = init.map(|file| file.start(splits.train.layout())).transpose()?;
    let run = Run::on(&splits.train.under(budget)).validated(splits.valid.as_ref()).starting_from(init);
    let trained =
        project.training().run(hook.into_iter().fold(run, Run::watched)).map_err(|error| project.locate(error))?;
    project.loader.warn(trained.warnings.clone());
    Ok(trained)
}

/// The model with how it came about. It has no time in it, so that the same run gives the same file.
pub fn model_file(project: &Project, splits: &Splits, trained: &Trained, regrets: Regrets) -> ModelFile {
    let (mut file, settings) = (ModelFile::new(&trained.model), &project.definition.settings);
    let problem = json!({ "kind": settings.kind, "correction": settings.correction, "penalty": settings.penalty });
    file.notes.insert("problem".into(), problem);
    file.notes.insert(LAST_SEEN.into(), splits.train.instances().last().map(|own| fingerprint(own)).into());
    if let Value::Object(summary) = summary(trained, regrets) {
        file.notes.extend(summary.into_iter().filter(|(_, value)| !value.is_null()));
    }
    file
}

/// Whether `data` has the last instance that the model in `file` was trained on, and so probably more of them.
pub(crate) fn has_seen(file: &ModelFile, data: &Dataset) -> bool {
    file.notes.get(LAST_SEEN).is_some_and(|seen| data.instances().iter().any(|own| *seen == fingerprint(own)))
}

fn fingerprint(instance: &Instance) -> String {
    let numbers = instance.truth.iter().flatten().chain(instance.features.iter().flat_map(|own| own.values()));
    format!("{:016x}", xxh3_64(&numbers.flat_map(|own| own.to_le_bytes()).collect::<Vec<u8>>()))
}

/// Scores the predictions in `files` on `part`. They may cover other instances too.
pub fn evaluate_predictions(project: &Project, files: &Files<Source>, part: Part) -> Result<Evaluation> {
    let (data, values) = load_predictions(&project.loader, files, project.select(part, Need::Truth)?)?;
    data.under(project.task().budget()).evaluate(&values).map_err(|error| project.locate(error))
}

/// What a run of training did, and the regrets that it reached.
pub(crate) fn summary(trained: &Trained, [train, valid, test]: Regrets) -> Value {
    let mut summary = json!({
        "method": trained.settings.method.name(),
        "train_regret": train,
        "valid_regret": valid,
        "test_regret": test,
        "stop_reason": trained.stop_reason,
    });
    if let Model::Stack(stack) = &trained.model {
        summary["made_of"] = stack.summary().into();
    }
    if trained.only_start {
        summary["only_start"] = true.into();
    }
    let counts = match trained.search.zip(trained.history.last()) {
        Some((search, last)) => json!({ "passes": last.round, "steps": trained.history.len() - 1, "search": search }),
        None => json!(trained.effort),
    };
    counts.as_object().into_iter().flatten().for_each(|(key, count)| summary[key] = count.clone());
    summary["settings"] = json!(trained.settings.table());
    summary
}
