//! Python functions see a graph's elements in the order of arrays, where node 3 is at position 3.

use std::collections::HashMap;

use branchlearn::io::array_elements;
use branchlearn::{Parameters, Result, Schema, Table};

/// For each table with a graph, the position in an array of each of the crate's elements.
pub struct Order(Vec<Option<Vec<usize>>>);

impl Order {
    pub fn of(schema: &Schema) -> Result<Self> {
        let positions = |table: &Table| {
            let Some(names) = &table.fixed else { return Ok(None) };
            let by_name: HashMap<String, usize> = array_elements(table, names.len())?.into_iter().zip(0..).collect();
            Ok(Some(names.iter().map(|name| by_name[name]).collect()))
        };
        schema.tables.iter().map(positions).collect::<Result<_>>().map(Self)
    }

    /// Where an array has `element` of `table`. A penalty may be charged for paths, whose numbers go beyond.
    pub fn position(&self, table: usize, element: usize) -> usize {
        self.0[table].as_ref().and_then(|positions| positions.get(element)).copied().unwrap_or(element)
    }

    /// The crate's `values` for the elements of `table`, as an array has them.
    pub fn arranged<T: Copy>(&self, table: usize, values: &[T]) -> Vec<T> {
        let mut arranged = values.to_vec();
        values.iter().enumerate().for_each(|(element, &value)| arranged[self.position(table, element)] = value);
        arranged
    }

    /// The inverse of [`arranged`](Self::arranged), for a decision.
    pub fn restored<T: Copy>(&self, amounts: &[T]) -> Vec<T> {
        (0..amounts.len()).map(|element| amounts[self.position(0, element)]).collect()
    }

    /// Each parameter of `truth`, [`arranged`](Self::arranged).
    pub fn truth(&self, schema: &Schema, truth: &Parameters) -> Vec<Vec<f64>> {
        let parameters = schema.parameters.iter().zip(truth);
        parameters
            .map(|(own, values)| if own.per_instance { values.clone() } else { self.arranged(own.table, values) })
            .collect()
    }
}
