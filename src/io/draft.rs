//! Drafts a problem file from a table's header.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use toml::Value;

use super::{Files, GraphFile, Table, same_heading};
use crate::error::{Error, Result};
use crate::message::{one_line, unknown};
use crate::model::Layout;
use crate::problem::{Role, Schema};
use crate::problems::{AnyKind, Graph, Setup};

/// What `init` is given.
pub(crate) struct Draft<'a> {
    pub kind: &'a dyn AnyKind,
    pub data: &'a Files,
    pub graph: Option<&'a Path>,
    /// The parameters to predict; by default those that the kind is known for.
    pub predict: &'a [String],
    /// The folder that the problem file will be in.
    pub folder: &'a Path,
}

/// The smallest settings from which a kind builds its problem, for the sake of the schema.
struct Placeholder<'a>(&'a Files);

impl Setup for Placeholder<'_> {
    fn text(&self, key: &str) -> Result<String> {
        Ok(key.to_owned())
    }

    fn graph(&self) -> Result<Graph> {
        Graph::new([("edge", "source", "sink")])
    }

    fn graph_column(&self, _: &str) -> Result<Vec<f64>> {
        Ok(vec![1.0])
    }

    fn has_table(&self, name: &str) -> bool {
        matches!(self.0, Files::Named(paths) if paths.contains_key(name))
    }
}

fn quoted(text: &str) -> Value {
    text.into()
}

/// The heading for our column `name`: the same, or else the first that has one of the `words` in it.
fn guess<'a>(headings: &'a [(String, bool)], name: &str, words: &[&str]) -> Option<&'a str> {
    let all = || headings.iter().map(|(heading, _)| heading.as_str());
    let has_word = |heading: &&str| {
        heading.to_lowercase().split(|c: char| !c.is_alphabetic()).any(|word| word == name || words.contains(&word))
    };
    all()
        .find(|heading| same_heading(heading, name))
        .or_else(|| all().filter(has_word).min_by_key(|heading| heading.len()))
}

/// The problem file's text. Each guess is marked `CHECK`.
pub(crate) fn draft(request: &Draft<'_>) -> Result<String> {
    let task = request.kind.task(&Placeholder(request.data), None, None)?;
    let schema = task.schema();
    let files: Vec<&PathBuf> = match request.data {
        Files::One(path) => vec![path],
        Files::Named(paths) => {
            let names = schema.tables.iter().map(|table| table.name()).collect_vec();
            if let Some(name) = paths.keys().find(|name| !names.contains(name)) {
                return Err(Error::input(unknown("table", name, names)));
            }
            names
                .iter()
                .map(|name| paths.get(name).ok_or_else(|| Error::input(format!("the table `{name}` has no file"))))
                .collect::<Result<_>>()?
        }
    };
    let headings: Vec<Vec<(String, bool)>> = files.iter().map(|path| Table::survey(path)).collect::<Result<_>>()?;

    // Our columns, each with its table and the user's heading.
    let mut columns: Vec<(&str, usize, Option<&str>)> =
        vec![("instance", 0, guess(&headings[0], "instance", &["date", "day", "scenario", "run"]))];
    for (index, table) in schema.tables.iter().enumerate() {
        columns.push((&table.element, index, guess(&headings[index], &table.element, &["name", "sku"])));
        columns.extend(table.parts.iter().map(|(key, _)| (key.as_str(), index, guess(&headings[index], key, &[]))));
    }
    columns.extend(schema.parameters.iter().map(|parameter| {
        (parameter.name.as_str(), parameter.table, guess(&headings[parameter.table], &parameter.name, &[]))
    }));

    let predicted = predicted(schema, request.predict)?;
    let mut text = request.head(schema, &predicted, &columns)?;
    let train = match request.data {
        Files::One(path) => request.relative(path),
        Files::Named(paths) => {
            paths.iter().map(|(name, path)| (name.clone(), request.relative(path))).collect::<toml::Table>().into()
        }
    };
    _ = write!(
        text,
        "\n[data]\ntrain = {train}\nholdout = 0.2  # tests on the last fifth of the instances; or name a file under `test`\n"
    );
    for &position in &predicted {
        let parameter = &schema.parameters[position];
        let is_ours = |heading: &str| columns.iter().any(|&(_, _, own)| own == Some(heading));
        let (numbers, words): (Vec<_>, Vec<_>) = headings[parameter.table]
            .iter()
            .filter(|(heading, _)| !is_ours(heading))
            .partition(|(_, numeric)| *numeric);
        let list = |headings: Vec<&(String, bool)>| {
            Value::from(headings.into_iter().map(|(heading, _)| quoted(heading)).collect_vec())
        };
        _ = write!(
            text,
            "\n[predict.{}]\n# CHECK: keep only what is known before the decision is made, and never the true value itself.\nfeatures = {}\n",
            parameter.name,
            list(numbers)
        );
        if !words.is_empty() {
            _ = writeln!(text, "# categorical = {}", one_line(&list(words).to_string()));
        }
        text += "# per_element = true  # each element gets coefficients of its own\n";
    }
    text += "\n[columns]\n";
    for &(name, _, heading) in &columns {
        _ = match heading {
            Some(heading) if same_heading(heading, name) => writeln!(text, "# {name} = {}", quoted(heading)),
            Some(heading) => writeln!(text, "{name} = {}  # CHECK", quoted(heading)),
            None if schema
                .position(name)
                .is_some_and(|position| schema.parameters[position].per_instance && !predicted.contains(&position)) =>
            {
                Ok(())
            }
            None => writeln!(text, "# {name} = \"…\"  # CHECK: the table has no column of this name"),
        };
    }
    Ok(text)
}

/// The positions of the parameters to predict: those `asked` for, or the first constraint, or the first of all.
fn predicted(schema: &Schema, asked: &[String]) -> Result<Vec<usize>> {
    match asked {
        [] if schema.tables.len() > 1 => Ok((0..schema.parameters.len()).collect()),
        [] => Ok(vec![schema.parameters.iter().position(|parameter| parameter.role == Role::Constraint).unwrap_or(0)]),
        names => names.iter().unique().map(|name| Layout::predictable(schema, name)).collect(),
    }
}

impl Draft<'_> {
    /// The lines before the first table.
    fn head(&self, schema: &Schema, predicted: &[usize], columns: &[(&str, usize, Option<&str>)]) -> Result<String> {
        let mut text = format!("# A draft. Look over each line marked CHECK.\nkind = {}\n", quoted(self.kind.name()));
        let graph = self.graph.map(|path| GraphFile { path, heading: &str::to_owned }.graph()).transpose()?;
        let nodes = || graph.iter().flat_map(Graph::nodes).map(String::as_str);
        for key in self.kind.keys() {
            _ = match (key.as_str(), self.graph) {
                ("graph", Some(path)) => writeln!(text, "graph = {}", self.relative(path)),
                ("graph", None) => writeln!(text, "graph = \"edges.csv\"  # CHECK: a CSV file of edge, from and to"),
                ("source", _) => writeln!(text, "source = {}  # CHECK", quoted(nodes().next().unwrap_or("…"))),
                ("sink", _) => writeln!(text, "sink = {}  # CHECK", quoted(nodes().last().unwrap_or("…"))),
                _ => writeln!(text, "{key} = \"…\"  # CHECK"),
            };
        }
        for (position, parameter) in schema.parameters.iter().enumerate() {
            let has_column = columns.iter().any(|&(name, _, heading)| name == parameter.name && heading.is_some());
            if parameter.per_instance && !has_column && !predicted.contains(&position) {
                _ = writeln!(text, "{} = 100  # CHECK: your number, or a column's name", parameter.name);
            }
        }
        let corrections = self.kind.corrections();
        if let Some(first) = corrections
            .first()
            .filter(|_| predicted.iter().any(|&position| schema.parameters[position].role == Role::Constraint))
        {
            _ = writeln!(text, "correction = {}  # CHECK: one of {}", quoted(first), corrections.join(", "));
            self.kind
                .penalties(first)
                .iter()
                .for_each(|penalty| _ = writeln!(text, "# penalty = {{ {penalty} = 0.1 }}"));
        }
        Ok(text)
    }

    /// `path` as the problem file must spell it.
    fn relative(&self, path: &Path) -> Value {
        let (whole, folder) = (path.canonicalize(), self.folder.join(".").canonicalize());
        let spelt = match (&whole, &folder) {
            _ if self.folder.as_os_str().is_empty() => path,
            (Ok(whole), Ok(folder)) => whole.strip_prefix(folder).unwrap_or(whole),
            _ => path,
        };
        quoted(&spelt.to_string_lossy())
    }
}
