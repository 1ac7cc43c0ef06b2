//! The gradients against worked cases and finite differences.

use ndarray::{Array2, array};
use rand::{RngExt, SeedableRng};

use super::blackbox::{Blackbox, BlackboxLoss};
use super::caching::Caching;
use super::mse::Mse;
use super::pool::Pool;
use super::spo::Spo;
use super::standardized::Standardized;
use super::surrogate::{Basis, Surrogate};
use crate::data::{Dataset, Features, Instance, Predicted};
use crate::problem::{Linear, Parameter, Parameters, Role, Schema, Sense, Table, Task, dot};

/// Pick one of the elements.
fn pick_one(sense: Sense, predicted: Predicted, instances: Vec<Instance>) -> Basis {
    let solver = move |values: &[f64], _: &Parameters| {
        let best = (0..values.len()).min_by(|&a, &b| (sense.sign() * values[a]).total_cmp(&(sense.sign() * values[b])));
        Ok((0..values.len()).map(|element| f64::from(Some(element) == best)).collect())
    };
    let mut schema = Schema::new(sense, Table::new("item"), [Parameter::new("y", Role::Linear)]);
    schema.binary = true;
    let task = Task::new(Linear::new(schema, solver));
    let data = Dataset::new(&task, vec![predicted], instances).unwrap();
    Basis::of::<Spo>(&data, &[1.0], 0).unwrap()
}

#[test]
fn blackbox_matches_worked_cases_in_both_senses() {
    // The truth favours element 0, and the prediction element 1, by 1. Each push must be larger than that.
    for (sense, truth, predicted) in
        [(Sense::Minimize, [1.0, 3.0], [5.0, 4.0]), (Sense::Maximize, [3.0, 1.0], [4.0, 5.0])]
    {
        let instance = Instance::new(0, vec![truth.to_vec()], vec![array![[0.0], [1.0]]]);
        let basis = pick_one(sense, Predicted::new("y", ["x"]), vec![instance]);
        for loss in [BlackboxLoss::Regret, BlackboxLoss::Hamming] {
            for (lambda, size) in [(2.0, 0.5), (0.4, 0.0)] {
                let (mut values, blackbox) =
                    ([predicted.to_vec()], Blackbox { lambda: Some(lambda), loss: Some(loss), ..Blackbox::default() });
                blackbox.gradient(&basis).unwrap().0.differentiate(&[0], &mut values).unwrap();
                assert_eq!(values[0], [sense.sign() * size, -sense.sign() * size], "{sense:?} {loss:?} {lambda}");
            }
        }
    }
}

#[test]
fn mse_and_spo_match_finite_differences_in_the_weights() {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    for (sense, form, spo) in itertools::iproduct!([Sense::Minimize, Sense::Maximize], 0..3, [false, true]) {
        let instance = |name: usize| {
            let features = Features::new(Array2::from_shape_fn((3, 2), |_| random.random_range(0.0..9.0)));
            let features = vec![if form == 2 { features.owned_by(vec![2, 0, 1]) } else { features }];
            Instance {
                name: name.to_string(),
                truth: vec![(0..3).map(|_| random.random_range(0.0..3.0)).collect()],
                features,
            }
        };
        let predicted = Predicted::new("y", ["a", "b"]);
        let basis = pick_one(
            sense,
            if form == 0 { predicted } else { predicted.per_element(0..3) },
            (0..4).map(instance).collect(),
        );
        let (Basis { data, targets, .. }, features) = (&basis, Standardized::new(&basis.data, &[2.0]));
        let weights: Vec<f64> = features.fan_ins().map(|_| random.random_range(-1.0..1.0)).collect();

        let loss = |weights: &[f64]| {
            let (instance, sign) = (&data.instances()[1], sense.sign());
            let predictions: Vec<f64> = features.model(weights).predictions(0, &instance.features[0]).collect();
            let pairs = predictions.iter().zip(&instance.truth[0]);
            let shifted: Vec<f64> = pairs.clone().map(|(predicted, truth)| sign * (2.0 * predicted - truth)).collect();
            let spo_plus = dot(&shifted, &targets[1].amounts) - shifted.iter().copied().fold(f64::INFINITY, f64::min);
            if spo { spo_plus } else { pairs.map(|(predicted, truth)| (predicted - truth).powi(2)).sum() }
        };
        let (mut values, mut gradient) = ([Vec::new()], vec![0.0; weights.len()]);
        features.predict(&weights, 1, &mut values[0]);
        match spo {
            true => Spo::default().gradient(&basis).unwrap().0.differentiate(&[1], &mut values).unwrap(),
            false => Mse {}.gradient(&basis).unwrap().0.differentiate(&[1], &mut values).unwrap(),
        }
        features.accumulate(1, &values[0], &mut gradient);
        for (index, slope) in gradient.into_iter().enumerate() {
            let [above, below] = [1e-6, -1e-6].map(|step| {
                let mut moved = weights.clone();
                moved[index] += step;
                loss(&moved)
            });
            assert!((slope - (above - below) / 2e-6).abs() < 1e-6, "{sense:?}, form {form}, spo {spo}, weight {index}");
        }
    }
}

#[test]
fn many_cached_selections_are_summed_as_one_by_one() {
    let (mut random, elements) = (rand_chacha::ChaCha8Rng::seed_from_u64(0), 21);
    let instance = Instance::new(0, vec![vec![1.0; elements]], vec![Array2::zeros((elements, 1))]);
    let basis = pick_one(Sense::Minimize, Predicted::new("y", ["x"]), vec![instance]);
    let mut pool = Pool::new(&basis, &Caching::default()).unwrap();
    for _ in 0..600 {
        pool.store(0, &(0..elements).map(|_| f64::from(random.random::<bool>())).collect(), 0.0, None);
    }
    let (first, solutions) = (3, &pool.serving(0)[3..]);
    let weights: Vec<f64> = solutions.iter().map(|_| random.random_range(-0.2..1.0_f64).max(0.0)).collect();
    let (mut sums, mut expected) = (vec![1.0; elements], vec![1.0; elements]);
    pool.add_all(&mut sums, 0, first, &weights);
    for (&solution, weight) in solutions.iter().zip(&weights) {
        pool.solutions[solution].entries.iter().for_each(|&(element, amount)| expected[element] += weight * amount);
    }
    assert!(sums.iter().zip(&expected).all(|(own, expected)| (own - expected).abs() < 1e-9), "{sums:?} {expected:?}");
}
