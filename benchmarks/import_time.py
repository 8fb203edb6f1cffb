"""`import webstages` beside its two base libraries: python -m benchmarks.import_time"""

import os
import subprocess
import sys
from statistics import median

STATEMENTS = ("import returns.result, attrs", "import webstages", "from webstages import Web")
TIMER = "import time; started = time.perf_counter(); {}; print(time.perf_counter() - started)"


def seconds(statement):
    return float(subprocess.check_output([sys.executable, "-c", TIMER.format(statement)]))


if __name__ == "__main__":
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # An install comes compiled.
    runs = [list(map(seconds, STATEMENTS)) for _ in range(21)]
    times = [median(column) for column in zip(*runs, strict=True)]
    for statement, taken in zip(STATEMENTS, times, strict=True):
        print(f"{statement:30} {1000 * taken:4.0f} ms, ratio {taken / times[0]:.2f}")
