"""Trains on the battery as a `LinearProblem` around highspy, and prints the seconds, solver calls and test regret.

`bl-c` makes one pass, and leaves out the battery's wear, so that a release without known terms can run it too.
"""

import json
import sys
from pathlib import Path
from typing import Any

import highspy
import numpy as np
from priced import Priced

import branchlearn as bl

FEATURES = ["holiday", "weekday", "week", "month", "wind_forecast", "load_forecast", "price_forecast", "co2"]


def main(programs: Path, method: str) -> None:
    priced, highs, calls = Priced(programs / "battery", 48), highspy.Highs(), []
    highs.silent()
    highs.readModel(priced.file)
    columns = np.array([highs.getColByName(name)[1] for name in priced.names], np.int32)
    is_pass = method == "bl-c"
    priced.pluses *= not is_pass

    def solve(prices: np.ndarray) -> Any:
        calls.append(1)
        costs = priced.costs(prices)
        highs.changeColsCost(len(columns), columns, costs / (np.abs(costs).max() or 1))
        highs.run()
        answer = priced.amounts(np.array(highs.getSolution().col_value)[columns])
        return answer[0] if is_pass else answer

    term: dict[str, Any] = {} if is_pass else {"known_term": True}
    problem = bl.LinearProblem(solve, maximize=True, name="price", element="slot", tolerance=1e-6, **term)
    model = bl.Estimator(problem, features=FEATURES, method=method, passes=1 if is_pass else None)
    train, valid, test = (programs / f"electricity/{part}.csv" for part in ("train", "valid", "test"))
    model.fit(train, valid=valid)
    print(json.dumps({"seconds": model.seconds_, "calls": len(calls), "regret": model.evaluate(test)["mean_regret"]}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2])
