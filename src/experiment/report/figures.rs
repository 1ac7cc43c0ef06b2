//! The plots of the report.

use itertools::Itertools;

use crate::experiment::measures::Point;
use crate::experiment::results::{Results, Sample};
use crate::experiment::statistics::Estimate;
use crate::plot::{Bar, Bars, Chart, Extras, Mark, Series};

/// What the name of every plot's file starts with.
pub(super) const KINDS: [&str; 10] = [
    "regret",
    "regret-time",
    "regret-over-time",
    "learning-curve",
    "solver-calls",
    "picks",
    "picks-by-epoch",
    "elements",
    "hits",
    "hits-by-epoch",
];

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
pub(super) type Trace = Vec<(f64, Estimate)>;

/// Draws the plots of one setting.
pub(super) struct Painter<'a> {
    pub samples: Vec<Sample<'a>>,
    pub title: String,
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
            painter.regret_over_time(),
            painter.learning_curve(),
            painter.solver_calls(),
            painter.picks(),
            painter.elements(),
        ];
        let own = |method| [painter.picks_by_epoch(method), painter.hits(method), painter.hits_by_epoch(method)];
        common.into_iter().chain((0..self.methods.len()).flat_map(own)).flatten().collect()
    }
}

impl Painter<'_> {
    pub fn figure(&self, kind: &str, caption: &str, svg: String) -> Figure {
        Figure { name: format!("{kind}{}", self.suffix), caption: caption.into(), svg }
    }

    /// A chart with a series for each method that has a `trace`. A method has the same colour in all of them.
    pub fn chart(&self, axes: [&str; 2], mark: Mark, trace: impl Fn(&Sample<'_>) -> Trace) -> Option<(Chart, Extras)> {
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

    fn regret_over_time(&self) -> Option<Figure> {
        let periods = Some(&self.samples[0].setting.periods).filter(|periods| periods.len() > 1)?;
        let trace = |sample: &Sample<'_>| {
            let point = |period: usize| {
                let runs = sample.runs.iter().filter(|run| run.split % periods.len() == period);
                let regrets = runs.filter_map(|run| Some(run.status.measures()?.test.mean_regret)).collect_vec();
                Some((period as f64 + 1.0, Estimate::of(&regrets)?))
            };
            (0..periods.len()).filter_map(point).collect()
        };
        let (chart, extras) =
            self.chart(["block of test instances, in order of time", "test regret"], Mark::Line, trace)?;
        let (first, last) = (&periods[0], periods.last()?);
        let caption = format!("The backtest. The first block begins with instance {first}, and the last with {last}.");
        Some(self.figure("regret-over-time", &caption, chart.svg_with(&extras)))
    }
}

/// A `quantity` of the learning curves, at each round that any of them has.
pub(super) fn by_round(sample: &Sample<'_>, quantity: impl Fn(&Point) -> Option<f64>) -> Trace {
    let rounds = sample.measures().flat_map(|run| &run.curve).map(|point| point.round).sorted().dedup();
    let at = |round: usize| {
        let estimate = sample.estimate(|run| quantity(run.curve.iter().rfind(|point| point.round <= round)?));
        Some((round as f64, estimate?))
    };
    rounds.filter_map(at).collect()
}
