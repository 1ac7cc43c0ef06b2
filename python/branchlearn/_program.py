"""A linear or integer program, from matrices or from a modelling tool."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

#: A name, a coefficient in the objective, a lower and an upper bound, and whether it must be whole.
Variable = tuple[str, float, float | None, float | None, bool]
#: A name, the indices of some variables with their coefficients, and a lower and an upper side.
Constraint = tuple[str, Iterable[tuple[int, float]], float | None, float | None]


class Program:
    """An LP or a MILP, for the setting `program`: optimize `objective @ x`, with `lower <= matrix @ x <= upper`.

    Args:
        objective: A coefficient for each variable.
        matrix: Constraints × variables, as an array or a SciPy sparse matrix.
        lower, upper: The constraints' sides, as one number for all or one for each.
        bounds: The variables' lower bounds and their upper bounds, likewise.
        integer: Whether the variables must be whole, likewise.
        maximize: Whether the objective is a gain.
        constant: The objective's constant term.
        variables: Their names. By default `x_0`, `x_1` and so on.
        constraints: Their names. By default `row_0`, `row_1` and so on.
    """

    def __init__(
        self,
        objective: ArrayLike,
        matrix: Any = (),
        lower: ArrayLike = -math.inf,
        upper: ArrayLike = math.inf,
        *,
        bounds: tuple[Any, Any] = (0.0, math.inf),
        integer: ArrayLike = False,
        maximize: bool = False,
        constant: float = 0.0,
        variables: Sequence[str] | None = None,
        constraints: Sequence[str] | None = None,
    ) -> None:
        if not isinstance(bounds, tuple) or len(bounds) != 2:
            raise ValueError("bounds: expected a tuple (lower, upper), and not a pair for each variable")
        bounds = (-math.inf if bounds[0] is None else bounds[0], math.inf if bounds[1] is None else bounds[1])
        costs = np.asarray(objective, np.float64)
        rows = _rows(matrix, costs.size)
        columns = zip(
            _names("variables", variables, "x", costs.size),
            *(_each(what, own, costs.size) for what, own in [("objective", costs), *(("bounds", b) for b in bounds)]),
            map(bool, _each("integer", integer, costs.size)),
            strict=True,
        )
        sides = _each("lower", lower, len(rows)), _each("upper", upper, len(rows))
        names = _names("constraints", constraints, "row", len(rows))
        self._fill(maximize, constant, columns, zip(names, rows, *sides, strict=True))

    @staticmethod
    def of(model: Any) -> "Program":
        """A copy of a highspy, PuLP or Pyomo model, with its own names. Unlike some of those, it pickles."""
        if isinstance(model, Program):
            return model
        readers = {"getLp": _from_highspy, "writeLP": _from_pulp, "component_data_objects": _from_pyomo}
        reader = next((reader for method, reader in readers.items() if hasattr(model, method)), None)
        if reader is None:
            raise TypeError(f"program: expected a file, a Program, or a highspy, PuLP or Pyomo model, not {model!r}")
        program = Program.__new__(Program)
        program._fill(*reader(model))
        return program

    def _fill(
        self, maximize: bool, constant: float, variables: Iterable[Variable], constraints: Iterable[Constraint]
    ) -> None:
        self._parts: dict[str, Any] = {
            "sense": "Maximize" if maximize else "Minimize",
            "constant": float(constant),
            "variables": [
                {"name": name, "objective": float(cost), "bounds": _range(lower, upper), "integer": bool(integer)}
                for name, cost, lower, upper, integer in variables
            ],
            "constraints": [
                {"name": name, "terms": [(int(at), float(entry)) for at, entry in terms], "sides": _range(lower, upper)}
                for name, terms, lower, upper in constraints
            ],
        }
        for things in ("variables", "constraints"):
            if len({one["name"] for one in self._parts[things]}) < len(self._parts[things]):
                raise ValueError(f"program: two of its {things} have the same name")

    def __repr__(self) -> str:
        return f"<Program of {len(self._parts['variables'])} variables, {len(self._parts['constraints'])} constraints>"


def _range(lower: float | None, upper: float | None) -> dict[str, float]:
    return {"lower": -math.inf if lower is None else float(lower), "upper": math.inf if upper is None else float(upper)}


def _each(what: str, values: ArrayLike, count: int) -> list[float]:
    if np.shape(values) not in ((), (count,)):
        raise ValueError(f"{what}: expected one number or {count}, and not the shape {np.shape(values)}")
    return list(np.broadcast_to(np.asarray(values, np.float64), count).tolist())


def _names(what: str, given: Sequence[str] | None, prefix: str, count: int) -> list[str]:
    if given is not None and len(given) != count:
        raise ValueError(f"{what}: expected {count} names, and not {len(given)}")
    return [f"{prefix}_{at}" for at in range(count)] if given is None else [str(name) for name in given]


def _rows(matrix: Any, width: int) -> list[list[tuple[int, float]]]:
    """The entries of each row that are not zero."""
    if not hasattr(matrix, "tocsr"):
        matrix = np.atleast_2d(np.asarray(matrix, np.float64)) if np.size(matrix) else np.zeros((0, width))
    if matrix.shape[1:] != (width,):
        raise ValueError(f"matrix: expected a column for each of {width} variables, and not the shape {matrix.shape}")
    if isinstance(matrix, np.ndarray):
        return [[(int(at), row[at]) for at in np.flatnonzero(row)] for row in matrix]
    sparse = matrix.tocsr()
    return _compressed(sparse.indptr, sparse.indices, sparse.data)


def _compressed(
    starts: Sequence[int], indices: Sequence[int], values: Sequence[float]
) -> list[list[tuple[int, float]]]:
    entries = list(zip(indices, values, strict=True))
    return [entries[starts[at] : starts[at + 1]] for at in range(len(starts) - 1)]


def _refuse(what: str) -> ValueError:
    return ValueError(f"program: only linear and integer programs can be used, and this one has {what}")


Parts = tuple[bool, float, Iterable[Variable], Iterable[Constraint]]


def _from_highspy(highs: Any) -> Parts:
    lp = highs.getLp()
    kinds = [kind.name for kind in lp.integrality_] or ["kContinuous"] * lp.num_col_
    if highs.getHessianNumNz() > 0:
        raise _refuse("a quadratic objective")
    if set(kinds) - {"kContinuous", "kInteger"}:
        raise _refuse("semi-continuous variables")
    rows = _compressed(lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_)
    if lp.a_matrix_.format_.name == "kColwise":
        columns, rows = rows, [[] for _ in range(lp.num_row_)]
        for at, column in enumerate(columns):
            for row, entry in column:
                rows[row].append((at, entry))

    def named(names: list[str], prefix: str, count: int) -> list[str]:
        return [name or f"{prefix}_{at}" for at, name in enumerate([*names, *[""] * (count - len(names))])]

    integer = [kind == "kInteger" for kind in kinds]
    bounds, sides = (lp.col_lower_, lp.col_upper_), (lp.row_lower_, lp.row_upper_)
    variables = zip(named(lp.col_names_, "x", lp.num_col_), lp.col_cost_, *bounds, integer, strict=True)
    constraints = zip(named(lp.row_names_, "row", lp.num_row_), rows, *sides, strict=True)
    return lp.sense_.name == "kMaximize", lp.offset_, variables, constraints


def _from_pulp(problem: Any) -> Parts:
    if problem.sos1 or problem.sos2:
        raise _refuse("special ordered sets")
    whole = problem.toDict()
    costs = {term["name"]: term["value"] for term in whole["objective"]["coefficients"]}
    index = {own["name"]: at for at, own in enumerate(whole["variables"])}
    variables = [
        (own["name"], costs.get(own["name"], 0), own["lowBound"], own["upBound"], own["cat"] == "Integer")
        for own in whole["variables"]
    ]
    constraints: list[Constraint] = []
    for at, own in enumerate(whole["constraints"]):
        terms, side = [(index[term["name"]], term["value"]) for term in own["coefficients"]], -own["constant"]
        sides = side if own["sense"] >= 0 else None, side if own["sense"] <= 0 else None
        constraints.append((own["name"] or f"row_{at}", terms, *sides))
    return whole["parameters"]["sense"] < 0, problem.objective.constant, variables, constraints


def _from_pyomo(model: Any) -> Parts:
    from pyomo import environ
    from pyomo.core.expr import identify_variables
    from pyomo.repn import generate_standard_repn

    def active(kind: Any) -> list[Any]:
        return list(model.component_data_objects(kind, active=True))

    def linear(part: Any, expression: Any) -> tuple[list[tuple[int, float]], float]:
        # A fixed variable keeps its terms where it can, or else a parameter that is bound to it would count twice.
        fixed = [own for own in identify_variables(expression) if own.fixed]
        try:
            for own in fixed:
                own.unfix()
            form = generate_standard_repn(expression, quadratic=False)
        finally:
            for own in fixed:
                own.fix()
        form = form if form.is_linear() else generate_standard_repn(expression, quadratic=False)
        if not form.is_linear():
            raise _refuse(f"`{part.name}`, which is not linear")
        terms = zip(form.linear_vars, form.linear_coefs, strict=True)
        return [(index[id(own)], entry) for own, entry in terms], form.constant

    plain = {"Block", "Constraint", "Expression", "Objective", "Param", "RangeSet", "Set", "SetOf", "Suffix", "Var"}
    for kind in {kind.__name__ for kind in model.collect_ctypes(active=True)} - plain - {"BuildAction", "BuildCheck"}:
        raise _refuse(f"a {kind}")
    if len(objectives := active(environ.Objective)) != 1:
        raise ValueError(f"program: expected one active objective, and there are {len(objectives)}")
    columns = list(model.component_data_objects(environ.Var))
    for own in columns:
        if not (own.fixed or own.is_integer() or own.is_continuous()):
            raise _refuse(f"`{own.name}`, whose domain has gaps")
    index = {id(own): at for at, own in enumerate(columns)}
    terms, constant = linear(objectives[0], objectives[0].expr)
    costs = dict(terms)
    variables: list[Variable] = []
    for at, own in enumerate(columns):
        lower, upper = (own.value, own.value) if own.fixed else own.bounds
        variables.append((own.name, costs.get(at, 0), lower, upper, own.is_integer()))
    constraints: list[Constraint] = []
    for own in active(environ.Constraint):
        terms, offset = linear(own, own.body)
        lower, upper = (None if side is None else side - offset for side in (own.lb, own.ub))
        constraints.append((own.name, terms, lower, upper))
    return objectives[0].sense == environ.maximize, constant, variables, constraints
