//! Criterion benchmarks of the line search and of whole training, on the examples in `problems/`.

use branchlearn::baselines::ridge;
use branchlearn::exact::{Line, Loss, Losses, line_search};
use branchlearn::io::{Override, Project};
use branchlearn::problems::Catalog;
use branchlearn::{Budget, Dataset, Method, Training, train};
use criterion::{Criterion, criterion_group, criterion_main};

const PROBLEMS: [(&str, Option<&str>); 10] = [
    ("knapsack-weights", None),
    ("knapsack-values", None),
    ("knapsack-both", None),
    ("knapsack-capacity", None),
    ("max-flow", Some("scale")),
    ("max-flow", Some("reroute")),
    ("vertex-cover", None),
    ("shortest-path", None),
    ("min-cost-flow", None),
    ("flow-shop", None),
];

fn examples() -> impl Iterator<Item = (String, Dataset)> {
    PROBLEMS.into_iter().map(|(name, correction)| {
        let path = format!("{}/problems/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let overrides = Vec::from_iter(correction.map(|correction| Override::new("correction", correction)));
        let data = Project::open(path.as_ref(), &overrides, &Catalog::default()).and_then(|project| project.load());
        (
            correction.map_or(name.into(), |correction| format!("{name} {correction}")),
            data.expect("a shipped example").train,
        )
    })
}

fn line_searches(criterion: &mut Criterion) {
    for (name, data) in examples() {
        let model = ridge(&data, None).0;
        let losses = Losses::of(&model, &data, Loss::PostHoc).expect("ridge can be scored");
        // The last feature of the first parameter, which varies from row to row.
        let line = Line::coordinate(&model, data.layout().blocks()[0].features.len() - 1);
        let search = || line_search(&data, &line, Loss::PostHoc, &losses, &Budget::default()).expect("the search ends");
        criterion.bench_function(&format!("line search/{name}"), |bencher| bencher.iter(search));
    }
}

fn trainings(criterion: &mut Criterion) {
    for (name, data) in examples() {
        for method in [Method::BlC, Method::BlS] {
            let run = || train(&data, &Training { passes: Some(3), ..Training::of(method) }).expect("training ends");
            criterion.bench_function(&format!("{method}/{name}"), |bencher| bencher.iter(run));
        }
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = line_searches, trainings }
criterion_main!(benches);
