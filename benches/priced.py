"""A problem folder whose program has one unknown price for each slot, for solvers other than ours."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import tomllib


class Priced:
    """The variables that the prices of `size` slots stand at, and the way between the two."""

    def __init__(self, folder: Path, size: int) -> None:
        problem = tomllib.loads((folder / "problem.toml").read_text())
        (places,) = problem["bind"].values()
        places = places if isinstance(places, list) else [places]
        self.file = str(folder / problem["program"])
        self.names = [place["variable"].format(slot=slot) for place in places for slot in range(size)]
        self.factors = np.array([[place.get("factor", 1)] for place in places])
        self.pluses = np.array([[place.get("plus", 0)] for place in places])

    def costs(self, prices: np.ndarray) -> np.ndarray:
        return (self.factors * prices + self.pluses).ravel()

    def amounts(self, values: Sequence[float]) -> tuple[np.ndarray, float]:
        """What each price is multiplied by, and the known term, for these values of the variables."""
        by_place = np.reshape(values, (len(self.factors), -1))
        return (self.factors * by_place).sum(0), float((self.pluses * by_place).sum())
