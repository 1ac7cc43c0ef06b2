"""The examples in the docs run, as a user's scripts."""

import os
import re
import subprocess
import sys
from pathlib import Path

from conftest import ROOT, command

SAME_AS_SERIAL = """
    assert comparison.resumed == len(comparison.results) == 6
    regrets = lambda comparison: [run["test_regret"] for run in comparison.results]
    assert regrets(comparison) == regrets(bl.compare(**study))
    spread = search.cv_results_["mean_test_score"].tolist()
    assert spread == search.fit(data).cv_results_["mean_test_score"].tolist() and len(set(spread)) == 4
"""


def examples(page):
    return re.findall(r"```python\n(.*?)```", (ROOT / "docs" / page).read_text(encoding="utf-8"), re.DOTALL)


def run(code, folder):
    (folder / "example.py").write_text(code, encoding="utf-8")
    environment = {**os.environ, "PATH": str(Path(sys.executable).parent) + os.pathsep + os.environ["PATH"]}
    done = subprocess.run([sys.executable, "example.py"], cwd=folder, env=environment, capture_output=True, timeout=300)
    assert done.returncode == 0, done.stderr.decode()


def test_the_reference(tmp_path):
    run("\n".join(code for code in examples("python.md") if "distributed" not in code), tmp_path)
    assert (tmp_path / "study" / "report.html").exists()


def test_from_a_model_to_a_plan(tmp_path):
    run("\n".join(examples("programs.md")), tmp_path)


def test_dask_gives_the_results_of_a_serial_run(tmp_path):
    (code,) = (code for code in examples("python.md") if "distributed" in code)
    command("generate", "knapsack", "--instances", 40, "--out", tmp_path / "packing")
    run(code + SAME_AS_SERIAL, tmp_path)


def test_networks_and_boosters(tmp_path):
    run("\n".join(examples("networks.md")), tmp_path)


def test_coming_from_pyepo(tmp_path):
    run("\n".join(examples("pyepo.md")), tmp_path)
