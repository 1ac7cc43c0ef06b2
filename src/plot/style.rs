//! What all charts share: colours, text, title and legend.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use crate::message::one_line;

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
pub(super) const GRID: RGBColor = RGBColor(230, 230, 230);
/// Narrow enough for a phone, or one column of a paper.
const WIDTH: u32 = 480;
pub(super) const ROW: u32 = 22;
/// About how wide a character of a label is, and how many fit on a line.
pub(super) const CHARACTER: u32 = 8;
pub(super) const LINE: usize = 52;

pub(super) type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub(super) type Drawn = Result<(), Box<dyn std::error::Error>>;

/// How a series is drawn.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mark {
    Line,
    Dots,
    /// A heavy grey line, for what the others should be near.
    Reference,
}

pub(super) fn font(size: u32) -> FontDesc<'static> {
    ("sans-serif", size).into_font()
}

/// `text` on one line, with its middle left out if it is longer than `most` characters.
pub(super) fn fitted(text: &str, most: usize) -> String {
    // XML has no way to write these two.
    let mut characters: Vec<char> = one_line(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}").chars().collect();
    if characters.len() > most {
        characters.splice(most / 2..characters.len() - (most - 1) / 2, ['…']);
    }
    characters.into_iter().collect()
}

/// What a series looks like. Past the last colour, dots turn hollow and lines dashed.
#[derive(Clone, Copy)]
pub(super) struct Look {
    pub mark: Mark,
    pub style: usize,
}

impl Look {
    pub fn colour(self) -> RGBColor {
        if self.mark == Mark::Reference { RGBColor(110, 110, 110) } else { COLOURS[self.style % COLOURS.len()] }
    }

    /// Draws `points`, which are in pixels.
    pub fn draw(self, area: &Area<'_>, points: Vec<(i32, i32)>) -> Drawn {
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
pub(super) fn canvas(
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
