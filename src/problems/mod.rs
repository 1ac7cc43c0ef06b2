//! The built-in problems, and the catalog that names them for problem files.

pub mod cheapest_flow;
pub mod flow_shop;
mod graph;
mod kind;
pub mod knapsack;
pub mod max_flow;
pub mod vertex_cover;

use std::sync::Arc;

pub use graph::Graph;
pub(crate) use kind::AnyKind;
pub use kind::{Amount, Kind, Setup};

use crate::error::{Error, Result};
use crate::message::unknown;
use crate::problem::Problem;

/// The kinds of problem that a problem file may name. The default has the built-in ones.
#[derive(Clone)]
pub struct Catalog(Vec<Arc<dyn AnyKind>>);

impl Default for Catalog {
    fn default() -> Self {
        Self(Vec::new())
            .with(knapsack::kind())
            .with(max_flow::kind())
            .with(vertex_cover::kind())
            .with(cheapest_flow::shortest_path_kind())
            .with(cheapest_flow::min_cost_flow_kind())
            .with(flow_shop::kind())
    }
}

impl Catalog {
    /// Adds `kind`, in place of any of the same name.
    pub fn with<P: Problem>(mut self, kind: Kind<P>) -> Self {
        self.0.retain(|other| other.name() != kind.name());
        self.0.push(Arc::new(kind));
        self
    }

    pub(crate) fn find(&self, name: &str) -> Result<&dyn AnyKind> {
        let found = self.0.iter().find(|kind| kind.name() == name).map(Arc::as_ref);
        found.ok_or_else(|| Error::input(unknown("kind", name, self.0.iter().map(|kind| kind.name()))))
    }
}
