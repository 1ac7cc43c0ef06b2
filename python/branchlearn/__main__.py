"""The `branchlearn` command."""

import signal
import sys

from ._native import run_command


def main() -> int:
    """Runs the command line on this process's arguments."""
    # Python's handler would only take note of Ctrl-C, and act once the command is over.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(["branchlearn", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
