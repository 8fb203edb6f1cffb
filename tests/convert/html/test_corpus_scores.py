"""The extractor's scores on real pages stay above floors, set a few pages under today's."""

from statistics import mean

import pytest

from benchmarks.corpus import half_of, load_metrics, read_corpus, snippet_score
from benchmarks.facts import scores as fact_scores
from tests.support.shared import shared
from webstages import convert


@pytest.fixture(scope="module")
def metrics():
    return load_metrics(shared("metrics.py"))


def markdown_of(sample, content_type="text/html; charset=utf-8"):
    return convert(sample.body, url=sample.url, content_type=content_type).unwrap().markdown


@pytest.mark.slow
def test_pages_of_every_type_keep_their_main_text_and_little_else(metrics):
    scores = [
        metrics.word_score(metrics.plain_text(markdown_of(page)), page.main_text)
        for page in read_corpus(shared("corpus/pages"))
    ]
    assert mean(score.f1 for score in scores) >= 0.832
    assert mean(score.recall for score in scores) >= 0.95
    assert sum(score.recall < 0.5 for score in scores) <= 5


@pytest.mark.slow
def test_articles_in_many_languages_that_were_not_learnt_from(metrics):
    samples = half_of(shared("corpus/multilingual"), held_out=True)
    texts = [metrics.plain_text(markdown_of(sample, "text/html")) for sample in samples]
    scores = snippet_score(samples, texts)
    assert scores["F1"] >= 0.927
    assert scores["recall"] >= 0.965


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "floors"),
    [
        ("products", {"kept": 38}),
        ("recipes", {"whole": 75}),
        ("world", {"article": 0.85, "news": 0.945, "forum": 0.69, "recall": 0.96}),
    ],
)
def test_facts_of_pages_that_were_not_learnt_from(name, floors):
    found = fact_scores(shared("corpus"), name, held_out=True)
    assert {key: found[key] for key, floor in floors.items() if found[key] < floor} == {}
