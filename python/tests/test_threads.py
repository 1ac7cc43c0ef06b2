"""The GIL, Ctrl-C, threads and forks."""

import signal
import subprocess
import sys
import textwrap

import numpy as np
import pytest
from conftest import COMMAND, problem_file

import branchlearn as bl

ENDLESS = f"bl.Estimator({str(problem_file('knapsack-weights'))!r}, method='sfge', epochs=10**9, learning_rate=0.01)"
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs signals and forks")


def python(code):
    script = "import os, signal, threading, time\nimport numpy as np\nimport branchlearn as bl\n"
    done = subprocess.run(
        [sys.executable, "-c", script + textwrap.dedent(code)], capture_output=True, text=True, timeout=60
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@posix
@pytest.mark.parametrize("fit", [f"{ENDLESS}.fit()", "bl.Estimator(bl.LinearProblem(spin)).fit([[1]], [[1]])"])
def test_ctrl_c_from_another_thread_ends_all_work(fit):
    # That thread gets to send the signal only if the GIL is free.
    printed = python(f"""
        def spin(costs):
            while True:
                pass

        signal.signal(signal.SIGINT, signal.default_int_handler)
        threading.Timer(0.5, os.kill, [os.getpid(), signal.SIGINT]).start()
        try:
            {fit}
        except KeyboardInterrupt:
            print("interrupted")
        busy = True
        while busy:
            before = time.process_time()
            time.sleep(0.3)
            busy = time.process_time() - before > 0.01
        print("idle")
    """)
    assert printed.split() == ["interrupted", "idle"]


@posix
def test_a_forked_process_can_train():
    printed = python(f"""
        fit = lambda: bl.Estimator({str(problem_file("flow-shop"))!r}, method="bl-c").fit().score()
        expected = fit()
        if os.fork() == 0:
            os._exit(fit() != expected)
        print(os.wait()[1])
    """)
    assert printed == "0\n"


@posix
def test_ctrl_c_makes_the_command_save_its_model(tmp_path):
    arguments = ["--method", "sfge", "--set", "train.epochs=1000000000", "--out", tmp_path / "model.json"]
    with subprocess.Popen([COMMAND, "train", problem_file("knapsack-weights"), *arguments]) as process:
        with pytest.raises(subprocess.TimeoutExpired):
            process.wait(3)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert bl.Estimator(problem_file("knapsack-weights")).load(tmp_path / "model.json").score() < 0


def test_threads_change_no_result():
    one, two = (bl.Estimator(problem_file("knapsack-weights"), threads=threads).fit() for threads in (1, 2))
    np.testing.assert_array_equal(one.coef_, two.coef_)
