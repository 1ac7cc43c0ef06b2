"""Arrays and data frames, as people have them."""

import numpy as np
import pandas as pd
import pytest
import reference
import scipy.sparse

import branchlearn as bl


def fit(sack, X=None, y=None, **settings):
    X = bl.Arrays(sack.X, value=sack.value) if X is None else X
    estimator = bl.Estimator("knapsack", **{**sack.settings, "method": "bl-c", **settings})
    return estimator.fit(X, sack.weight if y is None and not isinstance(X, bl.Table) else y)


def long_frame(sack):
    day, item = np.indices(sack.weight.shape).reshape(2, -1)
    columns = {"x0": sack.X[..., 0], "x1": sack.X[..., 1], "value": sack.value, "weight": sack.weight}
    return pd.DataFrame({"instance": day, "item": item, **{name: one.ravel() for name, one in columns.items()}})


def test_regret_predictions_and_decisions_match_brute_force(sack):
    X = bl.Arrays(sack.X, value=sack.value)
    fitted = fit(sack)
    predicted = fitted.predict(sack.X)
    np.testing.assert_allclose(predicted, sack.X @ fitted.coef_ + fitted.intercept_)
    assert fitted.score(X, sack.weight) == pytest.approx(-reference.mean_regret(sack, predicted))
    assert fitted.score(X, sack.weight) > fit(sack, method="ridge").score(X, sack.weight)
    instances = zip(sack.value, predicted, strict=True)
    expected = [reference.solve({"value": value, "weight": weight, "capacity": 20}) for value, weight in instances]
    np.testing.assert_array_equal(fitted.decide(X), expected)


def test_the_landscape_matches_brute_force(sack):
    fitted, at = fit(sack), [3.7, -1.0, 2.2, 3.7]
    landscape = fitted.landscape("weight.x0", bl.Arrays(sack.X, value=sack.value), sack.weight, at=at)
    expected = [reference.mean_regret(sack, sack.X @ [slope, fitted.coef_[1]] + fitted.intercept_) for slope in at]
    np.testing.assert_allclose(landscape.at, expected)
    np.testing.assert_allclose(landscape.regrets[np.searchsorted(landscape.ends[:, 1], at), 0], expected)
    assert landscape.best[1] == pytest.approx(landscape.regrets.min())
    assert (landscape.ends[0, 0], landscape.ends[-1, 1]) == (-np.inf, np.inf)


def unaligned(array):
    moved = np.zeros(array.nbytes + 1, np.uint8)[1:].view(array.dtype).reshape(array.shape)
    moved[...] = array
    return moved


LAYOUTS = {
    "fortran": np.asfortranarray,
    "strided": lambda array: np.repeat(array, 2, axis=1)[:, ::2],
    "backwards": lambda array: array[::-1].copy()[::-1],
    "unaligned": unaligned,
    "lists": np.ndarray.tolist,
    "masked": np.ma.masked_invalid,
    **{kind: lambda array, kind=kind: array.astype(kind) for kind in ["f2", "f4", ">f8", "g", "i1", "u8", "O"]},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_any_layout_and_numeric_type(sack, layout):
    X, value, weight = (np.round(array) for array in (sack.X * 4, sack.value, sack.weight))
    convert = LAYOUTS[layout]
    fitted = fit(sack, bl.Arrays(convert(X), value=convert(value)), convert(weight))
    np.testing.assert_array_equal(fitted.coef_, fit(sack, bl.Arrays(X, value=value), weight).coef_)


def test_a_frame_with_its_own_names_in_any_order(sack):
    frame = long_frame(sack).rename(columns={"weight": "Gross kg"}).astype({"x0": "Float64", "item": "category"})
    frame["date"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(frame["instance"] // 2, "D")
    frame["truck"] = np.where(frame.pop("instance") % 2, "red", "blue")
    frame = frame.assign(unread=[["a", "list"]] * 120).sample(frac=1, random_state=0)
    table = bl.Table(frame.set_index(["date", "truck"]), instance=["date", "truck"])
    fitted, from_arrays = fit(sack, table, features=["x0", "x1"], columns={"weight": "Gross kg"}), fit(sack)
    assert len(table) == 24
    np.testing.assert_array_equal(fitted.coef_, from_arrays.coef_)
    np.testing.assert_array_equal(fitted.predict(table), from_arrays.predict(sack.X).ravel()[frame.index])
    decisions = from_arrays.decide(bl.Arrays(sack.X, value=sack.value))
    np.testing.assert_array_equal(fitted.decide(table), decisions.ravel()[frame.index])


def test_a_table_counts_instances_as_a_file_does():
    assert len(bl.Table({"instance": ["3", "3.0", " 3", "4"]})) == 2
    assert len(bl.Table({"instance": np.array([2**60, 2**60 + 1])})) == 2


def test_categorical_features_and_unseen_levels(sack):
    frame = long_frame(sack).assign(kind=lambda frame: np.where(frame["item"] < 2, "box", "bag"))
    fitted = fit(sack, bl.Table(frame), features=[], categorical=["kind"], method="ridge", strength=0)
    np.testing.assert_allclose(fitted.predict(bl.Table(frame)), frame.groupby("kind")["weight"].transform("mean"))
    with pytest.warns(UserWarning, match="levels that training did not see.*crate"):
        assert fitted.predict(bl.Table(frame.assign(kind="crate"))) == pytest.approx(sack.weight.mean())


def test_pyepo_shapes_give_a_weight_matrix_and_bias(grid):
    fitted = bl.Estimator("shortest-path", method="ridge", strength=0, **grid.settings).fit(grid.X, grid.cost)
    expected = np.linalg.lstsq(np.column_stack([grid.X, np.ones(30)]), grid.cost, rcond=None)[0].T
    np.testing.assert_allclose(np.column_stack([fitted.coef_, fitted.intercept_]), expected, atol=1e-9)

    given = bl.Estimator("shortest-path", **grid.settings).set_weights(expected[:, :3], expected[:, 3])
    np.testing.assert_array_equal(given.coef_, expected[:, :3])
    np.testing.assert_allclose(given.predict(grid.X), grid.X @ expected[:, :3].T + expected[:, 3])
    np.testing.assert_array_equal(given.decide(grid.X), grid.paths[np.argmin(given.predict(grid.X) @ grid.paths.T, 1)])
    assert np.array_equal(
        bl.Estimator("shortest-path", method="bl-c", passes=0, **grid.settings)
        .fit(grid.X, grid.cost, init=given)
        .coef_,
        given.coef_,
    )


def test_a_frame_of_features_goes_by_its_headings(grid):
    frame = pd.DataFrame(grid.X, columns=["rain", "wind", "hour"])
    fitted = bl.Estimator("shortest-path", method="ridge", **grid.settings).fit(frame, pd.DataFrame(grid.cost))
    assert fitted.features_ == ["rain", "wind", "hour"]
    np.testing.assert_allclose(fitted.predict(frame[["hour", "rain", "wind"]]), fitted.predict(frame), rtol=1e-12)


def test_numbered_nodes_go_by_their_numbers_and_two_tables():
    random = np.random.default_rng(2)
    X = {"nodes": random.uniform(1, 2, (12, 3, 1)), "edges": random.uniform(1, 2, (12, 2, 1))}
    y = {"cost": X["nodes"][..., 0] * [9, 1, 9], "traffic": X["edges"][..., 0] * [1, 5]}
    settings = {"graph": [(2, 1), (1, 0)], "method": "ridge", "strength": 0, "per_element": True}
    one = bl.Estimator("vertex-cover", **settings).fit(X["nodes"], y["cost"])
    np.testing.assert_allclose(one.coef_[:, 0], [9, 1, 9])
    np.testing.assert_array_equal(one.decide(X["nodes"]), [[0, 1, 0]] * 12)
    two = bl.Estimator("vertex-cover", correction="both-ends", **settings).fit(X, y)
    np.testing.assert_allclose(two.predict(X)["traffic"], y["traffic"])
    assert two.score(X, y) == 0


def test_a_parameter_of_the_whole_instance_and_a_constant_vector(sack):
    X, weight = sack.X[:, 0], [4, 5, 6, 7, 8]
    settings = {"unknown": "capacity", "weight": weight, "correction": "drop-all", "method": "ridge", "strength": 0}
    fitted = bl.Estimator("knapsack", **settings).fit(bl.Arrays(X, value=sack.value), X @ [5, 2])
    np.testing.assert_allclose(fitted.predict(X), X @ [5, 2])
    assert (fitted.decide(bl.Arrays(X, value=sack.value)) @ weight <= X @ [5, 2]).all()


def test_validation_data_chooses_the_epoch(grid):
    estimator = bl.Estimator("shortest-path", method="spo", epochs=5, keep_best=True, **grid.settings)
    estimator.fit(grid.X[:20], grid.cost[:20], valid=(grid.X[20:], grid.cost[20:]))
    least = min(step["valid_loss"] for step in estimator.history_)
    assert -estimator.score(grid.X[20:], grid.cost[20:]) == pytest.approx(least)


def test_anyones_predictions_are_scored(sack, grid):
    guess = np.roll(sack.weight, 1, axis=0)
    expected = pytest.approx(reference.mean_regret(sack, guess))
    frame = long_frame(sack).rename(columns={"weight": "kg"})
    for predictions, truth, more in [
        (guess, bl.Arrays(value=sack.value, weight=sack.weight), {}),
        (guess.ravel(), bl.Table(frame), {"columns": {"weight": "kg"}}),
        (bl.Table(frame.assign(kg=guess.ravel())[::-1]), bl.Table(frame), {"columns": {"weight": "kg"}}),
    ]:
        assert bl.score_predictions("knapsack", predictions, truth, **sack.settings, **more)["mean_regret"] == expected

    lengths = grid.cost @ grid.paths.T
    taken = lengths[range(30), np.argmin(grid.cost[::-1] @ grid.paths.T, 1)]
    scored = bl.score_predictions("shortest-path", grid.cost[::-1], grid.cost, **grid.settings)
    assert scored["normalized_regret"] == pytest.approx(taken.sum() / lengths.min(1).sum() - 1)
    with pytest.raises(ValueError, match="there are 29 instances"):
        bl.score_predictions("shortest-path", grid.cost, grid.cost[1:], **grid.settings)


def spoilt(array, value, instances=3):
    array = array.astype(type(value) if isinstance(value, complex | float) else object)
    array[instances, 1] = value
    return array


BAD = {
    r"X, position \[3, 1\], column `weight`: the cell": lambda s: fit(s, y=spoilt(s.weight, np.nan, slice(3, 9))),
    r"without a value under `weight` \(3\)": lambda s: fit(s, y=spoilt(s.weight, None), missing="refuse"),
    r"are missing.*\(3\)": lambda s: fit(s, y=np.ma.masked_equal(spoilt(s.weight, 1.0), 1), missing="refuse"),
    "`inf` is not a finite number": lambda s: fit(s, bl.Arrays(spoilt(s.X, np.inf), value=s.value)),
    "a true weight cannot be negative": lambda s: fit(s, y=spoilt(s.weight, -1.0)),
    "text with a comma": lambda s: fit(s, y=spoilt(s.weight, "1,234")),
    "real numbers or names, and not complex": lambda s: fit(s, y=spoilt(s.weight, 1j)),
    "dense array": lambda s: fit(s, scipy.sparse.csr_array(s.value)),
    "not a rectangular array": lambda s: fit(s, [[1.0, 2.0], [1.0]]),
    "there are 24 instances": lambda s: fit(s, y=s.weight[1:]),
    "differ in their number of elements": lambda s: fit(s, y=s.weight[:, :1]),
    "`weight` must be instances × elements": lambda s: fit(s, y=s.weight[:, 0]),
    "`value` has 23 instances": lambda s: bl.Arrays(s.X, value=s.value[1:]),
    "0 instances": lambda s: fit(s, bl.Arrays(s.X, value=s.value)[:0], s.weight[:0]),
    "no column `value`": lambda s: fit(s, s.X),
    "`value` is given twice.*`unknown`": lambda s: fit(s, unknown=None),
    "`capacity` is given twice": lambda s: fit(s, bl.Arrays(s.X, value=s.value, capacity=s.value[:, 0])),
    r"goes in Arrays\(X, capacity=": lambda s: fit(s, capacity=s.value[0]),
    "did you mean `passes`": lambda s: fit(s, pases=1),
    "unknown kind `knapsak`": lambda s: bl.Estimator("knapsak").fit(s.X, s.weight),
    "name a `correction`": lambda s: fit(s, correction=None, penalty=None),
    "cannot be a setting": lambda s: fit(s, seed=object()),
    "threads: expected": lambda s: fit(s, threads=0),
    r"Table\(frame\)": lambda s: fit(s, long_frame(s)),
    "say which columns predict `weight`": lambda s: fit(s, bl.Table(long_frame(s))),
    "say what is predicted": lambda s: fit(s, bl.Table(long_frame(s)), features=["x0"], unknown=None),
    "cannot be a feature": lambda s: fit(s, bl.Table(long_frame(s)), features=["weight"]),
    "X, row 120, column `item`.*on row 0": lambda s: fit(
        s, bl.Table(pd.concat([long_frame(s)] * 2)[:121]), features=[]
    ),
    "no column `day`": lambda s: bl.Table(long_frame(s), instance="day"),
    "an instance twice": lambda s: bl.Table(long_frame(s))[[0, 0]],
    "no coefficient for the feature `x2`": lambda s: fit(s).predict(np.ones((2, 5, 3))),
    "the graph has 1 edges": lambda s: bl.Estimator("shortest-path", graph=[(0, 1)], source=0, sink=1).fit(
        s.X, s.value
    ),
    "and not None": lambda s: bl.score_predictions("knapsack", None, bl.Table(long_frame(s)), **s.settings),
    "no model yet": lambda s: bl.Estimator("knapsack").predict(s.X),
    "cannot read it": lambda s: bl.Estimator("absent.toml").fit(),
    "finite weight": lambda s: bl.Estimator("knapsack", capacity=1).set_weights([np.nan]),
}


@pytest.mark.parametrize("message", BAD)
def test_bad_input_gets_a_clear_exception(sack, message):
    with pytest.raises((ValueError, TypeError), match=message):
        BAD[message](sack)


@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_frames_may_have_lists_and_the_decisions_merge_back(library, sack):
    import polars
    import pyarrow

    day, item = np.indices(sack.weight.shape).reshape(2, -1)
    frame = pd.DataFrame({"day": pd.Timestamp("2026-01-01") + pd.to_timedelta(day, "D"), "item": item})
    frame = frame.assign(x=sack.X[..., 0].ravel(), value=sack.value.ravel(), weight=sack.weight.ravel())
    frame = frame.assign(tags=[["a"] * own for own in item], pair=[[1, 2]] * len(item), record=[{"a": 1}] * len(item))
    convert = {"pandas": pd.DataFrame, "polars": polars.from_pandas, "pyarrow": pyarrow.Table.from_pandas}[library]
    table = bl.Table(convert(frame), instance="day")
    model = bl.Estimator("knapsack", features=["x"], method="ridge", **sack.settings).fit(table)
    merged = frame.merge(pd.DataFrame(model.decision_table(table[3:])), on=["day", "item"])
    assert merged["take"].tolist() == model.decide(table[3:]).tolist()
    with pytest.raises(ValueError, match=r"`pair`.* is not a number"):
        model.set_params(features=["pair"]).fit(table)
