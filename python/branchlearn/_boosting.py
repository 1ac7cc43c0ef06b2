"""What the objectives and metrics of LightGBM and XGBoost have in common. Neither library is imported."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ._columns import Floats
from ._dataset import Dataset


class Matcher:
    """Finds the data set that a booster's rows are those of, by their labels."""

    def __init__(self, datasets: Sequence[Dataset]) -> None:
        self._truths = [(dataset, dataset.truth) for dataset in datasets]
        if not datasets or any(isinstance(truth, dict) for _, truth in self._truths):
            raise ValueError("expected a Dataset with one unknown parameter, as a booster predicts only one")

    def match(self, first: Any, second: Any) -> tuple[Dataset, Floats]:
        """The data set and the predictions. `train` gives (predictions, data), and estimators (labels, predictions)."""
        labels, predictions = (second.get_label(), first) if hasattr(second, "get_label") else (first, second)
        for dataset, truth in self._truths:
            # Boosters keep their labels in single precision.
            if np.size(labels) == truth.size and np.allclose(np.ravel(labels), truth, rtol=1e-6, atol=1e-30):
                return dataset, np.ravel(predictions).astype(np.float64)
        raise ValueError("the booster's labels are not the true values of a Dataset that was given, row for row")


class Objective(Matcher):
    """The gradient of the regret, as a booster's objective.

    Every second derivative is one, and the gradient is scaled to the data set's `width`. So a learning rate of 0.1
    moves the predictions by at most about a tenth of that in a round, whatever the units of the objective.

    Args:
        dataset: The training instances. The booster's labels must be their true values.
        loss: What the gradient is of: "smoothed", "spo" or any other of `Dataset.gradient`.
        **settings: That loss's own.
    """

    def __init__(self, dataset: Dataset, loss: str = "smoothed", **settings: Any) -> None:
        super().__init__([dataset])
        self._loss, self._settings, self._width = loss, settings, dataset.width
        self.__name__ = "regret"

    def __call__(self, first: Any, second: Any) -> tuple[Floats, Floats]:
        dataset, predictions = self.match(first, second)
        slopes = dataset.gradient(predictions, self._loss, **self._settings)
        return slopes * self._width / (np.sqrt(np.mean(slopes**2)) or 1), np.ones_like(slopes)


class Metric(Matcher):
    def __init__(self, *datasets: Dataset) -> None:
        super().__init__(datasets)
        self.__name__ = "regret"

    def regret(self, first: Any, second: Any) -> float:
        dataset, predictions = self.match(first, second)
        return float(dataset.regret(predictions).mean())
