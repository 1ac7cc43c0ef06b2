//! The plots of the report.

use itertools::Itertools;

use crate::experiment::measures::{Point, SIMILARITY_BINS};
use crate::experiment::results::{Results, Sample};
use crate::experiment::statistics::Estimate;
use crate::plot::{Bar, Bars, Chart, Extras, Mark, Series};

/// What the name of every plot's file starts with.
pub(super) const KINDS: [&str; 7] =
    ["regret", "regret-time", "learning-curve", "solver-calls", "picks", "elements", "hits"];

/// A plot of the report.
#[derive(Clone, Debug)]
pub struct Figure {
    /// Its file's name, without `.svg`.
    pub name: String,
    /// What it shows.
    pub caption: String,
    /// The plot.
    pub svg: String,
}

/// A method's points, each with its estimate.
type Trace = Vec<(f64, Estimate)>;

/// Draws the plots of one setting.
struct Painter<'a> {
    samples: Vec<Sample<'a>>,
    title: String,
    /// What sets this setting's files apart.
    suffix: String,
}

impl Results {
    /// The plots of setting number `setting` that have anything to show.
    pub fn figures(&self, setting: usize) -> Vec<Figure> {
        let suffix = if self.settings.len() > 1 { format!("-{}", setting + 1) } else { String::new() };
        let painter = Painter { samples: self.samples(setting), title: self.describe(setting), suffix };
        let common = [
            painter.regret(),
            painter.regret_against_time(),
            painter.learning_curve(),
            painter.solver_calls(),
            painter.picks(),
            painter.elements(),
        ];
        common.into_iter().chain((0..self.methods.len()).map(|method| painter.hits(method))).flatten().collect()
    }
}

impl Painter<'_> {
    fn figure(&self, kind: &str, caption: &str, svg: String) -> Figure {
        Figure { name: format!("{kind}{}", self.suffix), caption: caption.into(), svg }
    }

    /// A chart with a series for each method that has a `trace`. A method has the same colour in all of them.
    fn chart(&self, axes: [&str; 2], mark: Mark, trace: impl Fn(&Sample<'_>) -> Trace) -> Option<(Chart, Extras)> {
        let [x_label, y_label] = axes.map(String::from);
        let mut chart = Chart { title: self.title.clone(), x_label, y_label, series: Vec::new() };
        let mut extras = Extras::default();
        for (method, sample) in self.samples.iter().enumerate() {
            let trace = trace(sample);
            if !trace.is_empty() {
                let points = trace.iter().map(|(x, y)| (*x, y.mean)).collect();
                chart.series.push(Series { label: sample.method.into(), mark, points });
                extras.errors.push(trace.iter().map(|(_, y)| y.error.unwrap_or(0.0)).collect());
                extras.styles.push(method);
            }
        }
        (!chart.series.is_empty()).then_some((chart, extras))
    }

    fn regret(&self) -> Option<Figure> {
        let bar = |sample: &Sample<'_>| {
            let (regret, penalty) = (sample.regret()?, sample.estimate(|run| Some(run.test.mean_penalty))?.mean);
            Some(Bar { label: sample.method.into(), parts: vec![regret.mean - penalty, penalty], error: regret.error })
        };
        let bars = self.samples.iter().filter_map(bar).collect_vec();
        let (legend, caption) = match bars.iter().any(|bar| bar.parts[1] > 0.0) {
            true => (vec!["lost objective", "penalty"], "Test regret in its two parts, with its standard error."),
            false => (Vec::new(), "Test regret, with its standard error."),
        };
        let bars = Bars { title: self.title.clone(), x_label: "test regret".into(), legend, bars };
        (!bars.bars.is_empty()).then(|| self.figure("regret", caption, bars.svg()))
    }

    fn regret_against_time(&self) -> Option<Figure> {
        let trace = |sample: &Sample<'_>| {
            let seconds = sample.estimate(|run| run.seconds).map(|seconds| seconds.mean);
            seconds.zip(sample.regret()).into_iter().collect()
        };
        let (chart, extras) = self.chart(["seconds of training", "test regret"], Mark::Dots, trace)?;
        let caption = "Regret against time on one thread. Lower and further left is better.";
        Some(self.figure("regret-time", caption, chart.svg_with(&Extras { log_x: true, ..extras })))
    }

    fn learning_curve(&self) -> Option<Figure> {
        let trace = |sample: &Sample<'_>| by_round(sample, |point| Some(point.test_regret));
        let (chart, extras) = self.chart(["pass or epoch", "test regret"], Mark::Line, trace)?;
        let caption = "Learning curves, with their standard errors. A run that has ended keeps its last value.";
        Some(self.figure("learning-curve", caption, chart.svg_with(&extras)))
    }

    fn solver_calls(&self) -> Option<Figure> {
        self.samples.iter().flat_map(Sample::measures).find(|run| run.cache.is_some())?;
        let trace = |sample: &Sample<'_>| by_round(sample, |point| point.solver_calls.map(|calls| calls as f64));
        let (chart, extras) = self.chart(["epoch", "solver calls so far"], Mark::Line, trace)?;
        Some(self.figure(
            "solver-calls",
            "Solver calls for gradients, in the run that was kept.",
            chart.svg_with(&extras),
        ))
    }

    fn picks(&self) -> Option<Figure> {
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

    fn elements(&self) -> Option<Figure> {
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

    fn hits(&self, method: usize) -> Option<Figure> {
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
            title: [sample.method, &self.title].iter().filter(|part| !part.is_empty()).join(", "),
            x_label: "% of look-ups".into(),
            legend: vec!["the solver's solution", "one with the same weights", "another"],
            bars: SIMILARITY_BINS.iter().enumerate().rev().filter_map(bar).collect(),
        };
        let caption = "Hits by cosine similarity: what the cache gave, with the look-ups of all runs in brackets.";
        (!bars.bars.is_empty()).then(|| {
            let figure = self.figure("hits", caption, bars.svg());
            Figure { name: format!("{}-{}", figure.name, method + 1), ..figure }
        })
    }
}

/// A `quantity` of the learning curves, at each round that any of them has.
fn by_round(sample: &Sample<'_>, quantity: impl Fn(&Point) -> Option<f64>) -> Trace {
    let rounds = sample.measures().flat_map(|run| &run.curve).map(|point| point.round).sorted().dedup();
    let at = |round: usize| {
        let estimate = sample.estimate(|run| quantity(run.curve.iter().rfind(|point| point.round <= round)?));
        Some((round as f64, estimate?))
    };
    rounds.filter_map(at).collect()
}
