//! From settings to a trained model: the one entry to all methods.

use std::time::Instant;

use itertools::Itertools;
use toml::{Table, Value};

use super::ridge::constant;
use super::run::Report;
use super::{CacheRecords, Effort, Method, Run, Search, Step, StopReason, ranges};
use crate::data::Dataset;
use crate::error::{Error, ErrorKind, Result};
use crate::keyed;
use crate::message::unknown;
use crate::model::{LinearModel, Model};

/// A method and its settings: the `[train]` table of a problem file. What is not given has a default or is chosen on
/// the data.
#[derive(Clone, Debug)]
pub struct Training {
    /// The method.
    pub method: Method,
    /// The seed of all random choices.
    pub seed: u64,
    /// Seconds after which training stops with the best model so far.
    pub time_limit: Option<f64>,
    settings: Table,
    /// The keys that were asked of this run in particular, so that the user should hear if it has no use for them.
    pub(crate) asked: Vec<String>,
}

impl Default for Training {
    fn default() -> Self {
        Self::of(Method::ALL[0])
    }
}

/// What training gives.
#[derive(Clone)]
#[non_exhaustive]
pub struct Trained {
    /// The model.
    pub model: Model,
    /// The model that the method started from, if it is one that improves on a start.
    pub start: Option<LinearModel>,
    /// Whether training ended before its first step, so that the model is only the start.
    pub only_start: bool,
    /// The settings that the method used, with those that it chose filled in. They give the same model again.
    pub settings: Training,
    /// The steps that led to the model.
    pub history: Vec<Step>,
    /// Why training ended.
    pub stop_reason: StopReason,
    /// How long it took.
    pub seconds: f64,
    /// A gradient method's epochs and solver calls.
    pub effort: Option<Effort>,
    /// What the user should know of how it went.
    pub warnings: Vec<String>,
    #[doc(hidden)]
    pub records: Option<CacheRecords>,
    #[doc(hidden)]
    pub starts_at_ridge: bool,
    pub(crate) margin: Option<LinearModel>,
    pub(crate) search: Option<Search>,
}

/// Trains on `data` by the method of `settings`. [`Training::run`] also takes validation data, a start or a hook.
pub fn train(data: &Dataset, settings: &Training) -> Result<Trained> {
    settings.run(Run::on(data))
}

impl Training {
    const COMMON: [&str; 3] = ["method", "seed", "time_limit"];

    /// `method` with its defaults.
    pub fn of(method: Method) -> Self {
        Self { method, seed: 0, time_limit: None, settings: Table::new(), asked: Vec::new() }
    }

    /// With `value` for the method's setting `key`.
    pub fn with(mut self, key: &str, value: impl Into<Value>) -> Self {
        self.settings.insert(key.to_owned(), value.into());
        self.asked.push(key.to_owned());
        self
    }

    /// The value of the method's setting `key`, if it has one.
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.settings.get(key)
    }

    /// The `[train]` table with these settings, but for those that are another method's.
    pub fn table(&self) -> Table {
        let common =
            [Some(self.method.name().into()), Some((self.seed as i64).into()), self.time_limit.map(Value::from)];
        let common = Self::COMMON.into_iter().zip(common).filter_map(|(key, value)| Some((key.to_owned(), value?)));
        common.chain(self.settings.clone().into_iter().filter(|(key, _)| self.method.takes(key))).collect()
    }

    /// The keys that a `[train]` table may have, given these `methods`.
    pub(crate) fn keys(methods: &[Method]) -> Vec<String> {
        Self::COMMON
            .map(String::from)
            .into_iter()
            .chain(methods.iter().flat_map(|method| (method.keys)()))
            .unique()
            .collect()
    }

    /// Reads a `[train]` table, which names one of `methods` and may have settings for the others too.
    pub(crate) fn read(mut settings: Table, methods: &[Method]) -> Result<Self> {
        let mut take = |key: &str| settings.remove(key).map(|value| (key.to_owned(), value));
        #[derive(serde::Deserialize)]
        struct Common {
            method: Option<String>,
            seed: Option<u64>,
            time_limit: Option<f64>,
        }
        let Common { method, seed, time_limit } =
            keyed::read(Self::COMMON.into_iter().filter_map(&mut take).collect::<Table>())?;
        let name = method.as_deref().unwrap_or(Method::ALL[0].name());
        let unnamed = || Error::setting("method", unknown("method", name, methods.iter().map(|method| method.name())));
        let method = *methods.iter().find(|method| method.name() == name).ok_or_else(unnamed)?;
        for (key, value) in settings.iter().filter(|(key, _)| !method.takes(key)) {
            let owner = methods.iter().find(|other| other.takes(key));
            let owner = owner.ok_or_else(|| Error::setting(key, unknown("key", key, Self::keys(methods))))?;
            (owner.check)(&Table::from_iter([(key.clone(), value.clone())]))?;
        }
        (method.check)(&settings).and(ranges::non_negative("time_limit", time_limit))?;
        Ok(Self { method, seed: seed.unwrap_or(0), time_limit, settings, asked: Vec::new() })
    }

    /// The warning that `who` has no use for those of `keys` that are not `used`.
    pub(crate) fn unused<'a>(
        who: &str,
        keys: impl Iterator<Item = &'a str>,
        used: impl Fn(&str) -> bool,
    ) -> Option<String> {
        let unused = keys.sorted().dedup().filter(|key| !Self::COMMON.contains(key) && !used(key));
        let unused = unused.map(|key| format!("`{key}`")).join(", ");
        (!unused.is_empty()).then(|| format!("{who} does not use {unused}"))
    }

    /// Fails unless the method can train on `data`, from `init` if that is given.
    pub(crate) fn check(&self, data: &Dataset, init: Option<&LinearModel>) -> Result<()> {
        let method = self.method;
        ranges::non_negative("train.time_limit", self.time_limit)?;
        if let Some(reason) = (method.obstacle)(data) {
            let able = Method::ALL.iter().filter(|other| (other.obstacle)(data).is_none()).join(", ");
            let message = format!("{method} cannot train this problem: {reason}. These can: {able}");
            return Err(Error::new(ErrorKind::Unsuited, message));
        }
        let (Some(init), layout) = (init, data.layout()) else { return Ok(()) };
        if !method.takes_start {
            return Err(Error::input(format!("{method} does not start from a model; leave the initial model out")));
        }
        if init.layout() != layout {
            return Err(Error::input("the initial model has other features than the data"));
        }
        let free = layout.free();
        let is_stuck = |index: &usize| init.coefficients()[*index] != 0.0 && free.binary_search(index).is_err();
        (0..layout.coefficient_count()).find(is_stuck).map_or(Ok(()), |index| {
            let cause = format!("{} is not zero, and the problem has intercept = false", layout.name(index));
            Err(Error::input(format!("the initial model does not match the problem: {cause}")))
        })
    }

    /// Makes `run` by this method.
    pub fn run(&self, mut run: Run<'_>) -> Result<Trained> {
        let (started, method, mut settings) = (Instant::now(), self.method, self.clone());
        self.check(&run.data, run.init.as_ref())?;
        let budget = run.data.budget().limited_to(self.time_limit);
        let strict = run.data.under(&budget);
        (run.data, run.valid, run.seed) =
            (strict.lenient(), run.valid.map(|valid| valid.under(&budget).lenient()), self.seed);

        let result = (method.train)(&mut settings.settings, &mut run);
        let Report { mut start, starts_at_ridge, margin, latest, history, stop_reason, search, effort, records } =
            run.report;
        let (model, stop_reason) = match result {
            Ok(model) => (model, stop_reason.unwrap_or(StopReason::Finished)),
            Err(error) => {
                let reason = StopReason::from_error(error)?;
                let fallback =
                    || start.get_or_insert_with(|| run.init.unwrap_or_else(|| constant(&run.data))).clone().into();
                (latest.unwrap_or_else(fallback), reason)
            }
        };
        if model.head().is_ok_and(|model| !model.coefficients().iter().all(|coefficient| coefficient.is_finite())) {
            return Err(Error::input(
                "a coefficient overflowed; the features and parameters are on scales too far apart",
            ));
        }
        let failure = run.data.task().was_lenient().then(|| strict.evaluate(&model).err()).flatten();
        if let Some(error) = failure.filter(|error| !error.is_stop()) {
            return Err(error.within(format_args!("{method} found no model that works for all the training data")));
        }

        let had_no_round = history.len() <= 1 && effort.is_none_or(|effort| effort.epochs == 0);
        let had_none_allowed = had_no_round && matches!(stop_reason, StopReason::PassLimit | StopReason::EpochLimit);
        let only_start = start.is_some()
            && model.linear().ok() == start.as_ref()
            && (stop_reason.is_cut_short() || had_none_allowed);
        let skipped: usize = history.iter().filter_map(|step| step.skipped).sum();
        let warnings = [
            Self::unused(method.name(), self.asked.iter().map(String::as_str), |key| settings.get(key).is_some()),
            only_start.then(|| format!("{method} ended before its first step, so the model is only its start")),
            (skipped > 0).then(|| format!("{method} skipped {skipped} search(es) that were past a limit; on a knapsack, rounding the weights helps")),
        ];
        let (warnings, seconds) = (warnings.into_iter().flatten().collect(), started.elapsed().as_secs_f64());
        settings.asked.clear();
        Ok(Trained {
            model,
            start,
            only_start,
            settings,
            history,
            stop_reason,
            seconds,
            effort,
            warnings,
            records,
            starts_at_ridge,
            margin,
            search,
        })
    }
}
