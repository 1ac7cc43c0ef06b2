//! Results on standard output; progress, warnings and errors on standard error.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};
use std::time::Duration;

use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::Value;

use crate::error::{Error, Result};
use crate::io::Project;
use crate::message::one_line;

pub(super) struct Console {
    pub json: bool,
}

impl Console {
    /// A reader that has closed the pipe has all that it wants.
    pub fn write(&self, bytes: &[u8]) -> Result<()> {
        let mut out = std::io::stdout().lock();
        match out.write_all(bytes).and_then(|()| out.flush()) {
            Err(error) if error.kind() != ErrorKind::BrokenPipe => {
                Err(Error::input(format!("cannot write to standard output: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Prints a result in the form that the user asked for.
    pub fn result(&self, json: &Value, text: impl FnOnce() -> String) -> Result<()> {
        self.write(if self.json { format!("{json:#}\n") } else { text() + "\n" }.as_bytes())
    }

    pub fn note(&self, message: impl Display) {
        _ = writeln!(std::io::stderr(), "{}", one_line(&message.to_string()));
    }

    pub fn warn(&self, warning: impl Display) {
        self.note(format_args!("warning: {warning}"));
    }

    pub fn warnings(&self, project: &Project) {
        project.warnings().iter().for_each(|warning| self.warn(warning));
    }

    /// A line that shows work going on, on a terminal only. With a `length` it is a bar.
    pub fn progress(&self, prefix: impl Display, length: Option<usize>) -> ProgressBar {
        if !std::io::stderr().is_terminal() {
            return ProgressBar::hidden();
        }
        let template = if length.is_some() {
            "{prefix} {bar:30} {pos}/{len} {elapsed} {wide_msg}"
        } else {
            "{spinner} {prefix} {elapsed} {wide_msg}"
        };
        let bar = ProgressBar::new(length.unwrap_or(0) as u64)
            .with_style(ProgressStyle::with_template(template).expect("a valid template"));
        bar.set_prefix(prefix.to_string());
        bar.enable_steady_tick(Duration::from_millis(100));
        bar.with_finish(indicatif::ProgressFinish::AndClear)
    }
}

/// `rows` in columns: the first `labels` of them flush left, and the rest flush right.
pub(super) fn table(rows: impl IntoIterator<Item = Vec<String>>, labels: usize) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .add_rows(rows.into_iter().map(|row| row.iter().map(|cell| one_line(cell)).collect::<Vec<_>>()));
    for (index, column) in table.column_iter_mut().enumerate() {
        column.set_padding((0, 2)).set_cell_alignment(if index < labels {
            CellAlignment::Left
        } else {
            CellAlignment::Right
        });
    }
    table.trim_fmt()
}
