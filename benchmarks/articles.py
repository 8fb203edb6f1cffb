"""Other languages and metadata, beside trafilatura: python -m benchmarks.articles CORPUS

The multilingual pages are the half that the main-content model has not learnt from.
"""

import argparse
import json
import re
import time
from pathlib import Path
from statistics import mean

import trafilatura

import webstages
from benchmarks.corpus import half_of, load_metrics, read_corpus, snippet_score


def our_document(sample, content_type):
    return webstages.convert(sample.body, url=sample.url, content_type=content_type).value_or(None)


def our_text(sample):
    document = our_document(sample, "text/html")
    return document.markdown if document else ""


def their_text(sample):
    options = {"output_format": "markdown", "include_links": True, "include_comments": False}
    return trafilatura.extract(sample.body, url=sample.url, **options) or ""


def our_metadata(sample):
    document = our_document(sample, "text/html; charset=utf-8")
    return (document.metadata.published, document.metadata.author) if document else (None, None)


def their_metadata(sample):
    found = trafilatura.extract_metadata(sample.body.decode(), default_url=sample.url)
    return found.date, found.author


READERS = {"webstages": (our_text, our_metadata), "trafilatura": (their_text, their_metadata)}


def names(author):
    return set(re.findall(r"\w+", (author or "").lower())) - {"and", "by"}


def metadata_score(found, labels):
    """A date is guessed when it is given for a page that is labelled with none."""
    days = [
        ((day or "")[:10], (label["published"] or "")[:10])
        for (day, _), label in zip(found, labels, strict=True)
    ]
    return {
        "date": mean(given == true for given, true in days if true),
        "wrong date": mean(given not in ("", true) for given, true in days if true),
        "guessed date": mean(bool(given) for given, true in days if not true),
        "author": mean(
            names(author) == names(label["author"])
            for (_, author), label in zip(found, labels, strict=True)
            if label["author"]
        ),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    corpus = parser.parse_args().corpus.resolve()
    plain_text = load_metrics(corpus.parent / "metrics.py").plain_text
    articles, pages = half_of(corpus / "multilingual", held_out=True), read_corpus(corpus / "pages")
    labels = json.loads((corpus / "metadata.json").read_bytes())
    print(f"{len(articles)} multilingual pages, and the metadata of {len(pages)} pages")
    for name, (text_of, metadata_of) in READERS.items():
        started = time.process_time()
        texts = list(map(text_of, articles))
        seconds = time.process_time() - started
        figures = snippet_score(articles, list(map(plain_text, texts)))
        figures["CPU ms a page"] = 1000 * seconds / len(articles)
        figures |= metadata_score(list(map(metadata_of, pages)), [labels[p.name] for p in pages])
        print(f"{name}: {', '.join(f'{key} {value:.3f}' for key, value in figures.items())}")


if __name__ == "__main__":
    main()
