//! The parts of a page that has no script and nothing to fetch.

use itertools::Itertools;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::table::{Cell, Rank, ReportTable};
use super::words::named;

/// A whole page. The `credits` go in its footer.
pub(crate) fn document(title: &str, body: Markup, credits: Markup) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'; img-src data:";
                link rel="icon" href="data:,";
                title { (title) }
                style { (PreEscaped(include_str!("report.css"))) }
            }
            body {
                (body)
                footer { (credits) p { "Made by branchlearn " (env!("CARGO_PKG_VERSION")) "." } }
            }
        }
    };
    page.into_string()
}

/// A plot, with `more` after its caption.
pub(crate) fn figure(svg: &str, caption: &str, more: Markup) -> Markup {
    html! {
        figure {
            // The text in a plot was escaped when it was drawn.
            div role="img" aria-label=(caption) { (PreEscaped(svg)) }
            figcaption { (caption) (more) }
        }
    }
}

pub(crate) fn section(table: &ReportTable, folded: bool) -> Markup {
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
