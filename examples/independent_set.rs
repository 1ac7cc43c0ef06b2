//! A problem of your own, the first way: write an ordinary solver once, over `Number`.
//!
//! Pick the most valuable talks of which no two clash, before their audiences are known.

use branchlearn::ndarray::Array2;
use branchlearn::problem::{indicator, total};
use branchlearn::*;
use rand::{RngExt, SeedableRng};

struct IndependentSet {
    clashes: Vec<(usize, usize)>,
}

impl IndependentSet {
    /// Branch and bound: extends `chosen`, which is worth `value`, with talks from `open`.
    fn search<N: Number>(
        &self,
        weights: &[N],
        open: &[usize],
        chosen: Vec<usize>,
        value: N,
        best: &mut (N, Vec<usize>),
    ) {
        if value + open.iter().map(|&talk| weights[talk].max(N::zero())).sum() <= best.0 {
            return;
        }
        let Some((&talk, rest)) = open.split_first() else { return *best = (value, chosen) };
        let free: Vec<usize> = rest.iter().copied().filter(|&other| !self.clashes.contains(&(talk, other))).collect();
        self.search(weights, &free, [&chosen[..], &[talk]].concat(), value + weights[talk], best);
        self.search(weights, rest, chosen, value, best);
    }
}

impl Problem for IndependentSet {
    type Decision<N: Number> = Vec<usize>;

    fn schema(&self) -> Schema {
        Schema::new(Sense::Maximize, Table::new("talk"), [Parameter::new("audience", Role::Linear)]).binary()
    }

    fn solve<N: Number>(&self, parameters: &Parameters<N>) -> Result<Vec<usize>> {
        let (all, mut best) = (Vec::from_iter(0..parameters[0].len()), (N::zero(), Vec::new()));
        self.search(&parameters[0], &all, Vec::new(), N::zero(), &mut best);
        Ok(best.1)
    }

    fn objective<N: Number>(&self, talks: &Vec<usize>, truth: &Parameters) -> N {
        total(talks, &truth[0])
    }

    fn amounts<N: Number>(&self, talks: &Vec<usize>, count: usize) -> Vec<N> {
        indicator(talks, count)
    }
}

fn main() -> Result<()> {
    let mut random = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let conference = |name: usize| {
        let features = Array2::from_shape_fn((7, 2), |_| random.random_range(0.0..2.0_f64));
        let audiences =
            features.rows().into_iter().map(|x| (2.0 * x[0]).exp() * random.random_range(0.5..1.5) + 9.0 * x[1]);
        Instance::new(name, vec![audiences.collect()], vec![features])
    };
    let task =
        Task::new(IndependentSet { clashes: vec![(0, 1), (0, 2), (1, 3), (2, 3), (3, 4), (4, 5), (4, 6), (5, 6)] });
    let all =
        Dataset::new(&task, vec![Predicted::new("audience", ["fame", "topic"])], (0..600).map(conference).collect())?;
    let (past, future) = (all.subset(0..200), all.subset(200..600));

    check_exactness(&past, train(&past, &Training::of(Method::Ridge))?.model.linear()?, 0)?;
    for method in [Method::Ridge, Method::Spo, Method::BlC, Method::BlS] {
        println!("{method}: {:.3}", future.evaluate(&train(&past, &Training::of(method))?.model)?.mean_regret);
    }
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
