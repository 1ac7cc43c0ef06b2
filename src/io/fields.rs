//! The rows of an instance, matched by name to the elements of a program or the edges of a graph.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::sheet::Ordered;
use crate::error::Result;
use crate::formats::number::in_program;
use crate::formats::{Cells, Columns};
use crate::message::nearest;
use crate::problem::{Fields, Owner};

/// The place in `rows` of each element of `fields`. The columns `naming` name them, and none may be there twice.
pub(super) fn order(
    fields: &Fields,
    table: &Columns,
    naming: &[&Cells],
    instance: &str,
    rows: &[usize],
) -> Result<Ordered> {
    let elements = || fields.elements.iter().map(|names| names.iter().map(String::as_str).collect_vec());
    // Together, since a name such as `ship_New_York_Paris` does not show where one field ends.
    let respelt = |names: &[&str]| in_program(&names.join("_"));
    let exact: FxHashMap<Vec<&str>, usize> = elements().zip(0..).collect();
    let alike = elements().map(|names| respelt(&names)).zip(0..).into_group_map();

    let mut order = vec![None; fields.elements.len()];
    for (place, &row) in rows.iter().enumerate() {
        let names = naming.iter().map(|cells| cells.name(row)).collect_vec();
        let by_spelling = || match fields.owner {
            Owner::Program => alike.get(&respelt(&names))?.iter().copied().exactly_one().ok(),
            Owner::Undirected => exact.get(&names.iter().rev().copied().collect_vec()).copied(),
            Owner::Graph => None,
        };
        let Some(element) = exact.get(&names).copied().or_else(by_spelling) else {
            let near = nearest(&names.join("/"), elements().map(|names| names.join("/")));
            let guess = near.map(|near| format!("; did you mean `{near}`?")).unwrap_or_default();
            let message = match (fields.owner, fields.describe(&names)) {
                (Owner::Program, own) => format!("the program has no {own} under the names in [bind]{guess}"),
                (_, own) => format!("the graph has no edge with {own}{guess}"),
            };
            return Err(table.error(row, naming[0], message));
        };
        if let Some(first) = order[element].replace(place) {
            let (twice, line) = (fields.describe(&names), table.row_name(rows[first]));
            let advice = "remove one, or list further instance columns under [columns]";
            let message = format!("instance `{instance}` already has a row for {twice}, on {line}; {advice}");
            return Err(table.error(row, naming[0], message));
        }
    }
    let missing = |names: &Vec<String>| {
        format!(
            "instance `{instance}` has no row for the {}'s {}; add one",
            fields.owner_name(),
            fields.describe(names)
        )
    };
    Ok(order.into_iter().zip(&fields.elements).map(|(place, names)| place.ok_or_else(|| missing(names))).collect())
}
