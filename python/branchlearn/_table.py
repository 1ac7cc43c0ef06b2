"""Instances as a table with a row for each element, which is how data files have them."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._columns import Column, frame_columns, listed, native_frame, positions


class Table:
    """A data frame with a row for each element of each instance. Its length and indexing count whole instances.

    Args:
        frame: A data frame, or a dictionary of columns, with what a data file would have.
        instance: The column or columns that name a row's instance.
        **frames: In place of `frame`, for a problem with two tables: `nodes=...` and `edges=...`.
    """

    def __init__(self, frame: Any = None, *, instance: str | Sequence[str] = "instance", **frames: Any) -> None:
        if (frame is None) == (not frames):
            raise TypeError("give one data frame, or one for each table by name")
        self.instance = listed(instance)
        self.tables = {table: _columns(source) for table, source in (frames or {"": frame}).items()}
        self._owners, count = self._number_instances()
        self.shape = (count,)

    def _number_instances(self) -> tuple[dict[str, NDArray[np.intp]], int]:
        """Each row's instance, numbered in the order in which they first appear, and how many there are."""
        numbers: dict[tuple[str, ...], int] = {}
        owners = {}
        for table, columns in self.tables.items():
            frame = native_frame("the table", columns)
            keys = zip(*(frame.names(heading) for heading in self.instance), strict=True)
            owners[table] = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        return owners, len(numbers)

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, index: Any) -> "Table":
        picked, subset = positions(index, len(self)), copy.copy(self)
        if len(np.unique(picked)) < len(picked):
            raise ValueError("a Table cannot hold an instance twice, since its rows would count as one instance")
        renumbered = np.full(len(self), -1, np.intp)
        renumbered[picked] = np.arange(len(picked))
        subset.tables, subset._owners, subset.shape = {}, {}, (len(picked),)
        for table, columns in self.tables.items():
            owners = renumbered[self._owners[table]]
            subset.tables[table] = {heading: one[owners >= 0] for heading, one in columns.items()}
            subset._owners[table] = owners[owners >= 0]
        return subset

    def __repr__(self) -> str:
        return f"<Table of {len(self)} instances in {sum(map(len, self._owners.values()))} rows>"


def _columns(source: Any) -> dict[str, Column]:
    # pandas often keeps the instance and the element in the index.
    levels = [name for name in getattr(getattr(source, "index", None), "names", []) if name is not None]
    indexed = {name: source.index.get_level_values(name) for name in levels}
    return {**frame_columns(indexed), **frame_columns(source)}
