//! The report as one page, with no script and nothing to fetch.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::figures::Figure;
use super::table::{Cell, Rank, ReportTable};
use super::words::named;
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
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy"
                        content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                    link rel="icon" href="data:,";
                    title { (self.title) }
                    style { (PreEscaped(include_str!("report.css"))) }
                }
                body {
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
                    footer {
                        p { "Problem files: " (self.runs.iter().map(|run| &run.problem).unique().join(", ")) }
                        p { "Made by branchlearn " (env!("CARGO_PKG_VERSION")) "." }
                    }
                }
            }
        };
        page.into_string()
    }
}

fn gallery(figures: &[Figure]) -> Markup {
    html! {
        div.gallery {
            @for figure in figures {
                figure {
                    // The text in a plot was escaped when it was drawn.
                    div role="img" aria-label=(figure.caption) { (PreEscaped(&figure.svg)) }
                    figcaption { (figure.caption) " " code { "plots/" (figure.name) ".svg" } }
                }
            }
        }
    }
}

fn section(table: &ReportTable, folded: bool) -> Markup {
    html! {
        section id=(table.name) {
            h2 { (table.title) }
            p.note { (table.note) }
            @if folded {
                details { summary { (table.rows.len()) " rows" } (grid(table)) }
            } @else {
                (grid(table))
            }
        }
    }
}

fn grid(table: &ReportTable) -> Markup {
    let grouped = (0..table.rows.len()).any(|row| table.repeats(row) > 0);
    // On a phone all labels but the last leave their columns for a line above their rows.
    let outer = table.labels.saturating_sub(1);
    let line =
        |row: &[Cell]| table.header.iter().zip(&row[..outer]).map(|(key, cell)| named(key, &cell.text)).join(", ");
    html! {
        div.scroll tabindex="0" role="region" aria-label=(table.title) {
            table {
                thead { tr {
                    @for (column, heading) in table.header.iter().enumerate() {
                        th.label[column < table.labels].outer[column < outer] scope="col" { (heading) }
                    }
                } }
                tbody {
                    @for (at, row) in table.rows.iter().enumerate() {
                        @let repeats = table.repeats(at);
                        @if repeats < outer { tr.line { td colspan=(row.len() - outer) { (line(row)) } } }
                        tr.first[grouped && repeats == 0] {
                            @for (column, cell) in row.iter().enumerate() {
                                @let (best, close) = (cell.rank == Some(Rank::Best), cell.rank == Some(Rank::Close));
                                td.label[column < table.labels].outer[column < outer].repeat[column < repeats]
                                    .best[best].close[close] {
                                    (cell.text) @if close { sup { "†" } }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
