"""Solvers, corrections and penalties in Python, against the built-in ones that they restate."""

import contextlib
import copy
import math
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
import reference
from conftest import problem_file
from scipy.optimize import Bounds, LinearConstraint, milp
from sklearn.model_selection import cross_val_score

import branchlearn as bl

KNAPSACK = bl.TracedProblem(
    reference.solve,
    parameters={"value": "objective", "weight": "constraint", "capacity": "known"},
    per_instance=["capacity"],
    feasible=reference.feasible,
    maximize=True,
)
EXACT = {"method": "bl-c", "passes": 2}


def fit(sack, problem="knapsack", **settings):
    estimator = bl.Estimator(problem, **{**sack.settings, **EXACT, **settings})
    return estimator.fit(bl.Arrays(sack.X, value=sack.value, weight=sack.weight))


def fit_traced(sack, **changes):
    return fit(sack, replace(KNAPSACK, **changes), correction=reference.drop_heaviest)


def losses(fitted):
    return [step["loss"] for step in fitted.history_]


@pytest.mark.filterwarnings("ignore:.* does not use")
@pytest.mark.parametrize("method", ["bl-c", "bl", "spo", "blackbox"])
def test_a_function_from_costs_to_a_decision(grid, method):
    own = bl.LinearProblem(lambda costs: grid.paths[np.argmin(grid.paths @ costs)])
    settings = {"method": method, "passes": 1, "epochs": 3, "lambda_": 5}
    fitted = bl.Estimator(own, **settings).fit(grid.X, grid.cost)
    built_in = bl.Estimator("shortest-path", **settings, **grid.settings).fit(grid.X, grid.cost)
    np.testing.assert_allclose(fitted.coef_, built_in.coef_, atol=1e-9)


def test_scipys_milp_with_known_parameters(sack):
    def solve(values, known):
        fits = LinearConstraint(known["weight"], ub=known["capacity"])
        found = milp(-values, constraints=fits, integrality=1, bounds=Bounds(0, 1), options={"mip_rel_gap": 0})
        return found.x.round()

    names = {"name": "value", "known": ["weight", "capacity"], "per_instance": ["capacity"]}
    own = bl.LinearProblem(solve, maximize=True, tolerance=1e-6, **names)
    X, settings = bl.Arrays(sack.X, weight=sack.weight)[:8], {"capacity": 20, "method": "bl-c", "passes": 1}
    fitted, built_in = (bl.Estimator(one, **settings).fit(X, sack.value[:8]) for one in (own, "knapsack"))
    assert losses(fitted) == pytest.approx(losses(built_in))
    assert losses(fitted)[-1] < losses(fitted)[0]


def test_a_solver_with_state_is_never_copied_or_called_from_two_threads(grid):
    class Model:
        def __init__(self):
            self.lock, self.threads = threading.Lock(), set()

        def solve(self, costs):
            self.threads.add(threading.get_ident())
            return grid.paths[np.argmin(grid.paths @ costs)]

    model = Model()
    estimator = bl.Estimator(bl.LinearProblem(model.solve), threads=2, **EXACT).fit(grid.X, grid.cost)
    assert len(model.threads) == 1
    assert np.isfinite(cross_val_score(estimator, grid.X, grid.cost, cv=2)).all()


@pytest.mark.parametrize("unknown", ["weight", "value", ["weight", "value"]])
def test_a_traced_solver_has_the_built_in_landscape(sack, unknown):
    own, built_in = fit(sack, KNAPSACK, correction=reference.drop_heaviest, unknown=unknown), fit(sack, unknown=unknown)
    assert losses(own) == pytest.approx(losses(built_in))
    data, name = bl.Arrays(sack.X, value=sack.value, weight=sack.weight), np.atleast_1d(unknown)[0]
    at = np.linspace(-3, 8, 200)
    found = [one.landscape(f"{name}.x0", data, at=at).at for one in (own, built_in)]
    np.testing.assert_allclose(*found)
    own.check_exactness(data)


def test_a_continuous_decision_with_an_objective_of_its_own(sack):
    """Order each predicted demand; what exceeds the true one is cut back, at 1 for each such element."""
    problem = bl.TracedProblem(
        lambda p: np.maximum(p["demand"], 0),
        parameters={"demand": "constraint"},
        feasible=lambda order, truth: all(order <= truth["demand"]),
        objective=lambda order, truth: 2 * order.sum(),
        maximize=True,
    )
    estimator = bl.Estimator(
        problem,
        correction=lambda order, truth: np.minimum(order, truth["demand"]),
        penalty=lambda changed, truth: len(changed),
        **EXACT,
    ).fit(sack.X, sack.weight)
    at = np.linspace(-4, 9, 50)
    order = np.maximum(sack.X @ estimator.coef_ + at[:, None, None], 0)
    expected = (2 * np.maximum(sack.weight - order, 0) + (order > sack.weight)).sum(2).mean(1)
    np.testing.assert_allclose(estimator.landscape("demand.intercept", sack.X, sack.weight, at=at).at, expected)


def test_a_correction_and_a_penalty_for_the_built_in_knapsack(sack):
    own = fit(
        sack, correction=reference.drop_heaviest, penalty=lambda changed, truth: truth["value"][changed].sum() / 4
    )
    built_in = fit(sack, penalty={"proportional": 0.25})
    np.testing.assert_allclose(own.coef_, built_in.coef_)
    assert losses(own) == pytest.approx(losses(built_in))


def test_a_function_with_a_built_in_name_is_the_one_that_runs(sack):
    def best(take, truth):
        return np.zeros(len(take))

    assert losses(fit(sack, correction=best)) == losses(fit(sack, correction="drop-all"))


def test_a_correction_for_vertex_cover_sees_nodes_by_their_numbers():
    def add_the_last(cover, truth):
        assert (cover.tolist(), truth["cost"].tolist()) == ([1, 0, 0], [3, 9, 2])
        return [1, 0, 1]

    cost, traffic = np.array([[3.0, 9.0, 2.0]]), np.array([[2.0, 1.0]])
    truth = bl.Arrays({"nodes": cost[..., None], "edges": traffic[..., None]}, cost=cost, traffic=traffic)
    scored = bl.score_predictions(
        "vertex-cover",
        {"cost": cost, "traffic": traffic[:, ::-1]},
        truth,
        graph=[(1, 2), (0, 1)],
        correction=add_the_last,
        penalty=lambda changed, truth: 100 * changed.sum() + 10 * truth["cost"][changed].sum(),
    )
    assert scored["mean_regret"] == (5 - 2) + 200 + 20


def scale(flow, truth):
    if any(flow[truth["capacity"] == 0] > 0):
        return 0 * flow
    return bl.Scaled(max(f / c for f, c in zip(flow, truth["capacity"], strict=True) if c > 0))


def test_a_correction_that_scales_a_flow():
    file, at = problem_file("max-flow"), np.linspace(-40, 90, 300)
    own, built_in = (bl.Estimator(file, correction=one, method="ridge").fit() for one in (scale, "scale"))
    np.testing.assert_allclose(*(one.landscape("capacity.intercept", "test", at=at).at for one in (own, built_in)))
    assert own.evaluate() == pytest.approx(built_in.evaluate())


@pytest.mark.parametrize(
    "correction",
    [lambda flow, truth: np.minimum(flow, truth["capacity"]), lambda *_: bl.Scaled(1.0), lambda *_: bl.Scaled(0.5)],
)
def test_a_wrong_correction_of_a_flow_is_refused(correction):
    with pytest.raises(RuntimeError, match=r"instance \d+: "):
        bl.Estimator(problem_file("max-flow"), correction=correction, method="ridge").fit().evaluate()


def swallowed(number):
    with contextlib.suppress(TypeError):
        float(number)


def on_another_thread(number):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(bool, number).result()


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (lambda w: w[0] * w[1], "product of two predictions"),
        (lambda w: w @ w, "product of two predictions"),
        (lambda w: float(w[0]), "to float"),
        (lambda w: np.array(w, float), "to float"),
        (lambda w: math.exp(w[0]), "to float"),
        (lambda w: math.floor(w[0]), "to float"),
        (lambda w: swallowed(w[0]), "to float"),
        (lambda w: int(w[0]), "to int"),
        (lambda w: round(w[0]), "rounding"),
        (lambda w: w[0] // 2, "rounding"),
        (lambda w: 7 % w[0], "rounding"),
        (lambda w: w[0] ** 2, "power"),
        (lambda w: 1 / w[0], "division by a prediction"),
        (lambda w: {w[0]}, "in a set"),
        (lambda w: on_another_thread(w[0]), "another thread"),
        (lambda w, first=[]: first.append(w[0]) or first[0] < 1, "earlier call"),
    ],
)
def test_what_cannot_be_traced_is_an_error(sack, operation, message):
    def solve(p):
        operation(p["weight"])
        return reference.solve(p)

    with pytest.raises(bl.TraceError, match=message):
        fit_traced(sack, solve=solve)


def test_numbers_compute_as_floats_do(sack):
    def solve(p):
        w = copy.deepcopy(p)["weight"]
        parts = [abs(3 - w[0]), 9 + -w[1] / 2, min(math.inf + w[2], np.float64(0.5) * w[2]), (w[3] * np.ones(2)).sum()]
        return [*sorted(parts), max(+w[4], -math.inf) if w[0] else 0]

    def objective(amounts, truth):
        return sum(abs(amounts - np.array(solve(truth))) * [1, 2, 3, 4, 5])

    problem = bl.TracedProblem(solve, parameters={"weight": "objective"}, objective=objective)
    estimator, at = bl.Estimator(problem).set_weights([3.0, 1.0]), np.linspace(-9, 9, 40)
    expected = [
        np.mean(
            [
                objective(solve({"weight": x @ [slope, 1]}), {"weight": w})
                for x, w in zip(sack.X, sack.weight, strict=True)
            ]
        )
        for slope in at
    ]
    np.testing.assert_allclose(estimator.landscape("weight.x0", sack.X, sack.weight, at=at).at, expected)


class Trouble(Exception):
    pass


def failing(function, after):
    """`function`, which raises one particular exception after some calls."""

    def wrapped(*arguments):
        wrapped.calls += 1
        if wrapped.calls > after:
            raise wrapped.trouble
        return function(*arguments)

    wrapped.calls, wrapped.trouble = 0, Trouble()
    return wrapped


@pytest.mark.parametrize("after", [0, 60])
@pytest.mark.parametrize("where", ["linear", "solve", "feasible", "objective", "correction", "penalty", "best"])
def test_an_exception_comes_back_as_itself(sack, where, after):
    function, run = {
        "linear": (lambda c: c < 0, lambda f: bl.Estimator(bl.LinearProblem(f)).fit(sack.X, sack.weight - 8)),
        "solve": (reference.solve, lambda f: fit_traced(sack, solve=f)),
        "feasible": (reference.feasible, lambda f: fit_traced(sack, feasible=f)),
        "objective": (lambda take, truth: take @ truth["value"], lambda f: fit_traced(sack, objective=f)),
        "correction": (reference.drop_heaviest, lambda f: fit(sack, correction=f)),
        "penalty": (lambda *_: 1, lambda f: fit(sack, penalty=f)),
        "best": (lambda *_: 1, lambda f: fit(sack, penalty=f, correction="best")),
    }[where]
    function = failing(function, after)
    with pytest.raises(Trouble) as raised:
        run(function)
    assert raised.value is function.trouble
    assert function.calls == after + 1


def linear(sack, solve):
    return bl.Estimator(bl.LinearProblem(solve), **EXACT).fit(sack.X, sack.weight)


BROKEN = {
    "each of the 5 elements, and returned 2": lambda s: linear(s, lambda c: (np.ones(5), 5.0)),
    "each of the 5 elements, and not None": lambda s: linear(s, lambda c: None),
    "each of the 5 elements, and not {0": lambda s: linear(s, lambda c: dict.fromkeys(range(5), 1)),
    "must be finite": lambda s: linear(s, lambda c: c * np.nan),
    "must be a number": lambda s: linear(s, lambda c: "abcde"),
    "not optimal": lambda s: linear(s, lambda c: c == c.max()),
    "expected a function": lambda s: linear(s, "milp"),
    "left a decision infeasible": lambda s: fit(s, correction=lambda take, truth: take),
    "not 0 or 1": lambda s: fit(s, correction=lambda take, truth: take / 9),
    "cannot be scaled": lambda s: fit(s, correction=lambda take, truth: bl.Scaled(9)),
    "not negative": lambda s: fit(s, penalty=lambda changed, truth: -1),
    "needs `feasible`": lambda s: fit_traced(s, feasible=None),
    "True or False": lambda s: fit_traced(s, feasible=lambda take, truth: None),
    "the choices are objective": lambda s: fit_traced(s, parameters={"value": "gain"}),
    "without an `objective`": lambda s: fit_traced(s, parameters={"weight": "constraint", "capacity": "known"}),
}


@pytest.mark.parametrize("message", BROKEN)
def test_a_broken_contract_gets_a_clear_exception(sack, message):
    with pytest.raises((ValueError, TypeError, RuntimeError), match=message):
        BROKEN[message](sack)
