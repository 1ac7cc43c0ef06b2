//! The solution cache (Mulamba et al.), with the inference and cosine sampling of the caching thesis.

use std::collections::BTreeMap;

use itertools::Itertools;
use ordered_float::OrderedFloat;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashMap;

use super::caching::{CacheStart, Caching};
use super::surrogate::{Basis, Gradient};
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::model::LinearModel;
use crate::piecewise::{Amounts, Real, fits};
use crate::problem::{Answer, dot, lift, subset_sums};
use crate::train::Step;
use crate::train::records::{Agreement, Audited, CacheRecords, CachedSolution, ElementShare, Picks};

/// The share of the elements that a derived filter leaves out: the thesis's 14 of 48.
const FILTERED: f64 = 14.0 / 48.0;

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

/// Answers a gradient's calls for optimal decisions, from the solver or without it.
pub(super) struct Oracle<'a> {
    data: &'a Dataset,
    targets: &'a [Answer],
    settings: &'a Caching,
    /// Each instance's parameters, with the last values asked for in the place of the predicted one.
    parameters: Vec<Vec<Vec<Real>>>,
    /// Each instance's region. It is empty if nothing would ever read the cache.
    region_of: Vec<usize>,
    regions: Vec<Region>,
    records: CacheRecords,
    /// The known term of each solution in the records.
    terms: Vec<f64>,
    picks: BTreeMap<(usize, usize), u64>,
    /// A stream of its own, so that `p_solve` leaves the order of the batches alone.
    random: ChaCha8Rng,
    epoch: usize,
    calls: u64,
    lookups: u64,
    inferences: u64,
}

impl<'a> Oracle<'a> {
    pub fn new(Basis { data, targets, seed, .. }: &'a Basis, settings: &'a Caching) -> Result<Self> {
        let tricks = [("inference", settings.inference == Some(true)), ("cosine", settings.cosine.is_some())];
        if let Some((key, _)) = tricks.into_iter().find(|&(_, used)| used && data.task().schema().knapsack.is_none()) {
            return Err(
                Error::new(ErrorKind::Unsuited, "this works on knapsacks only").under(format_args!("train.{key}"))
            );
        }
        let mut random = ChaCha8Rng::seed_from_u64(*seed);
        random.set_stream(1);
        let mut oracle = Self {
            data,
            targets,
            settings,
            parameters: data.instances().iter().map(|instance| lift(&instance.truth)).collect(),
            region_of: Vec::new(),
            regions: Vec::new(),
            records: CacheRecords::default(),
            terms: Vec::new(),
            picks: BTreeMap::new(),
            random,
            epoch: 0,
            calls: 0,
            lookups: 0,
            inferences: 0,
        };
        if settings.p_solve.is_some_and(|share| share < 1.0) || settings.cosine.is_some() || oracle.keeps_records() {
            oracle.start()?;
        }
        oracle.epoch = 1;
        Ok(oracle)
    }

    /// The gradient that `rule` makes of an instance's number, its true values and its predictions, in their place.
    pub fn with<R>(self, rule: R) -> impl Gradient + use<'a, R>
    where
        R: Fn(&mut Oracle<'_>, usize, &[f64], &mut [f64]) -> Result<()>,
    {
        (self, rule)
    }

    fn keeps_records(&self) -> bool {
        self.settings.records == Some(true) || self.settings.audit == Some(true)
    }

    fn start(&mut self) -> Result<()> {
        let mut numbers = FxHashMap::default();
        let mut members: Vec<Vec<usize>> = Vec::new();
        for (at, instance) in self.data.instances().iter().enumerate() {
            let key = self.data.task().region(&instance.truth, self.data.layout().parameters());
            let region = *numbers.entry((self.targets[at].amounts.len(), key)).or_insert(members.len());
            members.resize(members.len().max(region + 1), Vec::new());
            members[region].push(at);
            self.region_of.push(region);
        }
        self.regions.resize_with(members.len(), Region::default);

        let start = self.settings.cache.unwrap_or_default();
        for members in members {
            let (first, elements) = (members[0], self.targets[members[0]].amounts.len());
            if matches!(start, CacheStart::Targets | CacheStart::TargetsAndEmpty) {
                for &at in &members {
                    let truth = &self.data.instances()[at].truth[self.data.layout().parameters()[0]];
                    self.store(at, &self.targets[at].amounts, self.targets[at].term, Some(truth));
                }
            }
            if start != CacheStart::Targets {
                self.store(first, &vec![0.0; elements], 0.0, None);
            }
            if start == CacheStart::Filter {
                self.store(first, &self.filter(&members, elements)?, 0.0, None);
            }
        }
        Ok(())
    }

    /// Zero for the elements that the true optima of `members` choose least, and one for the rest.
    fn filter(&self, members: &[usize], elements: usize) -> Result<Vec<f64>> {
        if let Some(mask) = &self.settings.filter {
            return match mask.len() == elements {
                true => Ok(mask.iter().map(|&entry| f64::from(entry)).collect()),
                false => Err(Error::setting(
                    "train.filter",
                    format!("it has {} entries, and an instance has {elements} elements", mask.len()),
                )),
            };
        }
        let chosen =
            |element: usize| OrderedFloat(members.iter().map(|&at| self.targets[at].amounts[element]).sum::<f64>());
        let mut mask = vec![1.0; elements];
        (0..elements)
            .sorted_by_cached_key(|&element| chosen(element))
            .take((FILTERED * elements as f64).round() as usize)
            .for_each(|element| mask[element] = 0.0);
        Ok(mask)
    }

    /// The decision of instance number `at` for `values`. `call` tells Blackbox's two calls apart.
    pub fn decide(&mut self, at: usize, call: usize, values: &[f64]) -> Result<Vec<f64>> {
        let Answer { amounts: decision, term, .. } = if let Some(amounts) = self.infer(at, values) {
            self.inferences += 1;
            Answer { amounts, ..Answer::default() }
        } else if let Some((solution, decision)) = self.look_up(at, values) {
            self.lookups += 1;
            self.pick(solution, call);
            self.audit(at, values, &decision)?;
            return Ok(decision);
        } else {
            self.calls += 1;
            self.solve(at, values)?
        };
        if !self.region_of.is_empty() {
            let solution = self.store(at, &decision, term, Some(values));
            self.pick(solution, call);
        }
        Ok(decision)
    }

    fn solve(&mut self, at: usize, values: &[f64]) -> Result<Answer> {
        let parameters = &mut self.parameters[at];
        parameters[self.data.layout().parameters()[0]]
            .iter_mut()
            .zip(values)
            .for_each(|(own, &value)| *own = Real(value));
        self.data.task().answer(parameters, self.data.layout().parameters())
    }

    /// The weights and the capacity, if the problem is a knapsack.
    fn knapsack(&self, at: usize) -> Option<(&'a [f64], f64)> {
        let truth = &self.data.instances()[at].truth;
        self.data.task().schema().knapsack.map(|(weight, capacity)| (&truth[weight][..], truth[capacity][0]))
    }

    /// The items of positive value, if they fit together.
    fn infer(&self, at: usize, values: &[f64]) -> Option<Vec<f64>> {
        let (weights, capacity) = self.knapsack(at).filter(|_| self.settings.inference == Some(true))?;
        let positive: Vec<f64> = values.iter().map(|&value| f64::from(value > 0.0)).collect();
        fits(Real(dot(&positive, weights)), capacity).then_some(positive)
    }

    /// The cached solution that stands in, and the decision made from it, unless this call goes to the solver.
    fn look_up(&mut self, at: usize, values: &[f64]) -> Option<(usize, Vec<f64>)> {
        if let Some(threshold) = self.settings.cosine {
            let (solution, _) = self.most_similar(at, values).filter(|&(_, similarity)| similarity >= threshold)?;
            return Some((solution, self.transfer(at, solution, values)?));
        }
        if self.random.random_bool(self.settings.p_solve.filter(|&share| share < 1.0)?) {
            return None;
        }
        let sign = self.data.task().schema().sense.sign();
        let entries = |solution: usize| self.records.solutions[solution].entries.iter();
        let region = &self.regions[self.region_of[at]];
        let best = if region.bytes.is_empty() || region.has_terms {
            let cost = |solution: usize| {
                let linear = entries(solution).map(|&(element, amount)| amount * values[element]).sum::<f64>();
                sign * (linear + self.terms[solution])
            };
            region.solutions.iter().copied().min_by_key(|&solution| OrderedFloat(cost(solution)))?
        } else {
            region.solutions[cheapest_selection(&region.bytes, values, sign)]
        };
        let mut decision = vec![0.0; values.len()];
        entries(best).for_each(|&(element, amount)| decision[element] = amount);
        Some((best, decision))
    }

    /// The solution whose values are most like `values`, and their cosine, or zero if that is negative.
    fn most_similar(&self, at: usize, values: &[f64]) -> Option<(usize, f64)> {
        let unit = unit_length(values);
        let sources = self.regions[self.region_of[at]].sources.iter();
        let similarities = sources.map(|(solution, source)| {
            (*solution, ndarray::aview1(source).dot(&ndarray::aview1(&unit)).clamp(0.0, 1.0))
        });
        similarities.min_by_key(|&(_, similarity)| OrderedFloat(-similarity))
    }

    /// As many items of each weight as `solution` has, but those with the highest `values`.
    fn transfer(&self, at: usize, solution: usize, values: &[f64]) -> Option<Vec<f64>> {
        let (weights, _) = self.knapsack(at)?;
        let mut decision = vec![0.0; values.len()];
        for &(taken, _) in &self.records.solutions[solution].entries {
            let open = (0..values.len()).filter(|&item| weights[item] == weights[taken] && decision[item] == 0.0);
            let best = open.min_by_key(|&item| OrderedFloat(-values[item]))?;
            decision[best] = 1.0;
        }
        Some(decision)
    }

    fn store(&mut self, at: usize, decision: &Vec<f64>, term: f64, values: Option<&[f64]>) -> usize {
        let (region, solutions) = (&mut self.regions[self.region_of[at]], &mut self.records.solutions);
        let key = decision.entries().chain([(decision.len(), term)]).map(|(at, number)| (at, number.to_bits()));
        *region.known.entry(key.collect()).or_insert_with(|| {
            self.terms.push(term);
            region.has_terms |= term != 0.0;
            region.solutions.push(solutions.len());
            if self.data.task().schema().binary {
                let byte =
                    |amounts: &[f64]| amounts.iter().rev().fold(0, |byte, &amount| byte << 1 | u8::from(amount > 0.5));
                region.bytes.extend(decision.chunks(8).map(byte));
            }
            let compared = self.settings.cosine.is_some() || self.settings.audit == Some(true);
            region.sources.extend(values.filter(|_| compared).map(|values| (solutions.len(), unit_length(values))));
            solutions.push(CachedSolution {
                region: self.region_of[at],
                epoch: self.epoch,
                entries: decision.entries().collect(),
            });
            solutions.len() - 1
        })
    }

    fn pick(&mut self, solution: usize, call: usize) {
        if self.keeps_records() {
            *self.picks.entry((call, solution)).or_default() += 1;
        }
    }

    /// Its solver calls are not counted, and their results not cached: an audit changes nothing.
    fn audit(&mut self, at: usize, values: &[f64], decision: &Vec<f64>) -> Result<()> {
        if self.settings.audit == Some(true) {
            let solved = self.solve(at, values)?.amounts;
            let weights = |decision: &Vec<f64>| {
                self.knapsack(at).map(|(weights, _)| {
                    decision.entries().map(|(item, _)| OrderedFloat(weights[item])).sorted().collect_vec()
                })
            };
            let agreement = match weights(&solved) {
                _ if solved == *decision => Agreement::Same,
                Some(own) if Some(&own) == weights(decision).as_ref() => Agreement::SameWeights,
                _ => Agreement::Other,
            };
            let similarity = self.most_similar(at, values).map_or(0.0, |(_, similarity)| similarity);
            self.records.lookups.push(Audited { epoch: self.epoch, similarity, agreement });
        }
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        let (epoch, picks) = (self.epoch, std::mem::take(&mut self.picks));
        self.records.picks.extend(picks.into_iter().map(|((call, solution), count)| Picks {
            solution,
            epoch,
            call: call + 1,
            count,
        }));
        self.epoch += 1;
        let [solver_calls, lookups, inferences] =
            [&mut self.calls, &mut self.lookups, &mut self.inferences].map(|count| Some(std::mem::take(count)));
        Step { solver_calls, lookups, inferences, ..Step::default() }
    }
}

impl<R: Fn(&mut Oracle<'_>, usize, &[f64], &mut [f64]) -> Result<()>> Gradient for (Oracle<'_>, R) {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        let (data, position) = (self.0.data, self.0.data.layout().parameters()[0]);
        let mut each = batch.iter().zip(values);
        each.try_for_each(|(&at, values)| {
            match self.1(&mut self.0, at, &data.instances()[at].truth[position], values) {
                // An unbounded program has no decision to learn from.
                Err(error) if error.kind() == ErrorKind::Infeasible => values.fill(0.0),
                other => other.map_err(|error| error.within(format_args!("instance {}", data.instances()[at].name)))?,
            }
            Ok(())
        })
    }

    fn end_epoch(&mut self) -> Step {
        self.0.end_epoch()
    }

    fn into_records(self, model: &LinearModel) -> Result<Option<CacheRecords>> {
        let Some(Oracle { data, targets, records, .. }) = Some(self.0).filter(Oracle::keeps_records) else {
            return Ok(None);
        };
        let decided = data.map(|_, instance| {
            data.task().answer(&lift(&data.layout().parameters_of(model, instance)?), data.layout().parameters())
        });
        let decided = decided.or_else(|error| if error.is_stop() { Ok(Vec::new()) } else { Err(error) })?;
        let share = |decisions: &[Answer], element: usize| {
            let amounts = decisions.iter().filter_map(|decision| decision.amounts.get(element)).copied();
            amounts.collect::<ndarray::Array1<f64>>().mean().unwrap_or(0.0)
        };
        let elements = 0..decided.iter().map(|decision| decision.amounts.len()).max().unwrap_or(0);
        let elements = elements
            .map(|element| ElementShare { truly: share(targets, element), predicted: share(&decided, element) });
        Ok(Some(CacheRecords { elements: elements.collect(), ..records }))
    }
}

/// The position of the selection in `bytes` with the least `sign` × `values`. Tables of subset sums add eight at a time.
fn cheapest_selection(bytes: &[u8], values: &[f64], sign: f64) -> usize {
    let mut tables = vec![[0.0; 256]; values.len().div_ceil(8)];
    for (table, values) in tables.iter_mut().zip(values.chunks(8)) {
        subset_sums(table, 0.0, values.iter().map(|value| sign * value));
    }
    let cost =
        |selection: &[u8]| selection.iter().zip(&tables).map(|(&byte, table)| table[usize::from(byte)]).sum::<f64>();
    bytes
        .chunks_exact(tables.len())
        .map(cost)
        .enumerate()
        .reduce(|a, b| if b.1 < a.1 { b } else { a })
        .map_or(0, |(at, _)| at)
}

fn unit_length(values: &[f64]) -> Vec<f64> {
    let length = dot(values, values).sqrt().max(f64::MIN_POSITIVE);
    values.iter().map(|value| value / length).collect()
}
