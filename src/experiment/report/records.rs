//! The results with all their digits, for other programs: as JSON and as CSV.

use itertools::Itertools;
use serde_json::{Map, Value, json};

use crate::experiment::measures::Measures;
use crate::experiment::results::{Results, Run, Sample, Setting};
use crate::formats::CsvWriter;

/// A row, as each column's heading and value.
pub(super) type Record = Map<String, Value>;

type Quantity = fn(&Measures) -> Option<f64>;

const QUANTITIES: [(&str, Quantity); 9] = [
    ("test_regret", |run| Some(run.test.mean_regret)),
    ("normalized_regret", |run| run.test.normalized_regret),
    ("mean_optimum", |run| Some(run.test.mean_optimum)),
    ("corrected_share", |run| Some(run.test.corrected_share)),
    ("lost_objective", |run| Some(run.lost_objective())),
    ("penalty_paid", |run| Some(run.test.mean_penalty)),
    ("train_regret", |run| run.train_regret),
    ("seconds", |run| run.seconds),
    ("solver_calls", |run| run.solver_calls.map(|calls| calls as f64)),
];

impl Results {
    /// The rows of `results.csv`, `summary.csv` and `differences.csv`, under `results`, `summary` and `differences`.
    pub fn to_json(&self) -> Value {
        json!({
            "results": self.run_records(),
            "summary": self.summary_records(),
            "differences": self.difference_records(),
        })
    }

    pub(super) fn run_records(&self) -> Vec<Record> {
        let record = |run: &Run| {
            let measures = run.status.measures();
            let mut record = self.naming(run);
            record.insert("status".into(), run.status.name().into());
            record.extend(QUANTITIES.map(|(name, quantity)| (name.into(), measures.and_then(quantity).into())));
            let stop_reason = measures.and_then(|measures| measures.stop_reason);
            extended(record, json!({ "stop_reason": stop_reason, "reason": run.status.reason() }))
        };
        self.runs.iter().map(record).collect()
    }

    pub(super) fn curve_records(&self) -> Vec<Record> {
        let points = |run: &Run| {
            let curve = run.status.measures().into_iter().flat_map(|measures| &measures.curve);
            curve.map(|point| extended(self.naming(run), json!(point))).collect_vec()
        };
        self.runs.iter().flat_map(points).collect()
    }

    pub(super) fn summary_records(&self) -> Vec<Record> {
        let record = |sample: Sample<'_>| {
            let own = json!({ "method": sample.method, "runs": sample.measures().count() });
            let mut record = extended(self.values(sample.setting), own);
            for (name, quantity) in QUANTITIES {
                let estimate = sample.estimate(quantity);
                record.insert(name.into(), estimate.map(|estimate| estimate.mean).into());
                record.insert(format!("{name}_se"), estimate.and_then(|estimate| estimate.error).into());
            }
            record
        };
        self.all_samples().map(record).collect()
    }

    /// Every method against every other.
    pub(super) fn difference_records(&self) -> Vec<Record> {
        let record = |pair: Vec<&Sample<'_>>| {
            let difference = pair[0].minus(pair[1])?;
            let own = json!({
                "method": pair[0].method,
                "baseline": pair[1].method,
                "difference": difference.mean,
                "low": difference.interval.map(|ends| ends[0]),
                "high": difference.interval.map(|ends| ends[1]),
                "verdict": difference.verdict().name(),
                "splits_overlap": pair[0].setting.overlap.is_some(),
            });
            Some(extended(self.values(pair[0].setting), own))
        };
        let of_setting = |setting| self.samples(setting).iter().permutations(2).filter_map(record).collect_vec();
        (0..self.settings.len()).flat_map(of_setting).collect()
    }

    fn values(&self, setting: &Setting) -> Record {
        // A number stays one, unless that would change how it reads.
        let value = |text: &String| {
            let number = text.parse::<serde_json::Number>().ok().filter(|number| number.to_string() == *text);
            number.map_or(text.as_str().into(), Value::Number)
        };
        self.keys.iter().cloned().zip(setting.values.iter().map(value)).collect()
    }

    /// The columns that say which run a row is about.
    fn naming(&self, run: &Run) -> Record {
        let own =
            json!({ "problem": run.problem, "split": run.split, "method": self.methods[run.method], "seed": run.seed });
        extended(extended(Record::new(), own), self.values(&self.settings[run.setting]).into())
    }
}

fn extended(mut record: Record, more: Value) -> Record {
    if let Value::Object(more) = more {
        record.extend(more);
    }
    record
}

/// `records`, which all have the same columns. Without any the file is empty.
pub(super) fn csv(records: &[Record]) -> Vec<u8> {
    let Some(first) = records.first() else { return Vec::new() };
    let mut csv = CsvWriter::new(first.keys());
    for record in records {
        for value in record.values() {
            match value {
                Value::String(text) => csv.text(text),
                _ if value.is_null() || value.is_f64() => csv.maybe(value.as_f64()),
                _ => csv.text(&value.to_string()),
            }
        }
        csv.end_row();
    }
    csv.finish()
}
