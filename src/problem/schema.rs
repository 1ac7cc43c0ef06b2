//! The description of a problem's data: its tables of elements and its parameters.

use std::sync::Arc;

use indexmap::IndexSet;

/// One instance's parameters: a vector for each [`Parameter`] of the [`Schema`], in that order, with a number for
/// each element.
pub type Parameters<N = f64> = [Vec<N>];

/// Whether the objective is a cost or a gain.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
pub enum Sense {
    /// Lower is better.
    Minimize,
    /// Higher is better.
    Maximize,
}

impl Sense {
    /// The objective of a decision that falls short of `optimum` by `regret`.
    pub(crate) fn achieved(self, optimum: f64, regret: f64) -> f64 {
        optimum + self.sign() * regret
    }

    /// The factor that turns the objective into a cost.
    #[inline]
    pub fn sign(self) -> f64 {
        match self {
            Self::Minimize => 1.0,
            Self::Maximize => -1.0,
        }
    }
}

/// Where a parameter enters the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The objective is this parameter times the decision's amounts, plus any known term. It belongs to the first table.
    Linear,
    /// It enters the objective in some other way.
    Objective,
    /// It decides what is feasible. Predicting it takes a correction.
    Constraint,
    /// It may decide what is feasible, and cannot be predicted.
    Known,
    /// Only the penalty reads it, and it cannot be predicted.
    Penalty,
}

/// A kind of number in an instance, such as the items' weights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name in problem files, and its column's default name.
    pub name: String,
    /// Where it enters the problem.
    pub role: Role,
    /// The table whose elements have it.
    pub table: usize,
    /// Whether there is one for the whole instance, and not one for each element.
    pub per_instance: bool,
    /// Whether a negative true value is bad input.
    pub non_negative: bool,
    /// For each element, the first that shares its value, if the parameter has fewer fields than its table.
    pub(crate) repeats: Option<Arc<[usize]>>,
    /// A graph's nodes, if its column has their names. Its value is then a node's number.
    pub(crate) nodes: Option<Arc<IndexSet<String>>>,
}

impl Parameter {
    /// A number of any sign for each element of the first table.
    pub fn new(name: &str, role: Role) -> Self {
        Self {
            name: name.to_owned(),
            role,
            table: 0,
            per_instance: false,
            non_negative: false,
            repeats: None,
            nodes: None,
        }
    }

    /// Its true values are zero or more.
    pub fn non_negative(self) -> Self {
        Self { non_negative: true, ..self }
    }

    /// There is one for the whole instance.
    pub fn per_instance(self) -> Self {
        Self { per_instance: true, ..self }
    }
}

/// A kind of element, with a row for each in a data file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Table {
    /// The column that names an element: `item`, `edge`. Its plural names the table.
    pub element: String,
    /// The elements in order, where every instance has the same ones.
    pub fixed: Option<Vec<String>>,
    /// Whether an element's position means something to the solver. If so, elements that are not `fixed` and whose
    /// names are not numbers stand in the order of their rows. Otherwise they go by name.
    pub positional: bool,
    /// A second naming column and its values, where each element has a row for each value: a job's machines.
    pub parts: Option<(String, Vec<String>)>,
    /// Whether the data may have further elements after those that are `fixed`.
    pub(crate) is_open: bool,
    /// The columns that name a program's elements, or a graph's edges by their ends. The first is `element`.
    pub(crate) fields: Option<Arc<Fields>>,
}

/// Elements that are named by one or more columns together.
#[derive(Debug)]
pub(crate) struct Fields {
    pub columns: Vec<String>,
    /// For each element, its name in each column.
    pub elements: Vec<Vec<String>>,
    /// What has the elements.
    pub owner: Owner,
}

/// What has elements that are named by [`Fields`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Program,
    Graph,
    /// A graph whose edges may be named from either end.
    Undirected,
}

impl Fields {
    pub fn owner_name(&self) -> &'static str {
        if self.owner == Owner::Program { "program" } else { "graph" }
    }

    /// How messages call `names`, which are one element's.
    pub fn describe(&self, names: &[impl AsRef<str>]) -> String {
        let each = self.columns.iter().zip(names).map(|(column, name)| format!("{column} `{}`", name.as_ref()));
        each.collect::<Vec<_>>().join(" and ")
    }
}

impl Table {
    /// A table whose instances each list their own elements.
    pub fn new(element: &str) -> Self {
        Self { element: element.to_owned(), fixed: None, positional: true, parts: None, is_open: false, fields: None }
    }

    /// Declares that the solver would do as well with the elements in any order.
    pub fn unordered(self) -> Self {
        Self { positional: false, ..self }
    }

    /// A table in which every instance has exactly these elements.
    pub fn fixed(element: &str, names: Vec<String>) -> Self {
        Self { fixed: Some(names), ..Self::new(element).unordered() }
    }

    /// A table in which every instance has exactly the elements of `fields`, which has at least one column.
    pub(crate) fn of_fields(fields: Fields) -> Self {
        let table = Self::fixed(&fields.columns[0], fields.elements.iter().map(|names| names.join("/")).collect());
        Self { fields: Some(Arc::new(fields)), ..table }
    }

    /// The columns that name an element, after the first.
    pub(crate) fn further_keys(&self) -> impl Iterator<Item = &String> {
        self.parts.iter().map(|(key, _)| key).chain(self.fields.iter().flat_map(|fields| &fields.columns[1..]))
    }

    /// The table's name in a problem file: `nodes`, `edges`.
    pub fn name(&self) -> String {
        let is_edges = self.fields.as_ref().is_some_and(|fields| fields.owner != Owner::Program);
        format!("{}s", if is_edges { "edge" } else { &self.element })
    }
}

/// The elements and parameters of a problem.
#[derive(Clone, Debug)]
pub struct Schema {
    /// Whether the objective is a cost or a gain.
    pub sense: Sense,
    /// The kinds of element. Decisions are about the first.
    pub tables: Vec<Table>,
    /// The parameters, in the order that [`Parameters`] has them.
    pub parameters: Vec<Parameter>,
    /// The heading of the decision's column in output.
    pub decision: String,
    /// Whether every amount of a decision is 0 or 1.
    pub binary: bool,
    /// The weight and capacity parameters, if the only constraint is a knapsack's.
    pub(crate) knapsack: Option<(usize, usize)>,
    /// The names of a decision's amounts, if it is a plan with variables of its own.
    pub(crate) variables: Option<Arc<[String]>>,
}

impl Schema {
    /// A problem over one table.
    pub fn new(sense: Sense, table: Table, parameters: impl Into<Vec<Parameter>>) -> Self {
        let (tables, parameters, decision) = (vec![table], parameters.into(), "decision".into());
        Self { sense, tables, parameters, decision, binary: false, knapsack: None, variables: None }
    }

    /// Names the decision's column.
    pub fn deciding(self, heading: &str) -> Self {
        Self { decision: heading.to_owned(), ..self }
    }

    /// Declares that every amount of a decision is 0 or 1.
    pub fn binary(self) -> Self {
        Self { binary: true, ..self }
    }

    /// Declares that a decision is a plan: it has an amount for each of these `variables`, and not for each element.
    pub fn planning(self, variables: Vec<String>) -> Self {
        Self { variables: Some(variables.into()), ..self }
    }

    /// The variables of a plan, if a decision is one.
    pub fn variables(&self) -> Option<&[String]> {
        self.variables.as_deref()
    }

    /// How many amounts a decision has, for an instance with these parameters.
    pub fn amounts<N>(&self, parameters: &Parameters<N>) -> usize {
        self.variables().map_or_else(|| self.elements(parameters), <[String]>::len)
    }

    /// The position of the parameter called `name`.
    pub fn position(&self, name: &str) -> Option<usize> {
        self.parameters.iter().position(|parameter| parameter.name == name)
    }

    /// How many elements of the first table an instance with these parameters has.
    pub fn elements<N>(&self, parameters: &Parameters<N>) -> usize {
        let own = self.parameters.iter().position(|parameter| parameter.table == 0 && !parameter.per_instance);
        own.map_or_else(|| self.tables[0].fixed.as_ref().map_or(1, Vec::len), |index| parameters[index].len())
    }
}
