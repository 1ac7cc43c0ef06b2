"""Runs and times programs, for the benchmarks beside this file."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Word = str | int | float | Path


@dataclass
class Run:
    """One whole process."""

    seconds: float
    cpu_seconds: float
    output: str

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def parser(description: str | None) -> argparse.ArgumentParser:
    """The arguments that every benchmark has."""
    arguments = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    built = Path(__file__).parent.parent / "target/release/branchlearn"
    arguments.add_argument("--program", type=Path, default=built, help="the branchlearn program, as built for release")
    return arguments


def run(*command: Word) -> Run:
    """Runs `command` once. A failure raises."""
    started = time.perf_counter()
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read() if process.stdout else ""
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        raise subprocess.CalledProcessError(process.returncode, process.args)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, output)


def median_run(*command: Word, seconds: float = 1.0) -> Run:
    """The run of median time, of as many as start within `seconds`."""
    runs = [run(*command)]
    while sum(one.seconds for one in runs) < seconds:
        runs.append(run(*command))
    middle = statistics.median_low(one.seconds for one in runs)
    return next(one for one in runs if one.seconds == middle)


def with_peak(*command: Word, seconds: float = 0.0) -> tuple[Run, int]:
    """`median_run` under GNU time, and the peak memory in MB. A direct child would count this interpreter's too."""
    with tempfile.NamedTemporaryFile("r") as kilobytes:
        whole = median_run("time", "--format=%M", "--output", kilobytes.name, *command, seconds=seconds)
        return whole, round(int(kilobytes.read()) / 1024)


def settings(*pairs: str) -> list[str]:
    return [word for pair in pairs for word in ("--set", pair)]


def row(cells: Sequence[object]) -> None:
    """Prints a row of a Markdown table."""
    print(
        "| " + " | ".join(f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in cells) + " |", flush=True
    )


def header(*headings: str) -> None:
    row(headings)
    row(["---"] * len(headings))
