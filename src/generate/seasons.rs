//! Half-hourly conditions on a small power grid, and the skewed, noisy prices that go with them.

use std::f64::consts::TAU;

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Folder;
use super::shape::{Shape, to_decimals};
use crate::error::Result;
use crate::formats::CsvWriter;

/// The features' headings. They are those of the Irish price data that the papers use. The first four hold all day.
pub(super) const FEATURES: [&str; 8] =
    ["holiday", "weekday", "week", "month", "wind_forecast", "load_forecast", "price_forecast", "co2"];

/// One half hour.
pub(super) struct Slot {
    pub features: [f64; 8],
    /// The true price, which is about 50.
    pub price: f64,
}

impl Slot {
    pub fn write_features(&self, csv: &mut CsvWriter) {
        self.features.iter().for_each(|&feature| csv.number(feature));
    }
}

/// The slow-moving causes behind the slots, each of variance one.
#[derive(Default)]
pub(super) struct Seasons {
    wind: f64,
    cold: f64,
    surprise: f64,
    day: Option<usize>,
    first_slot: usize,
    is_irregular: bool,
}

fn drift(state: &mut f64, memory: f64, random: &mut ChaCha8Rng) -> f64 {
    *state = memory * *state + (1.0 - memory * memory).sqrt() * random.sample::<f64, _>(StandardNormal);
    *state
}

/// A price with steps in the features and interactions between them. Its error is ten times as large in a strong wind.
fn irregular([_, weekday, ..]: [f64; 4], [wind, load, forecast, _]: [f64; 4], error: f64) -> f64 {
    let (is_calm, is_busy, is_weekend) = (wind < 300.0, load > 3900.0, weekday >= 5.0);
    let steps = 22.0 * f64::from(is_calm != is_busy) + 15.0 * f64::from((44.0..52.0).contains(&forecast));
    let slope = if is_weekend { -0.006 } else { 0.006 };
    (35.0 + steps + slope * (load - 3500.0)) * (if wind > 700.0 { 0.2 } else { 0.02 } * error).exp()
}

impl Seasons {
    pub fn new(shape: &Shape) -> Self {
        Self { is_irregular: shape.irregular, ..Self::default() }
    }

    /// Slot number `row` of the `rows` consecutive ones that instance `day` has.
    pub fn slot(&mut self, day: usize, row: usize, rows: usize, random: &mut ChaCha8Rng) -> Slot {
        if self.day.replace(day) != Some(day) {
            self.first_slot = random.random_range(0..=48_usize.saturating_sub(rows));
            [&mut self.wind, &mut self.cold, &mut self.surprise]
                .into_iter()
                .for_each(|state| _ = drift(state, 0.5, random));
        }
        // Every third day, so that a few hundred instances see each season twice.
        let (date, hour) = (3 * day % 364, ((self.first_slot + row) % 48) as f64 / 2.0);
        let (weekday, holiday) = (date % 7, [0, 75, 96, 123, 153, 216, 300, 357, 360].contains(&date));
        let winter = (TAU * date as f64 / 364.0).cos();
        let daytime =
            (-((hour - 13.0) / 6.5).powi(4)).exp() + (0.25 + 0.2 * winter) * (-((hour - 18.0) / 1.5).powi(2)).exp();
        let rest = if holiday || weekday >= 5 { 0.9 } else { 1.0 };

        let wind = (380.0 + 120.0 * winter) * (0.7 * drift(&mut self.wind, 0.98, random)).exp().min(3.5);
        let load =
            (2800.0 + 1500.0 * daytime * rest) * (1.0 + 0.1 * winter + 0.03 * drift(&mut self.cold, 0.95, random));
        let tightness = (load - wind - 3200.0) / 700.0;
        let forecast = 47.0 * (0.2 * tightness + 0.07 * random.sample::<f64, _>(StandardNormal)).exp();
        let co2 = 520.0 - 0.16 * wind + 15.0 * random.sample::<f64, _>(StandardNormal);
        let spike =
            if random.random_bool((0.02 * tightness.exp()).min(0.2)) { random.random_range(1.5..3.0) } else { 1.0 };
        let price = forecast * (0.04 * tightness + 0.16 * drift(&mut self.surprise, 0.7, random)).exp() * spike;
        let calendar = [usize::from(holiday), weekday, date / 7 + 1, date * 12 / 364 + 1].map(|count| count as f64);
        let features = [calendar, [wind, load, forecast, co2].map(|value| to_decimals(value, 2))];
        let price = if self.is_irregular { irregular(calendar, features[1], self.surprise) } else { price };
        Slot { features: features.as_flattened().try_into().expect("eight features"), price: to_decimals(price, 2) }
    }
}

impl Folder {
    /// Adds a table whose `parameter` is each element's price, with a row for each of `names`.
    pub(super) fn fill_with_prices(
        &mut self,
        shape: &Shape,
        table: Option<&str>,
        keys: &[&str],
        names: &[Vec<String>],
        parameter: &str,
        random: &mut ChaCha8Rng,
    ) -> Result<()> {
        let mut seasons = Seasons::new(shape);
        self.predict(parameter, &FEATURES);
        self.fill(shape, table, &[keys, &FEATURES, &[parameter]].concat(), names.len(), |csv, day, row| {
            let slot = seasons.slot(day, row, names.len(), random);
            names[row].iter().for_each(|name| csv.text(name));
            slot.write_features(csv);
            csv.number(slot.price);
        })
    }
}
