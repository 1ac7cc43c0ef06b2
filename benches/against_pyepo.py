"""Times an epoch of `spo` and `blackbox`, a pass of `bl-c` and all of `bl-s` beside PyEPO, or gives PyEPO's regrets.

DATA holds the folders knapsack-values, shortest-path-deg8 and shortest-path-deg6. Needs pyepo, numba, pandas
and gurobipy.
"""

import copy
import itertools
import statistics
import time
from pathlib import Path

import torch
from program import header, median_run, parser, row, settings
from their_pyepo import Job

EPOCHS = 50
RATES = (0.003, 0.01, 0.03, 0.1, 0.3, 0.7)
PUSHES = (0.1, 1, 10, 100)


def their_epoch(job: Job, method: str, rate: float) -> float:
    """The median seconds of an epoch."""
    ends = [time.perf_counter() for _ in itertools.islice(job.epochs(job.model(), method, rate), EPOCHS + 1)]
    return statistics.median(end - start for start, end in itertools.pairwise(ends))


def times(program: Path, data: Path, runs: int) -> None:
    header("Data", "Work", "PyEPO, ms", "Ours, ms", "Theirs over ours, in each run")
    for name, rate in [("knapsack-values", 0.7), ("shortest-path-deg6", 0.01)]:
        job, train = Job(data / name), [program, "train", data / name / "problem.toml", "--json", "--method"]
        fixed = settings(f"train.learning_rate={rate}", f"train.epochs={EPOCHS}")
        works = [
            ("spo epoch", "spo", ["spo", *fixed], EPOCHS),
            ("blackbox epoch", "blackbox", ["blackbox", *fixed, *settings("train.lambda=1")], EPOCHS),
            ("bl-c pass", "spo", ["bl-c", "--passes", "1"], 1),
        ]
        for work, method, options, count in works:
            pairs = [
                (their_epoch(job, method, rate), median_run(*train, *options).json["seconds"] / count)
                for _ in range(runs)
            ]
            pairs.sort(key=lambda pair: pair[0] / pair[1])
            ratios = ", ".join(f"{theirs / ours:.3g}" for theirs, ours in pairs)
            row([name, work, 1000 * pairs[0][0], 1000 * pairs[0][1], ratios])
        pairs = [(job.fit_seconds(), median_run(*train, "bl-s").seconds) for _ in range(runs)]
        ratios = ", ".join(f"{theirs / ours:.3g}" for theirs, ours in pairs)
        row([name, "their fit, and the whole command with bl-s", 1000 * pairs[0][0], 1000 * pairs[0][1], ratios])


def best_epoch(
    job: Job, method: str, rate: float, push: float, seed: int, most: int = 200
) -> tuple[float, torch.nn.Module]:
    """The least validation regret of a run of about 1,500 steps or `most` epochs, and the model that has it."""
    torch.manual_seed(seed)
    model, count = job.model(), min(most, 1500 * 32 // len(job.parts["train"][0]))
    epochs = itertools.islice(job.epochs(model, method, rate, push), count)
    return min(((job.regret(model, "valid"), copy.deepcopy(model)) for _ in epochs), key=lambda pair: pair[0])


def their_regret(job: Job, method: str) -> float:
    """The mean test regret of five seeds, with the rate and λ that do best on the validation part under three."""
    choices = itertools.product(RATES, PUSHES if method == "blackbox" else [1])
    rate, push = min(choices, key=lambda choice: sum(best_epoch(job, method, *choice, seed)[0] for seed in range(3)))
    return statistics.mean(job.regret(best_epoch(job, method, rate, push, seed)[1], "test") for seed in range(5))


def regrets(data: Path) -> None:
    jobs = [Job(data / "knapsack-values", capacity) for capacity in (60, 120, 180)]
    jobs += [Job(data / f"shortest-path-deg{degree}") for degree in (8, 6)]
    header("Normalized regret, %", "values, 60", "values, 120", "values, 180", "grid, degree 8", "grid, degree 6")
    for method in ("spo", "blackbox"):
        row([f"PyEPO's {method}", *(f"{their_regret(job, method):.2f}" for job in jobs)])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--runs", type=int, default=5, help="of each timing")
    arguments.add_argument("--regrets", action="store_true", help="give PyEPO's test regrets, and no times")
    given = arguments.parse_args()
    torch.set_num_threads(1)
    if given.regrets:
        regrets(given.data)
    else:
        times(given.program, given.data, given.runs)


if __name__ == "__main__":
    main()
