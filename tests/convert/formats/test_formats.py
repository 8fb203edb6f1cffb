import re

import pytest
import webencodings

from tests.support.shared import shared
from webstages import convert
from webstages.stages.convert.html.engines import load_engine

CZECH = "Příliš žluťoučký kůň úpěl ďábelské ódy, a při tom žvýkal šťavnatou řeřichu."


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("encoding", "meta", "header"),
    [
        ("utf-8", "", ""),
        ("utf-8", "", ";charset=no-such"),
        ("utf-8-sig", "<meta charset=latin1>", "; charset=windows-1250"),
        ("utf-16", "", ""),
        ("utf-16-le", "", "; charset=UTF-16LE"),
        ("cp1250", "<meta charset=utf-8>", ' ; Charset="Windows-1250"'),
        ("iso-8859-2", f"<!--{' ' * 5000}--><meta charset=ISO-8859-2>", ""),
    ],
)
def test_encodings_and_line_ends_give_the_same_markdown(encoding, meta, header, line_end, markdown):
    html = f"{meta}<p>{CZECH}\n<pre>a\n b</pre>".replace("\n", line_end)
    assert markdown(html.encode(encoding), f"Text/HTML{header}") == f"{CZECH}\n\n```\na\n b\n```"


def test_html5lib_s_encoding_cases(converter):
    """A probe after each page shows which encoding was used. It is valid in none as UTF-8."""
    parse, probe = load_engine(converter).parse, b"\xb1\xb1"
    checked = 0
    for path in sorted(shared("conformance/html5lib-encoding").glob("*.dat")):
        for page, label in re.findall(rb"(?s)#data\n(.*?)\n#encoding\n(\S+)", path.read_bytes()):
            expected = webencodings.lookup(label.decode()).codec_info.decode(probe, "replace")[0]
            tail = b"x>\"'>--></script></style></title><p>" + b"caf\xe9 d\xe9j\xe0 " * 20 + probe
            assert parse(page + tail, None).text[-1:] == expected[-1:], page[:200]
            checked += 1
    assert checked == 82


@pytest.mark.parametrize(
    ("content_type", "encoding"),
    [
        ("text/markdown", "utf-8"),
        ("application/json", "utf-16"),
        ("text/csv; charset=cp1250", "cp1250"),
        ("application/octet-stream", "utf-8-sig"),
        ("application/x-yaml", "utf-8"),
        ("", "utf-8"),
    ],
)
def test_text_passes_through_unchanged(content_type, encoding, markdown):
    text = f"# {CZECH}\r\n\r\n  <b>*a*</b> <meta charset=koi8-r>\n"
    assert markdown(text.encode(encoding), content_type) == text


def test_text_says_what_it_could_not_read(document):
    assert "not valid" in document(b"caf\xe9", "text/plain; charset=utf-8").notes[0]
    assert document(b"", "text/plain").notes == ("The response is empty.",)
    assert document(b"# Guide\n", "text/markdown").title == "Guide"


@pytest.mark.parametrize("content_type", ["application/xhtml+xml", "text/xml"])
def test_xhtml(content_type, markdown):
    page = "<?xml version='1.0' encoding='iso-8859-2'?><html><head><title/><script src='a'/></head>"
    page += "<body><p>kůň<br/><![CDATA[a < b]]></p></body></html>"
    assert markdown(page.encode("iso-8859-2"), content_type) == "kůň  \na < b"


def test_unlabelled_html_is_converted(markdown):
    assert markdown("\n<!DOCTYPE html><h1>Hi</h1>", "") == "# Hi"


@pytest.mark.parametrize(
    "content_type", ["image/png", "application/zip", "text/html", "text/plain", ""]
)
def test_binary_content_is_unsupported(content_type):
    body = b"\x89PNG\r\n\x1a\n" + bytes(range(256))
    assert convert(body, content_type=content_type).failure().code == "unsupported_content"


def test_bad_arguments():
    assert (
        convert("<p>").failure().code
        == convert(b"", converter="x").failure().code
        == "invalid_argument"
    )
