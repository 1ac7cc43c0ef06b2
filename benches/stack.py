"""`bl-stack` beside `bl-s`, `boosted` and LightGBM, on the real data in DATA and on generated data.

It needs lightgbm and pandas. Every time is for one thread.
"""

import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import NamedTuple

import tomllib
from program import header, parser, row, run, settings
from with_lightgbm import Boosted

SPLITS = range(5)
METHODS = ("bl-stack", "bl-s", "boosted")


class Cell(NamedTuple):
    name: str
    runs: list[tuple[Path, list[str]]]
    """The problem files, each with its overrides, of which the mean is taken."""
    has_constraints: bool = False
    in_percent: bool = False
    offset: str = ""
    """The intercept of `boosted` that is set to its best value on the test part, which no margin can beat."""


def real(data: Path) -> Iterator[Cell]:
    values = data / "knapsack-values/problem.toml"
    features = json.dumps([*tomllib.loads(values.read_text())["predict"]["value"]["features"], "weight"])
    for capacity in (60, 120, 180):
        overrides = [f"capacity={capacity}", f"predict.value.features={features}"]
        yield Cell(f"Knapsack values, capacity {capacity}, %", [(values, overrides)], in_percent=True)
    for name in ("battery", "scheduling", "dispatch"):
        yield Cell(name.capitalize(), [(data / f"programs/{name}/problem.toml", [])], name == "dispatch")
    weights = [data / f"knapsack-weights/split-{split}" for split in SPLITS]
    for name, overrides in [
        ("Knapsack weights", []),
        ("The same, `heaviest`, fixed penalty", ["capacity=200", "correction=heaviest", "penalty={fixed=500}"]),
    ]:
        yield Cell(name, [(split / "problem.toml", overrides) for split in weights], True)
    parts = [[f"data.{part}={split / part}.csv" for part in ("train", "test")] for split in weights]
    yield Cell("Trucks", [(data / "programs/trucks/problem.toml", own) for own in parts], True)
    for correction in ("scale", "reroute"):
        splits = [data / f"max-flow-polska/split-{split}/problem.toml" for split in SPLITS]
        yield Cell(f"POLSKA, `{correction}`", [(split, [f"correction={correction}"]) for split in splits], True)
    for degree in (8, 6):
        yield Cell(f"Grid, degree {degree}, %", [(data / f"shortest-path-deg{degree}/problem.toml", [])], False, True)
    yield Cell("Set cover", [(data / "programs/set-cover/problem.toml", [])], True)


def generated(program: Path, folder: Path, seed: int) -> Iterator[Cell]:
    for name, words, constraint in [
        ("Irregular weights", "knapsack", "weight"),
        ("Irregular values", "knapsack --unknown value --size 20", ""),
        ("Irregular demands", "newsvendor", "demand"),
    ]:
        runs = []
        for own in range(seed, seed + 3):
            out = folder / f"{name} {own}"
            run(
                program, "generate", *words.split(), "--irregular", "--test-instances", 500, "--seed", own, "--out", out
            )
            runs.append((out / "problem.toml", []))
        yield Cell(name, runs, bool(constraint), offset=constraint and f"{constraint}.intercept")


def measure(program: Path, cell: Cell, problem: Path, overrides: list[str]) -> list[float]:
    """The regret of each method and of LightGBM, and then the seconds of `bl-stack`, `bl-s` and LightGBM."""
    key, factor = ("normalized_regret", 100) if cell.in_percent else ("mean_regret", 1)
    regrets, seconds, shared = [], [], [problem, "--json", *settings(*overrides)]
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        for method in METHODS:
            trained = run(program, "train", *shared, "--method", method, "--threads", 1, "--out", model)
            regrets.append(run(program, "evaluate", *shared, "--model", model).json[key])
            seconds.append(trained.json["seconds"])
        if cell.offset:
            line = run(program, "landscape", *shared, "--model", model, "--on", "test", "--coefficient", cell.offset)
            regrets[-1] = line.json["best"]["mean_regret"]
    theirs = Boosted(program, problem, overrides)
    regrets.append(theirs.score(key, cell.has_constraints))
    return [*(factor * regret for regret in regrets), *seconds[:2], theirs.seconds]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--seed", type=int, default=0, help="that of the generated data")
    arguments.add_argument("--only", default="", help="the rows whose names have this text")
    given = arguments.parse_args()
    header("Test regret", *METHODS, "LightGBM", "bl-stack, s", "bl-s, s", "LightGBM, s")
    with tempfile.TemporaryDirectory() as folder:
        for cell in [*real(given.data.resolve()), *generated(given.program, Path(folder), given.seed)]:
            if given.only in cell.name:
                results = [measure(given.program, cell, *one) for one in cell.runs]
                row([cell.name, *map(mean, zip(*results, strict=True))])


if __name__ == "__main__":
    main()
