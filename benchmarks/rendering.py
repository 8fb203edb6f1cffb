"""Fifty renders, eight at a time, and what they leave behind: python -m benchmarks.rendering

It needs Chromium, and Linux.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.browser.support import PAGE, app, browser_settings, processes_under
from webstages.testing import FakeWeb

RENDERS, AT_ONCE = 50, 8
TEXT = "is the number of this page, which a script has filled with a sentence."


def main():
    fake = FakeWeb().page(PAGE, app(f"root.append('Page ' + location.hash.slice(2) + ' {TEXT}')"))
    with tempfile.TemporaryDirectory() as profiles, fake.web(browser_settings()) as web:
        tempfile.tempdir = profiles

        def is_right(number):
            text = web.fetch(f"{PAGE}#/{number}", "all").map(lambda answer: answer.text)
            return text.value_or("") == f"Page {number} {TEXT}"

        started = time.perf_counter()
        is_right(RENDERS)
        alone = time.perf_counter() - started
        with ThreadPoolExecutor(AT_ONCE) as pool:
            right = sum(pool.map(is_right, range(RENDERS)))
        together = time.perf_counter() - started - alone
        left = len(processes_under(profiles)), len(list(Path(profiles).iterdir()))
    print(f"one render: {alone:.1f} s")
    print(f"{RENDERS} renders: {right} right in {together:.0f} s, {together / alone:.0f} times one")
    print("left behind: {} processes, {} profiles".format(*left))


if __name__ == "__main__":
    main()
