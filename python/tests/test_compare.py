"""`compare` from Python."""

import numpy as np
import pytest
import reference
from conftest import command, problem_file

import branchlearn as bl

STUDY = {"problems": [problem_file("knapsack-weights")], "methods": ["ridge", {"method": "bl-c", "passes": 1}]}


def regrets(runs):
    return [run["test_regret"] for run in runs]


def test_a_file_gives_the_command_lines_results_and_resumes_its_runs(tmp_path):
    file = tmp_path / "study.toml"
    file.write_text(f"problems = ['{STUDY['problems'][0]}']\nmethods = ['ridge', 'bl']\nvary.capacity = [80, 100]")
    expected = regrets(command("compare", file, "--out", tmp_path / "out")["results"])
    fresh, resumed = bl.compare(file), bl.compare(file, out=tmp_path / "out")
    assert regrets(fresh.results) == regrets(resumed.results) == expected
    assert (fresh.resumed, resumed.resumed) == (0, 4)
    assert bl.compare(file, out=tmp_path / "out", rerun="all").resumed == 0

    other = bl.compare(file, problems=[problem_file("knapsack-values")], methods=["ridge"], seeds=np.arange(1))
    assert (
        regrets(other.results)[0]
        == -bl.Estimator(problem_file("knapsack-values"), method="ridge", capacity=80).fit().score()
    )


def test_python_functions_match_the_built_in_ones_that_they_restate():
    found = bl.compare(
        vary={"correction": ["heaviest", "mine"], "penalty": [{"fixed": 6}, {"each": 3}]},
        corrections={"mine": reference.drop_heaviest},
        penalties={"each": lambda changed, truth: 2 * len(changed)},
        **STUDY,
    )
    ridge, exact = np.reshape(regrets(found.results), (4, 2)).T
    assert ridge == pytest.approx([ridge[0]] * 4)
    assert exact == pytest.approx([exact[0]] * 4)
    assert (
        exact[0]
        == -bl.Estimator(STUDY["problems"][0], correction="heaviest", penalty={"fixed": 6}, method="bl-c", passes=1)
        .fit()
        .score()
    )
    assert "mine" in found.latex["matrix"]


def test_a_problem_of_ones_own(tmp_path):
    (tmp_path / "data.csv").write_text("instance,x,cost\na,1,3\na,2,1\nb,1,4\nb,2,2\nc,1,1\nc,2,6\n")
    file = tmp_path / "problem.toml"
    file.write_text("kind = 'pick'\ndata = { train = 'data.csv', holdout = 0.3 }\npredict.cost.features = ['x']")
    pick = bl.LinearProblem(lambda costs: np.arange(2) == np.argmin(costs))
    assert regrets(bl.compare(problems=[file], methods=["bl-c"], kinds={"pick": pick}).results) == [5]


@pytest.mark.parametrize("after", [0, 500])
def test_an_exception_comes_back_as_itself_and_leaves_no_wrong_run(tmp_path, after):
    calls = []

    def flaky(changed, truth):
        calls.append(changed)
        return 1 / (len(calls) <= after)

    study = {"set": {"penalty": {"mine": 1}}, **STUDY}
    with pytest.raises(ZeroDivisionError):
        bl.compare(out=tmp_path, penalties={"mine": flaky}, **study)
    mended = {"penalties": {"mine": lambda changed, truth: 1}, **study}
    assert regrets(bl.compare(out=tmp_path, **mended).results) == regrets(bl.compare(**mended).results)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"methods": ["rigde"]}, "ridge"),
        ({"method": ["ridge"]}, "methods"),
        ({"methods": ["spo"]}, "no run gave a result: spo cannot train"),
        ({"shard": "3/2"}, "shard: expected I/N"),
        ({"rerun": "some"}, "rerun: expected"),
    ],
)
def test_a_bad_experiment(settings, message):
    with pytest.raises(ValueError, match=message):
        bl.compare(**STUDY | settings)


def test_an_estimator_is_a_row_and_the_data_may_be_in_memory(sack, tmp_path):
    from sklearn.ensemble import RandomForestRegressor
    from sklearn.linear_model import LinearRegression

    problem, X = bl.Estimator("knapsack", **sack.settings), bl.Arrays(sack.X, value=sack.value, weight=sack.weight)
    methods = [
        {"method": "ridge", "strength": 0},
        LinearRegression(),
        {"label": "RF", "estimator": RandomForestRegressor(3)},
    ]
    study = {"problem": problem, "data": X, "methods": methods, "vary": {"capacity": [15, 20]}, "out": tmp_path}
    found = bl.compare(version=1, **study)
    assert [run["method"] for run in found.results[1:3]] == ["LinearRegression", "RF"] and len(found.results) == 30
    assert regrets(found.results[::3]) == pytest.approx(regrets(found.results[1::3]))
    assert all(run["seconds"] > 0 for run in found.results)
    assert bl.compare(version=1, **study).resumed == 30
    again = bl.compare(**study)
    assert again.resumed == 10 and regrets(again.results) == regrets(found.results)

    (run,) = bl.compare(problem=problem, data=X[:16], test=X[16:], methods=["bl-c"]).results
    assert run["test_regret"] == -problem.set_params(method="bl-c").fit(X[:16]).score(X[16:])
    with pytest.raises(ValueError, match="comes with the data"):
        bl.compare(problem=problem, data=X, methods=["ridge"], vary={"value": [1, 2]})


def test_an_estimator_is_fitted_for_each_element_that_has_its_own_coefficients(grid, tmp_path):
    from sklearn.linear_model import LinearRegression

    study = {"data": (grid.X, grid.cost), "methods": [{"method": "ridge", "strength": 0}, LinearRegression()]}
    found = bl.compare(problem=bl.Estimator("shortest-path", **grid.settings), out=tmp_path, **study)
    assert regrets(found.results[::2]) == pytest.approx(regrets(found.results[1::2]))
    rewired = [(0, 3), *grid.settings["graph"][1:]]
    other = bl.Estimator("shortest-path", **grid.settings | {"graph": [*rewired[:-1], (0, 4)]})
    with pytest.warns(UserWarning, match="no route"):
        assert bl.compare(problem=other, out=tmp_path, **study).resumed == 0
