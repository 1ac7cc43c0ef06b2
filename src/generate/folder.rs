//! A problem file with its data.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;

use super::shape::Shape;
use crate::error::{Error, Place, Result};
use crate::formats::{CsvWriter, ModelFile, create_folder, write_file};
use crate::io::{Files, PredictSettings, Settings};
use crate::limits;
use crate::problems::Graph;

/// A problem file with its data, not yet written.
pub(crate) struct Folder {
    settings: Settings,
    files: IndexMap<String, Vec<u8>>,
}

impl Folder {
    pub(super) fn new(kind: &str) -> Self {
        Self { settings: Settings { kind: kind.to_owned(), ..Settings::default() }, files: IndexMap::new() }
    }

    pub(super) fn set(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.settings.problem.insert(key.to_owned(), value.into());
    }

    /// Names the correction, and the `share` of a proportional penalty.
    pub(super) fn correct(&mut self, correction: &str, share: Option<f64>) {
        self.settings.correction = Some(correction.to_owned());
        self.settings.penalty =
            share.map(|share| toml::Table::from_iter([("proportional".to_owned(), share.into())]).into());
    }

    /// Adds `published-start.json`, which has these `coefficients` for every predicted parameter.
    pub(super) fn add_start(&mut self, coefficients: &IndexMap<String, f64>) {
        let file = ModelFile::of_coefficients(self.settings.predict.keys(), coefficients);
        self.files.insert("published-start.json".into(), file.to_json().into_bytes());
    }

    pub(super) fn predict<S: ToString>(&mut self, parameter: &str, features: &[S]) -> &mut PredictSettings {
        let features = features.iter().map(ToString::to_string).collect();
        self.settings
            .predict
            .entry(parameter.to_owned())
            .or_insert(PredictSettings { features, ..PredictSettings::default() })
    }

    /// Adds the file of `part`. `table` names it, where the problem has two.
    pub(super) fn add_data(&mut self, part: &str, table: Option<&str>, csv: CsvWriter) {
        let name = table.map_or(format!("{part}.csv"), |table| format!("{part}-{table}.csv"));
        let data = &mut self.settings.data;
        let files = match part {
            "train" => &mut data.train,
            "valid" => &mut data.valid,
            _ => &mut data.test,
        };
        match (table, files.get_or_insert(Files::Named(IndexMap::new()))) {
            (Some(table), Files::Named(paths)) => drop(paths.insert(table.to_owned(), name.clone().into())),
            (_, files) => *files = Files::One(name.clone().into()),
        }
        self.files.insert(name, csv.finish());
    }

    /// Adds a table with the `rows` rows that `fill` writes, after the instance's number, for each instance of each part.
    pub(super) fn fill(
        &mut self,
        shape: &Shape,
        table: Option<&str>,
        headings: &[&str],
        rows: usize,
        mut fill: impl FnMut(&mut CsvWriter, usize, usize),
    ) -> Result<()> {
        for (part, instances) in shape.parts() {
            let bytes = instances.len().saturating_mul(rows * 6 * (headings.len() + 1));
            limits::check(bytes, limits::FILE_BYTES, "bytes in a file")?;
            let mut csv = CsvWriter::new(["instance"].iter().chain(headings));
            for (instance, row) in itertools::iproduct!(instances, 0..rows) {
                csv.number(instance as f64);
                fill(&mut csv, instance, row);
                csv.end_row();
            }
            self.add_data(part, table, csv);
        }
        Ok(())
    }

    pub(super) fn add_graph(&mut self, graph: &Graph, capacities: Option<&[f64]>) {
        let nodes: Vec<&String> = graph.nodes().collect();
        let mut csv = CsvWriter::new(["edge", "from", "to"].into_iter().chain(capacities.map(|_| "capacity")));
        for (edge, (name, &(from, to))) in graph.edges().iter().zip(graph.ends()).enumerate() {
            [name, nodes[from], nodes[to]].into_iter().for_each(|name| csv.text(name));
            capacities.into_iter().for_each(|capacities| csv.number(capacities[edge]));
            csv.end_row();
        }
        self.set("graph", "edges.csv");
        self.files.insert("edges.csv".into(), csv.finish());
    }

    /// Makes the problem the program in the LP file `text`, with the lines of its `[bind]` table and its `recourse`.
    pub(super) fn add_program(&mut self, text: String, bind: &str, recourse: &[&str]) {
        let name = format!("{}.lp", std::mem::replace(&mut self.settings.kind, "program".into()));
        self.set("program", name.as_str());
        if !recourse.is_empty() {
            self.set("recourse", recourse.to_vec());
        }
        self.set("bind", bind.parse::<toml::Table>().expect("a generator's bindings are TOML"));
        self.files.insert(name, text.into_bytes());
    }

    /// Writes the files into `folder`, and returns the problem file's path. Files that exist stay, unless `force`.
    pub fn write(mut self, folder: &Path, force: bool) -> Result<PathBuf> {
        let mut settings = toml::Table::try_from(&self.settings).expect("settings are a table");
        settings.remove("train");
        self.files.insert("problem.toml".into(), problem_text(settings).into_bytes());
        let differs = |(name, contents): &(&String, &Vec<u8>)| {
            std::fs::read(folder.join(name)).is_ok_and(|old| old != **contents)
        };
        if let Some((name, _)) = self.files.iter().find(differs).filter(|_| !force) {
            return Err(Error::input("it exists; choose another folder, or use --force to replace it")
                .at(Place::file(&folder.join(name))));
        }
        create_folder(folder)?;
        self.files.iter().try_for_each(|(name, contents)| write_file(&folder.join(name), contents))?;
        Ok(folder.join("problem.toml"))
    }
}

/// TOML as people write problem files: with the penalty and the tables' files inline.
fn problem_text(settings: toml::Table) -> String {
    let lines = |table: &toml::Value| {
        table.as_table().into_iter().flatten().map(|(key, value)| format!("{key} = {value}\n")).collect::<String>()
    };
    let (sections, head): (toml::Table, toml::Table) =
        settings.into_iter().partition(|(key, _)| ["bind", "data", "predict"].contains(&key.as_str()));
    let predictions = sections["predict"]
        .as_table()
        .into_iter()
        .flatten()
        .map(|(name, table)| format!("\n[predict.{name}]\n{}", lines(table)));
    let bind = sections.get("bind").map(|table| format!("\n[bind]\n{}", lines(table))).unwrap_or_default();
    format!("{}{bind}\n[data]\n{}{}", lines(&head.into()), lines(&sections["data"]), predictions.collect::<String>())
}
