"""Programs from each modelling tool, solvers with a known term, and black boxes with a second stage."""

import itertools
import pickle

import highspy
import numpy as np
import pandas as pd
import pulp
import pyomo.environ as pyo
import pytest
from scipy.optimize import linprog
from scipy.sparse import csr_array

import branchlearn as bl

PRICE, COST, BUDGET = np.array([9.0, 7.0, 12.0]), np.array([2.0, 3.1, 4.3]), 200.0
RANDOM = np.random.default_rng(0)
X = RANDOM.uniform(1, 3, (60, 3, 2))
DEMAND = X @ [8, 2] * RANDOM.uniform(0.5, 1.5, (60, 3))
MATRIX = np.block([[-np.eye(3), np.eye(3)], [COST, np.zeros(3)]])
NAMES = [f"{kind}_{at}" for kind in ("order", "sold") for at in range(3)]


def from_matrices(convert=np.asarray):
    return bl.Program(
        [*-COST, *PRICE], convert(MATRIX), upper=[0, 0, 0, BUDGET], maximize=True, constant=5, variables=NAMES
    )


def from_pulp():
    problem = pulp.LpProblem("shop", pulp.LpMaximize)
    order, sold = ([problem.add_variable(f"{kind}_{at}", 0) for at in range(3)] for kind in ("order", "sold"))
    problem += pulp.lpDot(PRICE.tolist(), sold) - pulp.lpDot(COST.tolist(), order) + 5
    problem += pulp.lpDot(COST.tolist(), order) <= BUDGET
    for bought, gone in zip(order, sold, strict=True):
        problem += bought >= gone
    return problem


def from_highspy():
    highs = highspy.Highs()
    columns = [highs.addVariable(obj=cost, name=name) for cost, name in zip([*-COST, *PRICE], NAMES, strict=True)]
    for row, side in zip(MATRIX, [0, 0, 0, BUDGET], strict=True):
        highs.addConstr(sum(float(entry) * column for entry, column in zip(row, columns, strict=True)) <= side)
    highs.changeObjectiveSense(highspy.ObjSense.kMaximize)
    highs.changeObjectiveOffset(5)
    return highs


def from_pyomo():
    model = pyo.ConcreteModel()
    model.order, model.sold = (pyo.Var(range(3), within=pyo.NonNegativeReals) for _ in range(2))
    spent = sum(COST[at] * model.order[at] for at in range(3))
    model.gain = pyo.Objective(expr=sum(PRICE[at] * model.sold[at] for at in range(3)) - spent + 5, sense=pyo.maximize)
    model.budget = pyo.Constraint(expr=spent - 50 <= BUDGET - 50)
    model.stock = pyo.Constraint(range(3), rule=lambda model, at: model.order[at] >= model.sold[at])
    return model


def shop(program, sold="sold_{product}", **settings):
    return bl.Estimator("program", program=program, bind={"demand": {"upper": sold}}, recourse=["sold*"], **settings)


def plan(parameters):
    bounds = [(0, None)] * 3 + [(0, demand) for demand in parameters["demand"]]
    return linprog([*COST, *-PRICE], MATRIX, [0, 0, 0, BUDGET], bounds=bounds).x


def sell(planned, truth):
    sold = np.minimum(planned[:3], truth["demand"])
    return [*planned[:3], *sold], PRICE @ sold - COST @ planned[:3] + 5


def test_every_form_of_a_program_gives_scipys_regret(tmp_path):
    def achieved(predicted, truth):
        return sell(plan({"demand": predicted}), {"demand": truth})[1]

    optimum = np.mean([achieved(truth, truth) for truth in DEMAND])
    regret = optimum - np.mean([achieved(*pair) for pair in zip(X @ [8, 2], DEMAND, strict=True)])
    by_columns = from_highspy()
    by_columns.ensureColwise()
    by_columns.writeModel(str(tmp_path / "shop.mps"))
    programs = [
        from_matrices(),
        from_matrices(csr_array),
        from_pulp(),
        from_highspy(),
        by_columns,
        tmp_path / "shop.mps",
    ]
    for model in [*map(shop, programs), shop(from_pyomo(), "sold[{product}]")]:
        scores = model.set_weights([8, 2]).evaluate(X, DEMAND)
        assert (scores["mean_optimum"], scores["mean_regret"]) == pytest.approx((optimum, regret))


def test_plans_come_by_variable_from_arrays_and_tables():
    model = pickle.loads(pickle.dumps(shop(bl.Program.of(from_highspy())).fit(X, DEMAND)))
    assert model.variables_ == NAMES and model.decide(X).shape == (60, 6)
    day, product = np.indices(DEMAND.shape).reshape(2, -1)
    frame = pd.DataFrame({"instance": day, "product": product, "x0": X[..., 0].ravel(), "x1": X[..., 1].ravel()})
    table = bl.Table(frame.sort_values(["instance", "product"], ascending=[True, False]))
    assert np.array_equal(model.set_params(features=["x0", "x1"]).decide(table), model.decide(X))
    rows = pd.DataFrame(model.decision_table(X, DEMAND))
    assert rows["regret"].sum() == pytest.approx(-60 * model.score(X, DEMAND))


def test_arrays_run_through_several_fields_with_the_last_fastest():
    names = [f"x_{row}_{column}" for column in (10, 2) for row in "ba"]
    program = bl.Program(np.zeros(4), np.ones(4), 1, 1, variables=names)
    model = bl.Estimator("program", program=program, bind={"cost": {"variable": "x_{row}_{column}"}}).set_weights([1])
    assert [names[at] for at in model.decide(-np.eye(4)[..., None]).argmax(1)] == ["x_b_2", "x_b_10", "x_a_2", "x_a_10"]


def test_a_fixed_pyomo_variable_counts_once():
    model = pyo.ConcreteModel()
    model.x = pyo.Var(range(2), within=pyo.Binary)
    model.gain = pyo.Objective(expr=4 * model.x[0] + 4 * model.x[1], sense=pyo.maximize)
    model.x[0].fix(1)
    chooser = bl.Estimator("program", program=model, bind={"value": {"variable": "x[{item}]"}}).set_weights([1])
    assert chooser.evaluate(np.ones((1, 2, 1)), np.array([[3.0, 5.0]]))["mean_optimum"] == 8 and model.x[0].fixed


def test_what_is_not_linear_is_refused():
    model = from_pyomo()
    model.curve = pyo.Constraint(expr=model.sold[0] * model.sold[1] <= 1)
    with pytest.raises(ValueError, match="`curve`, which is not linear"):
        bl.Program.of(model)
    model.curve.deactivate()
    model.crates = pyo.Var(within=pyo.RangeSet(0, 10, 5))
    with pytest.raises(ValueError, match="gaps"):
        bl.Program.of(model)
    with pytest.raises(ValueError, match="a pair for each"):
        bl.Program([1, 2], bounds=[(0, 1), (2, 5)])
    with pytest.raises(ValueError, match="a column for each of 2"):
        bl.Program([1, 2], np.ones((2, 3)))
    with pytest.raises(ValueError, match="not finite"):
        shop(bl.Program([np.nan], variables=["sold_0"])).fit(X, DEMAND)


def test_a_black_box_trains_as_its_program_does_in_few_calls():
    calls = []

    def counted(parameters):
        calls.append(1)
        return plan(parameters)

    problem = bl.BlackBoxProblem(
        counted, parameters={"demand": "constraint"}, recourse=sell, variables=NAMES, maximize=True
    )
    model = bl.Estimator(problem).fit(X, DEMAND)
    assert len(calls) <= 60 * len(X)
    same = shop(from_matrices()).fit(X, DEMAND)
    assert model.coef_ == pytest.approx(same.coef_) and model.evaluate(X, DEMAND) == pytest.approx(
        same.evaluate(X, DEMAND)
    )
    assert model.score(X, DEMAND) > shop(from_matrices(), method="ridge").fit(X, DEMAND).score(X, DEMAND)
    with pytest.raises(ValueError, match="These can: bl-s"):
        bl.Estimator(problem, method="bl-c").fit(X, DEMAND)
    with pytest.warns(UserWarning, match="no plan"):
        assert np.isnan(model.decide(-X[:1] * 100)).all()


def test_a_known_term_counts_in_the_regret_and_in_every_method():
    choices = np.array(list(itertools.product([0, 1], repeat=3)))
    fees = -14.0 * choices.sum(1) - 9 * choices.any(1)
    calls = []

    def solve(gains):
        calls.append(1)
        best = np.argmax(choices @ gains + fees)
        return choices[best], fees[best]

    problem = bl.LinearProblem(solve, maximize=True, known_term=True, binary=True)
    for settings in ({}, {"method": "bl-c"}, {"method": "spo", "p_solve": 0.1, "epochs": 3}):
        calls.clear()
        model = bl.Estimator(problem, **settings).fit(X, DEMAND)
        assert settings or len(calls) <= 25 * len(X)
        worth = DEMAND @ choices.T + fees
        chosen = np.argmax(model.predict(X) @ choices.T + fees, 1)
        assert -model.score(X, DEMAND) == pytest.approx(np.mean(worth.max(1) - worth[range(60), chosen]))
    model.check_exactness(X, DEMAND)
