//! A run's history and its cache's records, as CSV.

use itertools::Itertools;

use crate::formats::CsvWriter;
use crate::train::{Agreement, CacheRecords, Step};
use crate::workflow::Regrets;

/// A row for each step, with its `regrets`.
pub(crate) fn history_csv(history: &[Step], regrets: &[Regrets]) -> Vec<u8> {
    let counts = ["solver_calls", "lookups", "inferences"];
    let headings =
        ["round", "coefficient", "seconds", "loss", "valid_loss", "train_regret", "valid_regret", "test_regret"];
    let mut csv = CsvWriter::new(headings.into_iter().chain(counts));
    for (step, regrets) in history.iter().zip(regrets) {
        csv.number(step.round as f64);
        csv.text(step.coefficient.as_deref().unwrap_or(""));
        [Some(step.seconds), step.loss, step.valid_loss]
            .into_iter()
            .chain(*regrets)
            .for_each(|number| csv.maybe(number));
        [step.solver_calls, step.lookups, step.inferences]
            .into_iter()
            .for_each(|count| csv.maybe(count.map(|count| count as f64)));
        csv.end_row();
    }
    csv.finish()
}

/// The files `solutions.csv`, `picks.csv`, `elements.csv` and `lookups.csv`.
pub(crate) fn record_files(records: &CacheRecords) -> [(&'static str, Vec<u8>); 4] {
    let mut solutions = CsvWriter::new(["solution", "region", "epoch", "elements"]);
    for (number, solution) in records.solutions.iter().enumerate() {
        [number, solution.region, solution.epoch].into_iter().for_each(|count| solutions.number(count as f64));
        let entry = |&(element, amount): &(usize, f64)| {
            if amount == 1.0 { element.to_string() } else { format!("{element}:{amount}") }
        };
        solutions.text(&solution.entries.iter().map(entry).join(" "));
        solutions.end_row();
    }
    let mut picks = CsvWriter::new(["solution", "epoch", "call", "picks"]);
    for row in &records.picks {
        [row.solution, row.epoch, row.call, row.count as usize]
            .into_iter()
            .for_each(|count| picks.number(count as f64));
        picks.end_row();
    }
    let mut elements = CsvWriter::new(["element", "true_share", "predicted_share"]);
    for (element, share) in records.elements.iter().enumerate() {
        [element as f64, share.truly, share.predicted].into_iter().for_each(|number| elements.number(number));
        elements.end_row();
    }
    let mut lookups = CsvWriter::new(["epoch", "similarity", "solver"]);
    for lookup in &records.lookups {
        [lookup.epoch as f64, lookup.similarity].into_iter().for_each(|number| lookups.number(number));
        lookups.text(match lookup.agreement {
            Agreement::Same => "same",
            Agreement::SameWeights => "same-weights",
            Agreement::Other => "other",
        });
        lookups.end_row();
    }
    [("solutions.csv", solutions), ("picks.csv", picks), ("elements.csv", elements), ("lookups.csv", lookups)]
        .map(|(name, csv)| (name, csv.finish()))
}
