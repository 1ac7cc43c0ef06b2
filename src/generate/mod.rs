//! Ready problem folders: from seeded generators, or from the authors' published files.

mod flow_shop;
mod folder;
mod grid;
mod import;
mod knapsack;
mod network;
mod seasons;

use clap::{Args, ValueEnum};
pub(crate) use folder::Folder;
pub(crate) use import::{Import, import};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::error::{Error, Result};
use crate::limits;
use crate::message::unknown;

const KINDS: [&str; 6] = ["knapsack", "max-flow", "vertex-cover", "shortest-path", "min-cost-flow", "flow-shop"];

/// What to generate.
#[derive(Args, Clone, Debug)]
pub(crate) struct Request {
    /// knapsack, max-flow, vertex-cover, shortest-path, min-cost-flow or flow-shop
    pub kind: String,
    /// Training instances
    #[arg(long, default_value_t = 210, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub instances: u32,
    /// Test instances [default: 3 for every 7 training instances]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub test_instances: Option<u32>,
    /// Validation instances
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub valid_instances: Option<u32>,
    /// Items, jobs, a flow network's edges, a vertex cover's nodes, or the side of the grid
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::ELEMENTS as i64))]
    pub size: Option<u32>,
    #[command(flatten, next_help_heading = "Knapsack")]
    pub knapsack: knapsack::Options,
    #[command(flatten, next_help_heading = "Networks")]
    pub network: network::Options,
    #[command(flatten, next_help_heading = "The grid (shortest-path without --graph)")]
    pub grid: grid::Options,
}

/// Generates the folder that `request` describes. The same seed gives the same files.
pub(crate) fn generate(request: &Request, seed: u64) -> Result<Folder> {
    let (kind, random) = (request.kind.as_str(), &mut ChaCha8Rng::seed_from_u64(seed));
    if !KINDS.contains(&kind) {
        return Err(Error::input(unknown("kind", kind, KINDS)));
    }
    let is_grid = kind == "shortest-path" && request.network.graph.is_none();
    let groups = [
        (
            request.knapsack != Default::default() && kind != "knapsack",
            "--unknown, --correlation and --thesis are for knapsack",
        ),
        (
            request.network != Default::default() && (is_grid || matches!(kind, "knapsack" | "flow-shop")),
            "--graph is for networks, --source and --sink go with it, and --edges is for vertex-cover",
        ),
        (request.grid != Default::default() && !is_grid, "the grid's options are for shortest-path without --graph"),
    ];
    if let Some((_, message)) = groups.into_iter().find(|&(misplaced, _)| misplaced) {
        return Err(Error::input(message));
    }
    match kind {
        "knapsack" => knapsack::generate(request, random),
        "flow-shop" => flow_shop::generate(request, random),
        "vertex-cover" => network::vertex_cover(request, random),
        _ if is_grid => grid::generate(request, random),
        _ => network::flow(request, random),
    }
}

impl Request {
    /// Each part of the data with its instances' numbers. Test instances come last, as they would in life.
    fn parts(&self) -> Vec<(&'static str, std::ops::Range<usize>)> {
        let train = self.instances as usize;
        let valid = train + self.valid_instances.unwrap_or(0) as usize;
        let test = valid + self.test_instances.map_or((3 * train).div_ceil(7), |count| count as usize);
        [("train", 0..train), ("valid", train..valid), ("test", valid..test)]
            .into_iter()
            .filter(|(_, range)| !range.is_empty())
            .collect()
    }
}

fn to_decimals(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}

/// The name that `value` has on the command line.
fn name_of(value: &impl ValueEnum) -> String {
    value.to_possible_value().expect("no value is hidden").get_name().to_owned()
}
