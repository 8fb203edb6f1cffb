"""`import webstages` beside its two base libraries: python -m benchmarks.import_time"""

import subprocess
import sys
from statistics import median

STATEMENTS = ("import returns.result, attrs", "import webstages")
TIMER = "import time; started = time.perf_counter(); {}; print(time.perf_counter() - started)"


def seconds(statement):
    return float(subprocess.check_output([sys.executable, "-c", TIMER.format(statement)]))


if __name__ == "__main__":
    runs = [list(map(seconds, STATEMENTS)) for _ in range(21)]
    base, ours = (1000 * median(column) for column in zip(*runs, strict=True))
    print(f"returns and attrs {base:.0f} ms, webstages {ours:.0f} ms, ratio {ours / base:.2f}")
