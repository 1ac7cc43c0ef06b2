//! The search for a slow solver of a linear objective.
//!
//! Each instance is solved for a few models around the present one. The usual rounds then run on those decisions
//! alone, and the solver checks their result and adds the decisions around it.

use ndarray::Array1;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::coarse::Coarse;
use super::directions::{Direction, decorrelated};
use super::guide::guide;
use super::search::root_mean_square;
use crate::data::Dataset;
use crate::error::Result;
use crate::model::LinearModel;
use crate::problem::{Answer, Task};
use crate::train::{Run, Step};

/// The random moves that the instances of one stage draw theirs from.
const MOVES: usize = 97;

/// How one stage explores.
struct Stage {
    /// The solves for each instance. The first is for the model itself.
    solves: usize,
    /// How far the others move the predictions apart, and their level, in spreads of the predictions.
    radius: f64,
    level: f64,
}

/// The last stage only checks the result.
const STAGES: [Stage; 3] = [
    Stage { solves: 12, radius: 0.4, level: 1.5 },
    Stage { solves: 7, radius: 0.3, level: 0.5 },
    Stage { solves: 1, radius: 0.0, level: 0.0 },
];

/// Some instances, each with the decisions found for it.
struct Found {
    data: Dataset,
    answers: Vec<Vec<Answer>>,
}

impl Found {
    fn new(data: &Dataset) -> Self {
        Self { data: data.clone(), answers: vec![Vec::new(); data.len()] }
    }

    /// Solves each instance for `centre`, and for some of `around`. Returns the mean regret of `centre`.
    fn explore(&mut self, centre: &LinearModel, around: &[LinearModel], solves: usize) -> Result<f64> {
        let (data, linear) = (&self.data, self.data.layout().parameters());
        // The others only show what else there is to choose, so they need not be the very best.
        let rough = data.task().under(&data.budget().rough());
        let new = data.map(|at, instance| {
            let others = around.iter().cycle().skip(at * (solves - 1) % around.len()).take(solves - 1);
            let answer = |(task, model): (&Task, &LinearModel)| {
                let predicted = data.layout().parameters_of(model, instance)?;
                task.scored_answer(predicted, linear, &instance.truth, data.optima()[at])
            };
            [(data.task(), centre)]
                .into_iter()
                .chain(others.map(|model| (&rough, model)))
                .map(answer)
                .collect::<Result<Vec<Answer>>>()
        })?;
        let regret = new.iter().map(|answers| answers[0].regret).sum::<f64>() / new.len() as f64;
        for (known, answer) in self.answers.iter_mut().zip(new) {
            answer.into_iter().for_each(|answer| known.extend((!known.contains(&answer)).then_some(answer)));
        }
        Ok(regret)
    }
}

/// Models around `centres` in turn, at the distances of `stage`.
fn around(
    data: &Dataset,
    centres: &[LinearModel],
    directions: &[Direction],
    stage: &Stage,
    random: &mut ChaCha8Rng,
) -> Vec<LinearModel> {
    let sample = data.subset((0..data.len()).step_by(data.len().div_ceil(64)));
    let blocks = 0..data.layout().blocks().len();
    let spreads: Vec<f64> = blocks.clone().map(|block| Coarse::new(data, &centres[0], block).spread).collect();
    let one = |number: usize| {
        let mut model = centres[number % centres.len()].clone();
        for block in blocks.clone() {
            let (mut apart, own) = (LinearModel::zero(data.layout()), |own: &&Direction| own.block == block);
            for direction in directions.iter().filter(own) {
                let size: f64 = random.sample(StandardNormal);
                match direction.is_level {
                    true => direction.add_to(&mut model, size * stage.level * spreads[block]),
                    false => direction.add_to(&mut apart, size),
                }
            }
            let moved: Array1<f64> = apart.all_predictions(&sample, block);
            let size = stage.radius * random.random_range(0.4..1.6) * spreads[block] / root_mean_square(&moved);
            model = model.moved(if size.is_finite() { size } else { 0.0 }, &apart);
        }
        model
    };
    (0..MOVES).map(one).collect()
}

/// Trains from `starts`, the first of which is the run's. `rounds` is the usual search, for a run on a guide.
pub(super) fn train(
    run: &mut Run<'_>,
    starts: &[LinearModel],
    rounds: impl Fn(&mut Run<'_>) -> Result<LinearModel>,
) -> Result<LinearModel> {
    let (data, mut random) = (run.data().clone(), ChaCha8Rng::seed_from_u64(run.seed()));
    let (directions, mut train, mut valid) =
        (data.regress(decorrelated)?, Found::new(&data), run.valid().map(Found::new));
    let (mut centres, mut best) = (starts.to_vec(), (f64::INFINITY, starts[0].clone()));
    for (round, stage) in STAGES.iter().enumerate() {
        if round > 0 {
            let [train, valid] =
                [Some(&train), valid.as_ref()].map(|part| part.map(|own| guide(&own.data, &own.answers)));
            let (train, valid) = (train.expect("there is training data")?, valid.transpose()?);
            let mut guided = Run::on(&train).validated(valid.as_ref()).starting_from(run.init.clone());
            guided.seed = run.seed();
            centres = vec![rounds(&mut guided)?];
        }
        let others = around(&data, &centres, &directions, stage, &mut random);
        let regret = train.explore(&centres[0], &others, stage.solves)?;
        let valid_loss = valid.as_mut().map(|valid| valid.explore(&centres[0], &others, stage.solves)).transpose()?;
        if regret < best.0 {
            best = (regret, centres[0].clone());
        }
        let solver_calls = Some((stage.solves * (data.len() + run.valid().map_or(0, Dataset::len))) as u64);
        run.record(Step { valid_loss, solver_calls, ..Step::new(round, best.0) }, best.1.clone())?;
    }
    Ok(best.1)
}
