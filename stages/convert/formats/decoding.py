"""From bytes to text."""

import re


def decode_text(body: bytes, label: str | None = None) -> str:
    """By the byte order mark, else by the label, else as UTF-8."""
    import webencodings

    text: str = webencodings.decode(body, label or "utf-8", errors="replace")[0]
    return text


def decode_xml(body: bytes, label: str | None) -> str:
    declared = re.match(rb"""\s*<\?xml[^>]{0,100}encoding=["']([\w.:-]+)""", body)
    return decode_text(body, label or (declared and charset_of(f";charset={declared[1].decode()}")))


def charset_of(content_type: str) -> str | None:
    """The declared encoding's standard name. As in a browser, an unknown label is no label."""
    import webencodings

    label = re.search(r"""(?i);\s*+charset\s*+=\s*+["']?\s*+([\w.:-]++)""", content_type, re.ASCII)
    encoding = label and webencodings.lookup(label[1])
    return encoding.name if encoding else None
