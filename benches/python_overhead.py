"""What a fit from Python costs beyond the Rust call.

Run it with a release build of the package installed: python benches/python_overhead.py [METHOD]
The Rust call is `train` on a data set that is already built. All of `fit` also checks and copies the data, and solves
each instance for its true optimum. Both are timed in the same fit, so that the machine's drift cancels.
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

REPEATS = 7
#: What to generate, and the columns of its unknown and its known parameters.
JOBS = {
    "knapsack, 210 × 10": (["knapsack", "--instances", "210"], "weight", ["value"]),
    "knapsack, 2000 × 10": (["knapsack", "--instances", "2000"], "weight", ["value"]),
    "knapsack values, 550 × 48": (["knapsack", "--thesis", "--instances", "550"], "value", ["weight"]),
    "max flow, 610 × 18": (["max-flow", "--instances", "610"], "capacity", []),
}


def command(*arguments: object) -> dict:
    line = [sys.executable, "-m", "branchlearn", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(line, capture_output=True, check=True).stdout)


def fit(estimator: bl.Estimator, data: object) -> tuple[float, float]:
    """The seconds of the Rust call, and the whole fit's as a multiple of those."""
    started = time.perf_counter()
    estimator.fit(data)
    return estimator.seconds_, (time.perf_counter() - started) / estimator.seconds_


def measure(folder: Path, unknown: str, known: list[str], method: str) -> list[float]:
    """The median seconds of the Rust call in the command, then `fit`'s figures for arrays and for a data frame."""
    file, frame = folder / "problem.toml", pd.read_csv(folder / "train.csv")
    estimator = bl.Estimator(file, method=method)
    features, count = bl.Estimator(file, method="constant").fit().features_, frame["instance"].nunique()
    columns = {name: frame[name].to_numpy().reshape(count, -1) for name in [unknown, *known]}
    X = frame[features].to_numpy().reshape(count, -1, len(features))
    arrays, table = bl.Arrays(X, feature_names=features, **columns), bl.Table(frame)
    # Data in memory leaves the file's validation data out, so the command must too.
    train = ["train", file, "--method", method, "--set", "data.valid="]
    rounds = [[command(*train)["seconds"], *fit(estimator, arrays), *fit(estimator, table)] for _ in range(REPEATS)]
    return np.median(rounds, axis=0).tolist()


def main() -> None:
    method = sys.argv[1] if len(sys.argv) > 1 else bl.DEFAULT_METHOD
    print("| Instances × elements | Rust call in the command | In `fit` | All of `fit`, arrays | Data frame |")
    print("|---|---|---|---|---|")
    for name, (arguments, unknown, known) in JOBS.items():
        with tempfile.TemporaryDirectory() as folder:
            command("generate", *arguments, "--out", folder)
            alone, inside, arrays, _, table = measure(Path(folder), unknown, known, method)
        print(f"| {name} | {1000 * alone:.0f} ms | {1000 * inside:.0f} ms | {arrays - 1:+.1%} | {table - 1:+.1%} |")


if __name__ == "__main__":
    main()
