//! Compares a correction of your own with the built-in ones, and prints the LaTeX table.

use branchlearn::experiment::{Experiment, Options, compare};
use branchlearn::problems::Catalog;
use branchlearn::problems::knapsack::{self, Knapsack, VALUE};
use branchlearn::{Correction, Number, Parameters, Penalty, Repair, Result};

/// Removes the least valuable items first.
struct Cheapest;

impl Correction<Knapsack> for Cheapest {
    fn correct<N: Number>(
        &self,
        knapsack: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        Ok(knapsack.remove_by(chosen, truth, |item| truth[VALUE][item]))
    }
}

const EXPERIMENT: &str = r#"
    problems = ["problems/knapsack-weights.toml"]
    splits = { kind = "k-fold", count = 5 }
    methods = ["bl-c"]
    vary.correction = ["cheapest", "lowest-ratio", "heaviest"]
    vary.penalty = [{ proportional = 0.1 }, { fixed = 500 }]
"#;

fn main() -> Result<()> {
    let catalog = Catalog::default().with(knapsack::kind().correction("cheapest", Cheapest));
    let results = compare(&EXPERIMENT.parse::<Experiment>()?, &catalog, &Options::default())?;
    print!("{}", results.table("matrix").expect("the correction varies").latex());
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
