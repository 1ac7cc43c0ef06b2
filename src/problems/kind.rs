//! How a problem, its corrections and its penalties are named in a problem file.

use std::path::PathBuf;
use std::sync::Arc;

use super::Graph;
use crate::error::{Error, ErrorKind, Result};
use crate::lp::Program;
use crate::message::{some_of, unknown};
use crate::problem::{
    Correction, NoCorrection, NoPenalty, Parameter, Penalty, PerElement, Problem, Rate, Role, Schema, Task,
};

/// A problem file's settings, as a [`Kind`] reads them to build its problem.
pub trait Setup {
    /// The name or text under `key`.
    fn text(&self, key: &str) -> Result<String>;
    /// The file under `key`, found from the problem file's folder. No output may then replace it, and a comparison
    /// notices when it changes.
    fn file(&self, key: &str) -> Result<PathBuf>;
    /// The graph in the file under `graph`.
    fn graph(&self) -> Result<Graph>;
    /// A further column of the graph's file: a number that is zero or more for each edge.
    fn graph_column(&self, name: &str) -> Result<Vec<f64>>;
    /// The LP or MILP in the file under `program`.
    fn program(&self) -> Result<Program>;
    /// Whatever stands under `key`, if anything does.
    fn setting(&self, key: &str) -> Option<toml::Value>;
    /// Whether the data has the table called `name`.
    fn has_table(&self, name: &str) -> bool;
    /// Tells the user of something that is allowed, and probably a slip.
    fn warn(&self, warning: String);

    /// The graph with the names of its `source` and its `sink`.
    fn network(&self) -> Result<(Graph, String, String)> {
        let (graph, source, sink) = (self.route_graph()?, self.text("source")?, self.text("sink")?);
        self.warn_of_idle_edges(&graph, &source, &sink).map(|()| (graph, source, sink))
    }

    /// The graph, which is directed unless `undirected` is true.
    fn route_graph(&self) -> Result<Graph> {
        match self.setting("undirected").map(|value| value.as_bool()) {
            Some(None) => Err(Error::setting("undirected", "expected true or false")),
            Some(Some(true)) => Ok(self.graph()?.undirected()),
            _ => self.graph(),
        }
    }

    /// Checks that `source` and `sink` are nodes, and warns of edges that no route between them can take.
    fn warn_of_idle_edges(&self, graph: &Graph, source: &str, sink: &str) -> Result<()> {
        let idle = graph.off_route(graph.terminals(source, sink)?);
        let why = if graph.is_undirected() { "" } else { ", as edges are directed unless undirected = true" };
        if !idle.is_empty() {
            let (count, names) = (idle.len(), some_of(idle));
            self.warn(format!("{count} edge(s) lie on no route from `{source}` to `{sink}`{why}: {names}"));
        }
        Ok(())
    }
}

/// What a problem file gives for a penalty or a known parameter.
#[derive(Clone, Debug, PartialEq)]
pub enum Amount {
    /// One number for all.
    Number(f64),
    /// The name of a column.
    Column(String),
}

impl Amount {
    /// The number, for a penalty that takes no column.
    pub fn number(&self) -> Result<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            Self::Column(name) => Err(Error::input(format!("this penalty takes a number, not the column `{name}`"))),
        }
    }

    /// The amount as a rate for each element. A column joins `schema` as a parameter.
    pub fn rate(&self, schema: &mut Schema) -> Rate {
        match self {
            Self::Number(number) => Rate::Number(*number),
            Self::Column(name) => {
                schema.parameters.push(Parameter::new(name, Role::Penalty).non_negative());
                Rate::Parameter(schema.parameters.len() - 1)
            }
        }
    }
}

type Build<P> = Box<dyn Fn(&dyn Setup) -> Result<P> + Send + Sync>;
type Assemble<P> = Box<dyn Fn(P, Schema, Arc<dyn Penalty>) -> Task + Send + Sync>;
type MakePenalty = Box<dyn Fn(&Amount, &mut Schema) -> Result<Arc<dyn Penalty>> + Send + Sync>;

struct NamedPenalty {
    name: String,
    make: MakePenalty,
    /// The corrections with which it makes no sense.
    unsuited: Vec<String>,
}

/// A problem under its name, with the corrections and penalties that can be named beside it.
pub struct Kind<P> {
    name: String,
    keys: Vec<String>,
    optional_keys: &'static [&'static str],
    build: Build<P>,
    corrections: Vec<(String, Assemble<P>)>,
    penalties: Vec<NamedPenalty>,
    /// The corrections and penalties that are this crate's, if the problem is.
    built_in: Option<Vec<String>>,
}

impl<P: Problem> Kind<P> {
    /// The kind of a path or a flow from a source to a sink, in a graph that may be undirected.
    pub(super) fn of_routes(name: &str, build: fn(&dyn Setup) -> Result<P>) -> Self {
        Self { optional_keys: &["undirected"], ..Self::new(name, &["graph", "source", "sink"], build) }
    }

    /// The kind `name`, whose problem `build` makes from the settings under `keys`.
    pub fn new(name: &str, keys: &[&str], build: impl Fn(&dyn Setup) -> Result<P> + Send + Sync + 'static) -> Self {
        let keys = keys.iter().map(ToString::to_string).collect();
        Self {
            optional_keys: &[],
            name: name.to_owned(),
            keys,
            build: Box::new(build),
            corrections: Vec::new(),
            penalties: Vec::new(),
            built_in: None,
        }
    }

    /// Marks all that it has so far as this crate's code, which changes only with the crate's version.
    pub(super) fn built_in(self) -> Self {
        let corrections = self.corrections.iter().map(|(name, _)| name.clone());
        Self { built_in: Some(corrections.chain(self.penalties.iter().map(|own| own.name.clone())).collect()), ..self }
    }

    /// Adds a correction, in place of any of the same name.
    pub fn correction(mut self, name: &str, correction: impl Correction<P>) -> Self {
        let correction = Arc::new(correction);
        let assemble = move |problem, schema, penalty| Task::assemble(problem, schema, correction.clone(), penalty);
        self.built_in.iter_mut().for_each(|names| names.retain(|other| other != name));
        self.corrections.retain(|(other, _)| other != name);
        self.corrections.push((name.to_owned(), Box::new(assemble)));
        self
    }

    /// Adds a penalty, which `make` builds from the amount in `penalty = { name = amount }`. It takes the place of
    /// any of the same name.
    pub fn penalty<Q: Penalty + 'static>(
        mut self,
        name: &str,
        make: impl Fn(&Amount, &mut Schema) -> Result<Q> + Send + Sync + 'static,
    ) -> Self {
        let make: MakePenalty = Box::new(move |amount, schema| Ok(Arc::new(make(amount, schema)?)));
        self.built_in.iter_mut().for_each(|names| names.retain(|other| other != name));
        self.penalties.retain(|other| other.name != name);
        self.penalties.push(NamedPenalty { name: name.to_owned(), make, unsuited: Vec::new() });
        self
    }

    /// Rules out `penalty` under `correction`.
    pub fn unsuited(mut self, penalty: &str, correction: &str) -> Self {
        self.penalties
            .iter_mut()
            .filter(|own| own.name == penalty)
            .for_each(|own| own.unsuited.push(correction.into()));
        self
    }

    /// Adds `proportional` and `fixed`, which charge for each changed element. The first is a share of parameter `worth`.
    pub fn per_element_penalties(self, worth: usize) -> Self {
        self.penalty("proportional", move |amount, schema| {
            Ok(PerElement { rate: amount.rate(schema), worth: Some(worth) })
        })
        .penalty("fixed", |amount, schema| Ok(PerElement { rate: amount.rate(schema), worth: None }))
    }

    fn make_penalty(
        &self,
        (name, amount): (&str, &Amount),
        correction: &str,
        schema: &mut Schema,
    ) -> Result<Arc<dyn Penalty>> {
        let suited = self.penalties(correction);
        match self.penalties.iter().find(|own| own.name == name) {
            Some(own) if suited.contains(&name) => (own.make)(amount, schema).map_err(|error| error.under("penalty")),
            Some(_) => {
                let message =
                    format!("`{name}` does not suit the correction `{correction}`, which takes {}", suited.join(", "));
                Err(Error::new(ErrorKind::Unsuited, message).under("penalty"))
            }
            None => Err(Error::setting("penalty", unknown("penalty", name, suited))),
        }
    }
}

/// A [`Kind`] with its problem's type erased.
pub(crate) trait AnyKind: Send + Sync {
    fn name(&self) -> &str;
    /// The settings that it reads, apart from its parameters.
    fn keys(&self) -> &[String];
    /// Those that it reads if they are there.
    fn optional_keys(&self) -> &[&str] {
        &[]
    }
    fn corrections(&self) -> Vec<&str>;
    /// What a problem file must do before it can predict a constraint.
    fn remedy(&self) -> String {
        format!("name a `correction`: one of {}", self.corrections().join(", "))
    }
    /// Whether the problem, and these corrections and penalties of it, are all this crate's code.
    fn is_built_in(&self, names: &[&str]) -> bool;
    /// The penalties that suit `correction`.
    fn penalties(&self, correction: &str) -> Vec<&str>;
    fn task(&self, setup: &dyn Setup, correction: Option<&str>, penalty: Option<(&str, &Amount)>) -> Result<Task>;
}

impl<P: Problem> AnyKind for Kind<P> {
    fn optional_keys(&self) -> &[&str] {
        self.optional_keys
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn keys(&self) -> &[String] {
        &self.keys
    }

    fn is_built_in(&self, names: &[&str]) -> bool {
        self.built_in.as_ref().is_some_and(|ours| names.iter().all(|name| ours.iter().any(|own| own == name)))
    }

    fn corrections(&self) -> Vec<&str> {
        self.corrections.iter().map(|(name, _)| name.as_str()).collect()
    }

    fn penalties(&self, correction: &str) -> Vec<&str> {
        let suited = self.penalties.iter().filter(|own| !own.unsuited.iter().any(|other| other == correction));
        suited.map(|own| own.name.as_str()).collect()
    }

    fn task(&self, setup: &dyn Setup, correction: Option<&str>, penalty: Option<(&str, &Amount)>) -> Result<Task> {
        let problem = (self.build)(setup)?;
        let mut schema = problem.schema();
        let Some(correction) = correction else {
            return match (penalty, self.corrections.is_empty()) {
                (None, _) => Ok(Task::assemble(problem, schema, Arc::new(NoCorrection), Arc::new(NoPenalty))),
                (Some(_), true) => {
                    Err(Error::setting("penalty", format!("{} has no corrections to charge for", self.name)))
                }
                (Some(_), false) => Err(Error::setting(
                    "penalty",
                    format!("a penalty needs a `correction`: one of {}", self.corrections().join(", ")),
                )),
            };
        };
        let Some((_, assemble)) = self.corrections.iter().find(|(name, _)| name == correction) else {
            return Err(Error::setting(
                "correction",
                unknown(&format!("{} correction", self.name), correction, self.corrections()),
            ));
        };
        let penalty = match penalty {
            Some(penalty) => self.make_penalty(penalty, correction, &mut schema)?,
            None => Arc::new(NoPenalty),
        };
        Ok(assemble(problem, schema, penalty))
    }
}
