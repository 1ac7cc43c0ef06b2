//! A problem of your own, the second way: for a linear objective, give only a function from costs to a decision.
//!
//! Give each of four drivers one of four tours, before the hours that they will take are known.

use branchlearn::ndarray::Array2;
use branchlearn::*;
use microlp::{ComparisonOp, OptimizationDirection};
use rand::{RngExt, SeedableRng};

const DRIVERS: usize = 4;

/// Any solver will do. This one is an LP solver that knows nothing of branchlearn.
fn assign(costs: &[f64], _known: &Parameters) -> Result<Vec<f64>> {
    let mut lp = microlp::Problem::new(OptimizationDirection::Minimize);
    // The LP solver's tolerances are absolute, and the costs that it is asked about may be of any size.
    let size = costs.iter().fold(f64::MIN_POSITIVE, |size, cost| size.max(cost.abs()));
    let pairs: Vec<_> = costs.iter().map(|cost| lp.add_var(cost / size, (0.0, 1.0))).collect();
    for one in 0..DRIVERS {
        lp.add_constraint((0..DRIVERS).map(|tour| (pairs[one * DRIVERS + tour], 1.0)), ComparisonOp::Eq, 1.0);
        lp.add_constraint((0..DRIVERS).map(|driver| (pairs[driver * DRIVERS + one], 1.0)), ComparisonOp::Eq, 1.0);
    }
    let outcome = lp.solve().map_err(Error::solver)?;
    let solution = outcome.solution().ok_or_else(|| Error::solver("the LP solver gave up"))?;
    Ok(pairs.iter().map(|&pair| solution.var_value(pair).round()).collect())
}

fn main() -> Result<()> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let day = |name: usize| {
        let features = Array2::from_shape_fn((DRIVERS * DRIVERS, 2), |_| random.random_range(0.0..2.0_f64));
        let hours =
            features.rows().into_iter().map(|x| (1.5 * x[0]).exp() * random.random_range(0.7..1.3) + 3.0 * x[1]);
        Instance::new(name, vec![hours.collect()], vec![features])
    };
    let schema = Schema::new(Sense::Minimize, Table::new("pair"), [Parameter::new("hours", Role::Linear)]).binary();
    let task = Task::new(Linear::new(schema, assign).with_tolerance(1e-6));
    let all = Dataset::new(&task, vec![Predicted::new("hours", ["distance", "stops"])], (0..500).map(day).collect())?;
    let (past, future) = (all.subset(0..80), all.subset(80..500));

    for method in [Method::Ridge, Method::BlC, Method::BlS] {
        println!("{method}: {:.3}", future.evaluate(&train(&past, &Training::of(method))?.model)?.mean_regret);
    }
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
