//! A landscape, in plain lists.

use branchlearn::exact::{Line, Move, landscape};
use branchlearn::{Dataset, Loss, Result};

/// Each piece's ends and regrets, the pieces' shapes, the current and the best point, and some further regrets.
pub type Summary = (Vec<([f64; 2], [f64; 2])>, Vec<&'static str>, (f64, f64), (f64, f64), Vec<f64>);

/// The mean regret on `line`, and at the increasing `gammas`.
pub fn summarize(data: &Dataset, line: &impl Line, gammas: &[f64]) -> Result<Summary> {
    let landscape = landscape(data, line, Loss::PostHoc)?;
    let pieces = landscape.stretches().into_iter();
    let (ends, shapes) =
        pieces.map(|piece| (([piece.interval.start, piece.interval.end], piece.losses), piece.shape)).unzip();
    let point = |point: Move| (point.gamma, point.loss);
    Ok((ends, shapes, point(landscape.current), point(landscape.best), landscape.means_at(gammas)))
}
