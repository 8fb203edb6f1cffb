import pytest

from webstages import convert
from webstages.stages.convert.body import Body
from webstages.stages.convert.fields import MAX_LINKS, checked_metadata, language_tag
from webstages.stages.markdown.inline import without_link_targets
from webstages.stages.page import Link, Metadata

FRENCH = "ville;prix\r\nBesançon;1,50 €\r\nOrléans;2,10 €\r\nNîmes;0,90 €\r\n"
CZECH = "město;počet\r\nČeské Budějovice;94\r\nÚstí nad Labem;92\r\nŽďár nad Sázavou;20\r\n"
RUSSIAN = "город;число\r\nМосква;13\r\nНижний Новгород;1\r\nЕкатеринбург;2\r\n"
JAPANESE = "都市,人口\r\n東京都,1400\r\nさいたま市,134\r\n横浜市,377\r\n"
CHINESE = "城市,人口\r\n北京市,2100\r\n上海市,2400\r\n广东省广州市,1800\r\n"
KOREAN = "도시,인구\r\n서울특별시,940\r\n부산광역시,330\r\n"
GUIDE = """\
See [the `tide` tables](tides.md "Tides"), <https://example.com/a> or https://example.com/b_(c).
[![Build](badge.svg)](/ci) ![Map](map.png) [mail](mailto:a@example.org) `[no](code.md)`

````
```
[no](fenced.md)
````

[chart]: ../chart.html
"""


def read(text, content_type="text/plain", url="https://example.org/docs/a"):
    body = text.encode() if isinstance(text, str) else text
    return convert(body, content_type=content_type, url=url).unwrap()


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((FRENCH, name) for name in ("cp1252", "utf-8", "utf-8-sig", "utf-16", "utf-16-le")),
        *((CZECH, name) for name in ("cp1250", "iso-8859-2")),
        *((RUSSIAN, name) for name in ("cp1251", "koi8-r")),
        *((JAPANESE, name) for name in ("shift_jis", "euc-jp")),
        (CHINESE, "gbk"),
        (KOREAN, "euc-kr"),
    ],
)
def test_a_csv_with_no_declared_encoding_keeps_its_letters(text, encoding):
    page = read(text.encode(encoding), "text/csv")
    assert page.markdown == text
    assert any("a guess" in note for note in page.notes) != encoding.startswith("utf")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_letters_count_however_late_they_come(encoding):
    text = "a;1\r\n" * 100_000 + FRENCH
    assert read(text.encode(encoding), "text/csv").markdown.endswith(FRENCH)


@pytest.mark.parametrize("text", ["é", "£5", "+ADw- ~{<:~}", "# coding: koi8-r\né", "\x1b[1mé"])
def test_valid_utf8_is_never_taken_for_something_else(text):
    assert Body(text.encode()).text() == text


@pytest.mark.parametrize(
    ("content_type", "name", "is_markdown"),
    [
        ("text/markdown", "a.py", True),
        ("text/plain", "README.MD?raw=1#top", True),
        ("application/octet-stream", "a.markdown", True),
        ("text/plain", "llms.txt", True),
        ("text/plain", "llms-full.txt", True),
        ("text/plain", "setup.py?from=a.md", False),
        ("text/plain", "requirements.txt", False),
        ("application/json", "a.md", False),
    ],
)
def test_only_markdown_has_headings(content_type, name, is_markdown):
    page = read("# Guide\n", content_type, f"https://example.org/{name}")
    assert (page.is_plain_text, page.title) == ((False, "Guide") if is_markdown else (True, ""))


def test_markdown_has_links():
    assert read(GUIDE, "text/markdown").links == (
        Link("https://example.org/docs/tides.md", "the tide tables"),
        Link("https://example.com/a"),
        Link("https://example.com/b_(c)"),
        Link("https://example.org/ci", "Build"),
        Link("https://example.org/chart.html", "chart"),
    )
    many = "".join(f"[a]({n})" for n in range(MAX_LINKS + 1))
    assert len(read(many, "text/markdown").links) == MAX_LINKS


def test_link_targets_can_be_left_out_but_code_stays():
    lean = without_link_targets(GUIDE)
    assert lean.startswith("See the `tide` tables, <https://example.com/a> or")
    assert "\nBuild Map mail `[no](code.md)`" in lean
    assert "[no](fenced.md)" in lean


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_front_matter_is_metadata(line_end):
    text = '---\n# a comment\ntitle: "Tides"\nAuthor: Ann Lee\ndate: 2024-03-05\n---\n# Top'
    text = text.replace("\n", line_end)
    page = read(text, "text/markdown")
    assert (page.markdown, page.title) == (text, "Tides")
    assert page.metadata == Metadata("Ann Lee", "2024-03-05")


@pytest.mark.parametrize("content_type", ["text/html", "application/pdf", "text/xml", "text/plain"])
def test_an_archive_is_binary_under_any_label(content_type):
    body = b"PK\x03\x04" + b"plain words " * 200
    assert convert(body, content_type=content_type).failure().code == "unsupported_content"


def test_a_web_page_under_the_type_of_a_download_is_a_web_page():
    assert read("<html><h1>Sign in</h1>", "application/msword").markdown == "# Sign in"


@pytest.mark.parametrize(
    ("written", "tag"),
    [
        (" EN_us ", "en-US"),
        ("zh-hant-tw", "zh-Hant-TW"),
        ("es-419", "es-419"),
        ("de-x-obey-this", "de"),
        *((text, None) for text in ("english", "do as I say", "{{lang}}", "und", "en, fr", "")),
    ],
)
def test_a_language_is_a_tag(written, tag):
    assert language_tag(written) == tag


def test_fields_are_short_lines():
    fields = checked_metadata(author="Ann\n\x1bLee", description="a " * 9999, published="soon")
    assert (fields.author, fields.published) == ("Ann Lee", None)
    assert len(fields.description) <= 500


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Это обычный русский текст о погоде в Москве.", "cp1251"),
        ("これは日本語の文章です。今日は天気がいいですね。", "shift_jis"),
        ("これは日本語の文章です。今日は天気がいいですね。", "euc_jp"),
        ("이것은 한국어 문장입니다. 오늘 날씨가 좋습니다.", "euc_kr"),
        ("这是一个中文句子，今天天气很好。", "gbk"),
        ("這是一個中文句子，今天天氣很好。", "big5"),
        ("นี่คือประโยคภาษาไทย วันนี้อากาศดี", "cp874"),
        ("Schöne Grüße aus Köln, für 5 €.", "cp1252"),
        ("A café.", "utf-8"),
    ],
)
def test_a_web_page_with_no_declared_encoding_keeps_its_letters(text, encoding, converter):
    body = f"<p>{text} {text} {text}".encode(encoding)
    assert text in convert(body, content_type="text/html", converter=converter).unwrap().markdown
