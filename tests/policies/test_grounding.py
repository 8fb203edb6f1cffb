import json
import random
import re
from decimal import Decimal

import pytest
from hypothesis import example, given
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


@given(
    words,
    st.sampled_from(['""', "“”", "„“", "«»", "»«", "''", "‘’", "「」", "””", "‹›", "»»", "〝〞"]),
)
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


@pytest.mark.slow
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


@given(cents, st.sampled_from("-−"))
@example(Decimal("1.25"), "−")
def test_a_lost_or_an_added_sign_makes_another_value(value, sign):
    assert not_in_source(f"It is {value}.", f"It is {sign}{value}.") == (str(value),)
    assert not_in_source(f"It is {sign}{value}.", f"It is {value}.") == (f"{sign}{value}",)


@given(st.lists(cents, max_size=4), st.lists(cents, max_size=4), st.integers(0, 4))
def test_the_missing_numbers_are_the_difference_of_the_values(own, given_values, shared_count):
    said = [*own, *given_values[:shared_count]]
    summary = "".join(f"{at}. It is {value:.2f}\n" for at, value in enumerate(said, 1))
    source = " and ".join(f"{value:,.2f}" for value in given_values)
    missing = [value for value in dict.fromkeys(said) if value not in given_values]
    assert list(map(Decimal, not_in_source(summary, source))) == missing


@pytest.mark.parametrize(
    ("summary", "source", "missing"),
    [
        ("0 and 0.0", "-0", ()),
        ("-0", "0", ()),
        ("20", "10 -20", ()),
        ("20", "x -20", ("20",)),
        ("20", "1 -20", ()),
        ("20", "1a -20", ("20",)),
        ("5", "为T 为-5", ()),
        ("5", " T−5", ()),
        ("12 and 34", "12,34,a.", ()),
        ("'ssa'", "ß a", ()),
        ("5 and -5", "at –5", ()),
        ("5 and -5", "T−5", ()),
        ("5 and -5", "为-5", ()),
        ("-5", "(5 cups)", ("-5",)),
        ("-5", "(about 5)", ("-5",)),
        ("-1, 2 and 3", "at -1,2,3", ()),
        ("1 or -2", "at -1,2,3", ("1", "-2")),
        ("-2", "(1,2,3)", ("-2",)),
        ("12 and 34", "[12,34]", ()),
        ("12 and 34", "12,34,pear", ()),
        ("12 and 34", "12,34, pear", ("12", "34")),
        ("12 and 34", "12,34;pear", ("12", "34")),
        ("1 and 200", "a,1,200 300", ()),
        ("1 and 200", "1,200 300", ("1", "200")),
        ("100 and 200", "100 200", ()),
        ("100 200", "only 100", ("100 200",)),
        ("12,50", "12 and 50", ("12,50",)),
        ("1.2, 1.2.3 and 4", "1.2.3.4", ()),
        ("1.2.3.4", "1.2.3.4.5", ("1.2.3.4",)),
        ("1.2.3", "1, 2 and 3", ("1.2.3",)),
        ("1234 and 1.5", "١٬٢٣٤ and 1\\.5", ()),
        ("1200", "1，200", ("1200",)),
        ("1. Boil", "none", ()),
        ("3. Boil\n4. Pour\n7. Wait", "none", ("7",)),
        ("Just (1) cup", "none", ("1",)),
        ("Take (2) or (3) cups", "none", ("2", "3")),
        ("Take (1), (1) or (3) cups", "none", ("1", "3")),
        ("Do (1) this, (2) that, (3) more and (5) less", "none", ("5",)),
        ("«  Tea is hot »", "none", ("Tea is hot",)),
    ],
)
def test_signs_series_and_numbering(summary, source, missing):
    assert not_in_source(summary, source) == missing


@pytest.mark.parametrize(
    ("summary", "source", "missing"),
    [
        ("1250, not 250", "１，２５０円", ("250",)),
        ("1250, not 250", "1ʼ250", ("250",)),
        ("1250, not 250", "1\u202f250", ("250",)),
        ("1250", "12\xad50", ()),
        ("1\u2009250", "1 and 250", ("1 250",)),
        ("12 000", "12 at 0:00", ("12 000",)),
        ("12", "12 000", ("12",)),
        ("2020, 150 and 50", "2020\xa0150, 2021 050", ()),
        ("1000000", r"1\_000\_000", ()),
        ("0.5, not 5", "0·5", ("5",)),
        ("19.99 and 5,50", "$**19**.99 or 5,**50** €", ()),
        ("210", "2**10", ("210",)),
        ("500", "[1,500](/a)", ("500",)),
        ("500", "[1,500 people]", ("500",)),
        ("500", "[of 1,500]", ("500",)),
        ("5", "(see).5 people", ()),
        ("2024.03.05", "2024-03-05", ()),
        ("-5, not 5", "\u20115", ("5",)),
        ("-500, not 500", "-₹500", ("500",)),
        ("-500, not 500", "-US$500", ("500",)),
        ("-3.5", "(3.5%)", ()),
        ("Ту-154, ב-2020 and कोविड-19", "154, 2020, 19", ()),
        ("at -5", "5", ("-5",)),
        ("50 m² of CO₂, 10³ or x²⁴", "50, 10", ("3", "24")),
        ("1①2", "1 and 2", ()),
    ],
)
def test_other_styles_of_numbers(summary, source, missing):
    assert not_in_source(summary, source) == missing


@pytest.mark.parametrize(
    "item",
    [
        *("{}. a\r", "• {}.) a\n", "__{}.__ a\n", "[{}] a\n", "{}: a\n", "{} - a\n", "1.{}. a\n"),
        *("{}、水\n", "{}．水\n", "（{}）水", "{}、水；", "{}. Pour ", "{}\ufe0f\u20e3 a "),
    ],
)
def test_a_list_s_numbering_does_not_count_in_any_style(item):
    summary = "".join(item.format(n) for n in (1, 2, 3))
    assert not_in_source(f"{summary}\n① 7 cups", "none") == ("7",)


@pytest.mark.parametrize(
    ("summary", "missing"),
    [
        ("1.", ("1",)),
        ("1. Cups (2)\n2. Pots hold 3. Good", ("2", "3")),
        ("1 - 2 cups", ("1", "2")),
        ("1)-5", ("5",)),
        ("a 1)-5 2) b", ("5",)),
    ],
)
def test_a_figure_is_not_taken_for_numbering(summary, missing):
    assert not_in_source(summary, "none") == missing


@pytest.mark.parametrize(
    ("summary", "source", "missing"),
    [
        ("“ILIK İÇ” and “ΟΔΟΣ”", "ılık iç, οδός", ()),
        ("“كتاب”", "كِتَاب", ()),
        ("“कि” and “ไม่”", "का ไม้", ("कि", "ไม่")),
        ("CEO“你好”A", "再见", ("你好",)),
        ("“tea is\nhot”", "tea is cold", ("tea is\nhot",)),
        ("“tea is\nhot”", "hot, tea is", ()),
        ('"cup ٥"', "cup 5", ()),
        ('"cup 5"', "cup ٥", ()),
        ('"cup 5"', "cup 6, 5", ("cup 5",)),
        ('צה"ל אמר כי ארה"ב', "none", ()),
        ("the '90s and the cats' tea", "90", ()),
    ],
)
def test_quotations_in_other_scripts(summary, source, missing):
    assert not_in_source(summary, source) == missing
