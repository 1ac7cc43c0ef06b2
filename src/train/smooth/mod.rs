//! `bl-s`: Branch & Learn for unseen data.
//!
//! The exact minimum of the training loss fits its noise. This trainer reads the same exact loss, but moves to
//! where it is low on average, strays from a regression only as far as cross-validation bears out, and returns the
//! mean of the folds' models.

mod coarse;
mod directions;
mod fold;
mod rounds;
mod search;
mod starts;

pub(super) use rounds::Smooth;
