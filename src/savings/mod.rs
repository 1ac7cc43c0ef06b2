//! What a model saves against another way to predict, in the units of the objective.

mod baseline;
mod importance;
mod page;
mod words;

use serde_json::{Value, json};

pub use self::baseline::Against;
use self::baseline::file_name;
use self::importance::Importance;
use crate::data::Evaluation;
use crate::error::Result;
use crate::experiment::Difference;
use crate::io::{ModelFile, Need, Part, Project, Selection};
use crate::problem::{Loss, Outcome, Sense};
use crate::workflow::has_seen;

/// How the decisions of a model and of a baseline fare on the same instances.
pub struct Savings {
    sense: Sense,
    /// Whether the model was trained on some of the instances.
    is_seen: bool,
    /// What an instance is called, such as "day".
    noun: &'static str,
    /// What the baseline is called.
    against: String,
    /// The instances, in order of time.
    names: Vec<String>,
    model: Vec<Outcome>,
    baseline: Vec<Outcome>,
    /// The model's regret less the baseline's.
    difference: Difference,
    importance: Vec<Importance>,
    warnings: Vec<String>,
}

impl Savings {
    /// Scores the model in `file` and `against` on `part` of the project's data.
    pub fn measure(project: &Project, file: &ModelFile, against: &Against, part: Part) -> Result<Self> {
        let (model, project) = (project.model(file)?, &against.reading(project)?);
        let Selection { sheets, instances } = project.select(part, Need::Everything)?;
        let instances = sheets.in_time(against.covered(project, &sheets, sheets.whole(instances)?)?)?;
        let loader = &project.loader;
        let data = loader.dataset(&sheets, loader.instances(&sheets, &instances, model.layout())?, model.layout())?;
        let data = data.under(project.task().budget());

        let own = data.outcomes(&model, Loss::PostHoc)?;
        let values = against.values(project, (&sheets, &instances), &data)?;
        let baseline = data.outcomes(&values, Loss::PostHoc).map_err(|error| error.within(against.name()))?;
        let differences: Vec<f64> = own.iter().zip(&baseline).map(|(a, b)| a.regret() - b.regret()).collect();
        let regret = Evaluation::of(&own).mean_regret;
        let names: Vec<String> = instances.iter().map(|&instance| sheets.name(instance)).collect();
        let inputs = project.inputs();
        let without_folders = |text: String| {
            inputs.iter().fold(text, |text, path| text.replace(&*path.to_string_lossy(), &file_name(path)))
        };
        Ok(Self {
            sense: project.task().schema().sense,
            is_seen: part == Part::Train || has_seen(file, &data),
            noun: words::noun(&loader.mapping.keys[0].instance, &names),
            against: against.name(),
            names,
            difference: Difference::over_time(&differences),
            importance: importance::measure(project, (&sheets, &instances), (&data, &model), regret)?,
            model: own,
            baseline,
            warnings: project.warnings().into_iter().map(without_folders).collect(),
        })
    }

    /// What the user should know of the data. The page shows it too.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The saving on each instance.
    fn each(&self) -> impl Iterator<Item = f64> {
        self.baseline.iter().zip(&self.model).map(|(theirs, ours)| theirs.regret() - ours.regret())
    }

    fn mean(&self) -> f64 {
        0.0 - self.difference.mean
    }

    fn interval(&self) -> Option<[f64; 2]> {
        self.difference.interval.map(|[low, high]| [0.0 - high, 0.0 - low])
    }

    /// The figures of the page.
    pub fn to_json(&self) -> Value {
        let [model, baseline] = [&self.model, &self.baseline].map(|own| Evaluation::of(own).to_json(self.sense));
        let importance = self.importance.iter().map(|own| (own.feature.clone(), json!(own.rise)));
        let each =
            self.names.iter().zip(self.each()).map(|(name, saving)| json!({ "instance": name, "saving": saving }));
        json!({
            "against": self.against,
            "instances": self.names.len(),
            "mean_saving": self.mean(),
            "interval": self.interval(),
            "total_saving": self.mean() * self.names.len() as f64,
            "verdict": self.difference.verdict().name(),
            "model": model,
            "baseline": baseline,
            "importance": Value::Object(importance.collect()),
            "savings": Value::Array(each.collect()),
        })
    }
}
