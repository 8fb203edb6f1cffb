"""The extractor's scores on real pages may rise, but not fall."""

from statistics import mean

import pytest

from benchmarks.corpus import load_metrics, read_corpus
from tests.support.shared import shared
from webstages import convert


@pytest.fixture(scope="module")
def metrics():
    return load_metrics(shared("metrics.py"))


def markdown_of(sample, content_type="text/html; charset=utf-8"):
    return convert(sample.body, url=sample.url, content_type=content_type).unwrap().markdown


def test_pages_of_every_type_keep_their_main_text_and_little_else(metrics):
    scores = [
        metrics.word_score(metrics.plain_text(markdown_of(page)), page.main_text)
        for page in read_corpus(shared("corpus/pages"))
    ]
    assert mean(score.f1 for score in scores) >= 0.83
    assert mean(score.recall for score in scores) >= 0.94
    assert sum(score.recall < 0.5 for score in scores) <= 5
