"""Arrays and data frames of any type, as the numbers or texts that the extension takes."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._native import Frame

Floats = NDArray[np.float64]


@dataclass(frozen=True)
class Column:
    """Numbers or, with `texts`, positions in that list. The first axis runs over instances or rows."""

    values: NDArray[Any]
    texts: list[str] | None = None
    given: NDArray[Any] | None = None
    """The cells of a data frame's column, as they were."""

    def __getitem__(self, index: Any) -> "Column":
        return Column(self.values[index], self.texts, None if self.given is None else self.given[index])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.values.shape


def column(name: str, source: Any) -> Column:
    """The cells of anything that NumPy can read. A missing one becomes NaN, or an empty text."""
    try:
        values = np.asarray(source)
    except ValueError as error:
        raise ValueError(f"`{name}` is not a rectangular array; instances of different sizes go in a Table") from error
    if values.dtype.kind in "cV" or (values.dtype.kind == "O" and values.ndim == 0):
        kind = values.dtype if values.ndim else type(source).__name__
        raise TypeError(f"`{name}` must be a dense array of real numbers or names, and not {kind}")
    missing: Any = np.ma.getmaskarray(source) if isinstance(source, np.ma.MaskedArray) else False
    if values.dtype.kind == "f" or (values.dtype.kind in "iu" and _fits_float(values)):
        numbers = np.require(values, np.float64, "A")
        return Column(np.where(missing, np.nan, numbers) if np.any(missing) else numbers)

    # Truth values and long integers are texts too, as in a file: they may be names, and still read as numbers.
    if hasattr(source, "isna"):
        missing = np.asarray(source.isna())
    elif values.dtype.kind in "OMm":
        missing = missing | (values != values) | np.equal(values.astype(object), np.array(None))
    # NumPy cannot convert a cell that holds a list, and its column may be one that nothing reads.
    cells = np.reshape([str(cell) for cell in values.flat], values.shape) if values.dtype == object else values
    texts, codes = np.unique(np.where(missing, "", cells.astype(str)), return_inverse=True)
    return Column(codes.astype(np.uint32).reshape(values.shape), texts.tolist())


def _fits_float(integers: NDArray[Any]) -> bool:
    return integers.size == 0 or max(-int(integers.min()), int(integers.max())) <= 2**53


def is_frame(source: object) -> bool:
    """Whether it is a data frame, of pandas or another library."""
    return hasattr(source, "columns")


def frame_columns(source: Any) -> dict[str, Column]:
    """The columns of a data frame, or of a dictionary of them."""
    if not is_frame(source) and not isinstance(source, Mapping):
        raise TypeError(f"expected a data frame or a dictionary of columns, and not {type(source).__name__}")
    # A pyarrow table's `columns` are the cells.
    headings = list(
        source.column_names if hasattr(type(source), "column_names") else getattr(source, "columns", source)
    )
    if len(set(map(str, headings))) < len(headings):
        twice = next(name for name in map(str, headings) if list(map(str, headings)).count(name) > 1)
        raise ValueError(f"two columns are both called `{twice}`; rename or remove one")
    return {str(heading): _frame_column(str(heading), source[heading], is_frame(source)) for heading in headings}


def _frame_column(name: str, source: Any, in_frame: bool) -> Column:
    """A frame's cells may be lists or records, in a column that nothing reads. They become a text that is no number."""
    try:
        cells = replace(column(name, source), given=np.asarray(source))
        if len(cells.shape) == 1 or not in_frame:
            return cells
    except (TypeError, ValueError):
        if not in_frame:
            raise
    return Column(np.zeros(len(source), np.uint32), ["a list"])


def native_frame(name: str, columns: Mapping[str, Column], shape: tuple[int, int] | None = None) -> Frame:
    """The table with these columns, which messages call `name`.

    With a `shape`, each is spread over that many instances and elements.
    """
    cells = []
    for heading, one in columns.items():
        values = one.values
        if shape is None and values.ndim != 1:
            raise ValueError(f"the column `{heading}` must have one value for each row, and has the shape {one.shape}")
        if shape is not None and values.shape != shape:
            values = np.broadcast_to(values[:, None] if values.ndim == 1 else values, shape)
        cells.append((heading, values.ravel() if one.texts is None else (values.ravel(), one.texts)))
    return Frame(name, cells, shape)


def positions(index: Any, count: int) -> NDArray[np.intp]:
    """The instances that an index picks. scikit-learn writes it as `[index, ...]`."""
    if isinstance(index, tuple) and len(index) == 2 and index[1] is Ellipsis:
        index = index[0]
    return np.atleast_1d(np.arange(count)[index])


def listed(names: Any) -> list[Any]:
    """One name or several, as a list."""
    return [names] if isinstance(names, str) else list(names)


def only(by_parameter: dict[str, Any]) -> Any:
    """The one value, or the whole dictionary if several parameters are predicted."""
    return next(iter(by_parameter.values())) if len(by_parameter) == 1 else by_parameter
