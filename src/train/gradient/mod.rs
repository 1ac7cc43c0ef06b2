//! The linear model by Adam on standardized features. Each loss is a [`Surrogate`](surrogate::Surrogate).

mod attempt;
mod barrier;
pub(super) mod blackbox;
mod cache;
mod caching;
mod descent;
pub(super) mod difference;
pub(super) mod intopt;
pub(super) mod mse;
pub(super) mod perturbed;
mod pool;
pub(super) mod ranking;
pub(super) mod sfge;
mod slopes;
pub(super) mod spo;
mod standardized;
mod surrogate;
#[cfg(test)]
mod tests;

pub(super) use attempt::Descent;
pub use slopes::Slopes;
