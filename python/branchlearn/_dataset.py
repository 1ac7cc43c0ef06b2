"""True values against which any model's predictions get a regret and a gradient."""

import copy
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _native
from ._columns import Floats, only, positions
from ._landscape import Landscape, increasing, landscape
from ._scoring import call_on_truth
from ._settings import Problem, plain

Positions = NDArray[np.uintp]


class _Parameter(NamedTuple):
    """One unknown parameter's values, instance after instance."""

    starts: NDArray[np.intp]
    """Where each instance's values start, and then how many there are."""
    rows: NDArray[np.intp]
    """The row of the table that each is in."""
    truth: Floats
    size: int | None
    """How many values an instance has, if all have as many."""

    def of(self, instances: Positions) -> NDArray[np.intp]:
        """Where the values of `instances` are."""
        return np.concatenate([np.arange(self.starts[at], self.starts[at + 1]) for at in instances.tolist()])


class _Solved:
    """The solved instances and the losses on them, which all parts of a `Dataset` share."""

    def __init__(self, problem: Problem, truth: Any, settings: dict[str, Any]) -> None:
        self.arguments = problem, truth, settings
        call = call_on_truth(problem, truth, settings, [])
        self.seed = int(call.settings.train.get("seed", 0))
        self._native = call.native().truths()
        self._losses: dict[str, _native.Loss] = {}
        self.parameters: dict[str, _Parameter] = {}
        for name, instances in self._native.rows():
            sizes = [len(instance) for instance in instances]
            rows, values = np.array([pair for instance in instances for pair in instance]).T
            size = sizes[0] if len(set(sizes)) == 1 else None
            self.parameters[name] = _Parameter(np.cumsum([0, *sizes]), rows.astype(np.intp), values, size)

    @property
    def native(self) -> _native.Truths:
        if self._native.is_cancelled():
            # Ctrl-C ends the extension's work for good, and a notebook goes on.
            vars(self).update(vars(_Solved(*self.arguments)))
        return self._native

    def loss(self, name: str, settings: dict[str, Any]) -> _native.Loss:
        native, key = self.native, repr((name, settings))
        if key not in self._losses:
            own = {key.removesuffix("_"): plain(value) for key, value in settings.items() if value is not None}
            self._losses[key] = native.loss(name, own, self.seed)
        return self._losses[key]

    def __reduce__(self) -> tuple[Any, ...]:
        return _Solved, self.arguments

    def __deepcopy__(self, _: object) -> "_Solved":
        return self


class Dataset:
    """Instances with their true values, solved once. Indexing picks whole instances, in the order of the index.

    Predictions are an array of instances × elements, or a flat one with a value for each of `rows`. A parameter of
    the whole instance has one value for each instance. For several unknown parameters they are a dictionary.

    Args:
        problem: As for `Estimator`.
        truth: As for `score_predictions`: the true values, `Arrays` or a `Table` with all parameters, a data file, or
            a part of the problem file's data.
        **settings: As for `Estimator`. `seed` fixes the draws of the losses that make any.
    """

    def __init__(self, problem: Problem, truth: Any = "train", **settings: Any) -> None:
        self._solved = _Solved(problem, truth, settings)
        self._instances: Positions = np.arange(len(self._solved.native.optima()), dtype=np.uintp)
        self._is_whole = True

    def __len__(self) -> int:
        return len(self._instances)

    def __getitem__(self, index: Any) -> "Dataset":
        subset = copy.copy(self)
        subset._instances, subset._is_whole = self._instances[positions(index, len(self))], False
        return subset

    def __repr__(self) -> str:
        return f"<Dataset of {len(self)} instances with unknown {', '.join(self._solved.parameters)}>"

    @property
    def optima(self) -> Floats:
        """Each instance's best objective under its true values."""
        return np.array(self._solved.native.optima())[self._instances]

    @property
    def rows(self) -> Any:
        """The rows of the table that flat predictions are for. The whole data set has them in the table's order."""
        return self._flat(lambda own: own.rows)

    @property
    def truth(self) -> Any:
        """The true value in each of `rows`."""
        return self._flat(lambda own: own.truth)

    @property
    def width(self) -> Any:
        """The standard deviation by which `gradient` smooths, unless it is given another `width`."""
        return only(dict(zip(self._solved.parameters, self._solved.native.widths(), strict=True)))

    def regret(self, predictions: Any) -> Floats:
        """The post-hoc regret of each instance."""
        return self._solved.native.regrets(self._instances, self._lists(self._arrays(predictions)))

    def gradient(self, predictions: Any, loss: str = "smoothed", **settings: Any) -> Any:
        """The gradient of each instance's loss in its predictions, in their shape.

        Args:
            loss: "smoothed" is the regret under Gaussian noise on one prediction at a time, from its exact pieces.
                The others are the losses of the gradient methods, such as "spo".
            **settings: The loss's own: `width` for "smoothed", and otherwise those of the method.
        """
        arrays, made = self._arrays(predictions), self._solved.loss(loss, settings)
        lists = self._solved.native.gradient(made, self._instances, self._lists(arrays))
        slopes = {}
        for (name, own), flat in zip(self._solved.parameters.items(), lists, strict=True):
            slopes[name] = (
                self._in_table_order(own, flat) if arrays[name].ndim == 1 else flat.reshape(arrays[name].shape)
            )
        return slopes if isinstance(predictions, Mapping) else only(slopes)

    def line_search(self, base: Any, direction: Any, *, at: ArrayLike = ()) -> Landscape:
        """The exact mean regret of `base + γ * direction` for every γ. Its `best` is the least, as (γ, regret)."""
        lists = [self._lists(self._arrays(one)) for one in (base, direction)]
        return landscape(self._solved.native.landscape(self._instances, lists[0], lists[1], increasing(at)), at)

    def _arrays(self, predictions: Any) -> dict[str, Floats]:
        names = self._solved.parameters.keys()
        named = predictions if isinstance(predictions, Mapping) else {next(iter(names)): predictions}
        if named.keys() != names:
            raise ValueError(f"the predictions must be a dictionary with an array for each of {', '.join(names)}")
        return {name: np.asarray(named[name], np.float64) for name in names}

    def _lists(self, arrays: dict[str, Floats]) -> list[Floats]:
        """The `arrays` as the extension takes them: flat, and instance after instance."""
        lists = []
        for name, own in self._solved.parameters.items():
            array = arrays[name]
            if array.ndim != 1 and array.shape != (len(self), own.size):
                expected = f"of the shape {(len(self), own.size)}, or flat" if own.size else "flat"
                raise ValueError(f"the predictions of `{name}` must be {expected}, and have the shape {array.shape}")
            lists.append(array[own.rows] if self._is_whole and array.shape == own.rows.shape else array.ravel())
        return lists

    def _in_table_order(self, own: _Parameter, flat: NDArray[Any]) -> NDArray[Any]:
        if not self._is_whole:
            return flat
        ordered = np.empty_like(flat)
        ordered[own.rows] = flat
        return ordered

    def _flat(self, pick: Any) -> Any:
        parameters = self._solved.parameters.items()
        return only({name: self._in_table_order(own, pick(own)[own.of(self._instances)]) for name, own in parameters})
