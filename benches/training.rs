//! Criterion benchmarks of the library's calls, on the examples in `problems/`.

use branchlearn::exact::{Losses, landscape, line_search};
use branchlearn::io::{Override, Part, Project};
use branchlearn::model::ModelLine;
use branchlearn::problems::Catalog;
use branchlearn::{Dataset, Loss, Method, Model, Training, train, workflow};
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

fn projects() -> impl Iterator<Item = (String, Project)> {
    PROBLEMS.into_iter().map(|(name, correction)| {
        let path = format!("{}/problems/{name}.toml", env!("CARGO_MANIFEST_DIR"));
        let overrides = Vec::from_iter(correction.map(|correction| Override::new("correction", correction)));
        let project = Project::open(path.as_ref(), &overrides, &Catalog::default()).expect("a shipped example");
        (correction.map_or(name.into(), |correction| format!("{name} {correction}")), project)
    })
}

fn examples() -> impl Iterator<Item = (String, Dataset)> {
    projects().map(|(name, project)| (name, project.load().expect("its data is shipped").train))
}

fn ridge(data: &Dataset) -> Model {
    train(data, &Training::of(Method::Ridge)).expect("ridge can be fitted").model
}

fn applications(criterion: &mut Criterion) {
    for (name, project) in projects() {
        let load = || project.load().expect("its data is shipped").train;
        let model = ridge(&load());
        let decide = || workflow::decide(&project, &model, Part::Train).expect("ridge can decide");
        criterion.bench_function(&format!("load/{name}"), |bencher| bencher.iter(load));
        criterion.bench_function(&format!("decide/{name}"), |bencher| bencher.iter(decide));
    }
}

fn line_searches(criterion: &mut Criterion) {
    for (name, data) in examples() {
        let model = ridge(&data).linear().expect("ridge is linear").clone();
        let losses = Losses::of(&model, &data, Loss::PostHoc).expect("ridge can be scored");
        // The last feature of the first parameter, which varies from row to row.
        let line = ModelLine::coordinate(&model, data.layout().blocks()[0].features.len() - 1);
        let search = || line_search(&data, &line, Loss::PostHoc, &losses).expect("the search ends");
        criterion.bench_function(&format!("line search/{name}"), |bencher| bencher.iter(search));
        let whole = || landscape(&data, &line, Loss::PostHoc).expect("the line is within the limits");
        criterion.bench_function(&format!("landscape/{name}"), |bencher| bencher.iter(whole));
    }
}

fn trainings(criterion: &mut Criterion) {
    for (name, data) in examples() {
        for method in [Method::BlC, Method::BlS] {
            let run = || train(&data, &Training::of(method).with("passes", 3)).expect("training ends");
            criterion.bench_function(&format!("{method}/{name}"), |bencher| bencher.iter(run));
        }
    }
}

criterion_group! { name = benches; config = Criterion::default().sample_size(10); targets = applications, line_searches, trainings }
criterion_main!(benches);
