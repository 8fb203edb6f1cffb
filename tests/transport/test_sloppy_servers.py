"""What browsers forgive in a reply's headers and codings."""

import gzip
import zlib

import pytest

from tests.support.servers import response, then_close

TEXT = b"Whole page. " * 2000
PACKED = gzip.compress(TEXT)
SLOPPY = [
    b"X Bad: 1",
    b"X-Bad : 1",
    b"garbage",
    b": 1",
    b" folded",
    b"From x",
    b"X: a\rb",
    b"X: 1\r\n" * 119 + b"Y: 2",
    b"X: " + b"a" * 70_000,
]


def plain(body, **headers):
    return response(body, content_type="text/plain", **headers)


def with_line(line, reply):
    return reply.replace(b"\r\n", b"\r\n" + line + b"\r\n", 1)


@pytest.fixture
def fetch(site, make_web):
    return lambda reply: make_web().fetch(site.serve("/", reply), "a", "page")


@pytest.mark.parametrize("line", SLOPPY, ids=range(len(SLOPPY)))
def test_headers_after_a_malformed_line_still_count(site, fetch, line):
    chunked = plain(
        b"%x\r\n%s\r\n0\r\n\r\n" % (len(PACKED), PACKED),
        content_length=None,
        transfer_encoding="chunked",
        content_encoding="gzip",
    )
    site.serve("/b", with_line(line, chunked))
    assert fetch(with_line(line, response("", 302, location="/b"))).unwrap().text == TEXT.decode()
    assert site.connections == 1


@pytest.mark.parametrize(
    "reply",
    [
        plain(b"Hi", content_length="2, 2"),
        plain(b"Hi", content_length="2 "),
        plain(b"Hi", content_length="\r\n 2"),
        plain(b"Hi").replace(b"\r\n", b"\n"),
        plain(b"2\r\nHi\r\n0\r\n\r\n", content_length=None, transfer_encoding="Chunked, chunked "),
        b"HTTP/1.1 100 Continue\r\n\r\n" + plain(b"Hi"),
    ],
    ids=range(6),
)
def test_sloppy_framing(fetch, reply):
    assert fetch(reply).unwrap().text == "Hi"


def test_a_fold_goes_with_the_line_before_it(fetch):
    reply = plain(b"Hi", content_encoding="identity\r\nX Bad: 1\r\n , br")
    assert fetch(reply).unwrap().text == "Hi"


def test_headers_are_limited_by_their_bytes(fetch):
    problem = fetch(with_line(b"X: 1\r\n" * 50_000 + b"Y: 2", plain(TEXT))).failure()
    assert (problem.code, "headers" in problem.message) == ("too_large", True)


def test_cut_headers_are_no_empty_page(fetch):
    assert fetch(then_close(b"HTTP/1.1 200 OK\r\nContent-Ty")).failure().code == "connection_failed"


@pytest.mark.parametrize(
    ("coding", "body"),
    [
        *(
            (word, TEXT)
            for word in ("UTF-8", "binary", "8bit", "aws-chunked", "identity, identity")
        ),
        ("gzip, gzip", gzip.compress(PACKED)),
        ("deflate,GZIP", gzip.compress(zlib.compress(TEXT, wbits=-15))),
        ("aws-chunked, gzip,", PACKED),
        ("gzip\r\nContent-Encoding: gzip", gzip.compress(PACKED)),
        ("deflate", zlib.compress(TEXT, wbits=-15)),
        ("deflate", PACKED),
    ],
    ids=range(11),
)
def test_codings_that_browsers_read(fetch, coding, body):
    assert fetch(plain(body, content_encoding=coding)).unwrap().text == TEXT.decode()


def test_deflate_in_single_bytes(fetch):
    chunks = b"".join(b"1\r\n%c\r\n" % byte for byte in zlib.compress(b"Hi")) + b"0\r\n\r\n"
    reply = plain(
        chunks, content_length=None, transfer_encoding="chunked", content_encoding="deflate"
    )
    assert fetch(reply).unwrap().text == "Hi"


@pytest.mark.parametrize(
    ("coding", "body", "code"),
    [
        ("identity, zstd", TEXT, "unreadable_content"),
        ("compress, gzip", PACKED, "unreadable_content"),
        ("gzip," * 2000, PACKED, "unreadable_content"),
        ("deflate", zlib.compress(TEXT, wbits=-15)[:-3], "connection_failed"),
        ("gzip, gzip", gzip.compress(PACKED[:-9]), "connection_failed"),
        ("gzip, gzip", gzip.compress(PACKED + bytes(11 * 2**20), 1), "too_large"),
    ],
    ids=range(6),
)
def test_each_layer_is_whole_and_bounded(fetch, coding, body, code):
    assert fetch(plain(body, content_encoding=coding)).failure().code == code


@pytest.mark.parametrize(
    "tail", [b"<!-- served in 0.2 s -->", b"\n\n ", b"x", b"80 ms", b"a" * 200_000], ids=len
)
@pytest.mark.parametrize(("coding", "pack"), [("gzip", gzip.compress), ("deflate", zlib.compress)])
def test_bytes_after_a_whole_compressed_body_are_ignored(site, make_web, coding, pack, tail):
    url = site.serve("/", response(pack(b"Open until six.") + tail, content_encoding=coding))
    web = make_web()
    assert [web.fetch(url, "a", fresh=True).unwrap().text for _ in "ab"] == ["Open until six."] * 2
    assert site.connections == 1


def test_a_second_compressed_member_that_is_cut_off_still_fails(site, make_web):
    body = gzip.compress(b"Open until ") + gzip.compress(b"six.")[:12]
    url = site.serve("/", response(body, content_encoding="gzip"))
    assert make_web().fetch(url, "a").failure().code == "connection_failed"
