//! The report as one page.

use itertools::Itertools;
use maud::{Markup, html};

use super::figures::Figure;
use super::markup::{document, figure, section};
use super::table::ReportTable;
use crate::experiment::results::Results;

/// With more settings than this, the plots of all but the first start folded.
const UNFOLDED: usize = 4;
/// A table of details with more rows than this starts folded.
const ROWS: usize = 30;

impl Results {
    /// The text of `report.html`.
    pub fn html(&self) -> String {
        self.page(&self.tables(), &(0..self.settings.len()).map(|setting| self.figures(setting)).collect_vec())
    }

    pub(super) fn page(&self, tables: &[ReportTable], figures: &[Vec<Figure>]) -> String {
        let (leading, details): (Vec<&ReportTable>, Vec<&ReportTable>) =
            tables.iter().partition(|table| matches!(table.name, "regret" | "matrix"));
        let body = html! {
            header {
                h1 { (self.title) }
                p { (self.overview()) }
                @for warning in &self.warnings { p.warning { (warning) } }
                nav {
                    @for table in &leading { a href={ "#" (table.name) } { (table.title) } }
                    a href="#plots" { "Plots" }
                    @for table in &details { a href={ "#" (table.name) } { (table.title) } }
                }
            }
            main {
                @for table in &leading { (section(table, false)) }
                section #plots {
                    h2 { "Plots" }
                    @for (setting, figures) in figures.iter().enumerate().filter(|(_, all)| !all.is_empty()) {
                        @if self.keys.is_empty() {
                            (gallery(figures))
                        } @else {
                            details open[setting == 0 || self.settings.len() <= UNFOLDED] {
                                summary { (self.describe(setting)) }
                                (gallery(figures))
                            }
                        }
                    }
                }
                @for table in &details { (section(table, table.rows.len() > ROWS)) }
            }
        };
        let problems = self.runs.iter().map(|run| &run.problem).unique().join(", ");
        document(&self.title, body, html! { p { "Problem files: " (problems) } })
    }
}

fn gallery(figures: &[Figure]) -> Markup {
    html! {
        div.gallery {
            @for own in figures { (figure(&own.svg, &own.caption, html! { " " code { "plots/" (own.name) ".svg" } })) }
        }
    }
}
