//! Data for flows and vertex covers, on a random graph or the user's own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use clap::Args;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Folder;
use super::shape::Shape;
use crate::error::{Error, Result};
use crate::formats::{Columns, GraphFile, Source, same_heading};
use crate::limits;
use crate::problem::Task;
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
        self.graph.as_ref().map(|path| GraphFile { source: Source::file(path), heading: &str::to_owned })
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

/// The graph of a flow or a path, with its source and its sink, which are set in `folder`.
fn routed(
    folder: &mut Folder,
    shape: &Shape,
    options: &Options,
    random: &mut ChaCha8Rng,
) -> Result<(Graph, String, String)> {
    let (graph, source, sink) = match (options.file(), &options.source, &options.sink) {
        _ if options.edges.is_some() => {
            return Err(Error::input("--edges is for vertex-cover; --size sets a flow network's edges"));
        }
        (Some(file), Some(source), Some(sink)) => (file.graph()?, source.clone(), sink.clone()),
        (Some(_), ..) => return Err(Error::input("a route on your graph needs --source and --sink")),
        (None, ..) => random_network(shape.size.unwrap_or(18) as usize, random)
            .map(|(graph, last)| (graph, "0".into(), last.to_string()))?,
    };
    CheapestFlow::shortest_path(graph.clone(), &source, &sink)?;
    folder.add_graph(&graph, None);
    folder.set("source", source.as_str());
    folder.set("sink", sink.as_str());
    Ok((graph, source, sink))
}

pub(super) fn max_flow(folder: &mut Folder, shape: &Shape, options: Options, random: &mut ChaCha8Rng) -> Result<()> {
    let (graph, ..) = routed(folder, shape, &options, random)?;
    folder.correct("scale", None);
    folder.fill_with_prices(shape, None, &["edge"], &each(graph.edges()), "capacity", random)
}

pub(super) fn shortest_path(
    folder: &mut Folder,
    shape: &Shape,
    options: Options,
    random: &mut ChaCha8Rng,
) -> Result<()> {
    let (graph, ..) = routed(folder, shape, &options, random)?;
    folder.fill_with_prices(shape, None, &["edge"], &each(graph.edges()), "cost", random)
}

pub(super) fn min_cost(folder: &mut Folder, shape: &Shape, options: Options, random: &mut ChaCha8Rng) -> Result<()> {
    let (graph, source, sink) = routed(folder, shape, &options, random)?;
    let capacities = match options.file() {
        Some(file) if Columns::headings(&file.source)?.iter().any(|heading| same_heading(heading, "capacity")) => {
            file.column("capacity")?
        }
        _ => graph.edges().iter().map(|_| f64::from(random.random_range(10..=50))).collect(),
    };
    folder.add_graph(&graph, Some(&capacities));
    // Half of what the network can carry leaves a choice of routes.
    folder.set("demand", Task::new(MaxFlow::new(graph.clone(), &source, &sink)?).optimum(&[capacities])? / 2.0);
    folder.fill_with_prices(shape, None, &["edge"], &each(graph.edges()), "cost", random)
}

pub(super) fn cover(folder: &mut Folder, shape: &Shape, options: Options, random: &mut ChaCha8Rng) -> Result<()> {
    let graph = match options.file() {
        Some(file) => file.graph()?,
        None => {
            let nodes = shape.size.unwrap_or(12) as usize;
            limits::check(nodes, limits::COVER_NODES, "nodes in a vertex cover")?;
            let most = nodes * (nodes - 1) / 2;
            let edges = options.edges.unwrap_or(most.min(nodes * 9 / 5));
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
    folder.add_graph(&graph, None);
    folder.correct("both-ends", None);
    folder.fill_with_prices(shape, Some("nodes"), &["node"], &each(graph.nodes()), "cost", random)?;
    folder.fill_with_prices(shape, Some("edges"), &["edge"], &each(graph.edges()), "traffic", random)
}
