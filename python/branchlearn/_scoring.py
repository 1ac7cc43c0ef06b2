"""The post-hoc regret of predictions that anything else has made."""

import copy
import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import Arrays
from ._call import Call, Data, Tables, as_data
from ._settings import Problem, Settings
from ._table import Table


def score_predictions(problem: Problem, predictions: Any, truth: Any = "test", **settings: Any) -> dict[str, Any]:
    """Decides on `predictions`, corrects the decisions against `truth`, and scores them as `Estimator.evaluate` does.

    Args:
        problem: As for `Estimator`.
        predictions: An array of instances × elements or, if `truth` is a `Table`, with a value for each of its rows.
            For several unknown parameters, a dictionary of those. A `Table` or a file of predictions serves too.
        truth: The true values in the same form, or `Arrays` or a `Table` with all parameters, a data file, or a part
            of the problem file's data.
        **settings: As for `Estimator`.
    """
    if predictions is None:
        raise TypeError("expected predictions and true values, and not None")
    named = list(predictions) if isinstance(predictions, Mapping) and not _is_data(predictions) else []
    call = call_on_truth(problem, truth, settings, named)
    return call.native().evaluate_predictions(prediction_tables(call, predictions))


def prediction_tables(call: Call, predictions: Any) -> Tables:
    """`predictions` as tables that name the instances and elements of the call's data."""
    data = call.data
    if _is_data(predictions):
        tables = call.tables("predictions", as_data(predictions), {})
    elif isinstance(data, Arrays):
        bare = copy.copy(data)
        bare.columns = {}
        tables = call.tables("predictions", bare, call.by_unknown(predictions, "predictions"))
    elif isinstance(data, Table):
        predicted = copy.copy(data)
        predicted.tables = {table: dict(columns) for table, columns in data.tables.items()}
        for name, values in call.by_unknown(predictions, "predictions").items():
            predicted.tables["" if "" in data.tables else call.table_of(name)][f"predicted_{name}"] = values
        tables = call.tables("predictions", predicted, {})
    else:
        tables = None
    if tables is None:
        raise TypeError("predictions for a file's instances must name them: give a Table or a file")
    return tables


def call_on_truth(problem: Problem, truth: Any, settings: Mapping[str, Any], unknown: list[str]) -> Call:
    """The call that reads `truth` and no features. `unknown` is what is predicted, unless the settings say so."""
    if truth is None:
        raise TypeError("expected predictions and true values, and not None")
    data, y = (as_data(truth), None) if _is_data(truth) else (_instances_of(truth), truth)
    configured = Settings(problem, {"features": [], **settings})
    configured.unknown = configured.unknown or unknown
    return Call(configured, data, y, {})


def _is_data(source: Any) -> bool:
    """Whether it is more than the bare values of the unknown parameters."""
    values = source.values() if isinstance(source, Mapping) else [source]
    return all(isinstance(value, Arrays | Table | str | os.PathLike) for value in values)


def _instances_of(truth: Any) -> Data:
    """As many instances as `truth` has, with a feature that nothing reads."""
    first = next(iter(truth.values())) if isinstance(truth, Mapping) else truth
    return Arrays(np.zeros((len(first), 1)))
