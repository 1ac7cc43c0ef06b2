"""Python and the command line give the same answers, files and messages."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from conftest import FEATURES, KINDS, ROOT, command, problem_file, run

import branchlearn as bl

WEIGHTS = problem_file("knapsack-weights")


def parameters(path):
    return json.loads(path.read_text())["parameters"]


def read(name):
    return pd.read_csv(ROOT / "datasets" / name)


def assert_same_model(estimator, tmp_path, *arguments):
    command("train", *arguments, "--out", tmp_path / "command.json")
    estimator.save(tmp_path / "python.json")
    assert parameters(tmp_path / "python.json") == parameters(tmp_path / "command.json")


@pytest.mark.parametrize("kind", KINDS)
def test_each_problem_from_its_file_and_from_data_frames(kind, tmp_path):
    file = problem_file(kind)
    fitted = bl.Estimator(file, method="bl-c", passes=1).fit()
    assert_same_model(fitted, tmp_path, file, "--method", "bl-c", "--passes", 1)
    assert fitted.evaluate() == command("evaluate", file, "--model", tmp_path / "python.json")

    if kind == "vertex-cover":
        table = bl.Table(nodes=read(f"{kind}/train-nodes.csv"), edges=read(f"{kind}/train-edges.csv"))
    else:
        table = bl.Table(read(f"{kind}/train.csv").sample(frac=1, random_state=0))
    from_frames = bl.Estimator(file, method="bl-c", passes=1).fit(table)
    assert from_frames.evaluate() == fitted.evaluate()


@pytest.mark.filterwarnings("ignore:.* does not use")
@pytest.mark.parametrize("method", bl.METHODS)
def test_each_method_with_a_seed(method, tmp_path):
    file = problem_file("max-flow" if method == "intopt-c" else "knapsack-values")
    fitted = bl.Estimator(file, method=method, seed=7, passes=1, max_epochs=1, trees=3).fit()
    assert_same_model(fitted, tmp_path, file, "--method", method, "--seed", 7, "--passes", 1, "--set", "train.trees=3")
    loaded = bl.Estimator(file).load(tmp_path / "command.json")
    np.testing.assert_array_equal(loaded.predict(), fitted.predict())


def test_the_default_method_from_arrays(tmp_path):
    frame = read("knapsack-weights/train.csv")
    stack = lambda columns: frame[columns].to_numpy().reshape(140, 10, *np.shape(columns))  # noqa: E731
    X = bl.Arrays(stack(FEATURES), feature_names=FEATURES, value=stack("value"))
    settings = {"capacity": 125, "correction": "lowest-ratio", "penalty": {"proportional": 0.1}}
    fitted = bl.Estimator("knapsack", unknown="weight", seed=3, **settings).fit(X, stack("weight"))
    assert_same_model(fitted, tmp_path, WEIGHTS, "--seed", 3)
    assert fitted.settings_["method"] == bl.DEFAULT_METHOD


@pytest.mark.parametrize(("kind", "size"), [("flow-shop", 20), ("max-flow", 18), ("min-cost-flow", 24)])
def test_arrays_line_up_with_a_problems_elements(kind, size):
    frame = read(f"{kind}/train.csv")
    unknown = {"flow-shop": "time", "max-flow": "capacity", "min-cost-flow": "cost"}[kind]
    X = bl.Arrays(frame[FEATURES].to_numpy().reshape(-1, size, 8), feature_names=FEATURES)
    from_file = bl.Estimator(problem_file(kind), method="bl-c", passes=1).fit()
    from_arrays = bl.Estimator(problem_file(kind), method="bl-c", passes=1)
    from_arrays.fit(X, frame[unknown].to_numpy().reshape(-1, size))
    np.testing.assert_array_equal(from_arrays.coef_, from_file.coef_)
    np.testing.assert_array_equal(from_arrays.decide(X).ravel(), from_file.decide("train"))


def test_a_start_and_the_decisions_and_the_landscape(tmp_path):
    start, model = tmp_path / "start.json", tmp_path / "python.json"
    command("train", WEIGHTS, "--method", "constant", "--out", start)
    fitted = bl.Estimator(WEIGHTS, method="bl-c", passes=1).fit(init=start)
    assert_same_model(fitted, tmp_path, WEIGHTS, "--method", "bl-c", "--passes", 1, "--init", start)

    test = ROOT / "datasets/knapsack-weights/test.csv"
    written = run("decide", WEIGHTS, "--model", model, "--data", test).stdout
    expected = pd.read_csv(io.StringIO(written), dtype={"instance": str, "item": str})
    pd.testing.assert_frame_equal(pd.DataFrame(fitted.decision_table(test)), expected, check_dtype=False)

    shown = command("landscape", WEIGHTS, "--model", model, "--coefficient", "weight.co2")
    landscape = fitted.landscape("weight.co2")
    assert landscape.best == (shown["best"]["value"], shown["best"]["mean_regret"])
    assert landscape.regrets[:, 0].tolist() == [piece["regret_from"] for piece in shown["curve"]]
    assert landscape.ends[1:, 0].tolist() == [piece["from"] for piece in shown["curve"][1:]]


def test_a_held_out_part():
    data = {"train": ROOT / "datasets/knapsack-weights/train.csv", "holdout": 0.25}
    fitted = bl.Estimator(WEIGHTS, method="ridge", data=data).fit()
    last = bl.Table(read("knapsack-weights/train.csv"))[105:]
    np.testing.assert_array_equal(fitted.decide("test"), fitted.decide(last))
    np.testing.assert_array_equal(fitted.predict("test"), fitted.predict(last))
    assert fitted.decision_table("test")["instance"] == list(map(str, fitted.decision_table(last)["instance"]))


@pytest.mark.parametrize(
    ("key", "value"),
    [("correction", "heavyest"), ("capacity", -1), ("train.passes", "many"), ("train.method", "spo"), ("capasity", 1)],
)
def test_errors_have_the_command_lines_messages(key, value):
    done = run("train", WEIGHTS, "--set", f"{key}={value}")
    with pytest.raises(ValueError) as raised:
        bl.Estimator(WEIGHTS, **{key.removeprefix("train."): value}).fit()
    assert (done.returncode, done.stderr.replace("--set ", "")) == (2, f"error: {raised.value}\n")


def test_the_command_has_the_packages_version():
    assert run("--version").stdout.split() == ["branchlearn", bl.__version__]
