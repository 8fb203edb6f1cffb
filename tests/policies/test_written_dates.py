import calendar
import email.utils
import unicodedata
from datetime import UTC, date, datetime

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from webstages.policies.dates import parse_date
from webstages.policies.months import month_number

DAYS = st.dates(date(1900, 1, 1), date(2099, 12, 31))
FORMS = [
    *("{0:%Y-%m-%d}", "{0:%Y/%m/%d}", "{0:%Y%m%d}", "{0:%Y%m%d}T101500Z", "{0:%d.%m.%Y}"),
    *("{0.day}. {0.month}. {0.year}", "{0.year}. {0.month}. {0.day}.", "{0:%d-%b-%Y}"),
    *("{0.year}年{0.month}月{0.day}日", "{0.year}년 {0.month}월 {0.day}일", "{0:%b. %d, %Y}"),
    *("ngày {0.day} tháng {0.month} năm {0.year}", "{0:%A, %B} {0.day}th, {0.year}"),
]
# How each language writes a day, and its months as they stand in a date.
LANGUAGES = {
    "en": ("{m} {d}, {y}", " ".join(calendar.month_name)),
    "de": ("{d}. {m} {y}", "Jänner Februar März April Mai Juni Juli August Sept. Okt. Nov. Dez."),
    "fr": ("le {d} {m} {y}", "janv. févr. mars avril mai juin juil. août sept. oct. nov. déc."),
    "es": ("{d} de {m} de {y}", "enero feb. marzo abril mayo junio julio agosto sept oct nov dic"),
    "pt": ("{d} de {m} de {y}", "janeiro fev. março abr. maio jun. jul. ago. set. out. nov. dez."),
    "ca": ("{d} {m} del {y}", "gen. febr. març d’abril maig juny jul. d'agost set. oct. nov. des."),
    "it": ("{d} {m} {y}", "gennaio feb marzo apr maggio giugno luglio ago set ottobre nov dic"),
    "nl": ("{d} {m} {y}", "januari feb mrt apr mei juni juli augustus sep okt nov dec"),
    "sv": ("{d} {m} {y}", "jan. feb. mars apr. maj juni juli augusti sep. okt. nov. dec."),
    "id": ("{d} {m} {y}", "Januari Feb Maret Apr Mei Juni Juli Agustus Sep Okt Nov Desember"),
    "ro": ("{d} {m} {y}", "ianuarie feb. martie apr. mai iunie iulie aug. sept. oct. noi. dec."),
    "fi": (
        "{d}. {m}kuuta {y}",
        "tammi helmi maalis huhti touko kesä heinä elo syys loka marras joulu",
    ),
    "pl": ("{d} {m} {y} r.", "sty lutego marca kwi maja cze lipca sie wrz paź listopada grudnia"),
    "cs": (
        "{d}. {m} {y}",
        "ledna února března dubna května června července srpna září října listopadu prosince",
    ),
    "sk": ("{d}. {m} {y}", "januára feb marca apríla mája júna júla augusta sep októbra nov dec"),
    "hr": (
        "{d}. {m} {y}.",
        "siječnja veljače ožujka travnja svibnja lipnja srpnja kolovoza rujna listopada "
        "studenoga prosinca",
    ),
    "hu": ("{y}. {m} {d}.", "január febr. március ápr. május jún. júl. aug. szept. okt. nov. dec."),
    "tr": ("{d} {m} {y}", "Ocak Şubat Mart Nisan Mayıs Haziran Temmuz Ağu Eylül Ekim Kasım Ara"),
    "ru": ("{d} {m} {y} г.", "янв. февр. марта апр. мая июня июля авг. сент. окт. нояб. дек."),
    "uk": ("{d} {m} {y}", "січня лют. бер. квіт. травня черв. липня серп. вер. жовт. лист. груд."),
    "el": ("{d} {m} {y}", "Ιανουαρίου Φεβ Μαρ Απρ Μαΐου Ιουνίου Ιουλίου Αυγ Σεπ Οκτ Νοε Δεκ"),
    "ar": (
        "{d} {m} {y}",
        "يناير فبراير مارس أبريل مايو يونيو يوليو أغسطس سبتمبر أكتوبر نوفمبر ديسمبر",
    ),
}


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


@given(DAYS, st.sampled_from([str, str.upper, lambda text: f" {text}\n".replace(" ", "\xa0 ")]))
def test_a_date_in_each_form_reads_back(day, typed):
    assert {parse_date(typed(form.format(day))) for form in FORMS} == {day.isoformat()}


@settings(max_examples=10)
@given(st.integers(1000, 9999), st.integers(1, 28))
def test_a_date_in_each_language_reads_back(year, day):
    for language, (form, names) in LANGUAGES.items():
        for month, name in enumerate(names.split(), 1):
            text = form.format(d=day, m=name, y=year)
            for typed in (text, text.upper(), unicodedata.normalize("NFD", text)):
                assert parse_date(typed, language) == date(year, month, day).isoformat(), typed


@pytest.mark.parametrize("month", ["NİSAN", "ΑΠΡΙΛΙΟΥ", "Aprilis"])
def test_capitals_may_gain_a_dot_or_lose_their_accents(month):
    assert (parse_date(f"5 {month} 2024"), month_number(month)) == ("2024-04-05", 4)


@given(st.datetimes(datetime(1900, 1, 1), timezones=st.just(UTC)))
def test_the_stamps_of_mail_http_and_c_read_back(moment):
    stamps = [email.utils.format_datetime(moment, gmt) for gmt in (True, False)]
    stamps += [moment.isoformat(), moment.ctime()]
    assert set(map(parse_date, stamps)) == {moment.date().isoformat()}


@given(st.integers(0, 9999), st.integers(0, 13), st.integers(0, 32))
@example(999, 1, 1)
@example(1000, 1, 1)
@example(1900, 2, 29)
@example(2000, 2, 29)
def test_a_day_exists_if_the_calendar_has_it_and_its_year_has_four_digits(year, month, day):
    text = f"{year:04}-{month:02}-{day:02}"
    exists = year >= 1000 and 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    assert parse_date(text) == (text if exists else None)


@given(DAYS, st.sampled_from(["fr", "de-AT", "FR", "pt_BR"]))
@example(date(2024, 3, 5), "pt_BR")
@example(date(2024, 3, 5), "FR")
@example(date(2024, 3, 5), "ca-ES-valencia")
@example(date(2024, 3, 3), "fr")
def test_day_and_month_are_never_guessed(day, day_first):
    is_clear = day.day > 12 or day.day == day.month
    for text in (f"{day:%d/%m/%Y}", f"{day:%m-%d-%Y}"):
        assert parse_date(text) == (day.isoformat() if is_clear else None)
    assert parse_date(f"{day:%d/%m/%Y}", day_first) == day.isoformat()


@given(DAYS, DAYS, st.integers(0, 220))
@example(date(2024, 3, 15), date(2020, 1, 1), 191)
@example(date(2024, 3, 15), date(2020, 1, 1), 189)
def test_only_the_first_date_is_read_and_never_a_part_of_it(first, second, indent):
    found = parse_date(f"{' ' * indent}{first}, 3 May {second.year}")
    assert found == (first.isoformat() if indent < 190 else None)
    assert parse_date(f"{' ' * 190}{first}") == first.isoformat()
    assert parse_date(f"On {second:%d %b %Y}, not {first}") == second.isoformat()


@given(st.integers(1, 12), st.integers(0, 9))
def test_three_letters_or_more_of_an_english_month_name_it(month, letters):
    name = calendar.month_name[month].lower()
    assert month_number(name[:letters]) == (month if letters >= 3 else None)
