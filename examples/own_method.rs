//! A training method of your own, which `compare` then sets beside the built-in ones.

use branchlearn::exact::{Line, Losses, line_search};
use branchlearn::experiment::{Options, compare};
use branchlearn::model::ModelLine;
use branchlearn::problems::Catalog;
use branchlearn::train::{Run, Step, Trainer};
use branchlearn::{Loss, Model, Result};

/// Ridge, with all its predictions multiplied by the factor that gives the least regret.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Rescale {
    strength: Option<f64>,
}

impl Trainer for Rescale {
    const NAME: &str = "rescale";

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        let start = run.start(&mut self.strength)?;
        let (line, before) =
            (ModelLine::through(&start, start.clone()), Losses::of(&start, run.data(), Loss::PostHoc)?);
        run.record(Step::new(0, before.mean()), start)?;
        let (gamma, after) = line_search(run.data(), &line, Loss::PostHoc, &before)?.unwrap_or((0.0, before));
        run.record(Step::new(1, after.mean()), line.at(gamma))?;
        Ok(line.at(gamma).into())
    }
}

const EXPERIMENT: &str = r#"
    problems = ["problems/knapsack-weights.toml"]
    methods = ["ridge", "rescale", { method = "rescale", strength = 1000 }, "bl-s"]
"#;

fn main() -> Result<()> {
    let results = compare(&EXPERIMENT.parse()?, &Catalog::default().with_method::<Rescale>(), &Options::default())?;
    print!("{}", results.table("regret").expect("every report has it").markdown());
    let regret = |run: usize| results.runs[run].status.measures().and_then(|measures| measures.train_regret);
    assert!(regret(1).is_some() && regret(1) < regret(0));
    Ok(())
}

#[test]
fn runs() -> Result<()> {
    main()
}
