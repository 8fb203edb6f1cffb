import json
import random
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.shared import shared
from webstages.policies import not_in_source

cents = st.integers(1, 10**12).map(lambda n: Decimal(n) / 100)
marks = st.sampled_from([",.", ".,", " ,", "\u202f,", "'.", " ."])
words = st.lists(st.sampled_from(["tea", "Straße", "kettle", "boils", "naïve"]), min_size=1)


def written(value, group_and_point, *, is_grouped=True):
    text = f"{value:,.2f}" if is_grouped else f"{value:.2f}"
    return text.translate(str.maketrans(",.", group_and_point))


@given(cents, marks, marks, st.booleans())
def test_a_value_is_found_in_any_spelling(value, ours, theirs, is_grouped):
    source = f"It costs {written(value, theirs)} today."
    assert not_in_source(f"About {written(value, ours, is_grouped=is_grouped)}.", source) == ()


@given(cents, st.sampled_from([",.", ".,"]), st.integers(-3, 3).filter(bool))
def test_the_same_digits_with_the_point_elsewhere_are_another_value(value, theirs, places):
    other = f"{value.scaleb(places):.5f}"
    assert not_in_source(f"It is {other}.", f"It costs {written(value, theirs)}.") == (other,)


@given(st.text("0123456789.,' -–−()[]\n\"“”a$"))
def test_a_text_has_all_that_it_says(text):
    assert not_in_source(text, text) == ()


@given(st.text(), st.text(), st.text())
def test_more_source_raises_no_new_alarm(summary, source, more):
    assert set(not_in_source(summary, f"{source}\n\n{more}")) <= set(not_in_source(summary, source))


@given(words, st.sampled_from(['""', "“”", "„“", "«»", "»«", "''", "‘’", "「」"]))
def test_a_quotation_is_found_whatever_its_case_spacing_and_marks(said, pair):
    summary = f"It says {pair[0]}{' '.join(said)}{pair[1]} there."
    assert not_in_source(summary, "\n ".join(said).upper()) == ()
    assert not_in_source(summary, "coffee") == (" ".join(said),)


@pytest.mark.parametrize(
    ("summary", "source", "missing"),
    [
        ("1250, not 12.50 or 1.25", "1,250.00", ("12.50", "1.25")),
        ("1250 or 1.25", "1.250", ()),
        ("125000", "₹1,25,000", ()),
        ("0.5 and 7", "by .5 at 07:00", ()),
        ("12 and 12 and 13", "none", ("12", "13")),
        ("12.5 and 30", "١٢٫٥ ３０", ()),
        ("106 and 11", "10⁶ and 1½", ("106", "11")),
        ("10^6", "10⁶", ()),
        ("-5 °C", "5 °C", ("-5",)),
        ("5 °C", "at −5 °C", ("5",)),
        ("−5 and -$30", r"\-5 and (30)", ()),
        ("from 10 to 20, in 2019", "10-20, 10 -20, COVID-2019", ()),
        ("10-20", "between 10 and 20", ()),
        ("34 and 4.2", "pear,12,34\n3.5,4.2", ()),
        ("50", "12,50 €", ("50",)),
        ("1,2,3 and 100 200", "3, 2, 1, 200, 100", ()),
        ("3.11.7", "3.11.2 on day 7", ("3.11.7",)),
        ("3.11 and 3.11.7", "3.11.7", ()),
        ("12 March 2024", "12.03.2024", ()),
        ("12.03.2024", "2024-03-12", ()),
        ("1. Boil\n2. Pour 9 cups\n  **3.** Wait\n", "none", ("9",)),
        ("First (1) boil, then (2) pour (17)", "none", ("17",)),
        ("42. That is all.", "none", ("42",)),
        ('"The tea [it] was ... hot."', "the tea was *very* hot, he said", ()),
        ("It's the cats' tea, isn't it? A 5\" cup, a 5\" pot.", "5", ()),
        ('"It costs 5"', "It is free", ("5", "It costs 5")),
    ],
)
def test_what_is_missing(summary, source, missing):
    assert not_in_source(summary, source) == missing


@pytest.mark.parametrize("language", ["en", "de", "zh"])
def test_on_xquad_true_summaries_pass_and_changed_numbers_are_caught(language):
    chance, caught = random.Random(1), []
    for article in json.loads(shared(f"corpus/xquad/xquad.{language}.json").read_bytes())["data"]:
        page = "\n\n".join(paragraph["context"] for paragraph in article["paragraphs"])
        sentences = re.split(r"(?<=[.!?]) |(?<=。)|\n\n", page)
        for paragraph in article["paragraphs"]:
            labels = [qa["answers"][0]["text"] for qa in paragraph["qas"]]
            # One label ends inside a number (2,70 of 2,700,000), and so is no true answer.
            answers = [text for text in labels if not text.endswith("(2,70")]
            summary = " ".join(chance.sample(sentences, 3)) + "\n" + "\n".join(answers)
            assert not_in_source(summary, page) == ()
            if numbers := list(re.finditer("[0-9]+", summary)):
                old, digits = chance.choice(numbers), re.sub("[,. ]", "", page)
                new = next(n for n in range(int(old[0]) + 1, 10**12) if str(n) not in digits)
                changed = f"{summary[: old.start()]}{new}{summary[old.end() :]}"
                caught.append(bool(not_in_source(changed, page)))
    assert sum(caught) >= 0.99 * len(caught) > 100
