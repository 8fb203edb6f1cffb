"""The extractor's scores on real pages may rise, but not fall."""

from statistics import mean

import pytest

from benchmarks.corpus import half_of, load_metrics, read_corpus, snippet_score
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
    assert mean(score.f1 for score in scores) >= 0.838
    assert mean(score.recall for score in scores) >= 0.94
    assert sum(score.recall < 0.5 for score in scores) <= 5


def test_articles_in_many_languages_that_were_not_learnt_from(metrics):
    samples = half_of(shared("corpus/multilingual"), held_out=True)
    texts = [metrics.plain_text(markdown_of(sample, "text/html")) for sample in samples]
    scores = snippet_score(samples, texts)
    assert scores["F1"] >= 0.92
    assert scores["recall"] >= 0.965
