//! Data for flows and vertex covers, on a random graph or the user's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::{Folder, Request};
use crate::error::{Error, Result};
use crate::exact::Task;
use crate::io::{GraphFile, Table, same_heading};
use crate::limits;
use crate::problems::Graph;
use crate::problems::cheapest_flow::CheapestFlow;
use crate::problems::max_flow::MaxFlow;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[group(skip)]
pub(crate) struct Options {
    /// Your graph, as a CSV file of edge, from and to [default: a random one]
    #[arg(long, value_name = "CSV", conflicts_with_all = ["size", "edges"])]
    pub graph: Option<PathBuf>,
    /// The source in your graph
    #[arg(long, requires = "graph", value_name = "NODE")]
    source: Option<String>,
    /// The sink in your graph
    #[arg(long, requires = "graph", value_name = "NODE")]
    sink: Option<String>,
    /// A vertex cover's edges [default: 1.8 for each node]
    #[arg(long, value_name = "N")]
    edges: Option<usize>,
}

impl Options {
    fn file(&self) -> Option<GraphFile<'_>> {
        self.graph.as_ref().map(|path| GraphFile { path, heading: &str::to_owned })
    }
}

fn each<'a>(names: impl IntoIterator<Item = &'a String>) -> Vec<Vec<String>> {
    names.into_iter().map(|name| vec![name.clone()]).collect()
}

/// A network of exactly `edges` edges, each on some path from node 0 to the last, and that node.
fn random_network(edges: usize, random: &mut ChaCha8Rng) -> Result<(Graph, usize)> {
    let last = edges.div_ceil(2);
    let reach = 2 * last.isqrt();
    let mut ends: Vec<(usize, usize)> =
        (1..=last).map(|to| (random.random_range(to.saturating_sub(reach)..to), to)).collect();
    let tails: BTreeSet<usize> = ends.iter().map(|&(from, _)| from).collect();
    let mut dead_ends = (0..last).filter(|node| !tails.contains(node));
    let mut taken: BTreeSet<(usize, usize)> = ends.iter().copied().collect();
    let mut misses = 0;
    while ends.len() < edges {
        let from = dead_ends.next().unwrap_or_else(|| random.random_range(0..last));
        let edge = (from, random.random_range(from + 1..=last.min(from + reach)));
        // The smallest networks have no room but for parallel edges.
        misses += usize::from(taken.contains(&edge));
        if taken.insert(edge) || misses > 100 * edges {
            ends.push(edge);
        }
    }
    ends.sort_unstable();
    Ok((Graph::numbered(ends)?, last))
}

pub(super) fn flow(request: &Request, random: &mut ChaCha8Rng) -> Result<Folder> {
    let (kind, options) = (request.kind.as_str(), &request.network);
    let (graph, source, sink) = match (options.file(), &options.source, &options.sink) {
        _ if options.edges.is_some() => {
            return Err(Error::input("--edges is for vertex-cover; --size sets a flow network's edges"));
        }
        (Some(file), Some(source), Some(sink)) => (file.graph()?, source.clone(), sink.clone()),
        (Some(_), ..) => return Err(Error::input(format!("{kind} on your graph needs --source and --sink"))),
        (None, ..) => random_network(request.size.unwrap_or(18) as usize, random)
            .map(|(graph, last)| (graph, "0".into(), last.to_string()))?,
    };
    CheapestFlow::shortest_path(graph.clone(), &source, &sink)?;

    let mut folder = Folder::new(kind);
    let capacities = match options.file() {
        _ if kind != "min-cost-flow" => None,
        Some(file) if Table::survey(file.path)?.iter().any(|(heading, _)| same_heading(heading, "capacity")) => {
            Some(file.column("capacity")?)
        }
        _ => Some(graph.edges().iter().map(|_| f64::from(random.random_range(10..=50))).collect()),
    };
    folder.add_graph(&graph, capacities.as_deref());
    folder.set("source", source.as_str());
    folder.set("sink", sink.as_str());
    if let Some(capacities) = capacities {
        // Half of what the network can carry leaves a choice of routes.
        folder.set("demand", Task::new(MaxFlow::new(graph.clone(), &source, &sink)?).optimum(&[capacities])? / 2.0);
    }
    folder.correct();
    folder.fill_with_prices(
        request,
        None,
        &["edge"],
        &each(graph.edges()),
        if kind == "max-flow" { "capacity" } else { "cost" },
        random,
    )?;
    Ok(folder)
}

pub(super) fn vertex_cover(request: &Request, random: &mut ChaCha8Rng) -> Result<Folder> {
    let graph = match request.network.file() {
        Some(file) => file.graph()?,
        None => {
            let nodes = request.size.unwrap_or(12) as usize;
            limits::check(nodes, limits::COVER_NODES, "nodes in a vertex cover")?;
            let most = nodes * (nodes - 1) / 2;
            let edges = request.network.edges.unwrap_or(most.min(nodes * 9 / 5));
            if nodes < 2 || !(nodes - 1..=most).contains(&edges) {
                return Err(Error::input(format!(
                    "a connected graph needs two nodes or more, and {nodes} take from {} to {most} edges",
                    nodes - 1
                )));
            }
            let mut ends: BTreeSet<(usize, usize)> =
                (1..nodes).map(|node| (random.random_range(0..node), node)).collect();
            while ends.len() < edges {
                let [a, b] = [(); 2].map(|()| random.random_range(0..nodes));
                ends.extend((a < b).then_some((a, b)));
            }
            Graph::numbered(ends)?
        }
    };
    let mut folder = Folder::new("vertex-cover");
    folder.add_graph(&graph, None);
    folder.correct();
    folder.fill_with_prices(request, Some("nodes"), &["node"], &each(graph.nodes()), "cost", random)?;
    folder.fill_with_prices(request, Some("edges"), &["edge"], &each(graph.edges()), "traffic", random)?;
    Ok(folder)
}
