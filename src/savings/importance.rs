//! Which features matter: the rise in regret when each is shuffled.

use itertools::Itertools;
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use crate::data::{Dataset, Predictor};
use crate::error::{ErrorKind, Result};
use crate::formats::Cells;
use crate::io::{Project, Sheets};
use crate::model::Model;

/// Shuffles are repeated until about so many decisions stand behind all the features' figures together.
const DECISIONS: usize = 5000;
const MOST_SHUFFLES: usize = 5;

pub(super) struct Importance {
    pub feature: String,
    /// It is infinite if a shuffle leaves an instance without a plan.
    pub rise: f64,
}

/// Each feature's importance, the largest first. `data` is made of `instances`, and `model` has this `regret` on it.
pub(super) fn measure(
    project: &Project,
    (sheets, instances): (&Sheets, &[usize]),
    (data, model): (&Dataset, &Model),
    regret: f64,
) -> Result<Vec<Importance>> {
    let (recipes, mut random) = (&project.loader.mapping.recipes, ChaCha8Rng::seed_from_u64(project.training().seed));
    let features =
        recipes.iter().enumerate().flat_map(|(block, own)| own.named_cells(sheets).map(move |own| (block, own)));
    let (features, values) = (features.collect_vec(), data.values(model)?);
    let most = if data.task().is_slow() { 1 } else { MOST_SHUFFLES };
    let shuffles = (DECISIONS / (features.len() * data.len()).max(1)).clamp(1, most);

    let mut found = Vec::new();
    for (block, (name, cells)) in features {
        let (parameter, mut rise) = (&recipes[block].parameter, 0.0);
        let rows = instances.iter().map(|&instance| sheets.rows(instance, parameter.table)).collect_vec();
        for _ in 0..shuffles {
            let swap = shuffled(cells, &rows, &mut random);
            let swapped =
                project.loader.swapped_features((sheets, instances), (data.layout(), block), (name, &swap))?;
            let mut changed = values.clone();
            for (own, new) in changed.0.iter_mut().zip(data.map(|at, _| model.predict(block, &swapped[at]))?) {
                own[block] = new;
            }
            rise += match data.evaluate(&changed) {
                Err(error) if error.kind() == ErrorKind::Infeasible => f64::INFINITY,
                evaluation => (evaluation?.mean_regret - regret) / shuffles as f64,
            };
        }
        let feature = if recipes.len() > 1 { format!("{}.{name}", parameter.name) } else { name.into() };
        found.push(Importance { feature, rise });
    }
    found.sort_by(|a, b| b.rise.total_cmp(&a.rise));
    Ok(found)
}

/// For each row of the table, the row whose cell it takes. `rows` are those of each instance.
fn shuffled(cells: &Cells, rows: &[&[usize]], random: &mut ChaCha8Rng) -> Vec<usize> {
    let cell = |&row: &usize| match cells.numbers.get(row) {
        Some(number) => (!number.is_nan()).then(|| number.to_bits()),
        None => Some(cells.codes[row].into()),
    };
    // A feature of whole instances, such as the weekday, must stay the same within each.
    let groups = match rows.iter().all(|rows| rows.iter().filter_map(cell).all_equal()) {
        true => rows.to_vec(),
        false => rows.iter().flat_map(|rows| rows.chunks(1)).collect(),
    };
    let mut donors =
        groups.iter().map(|rows| *rows.iter().find(|row| cell(row).is_some()).unwrap_or(&rows[0])).collect_vec();
    donors.shuffle(random);
    let mut swap = vec![0; cells.numbers.len().max(cells.codes.len())];
    groups.iter().zip(donors).for_each(|(rows, donor)| rows.iter().for_each(|&row| swap[row] = donor));
    swap
}
