//! The tables of the report.

use indexmap::IndexMap;
use itertools::Itertools;

use super::table::{Cell, Rank, ReportTable};
use super::words::{plus_minus, signed};
use crate::experiment::measures::{CacheUse, Measures, Status};
use crate::experiment::results::{Results, Sample};
use crate::experiment::statistics::Verdict;

const RANKS: &str = "† marks those that the paired 95% interval does not tell from it.";

/// A column's heading, and how its cells come from a sample.
type Column<'a> = (&'a str, &'a dyn Fn(&Sample<'_>) -> Option<String>);

impl Results {
    /// The tables that have anything to show, of `regret`, `matrix`, `differences`, `summary`, `corrections`, `cache`
    /// and `missing`.
    pub fn tables(&self) -> Vec<ReportTable> {
        let all = [
            self.regret(),
            self.matrix(),
            self.differences(),
            self.summary(),
            self.corrections(),
            self.cache(),
            self.missing(),
        ];
        all.into_iter().filter(|table| !table.rows.is_empty()).collect()
    }

    /// The one of [`tables`](Self::tables) that is called `name`.
    pub fn table(&self, name: &str) -> Option<ReportTable> {
        self.tables().into_iter().find(|table| table.name == name)
    }

    /// Settings against methods, with the longer of the two going down.
    fn regret(&self) -> ReportTable {
        let settings = 0..self.settings.len();
        let cells = settings.clone().map(|setting| ranked(&self.samples(setting))).collect_vec();
        let (header, labels, rows) = if self.settings.len() >= self.methods.len() && !self.keys.is_empty() {
            let rows = self.settings.iter().zip(cells).map(|(setting, cells)| row(&setting.values, cells));
            ([&self.keys[..], &self.methods].concat(), self.keys.len(), rows.collect())
        } else {
            let heading = |setting| if self.keys.is_empty() { "test regret".into() } else { self.describe(setting) };
            let column = |method: usize| cells.iter().map(move |cells| cells[method].clone());
            let rows = self.methods.iter().enumerate().map(|(method, label)| row([label], column(method)));
            (["method".into()].into_iter().chain(settings.map(heading)).collect(), 1, rows.collect())
        };
        let note = format!("{} The lowest of each setting is in bold, and {RANKS}", self.spread());
        ReportTable { name: "regret", title: "Test regret".into(), note, header, labels, rows }
    }

    /// Corrections across and penalties down, for each method and each combination of the other keys.
    fn matrix(&self) -> ReportTable {
        let Some(across) = self.keys.iter().position(|key| key == "correction") else { return ReportTable::default() };
        // The penalty comes last, so that the rows of one matrix are adjacent.
        let others = (0..self.keys.len()).filter(|&key| key != across);
        let (outer, penalty): (Vec<usize>, Vec<usize>) =
            others.partition(|&key| !self.keys[key].starts_with("penalty"));
        let pick = |values: &[String], keys: &[usize]| keys.iter().map(|&key| values[key].clone()).collect_vec();
        let mut matrices = IndexMap::<Vec<String>, IndexMap<Vec<String>, Vec<usize>>>::new();
        for (at, setting) in self.settings.iter().enumerate() {
            let matrix = matrices.entry(pick(&setting.values, &outer)).or_default();
            matrix.entry(pick(&setting.values, &penalty)).or_default().push(at);
        }
        let mut rows = Vec::new();
        for (method, label) in self.methods.iter().enumerate() {
            for (outer, matrix) in &matrices {
                for (penalty, settings) in matrix {
                    let samples = settings.iter().map(|&setting| self.sample(setting, method)).collect_vec();
                    rows.push(row([label].into_iter().chain(outer).chain(penalty), ranked(&samples)));
                }
            }
        }
        let corrections = self.settings.iter().map(|setting| setting.values[across].clone()).unique().collect();
        ReportTable {
            name: "matrix",
            title: "Correction × penalty".into(),
            note: format!(
                "Test regret. {} The best correction for each penalty is in bold, and {RANKS}",
                self.spread()
            ),
            header: [vec!["method".into()], pick(&self.keys, &outer), pick(&self.keys, &penalty), corrections].concat(),
            labels: self.keys.len(),
            rows,
        }
    }

    fn differences(&self) -> ReportTable {
        let mut rows = Vec::new();
        for samples in (0..self.settings.len()).map(|setting| self.samples(setting)) {
            for (method, &baseline) in
                self.baselines.iter().enumerate().filter(|(method, baseline)| method != *baseline)
            {
                let (sample, baseline) = (&samples[method], &samples[baseline]);
                let Some(difference) = sample.minus(baseline) else { continue };
                let margin = difference.interval.map(|[low, high]| (high - low) / 2.0);
                let signed = |number: f64| signed(number, margin);
                let interval = difference.interval.map(|ends| ends.map(signed).join(" to ")).unwrap_or_default();
                let labels = sample.setting.values.iter().map(String::as_str).chain([baseline.method, sample.method]);
                rows.push(row(labels, [difference.verdict().name().into(), signed(difference.mean), interval]));
            }
        }
        let mut note = "A method's test regret less its baseline's, on the same data. It is called better or worse \
                        only if the interval leaves out zero; between equal methods, one in twenty does so by chance."
            .to_owned();
        if self.settings.iter().any(|setting| setting.overlap.is_some()) {
            note += " The splits overlap, so that their standard errors are too small. These intervals are widened \
                     for that, by the correction of Nadeau and Bengio.";
        }
        if self.settings.iter().any(|setting| setting.splits == 1) {
            note += " With one split, an interval covers the choice of test instances and of seeds, but not that of \
                     the training data.";
        }
        let header = self.header(["baseline", "method", "verdict", "difference", "95% interval"]);
        ReportTable {
            name: "differences",
            title: "Paired differences".into(),
            note,
            header,
            labels: self.keys.len() + 2,
            rows,
        }
    }

    fn summary(&self) -> ReportTable {
        let columns: [Column<'_>; 5] = [
            ("test regret", &|sample| Some(regret(sample))),
            ("% of optimum", &shown(|run| run.test.normalized_regret.map(|share| 100.0 * share))),
            ("true optimum", &shown(|run| Some(run.test.mean_optimum))),
            ("seconds", &shown(|run| run.seconds)),
            ("solver calls", &shown(|run| run.solver_calls.map(|calls| calls as f64))),
        ];
        let note = format!("{} Times are of training on one thread, with any choice of settings.", self.spread());
        ReportTable { name: "summary", title: "Regret and cost".into(), note, ..self.listing(&columns) }
    }

    fn corrections(&self) -> ReportTable {
        if self.runs.iter().filter_map(|run| run.status.measures()).all(|run| run.test.corrected_share == 0.0) {
            return ReportTable::default();
        }
        let columns: [Column<'_>; 3] = [
            ("% corrected", &shown(|run| Some(100.0 * run.test.corrected_share))),
            ("lost objective", &shown(|run| Some(run.lost_objective()))),
            ("penalty paid", &shown(|run| Some(run.test.mean_penalty))),
        ];
        let note = format!("How often a test decision was infeasible, and the two parts of regret. {}", self.spread());
        ReportTable { name: "corrections", title: "Corrected decisions".into(), note, ..self.listing(&columns) }
    }

    fn cache(&self) -> ReportTable {
        let share = |part: fn(&CacheUse) -> u64| {
            shown(move |run| {
                let cache = run.cache.as_ref()?;
                Some(100.0 * part(cache) as f64 / cache.picks.iter().sum::<u64>().max(1) as f64)
            })
        };
        let columns: [Column<'_>; 4] = [
            ("solutions", &shown(|run| Some(run.cache.as_ref()?.picks.len() as f64))),
            ("% from the start", &share(|cache| cache.start_picks)),
            ("% most picked", &share(|cache| cache.picks.first().copied().unwrap_or(0))),
            ("% all-zero", &share(|cache| cache.empty_picks)),
        ];
        let note = format!(
            "The solutions in the cache at the end, and the share of all picks that went to those it started with, to \
             the most picked one, and to the all-zero one. {}",
            self.spread()
        );
        ReportTable { name: "cache", title: "The solution cache".into(), note, ..self.listing(&columns) }
    }

    fn missing(&self) -> ReportTable {
        let mut reasons = IndexMap::<(&str, &str), Vec<usize>>::new();
        for run in &self.runs {
            if let Some(reason) = run.status.reason() {
                reasons.entry((run.status.name(), reason)).or_default().push(run.method);
            }
        }
        let line = |((status, reason), methods): ((&str, &str), Vec<usize>)| {
            let labels = methods.iter().unique().map(|&method| &self.methods[method]).join(", ");
            [status.into(), methods.len().to_string(), labels, reason.into()].map(Cell::from).to_vec()
        };
        ReportTable {
            name: "missing",
            title: "Runs without a result".into(),
            note: "They are left out of every mean.".into(),
            header: ["status", "runs", "methods", "reason"].map(String::from).to_vec(),
            labels: 4,
            rows: reasons.into_iter().map(line).collect(),
        }
    }

    fn header<'a>(&self, rest: impl IntoIterator<Item = &'a str>) -> Vec<String> {
        self.keys.iter().cloned().chain(rest.into_iter().map(String::from)).collect()
    }

    /// A row for each setting and method. Rows and columns with nothing in them are left out.
    fn listing(&self, columns: &[Column<'_>]) -> ReportTable {
        let samples = self.all_samples().collect_vec();
        let columns =
            columns.iter().filter(|(_, cell)| samples.iter().any(|sample| cell(sample).is_some())).collect_vec();
        let line = |sample: &Sample<'_>| {
            let cells = columns.iter().map(|(_, cell)| cell(sample)).collect_vec();
            cells
                .iter()
                .any(Option::is_some)
                .then(|| row(labels(sample), cells.into_iter().map(Option::unwrap_or_default)))
        };
        ReportTable {
            header: self.header(["method"].into_iter().chain(columns.iter().map(|(heading, _)| *heading))),
            labels: self.keys.len() + 1,
            rows: samples.iter().filter_map(line).collect(),
            ..ReportTable::default()
        }
    }
}

fn labels<'a>(sample: &Sample<'a>) -> impl Iterator<Item = &'a str> + use<'a> {
    sample.setting.values.iter().map(String::as_str).chain([sample.method])
}

fn row(labels: impl IntoIterator<Item: Into<Cell>>, cells: impl IntoIterator<Item: Into<Cell>>) -> Vec<Cell> {
    labels.into_iter().map(Into::into).chain(cells.into_iter().map(Into::into)).collect()
}

/// The cell for the estimate of `quantity`.
fn shown(quantity: impl Fn(&Measures) -> Option<f64>) -> impl Fn(&Sample<'_>) -> Option<String> {
    move |sample| sample.estimate(&quantity).map(plus_minus)
}

/// A sample's regret, or why it has none.
fn regret(sample: &Sample<'_>) -> String {
    let any = |test: fn(&Status) -> bool| sample.runs.iter().any(|run| test(&run.status));
    match sample.regret().map(plus_minus) {
        Some(regret) if sample.is_whole() => regret,
        Some(regret) => format!("{regret} ({} of {} runs)", sample.measures().count(), sample.runs.len()),
        None if any(|status| matches!(status, Status::Failed(_))) => "failed".into(),
        None if any(|status| *status == Status::Pending) => "pending".into(),
        None => "n/a".into(),
    }
}

/// The regrets of samples that compete. One with runs missing is a mean over other data, and takes no rank.
fn ranked(samples: &[Sample<'_>]) -> Vec<Cell> {
    let mean = |sample: &Sample<'_>| sample.regret().filter(|_| sample.is_whole()).map(|regret| regret.mean);
    let ranked = samples.iter().filter_map(|sample| Some((sample, mean(sample)?))).collect_vec();
    let best = ranked.iter().min_by(|a, b| a.1.total_cmp(&b.1)).filter(|_| ranked.len() > 1);
    let rank = |sample: &Sample<'_>| {
        let (best, lowest) = best?;
        match mean(sample)? == *lowest {
            true => Some(Rank::Best),
            false => (sample.minus(best)?.verdict() != Verdict::Worse).then_some(Rank::Close),
        }
    };
    samples.iter().map(|sample| Cell { text: regret(sample), rank: rank(sample) }).collect()
}
