"""The regret and the time of an epoch of `pfy`, `imle`, `pg`, `nce` and `listwise`, beside PyEPO's.

DATA holds the folders knapsack-values and shortest-path-deg6. It needs what their_pyepo.py needs.
"""

import itertools
import statistics
import tempfile
import time
from pathlib import Path

import torch
from against_pyepo import best_epoch
from program import header, median_run, parser, row, run, settings
from their_pyepo import Job

#: The values that PyEPO tries for each loss's own setting, and our name for that setting.
LOSSES = {
    "pfy": ((0.05, 0.5), "sigma"),
    "imle": ((10, 100), "lambda"),
    "pg": ((0.1, 0.5), "lambda"),
    "nce": ((1,), ""),
    "nce-map": ((1,), ""),
    "listwise": ((1,), "temperature"),
}
RATES = {"knapsack-values": (0.03, 0.2, 1), "shortest-path-deg6": (0.003, 0.01, 0.05)}
SEEDS, EPOCHS, TIMED = range(3), 30, 10


def our_regret(program: Path, problem: Path, options: list[str], seed: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder, "model.json")
        run(program, "train", problem, *options, "--seed", seed, "--out", model)
        return float(100 * run(program, "evaluate", problem, "--model", model, "--json").json["normalized_regret"])


def compare(program: Path, folder: Path, job: Job, loss: str) -> list[float]:
    (pushes, key), problem = LOSSES[loss], folder / "problem.toml"
    options = ["--method", "nce", *settings("train.map=true")] if loss == "nce-map" else ["--method", loss]
    tried = {own: best_epoch(job, loss, *own, 0, EPOCHS) for own in itertools.product(RATES[folder.name], pushes)}
    rate, push = min(tried, key=lambda own: tried[own][0])
    models = [tried[rate, push][1], *(best_epoch(job, loss, rate, push, seed, EPOCHS)[1] for seed in SEEDS[1:])]
    theirs = statistics.mean(job.regret(model, "test") for model in models)
    ours = statistics.mean(our_regret(program, problem, options, seed) for seed in SEEDS)

    # PyEPO's λ acts on a batch's mean loss, and its temperature is one.
    value = {"imle": push / 32, "listwise": 1 / float(job.parts["train"][1].std())}.get(loss, push)
    fixed = settings(f"train.learning_rate={rate}", f"train.epochs={TIMED}", *([f"train.{key}={value}"] if key else []))
    pairs = []
    for _ in range(3):
        started = time.perf_counter()
        list(itertools.islice(job.epochs(job.model(), loss, rate, push), TIMED))
        seconds = time.perf_counter() - started
        pairs.append(
            (seconds, median_run(program, "train", problem, "--json", *options, *fixed, seconds=0.2).json["seconds"])
        )
    slow, quick = min(pairs, key=lambda pair: pair[0] / pair[1])
    return [theirs, ours, 1000 * slow / TIMED, 1000 * quick / TIMED, slow / quick]


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--losses", nargs="+", choices=LOSSES, default=list(LOSSES))
    given = arguments.parse_args()
    torch.set_num_threads(1)
    header("Data", "Loss", "PyEPO's regret, %", "Ours, %", "PyEPO's epoch, ms", "Ours, ms", "Ratio")
    for name in RATES:
        job = Job(given.data / name)
        for loss in given.losses:
            row([name, loss, *compare(given.program, given.data / name, job, loss)])


if __name__ == "__main__":
    main()
