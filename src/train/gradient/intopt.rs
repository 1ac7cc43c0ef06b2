//! IntOpt-C (Hu, Lee and Lee, AAAI 2023): the post-hoc regret of a packing LP's barrier solution, under `scale`.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::surrogate::{Basis, Gradient, Surrogate};
use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::parallel::try_map;
use crate::train::{Step, ranges};

const NEWTON_STEPS: usize = 200;

/// A Newton system, factored.
type System = Cholesky<f64, Dyn>;

/// Maximize Σx + μ(Σ ln x + Σ ln(h − Gx)), where column j of G has a one for each edge of path j.
struct Barrier {
    paths: Vec<Vec<usize>>,
    mu: f64,
    /// The least that a predicted capacity counts as.
    floor: f64,
    /// The penalty's σ.
    rate: f64,
}

impl Barrier {
    /// Gx.
    fn loads(&self, flows: &DVector<f64>, edges: usize) -> DVector<f64> {
        let mut loads = DVector::zeros(edges);
        self.paths.iter().zip(flows).for_each(|(path, flow)| path.iter().for_each(|&edge| loads[edge] += flow));
        loads
    }

    /// Gᵀy.
    fn along_paths(&self, prices: &DVector<f64>) -> DVector<f64> {
        DVector::from_iterator(
            self.paths.len(),
            self.paths.iter().map(|path| path.iter().map(|&edge| prices[edge]).sum()),
        )
    }

    /// G diag(`by_path`) Gᵀ + diag(`by_edge`): the Newton system, with a row for each edge however many paths there are.
    fn factor(&self, by_path: &DVector<f64>, by_edge: &DVector<f64>) -> Result<System> {
        // Neighbouring paths mostly start alike. A shared start is entered once, with the sum of their weights.
        let mut half = DMatrix::from_diagonal(&(by_edge / 2.0));
        let mut carried = vec![0.0; by_edge.len() + 1];
        for (at, (path, weight)) in self.paths.iter().zip(by_path).enumerate() {
            let next = self.paths.get(at + 1).into_iter().flatten();
            let shared = path.iter().zip(next).take_while(|(a, b)| a == b).count();
            carried[path.len()] += weight;
            for (place, &edge) in path.iter().enumerate().skip(shared).rev() {
                let (weight, mut column) = (std::mem::take(&mut carried[place + 1]), half.column_mut(edge));
                carried[place] += weight;
                path[..place].iter().for_each(|&earlier| column[earlier] += weight);
                column[edge] += weight / 2.0;
            }
        }
        let mut matrix = half.transpose() + half;
        // Edges in series make it singular but for `by_edge`, which rounding can swamp.
        (0..by_edge.len()).for_each(|edge| matrix[(edge, edge)] *= 1.0 + 1e-15);
        matrix
            .cholesky()
            .ok_or_else(|| Error::setting("train.mu", "the barrier's Newton system is singular; use a larger one"))
    }

    /// The maximizer x for capacities `h` and the final Newton system, by primal–dual steps that lower μ to its value.
    fn solve(&self, h: &DVector<f64>) -> Result<(DVector<f64>, DVector<f64>, System)> {
        let (edges, paths) = (h.len(), self.paths.len());
        let crowding = self.loads(&DVector::repeat(paths, 1.0), edges);
        let fair_share =
            |path: &Vec<usize>| path.iter().map(|&edge| h[edge] / (crowding[edge] + 1.0)).fold(f64::INFINITY, f64::min);
        let mut x = DVector::from_iterator(paths, self.paths.iter().map(fair_share));
        let mut slack = h - self.loads(&x, edges);
        // Prices y with Gᵀy − z = 1 and z > 0. At the maximizer, xz = μ and slack × y = μ.
        let mut y = DVector::repeat(edges, 2.0);
        let mut z = self.along_paths(&y).add_scalar(-1.0);
        let mut shrink = 0.2;
        for _ in 0..NEWTON_STEPS {
            let (by_path, products) = (x.component_div(&z), [x.component_mul(&z), slack.component_mul(&y)]);
            let system = self.factor(&by_path, &slack.component_div(&y))?;
            if products.iter().flatten().all(|product| (product / self.mu - 1.0).abs() < 1e-7) {
                return Ok((x, by_path, system));
            }
            let target = self.mu.max(shrink * (products[0].sum() + products[1].sum()) / (edges + paths) as f64);
            let pull = z.map(|z| target / z) - &x;
            let dy = system.solve(&(self.loads(&pull, edges) + y.map(|y| target / y) - &slack));
            let dz = self.along_paths(&dy);
            let dx = pull - by_path.component_mul(&dz);
            let dslack = (y.map(|y| target / y) - &slack) - slack.component_mul(&dy).component_div(&y);
            let reach = |values: &DVector<f64>, steps: &DVector<f64>| {
                values.zip_fold(
                    steps,
                    1.0_f64,
                    |most, value, step| if step < 0.0 { most.min(-0.99 * value / step) } else { most },
                )
            };
            let (primal, dual) = (reach(&x, &dx).min(reach(&slack, &dslack)), reach(&y, &dy).min(reach(&z, &dz)));
            (x, slack, y, z) = (x + dx * primal, slack + dslack * primal, y + dy * dual, z + dz * dual);
            shrink = if primal.min(dual) > 0.8 { 0.05 } else { 0.3 };
        }
        Err(Error::setting("train.mu", "Newton's method did not converge; use a larger one"))
    }

    /// The post-hoc regret less the true optimum for the capacities `values`, which become its gradient.
    fn differentiate(&self, values: &mut [f64], truth: &[f64]) -> Result<f64> {
        let h = DVector::from_iterator(values.len(), values.iter().map(|value| value.max(self.floor)));
        let (x, by_path, system) = self.solve(&h)?;
        let (flow, loads) = (x.sum(), self.loads(&x, h.len()));
        let tight = (0..h.len())
            .filter(|&edge| loads[edge] > truth[edge])
            .min_by(|&a, &b| (truth[a] / loads[a]).total_cmp(&(truth[b] / loads[b])));
        let lambda = tight.map_or(1.0, |edge| truth[edge] / loads[edge]);

        // The regret is optimum + σF − (1 + σ)λF, and ∂λ/∂x = −λGᵢ/(Gᵢx) for the tight edge i.
        let slope = |path: &Vec<usize>| {
            let through = tight.filter(|edge| path.contains(edge)).map_or(0.0, |edge| flow / loads[edge]);
            self.rate - (1.0 + self.rate) * lambda * (1.0 - through)
        };
        let in_x = DVector::from_iterator(x.len(), self.paths.iter().map(slope));
        // −f_xx⁻¹ f_xh, by the Woodbury identity.
        let in_h = system.solve(&self.loads(&by_path.component_mul(&in_x), h.len()));
        values
            .iter_mut()
            .zip(&in_h)
            .for_each(|(value, &slope)| *value = if *value > self.floor || slope < 0.0 { slope } else { 0.0 });
        Ok(self.rate * flow - (1.0 + self.rate) * lambda * flow)
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct IntOpt {
    /// The weight μ of the barrier.
    mu: Option<f64>,
}

impl Surrogate for IntOpt {
    const NAME: &str = "intopt-c";
    const ABOUT: &str = "IntOpt-C, for max flow with the correction `scale`";

    fn check(&self) -> Result<()> {
        ranges::positive("mu", self.mu)
    }

    fn obstacle(data: &Dataset) -> Option<String> {
        let applies = data.task().scaling_rate.is_some() && data.layout().parameters() == [0];
        (!applies).then(|| "it needs max flow with the correction `scale`".into())
    }

    fn candidates(&self, spread: f64) -> Vec<Self> {
        // The paper's μ is for capacities like its own. Others get the same μ in proportion.
        vec![Self { mu: self.mu.or(Some(1e-3 * spread / spread.clamp(1.0, 100.0))) }]
    }

    fn gradient<'a>(&'a self, Basis { data, spreads, .. }: &'a Basis) -> Result<(impl Gradient + 'a, f64)> {
        let (mu, rate) = self.mu.zip(data.task().scaling_rate).expect("a candidate that applies has both");
        let barrier = Barrier { paths: data.task().packing()?, mu, floor: 1e-3 * spreads[0], rate };
        Ok((Interior { data, barrier, calls: 0 }, 1.0))
    }
}

struct Interior<'a> {
    data: &'a Dataset,
    barrier: Barrier,
    calls: u64,
}

impl Gradient for Interior<'_> {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        self.calls += batch.len() as u64;
        let one = |(&at, values): (&usize, &mut Vec<f64>)| {
            self.data.budget().check()?;
            self.barrier.differentiate(values, &self.data.instances()[at].truth[0])
        };
        try_map(batch.par_iter().zip(values), one).map(drop)
    }

    fn end_epoch(&mut self) -> Step {
        Step { solver_calls: Some(std::mem::take(&mut self.calls)), ..Step::default() }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    fn paths() -> Vec<Vec<usize>> {
        vec![vec![0, 2], vec![0, 4, 3], vec![1, 3], vec![1, 5, 2], vec![6]]
    }

    #[test]
    fn the_solution_is_stationary_for_the_barrier() {
        let paths = paths();
        let barrier = Barrier { paths: paths.clone(), mu: 1e-3, floor: 1e-3, rate: 0.0 };
        let h = DVector::from_vec(vec![40.0, 55.0, 30.0, 70.0, 20.0, 10.0, 5.0, 9.0]);
        let (x, ..) = barrier.solve(&h).unwrap();
        let slack = &h - barrier.loads(&x, 8);
        for (path, flow) in paths.iter().zip(&x) {
            let slope = 1.0 + 1e-3 / flow - path.iter().map(|&edge| 1e-3 / slack[edge]).sum::<f64>();
            assert!(slope.abs() < 1e-5, "{slope}");
        }
        assert!((x.sum() - 100.0).abs() < 0.02);
    }

    #[test]
    fn gradient_matches_finite_differences() {
        let (paths, mut random) = (paths(), rand_chacha::ChaCha8Rng::seed_from_u64(0));
        for case in 0..40 {
            let barrier = Barrier {
                paths: paths.clone(),
                mu: [1e-3, 0.5][case % 2],
                floor: 1e-3,
                rate: [0.0, 0.5][case / 2 % 2],
            };
            let predicted: Vec<f64> = (0..8).map(|_| random.random_range(5.0..60.0)).collect();
            let truth: Vec<f64> =
                (0..8).map(|_| random.random_range(5.0..60.0) + if case > 30 { 60.0 } else { 0.0 }).collect();
            let mut gradient = predicted.clone();
            barrier.differentiate(&mut gradient, &truth).unwrap();
            for edge in 0..8 {
                let [above, below] = [1e-3, -1e-3].map(|step| {
                    let mut moved = predicted.clone();
                    moved[edge] += step;
                    barrier.differentiate(&mut moved, &truth).unwrap()
                });
                assert!(
                    (gradient[edge] - (above - below) / 2e-3).abs() < 1e-3,
                    "case {case}, edge {edge}: {} and {}",
                    gradient[edge],
                    (above - below) / 2e-3
                );
            }
        }
    }
}
