"""XHTML, made fit for an HTML parser."""

import re


def as_html(xhtml: str) -> str:
    """To an HTML parser `<script/>` is an open tag that swallows the page, and CDATA a comment."""
    closed = re.sub(r"<(?!br\b)([\w:-]++)([^<>]*+)(?<=/)>", r"<\1\2></\1>", xhtml)
    return re.sub(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", _escape_cdata, closed)


def _escape_cdata(match: re.Match[str]) -> str:
    return match[1].replace("&", "&amp;").replace("<", "&lt;")
