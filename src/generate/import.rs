//! The layout in which Hu, Lee, Lee and Zhong publish their data: numbers between blanks, without headers.

use std::path::{Path, PathBuf};

use clap::Args;
use itertools::Itertools;

use super::seasons::FEATURES;
use super::{Folder, flow_shop};
use crate::error::{Error, Place, Result};
use crate::formats::{CsvWriter, read_text};
use crate::message::unknown;
use crate::problems::Graph;

/// What to import.
#[derive(Args, Clone, Debug)]
pub(crate) struct Import {
    /// knapsack, max-flow, vertex-cover, min-cost-flow or flow-shop
    kind: String,
    /// The training rows: a day, eight features and the true weight, capacity, cost or time
    #[arg(long, visible_alias = "data", value_name = "FILE")]
    train: PathBuf,
    /// knapsack with --weights: the validation rows
    #[arg(long, value_name = "FILE", requires = "weights")]
    valid: Option<PathBuf>,
    /// The test rows
    #[arg(long, value_name = "FILE")]
    test: Option<PathBuf>,
    /// knapsack: the training items' values, one a line
    #[arg(long, visible_alias = "values", value_name = "FILE")]
    train_values: Option<PathBuf>,
    /// knapsack: the test items' values
    #[arg(long, value_name = "FILE", requires = "test")]
    test_values: Option<PathBuf>,
    /// knapsack: the weights of one instance's items, one a line. The rows then hold the true values, which are predicted
    #[arg(long, value_name = "FILE", conflicts_with_all = ["train_values", "test_values", "size"])]
    weights: Option<PathBuf>,
    /// vertex-cover: the training rows of the edges
    #[arg(long, value_name = "FILE")]
    train_traffic: Option<PathBuf>,
    /// vertex-cover: the test rows of the edges
    #[arg(long, value_name = "FILE", requires = "test")]
    test_traffic: Option<PathBuf>,
    /// The graph's file
    #[arg(long, value_name = "FILE")]
    graph: Option<PathBuf>,
    /// The starting coefficients, one a line, for published-start.json [default: all ones]
    #[arg(long, value_name = "FILE")]
    start: Option<PathBuf>,
    /// Items or jobs in an instance
    #[arg(long, default_value_t = 10, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    size: u32,
    /// knapsack: the capacity
    #[arg(long, default_value_t = 100.0)]
    capacity: f64,
    /// min-cost-flow: the demand
    #[arg(long, default_value_t = 20.0)]
    demand: f64,
}

/// The lines of the file at `path`. The first has `first` numbers, and each of the others `width`.
fn read_rows(path: &Path, first: usize, width: usize) -> Result<Vec<Vec<f64>>> {
    let text = read_text(path)?.replace("\r\n", "\n");
    let lines = text.split(['\n', '\r']).enumerate().filter(|(_, line)| !line.trim().is_empty());
    let row = |(row, (line, text)): (usize, (usize, &str))| {
        let (place, width) = (|| Place::file(path).line(line + 1), if row == 0 { first } else { width });
        let number = |(column, word): (usize, &str)| {
            let number = word.parse().ok().filter(|number: &f64| number.is_finite());
            number
                .ok_or_else(|| Error::input(format!("`{word}` is not a finite number")).at(place().column(column + 1)))
        };
        let numbers: Vec<f64> = text.split_whitespace().enumerate().map(number).collect::<Result<_>>()?;
        match numbers.len() == width {
            true => Ok(numbers),
            false => {
                Err(Error::input(format!("expected {width} number(s) on this line, and not {}", numbers.len()))
                    .at(place()))
            }
        }
    };
    let rows: Vec<Vec<f64>> = lines.enumerate().map(row).collect::<Result<_>>()?;
    if rows.is_empty() { Err(Error::input("the file is empty").at(Place::file(path))) } else { Ok(rows) }
}

fn needed<'a>(path: &'a Option<PathBuf>, option: &str, kind: &str) -> Result<&'a Path> {
    path.as_deref().ok_or_else(|| Error::input(format!("importing {kind} needs --{option}")))
}

/// One of the problem's tables.
struct Layout<'a> {
    table: Option<&'a str>,
    keys: &'a [&'a str],
    /// The names in each row of an instance.
    names: Vec<Vec<String>>,
    parameter: &'a str,
    /// Each item's weight, where that is known.
    weights: Option<Vec<f64>>,
}

impl Layout<'_> {
    fn add(&self, folder: &mut Folder, part: &str, path: &Path, values: Option<&Path>) -> Result<()> {
        let (rows, size) = (read_rows(path, FEATURES.len() + 2, FEATURES.len() + 2)?, self.names.len());
        if rows.len() % size != 0 {
            return Err(Error::input(format!("its {} rows do not make whole instances of {size}", rows.len()))
                .at(Place::file(path)));
        }
        let values = values.map(|path| Ok((path, read_rows(path, 1, 1)?))).transpose()?;
        if let Some((other, values)) = values.as_ref().filter(|(_, values)| values.len() != rows.len()) {
            return Err(Error::input(format!(
                "it has {} values for the {} rows of {}",
                values.len(),
                rows.len(),
                path.display()
            ))
            .at(Place::file(other)));
        }
        let mut csv = CsvWriter::new(
            [&["instance"], self.keys, &FEATURES, &[self.parameter]]
                .concat()
                .into_iter()
                .chain(values.as_ref().map(|_| "value"))
                .chain(self.weights.as_ref().map(|_| "weight")),
        );
        for (at, row) in rows.iter().enumerate() {
            csv.number((at / size) as f64);
            self.names[at % size].iter().for_each(|name| csv.text(name));
            row[1..]
                .iter()
                .chain(values.iter().flat_map(|(_, values)| &values[at]))
                .chain(self.weights.iter().map(|weights| &weights[at % size]))
                .for_each(|&number| csv.number(number));
            csv.end_row();
        }
        folder.predict(self.parameter, &FEATURES);
        folder.add_data(part, self.table, csv);
        Ok(())
    }
}

/// Sets a kind's own keys, and gives the layout of its main table and of any traffic.
type Importer = fn(&mut Folder, &Import) -> Result<(Layout<'static>, Option<Layout<'static>>)>;

/// Each kind, with the options that only some kinds take.
const IMPORTERS: [(&str, &[&str], Importer); 5] = [
    ("knapsack", &["weights", "train-values", "test-values"], |folder, request| {
        folder.set("capacity", request.capacity);
        let Some(weights) = request.weights.as_deref().map(|path| read_rows(path, 1, 1)).transpose()? else {
            folder.correct("lowest-ratio", Some(0.1));
            return Ok((numbered(&["item"], request.size as usize, "weight"), None));
        };
        Ok((Layout { weights: Some(weights.concat()), ..numbered(&["item"], weights.len(), "value") }, None))
    }),
    ("max-flow", &["graph"], |folder, request| {
        folder.correct("scale", None);
        Ok((numbered(&["edge"], add_graph(folder, request, Some(2), 2)?.edges().len(), "capacity"), None))
    }),
    ("vertex-cover", &["graph", "train-traffic", "test-traffic"], |folder, request| {
        folder.correct("both-ends", None);
        let graph = add_graph(folder, request, None, 2)?;
        let traffic = Layout { table: Some("edges"), ..numbered(&["edge"], graph.edges().len(), "traffic") };
        Ok((Layout { table: Some("nodes"), ..numbered(&["node"], graph.nodes().len(), "cost") }, Some(traffic)))
    }),
    ("min-cost-flow", &["graph"], |folder, request| {
        let edges = add_graph(folder, request, Some(4), 3)?.edges().len();
        folder.set("demand", request.demand);
        Ok((numbered(&["edge"], edges, "cost"), None))
    }),
    ("flow-shop", &[], |_, request| {
        Ok((Layout { names: flow_shop::rows(request.size as usize), ..numbered(&["job", "machine"], 0, "time") }, None))
    }),
];

/// The only table, with `count` numbered elements.
fn numbered<'a>(keys: &'a [&'a str], count: usize, parameter: &'a str) -> Layout<'a> {
    Layout {
        table: None,
        keys,
        names: (0..count).map(|name| vec![name.to_string()]).collect(),
        parameter,
        weights: None,
    }
}

/// The folder for the published files that `request` names.
pub(crate) fn import(request: &Import) -> Result<Folder> {
    let unnamed = || Error::input(unknown("kind to import", &request.kind, IMPORTERS.map(|(name, ..)| name)));
    let (kind, takes, importer) = IMPORTERS.into_iter().find(|(name, ..)| *name == request.kind).ok_or_else(unnamed)?;
    let options = [
        ("weights", &request.weights),
        ("train-values", &request.train_values),
        ("test-values", &request.test_values),
        ("train-traffic", &request.train_traffic),
        ("test-traffic", &request.test_traffic),
        ("graph", &request.graph),
    ];
    if let Some((name, _)) = options.iter().find(|(name, path)| path.is_some() && !takes.contains(name)) {
        return Err(Error::input(format!("importing {kind} takes no --{name}")));
    }
    let mut folder = Folder::new(kind);
    let (layout, traffic) = importer(&mut folder, request)?;
    let parts = [
        ("train", Some(&request.train), &request.train_values, &request.train_traffic),
        ("valid", request.valid.as_ref(), &None, &None),
        ("test", request.test.as_ref(), &request.test_values, &request.test_traffic),
    ];
    for (part, rows, values, edges) in parts {
        let Some(rows) = rows else { continue };
        // The authors train the traffic's coefficients first.
        if let Some(traffic) = &traffic {
            traffic.add(&mut folder, part, needed(edges, &format!("{part}-traffic"), kind)?, None)?;
        }
        let values =
            (layout.parameter == "weight").then(|| needed(values, &format!("{part}-values"), kind)).transpose()?;
        layout.add(&mut folder, part, rows, values)?;
    }

    let start = request
        .start
        .as_deref()
        .map(|path| read_rows(path, 1, 1))
        .transpose()?
        .map_or(vec![1.0; FEATURES.len()], |rows| rows.concat());
    if let Some(path) = request.start.as_deref().filter(|_| start.len() != FEATURES.len()) {
        return Err(Error::input(format!("expected {} coefficients, and not {}", FEATURES.len(), start.len()))
            .at(Place::file(path)));
    }
    folder.add_start(&FEATURES.into_iter().map(String::from).zip(start).collect());
    Ok(folder)
}

/// A flow's graph file starts with a `head` line of so many numbers, which ends in the source and the sink. Then comes
/// an edge a line, of `width` numbers.
fn add_graph(folder: &mut Folder, request: &Import, head: Option<usize>, width: usize) -> Result<Graph> {
    let path = needed(&request.graph, "graph", &request.kind)?;
    let mut rows = read_rows(path, head.unwrap_or(width), width)?;
    let terminals = head.map(|_| rows.remove(0));
    let graph = Graph::new(rows.iter().enumerate().map(|(edge, row)| (edge as f64, row[0], row[1])))
        .map_err(|error| error.at(Place::file(path)))?;
    folder.add_graph(&graph, rows.iter().map(|row| row.get(2).copied()).collect::<Option<Vec<f64>>>().as_deref());
    for (key, node) in terminals.iter().flat_map(|row| ["source", "sink"].into_iter().zip_eq(&row[row.len() - 2..])) {
        folder.set(key, node.to_string());
    }
    Ok(graph)
}
