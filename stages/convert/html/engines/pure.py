"""The pure Python engine, on html5lib."""

import io
import re
from typing import Any

import html5lib

from webstages.pipeline import checkpoint
from webstages.policies.budget import OverLimit
from webstages.policies.limits import MB
from webstages.stages.convert.decoding import likely_label
from webstages.stages.convert.html.engines.element import Element, Engine
from webstages.stages.convert.html.engines.pure_tree import Tag, Text, from_etree

MAX_BYTES = 3 * MB
MAX_ELEMENTS = 40_000
MAX_TOKENS = 150_000
MAX_DEPTH = 200
MAX_ATTRIBUTES = 500
MAX_ERRORS = 50_000
MAX_NAME_CHARS = 1000
# The parser looks through the open elements for most tags.
_MAX_STACK_STEPS = 3_000_000
# It copies a text, a comment or a name whole each time that it adds a piece.
_MAX_COPIED_BYTES = 10**10


def _over(limit: str) -> OverLimit:
    return OverLimit(f'the html5lib converter has a limit of {limit} (converter="fast" reads more)')


class _BoundedParser:
    """html5lib has no limits of its own, and several inputs take it quadratic time. It is checked
    whenever it adds to the tree, meets an error or reads more input."""

    def __init__(self, body: bytes) -> None:
        self._parser = html5lib.HTMLParser(namespaceHTMLElements=False)
        self._elements = self._stack_steps = self._copied = self._unbroken = self._errors = 0
        self._parser.parseError = self._error
        self._make_element = self._parser.tree.elementClass
        self._parser.tree.elementClass = self._element
        self._insert_text = self._parser.tree.insertText
        self._parser.tree.insertText = self._text
        self._body = io.BytesIO(body)
        self.seek, self.tell = self._body.seek, self._body.tell

    def parse(self, label: str | None) -> Any:
        likely = None if label else likely_label(self._body.getvalue())
        try:
            return self._parser.parse(
                self, transport_encoding=label, likely_encoding=likely, useChardet=False
            )
        except ValueError as error:  # From `int`, which it calls on all the digits.
            raise _over("some thousands of digits in an entity") from error

    def read(self, size: int = -1) -> bytes:
        checkpoint()
        chunk = self._body.read(size)
        self._stack_steps += chunk.count(b"<") * len(self._parser.tree.openElements)
        tokenizer = getattr(self._parser, "tokenizer", None)
        token = tokenizer and tokenizer.currentToken
        by_letter = tokenizer and re.search("Name|octype", tokenizer.state.__name__)
        signs = b"<&-" if tokenizer and "omment" in tokenizer.state.__name__ else b"<&"
        self._copied += self._unbroken * (len(chunk) if by_letter else sum(map(chunk.count, signs)))
        self._unbroken += len(chunk)
        if self._copied > _MAX_COPIED_BYTES:
            raise _over(f"{_MAX_COPIED_BYTES:,} for a text's length times its pieces")
        if len(getattr(tokenizer, "temporaryBuffer", "")) > MAX_NAME_CHARS:
            raise _over(f"{MAX_NAME_CHARS:,} letters in an end tag")
        if token and isinstance(token.get("data"), list) and len(token["data"]) > MAX_ATTRIBUTES:
            raise _over(f"{MAX_ATTRIBUTES} attributes on one tag")
        if self._stack_steps > _MAX_STACK_STEPS:
            raise _over(f"{_MAX_STACK_STEPS:,} for tags times their depth")
        return chunk

    def _text(self, *arguments: Any) -> None:
        self._copied += self._unbroken
        self._insert_text(*arguments)

    def _error(self, *_: object) -> None:
        self._errors += 1
        self._copied += self._unbroken
        if self._errors > MAX_ERRORS:
            raise _over(f"{MAX_ERRORS:,} errors in the markup")

    def _element(self, *arguments: Any) -> Any:
        self._elements, self._unbroken = self._elements + 1, 0
        if self._elements > MAX_ELEMENTS:
            raise _over(f"{MAX_ELEMENTS:,} elements")
        if len(self._parser.tree.openElements) > MAX_DEPTH:
            raise _over(f"{MAX_DEPTH} levels of nesting")
        return self._make_element(*arguments)


def parse(body: bytes, label: str | None) -> Element:
    if len(body) > MAX_BYTES:
        raise _over(f"{MAX_BYTES / MB:g} MB")
    is_wide = body.startswith((b"\xff\xfe", b"\xfe\xff")) or (label or "").startswith("utf-16")
    if sum(map(body.count, (b"<", b"&", b"\0\0" if is_wide else b"\0"))) > MAX_TOKENS:
        raise _over(f"{MAX_TOKENS:,} tags and entities")
    return from_etree(_BoundedParser(body).parse(label))


def _having(root: Any, attributes: frozenset[str]) -> list[Element]:
    return [tag for tag in root.iter_elements() if not attributes.isdisjoint(tag.attrs)]


ENGINE = Engine(parse, Tag, Text, "html5lib", _having)
