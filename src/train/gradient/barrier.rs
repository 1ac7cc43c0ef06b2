//! The log barrier of a packing LP: its maximizer, and how that moves with the LP's numbers.

use nalgebra::{Cholesky, DMatrix, DVector, Dyn};

use crate::error::{Error, Result};
use crate::problem::{PackingLp, Spot};

const NEWTON_STEPS: usize = 200;

/// A Newton system, factored.
type System = Cholesky<f64, Dyn>;
pub(super) type Vector = DVector<f64>;

/// Gx.
pub(super) fn loads(lp: &PackingLp, x: &Vector) -> Vector {
    let mut loads = Vector::zeros(lp.limits.len());
    for (column, amount) in lp.columns.iter().zip(x) {
        column.iter().for_each(|&(row, entry)| loads[row] += entry * amount);
    }
    loads
}

/// Gᵀy.
pub(super) fn costs(lp: &PackingLp, y: &Vector) -> Vector {
    let cost = |column: &Vec<(usize, f64)>| column.iter().map(|&(row, entry)| entry * y[row]).sum();
    Vector::from_iterator(lp.columns.len(), lp.columns.iter().map(cost))
}

/// G diag(`by_column`) Gᵀ + diag(`by_row`): the Newton system, whose size does not grow with the columns.
fn factor(lp: &PackingLp, by_column: &Vector, by_row: &Vector) -> Result<System> {
    // Neighbouring paths of a flow mostly start alike. A shared start is entered once, with the sum of their weights.
    let mut half = DMatrix::from_diagonal(&(by_row / 2.0));
    let mut carried = vec![0.0; by_row.len() + 1];
    for (at, (entries, weight)) in lp.columns.iter().zip(by_column).enumerate() {
        let next = lp.columns.get(at + 1).into_iter().flatten();
        let shared = entries.iter().zip(next).take_while(|(a, b)| a == b).count();
        carried[entries.len()] += weight;
        for (place, &(row, entry)) in entries.iter().enumerate().skip(shared).rev() {
            let (weight, mut column) = (std::mem::take(&mut carried[place + 1]), half.column_mut(row));
            carried[place] += weight;
            entries[..place].iter().for_each(|&(earlier, other)| column[earlier] += weight * entry * other);
            column[row] += weight * entry * entry / 2.0;
        }
    }
    let mut matrix = half.transpose() + half;
    // Equal rows, as of edges in series, make it singular but for `by_row`, which rounding can swamp.
    (0..by_row.len()).for_each(|row| matrix[(row, row)] *= 1.0 + 1e-15);
    let singular = || Error::setting("train.mu", "the barrier's Newton system is singular; use a larger one");
    matrix.cholesky().ok_or_else(singular)
}

/// The maximizer x of gains · x + μ(Σ ln x + Σ ln(limits − Gx)), with the prices y of its rows.
pub(super) struct Centre {
    pub x: Vector,
    pub y: Vector,
    by_column: Vector,
    system: System,
}

impl Centre {
    /// Finds it by primal–dual steps that lower μ to its value. The limits must be above zero and no entry below it,
    /// and a column of zeros must have a negative gain.
    pub fn of(lp: &PackingLp, mu: f64) -> Result<Self> {
        let (rows, columns) = (lp.limits.len(), lp.columns.len());
        let (limits, gains) = (Vector::from_row_slice(&lp.limits), Vector::from_row_slice(&lp.gains));
        let (crowding, sizes) = (loads(lp, &Vector::repeat(columns, 1.0)), costs(lp, &Vector::repeat(rows, 1.0)));
        let fair_share = |column: &Vec<(usize, f64)>| {
            column.iter().map(|&(row, _)| limits[row] / (crowding[row] + 1.0)).reduce(f64::min).unwrap_or(1.0)
        };
        let mut x = Vector::from_iterator(columns, lp.columns.iter().map(fair_share));
        let mut slack = limits - loads(lp, &x);
        // Prices y with Gᵀy − z = gains and z > 0. At the maximizer, xz = μ and slack × y = μ.
        let mut y = Vector::repeat(rows, 2.0 * gains.zip_fold(&sizes, mu, |most, gain, size| most.max(gain / size)));
        let mut z = costs(lp, &y) - gains;
        let mut shrink = 0.2;
        for _ in 0..NEWTON_STEPS {
            let (by_column, products) = (x.component_div(&z), [x.component_mul(&z), slack.component_mul(&y)]);
            let system = factor(lp, &by_column, &slack.component_div(&y))?;
            if products.iter().flatten().all(|product| (product / mu - 1.0).abs() < 1e-7) {
                return Ok(Self { x, y, by_column, system });
            }
            let target = mu.max(shrink * (products[0].sum() + products[1].sum()) / (rows + columns) as f64);
            let pull = z.map(|z| target / z) - &x;
            let dy = system.solve(&(loads(lp, &pull) + y.map(|y| target / y) - &slack));
            let dz = costs(lp, &dy);
            let dx = pull - by_column.component_mul(&dz);
            let dslack = (y.map(|y| target / y) - &slack) - slack.component_mul(&dy).component_div(&y);
            let reach = |values: &Vector, steps: &Vector| {
                let nearest =
                    |most: f64, value: f64, step: f64| if step < 0.0 { most.min(-0.99 * value / step) } else { most };
                values.zip_fold(steps, 1.0, nearest)
            };
            let (primal, dual) = (reach(&x, &dx).min(reach(&slack, &dslack)), reach(&y, &dy).min(reach(&z, &dz)));
            (x, slack, y, z) = (x + dx * primal, slack + dslack * primal, y + dy * dual, z + dz * dual);
            shrink = if primal.min(dual) > 0.8 { 0.05 } else { 0.3 };
        }
        Err(Error::setting("train.mu", "Newton's method did not converge; use a larger one"))
    }

    /// The slope in each number of `lp`, of a loss with the slopes `in_x` and `in_y`: the Newton system's adjoint.
    pub fn slopes<'a>(&'a self, lp: &'a PackingLp, in_x: &Vector, in_y: &Vector) -> impl Fn(Spot) -> f64 + use<'a> {
        let in_limits = self.system.solve(&(loads(lp, &self.by_column.component_mul(in_x)) - in_y));
        let in_gains = self.by_column.component_mul(&(in_x - costs(lp, &in_limits)));
        move |spot| match spot {
            Spot::Gain(column) => in_gains[column],
            Spot::Limit(row) => in_limits[row],
            Spot::Entry(column, entry) => {
                let row = lp.columns[column][entry].0;
                -self.y[row] * in_gains[column] - in_limits[row] * self.x[column]
            }
        }
    }
}
