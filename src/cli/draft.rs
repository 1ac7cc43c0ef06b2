//! Drafts a problem file from a table's header.

use std::cell::RefCell;
use std::fmt::Write;
use std::path::{Path, PathBuf};

use itertools::Itertools;
use toml::Value;

use super::bindings::{self, Bindings};
use super::guesses::{Guess, add_graph_columns, element, guess, instance};
use super::profile::Profile;
use crate::data::Layout;
use crate::error::{Error, Result};
use crate::formats::program::read_program;
use crate::formats::{Columns, GraphFile, Source, same_heading};
use crate::io::{DataSettings, Files};
use crate::lp::Program;
use crate::message::{one_line, unknown};
use crate::problem::{Parameter, Role, Schema};
use crate::problems::{AnyKind, Graph, Setup};

/// The rows that an element needs for each coefficient of its own.
const ROWS: usize = 5;

/// Marks a line that does not work until the user has filled it in.
pub(super) const FILL: &str = "# CHECK and fill in";

/// What `init` is given.
pub(crate) struct Draft<'a> {
    pub kind: &'a dyn AnyKind,
    pub data: &'a Files,
    /// How the tables are read.
    pub reading: &'a DataSettings,
    pub graph: Option<&'a Path>,
    pub program: Option<&'a Path>,
    /// The parameters to predict; by default those that the kind is known for.
    pub predict: &'a [String],
    /// The folder that the problem file will be in.
    pub folder: &'a Path,
}

/// The smallest settings from which a kind builds its problem, for the sake of the schema.
struct Placeholder<'a> {
    data: &'a Files,
    /// The columns of numbers that the kind has asked of the graph.
    graph_columns: RefCell<Vec<String>>,
    program: Option<(Program, Bindings)>,
}

impl Setup for Placeholder<'_> {
    fn text(&self, key: &str) -> Result<String> {
        Ok(key.to_owned())
    }

    fn file(&self, key: &str) -> Result<PathBuf> {
        Err(Error::input(format!("this kind is built from the file under `{key}`, so it cannot be drafted")))
    }

    fn graph(&self) -> Result<Graph> {
        Graph::new([("edge", "source", "sink")])
    }

    fn graph_column(&self, name: &str) -> Result<Vec<f64>> {
        self.graph_columns.borrow_mut().push(name.to_owned());
        Ok(vec![1.0])
    }

    fn program(&self) -> Result<Program> {
        self.program.as_ref().map(|own| own.0.clone()).ok_or_else(|| Error::input("this kind needs --program"))
    }

    fn setting(&self, key: &str) -> Option<Value> {
        self.program.as_ref().filter(|_| key == "bind").map(|(_, bindings)| bindings.bind.clone().into())
    }

    fn warn(&self, _: String) {}

    fn has_table(&self, name: &str) -> bool {
        matches!(self.data, Files::Named(paths) if paths.contains_key(name))
    }
}

fn quoted(text: &str) -> Value {
    text.into()
}

/// `name` as a key of a TOML table.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|own| own.is_ascii_alphanumeric() || "_-".contains(own));
    if is_bare { name.to_owned() } else { quoted(name).to_string() }
}

/// The problem file's text. Each guess is marked `CHECK`.
pub(crate) fn draft(request: &Draft<'_>) -> Result<String> {
    let placeholder =
        Placeholder { data: request.data, graph_columns: RefCell::default(), program: request.program()? };
    let bindings = placeholder.program.as_ref().map(|(_, bindings)| bindings);
    let task = request.kind.task(&placeholder, None, None)?;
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
    let profiles: Vec<Profile> = files.iter().map(|path| Profile::of(request.source(path)?)).collect::<Result<_>>()?;

    let mut columns: Vec<Guess<'_>> = vec![("instance", instance(&profiles[0], bindings.is_some()))];
    for (table, profile) in schema.tables.iter().zip(&profiles) {
        let own = element(profile, &table.element, columns[0].1.as_deref());
        columns.push((&table.element, own));
        columns.extend(table.further_keys().map(|key| (key.as_str(), guess(&profile.headings, key, &[]))));
    }
    let parameters = schema.parameters.iter();
    columns.extend(parameters.map(|own| (own.name.as_str(), guess(&profiles[own.table].headings, &own.name, &[]))));

    let asked = placeholder.graph_columns.take();
    if let Some(path) = request.graph {
        let own = Columns::survey(&request.source(path)?)?;
        add_graph_columns(&mut columns, &own, &profiles[profiles.len() - 1].headings, &asked);
    }

    let predicted = predicted(schema, bindings.map_or(request.predict, |bindings| &bindings.predict))?;
    let mut text = format!("# A draft. Look over each line marked CHECK.\nkind = {}\n", quoted(request.kind.name()));
    let corrects = predicted.iter().any(|&position| schema.parameters[position].role == Role::Constraint);
    text += &match request.program.zip(bindings) {
        Some((path, bindings)) => {
            let scales = request.kind.task(&placeholder, Some("scale"), None).is_ok();
            program_head(&request.relative(path), bindings, corrects.then_some(scales))
        }
        None => request.head(schema, &predicted, (&columns, &profiles[0]), corrects),
    };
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
    text += &toml::to_string(request.reading).map_err(Error::input)?;
    // Tomorrow's one day may not show the order, so it is written down.
    _ = match profiles[0].dates.as_ref().map(|dates| &dates.orders[..]) {
        Some([only]) => writeln!(text, "dates = {}", Value::try_from(only).map_err(Error::input)?),
        Some([_, _]) => {
            writeln!(text, "# dates = \"…\"  {FILL}: \"day-first\" or \"month-first\", as yours may be either")
        }
        _ => Ok(()),
    };
    for parameter in predicted.iter().map(|&position| &schema.parameters[position]) {
        text += &predict_table(schema, parameter, &profiles[parameter.table], &columns);
    }
    text += "\n[columns]\n";
    for (name, heading) in &columns {
        _ = match heading {
            Some(heading) if same_heading(heading, name) => writeln!(text, "# {} = {}", key(name), quoted(heading)),
            Some(heading) => writeln!(text, "{name} = {}  # CHECK", quoted(heading)),
            None if schema
                .position(name)
                .is_some_and(|position| schema.parameters[position].per_instance && !predicted.contains(&position)) =>
            {
                Ok(())
            }
            None => writeln!(text, "# {name} = \"…\"  {FILL}: there is no column of this name"),
        };
    }
    Ok(text)
}

/// The table `[predict.NAME]`, with every column of numbers that is not one of our `columns` or an identifier.
fn predict_table(schema: &Schema, parameter: &Parameter, profile: &Profile, columns: &[Guess<'_>]) -> String {
    let heading = |name: &str| columns.iter().find(|own| own.0 == name)?.1.as_deref();
    let dates = profile.dates.as_ref().map(|dates| dates.heading.as_str());
    let is_ours = |heading: &str| dates == Some(heading) || columns.iter().any(|own| own.1.as_deref() == Some(heading));
    let others = profile.headings.iter().filter(|own| !is_ours(&own.0)).collect_vec();
    let identifiers = profile.identifiers(&others);
    let kept = |numeric: bool| {
        others
            .iter()
            .filter(|own| own.1 == numeric && !identifiers.contains(&own.0.as_str()))
            .map(|own| own.0.clone())
            .collect_vec()
    };
    let (features, mut levels) = (kept(true), kept(false));
    levels.extend(dates.map(|heading| format!("weekday({heading})")));

    let table = &schema.tables[parameter.table];
    let keys: Option<Vec<&str>> =
        [&table.element].into_iter().chain(table.further_keys()).map(|key| heading(key)).collect();
    let known = keys.zip(heading(&parameter.name)).filter(|_| !parameter.per_instance);
    let differ = known.and_then(|(keys, target)| profile.differ_in_kind(&keys, target, ROWS * (features.len() + 1)));

    let mut text = format!("\n[predict.{}]\n", key(&parameter.name));
    text += "# CHECK: keep only what is known before the decision is made, and never the true value itself.\n";
    _ = writeln!(text, "features = {}", Value::from(features));
    if !identifiers.is_empty() {
        _ = writeln!(text, "# Left out, as they look like identifiers: {}", one_line(&identifiers.join(", ")));
    }
    if !levels.is_empty() {
        _ = writeln!(text, "# categorical = {}", one_line(&Value::from(levels).to_string()));
    }
    text + match differ {
        Some(true) => {
            "per_element = true  # CHECK: the elements differ in kind, so each gets coefficients of its own\n"
        }
        _ => "# per_element = true  # each element gets coefficients of its own\n",
    }
}

/// The positions of the parameters to predict: those `asked` for, or the first constraint, or the first of all.
fn predicted(schema: &Schema, asked: &[String]) -> Result<Vec<usize>> {
    match asked {
        [] if schema.tables.len() > 1 => Ok((0..schema.parameters.len()).collect()),
        [] => Ok(vec![schema.parameters.iter().position(|parameter| parameter.role == Role::Constraint).unwrap_or(0)]),
        names => names.iter().unique().map(|name| Layout::predictable(schema, name)).collect(),
    }
}

/// A program's lines before `[data]`. If a constraint is predicted, `scales` tells whether that correction suits.
fn program_head(path: &Value, Bindings { bind, others, recourse, .. }: &Bindings, scales: Option<bool>) -> String {
    let mut text = format!("program = {path}\n");
    if scales == Some(true) && recourse.0.is_empty() {
        text += "correction = \"scale\"  # CHECK: or list under `recourse` the variables that may still change\n";
        text += "# penalty = { proportional = … }  # CHECK: without one, scaling is free\n";
    } else if scales.is_some() {
        let [late, early] = [&recourse.0, &recourse.1].map(|names| Value::from(names.clone()));
        text += "# CHECK: list the variables that may still change once the truth is known.\n";
        _ = writeln!(text, "recourse = {late}  # The others are {early}.");
    }
    text += "\n[bind]\n# CHECK: at each place, `factor` times the column's value, and `plus`, replaces the file's number.\n";
    for (name, places) in bind {
        let lines = places.as_array().into_iter().flatten().map(|place| format!("    {place},\n")).join("");
        _ = writeln!(text, "{} = [\n{lines}]", key(name));
    }
    if !others.is_empty() {
        text += "# A parameter could also stand at these places:\n";
        others.iter().take(20).for_each(|place| _ = writeln!(text, "#   {}", one_line(&place.to_string())));
    }
    text
}

impl Draft<'_> {
    fn source(&self, path: &Path) -> Result<Source> {
        Ok(Source::file(path).speaking(&self.reading.dialect()?))
    }

    /// The program, if one is given, with what its names suggest.
    fn program(&self) -> Result<Option<(Program, Bindings)>> {
        let Some(path) = self.program else { return Ok(None) };
        let (true, Files::One(data)) = (self.kind.keys().iter().any(|key| key == "program"), self.data) else {
            return Err(Error::input("--program goes with the kind `program`, and with one table"));
        };
        let program = read_program(path)?;
        let profile = Profile::of(self.source(data)?)?;
        let bindings =
            bindings::guess(&program, &profile, &instance(&profile, true).unwrap_or_default(), self.predict)?;
        Ok(Some((program, bindings)))
    }

    /// The lines before the first table. A correction is named if a constraint is predicted, so that it `corrects`.
    fn head(
        &self,
        schema: &Schema,
        predicted: &[usize],
        (columns, profile): (&[Guess<'_>], &Profile),
        corrects: bool,
    ) -> String {
        let mut text = String::new();
        let guessed = |name: &str| columns.iter().find(|column| column.0 == name)?.1.as_deref();
        let heading = &|name: &str| guessed(name).unwrap_or(name).to_owned();
        // The guesses may be wrong. Once they are checked, training reports any fault of the graph.
        let graph = self.graph.and_then(|path| GraphFile { source: self.source(path).ok()?, heading }.graph().ok());
        let nodes = graph.iter().flat_map(Graph::nodes).map(String::as_str).collect_vec();
        let trips = if nodes.is_empty() { Vec::new() } else { profile.trip_columns(&heading("instance"), &nodes) };
        let end = |key: &str, place: usize, node: Option<&&str>| {
            let named = trips.iter().find(|own| same_heading(own, key));
            match named.or(trips.get(place).filter(|_| trips.len() == 2)) {
                Some(column) => {
                    format!("{key} = {}  # CHECK: this column names a node for each instance", quoted(column))
                }
                None => format!("{key} = {}  {FILL}: your node, or a column's name", quoted(node.unwrap_or(&"…"))),
            }
        };
        for key in self.kind.keys() {
            _ = match (key.as_str(), self.graph) {
                ("graph", Some(path)) => writeln!(text, "graph = {}", self.relative(path)),
                ("graph", None) => writeln!(text, "graph = \"edges.csv\"  {FILL}: a CSV file of edge, from and to"),
                ("source", _) => writeln!(text, "{}", end(key, 0, nodes.first())),
                ("sink", _) => writeln!(text, "{}", end(key, 1, nodes.last())),
                _ => writeln!(text, "{key} = \"…\"  {FILL}"),
            };
        }
        if self.kind.optional_keys().contains(&"undirected") {
            text += "# undirected = true  # CHECK: set this if every edge may be taken both ways\n";
        }
        for (position, parameter) in schema.parameters.iter().enumerate() {
            let has_column = columns.iter().any(|(name, heading)| *name == parameter.name && heading.is_some());
            if parameter.per_instance && !has_column && !predicted.contains(&position) {
                _ = writeln!(text, "{} = 100  {FILL}: your number, or a column's name", parameter.name);
            }
        }
        let corrections = self.kind.corrections();
        if let Some(first) = corrections.first().filter(|_| corrects) {
            _ = writeln!(text, "correction = {}  # CHECK: one of {}", quoted(first), corrections.join(", "));
            self.kind.penalties(first).iter().for_each(|penalty| {
                _ = writeln!(text, "# penalty = {{ {penalty} = … }}  # CHECK: without one, corrections are free")
            });
        }
        text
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
