"""LightGBM and a solver, as a practitioner would use them on a problem file."""

import tempfile
import time
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import tomllib
from program import run, settings

FOLDS, RUNS = 4, 24
PARAMETERS = {"num_leaves": 15, "learning_rate": 0.05, "num_threads": 1, "verbose": -1}
#: The margins that are tried, in standard deviations of the error.
MARGINS = (-1, -0.5, 0, 0.25, 0.5, 0.75, 1, 1.25, 1.5, 2, 3, 5)


class Boosted:
    """The mean of four models, each stopped early on the fold that it leaves out.

    They see the features, each of those less its mean over the instance, and the element's position.
    """

    def __init__(self, program: Path, problem: Path, overrides: list[str]) -> None:
        self.command = [program, "evaluate", problem, "--json", *settings(*overrides)]
        file = tomllib.loads(problem.read_text())
        given = dict(pair.split("=", 1) for pair in overrides)
        ((self.name, predict),) = file["predict"].items()
        listed = given.get(f"predict.{self.name}.features")
        self.features = tomllib.loads(f"own = {listed}")["own"] if listed else predict["features"]
        paths = {part: problem.parent / given.get(f"data.{part}", file["data"][part]) for part in ("train", "test")}
        self.frames = {part: pd.read_csv(path) for part, path in paths.items()}

        train, test = (self.inputs(frame) for frame in self.frames.values())
        self.truth = self.frames["train"][self.name].to_numpy()
        instances = pd.factorize(self.frames["train"]["instance"])[0]
        folds = instances * RUNS // (instances.max() + 1) % FOLDS
        started, models = time.perf_counter(), []
        for fold in range(FOLDS):
            own, held_out = (lightgbm.Dataset(train[rows], self.truth[rows]) for rows in (folds != fold, folds == fold))
            stop = lightgbm.early_stopping(50, verbose=False)
            models.append(lightgbm.train(PARAMETERS, own, 2000, [held_out], callbacks=[stop]))
        self.seconds = time.perf_counter() - started
        each = np.array([model.predict(train) for model in models])
        self.predictions = {
            "train": each[folds, np.arange(len(folds))],
            "test": np.mean([model.predict(test) for model in models], axis=0),
        }

    def inputs(self, frame: pd.DataFrame) -> np.ndarray:
        instances = frame.groupby("instance")
        context = frame[self.features] - instances[self.features].transform("mean")
        return np.column_stack([frame[self.features], context, instances.cumcount()])

    def score(self, measure: str, tunes_margin: bool) -> float:
        """The `measure` of `evaluate` on the test part. A margin is tuned on the out-of-fold predictions."""
        error = np.std(self.predictions["train"] - self.truth)
        margins = [error * margin for margin in MARGINS] if tunes_margin else [0.0]
        return self.evaluate("test", min(margins, key=lambda own: self.evaluate("train", own, measure)), measure)

    def evaluate(self, part: str, margin: float, measure: str) -> float:
        keys = self.frames[part].iloc[:, :2]
        with tempfile.NamedTemporaryFile(suffix=".csv") as file:
            keys.assign(**{self.name: self.predictions[part] + margin}).to_csv(file.name, index=False)
            return float(run(*self.command, "--on", part, "--predictions", file.name).json[measure])
