"""PDF readers side by side: their scores on the shared documents, and their CPU for a page.

Usage: python -m benchmarks.documents [READER ...]     (needs the extra `bench`)

CPU counts child processes, with their start-up. It leaves out what a reader imports once. The
readers take turns on each file, so a busy machine slows them alike.
"""

import io
import resource
import sys
from collections import defaultdict
from pathlib import Path

import pypdfium2

from webstages import convert

SHARED = Path(__file__).resolve().parents[2] / "shared"
ROUNDS = 3
SLOW = {"markitdown"}  # These get one round.


def webstages():
    def read(data):
        page = convert(data, url="https://example.com/file.pdf", content_type="application/pdf")
        return page.map(lambda document: document.markdown).value_or("")

    return read


def liteparse():
    from liteparse import LiteParse

    parser = LiteParse(ocr_enabled=False, output_format="markdown", quiet=True)
    return lambda data: parser.parse(data).text


def markitdown():
    from markitdown import MarkItDown

    reader = MarkItDown()
    return lambda data: reader.convert_stream(io.BytesIO(data), file_extension=".pdf").markdown


READERS = {make.__name__: make for make in (webstages, liteparse, markitdown)}


def cpu_seconds():
    used = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(part.ru_utime + part.ru_stime for part in used)


def measure(readers, files):
    """For each reader and file: the output, and the least CPU that it took."""
    outputs, seconds = {}, defaultdict(list)
    for read in readers.values():
        read(files[0].read_bytes())
    for round_ in range(ROUNDS):
        for path in files:
            data = path.read_bytes()
            for name, read in readers.items():
                if round_ == 0 or name not in SLOW:
                    before = cpu_seconds()
                    outputs[name, path] = read(data)
                    seconds[name, path].append(cpu_seconds() - before)
    return outputs, {key: min(times) for key, times in seconds.items()}


def main(names):
    sys.path.insert(0, str(SHARED))
    from score_documents import MEASURES, compare, means

    files = sorted((SHARED / "corpus/documents").glob("*/*.pdf"))
    files = [path for path in files if path.with_suffix(".md").exists()]
    pages = sum(len(pypdfium2.PdfDocument(path)) for path in files)
    outputs, seconds = measure({name: READERS[name]() for name in names}, files)
    cost = {name: 1000 * sum(seconds[name, path] for path in files) / pages for name in names}
    print(f"{len(files)} files, {pages} pages\n")
    print("| reader | order | headings | tables | tables in papers | CPU, ms a page |")
    print("|---|---|---|---|---|---|")
    for name in names:
        scores = defaultdict(list)
        for path in files:
            truth = path.with_suffix(".md").read_text("utf-8")
            scores[path.parent.name].append(compare(outputs[name, path], truth))
        groups = {group: means(found) for group, found in scores.items()}
        figures = [*map(means(groups.values()).get, MEASURES), groups["papers"]["tables"]]
        print(f"| {name} | {' | '.join(f'{x:.3f}' for x in figures)} | {cost[name]:.1f} |")
    if {"webstages", "liteparse"} <= cost.keys():
        print(f"\nCPU against liteparse's: {cost['webstages'] / cost['liteparse']:.2f} times")


if __name__ == "__main__":
    if not set(sys.argv[1:]) <= READERS.keys():
        sys.exit(f"{__doc__}\nReaders: {', '.join(READERS)}")
    main(sys.argv[1:] or list(READERS))
