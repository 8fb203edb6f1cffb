"""From bytes to text."""

import codecs
import html
import re

# With every encoding that it knows to choose from, chardet is wrong twice as often on short texts.
_USUAL_ENCODINGS = """
    ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32
    cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp874 iso8859-2
    koi8-r koi8-u cp866 cp850 mac-roman cp932 euc-jp iso2022-jp gb18030 big5 cp949
""".split()
_WEB_LABELS = {
    "big5hkscs": "big5",
    "cp874": "windows-874",
    "cp932": "shift_jis",
    "cp949": "euc-kr",
    "euc_jis_2004": "euc-jp",
    "iso2022_jp_2": "iso-2022-jp",
    "mac_roman": "macintosh",
}
# A browser reads these labels as larger sets than Python's codecs of the same names.
_SUPERSETS = {"gbk": "gb18030", "euc-jp": "euc_jis_2004", "iso-2022-jp": "iso2022_jp_ext"}


def decode_text(body: bytes, label: str | None = None) -> str:
    """Decode by the byte order mark, else by the label, else in the likeliest encoding."""
    import webencodings

    if label is None:
        return body.decode(likely_encoding(body), "replace")
    codec = _SUPERSETS.get(label)
    encoding = webencodings.Encoding(label, codecs.lookup(codec)) if codec else label
    text: str = webencodings.decode(body, encoding, errors="replace")[0]
    return text


def has_invalid_bytes(body: bytes, text: str) -> bool:
    """Whether decoding put in replacement characters. A text may have some of its own."""
    return "\ufffd" in text and text.count("\ufffd") > body.count("\ufffd".encode())


def likely_encoding(body: bytes) -> str:
    """The name of the codec that reads a text which declares none."""
    import chardet

    found = chardet.detect(
        body, max_bytes=len(body) or 1, include_encodings=_USUAL_ENCODINGS, compat_names=False
    )
    return found["encoding"] or "utf-8"


def likely_label(body: bytes) -> str:
    """As `likely_encoding`, for an HTML parser, which reads the page's declarations itself."""
    codec = likely_encoding(body.replace(b"<", b" "))
    return _WEB_LABELS.get(codec.replace("-", "_"), codec)


def decode_xml(body: bytes, label: str | None) -> str:
    """As `decode_text`, with the XML declaration in place of a missing label."""
    return decode_text(body, label or xml_charset(body))


def xml_charset(body: bytes) -> str | None:
    """The encoding that an XML declaration names. One that reads as ASCII is not UTF-16."""
    declared = re.match(rb"""\s*+<\?xml[^>]{0,100}encoding=["']([\w.:-]{1,40})""", body)
    name = charset_of(f";charset={declared[1].decode()}") if declared else None
    return None if name and name.startswith("utf-16") else name


def charset_of(content_type: str) -> str | None:
    """The declared encoding's standard name. As in a browser, an unknown label is no label."""
    import webencodings

    label = re.search(r"""(?i);\s*+charset\s*+=\s*+["']?\s*+([\w.:-]++)""", content_type, re.ASCII)
    encoding = label and webencodings.lookup(label[1])
    return encoding.name if encoding else None


def unescaped(text: str) -> str:
    """The text with HTML's character references resolved. A bare `&copy=1` in a URL is none."""
    # `int` refuses thousands of digits, and eight are already past the last character.
    text = re.sub("&#(?:0(?=[0-9]))*+([0-9]{1,8}+)[0-9]*+;", r"&#\1;", text)
    return re.sub(r"&(?:#[xX][0-9a-fA-F]++|#?\w{1,32}+);", lambda it: html.unescape(it[0]), text)
