"""The exact regret along a line."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._columns import Floats


class Landscape(NamedTuple):
    """The exact mean regret over one number, such as a coefficient, in pieces from left to right."""

    ends: Floats
    """Where each piece starts and ends: pieces × 2. The outermost ends are infinite."""
    regrets: Floats
    """The mean regret just inside those ends: pieces × 2."""
    shapes: NDArray[np.str_]
    """Whether each piece is "constant", "linear" or "curved"."""
    current: tuple[float, float]
    """The number's present value, and the mean regret there."""
    best: tuple[float, float]
    """The value with the least mean regret, and that regret."""
    at: Floats
    """The mean regret at each of the values that were asked for."""


def increasing(at: ArrayLike) -> list[float]:
    """The values `at`, as the extension takes them."""
    values = np.unique(np.asarray(at, np.float64))
    if not np.isfinite(values).all():
        raise ValueError("at: expected finite values")
    return list(values)


def landscape(found: Any, at: ArrayLike) -> Landscape:
    """What the extension has `found` for the `increasing` values of `at`."""
    pieces, shapes, current, best, regrets = found
    ends, inside = np.array(pieces).swapaxes(0, 1)
    asked = np.array(regrets)[np.searchsorted(increasing(at), np.asarray(at, np.float64))]
    return Landscape(ends, inside, np.array(shapes), current, best, asked)
