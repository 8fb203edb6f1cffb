"""What the costliest texts take in each mode: python -m benchmarks.reading [NAME]...

Each runs in a process of its own. The exit status is 1 if one passes 2 CPU seconds or 500 MB.
"""

import argparse
import multiprocessing
import resource
import time

from webstages import Settings
from webstages.testing import FakeWeb

URL = "https://example.com/"
MODES = ("page", "section", "outline", "excerpts", "find", "links", "model")
MD, TEXT = "text/markdown", "text/plain"
LIGATURES = "\ufdfa" * 290
MARKS = "a" + "\u0315" * 45_000 + "\u0316" * 45_000
# The text, its media type and the URL's fragment.
CASES = {
    "fragment": (lambda: "# a\n\n" * 30_000, MD, "#" + "a-" * 3900),
    "paths": (lambda: f"# {LIGATURES}\n## {LIGATURES}\n" + "### a\nb\n" * 250_000, MD, ""),
    "marks": (lambda: f"```\n{MARKS}\n```\n\n" + "Some words.\n\n" * 9000, MD, ""),
    "paragraphs": (lambda: "a\n\n" * 3_000_000, MD, ""),
    "plain": (lambda: "a\n\n" * 3_000_000, TEXT, "#L5000000"),
    "headings": (lambda: "# a\n" * 2_500_000, MD, ""),
    "most-blocks": (lambda: f"- a{' b' * 60}\n" * 79_000, MD, "#absent"),
    "ligatures": (lambda: "\ufdfa" * 3_000_000, MD, ""),
    "only-marks": (lambda: MARKS * 55, MD, ""),
    "markup": (lambda: "*a* " * 2_500_000, MD, ""),
    "json": (lambda: "[[" + "[]," * 3_000_000 + '"a"]]', TEXT, ""),
}


def cost(name, mode):
    make, media, fragment = CASES[name]
    fake = FakeWeb().page(URL, make(), f"{media}; charset=utf-8")
    web = (fake.model("Short.") if mode == "model" else fake).web(Settings(timeout=600))
    started = time.process_time()
    web.fetch(
        URL + fragment, "a b needle" if mode != "find" else "a", mode.replace("model", "auto")
    ).unwrap()
    return time.process_time() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(CASES))
    is_over = False
    with multiprocessing.Pool(1, maxtasksperchild=1) as pool:
        for name in parser.parse_args().names or CASES:
            costs = [pool.apply(cost, (name, mode)) for mode in MODES]
            seconds, memory = map(max, zip(*costs, strict=True))
            each = "  ".join(f"{mode} {s:.2f}" for mode, (s, _) in zip(MODES, costs, strict=True))
            print(f"{name:<12} {each}  at most {memory:.0f} MB", flush=True)
            is_over |= seconds > 2 or memory > 500
    raise SystemExit(is_over)


if __name__ == "__main__":
    main()
