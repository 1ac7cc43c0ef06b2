//! The solution cache (Mulamba et al.), with the inference and cosine sampling of the caching thesis.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use ordered_float::OrderedFloat;
use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::caching::Caching;
use super::pool::Pool;
use super::surrogate::{Basis, Gradient};
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::model::LinearModel;
use crate::piecewise::{Amounts, Real, fits};
use crate::problem::{Answer, dot, lift};
use crate::train::Step;
use crate::train::records::{Agreement, Audited, CacheRecords, ElementShare, Picks};

/// Answers a gradient's calls for optimal decisions, from the solver or without it.
pub(super) struct Oracle {
    data: Dataset,
    targets: Arc<[Answer]>,
    settings: Caching,
    /// Each instance's parameters, with the last values asked for in the place of the predicted one.
    parameters: Vec<Vec<Vec<Real>>>,
    /// There is none if nothing would ever read it.
    pool: Option<Pool>,
    /// Whether the loss reads the whole pool, which each batch then first adds its decisions to.
    ranks: bool,
    records: CacheRecords,
    picks: BTreeMap<(usize, usize), u64>,
    random: ChaCha8Rng,
    calls: u64,
    lookups: u64,
    inferences: u64,
}

/// Turns an instance's predictions into the gradient, given its number and its true values.
pub(super) trait Rule: FnMut(&mut Oracle, usize, &[f64], &mut [f64]) -> Result<()> + Send + 'static {}

impl<R: FnMut(&mut Oracle, usize, &[f64], &mut [f64]) -> Result<()> + Send + 'static> Rule for R {}

impl Oracle {
    pub fn new(basis: &Basis, settings: &Caching) -> Result<Self> {
        Self::build(basis, settings, false)
    }

    /// One for a loss that compares all the solutions in the [pool](Self::pool).
    pub fn ranking(basis: &Basis, settings: &Caching) -> Result<Self> {
        Self::build(basis, settings, true)
    }

    fn build(basis: &Basis, settings: &Caching, ranks: bool) -> Result<Self> {
        let Basis { data, targets, .. } = basis;
        let tricks = [("inference", settings.inference == Some(true)), ("cosine", settings.cosine.is_some())];
        if let Some((key, _)) = tricks.into_iter().find(|&(_, used)| used && data.task().schema().knapsack.is_none()) {
            return Err(
                Error::new(ErrorKind::Unsuited, "this works on knapsacks only").under(format_args!("train.{key}"))
            );
        }
        let looks_up = settings.p_solve.is_some_and(|share| share < 1.0) || settings.cosine.is_some();
        Ok(Self {
            data: data.clone(),
            targets: targets.clone(),
            settings: settings.clone(),
            parameters: data.instances().iter().map(|instance| lift(&instance.truth)).collect(),
            pool: (ranks || looks_up || settings.keeps_records()).then(|| Pool::new(basis, settings)).transpose()?,
            ranks,
            records: CacheRecords::default(),
            picks: BTreeMap::new(),
            random: basis.random(1),
            calls: 0,
            lookups: 0,
            inferences: 0,
        })
    }

    /// The gradient that `rule` makes.
    pub fn with(self, rule: impl Rule) -> Box<dyn Gradient> {
        Box::new((self, rule))
    }

    /// The true optimal decision of instance number `at`.
    pub fn target(&self, at: usize) -> &[f64] {
        &self.targets[at].amounts
    }

    /// The pool of a [ranking](Self::ranking) oracle.
    pub fn pool(&self) -> &Pool {
        self.pool.as_ref().expect("a ranking oracle has a pool")
    }

    /// The decision of instance number `at` for `values`. `call` tells a loss's two calls apart.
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
        if let Some(solution) = self.pool.as_mut().map(|pool| pool.store(at, &decision, term, Some(values))) {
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
    fn knapsack(&self, at: usize) -> Option<(&[f64], f64)> {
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
        let pool = self.pool.as_ref()?;
        if let Some(threshold) = self.settings.cosine {
            let (solution, _) = pool.most_similar(at, values).filter(|&(_, similarity)| similarity >= threshold)?;
            return Some((solution, self.transfer(at, &pool.solutions[solution].entries, values)?));
        }
        if self.random.random_bool(self.settings.p_solve.filter(|&share| share < 1.0)?) {
            return None;
        }
        let (best, mut decision) = (pool.best(at, values), vec![0.0; values.len()]);
        pool.add_to(&mut decision, best, 1.0);
        Some((best, decision))
    }

    /// As many items of each weight as a solution with these `entries` has, but those with the highest `values`.
    fn transfer(&self, at: usize, entries: &[(usize, f64)], values: &[f64]) -> Option<Vec<f64>> {
        let (weights, _) = self.knapsack(at)?;
        let mut decision = vec![0.0; values.len()];
        for &(taken, _) in entries {
            let open = (0..values.len()).filter(|&item| weights[item] == weights[taken] && decision[item] == 0.0);
            let best = open.min_by_key(|&item| OrderedFloat(-values[item]))?;
            decision[best] = 1.0;
        }
        Some(decision)
    }

    fn pick(&mut self, solution: usize, call: usize) {
        if self.settings.keeps_records() {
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
            let similarity = self.pool().most_similar(at, values).map_or(0.0, |(_, similarity)| similarity);
            self.records.lookups.push(Audited { epoch: self.pool().epoch, similarity, agreement });
        }
        Ok(())
    }

    /// Whether the `result` for instance number `at` has a decision. An unbounded program has none to learn from.
    fn has_decision<T>(&self, at: usize, result: Result<T>) -> Result<bool> {
        match result {
            Err(error) if error.kind() == ErrorKind::Infeasible => Ok(false),
            Err(error) => Err(error.within(format_args!("instance {}", self.data.instances()[at].name))),
            Ok(_) => Ok(true),
        }
    }
}

impl<R: Rule> Gradient for (Oracle, R) {
    fn differentiate(&mut self, batch: &[usize], values: &mut [Vec<f64>]) -> Result<()> {
        let (oracle, rule) = self;
        for (&at, values) in batch.iter().zip(&*values).take(if oracle.ranks { batch.len() } else { 0 }) {
            let decided = oracle.decide(at, 0, values);
            oracle.has_decision(at, decided)?;
        }
        for (&at, values) in batch.iter().zip(values) {
            let (instance, position) = (oracle.data.instances()[at].clone(), oracle.data.layout().parameters()[0]);
            let result = rule(oracle, at, &instance.truth[position], values);
            if !oracle.has_decision(at, result)? {
                values.fill(0.0);
            }
        }
        Ok(())
    }

    fn end_epoch(&mut self) -> Step {
        let Oracle { pool, picks, records, calls, lookups, inferences, .. } = &mut self.0;
        if let Some(Pool { epoch, .. }) = pool {
            let row =
                |((call, solution), count): ((usize, _), _)| Picks { solution, epoch: *epoch, call: call + 1, count };
            records.picks.extend(std::mem::take(picks).into_iter().map(row));
            *epoch += 1;
        }
        let [solver_calls, lookups, inferences] = [calls, lookups, inferences].map(|count| Some(std::mem::take(count)));
        Step { solver_calls, lookups, inferences, ..Step::default() }
    }

    fn into_records(self: Box<Self>, model: &LinearModel) -> Result<Option<CacheRecords>> {
        let Oracle { data, targets, records, settings, pool, .. } = self.0;
        let Some(Pool { solutions, .. }) = pool.filter(|_| settings.keeps_records()) else { return Ok(None) };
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
            .map(|element| ElementShare { truly: share(&targets, element), predicted: share(&decided, element) });
        Ok(Some(CacheRecords { elements: elements.collect(), solutions, ..records }))
    }
}
