//! Knapsack data.

use clap::{Args, ValueEnum};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Folder;
use super::seasons::{FEATURES, Seasons};
use super::shape::{Shape, to_decimals};
use crate::error::Result;

#[derive(Args, Clone, Debug, Default, PartialEq)]
#[group(skip)]
pub(crate) struct Options {
    /// What is predicted, separated by commas [default: weight]
    #[arg(long, value_delimiter = ',')]
    unknown: Vec<Unknown>,
    /// How values follow weights [default: weak]
    #[arg(long)]
    correlation: Option<Correlation>,
    /// The caching thesis's knapsack: 48 items of weight 3, 5 or 7, unknown values, capacity 60
    #[arg(long, conflicts_with_all = ["unknown", "correlation"])]
    thesis: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Unknown {
    Weight,
    Value,
    Capacity,
}

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
enum Correlation {
    /// Uniform from 1 to 100
    Uncorrelated,
    /// The weight ± 50, uniform, and at least 1
    Weak,
    /// The weight + 10, ± 1
    AlmostStrong,
    /// The weight + 10
    Strong,
}

pub(super) fn generate(folder: &mut Folder, shape: &Shape, options: Options, random: &mut ChaCha8Rng) -> Result<()> {
    let Options { unknown, correlation, thesis } = &options;
    let unknown =
        if unknown.is_empty() { &[if *thesis { Unknown::Value } else { Unknown::Weight }] } else { &unknown[..] };
    let items = shape.size.unwrap_or(if *thesis { 48 } else { 10 }) as usize;
    // The thesis's 60 for 48 items, and otherwise a quarter of the total weight.
    let capacity = items as f64 * if *thesis { 1.25 } else { 12.5 };

    let mut headings = [&["item"][..], &FEATURES, &["weight", "value"]].concat();
    for parameter in unknown {
        let name = parameter.to_possible_value().expect("no value is hidden");
        folder.predict(name.get_name(), if *parameter == Unknown::Capacity { &FEATURES[..4] } else { &FEATURES });
    }
    if unknown != [Unknown::Value] {
        folder.correct("lowest-ratio", Some(0.1));
    }
    let varies = unknown.contains(&Unknown::Capacity);
    if varies {
        headings.push("capacity")
    } else {
        folder.set("capacity", capacity)
    }

    let classes: Vec<f64> = (0..items).map(|_| [3.0, 5.0, 7.0][random.random_range(0..3)]).collect();
    let (mut seasons, mut todays) = (Seasons::new(shape), capacity);
    folder.fill(shape, None, &headings, items, |csv, day, item| {
        let slot = seasons.slot(day, item, items, random);
        // The price is what the features predict. The other of weight and value lies `above` it or below.
        let mut other = |above: f64| match correlation.unwrap_or(Correlation::Weak) {
            Correlation::Uncorrelated => random.random_range(1.0..100.0),
            Correlation::Weak => slot.price + random.random_range(-50.0..50.0),
            Correlation::AlmostStrong => slot.price + 10.0 * above + random.random_range(-1.0..1.0),
            Correlation::Strong => slot.price + 10.0 * above,
        };
        let (weight, value) = match (thesis, unknown.contains(&Unknown::Value) && !unknown.contains(&Unknown::Weight)) {
            (true, _) => (classes[item], slot.price * classes[item] + 25.0 * random.sample::<f64, _>(StandardNormal)),
            (false, true) => (other(-1.0), slot.price),
            (false, false) => (slot.price, other(1.0)),
        };
        csv.number(item as f64);
        slot.write_features(csv);
        [weight, value].into_iter().for_each(|number| csv.number(to_decimals(number.max(1.0), 2)));
        if varies && item == 0 {
            let [holiday, weekday, ..] = slot.features;
            todays = capacity
                * (1.2 - 0.3 * holiday - 0.06 * weekday)
                * (0.15 * random.sample::<f64, _>(StandardNormal)).exp();
        }
        if varies {
            csv.number(to_decimals(todays, 2));
        }
    })
}
