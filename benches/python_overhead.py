"""What a fit from Python costs beyond the Rust call.

Run it with a release build of the package installed: python benches/python_overhead.py
The Rust call is `train` on a data set that is already built, as the command times it. Python's time is all of `fit`,
which also checks and copies the data, and solves each instance for its true optimum.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

import branchlearn as bl

REPEATS = 15
#: What to generate, and the columns of its unknown and its known parameters.
JOBS = {
    "knapsack, 210 × 10": (["knapsack", "--instances", "210"], "weight", ["value"]),
    "knapsack, 5000 × 10": (["knapsack", "--instances", "5000"], "weight", ["value"]),
    "knapsack values, 550 × 48": (["knapsack", "--thesis", "--instances", "550"], "value", ["weight"]),
    "max flow, 610 × 18": (["max-flow", "--instances", "610"], "capacity", []),
}


def command(*arguments: object) -> dict:
    line = [sys.executable, "-m", "branchlearn", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def seconds(estimator: bl.Estimator, data: object) -> float:
    started = time.perf_counter()
    estimator.fit(data)
    return time.perf_counter() - started


def measure(folder: Path, unknown: str, known: list[str], method: str) -> list[float]:
    """The least seconds of the Rust call, of a fit on arrays, and of one on a data frame."""
    file, frame = folder / "problem.toml", pd.read_csv(folder / "train.csv")
    estimator = bl.Estimator(file, method=method)
    features, count = bl.Estimator(file, method="constant").fit().features_, frame["instance"].nunique()
    columns = {name: frame[name].to_numpy().reshape(count, -1) for name in [unknown, *known]}
    X = frame[features].to_numpy().reshape(count, -1, len(features))
    data = [bl.Arrays(X, feature_names=features, **columns), bl.Table(frame)]
    # Data in memory leaves the file's validation data out, so the command must too.
    train = ["train", file, "--method", method, "--set", "data.valid="]
    rounds = [[command(*train)["seconds"], *(seconds(estimator, one) for one in data)] for _ in range(REPEATS)]
    return np.min(rounds, axis=0).tolist()


def main() -> None:
    method = sys.argv[1] if len(sys.argv) > 1 else bl.DEFAULT_METHOD
    print(f"| `{method}`, instances × elements | Rust, ms | From arrays | From a data frame |\n|---|---|---|---|")
    for name, (arguments, unknown, known) in JOBS.items():
        with tempfile.TemporaryDirectory() as folder:
            command("generate", *arguments, "--out", folder)
            rust, arrays, table = measure(Path(folder), unknown, known, method)
        print(f"| {name} | {1000 * rust:.1f} | {arrays / rust:.2f} × | {table / rust:.2f} × |", flush=True)


if __name__ == "__main__":
    main()
