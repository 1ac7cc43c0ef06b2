//! `compare` as a library call, with corrections of the user's own; and its statistics.

use std::sync::Mutex;

use branchlearn::experiment::{Difference, Estimate, Experiment, Options, Rank, Results, Status, Verdict, compare};
use branchlearn::io::Project;
use branchlearn::problems::knapsack::{self, Knapsack, WEIGHT};
use branchlearn::problems::{Catalog, Kind};
use branchlearn::train::{Run, Trainer};
use branchlearn::{Budget, Correction, Error, ErrorKind, Model, Number, Parameters, Penalty, Repair, Result};

/// Removes items by increasing weight times what its function gives.
struct ByWeight(fn() -> Result<f64>);

impl Correction<Knapsack> for ByWeight {
    fn correct<N: Number>(
        &self,
        knapsack: &Knapsack,
        chosen: &Vec<usize>,
        truth: &Parameters,
        _: &dyn Penalty,
    ) -> Result<Repair<Vec<usize>, N>> {
        let sign = self.0()?;
        Ok(knapsack.remove_by(chosen, truth, |item| sign * truth[WEIGHT][item]))
    }
}

fn run(rest: &str, own: fn() -> Result<f64>, options: &Options<'_>) -> Result<Results> {
    let experiment: Experiment = format!("problems = ['problems/knapsack-weights.toml']\n{rest}").parse()?;
    compare(&experiment, &Catalog::default().with(knapsack::kind().correction("own", ByWeight(own))), options)
}

fn plain(rest: &str) -> Results {
    run(rest, || Ok(-1.0), &Options::default()).unwrap()
}

#[test]
fn the_matrix_has_the_users_correction_and_marks_the_best() {
    let results = plain(
        "methods = ['ridge']\nsplits = { kind = 'k-fold', count = 10 }\n\
         vary = { penalty = [{ proportional = 0.1 }, { fixed = 500 }], correction = ['drop-all', 'own', 'heaviest'] }",
    );
    let matrix = results.table("matrix").unwrap();
    assert_eq!(matrix.header, ["method", "penalty", "drop-all", "own", "heaviest"]);
    assert_eq!(matrix.rows.len(), 2);
    for row in &matrix.rows {
        assert_eq!((row[2].rank, row[3].rank), (None, Some(Rank::Best)));
        assert_eq!(row[3], row[4]);
    }
    assert!(matrix.latex().contains(&format!(r"\textbf{{{}}}", matrix.rows[0][3].text.replace('±', r"$\pm$"))));
}

#[test]
fn an_error_or_a_panic_in_the_users_code_fails_its_own_runs_only() {
    let broken: [fn() -> Result<f64>; 2] = [|| Err(Error::solver("no licence")), || panic!("no licence")];
    for own in broken {
        let experiment = "methods = ['ridge']\nvary.correction = ['own', 'heaviest']";
        let results = run(experiment, own, &Options::default()).unwrap();
        assert!(matches!(&results.runs[0].status, Status::Failed(reason) if reason.contains("no licence")));
        assert!(results.runs[1].status.measures().is_some());
        assert_eq!(results.table("regret").unwrap().rows[0][1].text, "failed");
    }
}

#[test]
fn runs_of_the_users_own_code_are_resumed_only_under_the_same_version() {
    let out = tempfile::tempdir().unwrap();
    let options = Options { out: Some(out.path().into()), ..Options::default() };
    let experiment = |version: &str| format!("{version}\nmethods = ['ridge']\nvary.correction = ['own', 'heaviest']");
    let resumed = |version| run(&experiment(version), || Ok(1.0), &options).unwrap().resumed;
    assert_eq!(["", "", "version = 1", "version = 1", "version = 2", ""].map(resumed), [0, 1, 1, 2, 1, 1]);
    let shard = Options { shard: "1/2".parse().ok(), ..options };
    assert!(run(&experiment(""), || Ok(1.0), &shard).unwrap_err().to_string().contains("`version`"));
}

#[test]
fn each_run_has_one_thread() {
    static THREADS: Mutex<Vec<usize>> = Mutex::new(Vec::new());
    let own = || {
        THREADS.lock().unwrap().push(rayon::current_num_threads());
        Ok(1.0)
    };
    // What the check of the experiment does before the first run does not count.
    let progress = |finished, _| THREADS.lock().unwrap().retain(|_| finished > 0);
    let options = Options { progress: Some(&progress), ..Options::default() };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap();
    pool.install(|| run("methods = ['ridge', 'constant']\nset.correction = 'own'", own, &options)).unwrap();
    let threads = THREADS.lock().unwrap();
    assert!(!threads.is_empty() && threads.iter().all(|&threads| threads == 1));
}

#[test]
fn a_cancelled_experiment_keeps_its_finished_runs() {
    let (out, budget) = (tempfile::tempdir().unwrap(), Budget::default());
    let progress = |finished, total| {
        assert_eq!(total, 6);
        if finished == 2 {
            budget.cancel();
        }
    };
    let options = Options { out: Some(out.path().into()), ..Options::default() };
    let cancelled = Options { budget: budget.clone(), progress: Some(&progress), ..options.clone() };
    let experiment = "methods = ['ridge']\nsplits.count = 6";
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    assert_eq!(pool.install(|| run(experiment, || Ok(1.0), &cancelled)).unwrap_err().kind(), ErrorKind::Interrupted);
    assert_eq!(run(experiment, || Ok(1.0), &options).unwrap().resumed, 2);
}

#[test]
fn a_learning_curve_goes_from_the_start_to_the_model_and_stays_short() {
    let results = plain(
        "methods = ['ridge', { method = 'bl-c', passes = 2 }, { method = 'mse', epochs = 301, learning_rate = 0.1 }]",
    );
    let [ridge, exact, adam] = [0, 1, 2].map(|at| results.runs[at].status.measures().unwrap());
    assert_eq!(exact.curve.iter().map(|point| point.round).collect::<Vec<_>>(), [0, 1, 2]);
    assert_eq!(
        (exact.curve[0].test_regret, exact.curve[2].test_regret),
        (ridge.test.mean_regret, exact.test.mean_regret)
    );
    let last = adam.curve.last().unwrap();
    assert_eq!((last.round, last.test_regret), (301, adam.test.mean_regret));
    assert!((32..=65).contains(&adam.curve.len()), "{}", adam.curve.len());
}

#[test]
fn seeds_of_a_method_without_chance_are_no_evidence() {
    for splits in ["", "splits.count = 3"] {
        let found = ["[0]", "[0, 1, 2, 3]"].map(|seeds| {
            let results = plain(&format!("methods = ['ridge', 'constant']\nseeds = {seeds}\n{splits}"));
            let [low, high] = results.sample(0, 0).minus(&results.sample(0, 1)).unwrap().interval.unwrap();
            assert!(high > low);
            format!("{low:.6} {high:.6} {:.6}", results.sample(0, 0).regret().unwrap().error.unwrap_or(0.0))
        });
        assert_eq!(found[0], found[1]);
    }
}

#[test]
fn intervals_agree_with_the_t_table() {
    let margin = |difference: Difference| difference.interval.unwrap()[1] - difference.mean;
    // These have mean 3 and variance 2.5. At 4 degrees of freedom t is 2.776.
    let values = [1.0, 2.0, 3.0, 4.0, 5.0];
    assert_eq!(Estimate::of(&values), Some(Estimate { mean: 3.0, error: Some(0.5_f64.sqrt()) }));
    let [apart, shared] = [None, Some(0.4)].map(|overlap| Difference::over_splits(&values, overlap).unwrap());
    assert!((margin(apart) - 2.776 * 0.5_f64.sqrt()).abs() < 1e-3);
    assert!((margin(shared) - 2.776 * (2.5 * (0.2 + 0.4_f64)).sqrt()).abs() < 1e-3);
    assert_eq!((apart.verdict(), shared.verdict()), (Verdict::Worse, Verdict::Unclear));
    assert_eq!(Difference::over_splits(&values.map(|value| -value), None).unwrap().verdict(), Verdict::Better);

    // Two equal parts of 4 degrees of freedom have 8, where t is 2.306.
    assert!((margin(Difference::on_one_split(&values, &values)) - 2.306).abs() < 1e-3);
    assert_eq!(Difference::on_one_split(&values, &[3.0]), apart);
    for lone in [Difference::on_one_split(&[3.0], &[3.0, 3.1]), Difference::over_splits(&[3.0], None).unwrap()] {
        assert_eq!((lone.interval, lone.verdict()), (None, Verdict::Unclear));
    }
    assert_eq!(Difference::over_splits(&[0.0; 3], None).unwrap().interval, Some([0.0, 0.0]));
    // With many instances t is the normal quantile, 1.960.
    let many: Vec<f64> = (0..1_000_000).map(|at| f64::from(at % 2 * 2 - 1)).collect();
    assert!((margin(Difference::on_one_split(&many, &[0.0])) - 1.960e-3).abs() < 1e-6);
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Start {}

impl Trainer for Start {
    const NAME: &str = "start";

    fn train(&mut self, run: &mut Run<'_>) -> Result<Model> {
        Ok(run.start(&mut None)?.into())
    }
}

#[test]
fn runs_of_the_users_own_method_are_not_resumed_without_a_version() {
    let out = tempfile::tempdir().unwrap();
    let options = Options { out: Some(out.path().into()), ..Options::default() };
    let experiment = "problems = ['problems/knapsack-weights.toml']\nmethods = ['ridge', 'start']".parse().unwrap();
    let resumed = || compare(&experiment, &Catalog::default().with_method::<Start>(), &options).unwrap().resumed;
    assert_eq!([resumed(), resumed()], [0, 1]);
}

#[test]
fn a_file_that_a_kind_names_is_an_input_whose_change_is_noticed() {
    let folder = tempfile::tempdir().unwrap();
    let write = |name: &str, text: &str| std::fs::write(folder.path().join(name), text).unwrap();
    write("data.csv", "instance,item,value,weight,x\n1,a,1,1,0\n1,b,2,1,1\n2,a,3,1,2\n2,b,2,1,1\n");
    let problem = "kind = 'own'\nrules = 'rules.txt'\ncapacity = 1\ndata = { train = 'data.csv', holdout = 0.5 }";
    write("problem.toml", &format!("{problem}\npredict.value.features = ['x']"));
    write("study.toml", "version = 1\nproblems = ['problem.toml']\nmethods = ['ridge']");
    let catalog = Catalog::default().with(Kind::new("own", &["rules"], |setup| setup.file("rules").map(|_| Knapsack)));
    let project = Project::open(&folder.path().join("problem.toml"), &[], &catalog).unwrap();
    assert!(project.inputs().contains(&folder.path().join("rules.txt")));

    let experiment = Experiment::open(&folder.path().join("study.toml"), &[]).unwrap();
    let options = Options { out: Some(folder.path().join("out")), ..Options::default() };
    let resumed = |rules: &str| {
        write("rules.txt", rules);
        compare(&experiment, &catalog, &options).unwrap().resumed
    };
    assert_eq!(["a", "a", "b"].map(resumed), [0, 1, 0]);
}
