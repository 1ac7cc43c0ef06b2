"""Times every problem and method on inputs with a fresh seed, small and large, with peak memory.

Each training is timed as the library call (what the program reports of it), as the whole command, and from Python if
the package is installed. `--scale` times the largest jobs instead.
"""

import importlib.util
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from program import Run, Word, header, median_run, parser, row, run

METHODS = [
    "bl-s",
    "bl-c",
    "bl",
    "ridge",
    "mse",
    "spo",
    "blackbox",
    "intopt-c",
    "sfge",
    "knn",
    "cart",
    "forest",
    "mlp",
    "constant",
]
# What to generate, and its small and large size.
PROBLEMS = [
    ("knapsack", 10, 24),
    ("knapsack --unknown value", 10, 100),
    ("knapsack --thesis", 48, 200),
    ("knapsack --unknown capacity", 10, 48),
    ("max-flow", 18, 60),
    ("vertex-cover", 12, 40),
    ("shortest-path", 3, 6),
    ("min-cost-flow", 18, 80),
    ("flow-shop", 10, 30),
]
EXACT = "--method bl-c --passes 3"
SCALE = [
    ("knapsack --size 48", EXACT),
    ("knapsack --size 100", EXACT),
    ("max-flow --size 58 --instances 610", EXACT),
    ("max-flow --size 300 --instances 200", "--method bl-s"),
    ("vertex-cover --size 50 --edges 90 --instances 70", EXACT),
    ("knapsack --instances 10000 --test-instances 100", EXACT + " --threads 1"),
    ("knapsack --instances 10000 --test-instances 100", EXACT),
    ("knapsack --instances 100000 --test-instances 100", EXACT),
]
FROM_PYTHON = """
import sys, time, branchlearn
started = time.perf_counter()
branchlearn.Estimator(sys.argv[1], method=sys.argv[2]).fit()
print(time.perf_counter() - started)
"""


def report(name: str, work: str, whole: Run, library: object = "", python: object = "") -> None:
    row([name, work, library, whole.seconds, python, round(whole.megabytes)])


def time_methods(program: Path, name: str, folder: Path, methods: list[str]) -> None:
    for method in methods:
        train: list[Word] = [program, "train", folder / "problem.toml", "--method", method, "--json"]
        probe = subprocess.run([*map(str, train), "--time-limit", "0"], capture_output=True, text=True, check=False)
        if "cannot train" in probe.stderr or "past the limit" in probe.stderr:
            continue
        whole, python = median_run(*train, seconds=0.1), None
        if importlib.util.find_spec("branchlearn"):
            python = float(run(sys.executable, "-c", FROM_PYTHON, folder / "problem.toml", method).output)
        report(name, method, whole, whole.json["seconds"], python or "")


def time_commands(program: Path, name: str, folder: Path) -> None:
    problem, model = folder / "problem.toml", folder / "model.json"
    run(program, "train", problem, "--method", "ridge", "--out", model)
    parameter, entry = next(iter(json.loads(model.read_text())["parameters"].items()))
    coefficient = f"{parameter}.0.x1" if "elements" in entry else f"{parameter}.month"
    tables = (
        [f"{table}={folder}/train-{table}.csv" for table in ("nodes", "edges")]
        if "cover" in name
        else [str(folder / "train.csv")]
    )
    (folder / "study.toml").write_text('problems = ["problem.toml"]\nmethods = ["ridge", "constant"]\n')
    commands: dict[str, list[Word]] = {
        "load and evaluate": ["evaluate", problem, "--model", model, "--on", "train"],
        "decide": ["decide", problem, "--model", model, *(word for table in tables for word in ("--data", table))],
        "landscape": [
            "landscape",
            problem,
            "--model",
            model,
            "--coefficient",
            coefficient,
            "--out",
            folder / "loss.svg",
        ],
        "report": ["compare", folder / "study.toml", "--out", folder / "study"],
    }
    for work, command in commands.items():
        report(name, work, median_run(program, *command, seconds=0.1))


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments.add_argument("--methods", nargs="+", default=METHODS)
    arguments.add_argument("--scale", action="store_true")
    given = arguments.parse_args()
    print(f"Seed {given.seed}\n")
    header("Input", "Work", "Library, s", "Command, s", "Python, s", "Peak MB")
    sized = [
        (f"{kind} --size {size} --instances {count}", "")
        for kind, small, large in PROBLEMS
        for size, count in [(small, 50), (large, 200)]
    ]
    for name, options in SCALE if given.scale else sized:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            run(given.program, "generate", *name.split(), "--seed", given.seed, "--out", folder)
            if given.scale:
                whole = run(given.program, "train", folder / "problem.toml", "--json", *options.split())
                report(name, options, whole, whole.json["seconds"])
            else:
                time_methods(given.program, name, folder, given.methods)
                time_commands(given.program, name, folder)


if __name__ == "__main__":
    main()
