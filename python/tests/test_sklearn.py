"""scikit-learn's tools work on the estimator, with the instance as the sample."""

import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, problem_file
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted

import branchlearn as bl


def test_a_clone_has_the_settings_and_no_model(grid):
    fitted = bl.Estimator("shortest-path", method="ridge", **grid.settings).fit(grid.X, grid.cost)
    copy = clone(fitted)
    check_is_fitted(fitted)
    assert copy.get_params() == fitted.get_params()
    with pytest.raises(NotFittedError):
        check_is_fitted(copy)
    assert copy.set_params(strength=2.0).fit(grid.X, grid.cost).settings_["strength"] == 2.0
    assert "strength" not in fitted.get_params()


def test_cross_validation_splits_known_parameters_with_the_features(sack):
    estimator = bl.Estimator("knapsack", method="bl-c", **sack.settings)
    expected = [
        estimator.fit(bl.Arrays(sack.X[train], value=sack.value[train]), sack.weight[train]).score(
            bl.Arrays(sack.X[test], value=sack.value[test]), sack.weight[test]
        )
        for train, test in KFold(3).split(sack.X)
    ]
    X = bl.Arrays(sack.X, value=sack.value)
    assert cross_val_score(estimator, X, sack.weight, cv=3).tolist() == expected
    assert cross_val_predict(estimator, X, sack.weight, cv=3).shape == (24, 5)


def test_no_split_of_a_table_cuts_an_instance():
    frame = pd.read_csv(ROOT / "datasets/knapsack-weights/train.csv").sample(frac=0.8, random_state=0)
    table, estimator = bl.Table(frame), bl.Estimator(problem_file("knapsack-weights"), method="ridge")
    names = frame["instance"].unique()
    part = lambda picked: bl.Table(frame[frame["instance"].isin(names[picked])])  # noqa: E731
    folds = KFold(3, shuffle=True, random_state=1)
    expected = [estimator.fit(part(train)).score(part(test)) for train, test in folds.split(names)]
    assert cross_val_score(estimator, table, cv=folds).tolist() == expected
    assert [len(side) for side in train_test_split(table, test_size=40)] == [100, 40]


def test_a_grid_search_over_processes_finds_the_best_cell(sack):
    estimator, X = bl.Estimator("knapsack", **sack.settings), bl.Arrays(sack.X, value=sack.value)
    cells = {"method": ["constant", "bl-c"], "intercept": [True], "correction": ["drop-all", "best"]}
    search = GridSearchCV(estimator, cells, cv=3, n_jobs=2, error_score="raise").fit(X, sack.weight)
    means = [
        cross_val_score(clone(estimator).set_params(**cell), X, sack.weight, cv=3).mean()
        for cell in search.cv_results_["params"]
    ]
    assert search.cv_results_["mean_test_score"] == pytest.approx(means)
    assert len(set(means)) == 4
    assert search.best_estimator_.decide(X).shape == (24, 5)


def test_a_pipeline(grid):
    estimator = bl.Estimator("shortest-path", method="ridge", strength=0, **grid.settings)
    pipeline = make_pipeline(StandardScaler(), clone(estimator)).fit(grid.X, grid.cost)
    np.testing.assert_allclose(pipeline.predict(grid.X), estimator.fit(grid.X, grid.cost).predict(grid.X))


@pytest.mark.filterwarnings("ignore:.* does not use")
@pytest.mark.parametrize("method", ["bl-c", "forest"])
def test_a_pickled_model_predicts_bit_for_bit_the_same(grid, method):
    fitted = bl.Estimator("shortest-path", method=method, trees=3, **grid.settings).fit(grid.X, grid.cost)
    copy = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(copy.predict(grid.X), fitted.predict(grid.X))
    assert hasattr(copy, "coef_") == (method == "bl-c")


def test_it_has_the_attributes_the_error_and_the_routing_that_scikit_learn_expects(sack):
    import sklearn
    from sklearn.exceptions import NotFittedError
    from sklearn.model_selection import GridSearchCV
    from sklearn.pipeline import make_pipeline

    model, X = bl.Estimator("knapsack", method="bl-c", passes=0, **sack.settings), bl.Arrays(sack.X, value=sack.value)
    with pytest.raises(NotFittedError) as raised:
        model.predict(X)
    assert isinstance(pickle.loads(pickle.dumps(raised.value)), bl.NotFittedError)
    start = bl.Estimator("knapsack", method="constant", **sack.settings).fit(X, sack.weight)
    assert start.n_features_in_ == 2 and not hasattr(model, "n_features_in_")

    with sklearn.config_context(enable_metadata_routing=True), pytest.warns(UserWarning, match="only its start"):
        search = GridSearchCV(make_pipeline(model.set_fit_request(init=True)), {"estimator__capacity": [15, 20]}, cv=2)
        search.fit(X, sack.weight, init=start)
    assert search.best_estimator_[0].intercept_ == start.intercept_ and search.best_score_ < 0


def test_a_stack_pickles_and_says_what_it_is_made_of(sack):
    X, weight = bl.Arrays(sack.X, value=sack.value), 4 + 6 * (sack.X[..., 0] > 2.0) * (sack.X[..., 1] > 1.5)
    model = bl.Estimator("knapsack", method="boosted", **sack.settings).fit(X, weight)
    assert np.array_equal(pickle.loads(pickle.dumps(model)).predict(X), model.predict(X))
    assert "boosted trees" in model.made_of_ and not hasattr(model, "coef_")
    assert model.landscape("weight.@trees", X, weight).current == (1, -model.score(X, weight))
