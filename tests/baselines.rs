//! The gradient methods, the solution cache and the regressors.

mod common;

use std::sync::Mutex;

use branchlearn::data::Predictor;
use branchlearn::ndarray::{Array2, array};
use branchlearn::problems::knapsack::Knapsack;
use branchlearn::train::{Agreement, Run};
use branchlearn::*;
use common::program::{Folder, column, numbers};
use rand::{RngExt, SeedableRng};

/// Knapsacks of twelve items whose values are unknown, one for each capacity.
fn knapsacks(capacities: &[f64]) -> Dataset {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let weights: Vec<f64> = (0..12).map(|item| [3.0, 5.0, 7.0][item % 3]).collect();
    let instance = |(name, &capacity): (usize, &f64)| {
        let features = Array2::from_shape_fn((12, 2), |(item, _)| random.random_range(0.0..2.0) + item as f64 / 12.0);
        let values = features
            .rows()
            .into_iter()
            .zip(&weights)
            .map(|(x, weight)| weight * (x[0] * x[0] + random.random_range(0.0..1.0)));
        Instance::new(name, vec![values.collect(), weights.clone(), vec![capacity]], vec![features])
    };
    Dataset::new(
        &Task::new(Knapsack),
        vec![Predicted::new("value", ["a", "b"])],
        capacities.iter().enumerate().map(instance).collect(),
    )
    .unwrap()
}

fn explicit(method: Method) -> Training {
    let adam = Training::of(method).with("epochs", 5).with("learning_rate", 0.3).with("batch", 8);
    adam.with("lambda", 0.5).with("records", true)
}

fn coefficients(trained: &Trained) -> &[f64] {
    trained.model.linear().unwrap().coefficients()
}

#[test]
fn always_solving_is_the_same_as_having_no_cache() {
    let data = knapsacks(&[20.0; 40]);
    for (method, calls) in [(Method::Spo, 200), (Method::Blackbox, 400)] {
        let without = train(&data, &explicit(method).with("records", false)).unwrap();
        let with = train(&data, &explicit(method).with("p_solve", 1.0).with("cache", "filter")).unwrap();
        assert_eq!(coefficients(&with), coefficients(&without));
        assert_eq!(with.effort.unwrap().solver_calls, calls);
        assert_eq!(with.records.unwrap().picks.iter().map(|picks| picks.count).sum::<u64>(), calls);
    }
}

#[test]
fn never_solving_calls_the_solver_for_the_true_optima_alone() {
    static CALLS: Mutex<usize> = Mutex::new(0);
    let positive = |values: &[f64], _: &Parameters| {
        *CALLS.lock().unwrap() += 1;
        Ok(values.iter().map(|&value| f64::from(value > 0.0)).collect())
    };
    let task = Task::new(Linear::new(
        Schema::new(Sense::Maximize, Table::new("item"), [Parameter::new("value", Role::Linear)]),
        positive,
    ));
    let instances = (0..10)
        .map(|day| Instance::new(day, vec![vec![f64::from(day) - 4.5, 1.0]], vec![array![[f64::from(day)], [5.0]]]));
    let data = Dataset::new(&task, vec![Predicted::new("value", ["a"])], instances.collect()).unwrap();
    for method in [Method::Spo, Method::Blackbox] {
        *CALLS.lock().unwrap() = 0;
        let trained = train(&data, &explicit(method).with("p_solve", 0.0).with("records", false)).unwrap();
        assert_eq!((*CALLS.lock().unwrap(), trained.effort.unwrap().solver_calls), (10, 0));
    }
}

#[test]
fn a_share_of_the_calls_goes_to_the_solver() {
    let trained = train(&knapsacks(&[20.0; 200]), &explicit(Method::Spo).with("p_solve", 0.25)).unwrap();
    assert!((200..300).contains(&trained.effort.unwrap().solver_calls));
    assert!(trained.history[1..].iter().all(|epoch| epoch.solver_calls.unwrap() + epoch.lookups.unwrap() == 200));
}

#[test]
fn cached_solutions_stay_in_their_feasible_region() {
    // With predictions this high, a solution of the large knapsack would always be picked if it could be.
    let data = knapsacks(&[[6.0, 50.0]; 10].concat());
    let run = Run::on(&data).starting_from(Some(LinearModel::from_fn(data.layout(), |_| 100.0)));
    let records = explicit(Method::Spo).with("p_solve", 0.1).run(run).unwrap().records.unwrap();
    let picks_in = |region: usize| {
        records
            .picks
            .iter()
            .filter(|picks| records.solutions[picks.solution].region == region)
            .map(|picks| picks.count)
            .sum::<u64>()
    };
    assert_eq!([picks_in(0), picks_in(1)], [50, 50]);
    let weight = |entries: &[(usize, f64)]| entries.iter().map(|(item, _)| [3.0, 5.0, 7.0][item % 3]).sum::<f64>();
    assert!(records.solutions.iter().all(|solution| weight(&solution.entries) <= [6.0, 50.0][solution.region]));
}

#[test]
fn each_start_holds_what_it_should() {
    let data = knapsacks(&[20.0; 40]);
    let start = |cache: &str, filter: Option<Vec<u8>>| {
        let settings = filter.into_iter().fold(explicit(Method::Spo), |settings, mask| settings.with("filter", mask));
        let records = train(&data, &settings.with("p_solve", 0.0).with("cache", cache)).unwrap().records.unwrap();
        let items = records.solutions.iter().map(|solution| solution.entries.iter().map(|entry| entry.0).collect());
        (items.collect::<Vec<Vec<usize>>>(), records.elements)
    };
    let (targets, shares) = start("targets", None);
    assert!(targets.len() > 10 && !targets.contains(&vec![]));
    assert_eq!(start("targets-and-empty", None).0, [targets, vec![vec![]]].concat());
    assert_eq!(start("empty", None).0, [[0; 0]]);
    let mask = start("filter", None).0.remove(1);
    let left_out = (0..12).filter(|item| !mask.contains(item));
    assert!(
        mask.len() == 8
            && left_out.into_iter().all(|out| mask.iter().all(|&kept| shares[out].truly <= shares[kept].truly))
    );
    assert_eq!(start("filter", Some([[0; 10].as_slice(), &[1; 2]].concat())).0[1], [10, 11]);
}

#[test]
fn inference_changes_the_work_and_not_the_model() {
    let data = knapsacks(&[40.0; 40]);
    for method in [Method::Spo, Method::Blackbox] {
        let [plain, inferring] =
            [false, true].map(|inference| train(&data, &explicit(method).with("inference", inference)).unwrap());
        let inferences: u64 = inferring.history.iter().filter_map(|epoch| epoch.inferences).sum();
        assert_eq!(coefficients(&plain), coefficients(&inferring));
        assert!(
            inferences > 0 && inferences + inferring.effort.unwrap().solver_calls == plain.effort.unwrap().solver_calls
        );
    }
}

#[test]
fn cosine_sampling_follows_its_threshold_and_transfers_by_weight() {
    let data = knapsacks(&[20.0; 40]);
    let run = |threshold: f64, audit: bool| {
        train(&data, &explicit(Method::Blackbox).with("cosine", threshold).with("audit", audit).with("start", "ridge"))
            .unwrap()
    };
    assert_eq!(run(0.0, false).effort.unwrap().solver_calls, 0);
    let audited = run(0.9, true);
    assert_eq!(coefficients(&audited), coefficients(&run(0.9, false)));
    let lookups = audited.records.unwrap().lookups;
    assert_eq!(lookups.len() as u64 + audited.effort.unwrap().solver_calls, 400);
    assert!(lookups.iter().all(|lookup| lookup.similarity >= 0.9));
    // With the right count of each weight, the highest values are the optimum.
    assert!(lookups.iter().any(|lookup| lookup.agreement == Agreement::Same));
    assert!(lookups.iter().all(|lookup| lookup.agreement != Agreement::SameWeights));
}

#[test]
fn the_records_are_written_as_csv() {
    let folder = Folder::generated("knapsack --thesis --size 12 --instances 20");
    let settings =
        "--set train.learning_rate=0.7 --set train.lambda=1e-4 --set train.p_solve=0.2 --set train.audit=true";
    let trained = folder.json(&format!(
        "train problem.toml --method blackbox --set train.epochs=3 {settings} --records cache --history epochs.csv"
    ));
    let epochs = folder.read("epochs.csv");
    let total =
        |heading: &str| column(&epochs, heading)[1..].iter().map(|cell| cell.parse::<f64>().unwrap()).sum::<f64>();
    assert_eq!(
        (total("solver_calls"), trained["epochs"].as_u64()),
        (trained["solver_calls"].as_f64().unwrap(), Some(3))
    );
    assert_eq!(numbers(&epochs, "test_regret")[3], trained["test_regret"]);
    assert_eq!(numbers(&folder.read("cache/lookups.csv"), "similarity").len() as f64, total("lookups"));
    assert_eq!(numbers(&folder.read("cache/picks.csv"), "picks").iter().sum::<f64>(), 120.0);
    assert_eq!(numbers(&folder.read("cache/elements.csv"), "true_share").len(), 12);
    assert_eq!(numbers(&folder.read("cache/solutions.csv"), "epoch")[0], 0.0);
}

#[test]
fn defaults_keep_the_best_validation_epoch_at_any_scale() {
    let folder = Folder::generated("shortest-path --size 3 --degree 6 --instances 60 --valid-instances 30");
    let raw = Folder::generated("shortest-path --size 3 --degree 6 --instances 60 --valid-instances 30 --unnormalized");
    for method in ["spo", "blackbox --set train.loss=hamming", "sfge"] {
        let trained = folder.json(&format!("train problem.toml --method {method} --history epochs.csv"));
        assert_eq!(
            numbers(&folder.read("epochs.csv"), "valid_regret").into_iter().reduce(f64::min),
            trained["valid_regret"].as_f64()
        );
        let scaled = raw.number(&format!("train problem.toml --method {method}"), "valid_regret") / 3.5_f64.powi(6);
        assert!(scaled <= 1.0001 * trained["ridge"]["valid_regret"].as_f64().unwrap(), "{method}");
    }
}

#[test]
fn a_method_that_does_not_apply_says_why_and_which_do() {
    Folder::new().refuses(
        "train ~/problems/knapsack-weights.toml --method spo",
        &["`weight` is in the constraints", "bl-c", "sfge"],
    );
    Folder::new().refuses("train ~/problems/flow-shop.toml --method blackbox", &["not linear"]);
    Folder::new().refuses("train ~/problems/max-flow.toml --method intopt-c --set correction=reroute", &["`scale`"]);
    Folder::new()
        .refuses("train ~/problems/min-cost-flow.toml --method blackbox --set train.loss=hamming", &["0 or 1"]);
    Folder::new()
        .refuses("train ~/problems/shortest-path.toml --method spo --set train.cosine=0.9", &["knapsacks only"]);
    Folder::generated("max-flow --size 900 --instances 2")
        .refuses("train problem.toml --method intopt-c", &["limit of 20000 paths"]);
}

#[test]
fn regressors_learn_what_a_line_cannot() {
    let instance = |day: usize| {
        let x = Array2::from_shape_fn((10, 1), |(item, _)| ((day * 10 + item) * 37 % 401) as f64 / 100.0 - 2.0);
        Instance::new(day, vec![x.iter().map(|x| 10.0 * x * x).collect(), vec![1.0; 10], vec![3.0]], vec![x])
    };
    let all = Dataset::new(&Task::new(Knapsack), vec![Predicted::new("value", ["x"])], (0..40).map(instance).collect())
        .unwrap();
    let error = |method| {
        let model = train(&all.subset(0..30), &Training::of(method)).unwrap().model;
        let errors = all.instances()[30..]
            .iter()
            .flat_map(|day| model.predict(0, &day.features[0]).unwrap().into_iter().zip(day.truth[0].clone()));
        errors.map(|(predicted, truth)| (predicted - truth).abs()).sum::<f64>() / 100.0
    };
    for method in [Method::Knn, Method::Cart, Method::Forest, Method::Mlp] {
        assert!(error(method) < 0.5, "{method}: {}", error(method));
    }
    assert!(error(Method::Ridge) > 8.0 && error(Method::Constant) > 8.0);
}

#[test]
fn ridge_matches_its_closed_form_and_mse_approaches_it() {
    // With x standardized, the slope is Σxy / (n + strength).
    let instance =
        |x: f64| Instance::new(x, vec![vec![5.0 + 3.0 * x], vec![1.0], vec![1.0]], vec![array![[10.0 + 2.0 * x]]]);
    let data = Dataset::new(
        &Task::new(Knapsack),
        vec![Predicted::new("value", ["x"])],
        [-1.0, 1.0, -1.0, 1.0].map(instance).to_vec(),
    )
    .unwrap();
    let fit = |settings: Training| coefficients(&train(&data, &settings).unwrap()).to_vec();
    let near = |got: Vec<f64>, expected: [f64; 2], tolerance: f64| {
        assert!(got.iter().zip(expected).all(|(a, b)| (a - b).abs() < tolerance), "{got:?}")
    };
    near(fit(Training::of(Method::Ridge).with("strength", 2.0)), [1.0, -5.0], 1e-12);
    near(fit(Training::of(Method::Mse).with("epochs", 2000).with("learning_rate", 0.05)), [1.5, -10.0], 1e-4);
    near(fit(Training::of(Method::Constant)), [0.0, 5.0], 1e-12);
}
