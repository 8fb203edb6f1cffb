"""html5lib's tree, in the shape that the reader expects."""

from collections.abc import Iterable, Iterator
from typing import Any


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

    def iter_elements(self, tags: Iterable[str] | None = None, /) -> Iterator["Tag"]:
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
    return Tag(source.tag.rpartition("}")[2], source.attrib, parent)
