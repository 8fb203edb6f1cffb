"""The parts that the page ranker, the walk and snippets share."""

import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from webstages.stages.words.bm25 import Bm25, idf
from webstages.stages.words.fold import fold, split_words, without_ending
from webstages.stages.words.lists import COMMON, FRAMING, SYNONYMS


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("CAFÉ, cafe\u0301!", ["cafe", "cafe"]),
        ("Straße \ufb01le_name", ["strasse", "file", "name"]),
        ("東京のAPI。", ["東京の", "api"]),
        ("JSON을 읽기", ["json", "을", "읽기"]),
        ("half\ud800pair", ["half", "pair"]),
    ],
    ids=range(5),
)
def test_spellings_fold_to_the_same_words(text, words):
    assert split_words(fold(text)) == words


def test_an_ending_goes_only_if_a_stem_is_left():
    assert list(map(without_ending, ["retries", "locking", "used"])) == ["retr", "lock", "used"]


def test_listed_words_are_folded_or_they_could_never_match():
    listed = COMMON.union(FRAMING, *SYNONYMS)
    assert [word for word in listed if fold(word).split() != word.encode().split(b"-")] == []


@given(st.integers(1, 50), st.integers(1, 1000), st.integers(1, 1000))
def test_the_parts_make_the_textbook_formula(count, length, holding):
    k1, b, average, texts = 1.2, 0.75, 100, 1000
    rarity = math.log(1 + (texts - holding + 0.5) / (holding + 0.5))
    expected = rarity * count * (k1 + 1) / (count + k1 * (1 - b + b * length / average))
    bm25 = Bm25(k1, b)
    score = idf(texts, holding) * bm25.saturated(count / bm25.length_norm(length, average))
    assert score == pytest.approx(expected)


@given(st.integers(0, 100), st.integers(0, 200))
def test_rarity_is_positive_even_if_an_index_lists_more_pages_than_it_has(texts, holding):
    assert idf(texts, holding) > 0
