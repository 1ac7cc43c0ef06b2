//! Problems from outside the crate, and what becomes of those that break their contract.

use std::error::Error as _;
use std::sync::atomic::{AtomicUsize, Ordering};

use branchlearn::exact::landscape;
use branchlearn::model::ModelLine;
use branchlearn::ndarray::Array2;
use branchlearn::piecewise::argmin;
use branchlearn::problem::{NoPenalty, indicator, total};
use branchlearn::problems::knapsack::{Best, Knapsack};
use branchlearn::*;
use rand::{RngExt, SeedableRng};

fn schema() -> Schema {
    Schema::new(Sense::Minimize, Table::new("offer"), [Parameter::new("price", Role::Linear)]).binary()
}

fn dataset(task: &Task, name: &str, truth: impl Fn(Vec<f64>) -> Vec<Vec<f64>>) -> Result<Dataset> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let instance = |name: usize| {
        let features = Array2::from_shape_fn((5, 2), |_| random.random_range(0.0..2.0));
        let prices = features.rows().into_iter().map(|x| x[0] * x[0] + x[1] + random.random_range(0.0..1.0)).collect();
        Instance::new(name, truth(prices), vec![features])
    };
    Dataset::new(task, vec![Predicted::new(name, ["a", "b"])], (0..30).map(instance).collect())
}

fn offers(problem: impl Problem) -> Result<Dataset> {
    dataset(&Task::new(problem), "price", |prices| vec![prices])
}

fn cheapest(prices: &[f64]) -> Vec<f64> {
    let best = (0..prices.len()).min_by(|&a, &b| prices[a].total_cmp(&prices[b]));
    (0..prices.len()).map(|offer| f64::from(Some(offer) == best)).collect()
}

fn failure(data: Result<Dataset>) -> Error {
    data.and_then(|data| train(&data, &Training::of(Method::BlC))).err().expect("training fails")
}

/// Takes the cheapest offer. A cheat looks at estimates alone.
struct Cheapest {
    cheats: bool,
}

impl Problem for Cheapest {
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        schema()
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        let prices = parameters[0].iter().map(|&price| if self.cheats { price.estimate().into() } else { price });
        Ok(argmin(prices).into_iter().map(|(offer, _)| offer).collect())
    }

    fn objective<N: Number>(&self, chosen: &Vec<usize>, truth: &Parameters) -> N {
        total(chosen, &truth[0])
    }

    fn amounts<N: Number>(&self, chosen: &Vec<usize>, offers: usize) -> Vec<N> {
        indicator(chosen, offers)
    }
}

#[test]
fn both_ways_train_alike_by_every_method_that_applies() {
    let traced = offers(Cheapest { cheats: false }).unwrap();
    let solved = offers(Linear::new(schema(), |prices: &[f64], _: &Parameters| Ok(cheapest(prices)))).unwrap();
    let ridge = traced.evaluate(&train(&traced, &Training::of(Method::Ridge)).unwrap().model).unwrap().mean_regret;
    for method in
        [Method::BlC, Method::Bl, Method::BlS, Method::Spo, Method::Blackbox, Method::Sfge, Method::Mse, Method::Knn]
    {
        let [a, b] = [&traced, &solved]
            .map(|data| data.evaluate(&train(data, &Training::of(method)).unwrap().model).unwrap().mean_regret);
        assert!((a - b).abs() < 1e-9, "{method}: {a} and {b}");
        assert!(a <= ridge || ![Method::BlC, Method::Bl].contains(&method), "{method}: {a} and {ridge}");
    }
}

#[test]
fn the_public_check_tells_an_exact_problem_from_one_that_is_not() {
    let check = |cheats: bool| {
        let data = offers(Cheapest { cheats }).unwrap();
        check_exactness(&data, &LinearModel::from_fn(data.layout(), |_| 1.0), 0)
    };
    check(false).unwrap();
    assert!(check(true).unwrap_err().to_string().contains("plain evaluation gives"));
}

#[test]
fn a_solver_that_is_not_optimal_is_an_error() {
    let calls = AtomicUsize::new(0);
    let fickle = move |prices: &[f64], _: &Parameters| {
        let pick = calls.fetch_add(1, Ordering::Relaxed) % 7 % 5;
        Ok((0..prices.len()).map(|offer| f64::from(offer == pick)).collect())
    };
    let dearest = |prices: &[f64], _: &Parameters| Ok(cheapest(&prices.iter().map(|price| -price).collect::<Vec<_>>()));
    let wrong_when_negative =
        |prices: &[f64], _: &Parameters| Ok(cheapest(&prices.iter().map(|price| price.abs()).collect::<Vec<_>>()));
    for data in [
        offers(Linear::new(schema(), fickle)),
        offers(Linear::new(schema(), dearest)),
        offers(Linear::new(schema(), wrong_when_negative)),
    ] {
        let error = failure(data);
        assert!(error.kind() == ErrorKind::Solver && error.to_string().contains("not optimal"), "{error}");
    }
}

#[test]
fn a_solver_with_endless_answers_is_asked_only_until_they_differ_by_rounding() {
    // The unit ball has a new optimum for every cost.
    let ball = |prices: &[f64], _: &Parameters| {
        let length = prices.iter().map(|price| price * price).sum::<f64>().sqrt().max(1e-300);
        Ok(prices.iter().map(|price| -price / length).collect())
    };
    let data = offers(Linear::new(schema(), ball)).unwrap().subset([0]);
    let line = ModelLine::coordinate(&LinearModel::from_fn(data.layout(), |_| 1.0), 0);
    let landscape = landscape(&data, &line, Loss::PostHoc).unwrap();
    assert!((landscape.means_at(&[1.0])[0] - landscape.current.loss).abs() < 1e-4);
}

#[test]
fn a_malformed_answer_is_an_error_and_a_failure_keeps_its_source() {
    let short = failure(offers(Linear::new(schema(), |_: &[f64], _: &Parameters| Ok(vec![1.0]))));
    assert!(short.to_string().contains("1 amounts for 5 elements"), "{short}");
    let failed =
        failure(offers(Linear::new(schema(), |_: &[f64], _: &Parameters| Err(Error::solver(std::fmt::Error)))));
    assert!(failed.source().unwrap().is::<std::fmt::Error>());
}

struct Idle;

impl Correction<Knapsack> for Idle {
    fn correct<N: Number>(
        &self,
        _: &Knapsack,
        chosen: &Vec<usize>,
        _: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        Ok(Repair::Replaced { decision: chosen.clone(), changed: Vec::new() })
    }
}

struct Squared(f64);

impl Penalty for Squared {
    fn charge(&self, removed: &[usize], _: &Parameters) -> f64 {
        self.0 * removed.len().pow(2) as f64
    }
}

fn vans(task: Task) -> Result<Dataset> {
    dataset(&task, "weight", |weights| vec![vec![3.0, 4.0, 5.0, 6.0, 7.0], weights, vec![6.0]])
}

#[test]
fn corrections_and_penalties_are_held_to_their_contracts() {
    assert!(
        failure(vans(Task::corrected(Knapsack, Idle, NoPenalty))).to_string().contains("left a decision infeasible")
    );
    assert!(failure(vans(Task::corrected(Knapsack, Best, Squared(-1.0)))).to_string().contains("not negative"));
    assert!(failure(vans(Task::new(Knapsack))).to_string().contains("needs a correction"));
}

#[test]
fn best_weighs_a_penalty_that_is_not_additive() {
    // Two small items lose less value than the large one, and cost four fines to its one.
    let truth = [vec![1.0, 1.0, 4.0], vec![1.0, 1.0, 2.0], vec![2.0]];
    let kept = |fine: f64| {
        let predicted = vec![truth[0].clone(), vec![0.0; 3], vec![2.0]];
        Task::corrected(Knapsack, Best, Squared(fine)).decide(predicted, Some(&truth)).unwrap().revealed.unwrap().0
    };
    assert_eq!((kept(0.5), kept(1.0)), (vec![0.0, 0.0, 1.0], vec![1.0, 1.0, 0.0]));
}

#[test]
fn instances_of_the_wrong_shape_are_refused() {
    let task = Task::new(Cheapest { cheats: false });
    let refusal = |truth: Vec<f64>, rows: usize| {
        let instance = Instance::new("Mon", vec![truth], vec![Array2::zeros((rows, 1))]);
        Dataset::new(&task, vec![Predicted::new("price", ["a"])], vec![instance]).err().unwrap().to_string()
    };
    assert!(refusal(vec![1.0, 2.0], 3).starts_with("instance Mon: 3 rows of features"));
    assert!(refusal(vec![1.0, f64::INFINITY], 2).contains("cannot be inf"));
}

#[test]
fn the_default_method_skips_searches_that_are_past_a_limit_and_says_so() {
    let warning = |floor: f64| {
        let solver = move |prices: &[f64], _: &Parameters| match prices.iter().all(|&price| price > floor) {
            true => Ok(cheapest(prices)),
            false => Err(Error::limit("too hard")),
        };
        train(&offers(Linear::new(schema(), solver)).unwrap(), &Training::default()).unwrap().warnings.pop()
    };
    assert_eq!(warning(f64::MIN), None);
    assert!(warning(0.0).unwrap().starts_with("bl-s skipped"));
}

/// Order as much as the predicted shelf holds.
struct Stock;

impl Problem for Stock {
    type Decision<N: Number> = Vec<N>;

    fn schema(&self) -> Schema {
        Schema::new(Sense::Maximize, Table::new("shelf"), [Parameter::new("room", Role::Constraint)])
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<N>> {
        Ok(parameters[0].clone())
    }

    fn objective<N: Number>(&self, order: &Vec<N>, _: &Parameters) -> N {
        order[0]
    }

    fn amounts<N: Number>(&self, order: &Vec<N>, _: usize) -> Vec<N> {
        order.clone()
    }

    fn feasible<N: Number>(&self, order: &Vec<N>, truth: &Parameters) -> bool {
        order.iter().zip(&truth[0]).all(|(&amount, &room)| piecewise::fits(amount, room))
    }
}

struct DivideBy(f64);

impl Correction<Stock> for DivideBy {
    fn correct<N: Number>(&self, _: &Stock, _: &Vec<N>, _: &Parameters, _: &dyn Penalty) -> Result<Repair<Vec<N>, N>> {
        Ok(Repair::Scaled { divisor: self.0.into() })
    }
}

#[test]
fn a_scaled_decision_must_be_smaller_and_fit() {
    let regret = |divisor: f64| {
        let task = Task::corrected(Stock, DivideBy(divisor), NoPenalty);
        let outcome = task.outcome(vec![vec![8.0, 8.0]], &[vec![10.0, 2.0]], 10.0, Loss::PostHoc);
        outcome.map(|outcome| outcome.regret()).map_err(|error| error.to_string())
    };
    assert_eq!(regret(4.0), Ok(8.0));
    assert!(regret(2.0).unwrap_err().contains("infeasible"));
    assert!([0.9, 0.0, f64::NAN].iter().all(|&divisor| regret(divisor).unwrap_err().contains("below 1")));
}

/// Sells what there is room for, and pays 2 for each unit that it must send back.
struct SendBack;

impl Correction<Stock> for SendBack {
    const ALWAYS: bool = true;

    fn correct<N: Number>(
        &self,
        _: &Stock,
        order: &Vec<N>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<N>, N>> {
        let kept: Vec<N> = order.iter().zip(&truth[0]).map(|(&amount, &room)| amount.min(room.into())).collect();
        Ok(Repair::Recourse { cost: N::from(1.0) + (order[0] - kept[0]) * 2.0, decision: kept })
    }
}

#[test]
fn a_second_stage_always_runs_and_its_cost_counts_in_the_optimum_too() {
    let (task, truth) = (Task::corrected(Stock, SendBack, PerElement::fixed(100.0)), [vec![10.0]]);
    assert_eq!(task.optimum(&truth).unwrap(), 9.0);
    for (order, regret, corrected) in [(7.0, 3.0, false), (10.0, 0.0, false), (14.0, 8.0, true)] {
        let outcome = task.outcome(vec![vec![order]], &truth, 9.0, Loss::PostHoc).unwrap();
        assert_eq!((outcome.regret(), outcome.corrected), (regret, corrected));
    }
    let data = dataset(&task, "room", |rooms| vec![rooms]).unwrap();
    let model = train(&data, &Training::of(Method::Ridge)).unwrap().model;
    check_exactness(&data, model.linear().unwrap(), 0).unwrap();
}

/// [`Cheapest`], by a solver that cannot be traced.
struct Opaque;

impl Problem for Opaque {
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        schema()
    }

    fn along(&self, _: &[usize]) -> problem::Along {
        problem::Along::Points
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        assert!(!N::TRACED);
        Cheapest { cheats: false }.solve(parameters)
    }

    fn objective<N: Number>(&self, chosen: &Vec<usize>, truth: &Parameters) -> N {
        total(chosen, &truth[0])
    }

    fn amounts<N: Number>(&self, chosen: &Vec<usize>, offers: usize) -> Vec<N> {
        indicator(chosen, offers)
    }
}

#[test]
fn a_problem_that_gives_only_points_trains_as_one_that_gives_pieces() {
    let thorough = Training::default().with("frugal", false);
    let regret = |data: Dataset| data.evaluate(&train(&data, &thorough).unwrap().model).unwrap().mean_regret;
    assert_eq!(regret(offers(Opaque).unwrap()), regret(offers(Cheapest { cheats: false }).unwrap()));
    let refusal = failure(offers(Opaque));
    assert!(refusal.kind() == ErrorKind::Unsuited && refusal.to_string().contains("These can: bl-s, bl-stack, ridge"));
}

#[test]
fn a_solver_that_watches_its_budget_is_cut_short() {
    let hangs = std::sync::Arc::new(AtomicUsize::new(0));
    let flag = hangs.clone();
    let solver = move |prices: &[f64], _: &Parameters, budget: &Budget| {
        while flag.load(Ordering::Relaxed) > 0 {
            budget.check()?;
        }
        Ok(cheapest(prices))
    };
    let data = offers(Linear::cancellable(schema(), solver)).unwrap();
    hangs.store(1, Ordering::Relaxed);
    let mut settings = Training::default();
    settings.time_limit = Some(0.05);
    assert_eq!(train(&data, &settings).unwrap().stop_reason, train::StopReason::TimeLimit);
}
