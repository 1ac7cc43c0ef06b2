"""Trains networks and LightGBM through the adapters.

`--speed` times one network with our SPO+ and with PyEPO's, on DATA/knapsack-values. It needs what their_pyepo.py needs.
Otherwise it gives the regret on the splits of DATA/knapsack-weights, and needs torch, lightgbm and pandas.
"""

import copy
import itertools
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import tomllib
import torch
from program import header, parser, row

import branchlearn as bl
from branchlearn.lightgbm import Metric, Objective
from branchlearn.torch import RegretLoss

#: Takes a batch's predictions and the numbers of its instances.
Loss = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
#: The widths of the smoothing that are tried, as multiples of the default.
WIDTHS = (0.5, 1, 2)


def network(features: int, seed: int) -> torch.nn.Module:
    torch.manual_seed(seed)
    return torch.nn.Sequential(
        torch.nn.Linear(features, 16), torch.nn.ReLU(), torch.nn.Linear(16, 1), torch.nn.Flatten()
    )


def epoch(
    model: torch.nn.Module, optimizer: torch.optim.Optimizer, X: torch.Tensor, loss: Loss, size: int = 32
) -> None:
    for batch in torch.randperm(len(X)).split(size):
        optimizer.zero_grad()
        loss(model(X[batch]), batch).backward()
        optimizer.step()


def speed(data: Path) -> None:
    from their_pyepo import Job

    header("Capacity", "Batch", "PyEPO, s", "Ours, s", "Ratio", "No solver, s", "PyEPO's regret, %", "Ours, %")
    for capacity in (60, 180):
        job = Job(data / "knapsack-values", capacity)
        X, *truth = job.parts["train"]
        spo, ours = job.loss("spo", 1), bl.Dataset(data / "knapsack-values/problem.toml", capacity=capacity)
        losses: list[Loss] = [
            lambda predicted, batch, spo=spo, truth=truth: spo(predicted, *(whole[batch] for whole in truth)),
            RegretLoss(ours, "spo"),
            lambda predicted, _: predicted.square().mean(),
        ]
        for size in (32, 128):
            seconds, regrets = np.zeros((2, 3, len(losses)))
            for seed, (at, loss) in itertools.product(range(3), enumerate(losses)):
                model, started = network(X.shape[-1], seed), time.perf_counter()
                optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
                for _ in range(30):
                    epoch(model, optimizer, X, loss, size)
                seconds[seed, at], regrets[seed, at] = time.perf_counter() - started, job.regret(model, "test")
            theirs, own, bare = min(seconds, key=lambda one: one[0] / one[1])
            row([capacity, size, theirs, own, theirs / own, bare, *regrets.mean(0)[:2]])


class Split:
    """One split's features and data sets. The last quarter of its training part is for validation."""

    def __init__(self, folder: Path) -> None:
        problem = folder / "problem.toml"
        names = tomllib.loads(problem.read_text())["predict"]["weight"]["features"]
        past, future = (pd.read_csv(folder / f"{part}.csv")[names] for part in ("train", "test"))
        whole, self.test = bl.Dataset(problem, "train"), bl.Dataset(problem, "test")
        self.train, self.valid = whole[: len(whole) * 3 // 4], whole[len(whole) * 3 // 4 :]
        rows = [((frame - past.mean()) / past.std()).to_numpy() for frame in (past, past, future)]
        self.parts = [self.train, self.valid, self.test]
        self.features = [own[part.rows] for own, part in zip(rows, self.parts, strict=True)]

    def by_network(self) -> list[float]:
        """The test regret after training on squared error, and after going on from there with the regret."""
        X = [
            torch.tensor(own).float().reshape(len(part), -1, own.shape[1])
            for own, part in zip(self.features, self.parts, strict=True)
        ]
        y = [torch.tensor(part.truth).float().reshape(len(part), -1) for part in self.parts]
        mean, spread = y[0].mean(), y[0].std()

        def regret(model: torch.nn.Module, part: int) -> float:
            return float(self.parts[part].regret((mean + spread * model(X[part])).detach()).mean())

        def best(start: torch.nn.Module, loss: Loss, score: Callable[[torch.nn.Module], float]) -> torch.nn.Module:
            model, kept = copy.deepcopy(start), []
            optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
            for _ in range(40):
                epoch(model, optimizer, X[0], lambda output, batch: loss(mean + spread * output, batch))
                kept.append(copy.deepcopy(model))
            return min(kept, key=score)

        def error(model: torch.nn.Module) -> float:
            return float((mean + spread * model(X[1]).detach() - y[1]).square().mean())

        plain = best(
            network(X[0].shape[-1], 0), lambda predicted, batch: (predicted - y[0][batch]).square().mean(), error
        )
        losses = [RegretLoss(self.train, width=factor * self.train.width) for factor in WIDTHS]
        tuned = min((best(plain, loss, lambda own: regret(own, 1)) for loss in losses), key=lambda own: regret(own, 1))
        return [regret(plain, 2), regret(tuned, 2)]

    def by_lightgbm(self) -> list[float]:
        """The same for LightGBM."""

        def boost(more: dict[str, object], **arguments: object) -> lightgbm.Booster:
            train, valid = (
                lightgbm.Dataset(self.features[at], self.parts[at].truth, free_raw_data=False) for at in (0, 1)
            )
            settings = {"num_leaves": 15, "learning_rate": 0.05, "num_threads": 1, "verbose": -1} | more
            return lightgbm.train(
                settings, train, 500, [valid], callbacks=[lightgbm.early_stopping(50, verbose=False)], **arguments
            )

        def regret(model: lightgbm.Booster, part: int) -> float:
            return float(self.parts[part].regret(model.predict(self.features[part])).mean())

        plain = boost({})
        objectives = [Objective(self.train, width=factor * self.train.width) for factor in WIDTHS]
        further = [
            {"objective": own, "metric": "None", "num_leaves": leaves} for own in objectives for leaves in (4, 15)
        ]
        tuned = [boost(more, feval=Metric(self.valid), init_model=plain) for more in further]
        return [regret(plain, 2), regret(min(tuned, key=lambda own: regret(own, 1)), 2)]


def regrets(data: Path) -> None:
    splits = [Split(data / f"knapsack-weights/split-{split}") for split in range(5)]
    header("Mean test regret", "On squared error", "Then on the regret")
    for name, fit in [("Network", Split.by_network), ("LightGBM", Split.by_lightgbm)]:
        row([name, *map(statistics.mean, zip(*map(fit, splits), strict=True))])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--speed", action="store_true")
    given = arguments.parse_args()
    torch.set_num_threads(1)
    (speed if given.speed else regrets)(given.data)


if __name__ == "__main__":
    main()
