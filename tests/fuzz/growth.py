"""Repeats pieces of a reply N and 10 N times, in every format and mode, and compares the costs.

    python -m tests.fuzz.growth [--seconds 60] [--seed 0] [--format NAME]

The command measures CPU time, a child process's included. The suite counts calls instead. For
`SHAPES`, which chance seldom draws, the command also measures memory and the longest hold of the GIL.
"""

import argparse
import os
import random
import re
import sys
import threading
import time
import tracemalloc
from itertools import accumulate
from typing import NamedTuple

from attrs import evolve
from returns.result import Success

from tests.fuzz.replies import REPLIES
from webstages import Mode, Settings
from webstages.pipeline import run
from webstages.stages import FetchRequest, effects, fetch_pipeline
from webstages.stages.effects import Summary
from webstages.testing import FakeWeb

URL = "https://example.com/docs/"
MOST_GROWTH = 25
FRAGMENTS = ("", "", "#a", "#page=2", "#L2-L3", "#/a/0", "#:~:text=tea", "#" + "a-" * 50)
PROMPTS = ("tea", "a a a", "1", "How hot is the tea in part 2?")
MOST_HOLD_SECONDS = 0.5
_MAPS = ("llms.txt", "sitemap", "sphinx index", "mkdocs index")
_PIECE = re.compile(rb"<[^<>]*>|&#?\w+;|\w+|.", re.DOTALL)


class Case(NamedTuple):
    format: str
    start: int
    end: int
    closing: tuple[int, int] | None
    """A later piece that is repeated too, which makes nesting."""
    is_numbered: bool
    converter: str
    mode: str
    fragment: str
    prompt: str
    has_model: bool
    max_chars: int | None = None
    seed: bytes = b""
    """In place of the format's own."""

    def source(self, times):
        seed = self.seed or REPLIES[self.format].source
        piece = seed[self.start : self.end]
        if self.is_numbered:
            parts = re.split(rb"(?<=[=\"/ ]a)\b", piece)
            grown = b"".join((b"%d" % number).join(parts) for number in range(times))
        else:
            grown = piece * times
        start, end = self.closing or (self.end, self.end)
        return (
            seed[: self.start]
            + grown
            + seed[self.end : start]
            + seed[start:end] * times
            + seed[end:]
        )

    def __str__(self):
        seed = self.seed or REPLIES[self.format].source
        closing = self.closing and seed[slice(*self.closing)]
        return f"{self!r}: {seed[self.start : self.end]!r} and {closing!r}"


def shape(name, template, mode="page", prompt="tea", max_chars=None):
    """A case that repeats the one or two pieces of a template that stand between « and »."""
    parts = [part.encode() for part in re.split("[«»]", template)]
    cuts = list(accumulate(map(len, parts)))
    later = (cuts[2], cuts[3]) if len(parts) > 3 else None
    reading = ("fast", mode, "", prompt, False, max_chars)
    return Case(name, cuts[0], cuts[1], later, False, *reading, b"".join(parts))


SHAPES = {
    # One large thing, and many that refer to it.
    "label of comments": shape("html", "<p id=a>«<!>»</p>«<i role=img aria-labelledby=a></i>»"),
    "label of words": shape("html", "<p id=a>«<b>x</b> »</p>«<i role=img aria-labelledby=a></i>»"),
    "panel of tabs": shape(
        "html",
        "<p id=a style=opacity:0>«<!>»</p>«<ul><li><a href=#a>a</a><li><a href=#b>b</a></ul>»",
    ),
    "long key": shape("json", '{"«kkkkkkkkkk»": [«1,»1]}', "outline"),
    # Very many of the smallest thing.
    "posts": shape(
        "html", "«<div class=post><a href=/u/a>ann</a><p>tea<div class=post>a</div></div>»"
    ),
    "hidden parts of a menu": shape("html", "<nav>«<b hidden>a</b>b»</nav><p>" + "tea " * 99),
    "matches": shape("csv", "«0,1,1,0\n»", "find", "1", 100_000),
    "empty arrays": shape("json", '{"a":[«[],»1]}', "outline"),
}


def draw(chance, formats=tuple(REPLIES)):
    name = chance.choice(formats)
    cuts = [0, *(piece.end() for piece in _PIECE.finditer(REPLIES[name].source))]

    def span(first):
        at = chance.randrange(first, len(cuts) - 1)
        return at, min(at + chance.choice((1, 1, 2, 3, 5, 9, 20)), len(cuts) - 1)

    start, end = span(0)
    closing = span(end) if end < len(cuts) - 1 and chance.random() < 0.3 else None
    return Case(
        name,
        cuts[start],
        cuts[end],
        closing and (cuts[closing[0]], cuts[closing[1]]),
        chance.random() < 0.3,
        chance.choice(("fast", "fast", "fast", "html5lib")),
        "site" if name in _MAPS else chance.choice(list(map(str, Mode))),
        chance.choice(FRAGMENTS),
        chance.choice(PROMPTS),
        chance.random() < 0.2,
        chance.choice((None, None, 100_000)),
    )


def fetching(case, times):
    """A function that fetches the grown reply on this thread, with no cache and no deadline."""
    fake = FakeWeb()
    REPLIES[case.format].serve(fake, URL, case.source(times))
    settings = Settings(converter=case.converter, robots=case.format == "robots")
    pipeline = fetch_pipeline(settings)
    request = FetchRequest(URL + case.fragment, case.prompt, Mode(case.mode), 0, case.has_model)
    request = evolve(request, max_chars=case.max_chars)
    handlers = {
        effects.Resolve: lambda effect: fake.resolve(effect, None),
        effects.Get: lambda effect: fake.get(effect, None),
        effects.Summarize: lambda effect: Success(Summary("A summary.")),
        **dict.fromkeys(
            (effects.Join, effects.Share, effects.Recall, effects.Store, effects.Forget),
            lambda effect: None,
        ),
    }
    return lambda: run(pipeline(request), handlers)


def cpu_seconds(work):
    def spent():
        return time.process_time() + sum(os.times()[2:4])

    started = spent()
    work()
    return spent() - started


def calls(work):
    counted, previous = [0], sys.getprofile()

    def count(*_):
        counted[0] += 1

    sys.setprofile(count)
    try:
        work()
    finally:
        sys.setprofile(previous)
    return counted[0]


def peak_bytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def longest_hold(work):
    """The most CPU time that the work took while this thread could not run."""
    worker, longest, last = threading.Thread(target=work), 0.0, time.process_time()
    worker.start()
    while worker.is_alive():
        worker.join(0.005)
        longest, last = max(longest, time.process_time() - last), time.process_time()
    return longest


def shape_fault(case):
    fetching(case, 1)()  # Imports would hide the growth, and the next step would exhaust memory.
    small, large = (peak_bytes(fetching(case, times)) for times in (500, 5000))
    if large > MOST_GROWTH * small:
        return f"{small:,} bytes at 500, and {large:,} at 5000"
    size = len(case.source(1)) - len(case.source(0))
    if (
        case.format == "json"
        and (hold := longest_hold(fetching(case, 9 * 10**6 // size))) > MOST_HOLD_SECONDS
    ):
        return f"holds the GIL for {hold:.1f} s"
    return fault(case)


def fault(case):
    """N grows until the cost can be measured, or the reply is as large as a site may send."""
    size = max(len(case.source(1)) - len(case.source(0)), 1)
    cpu_seconds(fetching(case, 1))
    times = max(4000 // size, 1)
    small = cpu_seconds(fetching(case, times))
    for _ in range(2):
        large = cpu_seconds(fetching(case, 10 * times))
        if large > 0.3:
            is_steep = large > MOST_GROWTH * small
            if is_steep and cpu_seconds(fetching(case, 10 * times)) > MOST_GROWTH * small:
                return f"{small:.3f} s at {times}, and {large:.2f} s at {10 * times}"
            break
        times, small = 10 * times, large
    return None


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--format", action="append", choices=REPLIES)
    options = parser.parse_args()
    chance, tried, found = random.Random(options.seed), 0, 0
    shapes = [case for case in SHAPES.values() if case.format in (options.format or REPLIES)]
    while shapes or time.process_time() + sum(os.times()[2:4]) < options.seconds:
        case = shapes.pop() if shapes else draw(chance, options.format or tuple(REPLIES))
        try:
            verdict = shape_fault(case) if case.seed else fault(case)
        except Exception as error:
            verdict = f"raises {error!r} {getattr(error, '__notes__', [''])[0]}"
        tried, found = tried + 1, found + bool(verdict)
        if verdict:
            print(f"{verdict}\n    {case}", flush=True)
    print(f"{found} faults in {tried} cases.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
