"""Times `bl-c` beside the authors' programs: the same data, start and pass limit, whole process against whole process.

CPAIOR and NEURIPS are checkouts of their two repositories, with the programs compiled at -O3 under the names that
their READMEs give. The data comes from there too, through `branchlearn import`.

Each job runs several times, and the ratio is the lowest of those runs. Their test regret is what `evaluate` gives for
the predictions that their program writes.

A second table times far larger, generated instances against the same runs of theirs.
"""

import random
import tempfile
from dataclasses import dataclass, field
from pathlib import Path

import tomllib
from program import Word, header, median_run, parser, row, run, settings, with_peak

EXACT = "--method bl-c --passes 3"
# The job of theirs to compare with, what to generate, and how to train on it.
LARGER = [
    ("knapsack", "knapsack --size 48", EXACT),
    ("knapsack", "knapsack --size 100", EXACT),
    ("scale", "max-flow --instances 610 --source PT --sink TR --graph GEANT", EXACT),
    ("scale", "max-flow --size 300 --instances 200", "--method bl-s"),
    ("vertex-cover", "vertex-cover --size 50 --edges 90 --instances 70", EXACT),
]


@dataclass
class Job:
    name: str
    theirs: list[Word]
    imported: list[Word]
    passes: int
    parameters: list[str]
    predictions: list[Path]
    """The files in which their program leaves its test predictions for each of the parameters."""
    overrides: list[str] = field(default_factory=list)


def knapsack(root: Path, scratch: Path) -> Job:
    def data(name: str) -> Path:
        return root / f"data/{name}/{name}(0).txt"

    start, train, test = data("ridge_para"), data("train_weight"), data("test_weight")
    values, test_values = data("train_weakly_correlated_value"), data("test_weakly_correlated_value")
    theirs: list[Word] = [root / "train_BALC", start, 3, train, values, scratch / "a", test, scratch / "b", 100, 1, 0]
    imported: list[Word] = ["knapsack", "--train", train, "--test", test, "--start", start]
    return Job(
        "knapsack",
        theirs,
        [*imported, "--train-values", values, "--test-values", test_values],
        3,
        ["weight"],
        [scratch / "b"],
    )


def max_flows(root: Path, scratch: Path) -> list[Job]:
    train, test, start = (root / f"data/{name}_POLSKA/{name}_POLSKA(0).txt" for name in ("train", "test", "Ridge_para"))
    graph = root / "data/graph_POLSKA.txt"
    shared: list[Word] = [graph, train, test, scratch / "a", scratch / "b", 5]
    imported: list[Word] = ["max-flow", "--graph", graph, "--train", train, "--test", test, "--start", start]
    reroute: list[Word] = [root / "BALC_corrB_pen", *shared, scratch / "c", start]
    return [
        Job("scale", [root / "BALC_corrA", *shared, start], imported, 5, ["capacity"], [scratch / "a"]),
        Job("reroute", reroute, imported, 5, ["capacity"], [scratch / "a"], ["correction=reroute"]),
    ]


def vertex_cover(root: Path, scratch: Path) -> Job:
    edges, test_edges, nodes, test_nodes = (
        root / f"data/ABILENE/100/{table}/{part}_ABILENE_100(0).txt"
        for table in ("edge", "cost")
        for part in ("train", "test")
    )
    # The program looks for its graph in the working folder.
    theirs: list[Word] = ["env", "-C", root, "./train_BALC", "ABILENE", edges, test_edges, nodes, test_nodes]
    imported: list[Word] = [
        "vertex-cover",
        "--graph",
        root / "edge_ABILENE.txt",
        "--train",
        nodes,
        "--test",
        test_nodes,
    ]
    imported += ["--train-traffic", edges, "--test-traffic", test_edges]
    return Job(
        "vertex-cover",
        [*theirs, scratch / "a", scratch / "b", 3, scratch / "c"],
        imported,
        3,
        ["traffic", "cost"],
        [scratch / "a", scratch / "b"],
    )


def flow_shop(root: Path, scratch: Path) -> Job:
    train, test = (root / f"data/{part}_jobNum10_100.txt" for part in ("train", "test"))
    theirs: list[Word] = [root / "train", train, test, scratch / "a", 3, scratch / "b"]
    return Job("flow-shop", theirs, ["flow-shop", "--train", train, "--test", test], 3, ["time"], [scratch / "a"])


def min_cost_flow(root: Path, scratch: Path) -> Job:
    graph, train, test = (root / f"data/{part}_USA_100.txt" for part in ("graph", "train", "test"))
    theirs: list[Word] = [root / "train", graph, train, test, scratch / "a", 20, 3]
    return Job(
        "min-cost-flow",
        theirs,
        ["min-cost-flow", "--graph", graph, "--train", train, "--test", test],
        3,
        ["cost"],
        [scratch / "a"],
    )


def their_regret(program: Path, job: Job, folder: Path) -> float:
    """A line of their predictions has an instance's number, a true value and its prediction, in the data's order."""
    files = tomllib.loads((folder / "problem.toml").read_text())["data"]["test"]
    options: list[Word] = []
    tables = files.items() if isinstance(files, dict) else [("", files)]
    for (table, name), parameter, predictions in zip(tables, job.parameters, job.predictions, strict=True):
        values = [f"predicted_{parameter}", *(line.split()[-1] for line in predictions.read_text().splitlines())]
        rows = zip((folder / name).read_text().splitlines(), values, strict=True)
        joined = folder / f"their-{name}"
        joined.write_text("".join(f"{cells},{value}\n" for cells, value in rows))
        options += ["--predictions", f"{table}={joined}" if table else joined]
    scored = run(program, "evaluate", folder / "problem.toml", "--json", *options, *settings(*job.overrides))
    return float(scored.json["mean_regret"])


def time_larger(program: Path, theirs: dict[str, float], geant: Path, seed: int) -> None:
    header("Input", "Training", "Ours, s", "Peak MB", "Their job", "Ours over theirs")
    for job, request, options in (entry for entry in LARGER if entry[0] in theirs):
        with tempfile.TemporaryDirectory() as folder:
            words = [geant if word == "GEANT" else word for word in request.split()]
            run(program, "generate", *words, "--seed", seed, "--out", folder)
            ours, megabytes = with_peak(program, "train", Path(folder, "problem.toml"), *options.split(), seconds=1)
        row([request, options, ours.seconds, megabytes, job, ours.seconds / theirs[job]])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("cpaior", type=Path, metavar="CPAIOR")
    arguments.add_argument("neurips", type=Path, metavar="NEURIPS")
    arguments.add_argument("geant", type=Path, metavar="GEANT", help="that network's graph file")
    arguments.add_argument("--seed", type=int, default=random.randrange(10**6), help="of the larger instances")
    arguments.add_argument("--jobs", nargs="+", help="only these; vertex-cover takes ten minutes")
    arguments.add_argument("--runs", type=int, default=3, help="of each job")
    given = arguments.parse_args()
    cpaior, neurips = given.cpaior.resolve(), given.neurips.resolve()

    methods = [f"{method} {what}" for method in ("bl-c", "bl-s") for what in ("s", "ratios", "test regret")]
    header("Job", "Theirs, s", "Their test regret", *methods)
    their_seconds: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        jobs = [knapsack(cpaior / "Knapsack", scratch), *max_flows(cpaior / "Max Flow", scratch)]
        jobs += [vertex_cover(cpaior / "MCVC", scratch), flow_shop(neurips / "MSS_BAL", scratch)]
        for job in [*jobs, min_cost_flow(neurips / "MCFP_BAL", scratch)]:
            if given.jobs and job.name not in given.jobs:
                continue
            folder = scratch / job.name
            run(given.program, "import", *job.imported, "--out", folder)
            train = [given.program, "train", folder / "problem.toml", "--json", *settings(*job.overrides)]
            start = ["--method", "bl-c", "--init", folder / "published-start.json", "--passes", job.passes]
            no_intercept = settings(*(f"predict.{parameter}.intercept=false" for parameter in job.parameters))
            commands = [[*train, *start, *no_intercept], train]
            # They use one thread, so their CPU time is the least that their wall time could be.
            runs = [([median_run(*one) for one in commands], run(*job.theirs).cpu_seconds) for _ in range(given.runs)]
            their_seconds[job.name] = min(theirs for _, theirs in runs)
            cells = [job.name, their_seconds[job.name], f"{their_regret(given.program, job, folder):.4f}"]
            for method in range(len(commands)):
                ratios = sorted(round(theirs / ours[method].seconds) for ours, theirs in runs)
                slowest = max((ours[method] for ours, _ in runs), key=lambda one: one.seconds)
                cells += [slowest.seconds, ", ".join(map(str, ratios)), f"{slowest.json['test_regret']:.4f}"]
            row(cells)
    print(f"\nSeed {given.seed}\n")
    time_larger(given.program, their_seconds, given.geant, given.seed)


if __name__ == "__main__":
    main()
