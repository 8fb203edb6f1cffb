"""Quality against CPU, beside the peers: python -m benchmarks.converters CORPUS

CORPUS holds `pages/` and `docs/`, with `metrics.py` beside it. The converters take turns every
20 pages, so a change in the machine's speed touches all alike.
"""

import argparse
import gc
import time
import warnings
from pathlib import Path
from statistics import mean

import html_to_markdown
import markdownify
import trafilatura
from matplotlib.figure import Figure

import webstages
from benchmarks.corpus import load_metrics, read_corpus

DOCS = Path(__file__).parents[1] / "docs"
TURN = 20
HTML = "text/html; charset=utf-8"


def ours(converter):
    def convert(sample):
        outcome = webstages.convert(
            sample.body, url=sample.url, content_type=HTML, converter=converter
        )
        return outcome.map(lambda document: document.markdown).value_or("")

    return convert


CONVERTERS = {
    "webstages": ours("fast"),
    "webstages, html5lib engine": ours("html5lib"),
    "trafilatura": lambda sample: trafilatura.extract(
        sample.body, url=sample.url, output_format="markdown", include_links=True
    ),
    "html-to-markdown": lambda sample: html_to_markdown.convert(sample.body.decode()).content,
    "html5lib + markdownify": lambda sample: markdownify.markdownify(
        sample.body.decode(), bs4_options="html5lib"
    ),
}


def timed(convert, sample):
    started = time.process_time()
    try:
        markdown = convert(sample) or ""
    except (RecursionError, RuntimeError, ValueError):  # A page that a peer fails on scores 0.
        markdown = ""
    return markdown, time.process_time() - started


def measure(corpus, metrics):
    pages, docs = read_corpus(corpus / "pages"), read_corpus(corpus / "docs")
    kept = {
        name: [metrics.fidelity(sample.body.decode(), timed(convert, sample)[0]) for sample in docs]
        for name, convert in CONVERTERS.items()
    }
    runs = [{} for _ in pages]
    for start in range(0, len(pages), TURN):
        for name, convert in CONVERTERS.items():
            gc.collect()  # Or one converter would pay for clearing away another's garbage.
            for run, page in zip(runs[start : start + TURN], pages[start:], strict=False):
                run[name] = timed(convert, page)
    for name in CONVERTERS:
        scores = [
            metrics.word_score(metrics.plain_text(run[name][0]), page.main_text)
            for run, page in zip(runs, pages, strict=True)
        ]
        shares = [
            sum(s.kept for s in kind) / sum(s.total for s in kind)
            for kind in zip(*kept[name], strict=True)
        ]
        yield {
            "converter": name,
            "F1": mean(score.f1 for score in scores),
            "recall": mean(score.recall for score in scores),
            "gutted": sum(score.recall < 0.5 for score in scores),
            **dict(zip(("code", "cells", "headings"), shares, strict=True)),
            "CPU ms a page": 1000 * mean(run[name][1] for run in runs),
        }


def table(rows):
    base = rows[0]["CPU ms a page"]
    lines = [[*rows[0], "times our CPU"], ["---"] * (len(rows[0]) + 1)]
    for *figures, cpu in (row.values() for row in rows):
        shown = [f"{value:.3f}" if isinstance(value, float) else str(value) for value in figures]
        lines.append([*shown, f"{cpu:.1f}", f"{cpu / base:.1f}"])
    return "".join(f"| {' | '.join(line)} |\n" for line in lines)


def plot(rows, path):
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.subplots()
    for row in rows:
        point = row["CPU ms a page"], row["F1"]
        axes.scatter(*point, s=60, color="C0" if "webstages" in row["converter"] else "grey")
        label = f"{row['converter']}\n{row['code']:.0%} of code intact"
        axes.annotate(label, point, (0, 8), textcoords="offset points", ha="center", size=9)
    axes.set(xscale="log", xlabel="CPU ms a page (log scale)", ylabel="Word F1 on the main text")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.2, 0.25)
    figure.savefig(path, dpi=110, metadata={"Software": None})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    warnings.simplefilter("ignore")
    rows = list(measure(corpus, load_metrics(corpus.parent / "metrics.py")))
    print(table(rows))
    page, mark = DOCS / "benchmarks.md", "<!-- converters -->\n"
    before, _, after = page.read_text().split(mark)
    page.write_text(mark.join([before, table(rows), after]))
    plot(rows, DOCS / "quality-cpu.png")


if __name__ == "__main__":
    main()
