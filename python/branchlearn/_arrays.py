"""Instances of one size, as arrays."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

from numpy.typing import ArrayLike

from ._columns import Column, column, frame_columns, is_frame, positions


class Arrays:
    """Features together with the parameters that differ between instances. Indexing picks whole instances.

    Args:
        X: The features: instances × elements × features, or instances × features if the elements share them. A data
            frame has a row for each instance. A problem with two tables takes `{"nodes": ..., "edges": ...}`.
        feature_names: What the features are called. By default `x0`, `x1` and so on, or a data frame's headings.
        **columns: Parameters, and anything else that `features` or a penalty names. Each is instances × elements, or
            has one value for each instance.
    """

    def __init__(self, X: Any = None, *, feature_names: Sequence[str] | None = None, **columns: ArrayLike) -> None:
        tables = X if isinstance(X, Mapping) else {} if X is None else {"": X}
        self.features = {table: _features(source, feature_names) for table, source in tables.items()}
        self.columns = {name: column(name, source) for name, source in columns.items()}
        everything = [item for table in (*self.features.values(), self.columns) for item in table.items()]
        if not everything:
            raise ValueError("there are no features and no columns")
        first, count = everything[0][0], everything[0][1].shape[:1]
        for name, one in everything:
            if len(one.shape) not in (1, 2):
                raise ValueError(f"`{name}` must be instances × elements, and has the shape {one.shape}")
            if one.shape[:1] != count:
                raise ValueError(f"`{name}` has {one.shape[0]} instances, and `{first}` has {count[0]}")
        self.shape = count

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> "Arrays":
        picked, subset = positions(index, len(self)), copy.copy(self)
        subset.features = {
            table: {name: one[picked] for name, one in features.items()} for table, features in self.features.items()
        }
        subset.columns = {name: one[picked] for name, one in self.columns.items()}
        subset.shape = (len(picked),)
        return subset

    def __repr__(self) -> str:
        names = [name for table in (*self.features.values(), self.columns) for name in table]
        return f"<Arrays of {len(self)} instances: {', '.join(names)}>"


def _features(source: Any, names: Sequence[str] | None) -> dict[str, Column]:
    if is_frame(source):
        found = frame_columns(source)
        if "instance" in found:
            raise ValueError("X has a column `instance`; give a data frame with a row for each element as Table(frame)")
    else:
        whole = column("X", source)
        if len(whole.shape) not in (2, 3):
            raise ValueError(
                f"X must be instances × features or instances × elements × features, and has the shape {whole.shape}"
            )
        found = {f"x{feature}": whole[..., feature] for feature in range(whole.shape[-1])}
    if names is not None and not len(set(names)) == len(names) == len(found):
        raise ValueError(f"feature_names must be {len(found)} different names")
    return found if names is None else dict(zip(names, found.values(), strict=True))
