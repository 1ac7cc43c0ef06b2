"""The keys of a result, in the types that the data had them in."""

import re
from typing import Any

import numpy as np

from ._arrays import Arrays
from ._call import Data
from ._columns import native_frame
from ._table import Table


def with_own_keys(result: dict[str, Any], data: Data) -> dict[str, Any]:
    """`result`, whose columns of names are lists of texts, with the values that those stand for in `data`."""
    return {key: _own(key, cells, data) if isinstance(cells, list) else cells for key, cells in result.items()}


def _own(heading: str, names: list[str], data: Data) -> Any:
    for columns in data.tables.values() if isinstance(data, Table) else ():
        given = columns[heading].given if heading in columns else None
        if given is not None:
            spelt = native_frame("the table", {heading: columns[heading]}).names(heading)
            rows = dict(zip(spelt, range(len(spelt)), strict=True))
            if rows.keys() >= set(names):
                return given[[rows[name] for name in names]]
            # Where a problem has two tables, each one's rows leave the other's keys empty.
            return [given[rows[name]] if name in rows else name or None for name in names]
    # Instances and elements of arrays go by position. A file's cells have no types.
    is_whole = isinstance(data, Arrays) and all(re.fullmatch(r"0|-?[1-9][0-9]{0,17}", name) for name in set(names))
    return np.array(names).astype(np.int64) if is_whole else names
