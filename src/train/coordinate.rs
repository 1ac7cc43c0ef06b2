//! `bl-c` and `bl`: the paper's coordinate descent, in which each coefficient in turn jumps to its exact minimum.

use serde::{Deserialize, Serialize};

use super::{Run, Search, Step, StopReason, Trainer, ranges};
use crate::data::Dataset;
use crate::error::{ErrorKind, Result};
use crate::exact::{Line, Losses, line_search, tolerance, without_pieces};
use crate::model::{LinearModel, Model, ModelLine};
use crate::problem::Loss;

const PASSES: usize = 10;
/// Predictions this many times the size of the truth are scaled back to about `SHRUNK` times, if the loss stays.
const OVERSIZED: f64 = 4096.0;
const SHRUNK: f64 = 128.0;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Coordinate<const CORRECTS: bool> {
    /// The most passes over the coefficients.
    passes: Option<usize>,
    /// That of the ridge regression to start from.
    strength: Option<f64>,
}

impl<const CORRECTS: bool> Trainer for Coordinate<CORRECTS> {
    const NAME: &str = if CORRECTS { "bl-c" } else { "bl" };
    const ABOUT: &str = match CORRECTS {
        true => "Branch & Learn with post-hoc correction: exact coordinate descent on post-hoc regret",
        false => "Branch & Learn without the Correct pass",
    };

    fn check(&self) -> Result<()> {
        ranges::non_negative("strength", self.strength)
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        without_pieces(data)
    }

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let (data, loss) = (&run.data().clone(), if CORRECTS { Loss::PostHoc } else { Loss::Uncorrected });
        let (free, passes) = (data.layout().free(), *self.passes.get_or_insert(PASSES));
        let mut model = run.start(&mut self.strength)?;
        let mut current = Losses::of(&model, data, loss)?;
        run.report.search = Some(Search::WholeLine);
        run.record(Step::new(0, current.mean()), model.clone())?;

        // How many coefficients in a row are known to be at their minimum.
        let mut settled = 0;
        for (pass, &index) in (1..=passes).flat_map(|pass| std::iter::repeat(pass).zip(&free)) {
            let (line, name) = (ModelLine::coordinate(&model, index), data.layout().name(index));
            let found = line_search(data, &line, loss, &current).map_err(|error| match error.kind() {
                ErrorKind::Limit => {
                    error.within(format_args!("the whole line of {name} is out of reach (bl-s needs only a window)"))
                }
                _ => error,
            })?;
            settled += 1;
            if let Some((gamma, losses)) = found {
                ((model, current), settled) = (shrink(data, loss, line.at(gamma), losses)?, 1);
            }
            let done = Some(run.report.history.len() as f64 / (passes as f64 * free.len() as f64));
            run.record(Step { coefficient: Some(name), done, ..Step::new(pass, current.mean()) }, model.clone())?;
            if settled == free.len() {
                break;
            }
        }
        run.stop(if settled == free.len() { StopReason::Converged } else { StopReason::PassLimit });
        Ok(model.into())
    }
}

/// Where only the proportions of the predictions matter, each jump towards infinity would make them larger for good.
fn shrink(data: &Dataset, loss: Loss, mut model: LinearModel, mut current: Losses) -> Result<(LinearModel, Losses)> {
    let reached = current.mean();
    for (block, &position) in data.layout().parameters().iter().enumerate() {
        let few = data.thinned(32);
        let sample = || few.instances().iter();
        let predicted: f64 =
            sample().flat_map(|instance| model.predictions(block, &instance.features[block])).map(f64::abs).sum();
        let excess =
            predicted / sample().flat_map(|instance| &instance.truth[position]).map(|value| value.abs()).sum::<f64>();
        if excess.is_finite() && excess > OVERSIZED {
            // A power of two changes no rounding.
            let factor = (SHRUNK / excess).log2().ceil().exp2();
            let mut smaller = model.clone();
            smaller.block_mut(block).iter_mut().for_each(|coefficient| *coefficient *= factor);
            let after = Losses::of(&smaller, data, loss)?;
            if (after.mean() - reached).abs() <= tolerance(data, reached) / 2.0 {
                (model, current) = (smaller, after);
            }
        }
    }
    Ok((model, current))
}
