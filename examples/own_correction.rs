//! The built-in knapsack with a correction and a penalty of your own.
//!
//! A van that turns out overloaded is unloaded from the back, and opening it at all has a price.

use branchlearn::io::{Override, Project};
use branchlearn::problems::Catalog;
use branchlearn::problems::knapsack::{self, Knapsack};
use branchlearn::*;

/// The item that went in last comes out first.
struct LastIn;

impl Correction<Knapsack> for LastIn {
    fn correct<N: Number>(
        &self,
        problem: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        let (mut decision, mut changed) = (chosen.clone(), Vec::new());
        while !problem.feasible::<N>(&decision, truth) {
            changed.extend(decision.pop());
        }
        Ok(Repair::Replaced { decision, changed })
    }
}

/// A fee for the call, and a tenth of the weight that is carried off.
struct CallOut(f64);

impl Penalty for CallOut {
    fn charge(&self, removed: &[usize], truth: &Parameters) -> f64 {
        self.0 + 0.1 * removed.iter().map(|&item| truth[knapsack::WEIGHT][item]).sum::<f64>()
    }
}

fn main() -> Result<()> {
    // Under these names, problem files can use them. Without files, `Task::corrected` takes them directly.
    let kind =
        knapsack::kind().correction("last-in", LastIn).penalty("call-out", |amount, _| Ok(CallOut(amount.number()?)));
    let overrides: [Override; 2] = ["correction=last-in".parse()?, "penalty={call-out=40}".parse()?];
    let data =
        Project::open("problems/knapsack-weights.toml".as_ref(), &overrides, &Catalog::default().with(kind))?.load()?;
    let test = data.test.expect("the example has test data");

    for method in [Method::Ridge, Method::Bl, Method::BlC, Method::BlS] {
        let model = train(&data.train, &Training::of(method))?.model;
        check_exactness(&data.train, model.linear()?, 0)?;
        let Evaluation { mean_regret, corrected_share, .. } = test.evaluate(&model)?;
        println!("{method}: {mean_regret:.1}, with {:.0}% of the vans unloaded", 100.0 * corrected_share);
    }
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
