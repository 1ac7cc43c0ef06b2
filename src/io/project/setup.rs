//! Checks a problem file's settings against its kind of problem.

use std::sync::Mutex;

use itertools::Itertools;
use toml::Value;

use super::Project;
use crate::error::{Error, Result};
use crate::exact::Task;
use crate::io::features::Recipe;
use crate::io::sheet::Keys;
use crate::io::{Files, Frame, GraphFile, Order, Rule, Settings, TomlFile, number, same_heading};
use crate::limits;
use crate::message::{nearest, unknown};
use crate::model::Layout;
use crate::problem::{Parameter, Role, Schema};
use crate::problems::{Amount, Catalog, Graph, Setup};

/// The problem, correction and penalty that `settings` name.
pub(super) fn task(
    settings: &Settings,
    file: &TomlFile,
    catalog: &Catalog,
    warnings: &Mutex<Vec<String>>,
) -> Result<Task> {
    let misspelt = |key: &str| {
        settings.problem.keys().find(|typed| nearest(typed, Settings::KEYS.into_iter().chain([key])) == Some(key))
    };
    if settings.kind.is_empty() {
        return Err(match misspelt("kind") {
            Some(typed) => Error::setting(typed, unknown("key", typed, ["kind"])),
            None => Error::setting("", "the key `kind` is missing; `branchlearn init` drafts a problem file"),
        });
    }
    let kind = catalog.find(&settings.kind).map_err(|error| error.under("kind"))?;
    // The parameters are known once the problem is built, which a misspelt key may prevent.
    let absent = kind.keys().iter().filter(|key| !settings.problem.contains_key(*key)).map(String::as_str);
    if let Some((typed, key)) =
        absent.filter_map(|key| Some((misspelt(key)?, key))).find(|(typed, _)| !kind.keys().contains(typed))
    {
        return Err(Error::setting(typed, unknown("key", typed, [key])));
    }
    let correction = settings.correction.as_deref();
    let penalty = settings.penalty.as_ref().map(penalty).transpose()?.flatten();
    let task = kind.task(
        &Reader { settings, file, warnings },
        correction,
        penalty.as_ref().map(|(name, amount)| (*name, amount)),
    );
    task.map_err(|error| match misspelt("correction") {
        Some(typed) if correction.is_none() => Error::setting(typed, unknown("key", typed, ["correction"])),
        _ => error,
    })
}

/// Errors are under their keys, and not yet located.
pub(super) fn check(settings: Settings, file: TomlFile, catalog: &Catalog) -> Result<Project> {
    let warnings = Mutex::default();
    let task = task(&settings, &file, catalog, &warnings)?;
    let (kind, schema, correction) = (catalog.find(&settings.kind)?, task.schema(), settings.correction.as_deref());

    let own = || {
        schema
            .parameters
            .iter()
            .filter(|parameter| parameter.role != Role::Penalty)
            .map(|parameter| parameter.name.as_str())
    };
    let known = || Settings::KEYS.into_iter().chain(kind.keys().iter().map(String::as_str)).chain(own());
    if let Some(typed) = settings.problem.keys().find(|typed| !known().contains(&typed.as_str())) {
        return Err(Error::setting(typed, stray_key(typed, &known().collect_vec())));
    }
    check_columns(&settings, schema)?;
    check_data(&settings)?;
    settings.train.check()?;

    let sources: Vec<Amount> =
        schema.parameters.iter().map(|parameter| source(&settings, &file, parameter)).collect::<Result<_>>()?;
    let predicted = predicted(&settings, schema, &sources)?;
    if let Some(&position) =
        predicted.iter().find(|&&position| schema.parameters[position].role == Role::Constraint && correction.is_none())
    {
        let (name, choices) = (&schema.parameters[position].name, kind.corrections().join(", "));
        return Err(Error::setting(
            format!("predict.{name}"),
            format!("a wrong {name} can make a decision infeasible, so name a `correction`: one of {choices}"),
        ));
    }
    let recipe = |((name, predict), &position): ((&String, _), &usize)| {
        let key = format!("predict.{name}");
        Recipe::new(&key, schema, position, predict, &sources, &predicted)
            .map_err(|error| error.under(key + ".features"))
    };
    let recipes: Vec<Recipe> = settings.predict.iter().zip(&predicted).map(recipe).collect::<Result<_>>()?;
    if let Some(recipe) = recipes.iter().find(|recipe| recipe.per_element() && recipe.parameter.per_instance) {
        let name = &recipe.parameter.name;
        return Err(Error::setting(
            format!("predict.{name}.per_element"),
            format!("an instance has one {name}, and not one for each element"),
        ));
    }
    let order = match &settings.order {
        Some(_) if !schema.tables[0].positional => {
            return Err(Error::setting("order", format!("{} does not take its elements by position", settings.kind)));
        }
        Some(Order::Listed(names)) => {
            let names = names.iter().map(|name| number::name(name).into_owned()).collect_vec();
            if let Some(twice) = names.iter().duplicates().next() {
                return Err(Error::setting("order", format!("`{twice}` is listed twice")));
            }
            Some(Order::Listed(names))
        }
        other => other.clone(),
    };
    let penalty = settings.penalty.as_ref().map(penalty).transpose()?.flatten().map(|(name, _)| name);
    let built_in = kind.is_built_in(&correction.into_iter().chain(penalty).collect_vec());
    let keys = schema.tables.iter().map(|table| Keys {
        instance: headings(&settings, "instance"),
        element: heading(&settings, &table.element),
        element_optional: table.fixed.is_none()
            && table.parts.is_none()
            && !settings.columns.contains_key(&table.element),
        part: table.parts.as_ref().map(|(key, _)| heading(&settings, key)),
        order: if table.positional { order.clone() } else { Some(Order::By(Rule::Name)) },
    });
    Ok(Project {
        keys: keys.collect(),
        settings,
        file,
        task,
        sources,
        recipes,
        built_in,
        warnings,
        budget: Default::default(),
    })
}

/// What to say of a key that is not among the `known` ones at the top, but may belong to a table.
fn stray_key(typed: &str, known: &[&str]) -> String {
    let tables = [("train", Settings::training_keys()), ("predict.NAME", Settings::predict_keys())];
    let inner = tables.iter().flat_map(|(_, keys)| keys).map(String::as_str);
    let near = nearest(typed, known.iter().copied().chain(inner));
    match near.and_then(|near| Some((near, tables.iter().find(|(_, keys)| keys.iter().any(|key| key == near))?.0))) {
        Some((near, table)) => {
            format!("unknown key `{typed}`; did you mean `{near}`, of [{table}]? In full it is {table}.{near}")
        }
        None => unknown("key", typed, known),
    }
}

/// The user's headings for our column `name`.
fn headings(settings: &Settings, name: &str) -> Vec<String> {
    match settings.columns.get(name) {
        Some(Value::Array(several)) => {
            several.iter().filter_map(Value::as_str).map(|heading| heading.trim().to_owned()).collect()
        }
        one => vec![one.and_then(Value::as_str).unwrap_or(name).trim().to_owned()],
    }
}

fn heading(settings: &Settings, name: &str) -> String {
    headings(settings, name).swap_remove(0)
}

fn check_columns(settings: &Settings, schema: &Schema) -> Result<()> {
    let keys = schema
        .tables
        .iter()
        .flat_map(|table| [Some(&table.element), table.parts.as_ref().map(|(key, _)| key)])
        .flatten();
    let graph = ["edge", "from", "to", "capacity"].into_iter().filter(|_| settings.problem.contains_key("graph"));
    let names = keys.chain(schema.parameters.iter().map(|parameter| &parameter.name)).map(String::as_str);
    let known: Vec<&str> = ["instance"].into_iter().chain(names).chain(graph).unique().collect();
    for (name, value) in &settings.columns {
        let several = |list: &Vec<Value>| name == "instance" && !list.is_empty() && list.iter().all(Value::is_str);
        if !known.contains(&name.as_str()) {
            return Err(Error::setting(format!("columns.{name}"), unknown("key", name, known)));
        }
        if !value.is_str() && !value.as_array().is_some_and(several) {
            return Err(Error::setting(
                format!("columns.{name}"),
                "expected a column's name in quotes; only `instance` may be a list of them",
            ));
        }
    }
    Ok(())
}

fn check_data(settings: &Settings) -> Result<()> {
    match (settings.data.holdout, &settings.data.test) {
        (Some(_), Some(_)) => Err(Error::setting("data.holdout", "give either `test` or `holdout`, and not both")),
        (Some(share), _) if !(share > 0.0 && share < 1.0) => {
            Err(Error::setting("data.holdout", format!("expected a share between 0 and 1, and not {share}")))
        }
        _ => Ok(()),
    }
}

fn amount(key: &str, value: &Value, non_negative: bool) -> Result<Amount> {
    match (value.as_float().or(value.as_integer().map(|whole| whole as f64)), value.as_str()) {
        (Some(number), _) if number.abs() <= limits::MAGNITUDE && (number >= 0.0 || !non_negative) => {
            Ok(Amount::Number(number))
        }
        (_, Some(column)) => Ok(Amount::Column(column.trim().to_owned())),
        _ => {
            let range = if non_negative { " that is 0 or more" } else { "" };
            Err(Error::setting(key, format!("expected a finite number{range}, or a column's name, and not {value}")))
        }
    }
}

/// The penalty's name and amount. A bare name has the amount 1, and `none` is no penalty.
fn penalty(value: &Value) -> Result<Option<(&str, Amount)>> {
    let only = value.as_table().and_then(|table| table.iter().at_most_one().ok());
    match (value.as_str(), only) {
        (Some("none"), _) | (_, Some(None)) => Ok(None),
        (_, Some(Some((name, value)))) => Ok(Some((name, amount("penalty", value, true)?))),
        _ => Err(Error::setting(
            "penalty",
            "expected one name with its amount, such as { proportional = 0.1 } or { fixed = 500 }",
        )),
    }
}

fn source(settings: &Settings, file: &TomlFile, parameter: &Parameter) -> Result<Amount> {
    let name = &parameter.name;
    let replaces_column = file.overrides(name) && !file.overrides(&format!("columns.{name}"));
    match settings.problem.get(name).filter(|_| parameter.role != Role::Penalty) {
        Some(_) if settings.columns.contains_key(name) && !replaces_column => {
            Err(Error::setting(name, "its column is named under [columns] too; keep one"))
        }
        Some(value) => amount(name, value, parameter.non_negative),
        None => Ok(Amount::Column(heading(settings, name))),
    }
}

/// The positions in `schema` of the `[predict]` tables, which go by a parameter's name or its column's.
fn predicted(settings: &Settings, schema: &Schema, sources: &[Amount]) -> Result<Vec<usize>> {
    if settings.predict.is_empty() {
        return Err(Error::setting(
            "predict",
            "nothing is predicted; add a table such as [predict.NAME] with its `features`",
        ));
    }
    let position = |name: &String| {
        let by_column =
            sources.iter().position(|source| matches!(source, Amount::Column(heading) if same_heading(heading, name)));
        let own = by_column
            .filter(|_| schema.position(name).is_none())
            .map_or(name, |position| &schema.parameters[position].name);
        let position = Layout::predictable(schema, own).map_err(|error| error.under(format_args!("predict.{name}")))?;
        match sources[position] {
            Amount::Number(number) => Err(Error::setting(
                name,
                format!("it is predicted, so its true values come from a column, and cannot be {number}"),
            )),
            Amount::Column(_) => Ok(position),
        }
    };
    settings.predict.keys().map(position).collect()
}

/// Shows a kind of problem its settings.
struct Reader<'a> {
    settings: &'a Settings,
    file: &'a TomlFile,
    warnings: &'a Mutex<Vec<String>>,
}

impl Reader<'_> {
    fn value(&self, key: &str) -> Result<&Value> {
        self.settings
            .problem
            .get(key)
            .ok_or_else(|| Error::setting("", format!("the key `{key}` is missing; {} needs it", self.settings.kind)))
    }

    fn with_graph<T>(&self, read: impl Fn(&GraphFile<'_>, Option<&Frame>) -> Result<T>) -> Result<T> {
        let path =
            self.value("graph")?.as_str().ok_or_else(|| Error::setting("graph", "expected a file's name in quotes"))?;
        let path = self.file.folder().join(path);
        let source = self.file.source(&path);
        read(&GraphFile { path: source.path, heading: &|name| heading(self.settings, name) }, source.frame)
    }
}

impl Setup for Reader<'_> {
    fn text(&self, key: &str) -> Result<String> {
        match self.value(key)? {
            Value::String(text) => Ok(number::name(text).into_owned()),
            number @ (Value::Integer(_) | Value::Float(_)) => Ok(number::name(&number.to_string()).into_owned()),
            other => Err(Error::setting(key, format!("expected a name, and not {other}"))),
        }
    }

    fn graph(&self) -> Result<Graph> {
        let graph = self.with_graph(|file, frame| file.graph_from(frame))?;
        if let Some([a, b]) = number::look_alikes(graph.nodes(), number::unpadded) {
            self.warn(format!("`{a}` and `{b}` count as two nodes; if they are one, spell them alike"));
        }
        Ok(graph)
    }

    fn warn(&self, warning: String) {
        self.warnings.lock().expect("warnings are only appended").push(warning);
    }

    fn graph_column(&self, name: &str) -> Result<Vec<f64>> {
        self.with_graph(|file, frame| file.column_from(frame, name))
    }

    fn has_table(&self, name: &str) -> bool {
        let data = &self.settings.data;
        [&data.train, &data.valid, &data.test]
            .into_iter()
            .flatten()
            .any(|files| matches!(files, Files::Named(paths) if paths.contains_key(name)))
    }
}
