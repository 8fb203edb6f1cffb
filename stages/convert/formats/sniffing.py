"""Which format a body has. Servers mislabel files, so the first bytes count too."""

import re
from enum import Enum, auto

from webstages.stages.convert.body import Body


class Format(Enum):
    HTML = auto()
    XHTML = auto()
    PDF = auto()
    FEED = auto()
    XML = auto()
    TEXT = auto()
    BINARY = auto()


_HEAD_BYTES = 2048
_UNSTATED = ("", "*/*", "application/octet-stream", "application/unknown", "binary/octet-stream")
_MEDIA = re.compile(r"(image|audio|video|font)/")
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# The bytes that mark data as binary in the WHATWG MIME Sniffing standard.
_BINARY_BYTES = re.compile(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_PROLOG = rb"(?is)(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_HTML_START = re.compile(_PROLOG + rb"<(?:!doctype html|html|head|body|h1|div|p|meta|title)[\s>]")
_FEED_START = re.compile(
    _PROLOG + rb"(?:<!doctype[^>\[]*(?:\[.*?\]\s*)?>\s*)?<(?:rss|(?:\w+:)?feed|rdf:rdf)[\s>]"
)


def detect_format(body: Body) -> Format:
    media, head = body.media_type, body.data[:_HEAD_BYTES]
    is_wide = head.startswith(_UTF16_MARKS) or (body.charset or "").startswith("utf-16")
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
    if media in _UNSTATED and _HTML_START.match(head):
        return Format.HTML
    if _MEDIA.match(media) or (not is_wide and _is_binary(head, media.startswith("text/"))):
        return Format.BINARY
    return Format.HTML if media == "text/html" else Format.TEXT


def _is_binary(head: bytes, is_declared_text: bool) -> bool:
    """Text that says it is text may hold a stray control byte. One in twenty is no stray."""
    strays = max(len(head) // 20, 4) if is_declared_text else 0
    if _BINARY_BYTES.search(head) is None:
        return False
    return head.lstrip()[:1] != b"<" and len(_BINARY_BYTES.findall(head)) > strays
