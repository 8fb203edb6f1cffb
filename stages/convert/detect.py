"""Which format a body has. Servers mislabel files, so its bytes outrank its label."""

import re
from enum import Enum, auto

from webstages.policies.patterns import regex
from webstages.stages.convert.body import Body
from webstages.stages.convert.decoding import likely_encoding
from webstages.stages.markdown.delimited import delimited


class Format(Enum):
    """The kinds of body. Office files, RTF and archives are `BINARY`."""

    HTML = auto()
    XHTML = auto()
    PDF = auto()
    FEED = auto()
    XML = auto()
    TEXT = auto()
    BINARY = auto()


ZIP = b"PK\x03\x04"
COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"  # Office before 2007, or with a password.
GZIP = b"\x1f\x8b\x08"
RTF = regex(rb"(?:\xef\xbb\xbf)?\s{0,100}+\{\\rtf")

_HEAD_BYTES, _TAIL_BYTES = 2048, 200
_UNSTATED = ("", "*/*", "application/octet-stream", "application/unknown", "binary/octet-stream")
# A login page or an HTML export is often served under the type of the file that was asked for.
_DOWNLOAD = regex(
    r"application/(?:vnd\.(?:openxml|ms-|oasis)|(?:x-|force-)?(?:ms|excel|epub|g?zip|download|rtf))"
    r"|application/json"
)
_MEDIA = ("image/", "audio/", "video/", "font/")
_PICTURE = regex(
    rb"(?s)(?P<png>\x89PNG\r\n\x1a\n)|(?P<jpeg>\xff\xd8\xff)|(?P<webp>RIFF.{4}WEBPVP8)"
    rb"|(?P<gif>GIF8[79]a.{0,800}?\0)"  # Text may start with these letters, but has no NUL.
)
_UTF16_MARKS = (b"\xff\xfe", b"\xfe\xff")
# The bytes that mark data as binary in the WHATWG MIME Sniffing standard.
_BINARY_BYTES = regex(rb"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_BYTE_ORDER_MARK = rb"(?:\xef\xbb\xbf|\xff\xfe|\xfe\xff)?"
_PROLOG = rb"(?is)" + _BYTE_ORDER_MARK + rb"(?:\s|<\?.*?\?>|<!--.*?-->)*+"
_HTML_START = regex(_PROLOG + rb"<(?:!doctype html|html|head|body|h1|div|p|meta|title|table)[\s>]")
_PAGE_START = regex(_PROLOG + rb"<(?:!doctype html|html)[\s>]")
_FEED_START = regex(
    _PROLOG + rb"(?:<!doctype[^>\[]*+(?:\[.*?\]\s*+)?>\s*+)?<(?:rss|(?:\w++:)?feed|rdf:rdf)[\s>]"
)
_JSON_START = regex(
    rb"""(?x)%b\s*+
    (?: \)\]\}',? | [\w$.]++\( )?  # A guard against being run, or the call of JSONP.
    (?: [\[\s]*+ \{ \s*+ "(?:[^"\\]|\\.)*+" \s*+ :
      | \s*+ \[ [\[\s]*+ "(?:[^"\\]|\\.)*+" \s*+ [,\]] )
    """
    % _BYTE_ORDER_MARK
)
# A script may hand its value to a function or a variable, or start with a guard.
_VALUE_START = regex(rb"""(?:[^<\[{"\n]{1,100}+(?:(?<=[(=;])|(?<== )))?\s*+([\[{"])(?!\s*+<)""")
_VALUE_ENDS = {b"[": b"]", b"{": b"}", b'"': b'"'}
_LAST_COMMENTS = regex(rb"(?:\s{0,20}+<!--[^<>]{0,200}+>){1,5}+\Z")
# A comment, a script's first line, and Markdown's heading, fence and front matter.
_TEXT_START = regex(rb"//|/\*|#!|#++ |```|---\r?\n")
_FIRST_TAG = regex(_PROLOG + rb"(?:<!doctype[^>]*+>\s*+)?<([a-z][\w:.-]*+)")
_ELEMENTS = frozenset(
    b"""a abbr address article aside audio b big blockquote body br button canvas caption center
    cite code dd del details dfn dialog div dl dt em fieldset figcaption figure font footer form
    frameset h1 h2 h3 h4 h5 h6 head header hgroup hr html i iframe img input ins kbd label li link
    main mark marquee math menu meta meter nav nobr noscript object ol option output p picture pre
    progress q ruby s samp script search section select small span strike strong style sub summary
    sup svg table tbody td template textarea th thead time title tr tt u ul var video xmp""".split()
)
_LAYOUT_TAG = regex(rb"(?i)<(?:html|body|div|p|br|hr|h[1-6]|li|td|img|span)[\s/>]|<a href")
_PLAIN_WORDS = regex(rb"(?:[A-Za-z][A-Za-z0-9]*+[.,!?]?+ ?+)*+")
_ANY_TAG = regex(rb"(?i)</[a-z][\w:-]{0,40}+>|<[a-z][\w-]{0,40}+\s++[\w:-]{1,40}+=|<!--")


def picture_type(data: bytes) -> str | None:
    """The media type of a PNG, JPEG, GIF or WebP file, by its first bytes."""
    found = _PICTURE.match(data)
    return f"image/{found.lastgroup}" if found else None


def detect_format(body: Body) -> Format:
    """The body's format: by its bytes where they are plain, and else by its media type."""
    media, head = body.media_type, body.data[:_HEAD_BYTES]
    if head.startswith((ZIP, COMPOUND_FILE, GZIP)) or RTF.match(head):
        return Format.BINARY
    if picture_type(head):
        return Format.BINARY
    is_wide = _is_utf16(body, head)
    head = head.replace(b"\0", b"") if is_wide else head
    # A script may print a warning ahead of its file.
    is_late_pdf = b"%PDF-" in head[:1024] and body.data[-30:].rstrip().endswith(b"%%EOF")
    if is_late_pdf or head.lstrip().startswith(b"%PDF-"):
        return Format.PDF
    # A script may print JSON ahead of its page.
    is_json = _JSON_START.match(head) and not body.data[-100:].rstrip().endswith(b"</html>")
    if is_json and not _BINARY_BYTES.search(head):
        return Format.TEXT
    if media == "application/pdf":
        return Format.HTML if _HTML_START.match(head) else Format.PDF
    is_xml, is_media = media.endswith(("/xml", "+xml")), media.startswith(_MEDIA)
    if (is_xml or media in (*_UNSTATED, "text/html")) and _FEED_START.match(head):
        return Format.FEED
    if media == "application/xhtml+xml":
        return Format.XHTML
    if is_xml:
        return Format.XHTML if _HTML_START.match(head) and b"<html" in head else Format.XML
    if (media in _UNSTATED or is_media or _DOWNLOAD.match(media)) and _HTML_START.match(head):
        return Format.HTML
    if media != "text/plain" and _PAGE_START.match(head):  # That label asks for a page's source.
        return Format.HTML
    if not is_wide and _is_binary(head, media):
        return Format.BINARY
    if media == "text/html":
        return _labelled_html(body.data.replace(b"\0", b"") if is_wide else body.data)
    return Format.TEXT


def _labelled_html(data: bytes) -> Format:
    """What a body labelled `text/html` is. Servers give that label to whatever a script prints."""
    data = re.sub(rb"\A" + _BYTE_ORDER_MARK, b"", data).strip()
    head, tail = data[:_HEAD_BYTES], _LAST_COMMENTS.sub(b"", data[-_TAIL_BYTES:])
    if _is_one_value(head, tail) or (_TEXT_START.match(head) and b"<html" not in head.lower()):
        return Format.TEXT
    if first := _FIRST_TAG.match(head):
        name = first[1].lower()
        if name in _ELEMENTS or b"<html" in head.lower():
            return Format.HTML
        # An element of its own with no children is where an app puts its page.
        is_whole = tail.endswith(b"</%b>" % first[1]) and data.count(b"<") > 2
        is_own_root = is_whole and b"-" not in name and not _LAYOUT_TAG.search(data)
        if b"<?xml" in first[0] or is_own_root:
            return Format.XML
    if _LAYOUT_TAG.search(data) or _ANY_TAG.search(data) or _HTML_START.match(head):
        lines = head.decode("latin-1").splitlines()
        is_table = len(lines) > 2 and "<" not in lines[0] and delimited("\n".join(lines))
        return Format.TEXT if is_table and not is_table.header.start else Format.HTML
    # With no tags, only a line of words and character references loses nothing as HTML.
    is_words = not re.search(rb"[<\r\n]", data) and re.search(rb"&#?\w{1,32}+;", data)
    return Format.HTML if is_words or _PLAIN_WORDS.fullmatch(data) else Format.TEXT


def _is_one_value(head: bytes, tail: bytes) -> bool:
    """Whether a text opens and closes as a value of JSON or JavaScript does."""
    start = _VALUE_START.match(head)
    return start is not None and tail.rstrip(b"); ").endswith(_VALUE_ENDS[start[1]])


def has_html_tags(text: str) -> bool:
    """Whether a text has a tag of one of HTML's own elements, which `Vec<T>` and `a<b` are not."""
    tags = re.finditer(r"</?(\w{1,12}+)(?:\s*+/?>|\s++[\w:-]{1,40}+(?:\s*+=|/?>))|<!--", text)
    return any(not tag[1] or tag[1].lower().encode() in _ELEMENTS for tag in tags)


def _is_utf16(body: Body, head: bytes) -> bool:
    if head.startswith(_UTF16_MARKS) or (body.charset or "").startswith("utf-16"):
        return True
    is_text = body.media_type.startswith("text/") and body.media_type != "text/html"
    may_be = is_text and not body.charset and b"\0" in head
    return may_be and likely_encoding(head).startswith("utf-16")


def _is_binary(head: bytes, media_type: str) -> bool:
    """Whether it has control bytes. Declared text may hold a few, up to one in twenty.

    Under the label of a picture or a recording, text has to be mostly valid UTF-8 too.
    """
    if media_type.startswith(_MEDIA):
        is_noise = head.decode(errors="replace").count("\ufffd") >= len(head) / 20
        return is_noise or _BINARY_BYTES.search(head) is not None
    strays = max(len(head) // 20, 4) if media_type.startswith("text/") else len(head) // 500
    return head.lstrip()[:1] != b"<" and len(_BINARY_BYTES.findall(head)) > strays
