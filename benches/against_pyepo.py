"""Times an epoch of `spo` and `blackbox`, and a pass of `bl-c`, beside PyEPO with a numba dynamic program.

Needs pyepo, numba and pandas. KNAPSACK is a problem folder with unknown values and whole weights that are the same in
every instance. GRID is one with a shortest path whose edges are listed in an order that points forward.
"""

import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pandas as pd
import pyepo
import tomllib
import torch
from program import header, median_run, parser, row, settings

EPOCHS = 50


@numba.njit
def pack(values: np.ndarray, weights: np.ndarray, capacity: int) -> np.ndarray:
    best = np.zeros(capacity + 1)
    taken = np.zeros((len(values), capacity + 1), np.bool_)
    for item in range(len(values)):
        for room in range(capacity, weights[item] - 1, -1):
            if best[room - weights[item]] + values[item] > best[room]:
                best[room] = best[room - weights[item]] + values[item]
                taken[item, room] = True
    decision = np.zeros(len(values))
    for item in range(len(values) - 1, -1, -1):
        if taken[item, capacity]:
            decision[item] = 1
            capacity -= weights[item]
    return decision


@numba.njit
def route(costs: np.ndarray, tails: np.ndarray, heads: np.ndarray) -> np.ndarray:
    node = heads.max()
    distance, last = np.full(node + 1, np.inf), np.zeros(node + 1, np.int64)
    distance[0] = 0
    for edge in range(len(costs)):
        if distance[tails[edge]] + costs[edge] < distance[heads[edge]]:
            distance[heads[edge]] = distance[tails[edge]] + costs[edge]
            last[heads[edge]] = edge
    decision = np.zeros(len(costs))
    while node != 0:
        decision[last[node]] = 1
        node = tails[last[node]]
    return decision


class Solver(pyepo.model.opt.optModel):
    """A function from costs to a decision, as PyEPO wants it."""

    def __init__(self, size: int, sense: int, function: Callable[[np.ndarray], np.ndarray]) -> None:
        self.size, self.modelSense, self.function = size, sense, function
        super().__init__()

    def _getModel(self) -> tuple[None, list[int]]:
        return None, list(range(self.size))

    def setObj(self, costs: Any) -> None:
        self.costs = np.asarray(costs.detach() if torch.is_tensor(costs) else costs, dtype=np.float64)

    def solve(self) -> tuple[np.ndarray, float]:
        decision = self.function(self.costs)
        return decision, self.costs @ decision


def load(folder: Path) -> tuple[Any, Solver, Callable[[], torch.nn.Module]]:
    """The data set, the solver, and a maker of linear models of the shape that ours has."""
    problem = tomllib.loads((folder / "problem.toml").read_text())
    ((parameter, predict),) = problem["predict"].items()
    table = pd.read_csv(folder / problem["data"]["train"])
    instances = table["instance"].nunique()
    costs = table[parameter].to_numpy(copy=True).reshape(instances, -1)
    features = table[predict["features"]]
    rows = ((features - features.mean()) / features.std()).to_numpy(copy=True).reshape(*costs.shape, -1)
    size, width = rows.shape[1:]
    if problem["kind"] == "knapsack":
        weights, capacity = table["weight"].to_numpy(np.int64)[:size], int(problem["capacity"])
        solver = Solver(size, pyepo.EPO.MAXIMIZE, lambda values: pack(values, weights, capacity))
        data = pyepo.data.dataset.optDataset(solver, rows, costs)
        return data, solver, lambda: torch.nn.Sequential(torch.nn.Linear(width, 1), torch.nn.Flatten())
    graph = pd.read_csv(folder / problem["graph"])
    tails, heads = graph["from"].to_numpy(), graph["to"].to_numpy()
    solver = Solver(size, pyepo.EPO.MINIMIZE, lambda values: route(values, tails, heads))
    return pyepo.data.dataset.optDataset(solver, rows[:, 0], costs), solver, lambda: torch.nn.Linear(width, size)


def their_epoch(data: Any, solver: Solver, model: torch.nn.Module, method: str, rate: float) -> float:
    """The median seconds of an epoch."""
    spo, blackbox = pyepo.func.SPOPlus(solver, processes=1), pyepo.func.blackboxOpt(solver, lambd=1, processes=1)
    tensors = next(iter(torch.utils.data.DataLoader(data, batch_size=len(data))))
    optimizer, times = torch.optim.Adam(model.parameters(), lr=rate), []
    for _ in range(EPOCHS):
        started = time.perf_counter()
        # Indexing is much faster than the DataLoader of PyEPO's tutorials.
        for batch in torch.randperm(len(data)).split(32):
            features, costs, decisions, optima = (whole[batch] for whole in tensors)
            predicted = model(features)
            if method == "spo":
                loss = spo(predicted, costs, decisions, optima)
            else:
                loss = ((blackbox(predicted) * costs).sum(1) - optima.squeeze(1)).abs().mean()
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("knapsack", type=Path, metavar="KNAPSACK")
    arguments.add_argument("grid", type=Path, metavar="GRID")
    given = arguments.parse_args()
    torch.set_num_threads(1)

    lines = []
    for folder, rate in [(given.knapsack, 0.7), (given.grid, 0.01)]:
        data, solver, make_model = load(folder)
        train = [given.program, "train", folder / "problem.toml", "--json"]
        for method in ("spo", "blackbox"):
            theirs = their_epoch(data, solver, make_model(), method, rate)
            fixed = settings(f"train.learning_rate={rate}", "train.lambda=1", f"train.epochs={EPOCHS}")
            ours = median_run(*train, "--method", method, *fixed).json["seconds"] / EPOCHS
            lines.append(
                [folder.name, f"{method} epoch", 1000 * theirs, 1000 * ours, f"{theirs / ours:.1f} times faster"]
            )
            if method == "spo" and folder == given.knapsack:
                ours = median_run(*train, "--method", "bl-c", "--passes", 1).json["seconds"]
                lines.append([folder.name, "bl-c pass", "", 1000 * ours, f"{ours / theirs:.1f} of their SPO+ epochs"])
    header("Data", "Work", "PyEPO, ms", "Ours, ms", "Ratio")
    for line in lines:
        row(line)


if __name__ == "__main__":
    main()
