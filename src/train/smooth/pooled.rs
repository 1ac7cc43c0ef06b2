//! The search for a slow solver of a linear objective.
//!
//! Each instance is solved for a few models around the present one. The usual search then runs on those decisions
//! alone, and the solver checks its result and adds the decisions around that.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::guide::guide;
use super::rounds;
use super::starts::Starts;
use super::whitening::Whitening;
use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::model::LinearModel;
use crate::problem::{Answer, Task};
use crate::train::{Run, Step};

/// The random models that the instances of one stage draw theirs from.
const MOVES: usize = 97;

/// How one stage explores.
struct Stage {
    /// The solves for each instance. The first is for the model itself.
    solves: usize,
    /// How far the others move the predictions apart, and their level, in units of the start's error.
    radius: f64,
    level: f64,
}

/// The last stage only checks the result.
const STAGES: [Stage; 3] = [
    Stage { solves: 12, radius: 0.3, level: 1.0 },
    Stage { solves: 7, radius: 0.2, level: 0.35 },
    Stage { solves: 1, radius: 0.0, level: 0.0 },
];

/// Some instances, each with the decisions found for it.
struct Found {
    data: Dataset,
    answers: Vec<Vec<Answer>>,
    /// The solves that were past a limit.
    skipped: usize,
}

impl Found {
    fn new(data: &Dataset) -> Self {
        Self { data: data.clone(), answers: vec![Vec::new(); data.len()], skipped: 0 }
    }

    /// Solves each instance for `centre`, and for some of `around`. Returns the mean regret of `centre`.
    fn explore(&mut self, centre: &LinearModel, around: &[LinearModel], solves: usize) -> Result<f64> {
        let (data, linear) = (&self.data, self.data.layout().parameters());
        // The others only show what else there is to choose, so they need not be the very best.
        let rough = data.task().under(&data.budget().rough());
        let new = data.map(|at, instance| {
            let answer = |task: &Task, model: &LinearModel| {
                let predicted = data.layout().parameters_of(model, instance)?;
                task.scored_answer(predicted, linear, &instance.truth, data.optima()[at])
            };
            let others = around.iter().cycle().skip(at * (solves - 1) % around.len().max(1)).take(solves - 1);
            let others = others.map(|model| answer(&rough, model));
            let others = others.filter(|own| !own.as_ref().is_err_and(|error| error.kind() == ErrorKind::Limit));
            [answer(data.task(), centre)].into_iter().chain(others).collect::<Result<Vec<Answer>>>()
        })?;
        let regret = new.iter().map(|answers| answers[0].regret).sum::<f64>() / new.len() as f64;
        for (known, answers) in self.answers.iter_mut().zip(new) {
            self.skipped += solves - answers.len();
            answers.into_iter().for_each(|answer| known.extend((!known.contains(&answer)).then_some(answer)));
        }
        Ok(regret)
    }

    fn guide(&self) -> Result<Dataset> {
        guide(&self.data, &self.answers)
    }
}

/// Each search on the cached decisions has at most so many `passes`.
pub(super) fn train(run: &mut Run<'_>, starts: &Starts, passes: usize) -> Result<LinearModel> {
    let (data, mut random) = (run.data().clone(), ChaCha8Rng::seed_from_u64(run.seed()));
    let (whitening, units) = (data.regress(Whitening::of)?, starts.units(&data));
    let sample = data.thinned(32);
    let mut near = |centre: &LinearModel, stage: &Stage| {
        let apart = units.normalized(&sample, &whitening.random(centre, &units.each, &mut random));
        let moved = centre.moved(stage.radius * random.random_range(0.4..1.6), &apart);
        let levels = (0..units.each.len()).filter_map(|block| units.level(centre, block));
        levels.fold(moved, |model, level| model.moved(stage.level * random.sample::<f64, _>(StandardNormal), &level))
    };

    let (mut train, mut valid) = (Found::new(&data), run.valid().map(Found::new));
    let (mut centres, mut best) = (starts.all.clone(), (f64::INFINITY, starts.all[0].clone()));
    let (instances, mut done) = (data.len() + run.valid().map_or(0, Dataset::len), 0);
    for (round, stage) in STAGES.iter().enumerate() {
        if round > 0 {
            let mut guided = Run::on(&train.guide()?).validated(valid.as_ref().map(Found::guide).transpose()?.as_ref());
            guided.seed = run.seed();
            centres = vec![rounds::train(&mut guided, starts, passes)?.0];
            // Until it is checked, the first result is still likely to beat the start.
            run.report.latest = Some(if round == 1 { &centres[0] } else { &best.1 }.clone().into());
        }
        let moves = MOVES.min((stage.solves - 1) * instances);
        let around: Vec<LinearModel> = centres.iter().cycle().take(moves).map(|centre| near(centre, stage)).collect();
        let regret = train.explore(&centres[0], &around, stage.solves)?;
        let valid_loss = valid.as_mut().map(|valid| valid.explore(&centres[0], &around, stage.solves)).transpose()?;
        if regret < best.0 {
            best = (regret, centres[0].clone());
        }
        done += stage.solves;
        let step = Step {
            valid_loss,
            solver_calls: Some((stage.solves * instances) as u64),
            skipped: Some(std::mem::take(&mut train.skipped)),
            done: Some(done as f64 / STAGES.iter().map(|stage| stage.solves).sum::<usize>() as f64),
            ..Step::new(round, best.0)
        };
        run.record(step, best.1.clone())?;
    }
    Ok(best.1)
}
