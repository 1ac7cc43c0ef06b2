//! Arrays, whose instances and elements go by position.

use std::sync::Arc;

use indexmap::IndexSet;
use itertools::Itertools;

use crate::error::{Error, Result};
use crate::formats::number::array_order;
use crate::formats::{Frame, Series};
use crate::problem;

/// The stacked `frame`, of so many `elements` an instance, with columns that name its rows: one under each heading
/// of `instance`, and one under each of `element`, the further ones of which are for its part or its fields.
pub(super) fn named(
    frame: &Frame,
    elements: usize,
    spec: &problem::Table,
    instance: &[String],
    element: (&String, &[String]),
) -> Result<Frame> {
    let column = |heading: &String, texts: Vec<String>, code: &dyn Fn(usize) -> usize| {
        (heading.clone(), Arc::new(Series::Texts((0..frame.rows).map(|row| code(row) as u32).collect(), texts)))
    };
    let (names, parts) = element_keys(spec, elements)?;
    let (width, mut named) = (parts.len().max(1), frame.clone());
    let instances = || (0..frame.rows / elements).map(|instance| instance.to_string()).collect();
    named.columns.extend(instance.iter().map(|heading| column(heading, instances(), &|row| row / elements)));
    if let Some(fields) = &spec.fields {
        for (field, heading) in [element.0].into_iter().chain(element.1).enumerate() {
            let names: IndexSet<&String> = fields.elements.iter().map(|names| &names[field]).collect();
            let code = |row: usize| names.get_index_of(&fields.elements[row % elements][field]).unwrap_or(0);
            named.columns.push(column(heading, names.iter().copied().cloned().collect(), &code));
        }
        return Ok(named);
    }
    named.columns.push(column(element.0, names, &|row| row % elements / width));
    named.columns.extend(element.1.first().map(|heading| column(heading, parts, &|row| row % width)));
    Ok(named)
}

/// The names of the elements, and of each one's parts, that `count` positions of an array stand for.
fn element_keys(spec: &problem::Table, count: usize) -> Result<(Vec<String>, Vec<String>)> {
    let parts = spec.parts.as_ref().map(|(_, values)| values.clone()).unwrap_or_default();
    let (what, width) = (&spec.element, parts.len().max(1));
    match &spec.fixed {
        Some(names) if names.len() * width != count => {
            let whole = spec.fields.as_ref().map_or("graph", |fields| fields.owner_name());
            Err(Error::input(format!("an instance has {count} values, and the {whole} has {} {what}s", names.len())))
        }
        Some(names) => Ok((array_order(names).into_iter().map(|place| names[place].clone()).collect(), parts)),
        None if !count.is_multiple_of(width) => {
            Err(Error::input(format!("an instance has {count} values, and each {what} needs {width}")))
        }
        None => Ok(((0..count / width).map(|element| element.to_string()).collect(), parts)),
    }
}

/// The elements of table `spec` that `count` positions of an array stand for, as a model names them.
///
/// Without a graph they are numbered from 0. A graph's go by increasing name if all names are numbers, and otherwise
/// in the graph's order.
pub fn array_elements(spec: &problem::Table, count: usize) -> Result<Vec<String>> {
    Ok(match element_keys(spec, count)? {
        (names, parts) if parts.is_empty() => names,
        (names, parts) => names.iter().cartesian_product(&parts).map(|(name, part)| format!("{name}/{part}")).collect(),
    })
}
