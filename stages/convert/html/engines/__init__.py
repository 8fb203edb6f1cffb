"""The two parsers, `fast` (turbohtml) and `pure` (html5lib). Each is loaded on first use.

Both give a tree of the one `Element` protocol, so all later steps are shared, as are the CSS
selectors of `css.py`. Each parser has limits that bound what a page can cost.
"""

import re
from importlib import import_module

from webstages.stages.convert.html.engines.element import Engine

_MODULES = {"fast": "fast", "html5lib": "pure"}
CONVERTERS = tuple(_MODULES)


def load_engine(converter: str) -> Engine:
    """The engine of this name, or html5lib where the platform has no wheel of the C parser."""
    try:
        engine: Engine = import_module(f"{__name__}.{_MODULES[converter]}").ENGINE
    except ImportError:
        if converter != "fast":
            raise
        return load_engine("html5lib")
    return engine


def as_html(xhtml: str) -> str:
    """XHTML made fit for an HTML parser, to which `<script/>` is an open tag that swallows
    the page, and CDATA a comment."""
    closed = re.sub(r"<(?!br\b)([\w:-]++)([^<>]*+)(?<=/)>", r"<\1\2></\1>", xhtml)
    return re.sub(r"(?s)<!\[CDATA\[(.*?)(?:\]\]>|\Z)", _escape_cdata, closed)


def _escape_cdata(match: re.Match[str]) -> str:
    return match[1].replace("&", "&amp;").replace("<", "&lt;")
