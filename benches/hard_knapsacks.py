"""Times the knapsack solver beside HiGHS, on the classes of Pisinger, "Where are the hard knapsack problems?" (2005).

Ours is the whole command `evaluate`, which reads the files and solves twice. HiGHS gets 10 s. It needs highspy.
"""

import json
import tempfile
import time
from pathlib import Path

import highspy
import numpy as np
from program import header, median_run, parser, row

RANGE = 10_000


def classes(count: int, random: np.random.Generator) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """The values and the weights of each class."""
    weights, other = random.integers(1, RANGE + 1, (2, count))
    tenth = RANGE // 10
    return {
        "uncorrelated": (other, weights),
        "weakly correlated": (np.maximum(weights + other // 5 - tenth, 1), weights),
        "strongly correlated": (weights + tenth, weights),
        "inverse strongly correlated": (weights, weights + tenth),
        "almost strongly correlated": (weights + tenth + other % 41 - 20, weights),
        "subset sum": (weights, weights),
        "similar weights": (other % 1000 + 1, 100_000 + weights % 101),
        "profit ceiling": (3 * -(-weights // 3), weights),
        "multiple strongly correlated": (weights + np.where(weights % 6 == 0, 3, 2) * tenth, weights),
        "circle": (np.round(2 / 3 * np.sqrt(4.0 * RANGE**2 - (weights - 2.0 * RANGE) ** 2)), weights),
    }


def by_highs(values: np.ndarray, weights: np.ndarray, capacity: int) -> tuple[float, float]:
    highs, items = highspy.Highs(), np.arange(len(values), dtype=np.int32)
    highs.silent()
    for option, value in [("mip_rel_gap", 0.0), ("time_limit", 10.0), ("threads", 1)]:
        highs.setOptionValue(option, value)
    highs.addBinaries(len(values), obj=(-values).tolist())
    highs.addRow(-np.inf, capacity, len(items), items, weights.astype(float))
    started = time.perf_counter()
    highs.run()
    return time.perf_counter() - started, -highs.getObjectiveValue()


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("--seed", type=int, default=0)
    given = arguments.parse_args()
    header("Class", "Items", "Ours, ms", "HiGHS, ms", "Our optimum less its best")
    for count in (100, 1000):
        for name, (values, weights) in classes(count, np.random.default_rng(given.seed)).items():
            capacity = int(weights.sum()) // 2
            with tempfile.TemporaryDirectory() as folder:
                problem, model = Path(folder, "problem.toml"), Path(folder, "model.json")
                rows = (f"1,{item},{value},{value},{weights[item]}\n" for item, value in enumerate(values))
                Path(folder, "data.csv").write_text("instance,item,x,value,weight\n" + "".join(rows))
                head = f"kind = 'knapsack'\ncapacity = {capacity}\n"
                problem.write_text(head + "data.test = 'data.csv'\npredict.value.features = ['x']")
                exact = {"value": {"intercept": 0, "coefficients": {"x": 1}}}
                model.write_text(json.dumps({"format": 1, "parameters": exact}))
                ours = median_run(given.program, "evaluate", problem, "--model", model, "--json", seconds=0.1)
            seconds, best = by_highs(values, weights, capacity)
            row([name, count, 1000 * ours.seconds, 1000 * seconds, round(ours.json["mean_optimum"] - best)])


if __name__ == "__main__":
    main()
