"""html5lib's tree, in the shape that the reader expects."""

from collections.abc import Iterable, Iterator
from typing import Any


class Text:
    __slots__ = ("data",)

    def __init__(self, data: str) -> None:
        self.data = data


class Tag:
    __slots__ = ("attr", "attrs", "children", "parent", "tag")

    def __init__(self, tag: str, attrs: dict[str, str], parent: "Tag | None") -> None:
        self.tag = tag
        self.attrs = attrs
        self.attr = attrs.get
        self.parent = parent
        self.children: list[Tag | Text] = []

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
                    copy.children.append(Text(item.data))
                else:
                    copy.children.append(child := Tag(item.tag, dict(item.attrs), copy))
                    pending.append((item, child))
        return root


def from_etree(source_root: Any) -> Tag:
    root = _tag(source_root, None)
    pending = [(source_root, root)]
    for source, tag in pending:
        if source.text:
            tag.children.append(Text(source.text))
        for item in source:
            if isinstance(item.tag, str):
                tag.children.append(child := _tag(item, tag))
                pending.append((item, child))
            if item.tail:
                tag.children.append(Text(item.tail))
    return root


def _tag(source: Any, parent: Tag | None) -> Tag:
    return Tag(source.tag.rpartition("}")[2], source.attrib, parent)
