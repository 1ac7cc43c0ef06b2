//! Ready problem folders: from seeded generators, or from the authors' published files.

mod flow_shop;
mod folder;
mod grid;
mod import;
mod knapsack;
mod network;
mod programs;
mod seasons;
mod shape;

use std::mem::take;

use clap::Args;
pub(crate) use folder::Folder;
pub(crate) use import::{Import, import};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use self::shape::Shape;
use crate::error::{Error, Result};
use crate::message::unknown;

/// What to generate.
#[derive(Args, Clone, Debug)]
pub(crate) struct Request {
    /// knapsack, max-flow, vertex-cover, shortest-path, min-cost-flow, flow-shop, or one of the programs battery,
    /// dispatch, newsvendor, cargo and supply
    kind: String,
    #[command(flatten)]
    shape: Shape,
    #[command(flatten, next_help_heading = "Knapsack")]
    knapsack: knapsack::Options,
    #[command(flatten, next_help_heading = "Networks")]
    network: network::Options,
    #[command(flatten, next_help_heading = "The grid (shortest-path without --graph)")]
    grid: grid::Options,
}

/// Fills a folder. It takes the options that it uses out of the request.
type Generator = fn(&mut Folder, &mut Request, &mut ChaCha8Rng) -> Result<()>;

const GENERATORS: [(&str, Generator); 11] = [
    ("knapsack", |folder, asked, random| knapsack::generate(folder, &asked.shape, take(&mut asked.knapsack), random)),
    ("max-flow", |folder, asked, random| network::max_flow(folder, &asked.shape, take(&mut asked.network), random)),
    ("vertex-cover", |folder, asked, random| network::cover(folder, &asked.shape, take(&mut asked.network), random)),
    ("shortest-path", |folder, asked, random| match asked.network.graph {
        Some(_) => network::shortest_path(folder, &asked.shape, take(&mut asked.network), random),
        None => grid::generate(folder, &asked.shape, take(&mut asked.grid), random),
    }),
    ("min-cost-flow", |folder, asked, random| {
        network::min_cost(folder, &asked.shape, take(&mut asked.network), random)
    }),
    ("flow-shop", |folder, asked, random| flow_shop::generate(folder, &asked.shape, random)),
    ("battery", |folder, asked, random| programs::battery(folder, &asked.shape, random)),
    ("dispatch", |folder, asked, random| programs::dispatch(folder, &asked.shape, random)),
    ("newsvendor", |folder, asked, random| programs::newsvendor(folder, &asked.shape, random)),
    ("cargo", |folder, asked, random| programs::cargo(folder, &asked.shape, random)),
    ("supply", |folder, asked, random| programs::supply(folder, &asked.shape, random)),
];

/// Generates the folder that `request` describes. The same seed gives the same files.
pub(crate) fn generate(mut request: Request, seed: u64) -> Result<Folder> {
    let unnamed = || Error::input(unknown("kind", &request.kind, GENERATORS.map(|(name, _)| name)));
    let (kind, generator) = GENERATORS.into_iter().find(|(name, _)| *name == request.kind).ok_or_else(unnamed)?;
    let mut folder = Folder::new(kind);
    generator(&mut folder, &mut request, &mut ChaCha8Rng::seed_from_u64(seed))?;
    let left = [
        (request.knapsack != Default::default(), "--unknown, --correlation and --thesis are for knapsack"),
        (
            request.network != Default::default(),
            "--graph is for networks, --source and --sink go with it, and --edges is for vertex-cover",
        ),
        (request.grid != Default::default(), "the grid's options are for shortest-path without --graph"),
    ];
    left.into_iter().find(|&(misplaced, _)| misplaced).map_or(Ok(folder), |(_, message)| Err(Error::input(message)))
}
