//! Charts as SVG.

use plotters::prelude::*;

use crate::error::one_line;

/// The palette of Okabe and Ito, which readers with any colour vision can tell apart.
const COLOURS: [RGBColor; 8] = [
    RGBColor(0, 114, 178),
    RGBColor(213, 94, 0),
    RGBColor(0, 158, 115),
    RGBColor(204, 121, 167),
    RGBColor(230, 159, 0),
    RGBColor(86, 180, 233),
    RGBColor(0, 0, 0),
    RGBColor(140, 140, 140),
];
const WIDTH: u32 = 640;
const HEIGHT: u32 = 380;
const LEGEND_ROW: i32 = 20;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Line,
    Dots,
}

pub(crate) struct Series {
    pub label: String,
    pub mark: Mark,
    pub points: Vec<(f64, f64)>,
}

#[derive(Default)]
pub(crate) struct Chart {
    pub title: String,
    pub x_label: String,
    pub y_label: String,
    pub series: Vec<Series>,
}

/// `number` to about `digits` significant digits, for people to read.
pub(crate) fn rounded(number: f64, digits: usize) -> String {
    match number.abs() {
        0.0 => "0".into(),
        size if (1e-4..1e9).contains(&size) => {
            format!("{number:.*}", (digits as i32 - 1 - size.log10().floor() as i32).max(0) as usize)
        }
        _ => format!("{number:.*e}", digits - 1),
    }
}

/// An axis's tick, without trailing zeros.
fn tick(number: &f64) -> String {
    let text = rounded(*number, 7);
    let (digits, exponent) = text.split_at(text.find('e').unwrap_or(text.len()));
    if digits.contains('.') { digits.trim_end_matches('0').trim_end_matches('.').to_owned() + exponent } else { text }
}

/// The range of `values`, with a margin.
fn span(values: impl Iterator<Item = f64>, margin: f64) -> std::ops::Range<f64> {
    let (low, high) =
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)));
    let (low, high) = if low <= high { (low, high) } else { (0.0, 1.0) };
    // Ticks need a range that is more than rounding.
    let margin = if high - low > 1e-9 * high.abs() {
        margin * (high - low)
    } else if high == 0.0 {
        1.0
    } else {
        0.1 * high.abs()
    };
    low - margin..high + margin
}

impl Chart {
    /// The chart, with its legend below. Points that are not finite are left out.
    pub fn svg(&self) -> String {
        let mut svg = String::new();
        self.draw(&mut svg).expect("drawing to memory");
        svg
    }

    fn draw(&self, svg: &mut String) -> Result<(), Box<dyn std::error::Error>> {
        let finite = |series: &Series| -> Vec<(f64, f64)> {
            series.points.iter().copied().filter(|(x, y)| x.is_finite() && y.is_finite()).collect()
        };
        let points = || self.series.iter().flat_map(finite);
        let root = SVGBackend::with_string(svg, (WIDTH, HEIGHT + (LEGEND_ROW as usize * self.series.len()) as u32 + 8))
            .into_drawing_area();
        root.fill(&WHITE)?;
        let (plot, legend) = root.split_vertically(HEIGHT);
        let font = |size: u32| ("sans-serif", size).into_font();
        let mut chart = ChartBuilder::on(&plot)
            .caption(one_line(&self.title), font(21))
            .margin(12)
            .margin_right(28)
            .x_label_area_size(46)
            .y_label_area_size(76)
            .build_cartesian_2d(span(points().map(|point| point.0), 0.02), span(points().map(|point| point.1), 0.05))?;
        chart
            .configure_mesh()
            .x_labels(7)
            .y_labels(7)
            .max_light_lines(0)
            .bold_line_style(RGBColor(230, 230, 230))
            .label_style(font(16))
            .x_label_formatter(&tick)
            .y_label_formatter(&tick)
            .x_desc(one_line(&self.x_label))
            .y_desc(one_line(&self.y_label))
            .draw()?;
        for (index, series) in self.series.iter().enumerate() {
            let (colour, row) = (COLOURS[index % COLOURS.len()], LEGEND_ROW * index as i32 + LEGEND_ROW / 2);
            if series.mark == Mark::Line {
                chart.draw_series(LineSeries::new(finite(series), colour.stroke_width(2)))?;
                legend.draw(&PathElement::new([(78, row), (98, row)], colour.stroke_width(3)))?;
            } else {
                chart.draw_series(finite(series).into_iter().map(|point| Circle::new(point, 5, colour.filled())))?;
                legend.draw(&Circle::new((88, row), 5, colour.filled()))?;
            }
            legend.draw(&Text::new(one_line(&series.label), (106, row - 6), font(17)))?;
        }
        Ok(root.present()?)
    }
}
