//! The plots of what the solution cache did.

use itertools::Itertools;

use super::figures::{Figure, Painter, Trace, by_round};
use crate::experiment::measures::{EpochPicks, SIMILARITY_BINS};
use crate::experiment::results::Sample;
use crate::plot::{Bar, Bars, Chart, Extras, Mark, Series};

const AGREEMENTS: [&str; 3] = ["the solver's solution", "one with the same weights", "another"];

impl Painter<'_> {
    pub fn solver_calls(&self) -> Option<Figure> {
        self.samples.iter().flat_map(Sample::measures).find(|run| run.cache.is_some())?;
        let trace = |sample: &Sample<'_>| by_round(sample, |point| point.solver_calls.map(|calls| calls as f64));
        let (chart, extras) = self.chart(["epoch", "solver calls so far"], Mark::Line, trace)?;
        Some(self.figure(
            "solver-calls",
            "Solver calls for gradients, in the run that was kept.",
            chart.svg_with(&extras),
        ))
    }

    pub fn picks(&self) -> Option<Figure> {
        let trace = |sample: &Sample<'_>| {
            let most = sample.measures().filter_map(|run| Some(run.cache.as_ref()?.picks.len())).max().unwrap_or(0);
            // The axis is logarithmic, so ranks may thin out.
            let ranks = std::iter::successors(Some(1), |&rank| (rank < most).then(|| most.min(rank + 1 + rank / 4)));
            let point = |rank: usize| {
                let share = sample.estimate(|run| {
                    let picks = &run.cache.as_ref()?.picks;
                    Some(100.0 * picks.iter().take(rank).sum::<u64>() as f64 / picks.iter().sum::<u64>().max(1) as f64)
                });
                Some((rank as f64, share?))
            };
            ranks.filter_map(point).collect()
        };
        let (chart, extras) =
            self.chart(["cached solutions, most picked first", "% of all picks"], Mark::Line, trace)?;
        let caption = "Picks per solution, added up. A curve that starts high rests on few solutions.";
        Some(self.figure("picks", caption, chart.svg_with(&Extras { log_x: true, ..extras })))
    }

    pub fn elements(&self) -> Option<Figure> {
        let shares = |sample: &Sample<'_>, truly: bool| -> Trace {
            let share = |element: usize| {
                let share = sample.estimate(|run| {
                    let share = run.cache.as_ref()?.elements.get(element)?;
                    Some(100.0 * if truly { share.truly } else { share.predicted })
                });
                Some((element as f64 + 1.0, share?))
            };
            (0..).map_while(share).collect()
        };
        let axes = ["item or edge, in order", "% of decisions that take it"];
        let (mut chart, extras) = self.chart(axes, Mark::Line, |sample| shares(sample, false))?;
        let truth = shares(&self.samples[extras.styles[0]], true).into_iter().map(|(x, y)| (x, y.mean)).collect();
        chart.series.push(Series { label: "true optima".into(), mark: Mark::Reference, points: truth });
        let caption =
            "Item frequencies on the training data, in each trained model's decisions and in the true optima.";
        Some(self.figure("elements", caption, chart.svg_with(&Extras { errors: Vec::new(), ..extras })))
    }

    pub fn hits(&self, method: usize) -> Option<Figure> {
        let sample = &self.samples[method];
        let bar = |(bin, start): (usize, &f64)| {
            let count =
                |kind: usize| sample.measures().filter_map(|run| Some(run.cache.as_ref()?.hits.get(bin)?[kind])).sum();
            let counts: [u64; 3] = [0, 1, 2].map(count);
            let (total, end) = (counts.iter().sum::<u64>(), SIMILARITY_BINS.get(bin + 1).unwrap_or(&1.0));
            let parts = counts.map(|count| 100.0 * count as f64 / total as f64).to_vec();
            (total > 0).then(|| Bar { label: format!("{start} to {end} ({total})"), parts, error: None })
        };
        let bars = Bars {
            title: self.title_of(method),
            x_label: "% of look-ups".into(),
            legend: AGREEMENTS.to_vec(),
            bars: SIMILARITY_BINS.iter().enumerate().rev().filter_map(bar).collect(),
        };
        let caption = "Hits by cosine similarity: what the cache gave, with the look-ups of all runs in brackets.";
        (!bars.bars.is_empty()).then(|| self.figure_of(method, "hits", caption, bars.svg()))
    }

    pub fn hits_by_epoch(&self, method: usize) -> Option<Figure> {
        let runs =
            self.samples[method].measures().filter_map(|run| Some(&run.cache.as_ref()?.hits_by_epoch)).collect_vec();
        let epochs = runs.iter().map(|run| run.len()).max().filter(|&epochs| epochs > 0)?;
        let series = |(kind, label): (usize, &str)| {
            let point = |epoch: usize| {
                let counts = || runs.iter().filter_map(|run| run.get(epoch));
                let share = counts().map(|own| own[kind]).sum::<u64>() as f64 / counts().flatten().sum::<u64>() as f64;
                (epoch as f64 + 1.0, 100.0 * share)
            };
            Series { label: label.into(), mark: Mark::Line, points: (0..epochs).map(point).collect() }
        };
        let series = AGREEMENTS.into_iter().enumerate().map(series).collect();
        let chart =
            Chart { title: self.title_of(method), x_label: "epoch".into(), y_label: "% of look-ups".into(), series };
        Some(self.figure_of(method, "hits-by-epoch", "Hits by epoch: what the cache gave, over all runs.", chart.svg()))
    }

    pub fn picks_by_epoch(&self, method: usize) -> Option<Figure> {
        let epochs = &self.samples[method].measures().find_map(|run| run.cache.as_ref())?.picks_by_epoch;
        let has_two = epochs.iter().any(|own| own.call == 2);
        let series = |EpochPicks { epoch, call, curve }: &EpochPicks| {
            let all = curve.last().map_or(1, |last| last.1) as f64;
            let points = curve.iter().map(|&(first, picks)| (first as f64, 100.0 * picks as f64 / all)).collect();
            let label = if has_two { format!("epoch {epoch}, call {call}") } else { format!("epoch {epoch}") };
            Series { label, mark: Mark::Line, points }
        };
        let [x_label, y_label] = ["cached solutions, oldest first", "% of the epoch's picks"].map(String::from);
        let chart =
            Chart { title: self.title_of(method), x_label, y_label, series: epochs.iter().map(series).collect() };
        let caption = "Picks by epoch in the first run, added up. A curve rises at the solutions that were picked.";
        (!epochs.is_empty()).then(|| self.figure_of(method, "picks-by-epoch", caption, chart.svg()))
    }

    fn title_of(&self, method: usize) -> String {
        [self.samples[method].method, &self.title].iter().filter(|part| !part.is_empty()).join(", ")
    }

    /// A figure of which each method has its own.
    fn figure_of(&self, method: usize, kind: &str, caption: &str, svg: String) -> Figure {
        let figure = self.figure(kind, caption, svg);
        Figure { name: format!("{}-{}", figure.name, method + 1), ..figure }
    }
}
