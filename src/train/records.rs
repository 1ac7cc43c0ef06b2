//! What the solution cache did during a run.

use serde::{Deserialize, Serialize};

/// The records of one run of `spo` or `blackbox`. Its counts for each epoch are in the run's history.
#[derive(Clone, Debug, Default)]
pub struct CacheRecords {
    /// The cached solutions, in the order in which they came in.
    pub solutions: Vec<CachedSolution>,
    /// How often each was picked.
    pub picks: Vec<Picks>,
    /// How often each element is chosen.
    pub elements: Vec<ElementShare>,
    /// Each look-up, if the settings ask for an audit.
    pub lookups: Vec<Audited>,
}

/// A solution in the cache.
#[derive(Clone, Debug)]
pub struct CachedSolution {
    /// The number of the feasible region that it serves.
    pub region: usize,
    /// The epoch in which it came in; 0 for the start.
    pub epoch: usize,
    /// The positions of the elements that it takes, with their amounts.
    pub entries: Vec<(usize, f64)>,
}

/// How often one solution was the answer in one epoch, from the cache or from the solver.
#[derive(Clone, Debug)]
pub struct Picks {
    /// The solution's position in [`CacheRecords::solutions`].
    pub solution: usize,
    /// The epoch.
    pub epoch: usize,
    /// 1, or 2 for Blackbox's perturbed call.
    pub call: usize,
    /// How often.
    pub count: u64,
}

/// An element's mean amount over the training instances.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ElementShare {
    /// In the true optima.
    pub truly: f64,
    /// In the trained model's decisions.
    pub predicted: f64,
}

/// One look-up, checked against the solver.
#[derive(Clone, Debug)]
pub struct Audited {
    /// The epoch.
    pub epoch: usize,
    /// The greatest cosine similarity of the values asked for to those of a cached solution.
    pub similarity: f64,
    /// How the answer compares with the solver's.
    pub agreement: Agreement,
}

/// How a look-up's answer compares with the solver's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Agreement {
    /// It is the same.
    Same,
    /// It has as many items of each weight.
    SameWeights,
    /// It is another.
    Other,
}
