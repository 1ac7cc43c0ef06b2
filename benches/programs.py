"""Trains on the five programs of DATA/programs, and on generated ones of growing size.

`--peers` times PyEPO's fit beside ours, and needs what their_pyepo.py needs. It takes half an hour.
`--highspy` compares with a `LinearProblem` around highspy, under the given Python or this one.
"""

import csv
import statistics
import sys
import tempfile
from pathlib import Path

from program import Run, Word, header, median_run, parser, row, run, settings

GROWTH = [("battery", (48, 336, 1344)), ("dispatch", (3, 30))]


def trained(program: Path, problem: Path, *options: Word) -> tuple[Run, float]:
    """The whole command, and its solves for each training instance, those for the optima and the scores aside."""
    whole = run(program, "train", problem, "--json", *options)
    with tempfile.TemporaryDirectory() as folder:
        history = Path(folder, "history.csv")
        run(program, "train", problem, "--json", "--history", history, *options)
        calls = sum(float(step["solver_calls"] or 0) for step in csv.DictReader(history.read_text().splitlines()))
    scored = run(
        program,
        "evaluate",
        problem,
        "--json",
        "--on",
        "train",
        "--model",
        problem.with_name("least-squares.json"),
        *options,
    )
    return whole, calls / scored.json["instances"]


def real(program: Path, programs: Path, peers: bool) -> None:
    header("Problem", "Test regret", "Ridge's", "Seconds, slowest of 3", "Solves", "PyEPO's fit, s")
    splits = [f"../../knapsack-weights/split-{split}" for split in range(5)]
    for name in ("battery", "scheduling", "set-cover", "dispatch", "trucks"):
        problem = programs / name / "problem.toml"
        parts = [settings(f"data.train={one}/train.csv", f"data.test={one}/test.csv") for one in splits]
        results = [trained(program, problem, *options) for options in (parts if name == "trucks" else [[]])]
        runs = [whole for whole, _ in results]
        again = [run(program, "train", problem, "--json") for _ in range(3 - len(runs))]
        regrets = [[whole.json["test_regret"], whole.json["ridge"]["test_regret"]] for whole in runs]
        theirs: object = ""
        if peers and name in ("battery", "scheduling"):
            from their_pyepo import Job, torch

            torch.set_num_threads(1)
            job = Job(problem.parent)
            theirs = min(job.fit_seconds() for _ in range(3 if name == "battery" else 1))
        means = [f"{statistics.mean(column):.6g}" for column in zip(*regrets, strict=True)]
        row([name, *means, max(one.seconds for one in runs + again), max(calls for _, calls in results), theirs])


def beside_highspy(program: Path, programs: Path, python: str) -> None:
    script, train = (
        Path(__file__).with_name("with_highspy.py"),
        [program, "train", programs / "battery/problem.toml", "--json"],
    )
    header("Battery", "As a program", "Around highspy")
    ours = median_run(*train, "--method", "bl-c", "--passes", 1).json["seconds"]
    row(["One pass of bl-c, s", ours, run(python, script, programs, "bl-c").json["seconds"]])
    theirs = run(sys.executable, script, programs, "bl-s").json
    row(["Test regret of bl-s", run(*train).json["test_regret"], theirs["regret"]])
    row(["Its solver calls in all", "", theirs["calls"]])


def growth(program: Path, solvers: list[str]) -> None:
    header("Program", "Size", "Training, s", *(f"A solve by {solver or 'default'}, ms" for solver in solvers))
    for kind, size in ((kind, size) for kind, sizes in GROWTH for size in sizes):
        with tempfile.TemporaryDirectory() as folder:
            problem, model = Path(folder, "problem.toml"), Path(folder, "model.json")
            run(program, "generate", kind, "--size", size, "--test-instances", 20, "--out", folder)
            seconds = median_run(program, "train", problem, "--json", "--out", model).seconds
            evaluate: list[Word] = [program, "evaluate", problem, "--model", model, "--json", "--threads", 1]
            # Each of the 20 instances is solved for its truth and for its predictions.
            solves = [median_run(*evaluate, *settings(f"solver={solver}")).seconds * 1000 / 40 for solver in solvers]
        row([kind, size, seconds, *solves])


def main() -> None:
    arguments = parser(__doc__)
    arguments.add_argument("data", type=Path, metavar="DATA")
    arguments.add_argument("--peers", action="store_true")
    arguments.add_argument("--highspy", nargs="?", const=sys.executable, metavar="PYTHON")
    arguments.add_argument("--growth", action="store_true", help="it needs a build with the feature highs")
    given = arguments.parse_args()
    if given.growth:
        growth(given.program, ["", "microlp", "highs"])
    elif given.highspy:
        beside_highspy(given.program, given.data / "programs", given.highspy)
    else:
        real(given.program, given.data / "programs", given.peers)


if __name__ == "__main__":
    main()
