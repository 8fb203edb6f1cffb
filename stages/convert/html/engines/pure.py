"""The pure Python engine: html5lib, with limits, and its tree in the shape of `Element`."""

import io
import re
from collections.abc import Iterable, Iterator
from typing import Any

import html5lib

from webstages.pipeline import checkpoint
from webstages.policies.budget import OverLimit
from webstages.policies.limits import MB
from webstages.stages.convert.decoding import likely_label
from webstages.stages.convert.html.engines.element import Element, Engine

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
_XLINK = "{http://www.w3.org/1999/xlink}"


class Text:
    __slots__ = ("data", "next_sibling", "previous_sibling")

    def __init__(self, data: str) -> None:
        self.data = data
        self.next_sibling: Tag | Text | None = None
        self.previous_sibling: Tag | Text | None = None


class Tag:
    __slots__ = ("attr", "attrs", "children", "next_sibling", "parent", "previous_sibling", "tag")

    def __init__(self, tag: str, attrs: dict[str, str], parent: "Tag | None") -> None:
        self.tag = tag
        self.attrs = attrs
        self.attr = attrs.get
        self.parent = parent
        self.children: list[Tag | Text] = []
        self.next_sibling: Tag | Text | None = None
        self.previous_sibling: Tag | Text | None = None

    def append(self, item: "Tag | Text") -> None:
        if self.children:
            item.previous_sibling = self.children[-1]
            self.children[-1].next_sibling = item
        self.children.append(item)

    @property
    def text(self) -> str:
        return "".join([item.data for item in self._descendants() if isinstance(item, Text)])

    @text.setter
    def text(self, text: str) -> None:
        self.children = [Text(text)] if text else []

    @property
    def stripped_strings(self) -> Iterator[str]:
        return (item.data.strip() for item in self._descendants() if isinstance(item, Text))

    def iter_elements(self, tags: Iterable[str] | None = None, /) -> Iterator["Tag"]:
        tags = (tags,) if isinstance(tags, str) else tags
        for item in self._descendants():
            if isinstance(item, Tag) and (tags is None or item.tag in tags):
                yield item

    def clear(self) -> None:
        self.children = []

    def extract(self) -> None:
        # Taking it out of its parent's list would take time in step with its siblings.
        self.tag, self.children = "wbr", []
        self.attrs.clear()

    def _descendants(self) -> Iterator["Tag | Text"]:
        pending = [iter(self.children)]
        while pending:
            for item in pending[-1]:
                yield item
                if isinstance(item, Tag) and item.children:
                    pending.append(iter(item.children))
                    break
            else:
                pending.pop()

    def __bool__(self) -> bool:
        return True

    def __len__(self) -> int:
        return len(self.children)

    def __getitem__(self, index: int) -> "Tag | Text":
        return self.children[index]

    def __iter__(self) -> Iterator["Tag | Text"]:
        return iter(self.children)

    def __deepcopy__(self, memo: object) -> "Tag":
        root = Tag(self.tag, dict(self.attrs), None)
        pending = [(self, root)]
        for source, copy in pending:
            for item in source.children:
                if isinstance(item, Text):
                    copy.append(Text(item.data))
                else:
                    copy.append(child := Tag(item.tag, dict(item.attrs), copy))
                    pending.append((item, child))
        return root


def from_etree(source_root: Any) -> Tag:
    root = _tag(source_root, None)
    pending = [(source_root, root)]
    for source, tag in pending:
        if source.text:
            tag.append(Text(source.text))
        for item in source:
            if isinstance(item.tag, str):
                tag.append(child := _tag(item, tag))
                pending.append((item, child))
            if item.tail:
                tag.append(Text(item.tail))
    return root


def _tag(source: Any, parent: Tag | None) -> Tag:
    namespace, _, tag = source.tag.rpartition("}")
    attrs = source.attrib
    if namespace:  # In SVG, html5lib expands the prefix of `xlink:href`.
        attrs = {name.replace(_XLINK, "xlink:"): value for name, value in attrs.items()}
    return Tag(tag, attrs, parent)


def _over(limit: str) -> OverLimit:
    return OverLimit(f'the html5lib converter has a limit of {limit} (converter="fast" reads more)')


class _BoundedParser:
    """html5lib with limits, since several inputs take it quadratic time. They are checked whenever
    it adds to the tree, meets an error or reads more input."""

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
