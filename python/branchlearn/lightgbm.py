"""An objective and a metric that train LightGBM on the regret of its decisions."""

from typing import Any

from . import _boosting
from ._boosting import Objective

__all__ = ["Metric", "Objective"]


class Metric(_boosting.Metric):
    """The mean post-hoc regret, on whichever of the given data sets is being evaluated."""

    def __call__(self, first: Any, second: Any) -> tuple[str, float, bool]:
        return "regret", self.regret(first, second), False
