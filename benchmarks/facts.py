"""Facts that survive conversion, beside trafilatura: python -m benchmarks.facts CORPUS

Each set is split by host, into the half that the model may learn from and the half held out.
"""

import argparse
import importlib
import sys
from pathlib import Path

from benchmarks.corpus import half_of


def scores(corpus, name, *, held_out, **options):
    """The figures of `products`, `recipes` or `world`, from the scorer kept with the corpus."""
    sys.path.insert(0, str(corpus.parent))
    try:
        scorer = importlib.import_module("score_facts")
    finally:
        sys.path.pop(0)
    half = {sample.name for sample in half_of(corpus / name, held_out=held_out)}
    pages = (page for page in scorer.read_pages(corpus / name) if page[0]["id"] in half)
    return scorer.MEASURES[name](pages, **options)


def their_text(body, url):
    import trafilatura

    return trafilatura.extract(body, url=url, output_format="markdown") or ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    for reader, options in (("webstages", {}), ("trafilatura", {"extract": their_text})):
        for name in ("products", "recipes", "world"):
            for held_out in (False, True):
                figures = scores(corpus, name, held_out=held_out, **options).items()
                text = ", ".join(f"{key} {round(value, 3)}" for key, value in figures)
                print(f"{reader}, {name}, {'held out' if held_out else 'learnt'}: {text}")


if __name__ == "__main__":
    main()
