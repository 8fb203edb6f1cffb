"""Repeats pieces of a reply N and 10 N times, in every format and mode, and compares the costs.

    python -m tests.fuzz.growth [--seconds 60] [--seed 0] [--format NAME]

The command measures CPU time, a child process's included. The suite counts calls instead.
"""

import argparse
import os
import random
import re
import sys
import time
from typing import NamedTuple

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
PROMPTS = ("tea", "a a a", "How hot is the tea in part 2?")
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

    def source(self, times):
        seed = REPLIES[self.format].source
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
        seed = REPLIES[self.format].source
        closing = self.closing and seed[slice(*self.closing)]
        return f"{self!r}: {seed[self.start : self.end]!r} and {closing!r}"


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
    )


def fetching(case, times):
    """A function that fetches the grown reply on this thread, with no cache and no deadline."""
    fake = FakeWeb()
    REPLIES[case.format].serve(fake, URL, case.source(times))
    settings = Settings(converter=case.converter, robots=case.format == "robots")
    pipeline = fetch_pipeline(settings)
    request = FetchRequest(URL + case.fragment, case.prompt, Mode(case.mode), 0, case.has_model)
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
    while time.process_time() + sum(os.times()[2:4]) < options.seconds:
        case = draw(chance, options.format or tuple(REPLIES))
        try:
            verdict = fault(case)
        except Exception as error:
            verdict = f"raises {error!r} {getattr(error, '__notes__', [''])[0]}"
        tried, found = tried + 1, found + bool(verdict)
        if verdict:
            print(f"{verdict}\n    {case}", flush=True)
    print(f"{found} faults in {tried} cases.")
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
