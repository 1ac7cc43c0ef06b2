//! Stacked bars.

use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::axis::{span, tick};
use super::style::{CHARACTER, GRID, LINE, Look, Mark, ROW, canvas, fitted, font};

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
