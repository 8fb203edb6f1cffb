"""Which format a body has. Servers mislabel files, so the first bytes count too."""

import re
from enum import Enum, auto

from webstages.stages.convert.body import Body
from webstages.stages.convert.decoding import likely_encoding


class Format(Enum):
    """The kinds of body. Office files and other archives are `BINARY`."""

    HTML = auto()
    XHTML = auto()
    PDF = auto()
    FEED = auto()
    XML = auto()
    TEXT = auto()
    BINARY = auto()


ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Office before 2007, or with a password.

_HEAD_BYTES = 2048
_UNSTATED = ("", "*/*", "application/octet-stream", "application/unknown", "binary/octet-stream")
# A login page or an HTML export is often served under the type of the file that was asked for.
_DOWNLOAD = re.compile(
    r"application/(?:vnd\.(?:openxml|ms-|oasis)|(?:x-|force-)?(?:ms|excel|epub|zip|download))"
)
_MEDIA = re.compile(r"(image|audio|video|font)/")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# The bytes that mark data as binary in the WHATWG MIME Sniffing standard.
_BINARY_BYTES = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_PROLOG = rb"(?is)(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_HTML_START = re.compile(
    _PROLOG + rb"<(?:!doctype html|html|head|body|h1|div|p|meta|title|table)[\s>]"
)
_FEED_START = re.compile(
    _PROLOG + rb"(?:<!doctype[^>\[]*+(?:\[.*?\]\s*+)?>\s*+)?<(?:rss|(?:\w++:)?feed|rdf:rdf)[\s>]"
)


def detect_format(body: Body) -> Format:
    """The body's format: by its first bytes where they are plain, and else by its media type."""
    media, head = body.media_type, body.data[:_HEAD_BYTES]
    if head.startswith((ZIP, COMPOUND_FILE)):
        return Format.BINARY
    is_wide = _is_utf16(body, head)
    head = head.replace(b"\0", b"") if is_wide else head
    if head.lstrip().startswith(b"%PDF-"):
        return Format.PDF
    if media == "application/pdf":
        return Format.HTML if _HTML_START.match(head) else Format.PDF
    if media == "application/xhtml+xml":
        return Format.XHTML
    is_xml = media.endswith(("/xml", "+xml"))
    if (is_xml or media in (*_UNSTATED, "text/html")) and _FEED_START.match(head):
        return Format.FEED
    if is_xml:
        return Format.XHTML if _HTML_START.match(head) and b"<html" in head else Format.XML
    if (media in _UNSTATED or _DOWNLOAD.match(media)) and _HTML_START.match(head):
        return Format.HTML
    if _MEDIA.match(media) or (not is_wide and _is_binary(head, media.startswith("text/"))):
        return Format.BINARY
    return Format.HTML if media == "text/html" else Format.TEXT


def _is_utf16(body: Body, head: bytes) -> bool:
    if head.startswith(_UTF16_MARKS) or (body.charset or "").startswith("utf-16"):
        return True
    is_text = body.media_type.startswith("text/") and body.media_type != "text/html"
    may_be = is_text and not body.charset and b"\0" in head
    return may_be and likely_encoding(head).startswith("utf-16")


def _is_binary(head: bytes, is_declared_text: bool) -> bool:
    """Whether it has control bytes. Declared text may hold a few, up to one in twenty."""
    strays = max(len(head) // 20, 4) if is_declared_text else 0
    if _BINARY_BYTES.search(head) is None:
        return False
    return head.lstrip()[:1] != b"<" and len(_BINARY_BYTES.findall(head)) > strays
