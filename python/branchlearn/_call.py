"""Settings and data, put together for one call into the extension."""

import os
from collections.abc import Mapping
from typing import Any

from . import _native
from ._arrays import Arrays
from ._columns import Column, Floats, column, native_frame
from ._settings import Settings, plain
from ._table import Table

PARTS = ("train", "valid", "test")

#: Instances in memory, a data file for each table, or a part of the problem file's data.
Data = Arrays | Table | dict[str, str] | str
#: Each table by name, in memory or in a file. A problem's only table has an empty name.
Tables = Mapping[str, _native.Frame | str]


def as_data(X: Any) -> Data:
    """What an argument that holds instances stands for. Anything unknown is taken for an array of features."""
    if isinstance(X, Arrays | Table) or (isinstance(X, str) and X in PARTS):
        return X
    if isinstance(X, str | os.PathLike):
        return {"": os.path.abspath(X)}
    if isinstance(X, Mapping) and X and all(isinstance(path, str | os.PathLike) for path in X.values()):
        return {table: os.path.abspath(path) for table, path in X.items()}
    return Arrays(X)


class Call:
    """Builds the problem of `settings` for `data`, and says what is predicted from what.

    `y` has the true values of the unknown parameters, if `data` does not. `model` has each parameter of a trained
    model, with its number of elements if they have their own coefficients.
    """

    def __init__(self, settings: Settings, data: Data, y: Any, model: Mapping[str, int | None]) -> None:
        self.settings, self.data, self._model = settings, data, model
        self.part = data if isinstance(data, str) else "train"
        named = data.features if isinstance(data, Arrays) else data.tables if isinstance(data, Table) else data
        self.table_names = None if isinstance(named, str) else list(named)
        self._definition = settings.definition(self.table_names)
        outline = self._definition.outline()
        self._tables: list[str] = outline["tables"]
        self._parameters: dict[str, dict[str, Any]] = outline["parameters"]
        self._instance: list[str] | None = outline["instance"]
        self.variables: list[str] | None = outline["variables"]
        self._count: int | None = outline["elements"]
        self._arrays: list[str] = []
        self.unknown = settings.unknown or list(outline["predict"]) or list(model) or self._default_unknown(y)
        in_file = {name: table for name, table in outline["predict"].items() if name in self.unknown}
        self.predict = {name: self._predict(name, in_file.get(name)) for name in [*in_file, *self.unknown]}
        self._train = self.tables("X", data, self.by_unknown(y, "y"))

    def native(self, valid: Any = None) -> _native.Data:
        """The problem with its data, for the extension."""
        return _native.Data(self._definition, self.part, self.given(valid, None))

    def given(self, valid: Any, test: Any) -> tuple[Any, Any, list[str] | None, list[str]]:
        """The data, with validation and test instances. Each of those is like `X`, or a tuple `(X, y)`."""
        parts = self._train, self._further("valid", valid), self._further("test", test)
        return parts, plain(self.predict), self._instance, self._arrays

    def _further(self, name: str, part: Any) -> Tables | None:
        X, y = part if isinstance(part, tuple) else (part, None)
        if isinstance(X, str) and X in PARTS:
            raise ValueError(f"{name}: expected instances or a data file; a problem file's own is used with its data")
        return None if part is None else self.tables(name, as_data(X), self.by_unknown(y, "y"))

    def feature_count(self) -> int:
        """How many features the arrays have, or else how many the settings name."""
        if isinstance(self.data, Arrays):
            return sum(map(len, self.data.features.values()))
        return len(
            {name for own in self.predict.values() for key in ("features", "categorical") for name in own.get(key, ())}
        )

    def _default_unknown(self, y: Any) -> list[str]:
        choices = [name for name, parameter in self._parameters.items() if not parameter["known"]]
        if isinstance(y, Mapping):
            return list(y)
        if y is None and len(choices) > 1:
            raise ValueError(f"say what is predicted with `unknown`: one or more of {', '.join(choices)}")
        return choices[:1]

    def by_unknown(self, values: Any, what: str) -> dict[str, Column]:
        """`values`, which are those of the one unknown parameter or a dictionary of them, by parameter."""
        if values is None:
            return {}
        named = values if isinstance(values, Mapping) else {self.unknown[0]: values}
        if set(named) != set(self.unknown):
            raise ValueError(f"{what} must be a dictionary with an array for each of {', '.join(self.unknown)}")
        return {name: column(what, one) for name, one in named.items()}

    def table_of(self, name: str) -> str:
        """The table that the column `name` belongs to."""
        return str(self._parameters[name]["table"]) if name in self._parameters else self._tables[0]

    def _is_per_instance(self, name: str) -> bool:
        return name in self._parameters and bool(self._parameters[name]["per_instance"])

    def _predict(self, name: str, in_file: dict[str, Any] | None) -> dict[str, Any]:
        """The table `[predict.name]`. Arrays have a default for it: all their features."""
        keys = dict(in_file or {})
        if isinstance(self.data, Arrays) and in_file is None:
            features = self._features(self.data, self.table_of(name))
            shared = all(len(one.shape) == 1 for one in features.values())
            keys = {"features": list(features), "per_element": shared and not self._is_per_instance(name)}
        for key, value in self.settings.predict.items():
            if isinstance(value, Mapping) and not set(value) <= set(self.unknown):
                raise ValueError(f"{key}: expected an entry for each of {', '.join(self.unknown)}, and no other")
            own = value.get(name) if isinstance(value, Mapping) else value
            if own is not None:
                keys[key] = [own] if isinstance(own, str) else own
        if "features" not in keys and "categorical" not in keys:
            raise ValueError(f"say which columns predict `{name}` with `features`")
        return keys

    def _features(self, data: Arrays, table: str) -> dict[str, Column]:
        return data.features.get(table) or data.features.get("") or {}

    def tables(self, name: str, data: Data, more: Mapping[str, Column]) -> Tables | None:
        """The tables of `data`, called `name` in messages, unless it is a problem file's. Arrays get `more` columns."""
        if isinstance(data, Arrays):
            return self._stacked(name, data, more)
        if more or self.settings.vectors:
            first = next(iter({**more, **self.settings.vectors}))
            raise ValueError(f"`{first}` is an array, and the data is a table; give it as one of the table's columns")
        if not isinstance(data, Table):
            return None if isinstance(data, str) else data
        if self._instance not in (None, data.instance):
            raise ValueError(f"the settings name an instance by {self._instance}, and the Table by {data.instance}")
        self._instance = data.instance
        return {table: native_frame(_called(name, table), columns) for table, columns in data.tables.items()}

    def _stacked(self, name: str, data: Arrays, more: Mapping[str, Column]) -> Tables:
        for heading, vector in self.settings.vectors.items():
            if heading not in self._parameters or self._is_per_instance(heading) or len(vector.shape) != 1:
                raise ValueError(
                    f"{heading}: only a parameter with a value for each element can be a list here; "
                    f"what differs between instances goes in Arrays(X, {heading}=...)"
                )
        vectors = {heading: vector[None] for heading, vector in self.settings.vectors.items()}
        columns: dict[str, Column] = {}
        for heading, one in (*data.columns.items(), *more.items()):
            if one.shape[:1] != data.shape:
                raise ValueError(f"`{heading}` has the shape {one.shape}, and there are {len(data)} instances")
            self._claim(heading, one, heading in columns or heading in vectors)
            columns[heading] = one
        for heading, one in vectors.items():
            self._claim(heading, one, False)

        frames = {}
        for table in [table for table in data.features if table] or [""]:
            features = self._features(data, table)
            own = {key: one for key, one in (columns | vectors).items() if table in ("", self.table_of(key))}
            if twice := features.keys() & own.keys():
                raise ValueError(f"`{twice.pop()}` is given twice: as a feature, and on its own")
            shape = len(data), self._elements(features | own, table)
            frames[table] = native_frame(_called(name, table), features | own, shape)
        return frames

    def _claim(self, heading: str, one: Column, taken: bool) -> None:
        """Checks that the array `one` is the only source of `heading`, and overrides a problem file's."""
        if taken or (heading in self._parameters and heading in self.settings.keys):
            raise ValueError(f"`{heading}` is given twice; if y holds another parameter, name it with `unknown`")
        if heading in self._parameters:
            self._arrays.append(heading)
            if len(one.shape) != 2 and not (len(one.shape) == 1 and self._is_per_instance(heading)):
                raise ValueError(
                    f"`{heading}` must be instances × elements, and has the shape {one.shape}; "
                    "a data frame with a row for each element goes in Table(frame)"
                )

    def _elements(self, columns: Mapping[str, Column], table: str) -> int:
        """How many elements an instance has."""
        widths = {
            name: one.shape[1]
            for name, one in columns.items()
            if len(one.shape) == 2 and not (one.shape[1] == 1 and self._is_per_instance(name))
        }
        if len(set(widths.values())) > 1:
            names = {width: name for name, width in widths.items()}
            found = ", ".join(f"{width} in `{name}`" for width, name in names.items())
            raise ValueError(f"the arrays differ in their number of elements: {found}")
        own = [name for name in self.unknown if table in ("", self.table_of(name))]
        for count in (*widths.values(), *map(self._model.get, own), self._count):
            if count is not None:
                return count
        if all(map(self._is_per_instance, own)):
            return 1
        raise ValueError(
            f"no array has a value for each element; give y, the true `{own[0]}`, "
            "or put a data frame with a row for each element in Table(frame)"
        )

    def shaped(self, rows: Floats, parameter: str = "") -> Floats:
        """A value for each row of the data, in the shape that the data was given in."""
        if not isinstance(self.data, Arrays):
            return rows
        stacked = rows.reshape(len(self.data), -1)
        return stacked[:, 0] if self._is_per_instance(parameter) else stacked


def _called(name: str, table: str) -> str:
    """What messages call one `table` of the data `name`."""
    return f"{name}[{table}]" if table else name
