//! What is written of the results: tables, plots, CSV files and the page that shows them.

mod cache_figures;
mod figures;
mod html;
pub(crate) mod markup;
mod records;
mod table;
mod tables;
mod words;

use std::path::{Path, PathBuf};

pub use figures::Figure;
use itertools::Itertools;
use rayon::prelude::*;
pub use table::{Cell, Rank, ReportTable};

use self::records::csv;
use super::results::Results;
use crate::error::{Error, Place, Result};
use crate::formats::{Output, create_folder};
use crate::plot::Pdf;

const FILES: [&str; 7] =
    ["results.csv", "summary.csv", "differences.csv", "curves.csv", "tables.md", "tables.tex", "report.html"];

/// The output folder, known to be writable before any run is made.
pub(super) struct Folder {
    files: Vec<Output>,
    plots: PathBuf,
    pdf: Option<Pdf>,
}

impl Folder {
    pub fn new(out: &Path, inputs: &[PathBuf], pdf: bool) -> Result<Self> {
        create_folder(out)?;
        let files = FILES.iter().map(|name| Output::new(&out.join(name), inputs)).try_collect()?;
        let folder = Self { files, plots: out.join("plots"), pdf: pdf.then(Pdf::new).transpose()? };
        create_folder(&folder.plots)?;
        for plot in folder.old_plots().into_iter().chain([folder.plots.join("regret.svg")]) {
            Output::new(&plot, inputs)?;
        }
        Ok(folder)
    }

    pub fn write(&self, results: &Results) -> Result<()> {
        let tables = results.tables();
        let figures: Vec<Vec<Figure>> =
            (0..results.settings.len()).into_par_iter().map(|setting| results.figures(setting)).collect();
        let contents: [Vec<u8>; FILES.len()] = [
            csv(&results.run_records()),
            csv(&results.summary_records()),
            csv(&results.difference_records()),
            csv(&results.curve_records()),
            tables.iter().map(ReportTable::markdown).join("\n").into(),
            format!("% \\usepackage{{booktabs,longtable}}\n\n{}", tables.iter().map(ReportTable::latex).join("\n"))
                .into(),
            results.page(&tables, &figures).into(),
        ];
        self.files.iter().zip(contents).try_for_each(|(file, contents)| file.write(&contents))?;

        let mut stale = self.old_plots();
        for figure in figures.iter().flatten() {
            let pdf = self.pdf.as_ref().map(|pdf| ("pdf", pdf.of(&figure.svg)));
            for (extension, contents) in [("svg", figure.svg.clone().into_bytes())].into_iter().chain(pdf) {
                let path = self.plots.join(format!("{}.{extension}", figure.name));
                Output::new(&path, &[])?.write(&contents)?;
                stale.retain(|old| *old != path);
            }
        }
        // A plot of an earlier experiment would pass for one of this.
        stale.iter().try_for_each(|path| match std::fs::remove_file(path) {
            Err(error) if path.exists() => {
                Err(Error::input(format!("cannot remove it: {error}")).at(Place::file(path)))
            }
            _ => Ok(()),
        })
    }

    /// The files among the plots that are named as ours are.
    fn old_plots(&self) -> Vec<PathBuf> {
        let is_ours = |path: &PathBuf| {
            let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
            let stem = name.strip_suffix(".svg").or(name.strip_suffix(".pdf")).unwrap_or_default();
            figures::KINDS.contains(&stem.trim_end_matches(|c: char| c == '-' || c.is_ascii_digit()))
        };
        let entries = std::fs::read_dir(&self.plots).into_iter().flatten().flatten();
        entries.map(|entry| entry.path()).filter(is_ours).collect()
    }
}
