//! Damaged problem, table, graph and model files get a result or a one-line error, and never a panic.

mod common;

use branchlearn::io::{ModelFile, Part, Project};
use branchlearn::problems::Catalog;
use branchlearn::{Method, Result, Training, train};
use common::program::Folder;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

const SCRAPS: [&str; 24] = [
    "",
    ",",
    ";",
    "\n",
    "\r",
    "\"",
    "-",
    "0",
    "-1",
    "1e99",
    "1e-320",
    "4294967296",
    "nan",
    "é",
    "\0",
    "[]",
    "{}",
    "null",
    "true",
    "=",
    "*",
    ".",
    "\t",
    "\u{feff}",
];

fn mutate(text: &str, random: &mut ChaCha8Rng) -> Vec<u8> {
    // Whole words keep a file parseable more often than single bytes do, and so reach deeper.
    let mut words: Vec<&str> = text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_' && c != '.').collect();
    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (word, line) = (random.random_range(0..words.len()), random.random_range(0..lines.len()));
    let other = if random.random_bool(0.5) { SCRAPS.choose(random) } else { words.choose(random) }
        .unwrap()
        .trim_end_matches([',', ' ', ']', '}']);
    let replaced = format!("{other}{}", &words[word][words[word].char_indices().last().unwrap().0..]);
    match random.random_range(0..10) {
        0 => return text.as_bytes()[..random.random_range(0..text.len())].to_vec(),
        1 => return [&text.as_bytes()[..word], &[random.random()], &text.as_bytes()[word..]].concat(),
        2 => lines.insert(line, lines[random.random_range(0..lines.len())]),
        3 => drop(lines.remove(line)),
        4 => words.insert(word, other),
        _ => words[word] = &replaced,
    }
    if lines.concat() == text { words.concat() } else { lines.concat() }.into_bytes()
}

fn use_everything(folder: &Folder) -> Result<()> {
    let project = Project::open(&folder.path("problem.toml"), &[], &Catalog::default())?;
    let model = project.model(&ModelFile::read(&folder.path("model.json"))?)?;
    assert!(project.load_part(Part::Train, model.layout())?.evaluate(&model)?.mean_regret.is_finite());
    let data = project.load()?.train;
    assert!(data.evaluate(&train(&data, &Training::of(Method::BlC).with("passes", 1))?.model)?.mean_regret.is_finite());
    branchlearn::workflow::decide(&project, &model, Part::Train)?.to_csv();
    Ok(())
}

#[test]
fn no_damaged_file_causes_a_panic() {
    let setups = [
        ("knapsack --size 3", "knn"),
        ("knapsack --size 3 --unknown capacity", "forest"),
        ("max-flow --size 5", "mlp"),
        ("min-cost-flow --size 4", "ridge"),
        ("shortest-path --size 2", "ridge"),
        ("flow-shop --size 2", "cart"),
        ("shortest-path --size 2", "boosted"),
    ];
    let (mut random, mut refused, mut accepted) = (ChaCha8Rng::seed_from_u64(0), 0, 0);
    for (kind, method) in setups {
        let folder = Folder::generated(&format!("{kind} --instances 2"));
        folder.ok(&format!(
            "train problem.toml --method {method} --set train.trees=2 --set train.hidden=[2] --out model.json"
        ));
        for file in ["problem.toml", "train.csv", "edges.csv", "model.json"]
            .into_iter()
            .filter(|file| folder.path(file).exists())
        {
            let original = folder.read(file);
            for _ in 0..150 {
                match use_everything(folder.write(file, mutate(&original, &mut random))) {
                    Ok(()) => accepted += 1,
                    Err(error) => {
                        assert_eq!(error.to_string().lines().count(), 1, "{error}");
                        refused += 1;
                    }
                }
            }
            folder.write(file, original);
        }
    }
    assert!(accepted > 300 && refused > 300, "{accepted} accepted, {refused} refused");
}
