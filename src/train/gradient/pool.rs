//! The solutions in the cache, by the feasible region that they serve.

use itertools::Itertools;
use ndarray::aview1;
use ordered_float::OrderedFloat;
use rustc_hash::FxHashMap;

use super::caching::{CacheStart, Caching};
use super::surrogate::Basis;
use crate::error::{Error, Result};
use crate::piecewise::Amounts;
use crate::problem::{Answer, dot, subset_sums};
use crate::train::records::CachedSolution;

/// The share of the elements that a derived filter leaves out: the thesis's 14 of 48.
const FILTERED: f64 = 14.0 / 48.0;
/// From this many selections on, tables of subset sums are worth making.
const TABULATED: usize = 64;

/// The solutions of the instances that share one feasible region.
#[derive(Default)]
struct Region {
    solutions: Vec<usize>,
    /// Where decisions are 0 or 1, the solutions again, with a byte for every eight elements.
    bytes: Vec<u8>,
    has_terms: bool,
    known: FxHashMap<Vec<(usize, u64)>, usize>,
    /// Solutions with the values that produced them, scaled to length one.
    sources: Vec<(usize, Vec<f64>)>,
}

pub(super) struct Pool {
    /// All solutions, in the order in which they came in.
    pub solutions: Vec<CachedSolution>,
    /// The known term of each.
    terms: Vec<f64>,
    pub region_of: Vec<usize>,
    regions: Vec<Region>,
    /// The epoch in which new solutions come in.
    pub epoch: usize,
    sign: f64,
    is_binary: bool,
    keeps_sources: bool,
}

impl Pool {
    /// The pool with what `settings` start it with.
    pub fn new(Basis { data, targets, .. }: &Basis, settings: &Caching) -> Result<Self> {
        let mut numbers = FxHashMap::default();
        let region_of = data.instances().iter().zip(targets.iter()).map(|(instance, target)| {
            let (key, next) = (data.task().region(&instance.truth, data.layout().parameters()), numbers.len());
            *numbers.entry((target.amounts.len(), key)).or_insert(next)
        });
        let region_of = region_of.collect_vec();
        let mut members = vec![Vec::new(); numbers.len()];
        region_of.iter().enumerate().for_each(|(at, &region)| members[region].push(at));
        let mut pool = Self {
            solutions: Vec::new(),
            terms: Vec::new(),
            region_of,
            regions: members.iter().map(|_| Region::default()).collect(),
            epoch: 0,
            sign: data.task().schema().sense.sign(),
            is_binary: data.task().schema().binary,
            keeps_sources: settings.cosine.is_some() || settings.audit == Some(true),
        };

        let start = settings.cache.unwrap_or_default();
        for members in members {
            let (first, elements) = (members[0], targets[members[0]].amounts.len());
            if matches!(start, CacheStart::Targets | CacheStart::TargetsAndEmpty) {
                for &at in &members {
                    let truth = &data.instances()[at].truth[data.layout().parameters()[0]];
                    pool.store(at, &targets[at].amounts, targets[at].term, Some(truth));
                }
            }
            if start != CacheStart::Targets {
                pool.store(first, &vec![0.0; elements], 0.0, None);
            }
            if start == CacheStart::Filter {
                pool.store(first, &filter(settings, targets, &members)?, 0.0, None);
            }
        }
        pool.epoch = 1;
        Ok(pool)
    }

    /// Adds a `decision` of instance number `at`, which `values` led to, unless it is there. Returns its number.
    pub fn store(&mut self, at: usize, decision: &Vec<f64>, term: f64, values: Option<&[f64]>) -> usize {
        let (region, solutions) = (&mut self.regions[self.region_of[at]], &mut self.solutions);
        let key = decision.entries().chain([(decision.len(), term)]).map(|(at, number)| (at, number.to_bits()));
        *region.known.entry(key.collect()).or_insert_with(|| {
            self.terms.push(term);
            region.has_terms |= term != 0.0;
            region.solutions.push(solutions.len());
            if self.is_binary {
                let byte =
                    |amounts: &[f64]| amounts.iter().rev().fold(0, |byte, &amount| byte << 1 | u8::from(amount > 0.5));
                region.bytes.extend(decision.chunks(8).map(byte));
            }
            let source = values.filter(|_| self.keeps_sources);
            region.sources.extend(source.map(|values| (solutions.len(), unit_length(values))));
            solutions.push(CachedSolution {
                region: self.region_of[at],
                epoch: self.epoch,
                entries: decision.entries().collect(),
            });
            solutions.len() - 1
        })
    }

    /// The numbers of the solutions that serve instance number `at`.
    pub fn serving(&self, at: usize) -> &[usize] {
        &self.regions[self.region_of[at]].solutions
    }

    /// What each of those costs under `values`, from place `first` on. A gain is a negative cost.
    pub fn costs(&self, at: usize, values: &[f64], first: usize) -> Vec<f64> {
        let region = &self.regions[self.region_of[at]];
        if !self.is_binary || region.has_terms || region.solutions.len() - first < TABULATED {
            let cost = |&solution: &usize| {
                let entries = self.solutions[solution].entries.iter();
                self.sign
                    * (entries.map(|&(element, amount)| amount * values[element]).sum::<f64>() + self.terms[solution])
            };
            return region.solutions[first..].iter().map(cost).collect();
        }
        // Each table adds eight elements at a time.
        let mut tables = vec![[0.0; 256]; values.len().div_ceil(8)];
        for (table, values) in tables.iter_mut().zip(values.chunks(8)) {
            subset_sums(table, 0.0, values.iter().map(|value| self.sign * value));
        }
        let cost = |bytes: &[u8]| bytes.iter().zip(&tables).map(|(&byte, table)| table[usize::from(byte)]).sum::<f64>();
        region.bytes[first * tables.len()..].chunks_exact(tables.len()).map(cost).collect()
    }

    /// The first of the best solutions for `values`.
    pub fn best(&self, at: usize, values: &[f64]) -> usize {
        let costs = self.costs(at, values, 0).into_iter().enumerate();
        self.serving(at)[costs.reduce(|a, b| if b.1 < a.1 { b } else { a }).map_or(0, |(place, _)| place)]
    }

    /// Adds `weight` times a `solution` to `sum`.
    #[inline]
    pub fn add_to(&self, sum: &mut [f64], solution: usize, weight: f64) {
        self.solutions[solution].entries.iter().for_each(|&(element, amount)| sum[element] += weight * amount);
    }

    /// Adds the solutions that serve instance number `at`, from place `first` on, to `sum` under these `weights`.
    pub fn add_all(&self, sum: &mut [f64], at: usize, first: usize, weights: &[f64]) {
        let region = &self.regions[self.region_of[at]];
        if !self.is_binary || weights.iter().filter(|&&weight| weight > 0.0).nth(4 * TABULATED).is_none() {
            let weighted = region.solutions[first..].iter().zip(weights).filter(|own| *own.1 > 0.0);
            return weighted.for_each(|(&solution, &weight)| self.add_to(sum, solution, weight));
        }
        // Each table has the weight of every selection of eight elements.
        let mut tables = vec![[0.0; 256]; sum.len().div_ceil(8)];
        let selections = region.bytes[first * tables.len()..].chunks_exact(tables.len());
        for (bytes, weight) in selections.zip(weights).filter(|own| *own.1 > 0.0) {
            bytes.iter().zip(&mut tables).for_each(|(&byte, table)| table[usize::from(byte)] += weight);
        }
        for (table, sums) in tables.iter_mut().zip(sum.chunks_mut(8)) {
            for (bit, sum) in sums.iter_mut().enumerate().rev() {
                let (without, with) = table[..2 << bit].split_at_mut(1 << bit);
                *sum += with.iter().sum::<f64>();
                without.iter_mut().zip(with).for_each(|(own, with)| *own += *with);
            }
        }
    }

    /// The solution whose values are most like `values`, and their cosine, or zero if that is negative.
    pub fn most_similar(&self, at: usize, values: &[f64]) -> Option<(usize, f64)> {
        let (unit, sources) = (unit_length(values), self.regions[self.region_of[at]].sources.iter());
        let similarities =
            sources.map(|(solution, source)| (*solution, aview1(source).dot(&aview1(&unit)).clamp(0.0, 1.0)));
        similarities.min_by_key(|&(_, similarity)| OrderedFloat(-similarity))
    }
}

/// Zero for the elements that the true optima of `members` choose least, and one for the rest.
fn filter(settings: &Caching, targets: &[Answer], members: &[usize]) -> Result<Vec<f64>> {
    let elements = targets[members[0]].amounts.len();
    if let Some(mask) = &settings.filter {
        return match mask.len() == elements {
            true => Ok(mask.iter().map(|&entry| f64::from(entry)).collect()),
            false => Err(Error::setting(
                "train.filter",
                format!("it has {} entries, and an instance has {elements} elements", mask.len()),
            )),
        };
    }
    let chosen = |element: usize| OrderedFloat(members.iter().map(|&at| targets[at].amounts[element]).sum::<f64>());
    let mut mask = vec![1.0; elements];
    (0..elements)
        .sorted_by_cached_key(|&element| chosen(element))
        .take((FILTERED * elements as f64).round() as usize)
        .for_each(|element| mask[element] = 0.0);
    Ok(mask)
}

fn unit_length(values: &[f64]) -> Vec<f64> {
    let length = dot(values, values).sqrt().max(f64::MIN_POSITIVE);
    values.iter().map(|value| value / length).collect()
}
