//! How much data to generate.

use clap::Args;

use crate::limits;

#[derive(Args, Clone, Debug)]
pub(super) struct Shape {
    /// Training instances
    #[arg(long, default_value_t = 210, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub instances: u32,
    /// Test instances [default: 3 for every 7 training instances]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub test_instances: Option<u32>,
    /// Validation instances
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub valid_instances: Option<u32>,
    /// Items, jobs, a flow network's edges, a vertex cover's nodes, the side of the grid, or a program's slots,
    /// generators, products or towns
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=limits::ELEMENTS as i64))]
    pub size: Option<u32>,
    /// Give the unknown numbers steps, interactions and uneven noise, which no linear model fits
    #[arg(long)]
    pub irregular: bool,
}

impl Shape {
    /// Each part of the data with its instances' numbers. Test instances come last, as they would in life.
    pub fn parts(&self) -> Vec<(&'static str, std::ops::Range<usize>)> {
        let train = self.instances as usize;
        let valid = train + self.valid_instances.unwrap_or(0) as usize;
        let test = valid + self.test_instances.map_or((3 * train).div_ceil(7), |count| count as usize);
        [("train", 0..train), ("valid", train..valid), ("test", valid..test)]
            .into_iter()
            .filter(|(_, range)| !range.is_empty())
            .collect()
    }
}

pub(super) fn to_decimals(value: f64, decimals: i32) -> f64 {
    (value * 10_f64.powi(decimals)).round() / 10_f64.powi(decimals)
}
