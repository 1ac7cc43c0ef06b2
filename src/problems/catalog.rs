//! The problems and methods that have names.

use std::sync::Arc;

use super::{AnyKind, Kind, cheapest_flow, flow_shop, knapsack, max_flow, program, vertex_cover};
use crate::error::{Error, Result};
use crate::message::unknown;
use crate::problem::Problem;
use crate::train::{Method, Trainer};

/// The kinds of problem and the methods that a problem file may name. The default has the built-in ones.
#[derive(Clone)]
pub struct Catalog {
    kinds: Vec<Arc<dyn AnyKind>>,
    pub(crate) methods: Vec<Method>,
}

impl Default for Catalog {
    fn default() -> Self {
        Self { kinds: vec![Arc::new(program::ProgramKind::default())], methods: Method::ALL.to_vec() }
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
        self.kinds.retain(|other| other.name() != kind.name());
        self.kinds.push(Arc::new(kind));
        self
    }

    /// Adds the method `T`, in place of any of the same name.
    pub fn with_method<T: Trainer>(mut self) -> Self {
        self.methods.retain(|other| other.name() != T::NAME);
        self.methods.push(Method::of::<T>());
        self
    }

    pub(crate) fn find(&self, name: &str) -> Result<&dyn AnyKind> {
        let found = self.kinds.iter().find(|kind| kind.name() == name).map(Arc::as_ref);
        found.ok_or_else(|| Error::input(unknown("kind", name, self.kinds.iter().map(|kind| kind.name()))))
    }
}
