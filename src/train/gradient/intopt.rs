//! IntOpt-C (Hu, Lee and Lee, AAAI 2023): the post-hoc regret of a packing or covering LP's barrier solution, under
//! `scale`.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::barrier::{Centre, Vector, costs, loads};
use super::surrogate::{Basis, Gradient, Surrogate};
use crate::data::Dataset;
use crate::error::Result;
use crate::limits;
use crate::parallel::try_map;
use crate::problem::{Packing, PackingLp, Parameters, Share, Spot};
use crate::train::{Step, ranges};

/// A predicted limit or entry counts as at least this share of its parameter's spread.
const FLOOR: f64 = 1e-3;
/// A known limit counts as at least this share of μ, since a barrier needs room inside.
const ROOM: f64 = 1e-3;

/// The loss of one instance.
struct Barrier {
    packing: Packing,
    mu: f64,
    /// The positions of the predicted parameters, and their spreads.
    predicted: Vec<(usize, f64)>,
    /// The penalty's σ.
    rate: f64,
}

impl Barrier {
    /// The shares of predicted parameters, each with its place among an instance's predictions and its number's floor.
    fn moving<'a>(&'a self, truth: &'a Parameters) -> impl Iterator<Item = (&'a Share, usize, f64)> {
        self.packing.shares.iter().filter_map(|share| {
            let block = self.predicted.iter().position(|&(position, _)| position == share.parameter)?;
            let first: usize = self.predicted[..block].iter().map(|&(position, _)| truth[position].len()).sum();
            let floor = FLOOR * self.predicted[block].1 * share.factor.abs();
            Some((share, first + share.element, if matches!(share.spot, Spot::Gain(_)) { f64::MIN } else { floor }))
        })
    }

    /// The post-hoc regret of the predictions `values`, but for a constant. They become its gradient.
    fn differentiate(&self, values: &mut [f64], truth: &Parameters) -> Result<f64> {
        let (mut parameters, mut each) = (truth.to_vec(), values.iter());
        for &(position, _) in &self.predicted {
            parameters[position].iter_mut().zip(&mut each).for_each(|(own, &value)| *own = value);
        }
        let mut lp = self.packing.lp(&parameters);
        let are_above: Vec<bool> = self.moving(truth).map(|(share, _, floor)| *lp.at(share.spot) > floor).collect();
        self.moving(truth).for_each(|(share, _, floor)| *lp.at(share.spot) = lp.at(share.spot).max(floor));
        lp.limits.iter_mut().for_each(|limit| *limit = limit.max(ROOM * self.mu));
        for (gain, column) in lp.gains.iter_mut().zip(&mut lp.columns) {
            column.iter_mut().for_each(|entry| entry.1 = entry.1.max(0.0));
            *gain = if column.iter().all(|entry| entry.1 == 0.0) { gain.min(-self.mu) } else { *gain };
        }

        let centre = Centre::of(&lp, self.mu)?;
        let (regret, in_plan) = self.scaled_regret(&centre, &self.packing.lp(truth));
        let slopes = match self.packing.is_covering {
            true => centre.slopes(&lp, &Vector::zeros(centre.x.len()), &in_plan),
            false => centre.slopes(&lp, &in_plan, &Vector::zeros(centre.y.len())),
        };
        values.fill(0.0);
        for ((share, at, _), is_above) in self.moving(truth).zip(are_above) {
            // Below its floor, a number can only be drawn back up.
            values[at] += share.factor * if is_above { slopes(share.spot) } else { slopes(share.spot).min(0.0) };
        }
        Ok(regret)
    }

    /// The regret of the plan at `centre` once it is scaled to fit `truth`, but for a constant, and its slopes.
    fn scaled_regret(&self, centre: &Centre, truth: &PackingLp) -> (f64, Vector) {
        type Product = fn(&PackingLp, &Vector) -> Vector;
        let (plan, worths, sides, [forth, back], sign): (_, _, _, [Product; 2], _) = match self.packing.is_covering {
            true => (&centre.y, &truth.limits, &truth.gains, [costs, loads], 1.0),
            false => (&centre.x, &truth.gains, &truth.limits, [loads, costs], -1.0),
        };
        let (worths, reached) = (Vector::from_row_slice(worths), forth(truth, plan));
        let (worth, factor) = (worths.dot(plan), |row: usize| sides[row] / reached[row]);
        let broken = (0..sides.len()).filter(|&row| reached[row] > 0.0 && sign * (factor(row) - 1.0) > 0.0);
        let tight = broken.max_by(|&a, &b| (sign * factor(a)).total_cmp(&(sign * factor(b))));
        let lambda = tight.map_or(1.0, factor);

        // The regret is ±((1 + σ)λ − σ)W for the plan's worth W, and λ falls as the tight row's load grows.
        let pull = Vector::from_fn(sides.len(), |row, _| if tight == Some(row) { worth / reached[row] } else { 0.0 });
        let share = (1.0 + self.rate) * lambda - self.rate;
        (sign * share * worth, (worths * share - back(truth, &pull) * (1.0 + self.rate) * lambda) * sign)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct IntOpt {
    /// The weight μ of the barrier.
    mu: Option<f64>,
}

impl Surrogate for IntOpt {
    const NAME: &str = "intopt-c";
    const ABOUT: &str = "IntOpt-C, for max flow and packing or covering LPs, with the correction `scale`";

    fn check(&self) -> Result<()> {
        ranges::positive("mu", self.mu)
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        let needs = "it needs max flow or a packing or covering LP, with the correction `scale`";
        data.task().scaling_rate.is_none().then(|| needs.into())
    }

    fn candidates(&self, spread: f64) -> Vec<Self> {
        // The paper's μ is for capacities like its own. Others get the same μ in proportion.
        vec![Self { mu: self.mu.or(Some(1e-3 * spread / spread.clamp(1.0, 100.0))) }]
    }

    fn gradient(&self, Basis { data, spreads, .. }: &Basis) -> Result<(Box<dyn Gradient>, f64)> {
        let (mu, rate) = self.mu.zip(data.task().scaling_rate).expect("a candidate that applies has both");
        let packing = data.task().packing(&data.instances()[0].truth)?;
        limits::check(packing.base.limits.len(), limits::BARRIER_ROWS, "rows for intopt-c")?;
        let predicted = data.layout().parameters().iter().copied().zip(spreads.iter().copied()).collect();
        let barrier = Barrier { packing, mu, predicted, rate };
        Ok((Box::new(Interior { data: data.clone(), barrier, calls: 0 }), 1.0))
    }
}

struct Interior {
    data: Dataset,
    barrier: Barrier,
    calls: u64,
}

impl Gradient for Interior {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        self.calls += batch.len() as u64;
        let one = |(&at, values): (&usize, &mut Vec<f64>)| {
            self.data.budget().check()?;
            self.barrier.differentiate(values, &self.data.instances()[at].truth)
        };
        try_map(batch.par_iter().zip(values), one).map(drop)
    }

    fn is_serial(&self) -> bool {
        false
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(std::mem::take(&mut self.calls)), ..Step::default() }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn flow() -> Packing {
        Packing::of_paths(vec![vec![0, 2], vec![0, 4, 3], vec![1, 3], vec![1, 5, 2], vec![6]], 8)
    }

    #[test]
    fn the_solution_is_stationary_for_the_barrier() {
        let lp = flow().lp(&[vec![40.0, 55.0, 30.0, 70.0, 20.0, 10.0, 5.0, 9.0]]);
        let x = Centre::of(&lp, 1e-3).unwrap().x;
        let slack = Vector::from_row_slice(&lp.limits) - loads(&lp, &x);
        for (path, flow) in lp.columns.iter().zip(&x) {
            let slope = 1.0 + 1e-3 / flow - path.iter().map(|&(edge, _)| 1e-3 / slack[edge]).sum::<f64>();
            assert!(slope.abs() < 1e-5, "{slope}");
        }
        assert!((x.sum() - 100.0).abs() < 0.02);
    }

    #[test]
    fn gradient_matches_finite_differences() {
        let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for case in 0..80 {
            // Half the cases also predict a gain and an entry of each column, and half of those are covering LPs.
            let mut packing = Packing { is_covering: case >= 60, ..flow() };
            let spots = (0..5).flat_map(|column| [Spot::Gain(column), Spot::Entry(column, 0)]).zip(0..);
            let share = |(spot, element)| Share { spot, parameter: 1, element, factor: 0.03 };
            packing.shares.extend(spots.map(share).filter(|_| case >= 40));
            let (mu, rate) = ([1e-3, 0.5][case % 2], [0.0, 0.5][case / 2 % 2]);
            let barrier = Barrier { packing, mu, predicted: vec![(0, 1.0), (1, 1.0)], rate };
            let mut draw = |count, plus| Vec::from_iter((0..count).map(|_| random.random_range(5.0..60.0) + plus));
            let (predicted, truth) = (draw(18, 0.0), [draw(8, if case % 20 > 15 { 60.0 } else { 0.0 }), draw(10, 0.0)]);
            let mut gradient = predicted.clone();
            barrier.differentiate(&mut gradient, &truth).unwrap();
            for (at, slope) in gradient.into_iter().enumerate() {
                let [above, below] = [1e-3, -1e-3].map(|step| {
                    let mut moved = predicted.clone();
                    moved[at] += step;
                    barrier.differentiate(&mut moved, &truth).unwrap()
                });
                let expected = (above - below) / 2e-3;
                assert!((slope - expected).abs() < 1e-3 * expected.abs().max(1.0), "{case}, {at}: {slope}, {expected}");
            }
        }
    }
}
