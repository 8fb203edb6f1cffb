"""`excerpt` beside bm25s, and its growth: python -m benchmarks.excerpts CORPUS/docs"""

import argparse
import json
import time
from pathlib import Path

import bm25s

import webstages
from benchmarks.corpus import read_corpus


def with_bm25s(markdown, prompt):
    index = bm25s.BM25()
    index.index(bm25s.tokenize(markdown.split("\n\n"), show_progress=False), show_progress=False)
    return index.retrieve(bm25s.tokenize(prompt, show_progress=False), k=20, show_progress=False)


def seconds(function, *arguments):
    started = time.process_time()
    function(*arguments)
    return time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("docs", type=Path)
    folder = parser.parse_args().docs
    pages = [webstages.convert(s.body, url=s.url).unwrap().markdown for s in read_corpus(folder)]
    page = max(pages, key=len)
    prompts = [case["question"] for case in json.loads((folder / "questions.json").read_bytes())]
    runs = [[seconds(f, page, p) for f in (webstages.excerpt, with_bm25s)] for p in prompts * 3]
    ours, theirs = (1000 * sum(column) / len(runs) for column in zip(*runs, strict=True))
    print(
        f"{len(page):,} characters: "
        f"excerpt {ours:.1f} ms, bm25s {theirs:.1f} ms, ratio {ours / theirs:.2f}"
    )
    shapes = {
        "as it is": page,
        "no blank lines": page.replace("\n\n", "\n"),
        "one line": " ".join(page.split()),
    }
    for name, text in shapes.items():
        small, large = (
            seconds(webstages.excerpt, (text * 60)[: n * 2**20], prompts[0]) for n in (1, 10)
        )
        print(f"{name}: 1 MB {small:.2f} s, 10 MB {large:.2f} s, ratio {large / small:.1f}")


if __name__ == "__main__":
    main()
