"""Times every problem and method, and the other commands, on small and large inputs with a fresh seed.

Each piece of work is timed as the whole command, with its peak memory, and as a call from Python, which reads the same
files. Training is also timed as the library call inside the command. `--growth` times more instances and threads
instead. It needs GNU time, and a release build of the Python package.
"""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median

from program import Word, header, parser, row, run, with_peak

import branchlearn as bl

# What to generate, and its small and large size.
PROBLEMS = [
    ("knapsack", 10, 32),
    ("knapsack --unknown value", 10, 100),
    ("knapsack --thesis", 48, 200),
    ("knapsack --unknown capacity", 10, 48),
    ("knapsack --unknown weight,value", 10, 16),
    ("max-flow", 18, 60),
    ("vertex-cover", 12, 40),
    ("shortest-path", 3, 6),
    ("min-cost-flow", 18, 80),
    ("flow-shop", 10, 30),
    ("battery", 24, 96),
    ("newsvendor", 8, 40),
    ("cargo", 8, 16),
    ("supply", 8, 40),
]
# Quick work is repeated for this long, and its median counts.
SECONDS = 0.1


def report(name: str, work: str, command: list[Word], call: Callable[[], object]) -> None:
    whole, megabytes = with_peak(*command, "--json", seconds=SECONDS)
    calls: list[float] = []
    while sum(calls) < SECONDS:
        started = time.perf_counter()
        call()
        calls.append(time.perf_counter() - started)
    row([name, work, whole.json.get("seconds", ""), whole.seconds, median(calls), megabytes])


def time_methods(program: Path, name: str, problem: Path, methods: list[str]) -> None:
    for method in methods:
        train: list[Word] = [program, "train", problem, "--method", method]
        probe = subprocess.run([*map(str, train), "--time-limit", "0"], capture_output=True, text=True, check=False)
        if "cannot train" not in probe.stderr:
            report(name, method, train, bl.Estimator(problem, method=method).fit)


def time_commands(program: Path, name: str, problem: Path) -> None:
    folder, model, ridge = problem.parent, problem.with_name("model.json"), bl.Estimator(problem, method="ridge").fit()
    ridge.save(model)
    parameter, entry = next(iter(json.loads(model.read_text())["parameters"].items()))
    coefficient = f"{parameter}.0.x1" if "elements" in entry else f"{parameter}.month"
    tables = [f"{table}={folder}/train-{table}.csv" for table in ("nodes", "edges")]
    data = [f"--data={table}" for table in (tables if "cover" in name else [folder / "train.csv"])]
    study = folder / "study.toml"
    study.write_text('problems = ["problem.toml"]\nmethods = ["ridge", "constant"]\n')

    evaluate, decide, landscape = (
        [program, verb, problem, "--model", model] for verb in ("evaluate", "decide", "landscape")
    )
    report(name, "load and evaluate", [*evaluate, "--on", "train"], partial(ridge.evaluate, "train"))
    report(name, "decide", [*decide, *data, "--out", folder / "decided.csv"], partial(ridge.decision_table, "train"))
    report(
        name, "landscape", [*landscape, "--coefficient", coefficient], partial(ridge.landscape, coefficient, "train")
    )
    compare = partial(bl.compare, study, out=folder / "report")
    report(name, "report", [program, "report", problem, "--model", model], ridge.report)
    report(name, "compare", [program, "compare", study, "--out", folder / "report"], compare)


def time_everything(program: Path, seed: int, methods: list[str], kinds: list[str]) -> None:
    header("Input", "Work", "Library, s", "Command, s", "Python, s", "Peak MB")
    for kind, small, large in (problem for problem in PROBLEMS if problem[0] in kinds):
        for name in (f"{kind} --size {small} --instances 50", f"{kind} --size {large} --instances 200"):
            with tempfile.TemporaryDirectory() as folder:
                run(program, "generate", *name.split(), "--seed", seed, "--out", folder)
                time_methods(program, name, Path(folder, "problem.toml"), methods)
                time_commands(program, name, Path(folder, "problem.toml"))


def time_growth(program: Path, seed: int) -> None:
    header("Method", "Instances", "One thread, s", "Two, s", "Ratio", "Peak MB", "Time, × last", "Memory, × last")
    for method in ("bl-c", "bl-s"):
        last = None
        for count in (1_000, 10_000, 100_000):
            with tempfile.TemporaryDirectory() as folder:
                sizes: list[Word] = ["--instances", count, "--test-instances", 100]
                run(program, "generate", "knapsack", *sizes, "--seed", seed, "--out", folder)
                train: list[Word] = [program, "train", Path(folder, "problem.toml"), "--method", method, "--passes", 3]
                (one, _), (two, peak) = (with_peak(*train, "--threads", threads, seconds=8) for threads in (1, 2))
            growth = [two.seconds / last[0], peak / last[1]] if last else ["", ""]
            row([method, count, one.seconds, two.seconds, one.seconds / two.seconds, peak, *growth])
            last = two.seconds, peak


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments.add_argument("--methods", nargs="+", default=list(bl.METHODS))
    arguments.add_argument("--problems", nargs="+", default=[kind for kind, _, _ in PROBLEMS])
    arguments.add_argument("--growth", action="store_true")
    given = arguments.parse_args()
    print(f"Seed {given.seed}\n")
    if given.growth:
        time_growth(given.program, given.seed)
    else:
        time_everything(given.program, given.seed, given.methods, given.problems)


if __name__ == "__main__":
    main()
