"""Keyword arguments as the keys of a problem file."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from ._columns import Column, column, frame_columns, is_frame, listed, native_frame
from ._native import PREDICT_KEYS, TRAINING_KEYS, Definition, Frame
from ._problems import BlackBoxProblem, OwnProblem
from ._program import Program

FilePath = str | os.PathLike[str]
Problem = FilePath | OwnProblem


@dataclass
class Functions:
    """What the user wrote in Python, under the names that the settings use."""

    problems: dict[str, OwnProblem] = field(default_factory=dict)
    corrections: dict[str, Callable[..., Any]] = field(default_factory=dict)
    penalties: dict[str, Callable[..., Any]] = field(default_factory=dict)


class Settings:
    """A problem and its settings, sorted by where they go. The extension checks them."""

    def __init__(self, problem: Problem, settings: Mapping[str, Any]) -> None:
        # `lambda` is a keyword of Python, so it may be written `lambda_`.
        given = {key.removesuffix("_"): value for key, value in settings.items() if value is not None}
        self.threads = thread_count(given.pop("threads", None))
        self.unknown: list[str] = listed(given.pop("unknown", []))
        #: The keys of each `[predict.NAME]` table.
        self.predict = {key: given.pop(key) for key in PREDICT_KEYS if key in given}
        #: Known parameters that differ between the elements, and not between the instances.
        self.vectors: dict[str, Column] = {}
        self.train = {key: given.pop(key) for key in TRAINING_KEYS if key in given}
        self.columns = given.pop("columns") if isinstance(given.get("columns"), Mapping) else {}
        self.keys: dict[str, Any] = {}
        self.graph: Frame | None = None
        self.program: Program | None = None
        self.functions = Functions()
        self.file: FilePath | None = None

        if isinstance(problem, OwnProblem):
            self.keys["kind"] = type(problem).__name__
            self.functions.problems[self.keys["kind"]] = problem
            if isinstance(problem, BlackBoxProblem):
                self.keys["correction"] = "recourse"
        elif not isinstance(problem, str | os.PathLike):
            raise TypeError(f"expected a kind of problem, a file, or a problem such as LinearProblem, not {problem!r}")
        elif isinstance(problem, str) and not Path(problem).suffix and Path(problem).name == problem:
            self.keys["kind"] = problem
        else:
            self.file = problem
        for key, value in given.items():
            self._add(key, value)

    def _add(self, key: str, value: Any) -> None:
        if key == "correction" and callable(value):
            self.functions.corrections[function_name(value)] = value
            self.keys[key] = function_name(value)
        elif key == "penalty" and callable(value):
            self.functions.penalties[function_name(value)] = value
            self.keys[key] = {function_name(value): 1}
        elif key in ("graph", "program") and isinstance(value, str | os.PathLike):
            self.keys[key] = os.path.abspath(value)
        elif key == "graph":
            self.graph = native_frame(key, _graph_columns(value))
        elif key == "program":
            self.program = Program.of(value)
        elif key in ("sheet", "encoding", "dates", "missing"):
            self.keys[f"data.{key}"] = value
        elif key in ("order", "recourse") and not isinstance(value, str):
            self.keys[key] = [str(name) for name in value]
        elif not isinstance(value, Mapping) and np.ndim(value) > 0:
            # PyEPO has a knapsack's weights as 1 × items, and its capacity as a list of one.
            cells = column(key, value)
            cells = cells[0] if len(cells.shape) == 2 and cells.shape[0] == 1 else cells
            if cells.shape == (1,) and cells.texts is None:
                self.keys[key] = cells.values.item()
            else:
                self.vectors[key] = cells
        else:
            self.keys[key] = value

    def definition(self, tables: list[str] | None) -> Definition:
        """The problem, for data with these `tables`, or else for the problem file's."""
        return Definition(*self.makings(tables), self.functions, self.threads)

    def makings(self, tables: list[str] | None) -> tuple[Any, Any, Any]:
        """The file, the keys and what is in memory, from which the extension builds the problem."""
        keys = plain(self.keys), plain(self.train), plain(self.columns)
        return self.file, keys, (self.graph, self.program._parts if self.program else None, tables)


def _graph_columns(graph: Any) -> dict[str, Column]:
    """A graph file's columns, from a data frame or a list of (from, to). Unnamed edges are numbered."""
    if is_frame(graph) or isinstance(graph, Mapping):
        return frame_columns(graph)
    ends = column("graph", list(graph))
    if len(ends.shape) != 2 or ends.shape[1] != 2:
        raise ValueError("graph: expected a file, a data frame of edge, from and to, or a list of (from, to) pairs")
    return {"edge": column("edge", np.arange(ends.shape[0])), "from": ends[:, 0], "to": ends[:, 1]}


def function_name(function: Callable[..., Any]) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def thread_count(threads: Any) -> int:
    """The extension's number of threads, in which zero is one for each core."""
    if threads is not None and not (isinstance(threads, int | np.integer) and 1 <= threads <= 1024):
        raise ValueError(f"threads: expected a number from 1 to 1024, and not {threads!r}")
    return int(threads or 0)


def plain(value: Any) -> Any:
    """`value` without NumPy's and pathlib's types, which a problem file does not have."""
    if isinstance(value, str | int | float) and not isinstance(value, np.generic):
        return value
    if isinstance(value, Mapping):
        return {key: plain(inner) for key, inner in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(inner) for inner in value]
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
