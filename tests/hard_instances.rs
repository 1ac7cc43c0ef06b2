//! Knapsacks and covers that are hard for the quick solvers, against independent answers.

mod common;

use branchlearn::Problem;
use branchlearn::problems::knapsack::Knapsack;
use common::program::Folder;
use itertools::Itertools;
use rand::prelude::*;

/// A value and a weight from each of the classes of Pisinger, "Where are the hard knapsack problems?" (2005).
fn item(class: usize, random: &mut impl Rng) -> (f64, f64) {
    let (weight, other) = (f64::from(random.random_range(1..=1000)), f64::from(random.random_range(1..=1000)));
    match class {
        0 => (other, weight),
        1 => ((weight + (other / 5.0).round() - 100.0).max(1.0), weight),
        2 => (weight + 100.0, weight),
        3 => (weight, weight + 100.0),
        4 => (weight + 98.0 + other % 5.0, weight),
        5 => (weight, weight),
        6 => (2.0 * weight, 2.0 * weight),
        7 => (other, 1000.0 + weight % 20.0),
        8 => (3.0 * (weight / 3.0).ceil(), weight),
        9 => (weight + if weight % 6.0 == 0.0 { 300.0 } else { 200.0 }, weight),
        10 => ((2.0 / 3.0 * (4e6 - (weight - 2000.0).powi(2)).sqrt()).round(), weight),
        _ => (25.0, weight),
    }
}

#[test]
fn pisingers_classes_get_the_optimum_of_a_table() {
    for (class, seed) in (0..12).cartesian_product(0..6) {
        let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        let (values, weights): (Vec<f64>, Vec<f64>) =
            (0..[50, 200][seed as usize % 2]).map(|_| item(class, random)).unzip();
        let capacity = (weights.iter().sum::<f64>() * random.random_range(0.1..0.9)) as usize | 1;
        let mut best = vec![0.0_f64; capacity + 1];
        for (value, &weight) in values.iter().zip(&weights) {
            (weight as usize..=capacity)
                .rev()
                .for_each(|room| best[room] = best[room].max(best[room - weight as usize] + value));
        }
        // In hundredths too, and with some items turned round, which gives them a negative value and weight.
        let (unit, turned) = ([1.0, 0.01, 1.0][seed as usize / 2], if seed >= 4 { 10 } else { 0 });
        let signed = |numbers: &[f64]| {
            (0..).zip(numbers).map(|(at, own)| own * if at < turned { -unit } else { unit }).collect_vec()
        };
        let [gained, freed] = [&values, &weights].map(|numbers| numbers[..turned].iter().sum::<f64>());
        let parameters = [signed(&values), signed(&weights), vec![(capacity as f64 - freed) * unit]];
        if parameters[2][0] < 0.0 {
            continue;
        }
        let chosen = Knapsack.solve(&parameters).unwrap();
        assert!(Knapsack.feasible::<f64>(&chosen, &parameters), "class {class}, seed {seed}");
        let value = Knapsack.objective::<f64>(&chosen, &parameters) / unit + gained;
        assert!((value - best[capacity]).abs() < 1e-6, "class {class}, seed {seed}: {value} for {}", best[capacity]);
    }
}

#[test]
fn a_subset_sum_of_real_numbers_fills_the_knapsack() {
    let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let weights = (0..80).map(|_| random.random_range(1.0..100.0)).collect_vec();
    let parameters = [weights.clone(), weights.clone(), vec![weights.iter().step_by(2).sum()]];
    let value: f64 = Knapsack.objective::<f64>(&Knapsack.solve(&parameters).unwrap(), &parameters);
    assert!((1.0 - 1e-9..=1.0 + 1e-12).contains(&(value / parameters[2][0])), "{value}");
}

#[test]
fn a_bonus_on_each_real_weight_takes_as_many_items_as_fit() {
    let weights = (0..90).map(|item| 50.0 + 40.0 * f64::from(item).sin()).sorted_by(f64::total_cmp).collect_vec();
    let most = (0..90).rfind(|&count| weights[..count].iter().sum::<f64>() <= 1500.0).unwrap();
    for bonus in [0.1, 3.0] {
        let parameters = [weights.iter().map(|weight| weight + bonus).collect(), weights.clone(), vec![1500.0]];
        let chosen = Knapsack.solve(&parameters).unwrap();
        assert_eq!(chosen.len(), most);
        assert!((1499.99..=1500.0).contains(&chosen.iter().map(|&item| weights[item]).sum::<f64>()));
    }
}

#[test]
fn a_cover_past_the_limit_of_nodes_goes_to_the_general_solver() {
    // Triangles, of which a cover takes all but the dearest node.
    let folder = Folder::new();
    let edges = (0..1200).map(|node| format!("{node},{node},{}\n", node / 3 * 3 + (node + 1) % 3));
    let rows = (0..1200).map(|node| format!("1,{node},{0},{0}\n", 1 + (node + node / 3) % 3));
    folder.write("edges.csv", format!("edge,from,to\n{}", edges.format("")));
    folder.write("data.csv", format!("instance,node,x,cost\n{}", rows.format("")));
    folder.write(
        "problem.toml",
        "kind='vertex-cover'\ngraph='edges.csv'\ndata.train='data.csv'\npredict.cost.features=['x']",
    );
    folder.ok("train problem.toml --method ridge --out model.json");
    assert_eq!(folder.number("evaluate problem.toml --model model.json --on train", "mean_optimum"), 400.0 * 3.0);
}

#[test]
#[ignore = "needs ../shared/cases"]
fn the_shared_cases_get_their_right_values() {
    let cases = [
        ("subset-sum-refused", "data", 520_998.0),
        ("knapsack-one-big-item", "data", 512_431.0),
        ("by-the-kilo", "data", 20_000.0),
        ("by-the-kilo", "tenths", 10_000.0),
        ("by-the-kilo", "hundredths", 10_000.0),
        ("flat-fee", "data", 23_275.0),
        ("vertex-cover-100-nodes", "data", 179.0),
    ];
    for (name, data, right) in cases {
        let case = format!("~/../shared/cases/{name}");
        let command = format!("evaluate {case}/problem.toml --model {case}/model.json --data {case}/{data}.csv");
        assert!((Folder::new().number(&command, "mean_optimum") - right).abs() < 1e-6, "{name}, {data}");
    }
}

#[test]
fn ridge_on_many_features_or_levels_recovers_exact_coefficients() {
    let random = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let features = (0..40).map(|feature| format!("x{feature}")).collect_vec();
    let mut row = |at: usize| {
        let values = (0..40).map(|_| random.random_range(0.0..1.0)).collect_vec();
        let (dense, level) = (values.iter().zip(0..).map(|(value, k)| value * f64::from(k)).sum::<f64>(), at * 7 % 101);
        format!(
            "{},{},s{level},1,{dense},{},{}\n",
            at / 10,
            at % 10,
            level as f64 + 3.0 * values[0],
            values.iter().join(",")
        )
    };
    let (folder, rows) = (Folder::new(), (0..1000).map(&mut row).join(""));
    folder.write("data.csv", format!("instance,item,sku,weight,dense,sparse,{}\n{rows}", features.join(",")));
    for (target, predict) in
        [("dense", format!("features={features:?}")), ("sparse", "features=['x0']\ncategorical=['sku']".into())]
    {
        let head = format!("kind='knapsack'\ncapacity=3\nvalue='{target}'\ndata.train='data.csv'");
        folder.write("problem.toml", format!("{head}\n[predict.value]\n{predict}"));
        folder.ok("train problem.toml --method ridge --set train.strength=0 --out model.json");
        let predicted = common::program::numbers(
            &folder.ok("decide problem.toml --model model.json --data data.csv"),
            &format!("predicted_{target}"),
        );
        let truth = common::program::numbers(&folder.read("data.csv"), target);
        assert!(predicted.iter().zip(truth).all(|(own, truth)| (own - truth).abs() < 1e-6), "{target}");
    }
}
