"""Workbooks, and the page that says what a model saves."""

import numpy as np
import pandas as pd
import pytest

import branchlearn as bl

SETTINGS = {"unknown": "value", "capacity": 4, "weight": 2, "features": ["x", "weekday(when)"]}


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x = random.uniform(1, 9, 120).round(2)
    when = pd.date_range("2026-03-01", periods=120, freq="6h")
    return pd.DataFrame({"when": when, "x": x, "value": (x + random.uniform(0, 4, 120)).round(2), "old": 10 - x})


def estimator(**more):
    return bl.Estimator("knapsack", columns={"instance": "date(when)", "item": "time(when)"}, **SETTINGS, **more)


def test_a_workbook_gives_the_model_of_its_csv(frame, tmp_path):
    frame.loc[5, "x"] = np.nan
    frame.to_csv(tmp_path / "data.csv")
    # Times that a formula adds up fall just short of the hour.
    frame["when"] -= pd.Timedelta(milliseconds=20)
    with pd.ExcelWriter(tmp_path / "data.xlsx") as book:
        frame.head(0).to_excel(book, sheet_name="Notes")
        frame.to_excel(book, sheet_name="Days", startrow=2, startcol=1)
    with pytest.warns(UserWarning, match="1 under `x`"):
        plain, sheet = estimator().fit(tmp_path / "data.csv"), estimator(sheet="Days").fit(tmp_path / "data.xlsx")
    assert np.array_equal(plain.coef_, sheet.coef_)
    with pytest.raises(ValueError, match="Notes, Days"):
        estimator().fit(tmp_path / "data.xlsx")


def test_the_report_takes_a_column_an_array_and_an_estimator(frame, tmp_path):
    table = bl.Table(frame, instance="date(when)")
    ours, ridge = estimator().fit(table), estimator(method="ridge").fit(table)
    by_column = ours.report(table, against="old", out=tmp_path / "page.html")
    assert by_column["mean_saving"] > by_column["interval"][0] > 0
    assert by_column["mean_saving"] == ours.report(table, against=frame["old"].to_numpy())["mean_saving"]
    assert "The model saves" in (tmp_path / "page.html").read_text()
    for against in (None, ridge):
        assert ours.report(table, against=against)["mean_saving"] == pytest.approx(
            ours.score(table) - ridge.score(table)
        )


def test_the_report_takes_arrays(sack):
    X = bl.Arrays(sack.X, value=sack.value, weight=sack.weight)
    ours = bl.Estimator("knapsack", **sack.settings).fit(X)
    assert ours.report(X, against=sack.weight)["mean_saving"] == pytest.approx(ours.score(X))
