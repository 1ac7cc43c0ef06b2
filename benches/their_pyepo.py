"""PyEPO on our problem folders, with a numba dynamic program as its solver, or Gurobi for a program.

It needs pyepo, numba, pandas and gurobipy.

A knapsack has unknown values, and whole weights that are the same in every instance. A shortest path has its edges
listed in an order that points forward.
"""

import itertools
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import gurobipy
import numba
import numpy as np
import pandas as pd
import pyepo
import tomllib
import torch
from priced import Priced

#: Takes the predictions, the true costs, the true optimal decisions and their objectives.
Loss = Callable[..., torch.Tensor]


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


def with_gurobi(folder: Path, size: int) -> Solver:
    priced = Priced(folder, size)
    model = gurobipy.read(priced.file, gurobipy.Env(params={"OutputFlag": 0}))
    model.Params.Threads = 1
    variables = [model.getVarByName(name) for name in priced.names]

    def solve(prices: np.ndarray) -> np.ndarray:
        model.setAttr("Obj", variables, priced.costs(prices).tolist())
        model.optimize()
        return priced.amounts(model.getAttr("X", variables))[0]

    return Solver(size, pyepo.EPO.MINIMIZE if model.ModelSense > 0 else pyepo.EPO.MAXIMIZE, solve)


class Job:
    """One problem's data and solver."""

    def __init__(self, folder: Path, capacity: int | None = None) -> None:
        problem = tomllib.loads((folder / "problem.toml").read_text())
        ((parameter, predict),) = problem["predict"].items()
        tables = {part: pd.read_csv(folder / name) for part, name in problem["data"].items()}
        size = len(tables["train"]) // tables["train"]["instance"].nunique()
        self.is_shared = problem["kind"] != "shortest-path"
        if problem["kind"] == "program":
            self.solver = with_gurobi(folder, size)
        elif self.is_shared:
            weights, room = tables["train"]["weight"].to_numpy(np.int64)[:size], capacity or int(problem["capacity"])
            self.solver = Solver(size, pyepo.EPO.MAXIMIZE, lambda values: pack(values, weights, room))
        else:
            graph = pd.read_csv(folder / problem["graph"])
            tails, heads = graph["from"].to_numpy(), graph["to"].to_numpy()
            self.solver = Solver(size, pyepo.EPO.MINIMIZE, lambda values: route(values, tails, heads))

        trained = tables["train"][predict["features"]]
        self.parts: dict[str, list[torch.Tensor]] = {}
        self.datasets: dict[str, Any] = {}
        for part, table in tables.items():
            costs = table[parameter].to_numpy(copy=True).reshape(-1, size)
            standardized = (table[predict["features"]] - trained.mean()) / trained.std()
            rows = standardized.to_numpy(copy=True).reshape(*costs.shape, -1)
            data = pyepo.data.dataset.optDataset(self.solver, rows if self.is_shared else rows[:, 0], costs)
            self.datasets[part] = data
            self.parts[part] = next(iter(torch.utils.data.DataLoader(data, batch_size=len(data))))

    def model(self) -> torch.nn.Module:
        """A new linear model of the shape that ours has."""
        width = self.parts["train"][0].shape[-1]
        shared = torch.nn.Sequential(torch.nn.Linear(width, 1), torch.nn.Flatten())
        return shared if self.is_shared else torch.nn.Linear(width, self.solver.size)

    def loss(self, method: str, push: float) -> Loss:
        """PyEPO's loss. `push` is its λ, or for the losses that draw noise their σ in standard deviations."""
        func, solver, noise = pyepo.func, self.solver, push * float(self.parts["train"][1].std())
        pooled = {"dataset": self.datasets["train"]}
        if method in ("blackbox", "imle"):
            spread = noise / push
            decide = (
                func.blackboxOpt(solver, push)
                if method == "blackbox"
                else func.implicitMLE(solver, 1, 0.2 * spread, push)
            )
            return lambda predicted, costs, _, optima: (
                ((decide(predicted) * costs).sum(1) - optima.squeeze(1)).abs().mean()
            )
        if method == "spo":
            return func.SPOPlus(solver)
        if method in ("pg", "listwise"):
            by_costs = (
                func.perturbationGradient(solver, push)
                if method == "pg"
                else func.listwiseLearningToRank(solver, **pooled)
            )
            return lambda predicted, costs, *_: by_costs(predicted, costs)
        contrast = func.contrastiveMAP if method == "nce-map" else func.noiseContrastiveEstimation
        by_decisions = func.perturbedFenchelYoung(solver, 3, noise) if method == "pfy" else contrast(solver, **pooled)
        return lambda predicted, _, decisions, __: by_decisions(predicted, decisions)

    def epochs(self, model: torch.nn.Module, method: str, rate: float, push: float = 1) -> Iterator[None]:
        """Trains `model` by Adam in batches of 32, for an epoch each time it is advanced."""
        loss_of = self.loss(method, push)
        optimizer, tensors = torch.optim.Adam(model.parameters(), lr=rate), self.parts["train"]
        while True:
            # Indexing is much faster than the DataLoader of PyEPO's tutorials.
            for batch in torch.randperm(len(tensors[0])).split(32):
                features, *truth = (whole[batch] for whole in tensors)
                loss = loss_of(model(features), *truth)
                optimizer.zero_grad()
                loss.backward()
                optimizer.step()
            yield

    def fit_seconds(self) -> float:
        """The time of what a user runs: 20 SPO+ epochs at each of three learning rates, with no validation."""
        started = time.perf_counter()
        for rate in (0.01, 0.1, 0.7):
            for _ in itertools.islice(self.epochs(self.model(), "spo", rate), 20):
                pass
        return time.perf_counter() - started

    def regret(self, model: torch.nn.Module, part: str) -> float:
        """The normalized regret, in percent."""
        features, costs, _, optima = self.parts[part]
        decisions = np.array([self.solver.function(one) for one in model(features).detach().double().numpy()])
        lost = np.abs((decisions * costs.numpy()).sum(1) - optima.numpy().ravel())
        return float(100 * lost.sum() / np.abs(optima.numpy()).sum())
