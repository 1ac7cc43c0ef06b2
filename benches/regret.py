"""Test regret of the default trainer and the gradient baselines, with default settings, on the real data.

DATA holds a folder for each data set: knapsack-weights/split-N, max-flow-polska/split-N, max-flow-usanet,
vertex-cover-abilene, flow-shop, min-cost-flow-usanet, knapsack-values, shortest-path-deg8 and shortest-path-deg6.
"""

import itertools
import json
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import geometric_mean, mean
from typing import Any

import tomllib
from program import Word, header, parser, row, run, settings

SPLITS = range(5)


class Trainer:
    def __init__(self, program: Path, data: Path) -> None:
        self.program, self.data = program, data

    def score(self, folder: str, options: Sequence[Word], overrides: Sequence[str], factor: float = 1) -> Any:
        """What `evaluate` says of the trained model, with its predictions multiplied by `factor`."""
        shared = [self.data / folder / "problem.toml", "--json", *settings(*overrides)]
        with tempfile.TemporaryDirectory() as scratch:
            model = Path(scratch) / "model.json"
            run(self.program, "train", *shared, *options, "--out", model)
            model.write_text(json.dumps(json.loads(model.read_text(), parse_float=lambda text: factor * float(text))))
            return run(self.program, "evaluate", *shared, "--model", model).json

    def regret(
        self, folders: Sequence[str], options: Sequence[Word], overrides: Sequence[str], factor: float = 1
    ) -> float:
        return mean(self.score(folder, options, overrides, factor)["mean_regret"] for folder in folders)


def knapsack_weights(trainer: Trainer) -> None:
    folders = [f"knapsack-weights/split-{split}" for split in SPLITS]

    def ratio(overrides: list[str]) -> float:
        published = ["--method", "bl-c", "--passes", "3", *settings("predict.weight.intercept=false"), "--init"]
        theirs = mean(
            trainer.regret([one], [*published, trainer.data / one / "published-start.json"], overrides)
            for one in folders
        )
        return trainer.regret(folders, [], overrides) / theirs

    capacities, ratios = [100, 150, 200, 250], []
    header("bl-s over bl-c", *map(str, capacities))
    for correction, penalty in itertools.product(
        ["lowest-ratio", "heaviest", "drop-all"], ["proportional=0.1", "fixed=500"]
    ):
        cells = [
            [f"capacity={capacity}", f"correction={correction}", f"penalty={{{penalty}}}"] for capacity in capacities
        ]
        with ThreadPoolExecutor() as pool:
            ratios += pool.map(ratio, cells)
        row([f"{correction}, {penalty}", *(f"{one:.2f}" for one in ratios[-len(capacities) :])])
    print(f"\nGeometric mean {geometric_mean(ratios):.3f}, highest {max(ratios):.3f}\n")


def other_problems(trainer: Trainer) -> None:
    polska = [f"max-flow-polska/split-{split}" for split in SPLITS]
    jobs = [(f"POLSKA, {correction}", polska, [f"correction={correction}"]) for correction in ("scale", "reroute")]
    jobs += [
        (name, [name], []) for name in ("max-flow-usanet", "vertex-cover-abilene", "flow-shop", "min-cost-flow-usanet")
    ]
    methods, columns = ["bl-s", "bl-c", "ridge"], []
    header("Test regret", *methods, "Least squares × 100")
    for name, folders, overrides in jobs:
        columns.append([trainer.regret(folders, ["--method", method], overrides) for method in methods])
        high = (
            trainer.regret(folders, ["--method", "ridge"], [*overrides, "train.strength=0"], 100)
            if folders is polska
            else ""
        )
        row([name, *columns[-1], high])
    row(["Geometric mean", *map(geometric_mean, zip(*columns, strict=True)), ""])
    print()


def objectives(trainer: Trainer) -> None:
    values = [("knapsack-values", [f"capacity={capacity}"]) for capacity in (60, 120, 180)]
    grids: list[tuple[str, list[str]]] = [("shortest-path-deg8", []), ("shortest-path-deg6", [])]
    plain = tomllib.loads((trainer.data / "knapsack-values/problem.toml").read_text())["predict"]["value"]["features"]
    features = json.dumps([*plain, "weight", *(f"{feature}*weight" for feature in plain)])
    products = [(folder, [*overrides, f"predict.value.features={features}"]) for folder, overrides in values]

    header("Normalized regret, %", "values, 60", "values, 120", "values, 180", "grid, degree 8", "grid, degree 6")
    least_squares = [(folder, [*overrides, "train.strength=0"]) for folder, overrides in products]
    seeded = [("bl-s", 1), ("spo", 5), ("blackbox", 5), ("bl-c", 1)]
    lines = [(method, method, values + grids, seeds) for method, seeds in seeded]
    lines += [("bl-s, with products", "bl-s", products, 1), ("least squares, with products", "ridge", least_squares, 1)]
    for label, method, jobs, seeds in lines:
        scores = [
            [trainer.score(folder, ["--method", method, "--seed", seed], overrides) for seed in range(seeds)]
            for folder, overrides in jobs
        ]
        row([label, *(f"{100 * mean(one['normalized_regret'] for one in runs):.3f}" for runs in scores)])


TABLES = {"weights": knapsack_weights, "others": other_problems, "objectives": objectives}


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--tables", nargs="+", choices=TABLES, default=list(TABLES))
    given = arguments.parse_args()
    for name in given.tables:
        TABLES[name](Trainer(given.program, given.data))


if __name__ == "__main__":
    main()
