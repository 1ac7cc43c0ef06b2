import json
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

ROOT = Path(__file__).parents[2]
KINDS = ["knapsack-weights", "knapsack-values", "knapsack-both", "knapsack-capacity", "max-flow", "vertex-cover"]
KINDS += ["shortest-path", "min-cost-flow", "flow-shop"]
FEATURES = ["holiday", "weekday", "week", "month", "wind_forecast", "load_forecast", "price_forecast", "co2"]
COMMAND = str(Path(sys.executable).with_name("branchlearn"))


def problem_file(name):
    return ROOT / "problems" / f"{name}.toml"


def run(*arguments):
    return subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=120)


def command(*arguments):
    """What the command line answers."""
    done = run(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.fixture
def sack():
    """Small knapsacks whose weights follow two features."""
    random = np.random.default_rng(0)
    X = random.uniform(1, 3, (24, 5, 2))
    weight = X @ [3.0, 1.0] * random.uniform(0.6, 1.4, (24, 5))
    settings = {"unknown": "weight", "capacity": 20, "correction": "heaviest", "penalty": {"fixed": 2}}
    return SimpleNamespace(X=X, weight=weight, value=random.uniform(5, 15, (24, 5)), settings=settings)


@pytest.fixture
def grid():
    """PyEPO's shapes: three features for an instance, and a cost for each of a small network's edges."""
    random = np.random.default_rng(1)
    edges = [(0, 1), (0, 2), (1, 2), (1, 3), (2, 3), (2, 4), (3, 4)]
    paths = [[0, 2, 4, 6], [0, 2, 5], [0, 3, 6], [1, 4, 6], [1, 5]]
    X = random.normal(size=(30, 3))
    cost = (X @ random.integers(0, 2, (3, 7)) / 2 + 3) ** 2 * random.uniform(0.7, 1.3, (30, 7))
    incidence = np.array([np.isin(range(7), path) for path in paths], float)
    return SimpleNamespace(X=X, cost=cost, paths=incidence, settings={"graph": edges, "source": 0, "sink": 4})
