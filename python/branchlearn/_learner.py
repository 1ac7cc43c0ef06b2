"""Another tool's estimator, as a method of a comparison."""

import copy
import re
from collections.abc import Callable
from typing import Any

import numpy as np

from ._columns import Floats
from ._estimator import Estimator


class Learner:
    """Fits a new copy of `estimator` each time that it is called."""

    def __init__(self, estimator: Any) -> None:
        if isinstance(estimator, Estimator):
            raise TypeError("methods: give one of our own by its name, or as {'method': ..., and its settings}")
        if isinstance(estimator, type) or not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
            raise TypeError(
                f"methods: expected a name, a dictionary or an object with fit and predict, not {estimator!r}"
            )
        self._estimator = estimator
        self._settings = estimator.get_params() if hasattr(estimator, "get_params") else {}

    def __call__(self, features: Floats, targets: Floats, seed: int) -> Callable[[Floats], list[float]]:
        own = copy.deepcopy(self._estimator)
        unseeded = [key for key, value in self._settings.items() if key.endswith("random_state") and value is None]
        if unseeded:
            own.set_params(**dict.fromkeys(unseeded, seed % 2**31))
        own.fit(features, targets)
        return lambda rows: np.asarray(own.predict(rows), np.float64).ravel().tolist()

    def __str__(self) -> str:
        """Its class and its settings, without the addresses that differ from one process to the next."""
        return re.sub(r" at 0x\w+", "", f"{type(self._estimator).__name__} {self._settings}")
