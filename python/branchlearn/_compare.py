"""Comparisons of methods, corrections and penalties."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from . import _native
from ._call import Call, as_data
from ._estimator import Estimator
from ._learner import Learner
from ._problems import LinearProblem, TracedProblem
from ._settings import FilePath, Functions, plain, thread_count


class Comparison(NamedTuple):
    """What `compare` found. Each list of rows is ready for `pandas.DataFrame`."""

    results: list[dict[str, Any]]
    """A row for each run."""
    summary: list[dict[str, Any]]
    """A row for each setting and method, with means and standard errors."""
    differences: list[dict[str, Any]]
    """A row for each pair of methods in each setting, with its confidence interval."""
    markdown: dict[str, str]
    """The report's tables by name, such as "regret" and "matrix". There are none until every shard has run."""
    latex: dict[str, str]
    """The same tables in LaTeX."""
    resumed: int
    """How many runs were found finished in the output folder."""


def compare(
    experiment: FilePath | None = None,
    *,
    problem: Estimator | None = None,
    data: Any = "train",
    valid: Any = None,
    test: Any = None,
    out: FilePath | None = None,
    pdf: bool = False,
    corrections: Mapping[str, Callable[..., Any]] | None = None,
    penalties: Mapping[str, Callable[..., Any]] | None = None,
    kinds: Mapping[str, LinearProblem | TracedProblem] | None = None,
    shard: str | None = None,
    rerun: Literal["failed", "all"] | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Comparison:
    """Runs problems × varied settings × methods × seeds, as the command `compare` does.

    Args:
        experiment: An experiment file. Without one, `settings` are the whole experiment.
        problem: In place of `problems`: an estimator whose settings describe the problem.
        data: That problem's instances, as `X` or `(X, y)` are given to `fit`. Without `test` they are split.
        valid: Its validation instances, likewise.
        test: Its test instances, likewise.
        out: The folder for the report, and for finished runs to resume from. Without it nothing is written.
        pdf: Whether each plot is written as PDF too.
        corrections: Your own corrections, under the names that the experiment uses.
        penalties: Your own penalties, likewise. The amount in `{name: amount}` multiplies the function's charge.
        kinds: Your own problems, under the names that problem files give as `kind`.
        shard: "I/N", to make only that share of the runs.
        rerun: Which finished runs to make again.
        threads: How many runs go side by side. By default one for each core, or one if there are Python functions.
        **settings: Keys of an experiment file: `problems`, `methods`, `seeds`, `vary` and so on. Among `methods`
            may be any object with `fit` and `predict`. Runs that use those or your own functions are
            resumed only if `version` is given, and is the same.
    """
    functions = Functions(dict(kinds or {}), dict(corrections or {}), dict(penalties or {}))
    estimators: dict[str, Learner] = {}
    if isinstance(settings.get("methods"), list | tuple):
        settings["methods"] = [_method(entry, estimators) for entry in settings["methods"]]
    keys = {key: plain(value) for key, value in settings.items() if value is not None}

    held = None
    if problem is not None:
        if not isinstance(problem, Estimator) or "problems" in keys:
            raise TypeError("problem: expected an Estimator, in place of `problems`")
        X, y = data if isinstance(data, tuple) else (data, None)
        call = Call(problem._configured(), as_data(X), y, {})
        held = *call.settings.makings(call.table_names), call.given(valid, test)
        for kind, own in vars(call.settings.functions).items():
            getattr(functions, kind).update(own)
    elif not (isinstance(data, str) and data == "train") or valid is not None or test is not None:
        raise TypeError("data needs a `problem`: an Estimator whose settings describe it")

    running = out, shard, rerun, thread_count(threads), pdf
    comparison = Comparison(**_native.compare(experiment, keys, functions, estimators, held, running))
    if failed := [run["reason"] for run in comparison.results if run["status"] == "failed"]:
        warnings.warn(f"{len(failed)} run(s) failed, the first with: {failed[0]}", stacklevel=2)
    return comparison


def _method(entry: Any, estimators: dict[str, Learner]) -> Any:
    """The `entry` of `methods`. An estimator in it goes into `estimators`, and leaves its name there."""
    table = entry if isinstance(entry, Mapping) else {"estimator": entry}
    if isinstance(entry, str) or "estimator" not in table:
        return entry
    learner = Learner(table["estimator"])
    name = f"{len(estimators)} {learner}"
    estimators[name] = learner
    return {"label": type(table["estimator"]).__name__, **table, "estimator": name}
