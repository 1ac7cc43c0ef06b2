//! Charts as SVG.

use std::ops::Range;

use plotters::coord::Shift;
use plotters::coord::ranged1d::{DefaultFormatting, KeyPointHint};
use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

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
const GRID: RGBColor = RGBColor(230, 230, 230);
/// Narrow enough for a phone, or one column of a paper.
const WIDTH: u32 = 480;
const HEIGHT: u32 = 310;
const ROW: u32 = 22;
/// About how wide a character of a label is, and how many fit on a line.
const CHARACTER: u32 = 8;
const LINE: usize = 52;

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
type Drawn = Result<(), Box<dyn std::error::Error>>;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Line,
    Dots,
    /// A heavy grey line, for what the others should be near.
    Reference,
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

/// What a chart of measurements has beside its points.
#[derive(Default)]
pub(crate) struct Extras {
    pub log_x: bool,
    /// For each series, each point's standard error.
    pub errors: Vec<Vec<f64>>,
    /// For each series, the number of its colour and shape. By default, its position.
    pub styles: Vec<usize>,
}

/// Stacked bars that lie on their side.
pub(crate) struct Bars {
    pub title: String,
    pub x_label: String,
    /// The names of each bar's parts.
    pub legend: Vec<&'static str>,
    pub bars: Vec<Bar>,
}

pub(crate) struct Bar {
    pub label: String,
    pub parts: Vec<f64>,
    /// The standard error of their sum.
    pub error: Option<f64>,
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
fn span(values: impl Iterator<Item = f64>, margin: f64) -> Range<f64> {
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

/// An axis that is linear or logarithmic. On the second kind, `range` is that of the logarithms.
struct Axis {
    range: Range<f64>,
    log: bool,
    /// Whether its values are counts, so that no tick stands between two.
    whole: bool,
}

impl Ranged for Axis {
    type FormatOption = DefaultFormatting;
    type ValueType = f64;

    fn map(&self, value: &f64, limit: (i32, i32)) -> i32 {
        RangedCoordf64::from(self.range.clone()).map(&if self.log { value.log10() } else { *value }, limit)
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        let (range, most) = (self.range(), hint.max_num_points());
        let powers = self.range.start.floor() as i32..=self.range.end.ceil() as i32;
        let multiples = |factors: &[f64]| -> Vec<f64> {
            let all = itertools::iproduct!(powers.clone(), factors).map(|(power, factor)| factor * 10_f64.powi(power));
            all.filter(|value| range.contains(value)).collect()
        };
        let choices: &[&[f64]] = if self.log { &[&[1.0], &[1.0, 3.0], &[1.0, 2.0, 5.0]] } else { &[] };
        match choices.iter().map(|factors| multiples(factors)).find(|ticks| ticks.len() >= 3) {
            Some(ticks) => ticks.iter().copied().step_by(ticks.len().div_ceil(most.max(1))).collect(),
            None => {
                let ticks = RangedCoordf64::from(range).key_points(hint).into_iter();
                ticks.filter(|tick| !self.whole || (tick - tick.round()).abs() < 1e-9).collect()
            }
        }
    }

    fn range(&self) -> Range<f64> {
        if self.log { 10_f64.powf(self.range.start)..10_f64.powf(self.range.end) } else { self.range.clone() }
    }
}

fn font(size: u32) -> FontDesc<'static> {
    ("sans-serif", size).into_font()
}

/// `text` on one line, with its middle left out if it is longer than `most` characters.
fn fitted(text: &str, most: usize) -> String {
    // XML has no way to write these two.
    let mut characters: Vec<char> = one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars().collect();
    if characters.len() > most {
        characters.splice(most / 2..characters.len() - (most - 1) / 2, ['…']);
    }
    characters.into_iter().collect()
}

/// What a series looks like. Past the last colour, dots turn hollow and lines dashed.
#[derive(Clone, Copy)]
struct Look {
    mark: Mark,
    style: usize,
}

impl Look {
    fn colour(self) -> RGBColor {
        if self.mark == Mark::Reference { RGBColor(110, 110, 110) } else { COLOURS[self.style % COLOURS.len()] }
    }

    /// Draws `points`, which are in pixels.
    fn draw(self, area: &Area<'_>, points: Vec<(i32, i32)>) -> Drawn {
        let (colour, round) = (self.colour(), (self.style / COLOURS.len()) as i32);
        match self.mark {
            Mark::Dots => {
                let style = if round == 0 { colour.filled() } else { colour.stroke_width(2) };
                points
                    .into_iter()
                    .try_for_each(|point| area.draw(&Circle::new(point, 5 + 2 * (round - 1).clamp(0, 2), style)))?
            }
            Mark::Reference => area.draw(&PathElement::new(points, colour.mix(0.6).stroke_width(5)))?,
            Mark::Line if round == 0 => area.draw(&PathElement::new(points, colour.stroke_width(2)))?,
            Mark::Line => area.draw(&plotters::element::DashedPathElement::new(
                points,
                (8 / round).max(2),
                4,
                colour.stroke_width(2),
            ))?,
        }
        Ok(())
    }
}

/// An SVG with a title, a plot `height` high that `draw` fills, and a legend below.
fn canvas(
    title: &str,
    height: u32,
    legend: &[(&str, Look)],
    draw: impl FnOnce(&Area<'_>, &Area<'_>) -> Drawn,
) -> String {
    let longest = legend.iter().map(|(label, _)| label.chars().count().min(LINE)).max().unwrap_or(0) as u32;
    let columns = ((WIDTH - 20) / (48 + CHARACTER * longest)).max(1);
    let (top, rows) = (if title.is_empty() { 0 } else { ROW + 4 }, (legend.len() as u32).div_ceil(columns));
    let mut svg = String::new();
    let fill = |svg: &mut String| -> Drawn {
        let root = SVGBackend::with_string(svg, (WIDTH, top + height + ROW * rows + 4)).into_drawing_area();
        root.fill(&WHITE)?;
        if !title.is_empty() {
            let centred = font(19).color(&BLACK).pos(Pos::new(HPos::Center, VPos::Center));
            root.draw(&Text::new(fitted(title, LINE + 8), (WIDTH as i32 / 2, 15), centred))?;
        }
        draw(&root, &root.clone().shrink((0, top), (WIDTH, height)))?;
        for (place, (label, look)) in (0..).zip(legend) {
            let x = (20 + place % columns * ((WIDTH - 20) / columns)) as i32;
            let y = (top + height + place / columns * ROW + ROW / 2) as i32;
            look.draw(&root, if look.mark == Mark::Dots { vec![(x + 11, y)] } else { vec![(x, y), (x + 22, y)] })?;
            let left = font(18).color(&BLACK).pos(Pos::new(HPos::Left, VPos::Center));
            root.draw(&Text::new(fitted(label, LINE), (x + 29, y), left))?;
        }
        Ok(root.present()?)
    };
    fill(&mut svg).expect("drawing to memory");
    svg
}

impl Chart {
    /// The chart, with its legend below. Points that are not finite are left out.
    pub fn svg(&self) -> String {
        self.svg_with(&Extras::default())
    }

    /// As [`svg`](Self::svg). Errors show as whiskers on dots, and as bands around lines.
    pub fn svg_with(&self, extras: &Extras) -> String {
        let look = |at: usize| Look { mark: self.series[at].mark, style: extras.styles.get(at).copied().unwrap_or(at) };
        let legend: Vec<_> =
            self.series.iter().enumerate().map(|(at, series)| (series.label.as_str(), look(at))).collect();
        let place = |x: f64| if extras.log_x { x.log10() } else { x };
        // Each point as its x, y and error.
        let finite = |(at, series): (usize, &Series)| -> Vec<[f64; 3]> {
            let errors = extras.errors.get(at).into_iter().flatten().copied().chain(std::iter::repeat(0.0));
            let points = series.points.iter().zip(errors).map(|(&(x, y), error)| [x, y, error]);
            points.filter(|&[x, y, error]| place(x).is_finite() && (y.abs() + error).is_finite()).collect()
        };
        let series: Vec<Vec<[f64; 3]>> = self.series.iter().enumerate().map(finite).collect();
        let points = || series.iter().flatten();
        let x_axis = Axis {
            range: span(points().map(|&[x, ..]| place(x)), 0.04),
            log: extras.log_x,
            whole: points().all(|[x, ..]| x.fract() == 0.0),
        };
        let y_range = span(points().flat_map(|[_, y, error]| [y - error, y + error]), 0.05);
        let widest = RangedCoordf64::from(y_range.clone()).key_points(7).iter().map(|y| tick(y).len() as u32).max();

        canvas(&self.title, HEIGHT, &legend, |root, area| {
            let mut chart = ChartBuilder::on(area)
                .margin(8)
                .margin_right(24)
                .x_label_area_size(46)
                .y_label_area_size(34 + CHARACTER * widest.unwrap_or(1))
                .build_cartesian_2d(x_axis, y_range)?;
            chart
                .configure_mesh()
                .x_labels(6)
                .y_labels(7)
                .max_light_lines(0)
                .bold_line_style(GRID)
                .label_style(font(18))
                .x_label_formatter(&tick)
                .y_label_formatter(&tick)
                .x_desc(fitted(&self.x_label, LINE))
                .y_desc(fitted(&self.y_label, LINE))
                .draw()?;
            // `side` is the number of errors to go up by.
            let pixel = |&[x, y, error]: &[f64; 3], side: f64| chart.backend_coord(&(x, y + side * error));
            for (points, (_, look)) in
                series.iter().zip(&legend).filter(|(points, _)| points.iter().any(|point| point[2] > 0.0))
            {
                if look.mark == Mark::Dots {
                    let whisker = |point| {
                        PathElement::new([pixel(point, -1.0), pixel(point, 1.0)], look.colour().stroke_width(2))
                    };
                    points.iter().try_for_each(|point| root.draw(&whisker(point)))?;
                } else {
                    let (upper, lower) =
                        (points.iter().map(|point| pixel(point, 1.0)), points.iter().map(|point| pixel(point, -1.0)));
                    root.draw(&Polygon::new(upper.chain(lower.rev()).collect::<Vec<_>>(), look.colour().mix(0.15)))?;
                }
            }
            let mut looks = series.iter().zip(&legend);
            looks.try_for_each(|(points, (_, look))| {
                look.draw(root, points.iter().map(|point| pixel(point, 0.0)).collect())
            })
        })
    }
}

impl Bars {
    /// The chart, with the first bar on top.
    pub fn svg(&self) -> String {
        let look = |style: usize| Look { mark: Mark::Dots, style };
        let legend: Vec<_> = self.legend.iter().enumerate().map(|(part, &name)| (name, look(part))).collect();
        let labels: Vec<String> = self.bars.iter().map(|bar| fitted(&bar.label, LINE * 3 / 5)).collect();
        let longest = labels.iter().map(|label| label.chars().count() as u32).max().unwrap_or(0);
        let ends = self.bars.iter().map(|bar| bar.parts.iter().sum::<f64>() + bar.error.unwrap_or(0.0));
        let end = span(ends.chain([0.0]).filter(|end| end.is_finite()), 0.02).end;
        let count = self.bars.len() as u32;

        canvas(&self.title, 62 + (ROW + 4) * count, &legend, |root, area| {
            let mut chart = ChartBuilder::on(area)
                .margin(8)
                .margin_left(16 + CHARACTER * longest)
                .margin_right(24)
                .x_label_area_size(46)
                .build_cartesian_2d(0.0..end, f64::from(count)..0.0)?;
            chart
                .configure_mesh()
                .disable_y_mesh()
                .x_labels(5)
                .max_light_lines(0)
                .bold_line_style(GRID)
                .label_style(font(18))
                .x_label_formatter(&tick)
                .x_desc(&self.x_label)
                .draw()?;
            for (row, (bar, label)) in (0..count).zip(self.bars.iter().zip(labels)) {
                let pixel = |x: f64, down: f64| chart.backend_coord(&(x.clamp(0.0, end), f64::from(row) + down));
                let mut sum = 0.0;
                for (part, size) in bar.parts.iter().enumerate().filter(|(_, size)| **size > 0.0) {
                    root.draw(&Rectangle::new(
                        [pixel(sum, 0.15), pixel(sum + size, 0.85)],
                        look(part).colour().filled(),
                    ))?;
                    sum += size;
                }
                if let Some(error) = bar.error {
                    root.draw(&PathElement::new(
                        [pixel(sum - error, 0.5), pixel(sum + error, 0.5)],
                        BLACK.stroke_width(2),
                    ))?;
                }
                let (x, y) = pixel(0.0, 0.5);
                root.draw(&Text::new(
                    label,
                    (x - 8, y),
                    font(18).color(&BLACK).pos(Pos::new(HPos::Right, VPos::Center)),
                ))?;
            }
            Ok(())
        })
    }
}
