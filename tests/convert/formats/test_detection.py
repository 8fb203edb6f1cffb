"""A body's bytes outrank its label, and a gzip file is read as what it holds."""

import gzip

import pytest
from returns.result import Success

from tests.support.office import docx, run
from webstages import Document, convert
from webstages.policies.limits import MAX_RESPONSE_BYTES
from webstages.stages import Body, file_format
from webstages.stages.convert.detect import Format, detect_format
from webstages.testing import FakeWeb

SITE = "https://example.org/"
TABLE = "town,count\nLeeds,812\nYork,7\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        '{"returns": "List<String>", "escape": "&amp;", "count": 2}',
        ' [\n {"html": "<p>a</p>"}]',
        '["<b>a</b>", 2]',
        '[1.5, "<b>a</b>"]',
        '{"a": "<br>"}\n{"a": "<p>"}\n',
        ')]}\',\n{"a": "<br>"}',
        'show({"a": "<br>"});',
        'for (;;);{"a": "<br>"}',
        "var data = {a: '<br>'};",
        '[{}, {"a": "<br>"}]\n<!-- 2 ms -->',
        '"a <b>b</b> &amp;"',
        pytest.param(f'{" " * 3000}["{"a" * 3000}<br>"]', id="long"),
        '<rates><r v="1.5"/><r v="2"/></rates>\n<!-- 2 ms -->',
        '// exported\n{"a": "<br>"}',
        "# Tides\n\n- high<br>\n- low\n",
        TABLE,
        "town,note\nLeeds,<b>wet</b>\nYork,dry\n",
        "#include <stdio.h>\nList<String> a = b < c;\n",
        "a=1&copy=2",
        "<stock><title>Kettle</title><price>12</price><left>5</left></stock>",
        '<?xml version="1.0"?>\n<rows><p>12</p><p>5</p></rows>',
    ],
)
def test_other_text_that_is_labelled_html_is_unchanged(text, encoding):
    page = convert(text.encode(encoding), content_type="text/html").unwrap()
    assert (page.markdown, page.is_plain_text) == (text, True)


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<p>a", "a"),
        ("<b>a", "**a**"),
        ("a<br>b", "a  \nb"),
        ("a <code>b</code>", "a `b`"),
        ("Fish &amp; chips", "Fish & chips"),
        ("<my-app>a</my-app>", "a"),
        ("<layer><p>a</p></layer>", "a"),
        ('<?xml version="1.0"?><html><p>a', "a"),
        ("[1, 2] Ann<p>a", "Ann\n\na"),
        ('{"debug": 1}<html><h1>a</h1></html>', "# a"),
        ("{name}<p>a", "{name}\n\na"),
        ('She said "a <b>b</b>"', '"a **b**"'),
        (f"Warning{' ' * 5000}<h1>a</h1>", "Warning\n\n# a"),
        (f"<!--{' ' * 5000}--><i>a", "*a*"),
    ],
    ids=lambda text: text[:20],
)
def test_a_fragment_of_html_is_html(html, expected):
    assert convert(html.encode()).unwrap().markdown.endswith(expected)


@pytest.mark.parametrize("label", ["video/mp2t", "audio/x-mpegurl", "image/png", "font/woff"])
def test_the_label_of_a_recording_or_a_picture_is_checked(label):
    source = "export const café: number = 3;\n"
    assert convert(source.encode(), content_type=label).unwrap().markdown == source
    assert convert(b"<html><h1>Sign in", content_type=label).unwrap().markdown == "# Sign in"
    for data in ((b"G\x40\x00\x10" + bytes(184)) * 9, b"\xff\xfb\x90" * 99, b""):
        assert convert(data, content_type=label).failure().code == "unsupported_content"


@pytest.mark.parametrize("label", ["text/csv", "html", "unknown/unknown", '"text/html" charset=a'])
def test_a_whole_page_is_html_under_any_label_but_plain_text(label):
    page = "<!DOCTYPE html><h1>Sign in"
    assert convert(page.encode(), content_type=label).unwrap().markdown == "# Sign in"
    assert convert(page.encode(), content_type="text/plain").unwrap().markdown == page


@pytest.mark.parametrize("before", [b"\xef\xbb\xbf", b"<br><b>Notice</b>: no index\n"])
def test_a_pdf_is_known_after_a_script_s_stray_output(before):
    assert detect_format(Body(before + b"%PDF-1.4\n1 0 obj\n%%EOF\n", "text/html")) == Format.PDF


@pytest.mark.parametrize("encoding", ["utf-8", "utf-32"])
def test_valid_bytes_are_not_called_invalid(encoding):
    text = "5 µg" + " \ufffd" * (encoding == "utf-8")
    page = convert(text.encode(encoding), content_type="text/plain").unwrap()
    assert (page.markdown, page.notes) == (text, ())


def test_one_stray_byte_does_not_make_a_log_binary():
    assert "started" in convert(b"\0" + b"started\n" * 99, content_type="").unwrap().markdown


def test_an_error_in_json_is_no_pdf():
    assert "spent" in convert(b'{"a": "spent"}', content_type="application/pdf").unwrap().markdown


@pytest.mark.parametrize("label", ["application/gzip", "application/x-gzip", "text/html", ""])
def test_a_gzip_file_is_read_as_what_it_holds(label):
    def read(data, name="a.gz"):
        return convert(data, content_type=label, url=SITE + name).unwrap()

    assert read(gzip.compress(TABLE.encode())).markdown == TABLE
    assert read(gzip.compress(b"a\n") + gzip.compress(b"b\n") + bytes(9)).markdown == "a\nb\n"
    assert read(gzip.compress(b"# Tides\n"), "a.md.GZ?b=1").title == "Tides"
    assert read(gzip.compress(b"<p><a href=?b>c</a>")).markdown == f"[c]({SITE}a.gz?b)"


def test_a_packed_document_is_fetched():
    data = gzip.compress(docx(f"<w:p>{run('Tide')}</w:p>"))
    web = FakeWeb().page(SITE + "a.gz", data, "application/gzip").web()
    assert web.fetch(SITE + "a.gz", "What?").unwrap().text == "Tide"


def test_a_gzip_file_is_unpacked_once_whole_and_within_the_limit():
    packed = gzip.compress(TABLE.encode())
    assert convert(gzip.compress(packed)).failure().code == "unsupported_content"
    for damaged in (packed[:-3], packed[:20] + b"x" + packed[21:], packed + packed[:20]):
        assert convert(damaged).failure().code == "unreadable_content"
    half = gzip.compress(bytes(MAX_RESPONSE_BYTES // 2), 1)
    assert convert(half * 2).failure().code == "unsupported_content"
    assert convert(half * 200).failure().code == "too_large"


@pytest.mark.parametrize(
    ("label", "accepts", "is_unpacked"),
    [
        ("application/gzip", lambda body: body.url.endswith(".vtt"), True),
        ("application/gzip", lambda body: body.data.startswith(b"WEBVTT"), True),
        ("text/vtt", lambda body: body.media_type == "text/vtt", True),
        ("application/x-gzip", lambda body: body.media_type == "application/x-gzip", False),
        ("", lambda body: body.url.endswith(".gz"), False),
    ],
)
def test_a_user_s_format_gets_what_it_accepts(label, accepts, is_unpacked):
    own = file_format("own", accepts, lambda body: Success(Document(str(body.data == b"WEBVTT"))))
    page = convert(
        gzip.compress(b"WEBVTT"),
        content_type=label,
        url=SITE + "a.vtt.gz",
        edit=lambda default: default.insert_before("convert.text", own),
    )
    assert page.unwrap().markdown == str(is_unpacked)


@pytest.mark.parametrize(
    ("label", "data", "text"),
    [
        ("gb2312", "€ 𠀀".encode("gb18030"), "€ 𠀀"),
        ("EUC-JP", b"\xad\xa1\xad\xea\\~", "①㈱\\~"),
        ("iso-2022-jp", b"\x1b(I1\x1b(B and so on", "ｱ and so on"),
    ],
)
def test_a_label_means_what_it_does_to_a_browser(label, data, text):
    assert convert(data, content_type=f"text/plain; charset={label}").unwrap().markdown == text


def test_a_line_of_plain_words_keeps_its_label_so_that_stages_for_html_see_it():
    assert detect_format(Body(b"Hello, world.", "text/html")) == Format.HTML
    for text in (b"Hello\nworld", b"a  b", b"a *b*", b"1. a"):
        assert detect_format(Body(text, "text/html")) == Format.TEXT
