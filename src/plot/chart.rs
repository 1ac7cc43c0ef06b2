//! Lines and dots.

use plotters::coord::types::RangedCoordf64;
use plotters::prelude::*;

use super::axis::{Axis, span, tick};
use super::style::{CHARACTER, GRID, LINE, Look, Mark, canvas, fitted, font};

const HEIGHT: u32 = 310;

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
