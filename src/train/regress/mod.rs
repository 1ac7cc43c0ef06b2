//! Regressions, which never look at a decision.

mod each;
mod network;
mod plain;
mod trees;

pub(super) use network::Mlp;
pub(super) use plain::{Constant, Knn, Ridge};
pub(super) use trees::{Cart, Forest};
