//! The shortest-path grid of Elmachtoub and Grigas (2022).

use clap::Args;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Folder;
use super::shape::{Shape, to_decimals};
use crate::error::{Error, Result};
use crate::limits;
use crate::problem::dot;
use crate::problems::Graph;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[group(skip)]
pub(crate) struct Options {
    /// Nodes across [default: --size, or 5]
    #[arg(long, value_name = "N")]
    width: Option<u32>,
    /// Nodes down [default: --size, or 5]
    #[arg(long, value_name = "N")]
    height: Option<u32>,
    /// The degree of the costs in the features [default: 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(i32).range(1..=50))]
    degree: Option<i32>,
    /// Each cost is multiplied by a uniform draw from 1 ± this [default: 0.5]
    #[arg(long)]
    noise: Option<f64>,
    /// Features [default: 5]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::FEATURES as i64))]
    features: Option<u32>,
    /// Leave the costs as they are, as the caching thesis does, and do not divide them by 3.5^degree
    #[arg(long)]
    unnormalized: bool,
}

pub(super) fn generate(folder: &mut Folder, shape: &Shape, options: Options, random: &mut ChaCha8Rng) -> Result<()> {
    let [width, height] = [options.width, options.height].map(|side| side.or(shape.size).unwrap_or(5) as usize);
    let (degree, noise, features) =
        (options.degree.unwrap_or(4), options.noise.unwrap_or(0.5), options.features.unwrap_or(5) as usize);
    if width * height < 2 || !(0.0..=1.0).contains(&noise) {
        return Err(Error::input("the grid needs two nodes or more, and a noise from 0 to 1"));
    }
    if shape.irregular {
        return Err(Error::input("the grid has the published costs, so --irregular needs --graph"));
    }
    // Row by row: the edges along it, then those down from it.
    let row = |row: usize| {
        let nodes = row * width..(row + 1) * width;
        nodes
            .clone()
            .skip(1)
            .map(|node| (node - 1, node))
            .chain(nodes.filter(move |_| row + 1 < height).map(move |node| (node, node + width)))
    };
    let graph = Graph::numbered((0..height).flat_map(row))?;
    let edges = graph.edges().len();
    limits::check(edges * (features + 1), limits::COEFFICIENTS, "coefficients")?;

    folder.add_graph(&graph, None);
    folder.set("source", "0");
    folder.set("sink", (width * height - 1).to_string());
    let names: Vec<String> = (1..=features).map(|feature| format!("x{feature}")).collect();
    folder.predict("cost", &names).per_element = true;

    let effects: Vec<Vec<f64>> =
        (0..edges).map(|_| (0..features).map(|_| f64::from(random.random_bool(0.5))).collect()).collect();
    let scale = if options.unnormalized { 1.0 } else { 3.5_f64.powi(degree) };
    let headings: Vec<&str> = ["edge"].into_iter().chain(names.iter().map(String::as_str)).chain(["cost"]).collect();
    let mut x = vec![0.0; features];
    folder.fill(shape, None, &headings, edges, |csv, _, edge| {
        if edge == 0 {
            x.fill_with(|| to_decimals(random.sample(StandardNormal), 4));
        }
        let expected = (dot(&effects[edge], &x) / (features as f64).sqrt() + 3.0).powi(degree) + 1.0;
        let cost = expected * random.random_range(1.0 - noise..=1.0 + noise) / scale;
        csv.number(edge as f64);
        x.iter().for_each(|&feature| csv.number(feature));
        csv.number(format!("{cost:.6e}").parse().expect("a number, to seven digits"));
    })
}
