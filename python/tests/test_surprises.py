"""What could silently give a wrong result is right, or refused."""

import time

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import clone
from sklearn.model_selection import cross_val_predict

import branchlearn as bl

SLOTS = ["9:00", "9:30", "10:00"]


def days(slots=SLOTS, count=6):
    rows = [(day, slot, place + day / 10) for day in range(count) for place, slot in enumerate(slots)]
    return pd.DataFrame(rows, columns=["instance", "element", "x"]).assign(cost=lambda frame: 1 + frame.x)


def first_position(**settings):
    """An estimator whose solver always picks what it gets first."""
    problem = bl.LinearProblem(lambda costs: np.eye(len(costs))[0])
    return bl.Estimator(problem, features=["x"], method="ridge", **settings)


def picked(estimator, frame):
    return set(frame.element[estimator.decide(bl.Table(frame)) == 1])


@pytest.mark.parametrize(("slots", "first"), [(SLOTS, "9:00"), (["Mon", "Tue", "Fri"], "Mon"), ([10, 9, 11], 9)])
def test_a_solver_gets_named_elements_as_the_rows_have_them(slots, first):
    frame = days(slots)
    assert picked(first_position().fit(bl.Table(frame)), frame) == {first}


def test_instances_that_disagree_on_the_order_are_asked_for_it():
    frame = days()
    mixed = pd.concat([frame[:3][::-1], frame[3:]])
    with pytest.raises(ValueError, match=r"unlike another instance.*order = \["):
        first_position().fit(bl.Table(mixed))
    for order, firsts in [(SLOTS, {"9:00"}), ("name", {"10:00"}), ("rows", {"10:00", "9:00"})]:
        assert picked(first_position(order=order).fit(bl.Table(mixed)), mixed) == firsts
    with pytest.raises(ValueError, match="`10:00` is not in the list `order`"):
        first_position(order=SLOTS[:2]).fit(bl.Table(frame))


def test_new_data_must_keep_the_order_of_training_and_predictions_need_not(tmp_path):
    frame, fitted = days(), first_position().fit(bl.Table(days()))
    fitted.save(tmp_path / "model.json")
    with pytest.raises(ValueError, match="unlike the training data"):
        first_position().load(tmp_path / "model.json").decide(bl.Table(frame[:3].sort_values("element")))
    cheapest = bl.LinearProblem(lambda costs: np.eye(3)[costs.argmin()])
    shuffled = frame.sample(frac=1, random_state=0).assign(predicted_cost=lambda frame: frame.cost + 1)
    assert bl.score_predictions(cheapest, bl.Table(shuffled), bl.Table(frame))["mean_regret"] == 0


def knapsack(**settings):
    return bl.Estimator("knapsack", **{"unknown": "value", "weight": 1, "capacity": 1, "method": "ridge"} | settings)


def test_cross_val_predict_is_right_on_arrays_and_refuses_a_table():
    x = np.arange(18.0).reshape(6, 3, 1)
    assert np.allclose(cross_val_predict(knapsack(strength=0), x, 2 * x[..., 0], cv=2), 2 * x[..., 0])
    with pytest.raises(ValueError, match="cross_val_predict"):
        cross_val_predict(knapsack(features=["x"]), bl.Table(days().rename(columns={"cost": "value"})), cv=2)


def test_an_attribute_is_a_setting():
    x = np.arange(18.0).reshape(6, 3, 1)
    estimator = knapsack().fit(x, x[..., 0] + 1)
    estimator.capacity = 3
    assert estimator.decide(x).all()
    assert estimator.capacity == clone(estimator).capacity == estimator.get_params()["capacity"] == 3
    estimator.capasity = 2
    with pytest.raises(ValueError, match="did you mean `capacity`"):
        estimator.decide(x)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", ["bool", "datetime64", "timedelta64"])
def test_levels_are_the_same_in_every_library_and_unit(unit):
    flags = np.arange(12) % 3 == 0
    columns = {"instance": np.arange(12) // 3, "value": 1 + 5.0 * flags}
    if unit == "bool":
        forms = [flags, flags.astype(int), flags.astype(object)]
    else:
        forms = [flags.astype(int).astype(f"{unit}[D]").astype(f"{unit}[{tick}]") for tick in ("s", "ms", "ns")]
    frames = [pd.DataFrame({**columns, "flag": form}) for form in forms]
    frames.append(pl.DataFrame({**columns, "flag": flags.tolist() if unit == "bool" else forms[1]}))
    for trained in frames:
        fitted = knapsack(categorical=["flag"], strength=0).fit(bl.Table(trained))
        assert all(np.allclose(fitted.predict(bl.Table(frame)), columns["value"]) for frame in frames)


def test_a_traced_solver_compares_large_whole_numbers_exactly():
    problem = bl.TracedProblem(
        lambda p: [p["size"][0] <= p["room"]],
        parameters={"gain": "objective", "size": "constraint", "room": "known"},
        per_instance=["room"],
        feasible=lambda take, truth: take @ truth["size"] <= truth["room"],
        maximize=True,
    )
    truth = bl.Arrays(gain=[[5]], size=[[2e15 + 1]])
    assert bl.score_predictions(problem, [[4]], truth, unknown="gain", room=2e15)["mean_optimum"] == 0


def test_a_setting_without_use_is_reported():
    x = np.arange(18.0).reshape(6, 3, 1)
    with pytest.warns(UserWarning, match="ridge does not use `trees`"):
        assert "trees" not in knapsack(trees=3).fit(x, x[..., 0]).settings_


@pytest.mark.parametrize("method", ["spo", "bl-s", "bl-c"])
@pytest.mark.parametrize("instances", [20, 2000])
def test_the_time_limit_covers_every_call_of_a_slow_solver(method, instances):
    calls = []

    def slow(costs):
        calls.append(time.sleep(0.02))
        return np.eye(3)[costs.argmin()]

    random = np.random.default_rng(0)
    x, y = random.normal(size=(instances, 3, 2)), random.normal(size=(instances, 3))
    with pytest.warns(UserWarning, match="only its start"):
        fitted = bl.Estimator(bl.LinearProblem(slow), method=method, time_limit=0.5).fit(x, y)
    assert fitted.stop_reason_ == "time-limit"
    assert len(calls) * 0.02 <= 1.5


def test_an_edited_function_is_never_resumed(tmp_path, request):
    problem = request.config.rootpath / "problems/knapsack-weights.toml"
    study = {"problems": [problem], "methods": ["ridge"], "set": {"penalty": {"own": 1}}, "out": tmp_path}

    def run(charge, **version):
        found = bl.compare(penalties={"own": lambda changed, _: charge * (len(changed) > 1)}, **study, **version)
        return found.resumed, found.results[0]["test_regret"]

    assert [run(1)[0], run(1)[0], run(1, version="a")[0], run(1, version="a")[0]] == [0, 0, 0, 1]
    assert run(1000)[1] > run(1)[1]
