//! A packing LP whose numbers are linear in an instance's parameters.

use super::Parameters;

/// Maximize `gains` · x, subject to G x ≤ `limits` and x ≥ 0.
#[derive(Clone, Debug, Default)]
pub(crate) struct PackingLp {
    pub gains: Vec<f64>,
    pub limits: Vec<f64>,
    /// The columns of G, as rows with their entries.
    pub columns: Vec<Vec<(usize, f64)>>,
}

/// Where one number of a [`PackingLp`] stands.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Spot {
    Gain(usize),
    Limit(usize),
    /// A column, and a position among its entries.
    Entry(usize, usize),
}

impl PackingLp {
    pub fn at(&mut self, spot: Spot) -> &mut f64 {
        match spot {
            Spot::Gain(column) => &mut self.gains[column],
            Spot::Limit(row) => &mut self.limits[row],
            Spot::Entry(column, entry) => &mut self.columns[column][entry].1,
        }
    }
}

/// `factor` times one element's value of a parameter is added to the number at `spot`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Share {
    pub spot: Spot,
    pub parameter: usize,
    pub element: usize,
    pub factor: f64,
}

/// A problem that is a packing LP, or the dual of one.
#[derive(Clone, Debug)]
pub(crate) struct Packing {
    /// Whether the problem is the dual, a covering LP, whose decision is the prices of the rows.
    pub is_covering: bool,
    /// The LP with every parameter at zero.
    pub base: PackingLp,
    pub shares: Vec<Share>,
}

impl Packing {
    /// The most flow on `paths`, each of which lists some of the `edges`. Their capacities are the first parameter.
    pub fn of_paths(paths: Vec<Vec<usize>>, edges: usize) -> Self {
        let columns: Vec<_> = paths.iter().map(|path| path.iter().map(|&edge| (edge, 1.0)).collect()).collect();
        let base = PackingLp { gains: vec![1.0; columns.len()], limits: vec![0.0; edges], columns };
        let share = |edge: usize| Share { spot: Spot::Limit(edge), parameter: 0, element: edge, factor: 1.0 };
        Self { is_covering: false, base, shares: (0..edges).map(share).collect() }
    }

    /// The LP of an instance with these `parameters`.
    pub fn lp(&self, parameters: &Parameters) -> PackingLp {
        let mut lp = self.base.clone();
        for share in &self.shares {
            *lp.at(share.spot) += share.factor * parameters[share.parameter][share.element];
        }
        lp
    }
}
