//! Ready problem folders: from seeded generators, or from the authors' published files.

mod grid;
mod import;
mod knapsack;
mod network;
mod seasons;

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
pub(crate) use import::{Import, import};
use indexmap::IndexMap;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Place, Result};
use crate::io::{CsvWriter, Files, PredictSettings, Settings, create_folder, write_file};
use crate::limits;
use crate::message::unknown;

const KINDS: [&str; 6] = ["knapsack", "max-flow", "vertex-cover", "shortest-path", "min-cost-flow", "flow-shop"];

/// What to generate.
#[derive(Args, Clone, Debug)]
pub(crate) struct Request {
    /// knapsack, max-flow, vertex-cover, shortest-path, min-cost-flow or flow-shop
    pub kind: String,
    /// Training instances
    #[arg(long, default_value_t = 210, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub instances: u32,
    /// Test instances [default: 3 for every 7 training instances]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub test_instances: Option<u32>,
    /// Validation instances
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub valid_instances: Option<u32>,
    /// Items, jobs, a flow network's edges, a vertex cover's nodes, or the side of the grid
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::ELEMENTS as i64))]
    pub size: Option<u32>,
    #[command(flatten, next_help_heading = "Knapsack")]
    pub knapsack: knapsack::Options,
    #[command(flatten, next_help_heading = "Networks")]
    pub network: network::Options,
    #[command(flatten, next_help_heading = "The grid (shortest-path without --graph)")]
    pub grid: grid::Options,
}

/// A problem file with its data, not yet written.
pub(crate) struct Folder {
    settings: Settings,
    files: IndexMap<String, Vec<u8>>,
}

/// Generates the folder that `request` describes. The same seed gives the same files.
pub(crate) fn generate(request: &Request, seed: u64) -> Result<Folder> {
    let (kind, random) = (request.kind.as_str(), &mut ChaCha8Rng::seed_from_u64(seed));
    if !KINDS.contains(&kind) {
        return Err(Error::input(unknown("kind", kind, KINDS)));
    }
    let is_grid = kind == "shortest-path" && request.network.graph.is_none();
    let groups = [
        (
            request.knapsack != Default::default() && kind != "knapsack",
            "--unknown, --correlation and --thesis are for knapsack",
        ),
        (
            request.network != Default::default() && (is_grid || matches!(kind, "knapsack" | "flow-shop")),
            "--graph, --source, --sink and --edges are for networks",
        ),
        (request.grid != Default::default() && !is_grid, "the grid's options are for shortest-path without --graph"),
    ];
    if let Some((_, message)) = groups.into_iter().find(|&(misplaced, _)| misplaced) {
        return Err(Error::input(message));
    }
    match kind {
        "knapsack" => knapsack::generate(request, random),
        "flow-shop" => seasons::flow_shop(request, random),
        "vertex-cover" => network::vertex_cover(request, random),
        _ if is_grid => grid::generate(request, random),
        _ => network::flow(request, random),
    }
}

impl Request {
    /// Each part of the data with its instances' numbers. Test instances come last, as they would in life.
    fn parts(&self) -> Vec<(&'static str, std::ops::Range<usize>)> {
        let train = self.instances as usize;
        let valid = train + self.valid_instances.unwrap_or(0) as usize;
        let test = valid + self.test_instances.map_or((3 * train).div_ceil(7), |count| count as usize);
        [("train", 0..train), ("valid", train..valid), ("test", valid..test)]
            .into_iter()
            .filter(|(_, range)| !range.is_empty())
            .collect()
    }
}

impl Folder {
    fn new(kind: &str) -> Self {
        Self { settings: Settings { kind: kind.to_owned(), ..Settings::default() }, files: IndexMap::new() }
    }

    fn set(&mut self, key: &str, value: impl Into<toml::Value>) {
        self.settings.problem.insert(key.to_owned(), value.into());
    }

    fn correct(&mut self, correction: &str, share: Option<f64>) {
        self.settings.correction = Some(correction.to_owned());
        self.settings.penalty =
            share.map(|share| toml::Table::from_iter([("proportional".to_owned(), share.into())]).into());
    }

    fn predict<S: ToString>(&mut self, parameter: &str, features: &[S]) -> &mut PredictSettings {
        let features = features.iter().map(ToString::to_string).collect();
        self.settings
            .predict
            .entry(parameter.to_owned())
            .or_insert(PredictSettings { features, ..PredictSettings::default() })
    }

    /// Adds the file of `part`. `table` names it, where the problem has two.
    fn add_data(&mut self, part: &str, table: Option<&str>, csv: CsvWriter) {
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
    fn fill(
        &mut self,
        request: &Request,
        table: Option<&str>,
        headings: &[&str],
        rows: usize,
        mut fill: impl FnMut(&mut CsvWriter, usize, usize),
    ) -> Result<()> {
        for (part, instances) in request.parts() {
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
        settings.into_iter().partition(|(key, _)| key == "data" || key == "predict");
    let predictions = sections["predict"]
        .as_table()
        .into_iter()
        .flatten()
        .map(|(name, table)| format!("\n[predict.{name}]\n{}", lines(table)));
    format!("{}\n[data]\n{}{}", lines(&head.into()), lines(&sections["data"]), predictions.collect::<String>())
}

fn rounded(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// The name that `value` has on the command line.
fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
