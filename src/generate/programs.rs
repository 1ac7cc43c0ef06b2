//! Linear and integer programs, as LP files with their data.

use itertools::{Itertools, iproduct};
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Folder;
use super::seasons::{FEATURES, Seasons};
use super::shape::Shape;
use crate::error::Result;

/// The half hours of a day.
const SLOTS: usize = 48;

/// The text of an LP file. `more` has the sections after the constraints.
fn lp(sense: &str, objective: impl Iterator<Item = String>, rows: impl Iterator<Item = String>, more: &str) -> String {
    let indented = |lines: Vec<String>| lines.iter().map(|line| format!(" {line}\n")).join("");
    format!("{sense}\n{}Subject To\n{}{more}End\n", indented(objective.collect()), indented(rows.collect()))
}

fn bounds(each: impl Iterator<Item = String>) -> String {
    format!("Bounds\n{}", each.map(|line| format!(" {line}\n")).join(""))
}

fn numbered(count: usize) -> Vec<Vec<String>> {
    (0..count).map(|element| vec![element.to_string()]).collect()
}

/// A battery of 2 MWh and 1 MW, which loses 5% each way and wears at 2 a MWh. The prices are unknown.
pub(super) fn battery(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let slots = shape.size.map_or(SLOTS, |size| size as usize);
    let objective = (0..slots).map(|slot| format!("+ 50 sell_{slot} - 52 buy_{slot}"));
    let balance = |slot: usize| {
        let before = slot.checked_sub(1).map(|before| format!(" - level_{before}")).unwrap_or_default();
        format!("balance_{slot}: level_{slot}{before} - 0.95 buy_{slot} + 1.05 sell_{slot} = 0")
    };
    let limits = iproduct!([("buy", 0.5), ("sell", 0.5), ("level", 2.0)], 0..slots);
    let limits = bounds(limits.map(|((name, most), slot)| format!("{name}_{slot} <= {most}")));
    let bind = r#"price = [{ variable = "sell_{slot}" }, { variable = "buy_{slot}", factor = -1, plus = -2 }]"#;
    folder.add_program(lp("Maximize", objective, (0..slots).map(balance), &limits), bind, &[]);
    folder.fill_with_prices(shape, None, &["slot"], &numbered(slots), "price", random)
}

/// Generators that are set a day ahead, of which the cheaper ramp more slowly. The load is unknown, and what they
/// miss of it is bought or spilled.
pub(super) fn dispatch(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let units = shape.size.unwrap_or(3) as usize;
    let (most, rank) = (120.0 / units as f64, |unit: usize| (unit as f64 + 0.5) / units as f64);
    let runs = || iproduct!(0..units, 0..SLOTS);
    let costs =
        runs().map(|(unit, slot)| (20.0 + 60.0 * rank(unit) + random.random::<f64>(), unit, slot)).collect_vec();
    let objective = costs.into_iter().map(|(cost, unit, slot)| format!("+ {cost:.3} run_{unit}_{slot}"));
    let objective = objective.chain((0..SLOTS).map(|slot| format!("+ 300 buy_{slot} + 10 spill_{slot}")));
    let balance = |slot: usize| {
        let running = (0..units).map(|unit| format!("run_{unit}_{slot}")).join(" + ");
        format!("balance_{slot}: {running} + buy_{slot} - spill_{slot} = 50")
    };
    let ramps = runs().filter(|&(_, slot)| slot > 0).flat_map(|(unit, slot)| {
        let (change, ramp) = (format!("run_{unit}_{slot} - run_{unit}_{}", slot - 1), most * (0.05 + 0.5 * rank(unit)));
        [format!("up_{unit}_{slot}: {change} <= {ramp:.4}"), format!("down_{unit}_{slot}: {change} >= -{ramp:.4}")]
    });
    let limits = bounds(runs().map(|(unit, slot)| format!("run_{unit}_{slot} <= {most:.4}")));
    let text = lp("Minimize", objective, (0..SLOTS).map(balance).chain(ramps), &limits);
    folder.add_program(text, r#"load = { constraint = "balance_{slot}" }"#, &["buy_*", "spill_*"]);
    folder.fill_with_prices(shape, None, &["slot"], &numbered(SLOTS), "load", random)
}

/// Products that are ordered from one budget, and sell as far as their unknown demands go.
pub(super) fn newsvendor(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let products = shape.size.unwrap_or(8) as usize;
    let costs = (0..products).map(|_| random.random_range(2..6_u32)).collect_vec();
    let price = |cost: u32| cost * random.random_range(3..8);
    let terms = costs.iter().copied().map(price).zip(&costs).enumerate();
    let objective = terms.map(|(product, (price, cost))| format!("+ {price} sold_{product} - {cost} order_{product}"));
    let spent = costs.iter().enumerate().map(|(product, cost)| format!("{cost} order_{product}")).join(" + ");
    let budget = format!("budget: {spent} <= {}", 65 * costs.iter().sum::<u32>());
    let rows = (0..products).map(|product| format!("stock_{product}: sold_{product} - order_{product} <= 0"));
    let demands = bounds((0..products).map(|product| format!("sold_{product} <= 50")));
    let text = lp("Maximize", objective, rows.chain([budget]), &demands);
    folder.add_program(text, r#"demand = { upper = "sold_{product}" }"#, &["sold_*"]);
    folder.fill_with_prices(shape, None, &["product"], &numbered(products), "demand", random)
}

/// A knapsack with limits on both weight and volume. Those are known for each item, and its value is not.
pub(super) fn cargo(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let items = shape.size.unwrap_or(12) as usize;
    let takes = || (0..items).map(|item| format!("take_{item}"));
    let rows = ["weight", "volume"].into_iter().map(|name| format!("{name}: {} <= {}", takes().join(" + "), 2 * items));
    let text =
        lp("Maximize", takes().map(|take| format!("+ {take}")), rows, &format!("Binaries\n {}\n", takes().join(" ")));
    let bind = r#"value = { variable = "take_{item}" }
        weight = { constraint = "weight", variable = "take_{item}" }
        volume = { constraint = "volume", variable = "take_{item}" }"#;
    folder.add_program(text, bind, &[]);
    folder.predict("value", &FEATURES);
    let (headings, mut seasons) =
        ([&["item"], &FEATURES[..], &["weight", "volume", "value"]].concat(), Seasons::new(shape));
    folder.fill(shape, None, &headings, items, |csv, day, item| {
        let (slot, sizes) = (seasons.slot(day, item, items, random), [(); 2].map(|()| random.random_range(1..10_u32)));
        csv.number(item as f64);
        slot.write_features(csv);
        [sizes[0].into(), sizes[1].into(), slot.price].into_iter().for_each(|number| csv.number(number));
    })
}

/// A depot that ships to towns, which pass goods on round a ring. Each town's demand is unknown, and goods that are
/// short or spare cost extra.
pub(super) fn supply(folder: &mut Folder, shape: &Shape, random: &mut ChaCha8Rng) -> Result<()> {
    let towns = shape.size.unwrap_or(8).max(2) as usize;
    let costs = |town: usize| {
        let [direct, onward] = [2..12, 1..4].map(|range| random.random_range::<u32, _>(range));
        format!("+ {direct} direct_{town} + {onward} onward_{town} + 40 short_{town} + 2 spare_{town}")
    };
    let balance = |town: usize| {
        let arriving = format!("direct_{town} + onward_{}", (town + towns - 1) % towns);
        format!("need_{town}: {arriving} - onward_{town} + short_{town} - spare_{town} = 50")
    };
    let limits = bounds((0..towns).flat_map(|town| [format!("direct_{town} <= 90"), format!("onward_{town} <= 30")]));
    let text = lp("Minimize", (0..towns).map(costs), (0..towns).map(balance), &limits);
    folder.add_program(text, r#"demand = { constraint = "need_{town}" }"#, &["short_*", "spare_*"]);
    folder.fill_with_prices(shape, None, &["town"], &numbered(towns), "demand", random)
}
