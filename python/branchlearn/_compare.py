"""Comparisons of methods, corrections and penalties."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from . import _native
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
    out: FilePath | None = None,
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
        out: The folder for the report, and for finished runs to resume from. Without it nothing is written.
        corrections: Your own corrections, under the names that the experiment uses.
        penalties: Your own penalties, likewise. The amount in `{name: amount}` multiplies the function's charge.
        kinds: Your own problems, under the names that problem files give as `kind`.
        shard: "I/N", to make only that share of the runs.
        rerun: Which finished runs to make again.
        threads: How many runs go side by side. By default one for each core, or one if there are Python functions.
        **settings: Keys of an experiment file: `problems`, `methods`, `seeds`, `vary` and so on. Runs that use your
            own functions are resumed only if `version` is given, and is the same.
    """
    functions = Functions(dict(kinds or {}), dict(corrections or {}), dict(penalties or {}))
    keys = {key: plain(value) for key, value in settings.items() if value is not None}
    comparison = Comparison(**_native.compare(experiment, keys, functions, (out, shard, rerun, thread_count(threads))))

    if failed := [run["reason"] for run in comparison.results if run["status"] == "failed"]:
        warnings.warn(f"{len(failed)} run(s) failed, the first with: {failed[0]}", stacklevel=2)
    return comparison
