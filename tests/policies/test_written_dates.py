from datetime import date
from itertools import product

import pytest

from webstages.policies.dates import parse_date, written_date


@pytest.mark.parametrize(
    "text",
    [
        *("2024-03-05T23:10:00+01:00", "2024/3/5", "2024. 3. 5.", "20240305", "05.03.2024"),
        *("Tue, 05 Mar 2024 09:00:00 GMT", "MARCH 5th,  2024", "5th of March 2024", "05-Mar-2024"),
        *("Tue Mar 05 10:00:00 UTC 2024", "5. März 2024", "le 5 mars 2024", "5 de marzo de 2024"),
        *("5 marca 2024", "5 марта 2024 г.", "2024. március 5.", "5 tháng 3, 2024"),
        *("2024年3月5日", "2024년 3월 5일", "Mar. 5, 2024, updated 2024-06-01"),
    ],
)
def test_one_day_in_many_spellings(text):
    assert parse_date(text) == "2024-03-05"


@pytest.mark.parametrize(
    "text",
    ["03/05/2024", "2023-02-29", "March 2024", "5 markets 2024", "5 jui 2024", "v1.2.3.2024", None],
)
def test_an_ambiguous_or_impossible_date_is_none(text):
    assert parse_date(text) is None


def test_a_language_settles_what_it_can():
    assert parse_date("05/03/2024", "fr-FR") == "2024-03-05"
    assert parse_date("05/03/2024", "en") is None
    assert parse_date("03/25/2024") == parse_date("25/03/2024") == "2024-03-25"
    assert [parse_date("1 listopada 2024", tag)[5:7] for tag in ("pl", "hr")] == ["11", "10"]


@pytest.mark.parametrize("year", [1000, 1900, 2000, 2023, 2024, 2025, 9999])
def test_a_day_exists_if_the_calendar_has_it(year):
    for month, day in product(range(14), range(33)):
        try:
            expected = date(year, month, day).isoformat()
        except ValueError:
            expected = None
        assert written_date(year, month, day) == expected


def test_a_year_has_four_digits():
    assert [written_date(year, 1, 1) for year in (999, 10_000)] == [None, None]
