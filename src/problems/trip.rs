//! Where a path or a flow starts and ends: at the same nodes in every instance, or at those that its data names.

use std::sync::Arc;

use super::{Graph, Setup};
use crate::error::{Error, Result};
use crate::problem::{Parameter, Parameters, Role};

const KEYS: [&str; 2] = ["source", "sink"];

/// The source and the sink, where each is the same for all instances.
#[derive(Clone, Copy)]
pub(super) struct Trip([Option<usize>; 2]);

impl Trip {
    /// The trip between the nodes of these names.
    pub fn between(graph: &Graph, source: &str, sink: &str) -> Result<Self> {
        graph.terminals(source, sink).map(|(source, sink)| Self([Some(source), Some(sink)]))
    }

    /// The graph and the trip of a problem file. A name in quotes that is no node is that of a column.
    pub fn read(setup: &dyn Setup) -> Result<(Graph, Self)> {
        let (graph, names) = (setup.route_graph()?, [setup.text(KEYS[0])?, setup.text(KEYS[1])?]);
        let nodes = names.each_ref().map(|name| graph.node_names().get_index_of(name));
        let is_column = |end: usize| nodes[end].is_none() && names[end].parse::<f64>().is_err();
        if !is_column(0) && !is_column(1) {
            setup.warn_of_idle_edges(&graph, &names[0], &names[1])?;
        }
        match (0..2).find(|&end| nodes[end].is_none() && !is_column(end)) {
            Some(end) => Err(Error::setting(KEYS[end], format!("the graph has no node `{}`", names[end]))),
            None => Ok((graph, Self(nodes))),
        }
    }

    /// The source, if it is always the same.
    pub fn source(self) -> Option<usize> {
        self.0[0]
    }

    /// Both ends, if they are always the same.
    pub fn fixed(self) -> Option<(usize, usize)> {
        self.0[0].zip(self.0[1])
    }

    /// A parameter for each end that the data names.
    pub fn parameters(self, graph: &Graph) -> impl Iterator<Item = Parameter> {
        KEYS.into_iter().zip(self.0).filter(|(_, node)| node.is_none()).map(|(key, _)| Parameter {
            nodes: Some(Arc::new(graph.node_names().clone())),
            ..Parameter::new(key, Role::Known).per_instance()
        })
    }

    /// One instance's source and sink, given its `parameters` from the first of [those](Self::parameters) on.
    #[inline]
    pub fn of<N: Copy>(self, parameters: &Parameters<N>, plain: impl Fn(N) -> f64) -> (usize, usize) {
        let mut named = parameters.iter().map(|own| plain(own[0]) as usize);
        self.0.map(|node| node.or_else(|| named.next()).expect("the schema has a parameter for it")).into()
    }
}
