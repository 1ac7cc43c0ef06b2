//! The settings of the solution cache, and the problems that it serves.

use serde::{Deserialize, Serialize};

use crate::data::Dataset;
use crate::error::{Error, Result};
use crate::problem::Role;
use crate::train::ranges;

/// The settings of the cache.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Caching {
    /// The share of calls that go to the solver, and not to the cache.
    pub p_solve: Option<f64>,
    pub cache: Option<CacheStart>,
    /// The mask of the `filter` start: 0 or 1 for each element.
    pub filter: Option<Vec<u8>>,
    /// Knapsacks: whether to take all items of positive value without the solver, where they fit.
    pub inference: Option<bool>,
    /// Knapsacks: the cosine similarity from which a cached solution is transferred. It replaces `p_solve`.
    pub cosine: Option<f64>,
    pub records: Option<bool>,
    /// Whether to record, for each look-up, what the solver would have returned.
    pub audit: Option<bool>,
}

/// What the cache holds at first: the true optima, the all-zero vector, or that and a mask of the often chosen elements.
#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum CacheStart {
    #[default]
    Targets,
    TargetsAndEmpty,
    Empty,
    Filter,
}

impl Caching {
    pub fn keeps_records(&self) -> bool {
        self.records == Some(true) || self.audit == Some(true)
    }

    pub fn check(&self) -> Result<()> {
        let is_bit =
            |&entry: &u8| ranges::expect("filter", Some(entry), "0 or 1 for each element", |&entry| entry <= 1);
        self.filter.iter().flatten().try_for_each(is_bit)?;
        if self.cosine.is_some() && self.p_solve.is_some() {
            return Err(Error::setting("cosine", "its threshold takes the place of `p_solve`; give one of them"));
        }
        ranges::fraction("p_solve", self.p_solve).and(ranges::fraction("cosine", self.cosine))
    }
}

/// Why the unknowns of `data` are not just a linear objective, if they are not.
pub(super) fn not_linear(data: &Dataset) -> Option<String> {
    let mut parameters = data.layout().parameters().iter().map(|&position| &data.task().schema().parameters[position]);
    let other = parameters.find(|parameter| parameter.role != Role::Linear).map(|parameter| match parameter.role {
        Role::Objective => format!("the objective is not linear in `{}`", parameter.name),
        _ => format!("`{}` is in the constraints, and it learns only a linear objective", parameter.name),
    });
    other.or_else(|| (data.layout().blocks().len() > 1).then(|| "it learns only one parameter at a time".into()))
}

/// The items of [`Surrogate`](super::surrogate::Surrogate) that all losses for a linear objective have in common.
macro_rules! for_a_linear_objective {
    () => {
        const STARTS: &[super::surrogate::Start] = &[super::surrogate::Start::Ridge, super::surrogate::Start::Random];
        const NEEDS_TARGETS: bool = true;

        fn obstacle(data: &crate::data::Dataset) -> Option<String> {
            super::caching::not_linear(data)
        }
    };
}
pub(super) use for_a_linear_objective;
