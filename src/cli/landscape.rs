//! `landscape`.

use std::cell::LazyCell;
use std::path::PathBuf;

use clap::Args;
use itertools::Itertools;
use serde_json::{Value, json};

use super::console::table;
use super::context::{Context, ProblemArgs};
use crate::error::{Error, Result};
use crate::exact::{Landscape, Move, Stretch, landscape};
use crate::formats::{CsvWriter, Output};
use crate::io::{ModelFile, Part};
use crate::message::rounded;
use crate::model::ModelLine;
use crate::piecewise::{Interval, Piece};
use crate::plot::{Chart, Mark, Series};
use crate::problem::Loss;

/// Points across a plot: about two for each pixel.
const SAMPLES: usize = 1200;

#[derive(Args)]
pub(super) struct Show {
    #[command(flatten)]
    problem: ProblemArgs,
    /// The model whose other coefficients are held
    #[arg(long)]
    model: PathBuf,
    /// The coefficient: PARAMETER.FEATURE, PARAMETER.intercept or, per element, PARAMETER.ELEMENT.FEATURE
    #[arg(long, value_name = "NAME")]
    coefficient: String,
    /// The part of the data
    #[arg(long, default_value = "train", value_name = "PART")]
    on: Part,
    /// Write a plot (.svg) or the pieces (.csv, .json)
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// The plot's left end [default: so that the current value and the minimum show]
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    from: Option<f64>,
    /// The plot's right end
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    to: Option<f64>,
}

impl Show {
    pub fn run(&self, context: &Context<'_>) -> Result<()> {
        let project = context.open(&self.problem, [])?;
        let format =
            self.out.as_ref().map(|path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        if format.as_ref().is_some_and(|format| !["svg", "csv", "json"].contains(&format.as_str())) {
            return Err(Error::input("--out must end in .svg, .csv or .json"));
        }
        let inputs: Vec<PathBuf> = project.inputs().into_iter().chain([self.model.clone()]).collect();
        let output = self.out.as_ref().map(|path| Output::new(path, &inputs)).transpose()?;
        let model = project.model(&ModelFile::read(&self.model)?)?;
        let line = ModelLine::coordinate(model.head()?, model.head()?.layout().find(&self.coefficient)?);
        let data = model.head_data(&project.load_part(self.on, model.layout())?)?;
        context.console.warnings(&project);

        let landscape = landscape(&data, &line, Loss::PostHoc)?;
        let pieces = landscape.pieces();
        let stretches = LazyCell::new(|| landscape.stretches());
        let point = |point: Move| json!({ "value": point.gamma, "mean_regret": point.loss });
        let mut summary = json!({
            "coefficient": self.coefficient,
            "instances": landscape.instances,
            "pieces": pieces.len(),
            "current": point(landscape.current),
            "best": point(landscape.best),
        });
        if context.console.json || format.as_deref() == Some("json") {
            summary["curve"] = stretches.iter().map(stretch_json).collect();
        }
        match (output, format.as_deref()) {
            (Some(output), Some("svg")) => output.write(self.chart(&landscape, &pieces)?.svg().as_bytes())?,
            (Some(output), Some("csv")) => output.write(&csv(&landscape, &stretches))?,
            (Some(output), _) => output.write(format!("{summary:#}\n").as_bytes())?,
            (None, _) => {}
        }
        context.console.result(&summary, || {
            let row = |name: &str, point: Move| vec![name.to_owned(), rounded(point.gamma, 6), rounded(point.loss, 6)];
            let rows = [
                vec![String::new(), self.coefficient.clone(), "mean regret".into()],
                row("current", landscape.current),
                row("minimum", landscape.best),
            ];
            format!(
                "{}\n\n{} pieces over {} {} instances.",
                table(rows, 1),
                pieces.len(),
                landscape.instances,
                self.on.name()
            )
        })
    }

    fn chart(&self, landscape: &Landscape, pieces: &[Piece]) -> Result<Chart> {
        let Landscape { current, best, .. } = *landscape;
        // The breakpoints nearest the two marks: those far out would squeeze the rest into a line.
        let (low, high) = (current.gamma.min(best.gamma), current.gamma.max(best.gamma));
        let distances =
            pieces.iter().skip(1).map(|piece| (low - piece.interval.start).max(piece.interval.start - high));
        let outside = distances.filter(|&distance| distance > 0.0).sorted_by(f64::total_cmp).collect_vec();
        let margin = outside.get(outside.len() * 2 / 5).map_or(0.0, |distance| 1.2 * distance).max(0.2 * (high - low));
        let margin = if margin > 0.0 { margin } else { high.abs().max(1.0) };
        let window = Interval::new(self.from.unwrap_or(low - margin), self.to.unwrap_or(high + margin));
        if window.is_empty() || !window.is_bounded() {
            return Err(Error::input("--from must be below --to, and both finite"));
        }

        let even =
            (0..=SAMPLES).map(|sample| window.start + (window.end - window.start) * sample as f64 / SAMPLES as f64);
        let marks = [current.gamma, best.gamma].into_iter().filter(|&gamma| window.contains(gamma));
        let gammas = even.chain(marks).sorted_by(f64::total_cmp).collect_vec();
        let curve = gammas.iter().copied().zip(landscape.means_at(&gammas)).collect();
        let dot = |name: &str, point: Move| Series {
            label: format!("{name}: {} at {}", rounded(point.loss, 5), rounded(point.gamma, 5)),
            mark: Mark::Dots,
            points: window.contains(point.gamma).then_some((point.gamma, point.loss)).into_iter().collect(),
        };
        Ok(Chart {
            title: format!("Post-hoc regret on {} {} instances", landscape.instances, self.on.name()),
            x_label: self.coefficient.clone(),
            y_label: "mean regret".into(),
            series: vec![
                Series { label: "exact loss".into(), mark: Mark::Line, points: curve },
                dot("current", current),
                dot("minimum", best),
            ],
        })
    }
}

/// JSON has no infinity, so an unbounded end is null.
fn stretch_json(stretch: &Stretch) -> Value {
    let Stretch { interval, shape, losses } = stretch;
    json!({ "from": interval.start, "to": interval.end, "shape": shape, "regret_from": losses[0], "regret_to": losses[1] })
}

fn csv(landscape: &Landscape, stretches: &[Stretch]) -> Vec<u8> {
    let mut csv = CsvWriter::new(["from", "to", "shape", "regret_from", "regret_to", "current", "minimum"]);
    for Stretch { interval, shape, losses } in stretches {
        [interval.start, interval.end].into_iter().for_each(|end| csv.number(end));
        csv.text(shape);
        losses.iter().for_each(|&loss| csv.number(loss));
        [landscape.current, landscape.best]
            .into_iter()
            .for_each(|mark| csv.maybe((interval.start..interval.end).contains(&mark.gamma).then_some(mark.gamma)));
        csv.end_row();
    }
    csv.finish()
}
