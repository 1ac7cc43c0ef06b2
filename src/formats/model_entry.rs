//! One parameter's part of a model file.

use std::sync::Arc;

use indexmap::IndexMap;
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::number::meaning;
use crate::data::{Levels, Predicted};
use crate::model::{Bases, Regressor};

/// One parameter's predictor, or one element's.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Entry {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub intercept: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coefficients: Option<IndexMap<String, f64>>,
    /// A regressor's inputs, in order.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub features: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regressor: Option<Arc<Regressor>>,
    /// A stack's bases. The coefficients are then those of its head, and the elements have only their names.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub bases: Option<Arc<Bases>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub elements: Option<IndexMap<String, Entry>>,
    #[serde(skip_serializing_if = "Levels::is_empty")]
    pub levels: Levels,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub order: Vec<String>,
}

impl Entry {
    /// Gives it coefficients for the levels of `predicted`, and for no others. A new level starts as the average one,
    /// which is what the model has taken it for so far.
    pub fn take_levels(&mut self, predicted: &Predicted) {
        let known = &self.levels;
        let level_of = |factor: &str| {
            known.iter().find(|(name, _)| factor.strip_prefix(*name).is_some_and(|rest| rest.starts_with('=')))
        };
        let has_level = |feature: &str| feature.split('*').any(|factor| level_of(factor).is_some());
        let groups = self.elements.iter_mut().flat_map(IndexMap::values_mut).map(|own| &mut own.coefficients);
        for old in groups.chain([&mut self.coefficients]).flatten() {
            let choices = |factor: &str| match level_of(factor) {
                Some((name, shares)) => {
                    let own = shares.keys().find(|level| meaning(level) == meaning(&factor[name.len() + 1..]));
                    let share =
                        |(level, &share)| (format!("{name}={level}"), own.map_or(share, |own| f64::from(own == level)));
                    shares.iter().map(share).filter(|own| own.1 > 0.0).collect()
                }
                None => vec![(factor.to_owned(), 1.0)],
            };
            let term = |factors: Vec<(String, f64)>| {
                Some(
                    old.get(&factors.iter().map(|own| &own.0).join("*"))?
                        * factors.iter().map(|own| own.1).product::<f64>(),
                )
            };
            let value = |feature: &String| {
                let average = || feature.split('*').map(choices).multi_cartesian_product().map(term).sum();
                Some((feature.clone(), old.get(feature).copied().or_else(average)?))
            };
            let new = predicted.features.iter().filter_map(value).collect_vec();
            old.retain(|feature, _| !has_level(feature));
            old.extend(new);
        }
    }

    /// The entry with one `set` of coefficients, of which the intercept is last.
    pub fn linear(features: &[String], set: &[f64]) -> Self {
        let coefficients = features.iter().cloned().zip(set.iter().copied()).collect();
        Self { intercept: set.last().copied(), coefficients: Some(coefficients), ..Self::default() }
    }
}
