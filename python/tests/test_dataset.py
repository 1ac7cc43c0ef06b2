"""`Dataset`, and the adapters that train other libraries' models on it."""

import pickle

import lightgbm
import numpy as np
import pandas as pd
import pytest
import torch
import xgboost
from conftest import problem_file

import branchlearn as bl
import branchlearn.lightgbm
import branchlearn.torch
import branchlearn.xgboost


@pytest.fixture
def data(sack):
    return bl.Dataset("knapsack", bl.Arrays(value=sack.value, weight=sack.weight), **sack.settings)


def test_regrets_are_those_of_scoring_and_go_by_the_index(sack, data):
    guess, truth = sack.X @ [3.0, 1.0], bl.Arrays(value=sack.value, weight=sack.weight)
    scores = [bl.score_predictions("knapsack", guess[[at]], truth[at], **sack.settings) for at in range(len(data))]
    assert data.regret(guess).tolist() == [one["mean_regret"] for one in scores]
    assert data.optima.tolist() == [one["mean_optimum"] for one in scores]
    for copy in (data[[7, 2, 7]], pickle.loads(pickle.dumps(data[::-1][[16, 21, 16]]))):
        assert np.array_equal(copy.regret(guess[[7, 2, 7]]), data.regret(guess)[[7, 2, 7]])
        assert np.array_equal(copy.gradient(guess[[7, 2, 7]]), data.gradient(guess)[[7, 2, 7]])


def test_a_tables_rows_may_be_in_any_order(sack, data):
    day, item = np.indices(sack.weight.shape).reshape(2, -1)
    frame = pd.DataFrame({"instance": day, "item": item, "value": sack.value.ravel(), "weight": sack.weight.ravel()})
    frame, guess = frame.sample(frac=1, random_state=0), (sack.X @ [3.0, 1.0]).ravel()
    table, mixed = bl.Dataset("knapsack", bl.Table(frame), **sack.settings), guess[frame.index]
    assert np.array_equal(table.truth, frame["weight"])
    assert np.array_equal(table.regret(mixed), data.regret(guess)[frame["instance"].unique()])
    assert np.allclose(table.gradient(mixed), data.gradient(guess)[frame.index])
    assert np.array_equal(table[[5, 1]].gradient(mixed[table[[5, 1]].rows]), table.gradient(mixed)[table[[5, 1]].rows])


@pytest.mark.parametrize("name", ["knapsack-both", "knapsack-capacity", "vertex-cover", "flow-shop", "battery"])
def test_a_small_step_down_the_gradient_lowers_the_regret(name):
    data, random = bl.Dataset(problem_file(name)), np.random.default_rng(0)
    truth = data.truth if isinstance(data.truth, dict) else {"": data.truth}
    guess = {key: own + own.std() * random.normal(size=own.shape) for key, own in truth.items()}
    slopes = data.gradient(guess.get("", guess))
    slopes = slopes if isinstance(slopes, dict) else {"": slopes}
    moved = {key: own - 0.2 * truth[key].std() * np.sign(slopes[key]) for key, own in guess.items()}
    assert data.regret(moved.get("", moved)).mean() < 0.9 * data.regret(guess.get("", guess)).mean()


def test_without_pieces_the_gradient_is_near_the_exact_one():
    def top_up(booked, truth):
        return np.maximum(booked, truth["need"]), booked.sum() + 5 * np.maximum(truth["need"] - booked, 0).sum()

    problem = bl.BlackBoxProblem(lambda p: p["need"], parameters={"need": "constraint"}, recourse=top_up)
    slopes = bl.Dataset(problem, [[10.0, 10.0, 10.0]]).gradient([[5.0, 10.0, 15.0]], width=0.5)
    assert np.allclose(slopes, [[-4, -1.5, 1]], rtol=0.05)


def test_the_line_search_is_exact(sack, data):
    base, gammas = sack.X @ [3.0, 1.0], np.linspace(-3, 3, 41) + 0.0123
    line = data.line_search(base, sack.X[..., 0], at=gammas)
    assert np.allclose(line.at, [data.regret(base + gamma * sack.X[..., 0]).mean() for gamma in gammas])
    assert line.best[1] == pytest.approx(data.regret(base + line.best[0] * sack.X[..., 0]).mean())
    assert line.best[1] <= line.at.min()


def test_bad_input_is_named(sack, data):
    for call, message in [
        (lambda: data.regret(sack.weight.T), "shape"),
        (lambda: data.regret(sack.weight.ravel()[1:]), "119 predictions"),
        (lambda: data.regret(sack.weight * np.nan), "instance 0.*NaN"),
        (lambda: data.gradient(sack.weight, "spo"), "constraints"),
        (lambda: data.gradient(sack.weight, "smothed"), "smoothed"),
        (lambda: data.gradient(sack.weight, widht=1), "width"),
        (lambda: bl.lightgbm.Objective(data)(sack.value.ravel(), sack.weight.ravel()), "labels"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_torch_gets_the_regret_and_its_gradient(sack, data):
    guess, batch = torch.tensor(sack.X[[4, 9]] @ [3.0, 1.0], requires_grad=True), data[[4, 9]]
    loss = bl.torch.RegretLoss(data, width=2.0)(guess, torch.tensor([4, 9]))
    (3 * loss).backward()
    assert loss.item() == batch.regret(guess.detach()).mean()
    assert np.allclose(guess.grad, 3 * batch.gradient(guess.detach(), width=2.0) / 2)


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_boosters_lower_the_regret_through_their_estimators(library, sack, data):
    X, y, ours = sack.X.reshape(-1, 2), data.truth, getattr(bl, library)
    if library == "lightgbm":
        model = lightgbm.LGBMRegressor(objective=ours.Objective(data), min_child_samples=2, n_jobs=1, verbose=-1)
        model.fit(X, y, init_score=np.full(len(y), y.mean()), eval_set=[(X, y)], eval_metric=ours.Metric(data))
        curve = next(iter(model.evals_result_.values()))["regret"]
    else:
        model = xgboost.XGBRegressor(objective=ours.Objective(data), eval_metric=ours.Metric(data), base_score=y.mean())
        curve = (
            model.set_params(n_jobs=1)
            .fit(X, y, eval_set=[(X, y)], verbose=False)
            .evals_result()["validation_0"]["regret"]
        )
    assert curve[-1] < 0.5 * curve[0]
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
