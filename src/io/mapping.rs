//! Which columns a problem's parameters, features and names come from.

use itertools::Itertools;
use toml::Value;

use super::definition::{Definition, amount};
use super::order::{Order, Rule};
use super::recipe::Recipe;
use super::settings::{DataSettings, Files, Missing, Settings};
use super::sheet::Keys;
use crate::data::Layout;
use crate::error::{Error, Result};
use crate::formats::{Column, Dialect, TomlFile, number, same_heading};
use crate::message::unknown;
use crate::problem::{Parameter, Role, Schema};
use crate::problems::Amount;

/// A problem file's settings, checked against its problem's schema.
#[derive(Clone)]
pub(crate) struct Mapping {
    /// Where each of the schema's parameters comes from.
    pub sources: Vec<Amount>,
    /// For each table, the columns that name its rows.
    pub keys: Vec<Keys>,
    pub recipes: Vec<Recipe>,
    pub dialect: Dialect,
    pub missing: Missing,
    /// Further columns of numbers to read, each with its table.
    pub further: Vec<(usize, Column)>,
}

/// Errors are under their keys, and not yet located.
pub(super) fn mapping(Definition { settings, file, task, remedy, .. }: &Definition) -> Result<Mapping> {
    let schema = task.schema();
    check_columns(settings, schema)?;
    check_data(&settings.data)?;
    let sources: Vec<Amount> =
        schema.parameters.iter().map(|parameter| source(settings, file, parameter)).collect::<Result<_>>()?;
    let predicted = predicted(settings, schema, &sources)?;
    if let Some(&position) =
        predicted.iter().find(|&&position| schema.parameters[position].role == Role::Constraint && !task.corrects())
    {
        let name = &schema.parameters[position].name;
        return Err(Error::setting(
            format!("predict.{name}"),
            format!("a wrong {name} can make a decision infeasible, so {remedy}"),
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
    let keys = schema.tables.iter().map(|table| Keys {
        instance: settings.headings("instance"),
        element: settings.heading(&table.element),
        element_optional: table.fixed.is_none()
            && table.parts.is_none()
            && !settings.columns.contains_key(&table.element),
        further: table.further_keys().map(|key| settings.heading(key)).collect(),
        order: if table.positional { order.clone() } else { Some(Order::By(Rule::Name)) },
    });
    let (dialect, missing) = (settings.data.dialect()?, settings.data.missing.unwrap_or_default());
    Ok(Mapping { keys: keys.collect(), sources, recipes, dialect, missing, further: Vec::new() })
}

fn check_columns(settings: &Settings, schema: &Schema) -> Result<()> {
    let keys = schema.tables.iter().flat_map(|table| [&table.element].into_iter().chain(table.further_keys()));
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

fn check_data(data: &DataSettings) -> Result<()> {
    let is_unnamed = |files: &Files| files.all().iter().any(|path| path.as_os_str().is_empty());
    for (part, files) in [("train", &data.train), ("valid", &data.valid), ("test", &data.test)] {
        if files.as_ref().is_some_and(is_unnamed) {
            return Err(Error::setting(format!("data.{part}"), "the file's name is empty"));
        }
    }
    match (data.holdout, &data.test) {
        (Some(_), Some(_)) => Err(Error::setting("data.holdout", "give either `test` or `holdout`, and not both")),
        (Some(share), _) if !(share > 0.0 && share < 1.0) => {
            Err(Error::setting("data.holdout", format!("expected a share between 0 and 1, and not {share}")))
        }
        _ => Ok(()),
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
        None => Ok(Amount::Column(settings.heading(name))),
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
